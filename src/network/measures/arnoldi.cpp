// Arnoldi's method with thick restarts: a full basis shrinks to the span of its better Ritz
// vectors.
//
// Spectra 1.0's GenEigsSolver does not replace it: that fails to converge on a directed cycle of
// 600 agents and on a complete bipartite network, which this solves exactly.
#include "network/measures/arnoldi.hpp"

#include <algorithm>

namespace credence {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using RitzPairs = Eigen::EigenSolver<MatrixXd>;

constexpr Index full_basis = 24;

// Stores `vector` in `column`, orthonormal to the columns before, and returns its coordinates.
VectorXd append_orthonormal(MatrixXd& basis, Index column, VectorXd vector) {
  VectorXd coordinates = VectorXd::Zero(column + 1);
  for (int pass = 0; pass < 2; ++pass) {  // the second removes the rounding errors of the first
    for (Index c = 0; c < column; ++c) {
      const double overlap = basis.col(c).dot(vector);
      vector -= overlap * basis.col(c);
      coordinates[c] += overlap;
    }
  }
  coordinates[column] = vector.norm();
  basis.col(column) = vector / coordinates[column];
  return coordinates;
}

// The squared modulus of the Ritz value that this many others exceed.
double ranked_norm(const RitzPairs& ritz, Index rank) {
  VectorXd norms = ritz.eigenvalues().cwiseAbs2();
  std::sort(norms.begin(), norms.end(), std::greater());
  return norms[std::min(rank, norms.size() - 1)];
}

// The matrix times the first `size` columns of `basis` is `basis` times those of `projection`.
struct Krylov {
  MatrixXd basis;
  MatrixXd projection = MatrixXd::Zero(full_basis + 1, full_basis);
  Index size = 0;

  /// Until the basis is full, or the matrix maps its span into itself.
  void extend(const LinearMap& times) {
    while (size < full_basis) {
      const VectorXd coordinates = append_orthonormal(basis, size + 1, times(basis.col(size)));
      projection.col(size).head(size + 2) = coordinates;
      ++size;
      if (coordinates[size] <= 1e-13 * coordinates.norm()) return;
    }
  }

  /// Asks it of the leading four pairs, since the first to converge need not be the largest.
  bool has_converged(const RitzPairs& ritz) const {
    const Eigen::VectorXcd last = ritz.eigenvectors().row(size - 1);
    const double fourth = ranked_norm(ritz, 3), allowed = 1e-22 * ranked_norm(ritz, 0);
    for (Index i = 0; i < size; ++i) {
      const double miss = std::norm(projection(size, size - 1) * last[i]);
      if (std::norm(ritz.eigenvalues()[i]) >= fourth && miss > allowed) return false;
    }
    return true;
  }

  /// The two values of a complex pair have one modulus, so they stay or go together.
  void restart(const RitzPairs& ritz) {
    const double cut = ranked_norm(ritz, size / 2);
    MatrixXd kept = MatrixXd::Zero(size + 1, size);
    Index count = 0;
    for (Index i = 0; i < size; ++i) {
      if (std::norm(ritz.eigenvalues()[i]) <= cut) continue;
      VectorXd vector = VectorXd::Zero(size + 1);
      vector.head(size) = ritz.pseudoEigenvectors().col(i);
      append_orthonormal(kept, count++, vector);
    }
    kept(size, count) = 1;  // the newest direction, from which the basis grows again
    const MatrixXd rotated = kept.transpose() * (projection * kept.topLeftCorner(size, count));
    projection.setZero().topLeftCorner(count + 1, count) = rotated.topRows(count + 1);
    basis.leftCols(count + 1) = basis.leftCols(size + 1) * kept.leftCols(count + 1);
    size = count;
  }

  /// Checked against the matrix itself, since nearly parallel Ritz vectors spoil a restart.
  std::optional<std::complex<double>> largest(const RitzPairs& ritz, const LinearMap& times) const {
    Index i = 0;
    const double norm = ritz.eigenvalues().cwiseAbs2().maxCoeff(&i);
    const std::complex<double> value = ritz.eigenvalues()[i];
    const Eigen::VectorXcd vector = ritz.eigenvectors().col(i);
    const VectorXd real = basis.leftCols(size) * VectorXd(vector.real());
    const VectorXd imag = basis.leftCols(size) * VectorXd(vector.imag());
    const double miss = (times(real) - value.real() * real + value.imag() * imag).squaredNorm() +
                        (times(imag) - value.real() * imag - value.imag() * real).squaredNorm();
    return miss < 1e-18 * norm ? std::optional(value) : std::nullopt;
  }
};

}  // namespace

std::optional<std::complex<double>> largest_eigenvalue(const LinearMap& times,
                                                       const VectorXd& start,
                                                       std::size_t products) {
  const std::size_t rounds = std::min<std::size_t>(products / full_basis, 200);
  if (rounds < 2) return std::nullopt;
  Krylov krylov{MatrixXd(start.size(), full_basis + 1)};
  append_orthonormal(krylov.basis, 0, start);
  for (std::size_t round = 0; round < rounds; ++round) {
    krylov.extend(times);
    const RitzPairs ritz(MatrixXd(krylov.projection.topLeftCorner(krylov.size, krylov.size)));
    if (ritz.info() != Eigen::Success) break;
    if (krylov.size < full_basis || krylov.has_converged(ritz)) return krylov.largest(ritz, times);
    krylov.restart(ritz);
  }
  return std::nullopt;
}

}  // namespace credence

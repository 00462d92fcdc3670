// The spectral gap and the stationary influence of an undirected network.
//
// Here the default weights W are reversible. So influence is known in closed form, and with V its
// diagonal matrix, S = V^½ W V^-½ is symmetric and has W's eigenvalues. Lanczos's recurrence turns
// S into a small tridiagonal matrix for Eigen to solve. Only the extreme eigenvalues matter, so it
// keeps no basis: restarted solvers spend most of their time on theirs, and crawl on rings.
#include <algorithm>

#include "network/connectivity.hpp"
#include "network/measures/costly.hpp"
#include "network/measures/eigen.hpp"

namespace credence {
namespace {

using Vector = Eigen::VectorXd;

constexpr double lanczos_budget = 1e9;
constexpr std::size_t most_steps = 6000;  // solving the tridiagonal matrix is quadratic

// In proportion to each agent's share in the consensus.
Vector influence_of(const Network& network) {
  Vector influence(network.agents());
  for (Agent agent = 0; agent < network.agents(); ++agent) {
    const double degree = network.degree(agent);
    influence[agent] = degree + 1;
    if (!network.weighted()) continue;
    const auto weights = network.weights(agent);
    influence[agent] *= std::accumulate(weights.begin(), weights.end(), 0.0) / degree;
  }
  return influence;
}

class Lanczos {
 public:
  Lanczos(const Network& network, const Vector& influence)
      : network_(network),
        first_(influence.cwiseSqrt().stableNormalized()),
        scale_(influence.cwiseSqrt().cwiseInverse()),
        previous_(Vector::Zero(first_.size())),
        current_(start()) {}

  std::size_t steps() const { return diagonal_.size(); }
  /// Whether the steps so far have met every eigenvalue.
  bool is_exhausted() const { return off_diagonal_.back() < 1e-13; }

  void step() {
    scaled_ = current_.cwiseProduct(scale_);
    Vector& next = previous_;
    const double before = off_diagonal_.back();
    for (Agent agent = 0; agent < network_.agents(); ++agent) {
      next[agent] = current_[agent] / (network_.degree(agent) + 1) +
                    scale_[agent] * neighbour_sum(agent) - before * next[agent];
    }
    diagonal_.push_back(next.dot(current_));
    next -= diagonal_.back() * current_;
    off_diagonal_.push_back(make_unit_and_orthogonal(next));
    previous_.swap(current_);
  }

  /// It falls towards the true gap as steps are added.
  double gap() const {
    const auto size = Eigen::Index(steps());
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    solver.computeFromTridiagonal(Vector::Map(diagonal_.data(), size),
                                  Vector::Map(off_diagonal_.data() + 1, size - 1),
                                  Eigen::EigenvaluesOnly);
    return std::max(0.0, 1 - solver.eigenvalues().cwiseAbs().maxCoeff());
  }

 private:
  // Distance from an agent is close to the slowest mode of a ring or lattice. Noise adds the rest.
  Vector start() const {
    const std::vector<Agent> distances = distances_to(network_, 0);
    Stream stream = measure_stream();
    Vector vector(first_.size());
    for (Agent agent = 0; agent < network_.agents(); ++agent) {
      vector[agent] = first_[agent] * distances[agent];
    }
    make_unit_and_orthogonal(vector);
    const double noise = 0.1 / std::sqrt(network_.agents());
    for (double& value : vector) value += noise * (stream.uniform() - 0.5);
    make_unit_and_orthogonal(vector);
    return vector;
  }

  // Takes out the first eigenvector, and returns the length of what was left.
  double make_unit_and_orthogonal(Vector& vector) const {
    vector -= vector.dot(first_) * first_;
    const double length = vector.norm();
    if (length > 0) vector *= 1 / length;
    return length;
  }

  double neighbour_sum(Agent agent) const {
    const auto sources = network_.sources(agent);
    double sum = 0;
    if (network_.weighted()) {
      const auto weights = network_.weights(agent);
      for (std::size_t s = 0; s < sources.size(); ++s) sum += weights[s] * scaled_[sources[s]];
    } else {
      for (const Agent source : sources) sum += scaled_[source];
    }
    return sum;
  }

  const Network& network_;
  Vector first_;  // the eigenvector of 1
  Vector scale_;  // V^-½
  Vector previous_;
  Vector current_;
  Vector scaled_;
  std::vector<double> diagonal_;
  std::vector<double> off_diagonal_{0};
};

Measured spectral_gap(const Network& network, const Vector& influence) {
  const std::size_t limit = std::min(affordable_passes(network, lanczos_budget, 40), most_steps);
  Lanczos lanczos(network, influence);
  double earlier = infinity;
  for (std::size_t steps = std::min<std::size_t>(network.agents(), 32);;
       steps = std::min(steps + steps / 3 + 4, limit)) {
    do {
      lanczos.step();
    } while (lanczos.steps() < steps && !lanczos.is_exhausted());
    const double gap = lanczos.gap();
    // A tiny gap looks settled long before there were steps enough to resolve it.
    const bool resolved = double(steps * steps) * gap > 1 || steps > network.agents();
    const bool settled = resolved && steps < limit && earlier - gap < 1e-10 * gap + 1e-14;
    if (settled || lanczos.is_exhausted()) return {gap};
    if (steps == limit) return {gap, true};
    earlier = gap;
  }
}

}  // namespace

Mixing undirected_mixing(const Network& network) {
  const Vector influence = influence_of(network);
  const Vector relative = influence / influence.maxCoeff();
  return {spectral_gap(network, influence),
          {relative.sum() * relative.sum() / relative.squaredNorm()}};
}

}  // namespace credence

// The spectral gap and the stationary influence of a directed network.
//
// Arcs between strong components change neither, and are left out: along a chain of n of them,
// rounding errors would move the eigenvalues by their n-th root.
#include "network/connectivity.hpp"
#include "network/measures/arnoldi.hpp"
#include "network/measures/costly.hpp"
// After the settings in eigen.hpp.
#include <Eigen/SparseCore>

namespace credence {
namespace {

using Vector = Eigen::VectorXd;
using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>;

constexpr double arnoldi_budget = 1e9;

// The default weights within strong components, and the one component that leads the rest.
struct Weights {
  Sparse matrix;
  Vector leading;  // 1 for its agents, else 0
  double leaders;

  Weights(const Network& network, const StrongComponents& components)
      : matrix(network.agents(), network.agents()), leading(network.agents()) {
    matrix.reserve(Eigen::Index(network.arcs() + network.agents()));
    for (Agent agent = 0; agent < network.agents(); ++agent) {
      add_row(network, agent, components.of);
      leading[agent] = components.of[agent] == components.closed[0] ? 1 : 0;
    }
    matrix.finalize();
    leaders = leading.sum();
  }

  /// Times the matrix with its eigenvalue of 1 moved to 0 (Wielandt's deflation).
  Vector deflated(const Vector& vector) const {
    Vector product = matrix * vector;
    product -= (leading.dot(vector) / leaders) * leading;
    return product;
  }

 private:
  void add_row(const Network& network, Agent agent, const std::vector<Agent>& component) {
    const auto sources = network.sources(agent);
    const auto weight = [&](std::size_t s) {
      return network.weighted() ? network.weights(agent)[s] : 1;
    };
    double total = 0;
    for (std::size_t s = 0; s < sources.size(); ++s) total += weight(s);
    const double own = 1 / double(sources.size() + 1);
    const auto add_sources = [&](std::size_t first, std::size_t last) {
      for (std::size_t s = first; s < last; ++s) {
        if (component[sources[s]] != component[agent]) continue;
        matrix.insertBack(agent, sources[s]) = (1 - own) * (weight(s) / total);
      }
    };
    const std::size_t before = std::ranges::lower_bound(sources, agent) - sources.begin();
    matrix.startVec(agent);
    add_sources(0, before);
    matrix.insertBack(agent, agent) = own;
    add_sources(before, sources.size());
  }
};

double dense_modulus(const Weights& weights) {
  Eigen::MatrixXd dense = weights.matrix;
  dense -= weights.leading * (weights.leading.transpose() / weights.leaders);
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(dense, false);
  return std::sqrt(solver.eigenvalues().cwiseAbs2().maxCoeff());
}

// How fast `vector` shrinks under the deflated weights, in `steps` steps after as many to settle.
double decay_rate(const Weights& weights, Vector& vector, std::size_t steps) {
  double log_sum = 0;
  for (std::size_t step = 0; step < 2 * steps; ++step) {
    vector = weights.deflated(vector);
    const double length = vector.norm();
    if (length < 1e-14) return 0;
    vector *= 1 / length;
    if (step >= steps) log_sum += math::log(length);
  }
  return math::min(math::exp(log_sum / double(steps)), 1);
}

// Nothing if it does not converge. `scale` is a rough answer, which keeps the numbers near 1.
std::optional<double> arnoldi_modulus(const Weights& weights, double scale, const Vector& start,
                                      std::size_t passes) {
  // A power spreads out the eigenvalues of largest modulus, which crowd on a circle.
  constexpr int exponent = 8;
  const auto power = [&](Vector vector) {
    for (int i = 0; i < exponent; ++i) vector = weights.deflated(vector) * (1 / scale);
    return vector;
  };
  const auto largest = largest_eigenvalue(power, start, passes / exponent);
  if (!largest) return std::nullopt;
  return scale * math::exp(math::log(std::norm(*largest)) / (2 * exponent));
}

Measured second_modulus(const Weights& weights, std::size_t passes) {
  const Eigen::Index agents = weights.matrix.rows();
  if (agents <= 48) return {dense_modulus(weights)};
  Stream stream = measure_stream();
  Vector start(agents);
  for (double& value : start) value = stream.uniform() - 0.5;
  Vector vector = start;
  const double rough = decay_rate(weights, vector, 10);
  if (rough == 0) return {0};
  if (const auto exact = arnoldi_modulus(weights, rough, start, passes)) return {*exact};
  if (agents <= 500) return {dense_modulus(weights)};
  return {decay_rate(weights, vector, passes / 4), true};
}

Measured effective_agents(const Weights& weights, double gap, std::size_t passes) {
  Vector influence = weights.leading / weights.leaders, next;
  double change = 1;
  for (std::size_t pass = 0; pass < passes && change > 1e-14; ++pass) {
    next.noalias() = weights.matrix.transpose() * influence;
    change = (next - influence).lpNorm<1>();
    influence.swap(next);
  }
  // What error is left is about the last change over the gap.
  return {influence.sum() * influence.sum() / influence.squaredNorm(), change > 1e-7 * gap};
}

}  // namespace

Mixing directed_mixing(const Network& network) {
  const StrongComponents components = find_strong_components(network);
  if (components.closed.size() > 1) return {.spectral_gap = {0}};
  const Weights weights(network, components);
  const std::size_t passes =
      std::min<std::size_t>(affordable_passes(network, arnoldi_budget, 40), 1'000'000);
  const Measured modulus = second_modulus(weights, passes);
  const double gap = math::max(1 - modulus.value, 0);
  return {{gap, modulus.estimated}, effective_agents(weights, gap, passes)};
}

}  // namespace credence

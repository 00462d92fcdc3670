// Each method tested against the others. Distributions are compared by the shares below the same
// values, which is fair at any scale and for any skew.
#include <fmt/format.h>

#include <algorithm>

#include "infer/inference.hpp"

namespace credence::infer {
namespace {

using Failures = std::vector<std::string>;

constexpr std::array shares{low_share, 0.25, 0.5, 0.75, high_share};
constexpr double grid_tolerance = 1e-6;
// Chance alone goes this far less than once in 10^9 tests.
constexpr double standard_errors = 6.5;

// How far two ways to compute a value may differ by rounding alone.
double rounding(double x) { return 1e-15 * std::abs(x) + 1e-270; }

void check_grid(const Exact& exact, const Grid& grid, Failures& failures) {
  const double allowed = grid_tolerance * exact.sd();
  if (!(std::abs(grid.mean() - exact.mean()) <= allowed + rounding(exact.mean()) &&
        std::abs(grid.sd() - exact.sd()) <= allowed)) {
    failures.push_back(fmt::format("the grid has mean {} and sd {}, the exact posterior {} and {}",
                                   grid.mean(), grid.sd(), exact.mean(), exact.sd()));
  }
  for (const double share : shares) {
    const double x = grid.quantile(share);
    if (exact.below(x - rounding(x)) <= share + grid_tolerance &&
        exact.below(x + rounding(x)) >= share - grid_tolerance) {
      continue;
    }
    return failures.push_back(
        fmt::format("the grid puts {} below {}, the exact posterior {}", share, x, exact.below(x)));
  }
}

void check_chains(const Chains& chains, const Grid& grid, Failures& failures) {
  const auto [r_hat, ess] = chains.mixing;
  if (r_hat >= 1.01 || ess <= 1000) {
    return failures.push_back(fmt::format(
        "the chains did not mix: R-hat is {:.4f} and the effective sample size {:.0f}, where "
        "under 1.01 and over 1000 are needed",
        r_hat, ess));
  }
  for (const double share : shares) {
    const double x = grid.quantile(share);
    std::vector<double> under;
    double surely = 0, possibly = 0;  // these differ where many draws round to one value
    for (const double draw : chains.draws) {
      under.push_back(draw < x ? 1 : 0);
      surely += draw < x - rounding(x) ? 1 : 0;
      possibly += draw <= x + rounding(x) ? 1 : 0;
    }
    const auto count = double(under.size());
    const double size = std::min(ess, effective_size(under));
    const double allowed = standard_errors * std::sqrt(share * (1 - share) / size);
    if (surely / count <= share + allowed && possibly / count >= share - allowed) continue;
    return failures.push_back(
        fmt::format("the grid puts {} below {}, MCMC {}", share, x, surely / count));
  }
}

}  // namespace

Failures cross_check(const Fit& fit) {
  Failures failures;
  if (fit.belief.exact) check_grid(*fit.belief.exact, *fit.belief.grid, failures);
  if (fit.mcmc) check_chains(fit.mcmc->chains, *fit.belief.grid, failures);
  return failures;
}

}  // namespace credence::infer

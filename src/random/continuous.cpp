// Marsaglia and Tsang's gamma sampler (2000), arranged so that one random block makes a beta draw.
//
// For a shape of at least 1, let d = shape - 1/3 and r = 3√d. A normal x proposes d(1 + x/r)³,
// which is kept with probability e^-loss. The loss is at most x⁴ / (12 r min(r, r + x)), and that
// bound settles all but about 1 / (36 d) of the draws without a logarithm.
//
// The upper 52 bits of each half of a block go into a pair of normal numbers. The lower 12 begin
// the uniform numbers that decide on the proposals, and the careful pass continues those.
#include "random/continuous.hpp"

#include <credence/vectorize.hpp>

#include "random/box_muller.hpp"
#include "random/two_pass.hpp"

namespace credence {
namespace {

constexpr std::uint64_t spare_bits = 0xFFF;
constexpr double largest_quick_shape = 1e150;  // the quick pass works with its square

struct NormalPairs {
  NormalPairs(const PassBits& bits, std::size_t count) {
    // In two loops, each short enough for the processor to overlap its passes.
    vectorize(count,
              [this, &bits](std::size_t i) { x[i] = normal_radius(uniform_of(bits.first[i])); });
    vectorize(count, [this, &bits](std::size_t i) {
      const auto pair = normal_pair_of(x[i], uniform_of(bits.second[i]));
      x[i] = pair[0];
      y[i] = pair[1];
    });
  }
  PassColumn<double> x, y;
};

// The spare bits as a fraction: where their uniform number begins.
double spare_fraction(std::uint64_t bits) {
  return std::bit_cast<double>((bits & spare_bits) | std::bit_cast<std::uint64_t>(0x1p40)) - 0x1p40;
}

/// A proposal is cube / (9 root).
struct Proposal {
  Proposal(double shape, double x) : root(std::sqrt(9 * shape - 3)) {
    const double base = root + x;
    cube = base * base * base;
    bound_above = (x * x) * (x * x);
    bound_below = 12 * root * math::min(root, base);
  }
  /// A uniform number u keeps it if u > 1 - e^-loss, and so certainly if u is above the bound.
  bool is_surely_kept(std::uint64_t bits) const {
    return spare_fraction(bits) * bound_below > bound_above;
  }

  double root, cube, bound_above, bound_below;
};

/// The draw is value × e^-shrink, since with a shape of 1e-5 it is usually far below any double.
struct Attempt {
  double value, shrink;
  bool kept;
};

Attempt attempt_gamma(double given, double x, std::uint64_t bits, std::uint64_t further_bits) {
  const double shape = math::clamp(given, 1e-300, 1e300);
  const bool small = shape < 1;
  const double d = shape + math::select(small, 2.0 / 3, -1.0 / 3);
  const double step = x / std::sqrt(9 * d), t = math::max(step, -1 + 0x1p-53), base = 1 + t;
  // The terms cancel for a large shape, where the bound is the more accurate.
  const double log_base = math::log_of_normal(base) + (t - (base - 1)) / base;
  const double bound = 0.75 * d * (t * t) * (t * t) / math::min(base, 1);
  const double loss =
      math::clamp(3 * d * (t * (1 - t * (0.5 - t * (1.0 / 3))) - log_base), 0, bound);
  const double complement =
      (1 - spare_fraction(bits)) - 0x1p-12 + 0x1p-12 * uniform_of(further_bits);
  // Given that it is positive, the margin is exponential again. A shape below 1 needs just that:
  // gamma(shape) is gamma(shape + 1) × e^(-exponential / shape).
  const double margin = -math::log_of_normal(complement) - loss;
  return {d * (base * base * base), math::only_if(small, margin / shape),
          math::min(margin, step + 1) > 0};
}

void quick_gammas(const DrawSites& sites, ParameterColumns<1> shapes, double* draws) {
  const PassBits bits(sites, 0);
  const NormalPairs normals(bits, sites.count);
  vectorize(sites.count, [=, &bits, &normals](std::size_t i) {
    const double shape = shapes[0][i];
    const Proposal proposal(shape, normals.x[i]);
    const bool settled =
        (shape >= 1) & (shape < largest_quick_shape) & proposal.is_surely_kept(bits.first[i]);
    draws[i] = math::select(settled, proposal.cube / (9 * proposal.root), unsettled_draw);
  });
}

void careful_gammas(const DrawSites& sites, ParameterColumns<1> shapes, std::uint32_t attempt,
                    double* draws) {
  const PassBits bits(sites, 2 * attempt), further(sites, 2 * attempt + 1);
  const NormalPairs normals(bits, sites.count);
  vectorize(sites.count, [=, &bits, &further, &normals](std::size_t i) {
    const Attempt x = attempt_gamma(shapes[0][i], normals.x[i], bits.first[i], further.first[i]);
    const double draw = math::max(x.value * math::exp(-x.shrink), 0x1p-1000);
    draws[i] = math::select(x.kept, draw, unsettled_draw);
  });
}

double share_of(double x, double y) { return math::clamp(x / (x + y), 0x1p-1000, 1 - 0x1p-53); }

void quick_betas(const DrawSites& sites, ParameterColumns<2> shapes, double* draws) {
  const PassBits bits(sites, 0);
  const NormalPairs normals(bits, sites.count);
  vectorize(sites.count, [=, &bits, &normals](std::size_t i) {
    const double a = shapes[0][i], b = shapes[1][i];
    const Proposal x(a, normals.x[i]), y(b, normals.y[i]);
    const bool settled = (math::min(a, b) >= 1) & (a + b < largest_quick_shape) &
                         x.is_surely_kept(bits.first[i]) & y.is_surely_kept(bits.second[i]);
    draws[i] = math::select(settled, share_of(x.cube * y.root, y.cube * x.root), unsettled_draw);
  });
}

// Both gamma draws are made again if either fails, so an attempt needs nothing of the one before.
void careful_betas(const DrawSites& sites, ParameterColumns<2> shapes, std::uint32_t attempt,
                   double* draws) {
  const PassBits bits(sites, 2 * attempt), further(sites, 2 * attempt + 1);
  const NormalPairs normals(bits, sites.count);
  vectorize(sites.count, [=, &bits, &further, &normals](std::size_t i) {
    const Attempt x = attempt_gamma(shapes[0][i], normals.x[i], bits.first[i], further.first[i]);
    const Attempt y = attempt_gamma(shapes[1][i], normals.y[i], bits.second[i], further.second[i]);
    const double draw = share_of(x.value, y.value * math::exp(x.shrink - y.shrink));
    draws[i] = math::select(x.kept & y.kept, draw, unsettled_draw);
  });
}

}  // namespace

void normal_draws(const DrawSites& sites, double* draws) {
  for (std::size_t first = 0; first < sites.count; first += pass_size) {
    const DrawSites part = sites.slice(first, std::min(pass_size, sites.count - first));
    const PassBits bits(part, 0);
    vectorize(part.count, [&bits, normals = draws + first](std::size_t i) {
      normals[i] = normal_of(uniform_of(bits.first[i]), uniform_of(bits.second[i]));
    });
  }
}

void gamma_draws(const DrawSites& sites, const double* shapes, double* draws) {
  draw_in_two_passes<1>(sites, {shapes}, draws, quick_gammas, careful_gammas);
}

void beta_draws(const DrawSites& sites, const double* alphas, const double* betas, double* draws) {
  draw_in_two_passes<2>(sites, {alphas, betas}, draws, quick_betas, careful_betas);
}

}  // namespace credence

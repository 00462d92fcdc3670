// Every draw inverts its distribution function. A wide law takes the quantile of a normal number,
// which a short formula nearly always settles. A narrow law adds up its masses from the nearer end.
#include "random/counts.hpp"

#include <credence/vectorize.hpp>

#include "random/continuous.hpp"
#include "random/count_law.hpp"
#include "random/two_pass.hpp"

namespace credence {
namespace {

struct BinomialLaws {
  static constexpr std::size_t parameters = 2;
  ParameterColumns<parameters> columns;
  CountLaw operator[](std::size_t i) const { return {false, columns[0][i], columns[1][i]}; }
};

struct PoissonLaws {
  static constexpr std::size_t parameters = 1;
  ParameterColumns<parameters> columns;
  CountLaw operator[](std::size_t i) const { return {true, columns[0][i], 1}; }
};

bool is_narrow(const CountLaw& law) {
  return (law.variance() >= 0) & (law.variance() < CountLaw::wide) & (law.size >= 0);
}

bool is_wide(const CountLaw& law) {
  return (law.variance() >= CountLaw::wide) & (law.mean() < 0x1p53) & (law.size >= 0);
}

/// Counts, for each narrow law, how many of the masses P(0), P(1), ... a uniform number covers.
class MassSearch {
 public:
  template <class Laws>
  MassSearch(const DrawSites& sites, Laws laws) : size_(sites.count) {
    const PassBits bits(sites, 0);
    vectorize(size_, [this, laws, &bits](std::size_t i) {
      const CountLaw law = laws[i];
      const double rarer = math::min(law.chance, 1 - law.chance), commoner = 1 - rarer;
      const double log_commoner = math::log_of_normal(commoner) + (1 - commoner - rarer) / commoner;
      const double first_mass = math::exp(law.poisson ? -law.mean() : law.size * log_commoner);
      odds_[i] = law.poisson ? 0 : math::only_if(is_narrow(law), rarer / commoner);
      rise_[i] = math::only_if(is_narrow(law), law.poisson ? law.mean() : law.size * odds_[i]);
      mass_[i] = math::only_if(is_narrow(law), first_mass);
      rest_[i] = uniform_of(bits.first[i]);
      counts[i] = 0;
    });
    for (double k = 0; advance(k);) k += stride;
  }

  PassColumn<double> counts;  // of the rarer side of a coin

 private:
  static constexpr int stride = 4;

  // Says whether any search goes on. One also ends where rounding left a sliver that no mass
  // covers.
  bool advance(double from) {
    std::array<double, stride> inverses{};
    for (int s = 0; s < stride; ++s) inverses[s] = 1 / (from + s + 1);
    return vectorize_any(size_, [this, from, inverses](std::size_t i) {
      double rest = rest_[i], mass = mass_[i], count = counts[i];
      bool going = false;
#pragma GCC unroll 4
      for (int s = 0; s < stride; ++s) {
        rest -= mass;
        mass *= (rise_[i] - (from + s) * odds_[i]) * inverses[s];
        going = math::min(rest, mass) > 0x1p-70;
        count += math::only_if(going, 1);
      }
      rest_[i] = rest;
      mass_[i] = math::only_if(going, mass);
      counts[i] = count;
      return going;
    });
  }

  PassColumn<double> rest_, mass_, rise_, odds_;  // P(k + 1) / P(k) = (rise - k odds) / (k + 1)
  std::size_t size_;
};

// Leaves 0 for the other laws.
template <class Laws>
void narrow_counts(const DrawSites& sites, Laws laws, double* draws) {
  const MassSearch search(sites, laws);
  vectorize(sites.count, [=, &search](std::size_t i) {
    const CountLaw law = laws[i];
    const bool mirrored = !law.poisson & (law.chance > 0.5) & is_narrow(law);
    draws[i] = math::select(mirrored, law.size - search.counts[i], search.counts[i]);
  });
}

template <class Laws>
bool any_wide(Laws laws, std::size_t count) {
  return vectorize_any(count, [=](std::size_t i) { return is_wide(laws[i]); });
}

template <class Laws>
void quick_counts(const DrawSites& sites, ParameterColumns<Laws::parameters> columns,
                  double* draws) {
  const Laws laws{columns};
  if (!any_wide(laws, sites.count)) return narrow_counts(sites, laws, draws);
  normal_draws(sites, draws);
  vectorize(sites.count, [=](std::size_t i) {
    draws[i] = math::select(is_wide(laws[i]), laws[i].quick_quantile(draws[i]), unsettled_draw);
  });
}

template <class Laws>
void careful_counts(const DrawSites& sites, ParameterColumns<Laws::parameters> columns,
                    std::uint32_t /*attempt*/, double* draws) {
  const Laws laws{columns};
  narrow_counts(sites, laws, draws);
  if (!any_wide(laws, sites.count)) return;
  PassColumn<double> normals;
  normal_draws(sites, normals.data());
  for (std::size_t i = 0; i < sites.count; ++i) {
    if (!is_wide(laws[i])) continue;
    const bool repeats = i > 0 && normals[i] == normals[i - 1] && laws[i] == laws[i - 1];
    draws[i] = repeats ? draws[i - 1] : laws[i].quantile(normals[i]);
  }
}

template <class Laws>
void count_draws(const DrawSites& sites, Laws laws, double* draws) {
  draw_in_two_passes(sites, laws.columns, draws, quick_counts<Laws>, careful_counts<Laws>);
}

}  // namespace

void binomial_draws(const DrawSites& sites, const double* trials, const double* chances,
                    double* draws) {
  count_draws(sites, BinomialLaws{{trials, chances}}, draws);
}

void poisson_draws(const DrawSites& sites, const double* means, double* draws) {
  count_draws(sites, PoissonLaws{{means}}, draws);
}

}  // namespace credence

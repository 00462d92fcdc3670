// The structure of a network in numbers.
#pragma once

#include <array>

#include "network/network.hpp"
#include "network/traits.hpp"

namespace credence {

struct MeasureName {
  const char* name;
  const char* meaning;
};

inline constexpr std::array<MeasureName, 18> measure_names{{
    {"agents", "number of agents"},
    {"edges", "distinct edges, without loops"},
    {"directed", "whether edges have a direction"},
    {"weighted", "whether edges have weights"},
    {"components", "weakly connected components"},
    {"mean_degree", "mean degree"},
    {"max_degree", "largest number of listeners"},
    {"density", "share of possible edges"},
    {"clustering", "mean local clustering"},
    {"mean_distance", "mean distance between connected pairs"},
    {"diameter", "largest distance between connected pairs"},
    {"degree_gini", "Gini coefficient of the degrees"},
    {"spectral_gap", "1 - |second eigenvalue| of the default weights"},
    {"effective_agents", "how many independent agents the crowd is worth"},
    {"degree_assortativity", "correlation of linked agents' degrees"},
    {"assortativity", "how alike linked agents are in the attribute that [network] names"},
    {"modularity", "of the named categories, or else of the communities found"},
    {"communities", "number of those categories or communities"},
}};

/// In the order of `measure_names`.
struct Measures {
  std::array<double, measure_names.size()> values;  // NaN where undefined
  std::array<bool, measure_names.size()> estimated;
};

/// Of a whole network. The same network always gives the same bits.
Measures measure(const Network& network, const Traits& traits = {});

}  // namespace credence

// Whether linked agents are alike, as Newman (2003) measures it.
//
// Each takes a whole network, counts every arc once and ignores weights. The answer is NaN where
// there is nothing to compare: without edges, or if all who are linked are the same.
#pragma once

#include "network/measures/modularity.hpp"

namespace credence {

/// The correlation between the values at the two ends of an arc. Agents whose value is NaN are left
/// out, with their edges.
double assortativity(const Network& network, std::span<const double> values);

/// 1 if edges join only agents of one category, and 0 if as many do as chance would have it.
double category_assortativity(const Network& network, std::span<const Agent> categories);

/// The correlation between a source's number of listeners and its listener's number of sources.
double degree_assortativity(const Network& network);

}  // namespace credence

// The effective number of opinion clusters.
#pragma once

#include <credence/random.hpp>
#include <span>

namespace credence {

/// 1 / the share of ordered pairs, each mean with itself included, that lie within `resolution`.
/// `means` must be in ascending order.
double effective_clusters(std::span<const double> means, double resolution);

/// Whether an agent is in the sample that stands for a population of this size. Up to 10⁵, all are.
bool is_in_cluster_sample(const RandomKey& key, std::uint32_t agent, double population);

}  // namespace credence

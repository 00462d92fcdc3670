#include "engine/clusters.hpp"

#include <credence/math.hpp>

namespace credence {

double effective_clusters(std::span<const double> means, double resolution) {
  std::uint64_t near_below = 0;
  std::size_t lowest_near = 0;
  for (std::size_t i = 0; i < means.size(); ++i) {
    const double reach = math::with_ties(resolution, means[i]);
    while (means[i] - means[lowest_near] > reach) ++lowest_near;
    near_below += i - lowest_near;
  }
  const auto count = double(means.size());
  return count * count / (count + 2 * double(near_below));
}

bool is_in_cluster_sample(const RandomKey& key, std::uint32_t agent, double population) {
  constexpr double sample = 1e5;
  return population <= sample || Stream(key, 0, agent).uniform() < sample / population;
}

}  // namespace credence

#include "network/measures/assortativity.hpp"

#include <algorithm>
#include <credence/math.hpp>

namespace credence {
namespace {

constexpr double undefined_correlation = std::numeric_limits<double>::quiet_NaN();

// In a complete network an agent meets everyone but itself, whatever the values are.
template <class Value, class IsKnown>
double complete_assortativity(std::span<const Value> values, IsKnown is_known) {
  const auto first = std::ranges::find_if(values, is_known);
  const auto differs = [&](Value value) { return is_known(value) && value != *first; };
  if (std::none_of(first, values.end(), differs)) return undefined_correlation;
  return -1 / double(std::ranges::count_if(values, is_known) - 1);
}

/// The values at one end of the arcs.
class ArcEnd {
 public:
  void add(double value) {
    low_ = math::min(low_, value);
    high_ = math::max(high_, value);
  }
  bool varies() const { return low_ < high_; }
  /// From 0 to 1, so that neither a large offset nor a tiny scale costs digits.
  double scaled(double value) const { return (value / 2 - low_ / 2) / (high_ / 2 - low_ / 2); }

 private:
  double low_ = infinity, high_ = -infinity;
};

double correlation_over_arcs(const Network& network, std::span<const double> as_source,
                             std::span<const double> as_listener) {
  const auto for_each_pair = [&](auto visit) {
    for (Agent agent = 0; agent < network.agents(); ++agent) {
      if (std::isnan(as_listener[agent])) continue;
      for (const Agent source : network.sources(agent)) {
        if (!std::isnan(as_source[source])) visit(as_source[source], as_listener[agent]);
      }
    }
  };
  ArcEnd from, to;
  for_each_pair([&](double x, double y) {
    from.add(x);
    to.add(y);
  });
  if (!from.varies() || !to.varies()) return undefined_correlation;
  double arcs = 0, sum_x = 0, sum_y = 0;
  for_each_pair([&](double x, double y) {
    arcs += 1;
    sum_x += from.scaled(x);
    sum_y += to.scaled(y);
  });
  double xx = 0, xy = 0, yy = 0;
  for_each_pair([&, mean_x = sum_x / arcs, mean_y = sum_y / arcs](double x, double y) {
    const double dx = from.scaled(x) - mean_x, dy = to.scaled(y) - mean_y;
    xx += dx * dx;
    xy += dx * dy;
    yy += dy * dy;
  });
  return math::clamp(xy / std::sqrt(xx * yy), -1, 1);
}

}  // namespace

double assortativity(const Network& network, std::span<const double> values) {
  if (network.has_rows()) return correlation_over_arcs(network, values, values);
  return complete_assortativity(values, [](double value) { return !std::isnan(value); });
}

double category_assortativity(const Network& network, std::span<const Agent> categories) {
  if (!network.has_rows()) {
    return complete_assortativity(categories, [](Agent own) { return own != no_category; });
  }
  const auto [within, by_chance] = shares_within(network, categories, false);
  return by_chance < 1 ? (within - by_chance) / (1 - by_chance) : undefined_correlation;
}

double degree_assortativity(const Network& network) {
  if (!network.has_rows()) return undefined_correlation;
  const std::vector<std::uint32_t> counts = count_listeners(network, Ranks());
  const std::vector<double> listeners(counts.begin(), counts.end());
  std::vector<double> sources(network.agents());
  for (Agent agent = 0; agent < network.agents(); ++agent) sources[agent] = network.degree(agent);
  return correlation_over_arcs(network, listeners, sources);
}

}  // namespace credence

#include "engine/prefetches.hpp"

#include <algorithm>
#include <credence/inbox.hpp>
#include <utility>

namespace credence {
namespace {

constexpr std::size_t entries_per_slot = Inbox::Wiring::gather_width;

class CacheModel {
 public:
  /// Reads a place, and says whether its line had to be fetched.
  bool misses(std::uint32_t place) {
    const std::uint32_t line = place / places_per_line;
    return std::exchange(lines_[line % lines_.size()], line) != line;
  }

 private:
  static constexpr std::uint32_t places_per_line = 8;
  std::array<std::uint32_t, 2048> lines_{};
};

bool mostly_misses(std::span<const std::uint32_t> sources) {
  const auto sample =
      sources.subspan(sources.size() / 2).first(std::min<std::size_t>(sources.size() / 2, 1 << 16));
  CacheModel cache;
  const std::size_t misses =
      std::ranges::count_if(sample, [&](auto place) { return cache.misses(place); });
  return 3 * misses > sample.size();
}

}  // namespace

Prefetches plan_prefetches(std::span<const std::uint32_t> sources,
                           BigVector<std::uint32_t>& planned) {
  if (mostly_misses(sources)) return {Prefetching::all};
  constexpr std::size_t least_lead = 32, most_lead = 1024;  // in slots
  CacheModel cache;
  planned.assign(sources.size() / entries_per_slot, sources[0]);
  std::size_t free_slot = 0;
  for (std::size_t entry = most_lead * entries_per_slot; entry < sources.size(); ++entry) {
    const std::size_t slot = entry / entries_per_slot;
    free_slot = std::max(free_slot, slot - most_lead);
    const bool is_in_time = free_slot + least_lead < slot;
    // Written every time, since a branch here cannot be predicted. Only a miss keeps the slot.
    planned[free_slot] = sources[entry];
    free_slot += cache.misses(sources[entry]) && is_in_time ? 1 : 0;
  }
  return {Prefetching::planned, planned.data()};
}

}  // namespace credence

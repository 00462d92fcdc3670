// How the sum over a large network fetches its messages ahead of time.
//
// A processor does not look far enough ahead to hide the misses of a small world's shortcuts. So
// each slot names one cache line that is soon needed and was not used lately. Where most links
// miss, as in a scale-free network, that is not enough, and every message is fetched ahead.
#pragma once

#include <span>

#include "core/big_vector.hpp"

namespace credence {

enum class Prefetching { none, planned, all };

struct Prefetches {
  /// Under `all`, how many entries ahead. So many more must follow the last slot.
  static constexpr std::size_t lead = 128;

  Prefetching how = Prefetching::none;
  const std::uint32_t* planned = nullptr;  // a place for each slot
};

/// For the entries of gathered slots. The plan, if there is one, goes to `planned`.
Prefetches plan_prefetches(std::span<const std::uint32_t> sources,
                           BigVector<std::uint32_t>& planned);

}  // namespace credence

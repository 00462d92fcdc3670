// The steps of a run, and those of them that are recorded.
#pragma once

#include <algorithm>
#include <cstdint>

namespace credence {

/// A *record* is made at steps 0, every, 2 × every, ..., and always at the last.
struct Schedule {
  std::uint64_t steps = 0;
  std::uint64_t every = 1;

  std::uint64_t records() const { return (steps + every - 1) / every + 1; }
  std::uint64_t step_of(std::uint64_t record) const { return std::min(record * every, steps); }
  /// How many there are once `step` is done.
  std::uint64_t records_through(std::uint64_t step) const {
    return step == steps ? records() : step / every + 1;
  }
  std::uint64_t next_recorded(std::uint64_t step) const { return step_of(records_through(step)); }
};

}  // namespace credence

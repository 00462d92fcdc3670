// A `Stream` for dozens of draws or more: the same numbers, made on vectors.
#pragma once

#include "random/blocks.hpp"

namespace credence {

/// Lemire's multiplication, with the rejection that removes its bias.
template <class Bits>
std::uint64_t uniform_below(std::uint64_t count, Bits& source) {
  while (true) {
    const auto product = static_cast<__uint128_t>(source.bits()) * count;
    const auto low = static_cast<std::uint64_t>(product);
    if (low >= count || low >= -count % count) return static_cast<std::uint64_t>(product >> 64);
  }
}

class LongStream {
 public:
  static constexpr std::size_t batch_size = 96;
  using Batch = std::array<std::uint64_t, batch_size>;

  LongStream(const RandomKey& key, std::uint32_t replicate, std::uint32_t agent,
             std::uint32_t step = 0)
      : key_(key), counter_{agent, replicate, step, 0} {}

  std::uint64_t bits() {
    if (used_ == batch_size) {
      next_batch();
      used_ = 0;
    }
    return batch_[used_++];
  }
  std::uint64_t below(std::uint64_t count) { return uniform_below(count, *this); }

  /// For a caller that takes all its bits by the batch.
  const Batch& next_batch() {
    consecutive_blocks(key_, counter_, batch_size / 2, batch_.data());
    counter_[3] += batch_size / 2;
    return batch_;
  }

 private:
  Batch batch_;
  RandomKey key_;
  std::array<std::uint32_t, 4> counter_;
  std::uint32_t used_ = batch_size;
};

}  // namespace credence

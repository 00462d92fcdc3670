// The sums over links of small networks that differ by replicate, with no load for each link.
//
// The messages of up to 127 agents fit 16 AVX-512 registers. Cut into four planes of 16 bits, they
// can be looked up by permutations, for 32 listeners at once. That takes half the time of loads.
#pragma once

#include "engine/layout.hpp"

namespace credence {

class PermutedSums {
 public:
  /// Whether this processor can, and it pays.
  static bool suits(const Layout& layout);

  explicit PermutedSums(const Layout& layout);

  /// For all cells of the batch. The sums are multiplied by `scales`, unless that is null.
  void sum(const double* messages, const double* scales, double* sums) const;

  static constexpr std::size_t listeners_in_block = 32, blocks = 4;
  /// For each listener of a block, the row of one source.
  using Slot = std::array<std::uint16_t, listeners_in_block>;
  using SlotsByBlock = std::array<std::span<const Slot>, blocks>;

 private:
  std::size_t rows_, lanes_;
  BigVector<Slot> slots_;
  std::vector<SlotsByBlock> by_lane_;
};

}  // namespace credence

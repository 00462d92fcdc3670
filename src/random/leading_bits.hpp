// What a look-up in count tables is given.
#pragma once

#include <array>
#include <cstdint>

namespace credence {

/// The first 16 bits of each of `count` cells' uniform integers. `count` is a multiple of 8.
struct LeadingBits {
  const std::uint32_t* words;
  int shift;
  std::size_t count;

  std::uint16_t of(std::size_t i) const { return words[i] >> shift; }
};

/// Each cell draws from the second table if its lead is positive, and else from the first. The draw
/// plus `offset` goes to that table's column, and 0 to the other. No lead is 0.
struct Either {
  std::array<std::uint32_t, 2> tables;
  const double* leads;
  double offset;
  std::array<double*, 2> draws;
};

}  // namespace credence

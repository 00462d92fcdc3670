// The generator on vectors: one Philox block for each of many agents.
#pragma once

#include <bit>
#include <credence/random.hpp>

namespace credence {

/// The first block of Stream(key, replicates[i], agents[i], step) for each i below `count`, which
/// is a multiple of 8.
void random_blocks(const RandomKey& key, const std::uint32_t* replicates,
                   const std::uint32_t* agents, std::uint32_t step, std::size_t count,
                   const RandomWords& words);

/// What `Stream::uniform` makes of two words, without the conversion that AVX2 lacks.
inline double uniform_of(std::uint32_t low, std::uint32_t high) {
  const std::uint64_t bits = (std::uint64_t{high} << 20) | (low >> 12);
  return std::bit_cast<double>(bits | std::bit_cast<std::uint64_t>(1.0)) - (1 - 0x1p-53);
}

/// Standard normal draws. A block makes two independent ones: `which` is 0 or 1.
void normal_draws(const RandomWords& words, std::uint32_t which, std::size_t count, double* draws);

}  // namespace credence

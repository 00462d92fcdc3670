// The generator on vectors: one Philox block for each of many agents.
#pragma once

#include <bit>
#include <credence/random.hpp>

namespace credence {

/// The four words of a random block, for each agent.
using RandomWords = std::array<std::uint32_t*, 4>;

/// Where a tile's draws come from: cell i has Stream(key, replicates[i], agents[i], step).
struct DrawSites {
  RandomKey key;
  const std::uint32_t* replicates;
  const std::uint32_t* agents;
  std::uint32_t step;
  std::size_t count;  // a multiple of 8

  DrawSites slice(std::size_t first, std::size_t size) const {
    return {key, replicates + first, agents + first, step, size};
  }
};

/// The first block of Stream(key, replicates[i], agents[i], step) for each i below `count`, which
/// is a multiple of 8.
void random_blocks(const RandomKey& key, const std::uint32_t* replicates,
                   const std::uint32_t* agents, std::uint32_t step, std::size_t count,
                   const RandomWords& words);

/// Any one block of each stream, as the two results of `Stream::bits` that it makes.
void random_bits(const DrawSites& sites, std::uint32_t block, std::uint64_t* first,
                 std::uint64_t* second);

/// The same for the streams of pairs of agents, in which `others[i]` stands in place of the step.
void random_bits_of_pairs(const DrawSites& sites, const std::uint32_t* others, std::uint32_t block,
                          std::uint64_t* first, std::uint64_t* second);

/// The results of `Stream::bits` for `blocks` blocks of one stream, from the one with this counter
/// on. `blocks` is a multiple of 8.
void consecutive_blocks(const RandomKey& key, const std::array<std::uint32_t, 4>& counter,
                        std::size_t blocks, std::uint64_t* bits);

/// What `Stream::uniform` makes of its bits, without the conversion that AVX2 lacks.
inline double uniform_of(std::uint64_t bits) {
  return std::bit_cast<double>(bits >> 12 | std::bit_cast<std::uint64_t>(1.0)) - (1 - 0x1p-53);
}

inline double uniform_of(std::uint32_t low, std::uint32_t high) {
  return uniform_of(std::uint64_t{high} << 32 | low);
}

/// Standard normal draws. A block makes two independent ones: `which` is 0 or 1.
void normal_draws(const RandomWords& words, std::uint32_t which, std::size_t count, double* draws);

}  // namespace credence

// Tosses of a coin for a pair of agents, 64 at a time.
//
// Each toss has a uniform number, whose binary digits are one bit of each word of the pair's
// stream. It is compared with the chance digit by digit, for all 64 together, and ten digits nearly
// always settle them all. So a toss is exact, and costs about a fifteenth of a random block.
#pragma once

#include <vector>

#include "random/blocks.hpp"

namespace credence {

class Tosses {
 public:
  /// Bit t of a result is 1 if the number of toss t is at least the chance. Only the `wanted` bits
  /// are worked out, and the rest are 0.
  Tosses(const RandomKey& key, std::uint64_t wanted, std::uint64_t* results)
      : key_(key), wanted_(wanted), results_(results) {}

  /// A chance, as `add` takes it.
  static std::uint64_t digits_of(double chance);

  /// For `count` results from `first` on, each from Stream(key, replicates[k], lower, higher),
  /// where `lower` and `higher` are the two agents.
  void add(std::uint32_t one, std::uint32_t other, const std::uint32_t* replicates,
           const std::uint64_t* chances, std::size_t first, std::size_t count);
  /// Writes the results that are still due.
  void finish();

 private:
  static constexpr std::size_t capacity = 384;
  template <class T>
  struct alignas(64) Column : std::array<T, capacity> {};

  void compare_two_digits(std::uint32_t block);
  void keep_unsettled();

  RandomKey key_;
  std::uint64_t wanted_;
  std::uint64_t* results_;
  std::size_t count_ = 0;
  Column<std::uint32_t> lower_{}, higher_{}, replicates_{};
  Column<std::uint64_t> places_{}, chances_{}, unsettled_{}, found_{};
};

}  // namespace credence

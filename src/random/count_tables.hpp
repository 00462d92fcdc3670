// Exact binomial and Poisson draws, by inverting a tabulated distribution function.
//
// A draw is the number of thresholds at or below a uniform 64-bit integer. Its first 16 bits nearly
// always settle that, so one random block serves eight steps and the other 48 bits are made only on
// demand. How the lookup is sped up does not change the answer.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/big_vector.hpp"

namespace credence {

/// Binomial(size, chance), or Poisson(size × chance).
struct CountLaw {
  bool poisson;
  double size;
  double chance;

  double variance() const { return size * chance * (poisson ? 1 : 1 - chance); }
  auto operator<=>(const CountLaw&) const = default;
};

class CountTables {
 public:
  /// A table that leaves every draw unsettled.
  static constexpr std::uint32_t no_table = 0;
  static constexpr double largest_count = 1e9;

  /// For at most so many `laws`, none with a larger standard deviation than `sd`.
  CountTables(double laws, double sd);
  /// Whether so many tables fit a few tens of megabytes.
  static bool affordable(double laws, double sd) { return laws <= 0x1p14 && laws * sd <= 0x1p18; }

  /// The table of a law, which is made on first use.
  std::uint32_t table(const CountLaw& law);

  /// Draws for `count` cells (a multiple of 8) from `tables[i]` and from bits `shift` to `shift` +
  /// 15 of `words[i]`. Lists the cells that those do not settle in `unsettled`, and counts them.
  std::size_t look_up(const std::uint32_t* words, int shift, const double* tables,
                      std::size_t count, double* draws, std::uint32_t* unsettled) const;
  /// The same with one table for all.
  std::size_t look_up(const std::uint32_t* words, int shift, std::uint32_t table, std::size_t count,
                      double* draws, std::uint32_t* unsettled) const;

  /// The draw for all 64 bits.
  double invert(std::uint32_t table, std::uint64_t bits) const;

 private:
  struct Table {
    std::int64_t first = 0;                 // the smallest outcome
    std::vector<std::uint64_t> thresholds;  // 2^64 times the distribution function
  };

  void add_guide(const Table& table);

  int guide_bits_;
  std::map<CountLaw, std::uint32_t> known_;
  std::vector<Table> tables_{1};
  /// For each table, an entry for each value of the leading `guide_bits_`: see `add_guide`.
  BigVector<std::int32_t> guides_;
};

}  // namespace credence

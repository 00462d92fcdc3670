// Exact binomial and Poisson draws, by inverting a tabulated distribution function.
//
// A draw is the number of thresholds at or below a uniform 64-bit integer. Its first 16 bits nearly
// always settle that, so one random block serves eight steps and the other 48 bits are made only on
// demand. How the lookup is sped up does not change the answer.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/big_vector.hpp"
#include "random/count_law.hpp"
#include "random/leading_bits.hpp"
#include "random/search_tree.hpp"

namespace credence {

/// The first 16 bits of a few thresholds, in the forms that vector comparisons want.
struct ShortTable {
  static constexpr std::size_t capacity = 16;

  ShortTable(std::int64_t smallest, const std::vector<std::uint64_t>& thresholds);
  /// With the top bit flipped, signed comparisons put 16 bits in the right order.
  static std::int16_t flipped(std::uint64_t bits) { return std::int16_t(bits ^ 0x8000); }
  bool ties_with(std::uint32_t bits) const {
    return std::ranges::any_of(leads, [=](const auto& lead) { return lead[0] == flipped(bits); });
  }

  alignas(32) std::array<std::array<std::int16_t, 16>, capacity> leads;  // each in every lane
  std::array<std::uint8_t, capacity> low_bytes, high_bytes;
  std::int32_t first;
  std::size_t size;
};

class CountTables {
 public:
  static constexpr double largest_count = 1e9;

  /// For at most so many `laws`, none with a larger standard deviation than `sd`.
  CountTables(double laws, double sd);
  /// Whether so many tables fit a few tens of megabytes.
  static bool affordable(double laws, double sd) { return laws <= 0x1p14 && laws * sd <= 0x1p18; }

  /// The table of a law, which is made on first use.
  std::uint32_t table(const CountLaw& law);

  /// Draws for each cell from `tables[i]`. Lists the cells that their bits do not settle in
  /// `unsettled`, which has room for all, and counts them.
  std::size_t look_up(const LeadingBits& bits, const double* tables, double* draws,
                      std::uint32_t* unsettled) const;
  /// The same with one table for all.
  std::size_t look_up(const LeadingBits& bits, std::uint32_t table, double* draws,
                      std::uint32_t* unsettled) const;
  /// The same with a choice of two.
  std::size_t look_up(const LeadingBits& bits, const Either& either,
                      std::uint32_t* unsettled) const;

  /// The draw for the first 16 bits, unless they tie with a threshold.
  std::optional<double> settle(std::uint32_t table, std::uint16_t leading_bits) const;
  /// The draw for all 64 bits.
  double invert(std::uint32_t table, std::uint64_t bits) const;

 private:
  struct Table {
    std::int64_t first = 0;                 // the smallest outcome
    std::vector<std::uint64_t> thresholds;  // 2^64 times the distribution function
    std::unique_ptr<ShortTable> short_form;
    std::unique_ptr<SearchTree> tree;
  };

  void add_guide(const Table& table);

  int guide_bits_;
  std::map<CountLaw, std::uint32_t> known_;
  std::vector<Table> tables_;
  /// For each table, an entry for each value of the leading `guide_bits_`: see `add_guide`.
  BigVector<std::int32_t> guides_;
};

}  // namespace credence

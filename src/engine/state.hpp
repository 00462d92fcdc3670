// The columns of a batch: beliefs, agents' values, random bits and scratch space.
#pragma once

#include <optional>

#include "engine/layout.hpp"

namespace credence {

/// Columns that own their memory, which starts at 0.
class ColumnStore {
 public:
  ColumnStore() = default;
  ColumnStore(std::size_t count, std::size_t length)
      // An odd number of cache lines apart, or all columns would compete for the same cache sets.
      : stride_(((length + 7) / 8 | 1) * 8), count_(count), values_(stride_ * count) {}

  Columns columns() { return {values_.data(), stride_, count_}; }

 private:
  std::size_t stride_ = 0, count_ = 0;
  BigVector<double> values_;
};

class State final : public Cells {
 public:
  State(const Model& model, const Layout& layout);

  std::size_t tile_size() const { return tile_size_; }

  /// The agents from cell `first` on, with all scratch space free again.
  Agents tile(std::size_t first, std::size_t size, std::size_t arm = 0) {
    free_scratch = scratch_.back().columns();
    return {*this, first, size, arm};
  }

  /// Calls `visit(first cell, size)` for each tile.
  template <class Visit>
  void for_each_tile(Visit visit) const {
    const std::size_t cells = layout_.cells();
    for (std::size_t first = 0; first < cells; first += tile_size_) {
      visit(first, std::min(tile_size_, cells - first));
    }
  }

  /// From now on, failures in this lane do not count.
  void retire(std::size_t lane) { live_[lane] = false; }
  bool is_live(std::size_t lane) const { return live_[lane]; }
  /// Collective. Throws the earliest failure that an agent has reported.
  void raise_failure() const;

  void grow_scratch(std::size_t columns) override;
  RandomWords shared_block(std::size_t first, std::size_t size, std::uint32_t steps) override;
  void fail(std::size_t cell, const std::string& problem) override;

 private:
  void fill_parameters();

  const Model& model_;
  const Layout& layout_;
  std::size_t tile_size_;
  ColumnStore beliefs_;
  std::vector<BigVector<double>> parameter_values_;
  std::vector<std::uint32_t> replicates_;
  std::vector<bool> live_;
  std::vector<ColumnStore> scratch_;  // the last is in use; tiles may still point into the others
  BigVector<std::uint32_t> words_;
  std::vector<std::uint64_t> word_stamps_;  // by tile, which block its words hold
  RandomKey word_key_;
  std::uint32_t word_steps_ = 0;
  std::optional<std::tuple<std::uint32_t, std::uint32_t, Agent, std::string>> failure_;
};

}  // namespace credence

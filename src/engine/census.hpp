// The statistics and outcomes of a batch at one step.
//
// Population 0 is every counted agent. With groups, population 1 + g is group g.
#pragma once

#include "engine/state.hpp"

namespace credence {

/// mean_belief, error, spread and share_right. NaN for an empty population.
using Statistics = std::array<double, 4>;

class Census {
 public:
  /// `room` has `columns_needed` columns of messages, which the census may use between steps.
  Census(const Model& model, const Layout& layout, State& state, Columns room);
  static std::size_t columns_needed(const Model& model) {
    return model.rule->polarizes ? standing_columns : standing_counted;
  }

  std::size_t populations() const { return counts_.size(); }

  /// Collective. Looks at every agent. Only after `judging` does `tally` apply.
  void take(bool judging);
  Tally tally(std::size_t lane);

  /// Collective. The second pass, after `take`, which `statistics` needs.
  void measure();
  Statistics statistics(std::size_t population, std::size_t lane);

 private:
  const double* members(const Agents& agents, std::size_t first, std::size_t population) const;
  void count_links();
  void merge_lanes(Columns counts) const;
  void check_finite();
  void measure(std::size_t population);

  const Model& model_;
  const Layout& layout_;
  State& state_;
  Columns standings_;
  std::size_t width_;  // a single replicate is read as 8 lanes, which are merged afterwards
  std::vector<ColumnStore> counts_, frames_;  // by population
  std::vector<std::vector<std::uint64_t>> sums_;
};

}  // namespace credence

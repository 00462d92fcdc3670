// The agents that a figure is about, in each replicate of a batch.
//
// A group's values are gathered into rows of their own, so that a census costs in proportion to the
// members, and not to the agents times the groups.
#pragma once

#include "engine/column_store.hpp"
#include "engine/lane_sums.hpp"
#include "engine/layout.hpp"

namespace credence {

class Population {
 public:
  /// Collective. Everyone.
  explicit Population(const Layout& layout);
  /// Collective. The cells that each lane lists.
  Population(const Layout& layout, const std::vector<std::vector<std::uint32_t>>& cells_by_lane);

  /// Of a lane, on all ranks together.
  double size(std::size_t lane) const { return sizes_[lane]; }

  /// The members' values in a column of the batch. `room` holds them, if they need gathering.
  const double* gather(const double* column, BigVector<double>& room) const;
  /// Calls `visit(LaneRows)` for gathered values, a few rows at a time.
  template <class Visit>
  void for_each_piece(const double* values, Visit visit) const {
    const std::size_t piece = std::max<std::size_t>(2048 / width_, 8) * width_;
    const auto visit_range = [&](std::size_t first, std::size_t last, const double* members) {
      for (std::size_t at = first; at < last; at += piece) {
        const double* mask = members ? members + (at - first) : nullptr;
        visit(LaneRows{values + at, mask, std::min(piece, last - at), width_});
      }
    };
    visit_range(0, full_, nullptr);
    visit_range(full_, full_ + ragged_.size(), ragged_.data());
  }

  /// Calls `visit(cell)` for this rank's members in a lane.
  template <class Visit>
  void for_each_cell(std::size_t lane, Visit visit) const {
    for (std::size_t at = lane; at < full_ + ragged_.size(); at += lanes_) {
      if (at < full_ || ragged_[at - full_] > 0) visit(cells_.empty() ? at : cells_[at]);
    }
  }

 private:
  void count(const Layout& layout, const std::vector<std::size_t>& sizes);

  std::size_t lanes_, width_;
  BigVector<std::uint32_t> cells_;  // in rows of lanes; empty for everyone
  std::size_t full_ = 0;            // how many come before the first row that some lane lacks
  std::vector<double> ragged_;      // from there on, 1 for a member and 0 for padding
  std::vector<double> sizes_;
};

/// Collective. The counted agents, then the exclusive groups with `rest` first, then the views.
/// `counted` and `active` are those parameters' columns by cell, or null if they are 1 for all.
std::vector<Population> populations_of(const Layout& layout, const double* counted,
                                       const double* active);

/// The names of those after the first.
std::vector<std::string> population_names(const Groups& groups);

}  // namespace credence

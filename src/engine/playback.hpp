// Plays a record of contacts: each step's links are laid out by themselves, so that a step costs
// nothing for the edges of other steps.
//
// What a link remembers has to outlast its absence. So between its steps that rests in a copy of
// the field which has a place for every link of the record.
#pragma once

#include "engine/state.hpp"

namespace credence {

class Playback final : public LinkKeeper {
 public:
  /// The layout must still have all links.
  Playback(Layout& layout, State& state);

  void find_current() override { show(state_.step); }
  void find_all() override { show(all_steps); }
  void open_fields() override { show(all_steps); }

 private:
  static constexpr std::uint64_t all_steps = UINT64_MAX;

  struct Remembered {
    double* in_step;
    BigVector<double> at_rest;
  };
  struct Trace {
    std::size_t link, at_rest;
  };

  void show(std::uint64_t step);
  std::vector<Network> networks_at(std::uint64_t step) const;
  void trace_links();

  Layout& layout_;
  State& state_;
  std::uint64_t shown_ = all_steps;
  std::vector<Remembered> remembered_;    // each column of the saved fields of links
  std::vector<std::size_t> rest_starts_;  // by cell, of its links at rest
  std::vector<Trace> traces_;             // of the links that are laid out
};

}  // namespace credence

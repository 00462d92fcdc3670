// Which links fail, under `links.failure`.
//
// A link's fate is a toss for its two agents, whichever way it points and wherever they lie in
// memory. The tosses of 64 steps are made together, and kept as one word for each link.
#pragma once

#include "engine/layout.hpp"

namespace credence {

class Tosses;

class LinkFates {
 public:
  /// `agent_at` names the agent at a place.
  LinkFates(const Layout& layout, std::function<Agent(std::size_t)> agent_at)
      : layout_(layout), agent_at_(std::move(agent_at)) {}

  /// For all links of the batch. `chances` has one for each lane.
  const std::uint64_t* at(std::uint32_t step, const double* chances);

 private:
  void toss_side_by_side(Tosses& tosses);
  void toss_gathered(Tosses& tosses);
  std::optional<std::size_t> opposite_slot(std::size_t row, std::size_t source) const;

  const Layout& layout_;
  std::function<Agent(std::size_t)> agent_at_;
  std::uint64_t first_step_ = 1, last_step_ = 0;  // that the words hold
  std::vector<std::uint32_t> replicates_;         // by lane
  std::vector<std::uint64_t> chances_;
  BigVector<std::uint64_t> words_;
};

}  // namespace credence

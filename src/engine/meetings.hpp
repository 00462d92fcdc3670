// Runs the passes whose order is `in_pairs`: as many meetings as there are agents, in each
// replicate.
#pragma once

#include <map>

#include "engine/meeting_room.hpp"

namespace credence {

class Meetings {
 public:
  Meetings(State& state, const Plan& plan);

  void hold(const Pass& pass);

 private:
  /// Calls `meet(meeting)` for this step's meetings about an arm, each lane's in their order.
  /// It will look at the two cells of `column`.
  template <class Meet>
  void for_each_meeting(std::size_t arm, const double* column, Meet meet);
  /// These take `count` meetings in each lane, from the bits in hand.
  std::span<const Meeting> list(std::size_t count, std::size_t arm);
  template <class Meet>
  void go_through_plain(std::size_t count, Meet meet);
  template <class Pick, class Meet>
  void go_through(std::size_t count, Pick pick, Meet meet);
  void average(std::size_t arm);

  State& state_;
  const Layout& layout_;
  const Plan& plan_;
  RandomKey key_;
  bool all_mutual_;  // every link has an opposite
  bool is_plain_;    // and they all weigh alike, and never change
  std::optional<PlainPartners> tables_;
  std::map<const Pass*, MeetingRoom> rooms_;
  BigVector<std::uint64_t> bits_;  // a tile of even meetings, and one of odd
  std::vector<Meeting> listed_;
};

}  // namespace credence

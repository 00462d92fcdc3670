// Where any rule pools in pairs.
//
// Meetings wait in the room until one comes whose agent is there already. Those that wait do not
// depend on each other, so their agents are copied into a tile in which each hears only itself and
// its partner. The stages run on that tile, and the listeners take their new state back.
#pragma once

#include "engine/partners.hpp"
#include "engine/state.hpp"

namespace credence {

class MeetingRoom final : public Storage {
 public:
  MeetingRoom(State& state, const Plan& plan, const Pass& pass);

  /// For the meetings about an arm, from now until `finish`.
  void open(std::size_t arm);
  void admit(const Meeting& meeting);
  /// Holds the meetings that wait.
  void finish();

  void grow_scratch(std::size_t columns) override;
  std::size_t first_link(std::size_t cell) const override { return cell / width_ * 2 * width_; }
  void evaluate(const Agents& agents, StartValue value, double* column) const override;
  void edge_weights(const Agents& agents, double* by_link) const override;
  const std::uint64_t* link_fates(const Agents& agents, Parameter chance) override;
  RandomWords shared_block(const Agents& agents, std::uint32_t steps) override;
  void fail(std::size_t cell, const std::string& problem) override;
  Inbox::Wiring wiring(std::size_t first) const override;
  Columns heard(Field field, std::size_t arm) const override;
  Agent agent_at(std::size_t place) override { return numbers_[place]; }

 private:
  void place_fields(const Plan& plan);
  void seat();
  void bring(const double* from, bool spans_batch, double* to) const;
  void weigh();
  void send_back();

  State& state_;
  const Layout& layout_;
  const Pass& pass_;
  std::size_t capacity_, arm_ = 0;  // in seats, two for each meeting
  std::vector<Field> brought_;
  std::vector<ColumnStore> stores_, scratch_;
  ColumnStore parameter_values_;

  std::vector<Meeting> waiting_;
  /// By cell of the batch. Not bytes, a store to which might change any member for all the compiler
  /// knows.
  std::vector<std::uint16_t> is_waiting_;

  /// The lower-numbered agents sit in one slice of this width, and their partners in the next.
  std::size_t width_ = 0;
  std::array<Inbox::Wiring::Slice, 2> slices_{{{0, 2}, {2, 2}}};
  std::array<std::uint32_t, 4> sources_{};
  BigVector<double> shares_;
  /// By seat. An agent listens if that is positive.
  BigVector<double> own_weights_, other_weights_, listens_;
  std::vector<std::uint32_t> cells_, lanes_, numbers_, replicates_;
  std::vector<std::uint8_t> groups_;
};

}  // namespace credence

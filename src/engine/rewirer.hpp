// Replaces the links that listeners have dropped.
//
// The network as it is now lies in saved fields of links, so whatever saves or moves a replicate
// takes it along. The layout follows those fields: cell by cell after a step, and in full once they
// may have been written from outside.
#pragma once

#include "engine/state.hpp"
#include "network/newcomers.hpp"

namespace credence {

/// Collective. The network that a replicate's links form now, whole on every rank.
Network current_network(const Layout& layout, State& state, std::size_t lane);

class Rewirer final : public LinkKeeper {
 public:
  Rewirer(Layout& layout, State& state);

  void find_current() override;
  void rewire() override;
  void open_fields() override { is_stale_ = true; }

 private:
  /// A column that moves with its link, and what a new link has in it.
  struct Carried {
    double* values;
    double when_new;
  };
  /// A message of the listener in hand.
  struct Slot {
    Agent sender;
    std::size_t link;  // before the rewiring
    bool is_new = false;
  };
  struct Change {
    std::uint32_t lane;
    Agent listener, dropped, taken;
  };

  void enter_first_links(std::size_t cell);
  void read_slots(std::size_t cell);
  void replace_dropped(std::size_t cell);
  void write_slots(std::size_t cell);
  void lay_out(std::size_t cell);

  Layout& layout_;
  State& state_;
  const Rewiring& rewiring_;
  RandomKey key_;
  double *sources_, *weights_, *dropped_, *dropping_;  // the second may be null
  std::vector<Carried> carried_;
  bool is_stale_ = false;
  /// By lane, if anyone takes friends: every rank knows everyone's sources as the step had them.
  std::vector<SourceLists> lists_;
  std::vector<Change> changes_;
  std::vector<std::vector<Agent>> active_;  // by lane; empty where all agents are
  // Room to work in.
  Newcomers newcomers_;
  std::vector<Slot> slots_;
  std::vector<Agent> senders_;
  std::vector<double> values_;
};

}  // namespace credence

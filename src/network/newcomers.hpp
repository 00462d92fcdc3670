// Whom a listener takes in place of the sources that it drops.
#pragma once

#include <credence/random.hpp>

#include "network/network.hpp"

namespace credence {

/// It sorts after every agent.
inline constexpr Agent no_agent = UINT32_MAX;

/// Everyone's sources in a network that is being rewired, in any order.
class SourceLists {
 public:
  /// Of a whole network with rows.
  explicit SourceLists(const Network& network);

  /// Some may be `no_agent`.
  std::span<const Agent> of(Agent listener) const {
    return {sources_.data() + starts_[listener], sources_.data() + starts_[listener + 1]};
  }
  void replace(Agent listener, Agent dropped, Agent taken);

 private:
  std::vector<std::uint64_t> starts_;
  std::vector<Agent> sources_;
};

/// The candidates of one listener after another.
class Newcomers {
 public:
  explicit Newcomers(Agent agents) : agents_(agents) {}

  /// `known` are the listener and its sources, and `active` those who take part, or none if all do.
  /// Both ascend.
  void begin(std::span<const Agent> known, std::span<const Agent> active);
  /// The sources of its sources go first, for as long as any is left.
  void prefer_friends(const SourceLists& lists, Agent listener);
  /// Each candidate is as likely as another, and comes only once. `no_agent` if none is left.
  Agent draw(Stream& stream);

 private:
  bool is_active(Agent agent) const;

  Agent agents_;
  std::span<const Agent> active_;
  std::vector<Agent> known_, friends_;   // only active ones; the first ascending
  std::vector<std::uint8_t> is_listed_;  // by agent; all 0 between calls
};

}  // namespace credence

// What the agents are called, in agent order.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "network/network.hpp"

namespace credence {

/// Of a network in parts, only the names of the held agents are here.
class Names {
 public:
  /// 0, 1, 2, ..., as generated networks have.
  explicit Names(Agent agents = 0) : held_{0, agents} {}
  /// Ascending integers, the first of them being agent `first`'s.
  explicit Names(std::vector<std::int64_t> integers, Agent first = 0);
  /// Texts, already in agent order.
  explicit Names(std::vector<std::string> texts);

  bool are_integers() const { return texts_.empty(); }
  /// Only if `are_integers()`.
  std::int64_t integer(Agent agent) const {
    return integers_.empty() ? agent : integers_[agent - held_.first];
  }
  std::string text(Agent agent) const;
  std::optional<Agent> find(std::string_view name) const;

 private:
  Block held_;
  std::vector<std::int64_t> integers_;
  std::vector<std::string> texts_;
};

}  // namespace credence

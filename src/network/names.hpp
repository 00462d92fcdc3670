// What the agents are called, in agent order.
#pragma once

#include <functional>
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
  Interval held() const { return held_; }

  /// Whether the name may be that of an agent who is not here: one of another part of the network,
  /// or outside its largest component.
  std::function<bool(std::string_view)> is_elsewhere = [](std::string_view) { return false; };

 private:
  Interval held_;
  std::vector<std::int64_t> integers_;
  std::vector<std::string> texts_;
  bool by_value_ = false;  // the texts are all digits, as 007 is
};

/// The integer that a name stands for: 7 for "7", and for "7.0" as pandas may write it. None for
/// "007", which would lose its spelling.
std::optional<std::int64_t> integer_name(std::string_view name);

/// Puts distinct names in agent order, and gives the number of each.
Names order_names(std::span<const std::string> names, std::vector<Agent>& numbers);
std::vector<std::int64_t> order_integers(std::span<const std::int64_t> integers,
                                         std::vector<Agent>& numbers);

}  // namespace credence

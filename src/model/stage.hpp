// A stage: one thing that happens to every agent in a step.
//
// A step is a list of stages. Each says which fields it reads and writes, and from that the engine
// works out which stages can share a pass over the agents, what has to cross between ranks, what
// needs memory for more than a tile, and what can be left out.
#pragma once

#include <credence/agents.hpp>
#include <functional>

namespace credence {

struct Stage {
  enum class Order {
    any,         // tile by tile
    collective,  // once on every rank, without agents
    by_agent,    // one agent of each replicate at a time, in agent order
    in_pairs,    // on the two agents of each meeting, who hear only each other
    once_a_step  // on one row, for fields of the replicates
  };

  /// The engine's short cuts know stages by their names.
  std::string name;
  std::vector<Field> reads = {}, writes = {};
  /// The fields of its sources that it takes an `Inbox` of. They are never saved: an earlier stage
  /// of the same step writes them whole.
  std::vector<Field> hears = {};
  /// In a bandit it runs once for each arm.
  bool by_arm = false;
  Order order = Order::any;
  /// Its scratch columns last until the end of the pass, since evidence points into them.
  bool keeps_scratch = false;
  /// It only brings its fields up to date, so it can wait until something reads them.
  bool can_wait = false;
  std::function<void(const Agents&)> run = {};
};

using Stages = std::vector<Stage>;

/// Fields or stages, and `more`.
template <class Item>
std::vector<Item> operator+(std::vector<Item> items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
  return items;
}

}  // namespace credence

// An order of the agents in which neighbours are close, so that their messages share cache lines
// and ranks.
//
// Breadth-first search follows every shortcut of a small world, and so tears its neighbourhoods
// apart. This search first takes whoever has two neighbours among the recently placed, which keeps
// it inside a cluster until that is used up. Without clusters it is a depth-first search.
#include "network/partition.hpp"

namespace credence {
namespace {

constexpr Agent nearby = 4096;

// Judged on a sample. Small networks and generated rings pass.
bool is_local(const Network& network) {
  std::uint64_t close = 0, all = 0;
  for (Agent agent = 0; agent < network.agents(); agent += network.agents() / 1024 + 1) {
    for (const Agent source : network.sources(agent)) {
      close += source + nearby - agent < 2 * nearby ? 1 : 0;
      ++all;
    }
  }
  return 2 * close >= all;
}

class Search {
 public:
  explicit Search(const Network& network) : network_(network), marks_(network.agents()) {
    order_.reserve(network.agents());
    seen_.reserve(network.agents());
  }

  std::vector<Agent> run() && {
    for (std::size_t next = 0; next < network_.agents(); ++next) {
      if (next == order_.size()) place(next_seed());
      const auto now = static_cast<std::uint8_t>(first_stamp + next / 32 % stamps);
      for (const Agent source : network_.sources(order_[next])) {
        const std::uint8_t then = marks_[source];
        if (then == placed) continue;
        marks_[source] = now;
        if (then == unseen) {
          seen_.push_back(source);
        } else if (then == now || then + 1 == now) {
          place(source);
        }
      }
    }
    return std::move(order_);
  }

 private:
  // Any other mark says roughly when a neighbour was last placed.
  static constexpr std::uint8_t unseen = 0, placed = 1, first_stamp = 2, stamps = 254;

  void place(Agent agent) {
    marks_[agent] = placed;
    order_.push_back(agent);
    __builtin_prefetch(network_.sources(agent).data());
  }

  // The latest to be seen is the likeliest to continue the last cluster.
  Agent next_seed() {
    for (; !seen_.empty(); seen_.pop_back()) {
      if (marks_[seen_.back()] != placed) return seen_.back();
    }
    while (marks_[lowest_] == placed) ++lowest_;
    return lowest_;
  }

  const Network& network_;
  std::vector<std::uint8_t> marks_;
  std::vector<Agent> order_, seen_;
  Agent lowest_ = 0;
};

}  // namespace

std::vector<Agent> locality_order(const Network& network) {
  return is_local(network) ? std::vector<Agent>() : Search(network).run();
}

}  // namespace credence

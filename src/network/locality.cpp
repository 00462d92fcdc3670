// An order of the agents in which neighbours are close, so that their messages share cache lines
// and ranks.
//
// Breadth-first search follows every shortcut of a small world, and so tears its neighbourhoods
// apart. This search first takes whoever already has two placed neighbours, which keeps it inside a
// cluster until that is used up. Without clusters it is a breadth-first search.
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
  explicit Search(const Network& network) : network_(network), hits_(network.agents()) {
    order_.reserve(network.agents());
    seen_.reserve(network.agents());
  }

  std::vector<Agent> run() && {
    for (std::size_t next = 0; next < network_.agents(); ++next) {
      if (next == order_.size()) place(next_seed());
      for (const Agent source : network_.sources(order_[next])) {
        if (hits_[source] == 1) place(source);
        if (hits_[source] != 0) continue;
        hits_[source] = 1;
        seen_.push_back(source);
      }
    }
    return std::move(order_);
  }

 private:
  static constexpr std::uint8_t placed = 2;

  void place(Agent agent) {
    hits_[agent] = placed;
    order_.push_back(agent);
    __builtin_prefetch(network_.sources(agent).data());
  }

  // The latest to be seen is the likeliest to continue the last cluster.
  Agent next_seed() {
    for (; !seen_.empty(); seen_.pop_back()) {
      if (hits_[seen_.back()] != placed) return seen_.back();
    }
    while (hits_[unseen_] == placed) ++unseen_;
    return unseen_;
  }

  const Network& network_;
  std::vector<std::uint8_t> hits_;  // placed neighbours, up to `placed`
  std::vector<Agent> order_, seen_;
  Agent unseen_ = 0;
};

}  // namespace

std::vector<Agent> locality_order(const Network& network) {
  return is_local(network) ? std::vector<Agent>() : Search(network).run();
}

}  // namespace credence

// An order of the agents in which neighbours are close, so that their messages share cache lines
// and ranks.
//
// Breadth-first search follows every shortcut of a small world, and so tears its neighbourhoods
// apart. This search first takes whoever has two neighbours among the recently placed, which keeps
// it inside a cluster until that is used up. Without clusters it is a depth-first search.
//
// A scale-free network has no clusters, but its hubs are heard so often that they can stay in
// cache.
#include <algorithm>

#include "network/partition.hpp"

namespace credence {
namespace {

constexpr Agent nearby = 4096;

// Judged on a sample. Generated rings pass.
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

bool is_hub(const Network& network, Agent agent) {
  return 3.0 * network.degree(agent) * network.agents() > 4.0 * double(network.arcs());
}

// Whether hubs have a third of the arcs, and a sample finds hardly any triangles.
bool has_only_hubs(const Network& network) {
  std::uint64_t of_hubs = 0, triangles = 0;
  for (Agent agent = 0; agent < network.agents(); ++agent) {
    of_hubs += is_hub(network, agent) ? network.degree(agent) : 0;
  }
  for (Agent agent = 0; agent < network.agents(); agent += network.agents() / 1024 + 1) {
    const std::span<const Agent> sources = network.sources(agent);
    if (sources.size() < 2) continue;
    triangles +=
        std::ranges::binary_search(network.sources(sources.back()), sources.front()) ? 1 : 0;
  }
  return 3 * of_hubs > network.arcs() && triangles < 20;
}

// The hubs by degree, then the neighbours of each in turn, who share its cache line and their own.
std::vector<Agent> hubs_first(const Network& network) {
  std::vector<Agent> order;
  std::vector<bool> placed(network.agents());
  const auto place = [&](Agent agent) {
    if (!placed[agent]) order.push_back(agent);
    placed[agent] = true;
  };
  order.reserve(network.agents());
  for (Agent agent = 0; agent < network.agents(); ++agent) {
    if (is_hub(network, agent)) place(agent);
  }
  std::ranges::stable_sort(order, std::greater{}, [&](Agent hub) { return network.degree(hub); });
  for (std::size_t next = 0; next < order.size() && order.size() < network.agents(); ++next) {
    network.prefetch(order, next);
    for (const Agent source : network.sources(order[next])) place(source);
  }
  for (Agent agent = 0; agent < network.agents(); ++agent) place(agent);
  return order;
}

// Hubs cost more a link than the rest, so every part gets its share of both.
std::vector<Agent> dealt(const std::vector<Agent>& order, std::size_t parts) {
  constexpr std::size_t piece = 1024;
  std::vector<Agent> all;
  all.reserve(order.size());
  for (std::size_t part = 0; part < parts; ++part) {
    for (std::size_t first = part * piece; first < order.size(); first += parts * piece) {
      const Agent* start = order.data() + first;
      all.insert(all.end(), start, start + std::min(piece, order.size() - first));
    }
  }
  return all;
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

std::vector<Agent> locality_order(const Network& network, int parts) {
  if (network.agents() <= nearby || is_local(network)) return {};
  return has_only_hubs(network) ? dealt(hubs_first(network), parts) : Search(network).run();
}

}  // namespace credence

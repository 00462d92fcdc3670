// Modularity, and the Louvain method (Blondel and others 2008) of raising it.
//
// Each node moves to the neighbouring community where it gains most, until none can gain. Then the
// communities become the nodes of a smaller network, and all that happens again. After a move only
// the node's neighbours are looked at anew (Traag 2015), which spares most of the work.
#include "network/measures/modularity.hpp"

#include <deque>

#include "network/measures/costly.hpp"

namespace credence {
namespace {

constexpr double louvain_budget = 1e8;  // ties looked at, in each round

double arc_weight(const Network& network, Agent agent, std::size_t place) {
  return network.weighted() ? network.weights(agent)[place] : 1;
}

/// The weight that leaves and reaches some agents, as shares of all.
struct Strength {
  double out = 0, in = 0;

  void add(Strength other, double sign = 1) {
    out += sign * other.out;
    in += sign * other.in;
  }
  /// The share of the weight that chance would put between the two, in either direction.
  double expected_with(Strength other) const { return out * other.in + in * other.out; }
};

/// The nodes of one round of the method.
struct Level {
  Network ties;  // undirected
  double scale;  // turns a tie's weight into its arcs' share of all weight
  std::vector<Strength> strengths;
};

Level first_level(const Network& network) {
  std::vector<Strength> strengths(network.agents());
  EdgeList merged{network.agents()};
  double total = 0;
  for (Agent agent = 0; agent < network.agents(); ++agent) {
    for (std::size_t place = 0; const Agent source : network.sources(agent)) {
      const double weight = arc_weight(network, agent, place++);
      strengths[source].out += weight;
      strengths[agent].in += weight;
      total += weight;
      if (!network.directed()) continue;
      merged.edges.push_back({source, agent});
      merged.weights.push_back(weight);
    }
  }
  for (Strength& strength : strengths) strength = {strength.out / total, strength.in / total};
  if (!network.directed()) return {network, 2 / total, std::move(strengths)};
  return {build_network(std::move(merged)), 1 / total, std::move(strengths)};
}

/// Adds up the ties of some nodes by the community at their other end.
class TieSums {
 public:
  explicit TieSums(Agent communities) : sums_(communities) {}

  void add(const Network& ties, Agent node, std::span<const Agent> community) {
    for (std::size_t place = 0; const Agent other : ties.sources(node)) {
      if (sums_[community[other]] == 0) reached_.push_back(community[other]);
      sums_[community[other]] += arc_weight(ties, node, place++);
    }
  }
  void prefetch(Agent community) const { __builtin_prefetch(&sums_[community]); }
  double to(Agent community) const { return sums_[community]; }

  /// Calls `visit(community, sum)` for those that were reached, and starts afresh.
  template <class Visit>
  void drain(Visit visit) {
    for (const Agent community : reached_) visit(community, std::exchange(sums_[community], 0));
    reached_.clear();
  }

 private:
  BigVector<double> sums_;
  std::vector<Agent> reached_;
};

std::vector<Agent> each_alone(Agent nodes) {
  std::vector<Agent> numbers(nodes);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// Numbers the communities in the order of their first nodes.
Communities renumbered(std::vector<Agent> community, bool cut_short) {
  std::vector<Agent> numbers(community.size(), no_category);
  Agent count = 0;
  for (Agent& own : community) {
    if (numbers[own] == no_category) numbers[own] = count++;
    own = numbers[own];
  }
  return {std::move(community), count, cut_short};
}

// In agent order, the first community of a ring would sweep up the nodes ahead of it.
std::deque<Agent> in_random_order(Agent nodes) {
  std::vector<Agent> order = each_alone(nodes);
  Stream stream = measure_stream();
  for (Agent left = nodes; left > 1; --left) std::swap(order[left - 1], order[stream.below(left)]);
  return {order.begin(), order.end()};
}

Communities move_nodes(const Level& level) {
  const Network& ties = level.ties;
  std::vector<Agent> community = each_alone(ties.agents());
  BigVector<Strength> totals(level.strengths.begin(), level.strengths.end());
  std::deque<Agent> queue = in_random_order(ties.agents());
  std::vector<bool> queued(ties.agents(), true);
  TieSums sums(ties.agents());
  const double budget = math::max(louvain_budget, 2.0 * double(ties.arcs()));
  for (double work = 0; !queue.empty() && work < budget;) {
    if (queue.size() > 8) {  // in a large network, none of this is in cache
      __builtin_prefetch(ties.sources(queue[8]).data());
      for (const Agent other : ties.sources(queue[4])) __builtin_prefetch(&community[other]);
      for (const Agent other : ties.sources(queue[2])) {
        __builtin_prefetch(&totals[community[other]]);
        sums.prefetch(community[other]);
      }
    }
    const Agent node = queue.front(), home = community[node];
    queue.pop_front();
    queued[node] = false;
    work += ties.degree(node);
    const Strength own = level.strengths[node];
    const auto gain = [&](Agent to, double tied) {
      return tied * level.scale - own.expected_with(totals[to]);
    };
    totals[home].add(own, -1);
    sums.add(ties, node, community);
    // A move must gain more than rounding could, or a node might go back and forth.
    double best = gain(home, sums.to(home)) + 1e-12 * (own.out + own.in);
    sums.drain([&](Agent to, double tied) {
      if (gain(to, tied) <= best) return;
      best = gain(to, tied);
      community[node] = to;
    });
    totals[community[node]].add(own);
    if (community[node] == home) continue;
    for (const Agent other : ties.sources(node)) {
      if (queued[other] || community[other] == community[node]) continue;
      queued[other] = true;
      queue.push_back(other);
    }
  }
  return renumbered(std::move(community), !queue.empty());
}

Level merge_communities(const Level& level, const Communities& communities) {
  std::vector<Agent> nodes = each_alone(level.ties.agents());
  std::ranges::stable_sort(nodes, {}, [&](Agent node) { return communities.of[node]; });
  std::vector<Strength> strengths(communities.count);
  EdgeList merged{communities.count};
  TieSums sums(communities.count);
  auto node = nodes.begin();
  for (Agent own = 0; own < communities.count; ++own) {
    for (; node != nodes.end() && communities.of[*node] == own; ++node) {
      strengths[own].add(level.strengths[*node]);
      sums.add(level.ties, *node, communities.of);
    }
    sums.drain([&](Agent other, double tied) {
      if (other >= own) return;
      merged.edges.push_back({other, own});
      merged.weights.push_back(tied);
    });
  }
  return {build_network(std::move(merged)), level.scale, std::move(strengths)};
}

SharesWithin shares_in_complete(std::span<const Agent> categories) {
  std::vector<double> sizes(categories.size());
  for (const Agent own : categories) {
    if (own != no_category) ++sizes[own];
  }
  const double agents = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  const double squares = std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0);
  return {(squares - agents) / (agents * (agents - 1)), squares / (agents * agents)};
}

}  // namespace

SharesWithin shares_within(const Network& network, std::span<const Agent> categories,
                           bool use_weights) {
  if (!network.has_rows()) return shares_in_complete(categories);
  std::vector<Strength> strengths(network.agents());
  double total = 0, within = 0;
  for (Agent agent = 0; agent < network.agents(); ++agent) {
    const Agent own = categories[agent];
    const auto sources = network.sources(agent);
    for (std::size_t place = 0; own != no_category && place < sources.size(); ++place) {
      const Agent other = categories[sources[place]];
      if (other == no_category) continue;
      const double weight = use_weights ? arc_weight(network, agent, place) : 1;
      strengths[other].out += weight;
      strengths[own].in += weight;
      total += weight;
      within += other == own ? weight : 0;
    }
  }
  double by_chance = 0;
  for (const auto [out, in] : strengths) by_chance += (out / total) * (in / total);
  return {within / total, by_chance};
}

Communities find_communities(const Network& network) {
  Communities found{each_alone(network.agents()), network.agents(), false};
  if (network.arcs() == 0) return found;
  for (Level level = first_level(network);;) {
    const Communities joined = move_nodes(level);
    if (joined.count == found.count) return found;
    for (Agent& own : found.of) own = joined.of[own];
    found.count = joined.count;
    found.cut_short |= joined.cut_short;
    level = merge_communities(level, joined);
  }
}

}  // namespace credence

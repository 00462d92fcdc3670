#include "network/assemble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <credence/errors.hpp>

#include "core/text.hpp"
#include "network/build.hpp"
#include "network/scatter.hpp"

namespace credence {
namespace {

using Direction = Listing::Direction;

// Enough for a row of thirds written as 0.33.
constexpr double rounding_of_sums = 0.02;

void turn_round(std::vector<Edge>& edges) {
  for (Edge& edge : edges) std::swap(edge.source, edge.target);
}

// In a directed network, an edge that has no direction becomes two.
void add_opposite_edges(Listing& listing) {
  if (listing.direction == Direction::undirected) {
    listing.mutual.assign(listing.edges.size(), true);
    listing.remarks.emplace_back("each undirected edge read as two arrows");
  }
  for (std::size_t e = 0; e < listing.mutual.size(); ++e) {
    const Edge edge = listing.edges[e];
    if (!listing.mutual[e] || edge.source == edge.target) continue;
    listing.edges.push_back({edge.target, edge.source});
    if (!listing.weights.empty()) listing.weights.push_back(listing.weights[e]);
    if (!listing.times.empty()) listing.times.push_back(listing.times[e]);
  }
}

// Sends value(edge index, arc) to the rank that holds the target of each arc.
template <class Value>
auto deliver(const EdgeList& list, const Ranks& ranks, Value value) {
  std::vector<std::uint64_t> slots(ranks.size());
  const auto take_slot = [next = slots.data(), size = double(ranks.size()),
                          scale = 1.0 / list.agents](Edge arc) {
    // Interval::owner without its division. The half keeps rounding away from the whole numbers.
    return next[int(((arc.target + 1.0) * size - 0.5) * scale)]++;
  };
  scatter_arcs(list, take_slot, store_nothing);
  using T = decltype(value(0, Edge()));
  ByRank<T> outgoing{big_zeros<T>(std::reduce(slots.begin(), slots.end())), slots};
  std::exclusive_scan(slots.begin(), slots.end(), slots.begin(), std::uint64_t{0});
  scatter_arcs(
      list, take_slot,
      [value, values = outgoing.values.data()](Edge arc, std::size_t edge, std::uint64_t slot) {
        values[slot] = value(edge, arc);
      });
  return ranks.exchange(outgoing).values;
}

// The rows of this rank's share of the agents, from the edges of all ranks.
Rows build_share(EdgeList list, bool weighted, const Ranks& ranks) {
  if (ranks.size() > 1) {
    EdgeList arcs{list.agents, true,
                  deliver(list, ranks, [](std::size_t, Edge arc) { return arc; })};
    if (weighted) {
      arcs.weights = deliver(list, ranks, [&](std::size_t e, Edge) { return list.weights[e]; });
    }
    list = std::move(arcs);
  }
  const Interval held = Interval::share(list.agents, ranks);
  return build_rows(std::move(list), held);
}

// Whether the weights into each agent that has any add up to 1.
bool sums_to_one(EdgeList list, const Ranks& ranks) {
  const Rows rows = build_share(std::move(list), true, ranks);
  bool all = true;
  for (std::size_t r = 0; r + 1 < rows.starts.size(); ++r) {
    const auto weights = rows.weights.begin();
    const double sum = std::accumulate(weights + rows.starts[r], weights + rows.starts[r + 1],
                                       rows.loops.empty() ? 0 : rows.loops[r]);
    all = all && (sum == 0 || std::abs(sum - 1) <= rounding_of_sums);
  }
  return !ranks.any(!all);
}

void refuse_textbook_matrix(EdgeList list, const FileOptions& options, const Ranks& ranks) {
  if (sums_to_one(list, ranks)) return;
  turn_round(list.edges);
  if (!sums_to_one(std::move(list), ranks)) return;
  throw InputError(options.path.string() +
                   ": each agent's outgoing weights sum to 1 and its incoming ones do not, as in a "
                   "matrix whose row i listens to column j. If so, set network.reverse = true; if "
                   "information does flow from row to column, set network.reverse = false");
}

// Whether some pair of agents is listed in both orders, and whether one is with different weights.
std::pair<bool, bool> find_two_way_pairs(const Listing& list) {
  const Ranks& ranks = list.readers;
  EdgeList arcs{list.agents, true, list.edges, list.weights};
  const Rows in = build_share(arcs, true, ranks);
  turn_round(arcs.edges);
  const Rows out = build_share(std::move(arcs), true, ranks);
  bool any = false;
  bool unequal = false;
  for (std::size_t r = 0; r + 1 < in.starts.size(); ++r) {
    std::uint64_t o = out.starts[r];
    for (std::uint64_t i = in.starts[r]; i < in.starts[r + 1]; ++i) {
      while (o < out.starts[r + 1] && out.sources[o] < in.sources[i]) ++o;
      if (o == out.starts[r + 1] || out.sources[o] != in.sources[i]) continue;
      any = true;
      unequal = unequal || out.weights[o] != in.weights[i];
    }
  }
  return {ranks.any(any), ranks.any(unequal)};
}

// Whether the weights out of each agent, or into each, add up to 1.
bool has_shares(const Listing& list) {
  const Ranks& ranks = list.readers;
  // Most lists fail this, which spares building their rows.
  const double total = std::reduce(list.weights.begin(), list.weights.end());
  if (ranks.any(total > 2.0 * list.agents)) return false;
  EdgeList arcs{list.agents, true, list.edges, list.weights};
  if (sums_to_one(arcs, ranks)) return true;
  turn_round(arcs.edges);
  return sums_to_one(std::move(arcs), ranks);
}

// Taking a matrix of trust for undirected would add each weight to its opposite.
void refuse_unstated_arrows(const Listing& list, const FileOptions& options) {
  const bool shares = has_shares(list);
  if (!shares && !options.keep_loops) return;
  const auto [two_way, unequal] = find_two_way_pairs(list);
  const auto is_loop = [](const Edge& edge) { return edge.source == edge.target; };
  const bool loops = list.readers.any(std::ranges::any_of(list.edges, is_loop));
  if (!(options.keep_loops ? two_way || (shares && loops) : unequal)) return;
  throw InputError(options.path.string() +
                   ": these weights look like a matrix of who listens to whom, but the file does "
                   "not say that it is directed. Set network.directed = true, with network.reverse "
                   "= true if the source listens to the target; or set network.directed = false to "
                   "add the weights of the two directions");
}

// Returns whether weights are left.
bool drop_equal_weights(Rows& rows, const Ranks& ranks) {
  double least = infinity;
  double greatest = 0;
  for (const auto* weights : {&rows.weights, &rows.loops}) {
    for (const double weight : *weights) {
      if (weight > 0) least = std::min(least, weight);
      greatest = std::max(greatest, weight);
    }
  }
  least = ranks.reduce(Ranks::Op::min, least);
  if (least < ranks.reduce(Ranks::Op::max, greatest)) return true;
  rows.weights = std::vector<double>();
  for (double& loop : rows.loops) loop = loop > 0 ? 1 : 0;
  return false;
}

Rows join(Rows share, const Ranks& ranks) {
  const std::size_t count = share.starts.size() - 1;
  const std::uint64_t before = ranks.sum_below(share.sources.size());
  for (std::uint64_t& start : share.starts) start += before;
  if (ranks.rank() + 1 < ranks.size()) share.starts.pop_back();
  if (ranks.any(!share.loops.empty())) share.loops.resize(count);
  return {ranks.concatenate(share.starts), ranks.concatenate(share.sources),
          ranks.concatenate(share.weights), ranks.concatenate(share.loops)};
}

Names join(const Names& share, const Ranks& ranks) {
  std::vector<std::int64_t> integers;
  reserve_big(integers, share.held().size());
  for (Agent a = share.held().first; a < share.held().last; ++a)
    integers.push_back(share.integer(a));
  return Names(ranks.concatenate(integers));
}

class Assembly {
 public:
  Assembly(Listing& listing, const FileOptions& options)
      : listing_(listing),
        options_(options),
        ranks_(listing.readers),
        reverse_(options.reverse           ? options.reverse
                 : listing.listeners_first ? std::optional(true)
                                           : std::nullopt),
        assumed_(!options.directed && listing.direction == Direction::unstated),
        // Whoever asks to reverse the arrows takes the edges for arrows.
        directed_(assumed_ ? options.reverse == true
                           : options.directed.value_or(listing.direction == Direction::directed)),
        weighted_(ranks_.any(!listing.weights.empty())) {}

  NetworkFile run(bool in_parts) {
    const bool joined = !in_parts && ranks_.size() > 1;
    if (joined) listing_.names = join(listing_.names, ranks_);
    if (!options_.agent_table.empty())
      ranks_.agree([&] { add_agents(listing_, InputFile(options_.agent_table)); });
    if (!listing_.times.empty()) find_timing();
    settle_edges();
    Rows rows = merge_edges();
    const std::uint64_t edges = ranks_.sum(rows.sources.size()) / (directed_ ? 1 : 2);
    if (!contacts_) {
      remark(listed_ - edges, "repeated edge",
             weighted_ ? "merged by adding weights" : "counted once");
    }
    refuse_all_pairs(edges);
    if (weighted_ && !contacts_) {  // a record's steps may differ where its totals are equal
      weighted_ = drop_equal_weights(rows, ranks_);
      if (!weighted_) listing_.remarks.emplace_back("all weights are equal");
    }
    Interval held = Interval::share(listing_.agents, ranks_);
    if (joined) {
      rows = join(std::move(rows), ranks_);
      held = {0, listing_.agents};
    }
    Network network(listing_.agents, directed_, held, std::move(rows));
    if (weighted_) network.mark_weighted();
    return {network, std::move(listing_.names), std::move(listing_.attributes), note(edges),
            contacts_};
  }

 private:
  // The record starts and ends with the file's rows, even those that are dropped.
  void find_timing() {
    const auto [earliest, latest] = std::ranges::minmax(listing_.times);
    timing_ = {earliest, latest, options_.window, options_.repeat};
    if (timing_->step_of(latest) <= ContactRecord::most_steps) return;
    throw InputError(fmt::format(
        "{}: the times run from {} to {}, which is over 4,000,000,000 steps: raise network.window",
        options_.path.string(), earliest, latest));
  }

  void settle_edges() {
    if (weighted_) listing_.weights.resize(listing_.edges.size(), 1);
    if (directed_) add_opposite_edges(listing_);
    listing_.mutual.clear();
    if (weighted_) {
      const auto is_zero = [&](std::size_t e) { return listing_.weights[e] == 0; };
      remark(ranks_.sum(remove_edges(listing_, is_zero)), "edge", "of weight 0 dropped");
    }
    if (options_.largest_component) keep_largest_component(listing_);
    if (assumed_ && !directed_ && weighted_) refuse_unstated_arrows(listing_, options_);
    const auto is_loop = [](const Edge& edge) { return edge.source == edge.target; };
    const std::uint64_t loops = std::ranges::count_if(listing_.edges, is_loop);
    listed_ = ranks_.sum(listing_.edges.size() - loops);
    remark(ranks_.sum(loops), "loop", options_.keep_loops ? "kept" : "dropped");
    if (loops > 0 && !options_.keep_loops) {
      remove_edges(listing_, [&](std::size_t e) { return is_loop(listing_.edges[e]); });
    }
    if (reverse_ == true && directed_) {
      turn_round(listing_.edges);
      listing_.remarks.emplace_back(
          options_.reverse
              ? "arrows reversed"
              : "arrows reversed, since by the header the first listens to the second");
    } else if (options_.reverse == true) {
      listing_.remarks.emplace_back("no arrows to reverse");
    }
  }

  Rows merge_edges() {
    EdgeList list{listing_.agents, directed_, std::move(listing_.edges),
                  std::move(listing_.weights)};
    if (options_.keep_loops && directed_ && weighted_ && !reverse_) {
      refuse_textbook_matrix(list, options_, ranks_);
    }
    if (timing_) record_contacts(list, *timing_);
    return build_share(std::move(list), weighted_, ranks_);
  }

  void record_contacts(const EdgeList& list, const Timing& timing) {
    contacts_ = std::make_shared<ContactRecord>(list, std::move(listing_.times), timing);
    listing_.remarks.push_back(
        fmt::format("a record of {} in {} of length {}, {} of them without any{}",
                    counted(listed_, "contact"), counted(contacts_->steps(), "step"), timing.window,
                    fmt::group_digits(contacts_->steps() - contacts_->busy_steps()),
                    timing.repeats ? ", repeated" : ""));
  }

  // A table of all pairs is there for its values. Without them it would be a complete network.
  void refuse_all_pairs(std::uint64_t edges) const {
    const std::uint64_t agents = listing_.agents;
    if (listing_.possible_weights.empty() || contacts_ || agents < 4 ||
        edges < agents * (agents - 1) / (directed_ ? 1 : 2))
      return;
    throw InputError(
        fmt::format("{}: every pair of agents is listed. Add --set network.weight={} if that "
                    "column tells how strong "
                    "each tie is, or --set network.weight=false if the network is complete",
                    options_.path.string(), listing_.possible_weights));
  }

  void remark(std::uint64_t count, std::string_view noun, std::string_view fate) {
    if (count > 0) listing_.remarks.push_back(fmt::format("{} {}", counted(count, noun), fate));
  }

  std::string note(std::uint64_t edges) const {
    std::string note =
        fmt::format("{}: {} and {}, {}directed{}, {}weighted", options_.path.string(),
                    counted(listing_.agents, "agent"), counted(edges, "edge"),
                    directed_ ? "" : "un", assumed_ ? " (assumed)" : "", weighted_ ? "" : "un");
    for (const std::string& remark : listing_.remarks) note += "; " + remark;
    return listing_.unused.empty() ? note : note + "; not used: " + list_names(listing_.unused);
  }

  Listing& listing_;
  const FileOptions& options_;
  Ranks ranks_;
  std::optional<bool> reverse_;
  bool assumed_;  // neither the file nor network.directed states the direction
  bool directed_;
  bool weighted_;
  std::uint64_t listed_ = 0;  // edges before repeats are merged, without loops
  std::optional<Timing> timing_;
  std::shared_ptr<const ContactRecord> contacts_;
};

}  // namespace

NetworkFile assemble(Listing listing, const FileOptions& options, bool in_parts) {
  return Assembly(listing, options).run(in_parts);
}

}  // namespace credence

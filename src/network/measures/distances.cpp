// Mean distance and diameter, by breadth-first search from every agent or from a sample.
//
// Sixty-four searches run as one, a bit for each (Then and others 2014). Where distances are short
// they reach an agent in the same few steps, and so share nearly all of their work.
#include <algorithm>
#include <bit>
#include <utility>

#include "core/big_vector.hpp"
#include "network/measures/costly.hpp"

namespace credence {
namespace {

constexpr std::uint64_t search_budget = 500'000'000;
constexpr Agent batch = 64;

struct Totals {
  double pairs = 0;
  double distance = 0;
  Agent longest = 0;
  Agent outermost = 0;  // an end of the longest
  std::uint64_t work = 0;
};

class Searches {
 public:
  explicit Searches(const Network& network)
      : network_(network), seen_(network.agents()), arriving_(network.agents()) {}

  void run(std::span<const Agent> starts, Totals& totals) {
    for (std::size_t bit = 0; bit < starts.size(); ++bit) {
      arriving_[starts[bit]] = std::uint64_t{1} << bit;
      admit(starts[bit]);
    }
    for (Agent distance = 1; !next_.empty(); ++distance) {
      totals.work += step();
      std::uint64_t pairs = 0;
      for (const Front& front : next_) pairs += std::popcount(front.searches);
      totals.pairs += double(pairs);
      totals.distance += double(pairs) * distance;
      if (pairs == 0 || distance <= totals.longest) continue;
      totals.longest = distance;
      totals.outermost = next_.front().agent;
    }
    for (const Agent agent : touched_) seen_[agent] = 0;
    touched_.clear();
  }

 private:
  struct Front {
    Agent agent;
    std::uint64_t searches;
  };

  // Moves all searches on by one edge, and returns the work that took.
  std::uint64_t step() {
    frontier_.swap(next_);
    next_.clear();
    std::uint64_t work = 0;
    for (const auto [agent, searches] : frontier_) {
      work += network_.degree(agent) + 4;
      for (const Agent source : network_.sources(agent)) arriving_[source] |= searches;
    }
    if (work > network_.agents() / 2) {  // a sweep in order is quicker than the edges again
      for (Agent agent = 0; agent < network_.agents(); ++agent) admit(agent);
      return work;
    }
    for (const Front& front : frontier_) {
      for (const Agent source : network_.sources(front.agent)) admit(source);
    }
    return 3 * work;  // out of order, it misses the cache
  }

  void admit(Agent agent) {
    const std::uint64_t fresh = std::exchange(arriving_[agent], 0) & ~seen_[agent];
    if (fresh == 0) return;
    if (seen_[agent] == 0) touched_.push_back(agent);
    seen_[agent] |= fresh;
    next_.push_back({agent, fresh});
  }

  const Network& network_;
  BigVector<std::uint64_t> seen_;      // by agent, the searches that have been there
  BigVector<std::uint64_t> arriving_;  // and those that come in this step
  std::vector<Front> frontier_;
  std::vector<Front> next_;
  std::vector<Agent> touched_;
};

}  // namespace

Distances measure_distances(const Network& network) {
  if (network.arcs() == 0) return {};
  std::vector<Agent> starts;
  for (Agent agent = 0; agent < network.agents(); ++agent) {
    if (network.degree(agent) > 0) starts.push_back(agent);
  }
  Stream stream = measure_stream();
  Searches searches(network);
  Totals totals;
  std::size_t done = 0;
  while (done < starts.size() && totals.work < search_budget) {
    const std::size_t first = done;
    for (; done < std::min(first + batch, starts.size()); ++done) {
      std::swap(starts[done], starts[done + stream.below(starts.size() - done)]);
    }
    searches.run(std::span(starts).subspan(first, done - first), totals);
  }
  const double mean = totals.distance / totals.pairs;
  const bool estimated = done < starts.size();
  if (estimated) {
    // The far end of a long path is the likeliest start of a longer one.
    const Agent outermost = totals.outermost;
    searches.run({&outermost, 1}, totals);
  }
  return {{mean, estimated}, {double(totals.longest), estimated}};
}

}  // namespace credence

// Mean distance and diameter, by breadth-first search from every agent or from a sample.
//
// Sixty-four searches run as one, a bit for each (Then and others 2014). Where distances are short
// they reach an agent in the same few steps, and so share nearly all of their work.
#include <algorithm>
#include <bit>

#include "network/measures/costly.hpp"

namespace credence {
namespace {

constexpr std::uint64_t budget = 300'000'000;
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
      : network_(network), marks_(network.agents()), reached_(network.agents() + 1) {}

  void run(std::span<const Agent> starts, Totals& totals) {
    for (std::size_t bit = 0; bit < starts.size(); ++bit) {
      frontier_.push_back({starts[bit], marks_[starts[bit]].seen = std::uint64_t{1} << bit});
    }
    touched_.assign(starts.begin(), starts.end());
    for (Agent distance = 1; !frontier_.empty(); ++distance) {
      const auto pairs = double(advance(spread(totals.work)));
      totals.pairs += pairs;
      totals.distance += pairs * distance;
      if (pairs == 0 || distance <= totals.longest) continue;
      totals.longest = distance;
      totals.outermost = frontier_.front().agent;
    }
    for (const Agent agent : touched_) marks_[agent].seen = 0;
  }

 private:
  struct Marks {
    std::uint64_t seen = 0;      // the searches that came here in earlier steps
    std::uint64_t arriving = 0;  // and those that first do in this one
  };
  struct Front {
    Agent agent;
    std::uint64_t searches;
  };

  // The agents at which some search arrives. It has no branch, since none could be predicted.
  std::span<const Agent> spread(std::uint64_t& work) {
    std::size_t count = 0;
    for (const auto [agent, searches] : frontier_) {
      work += network_.degree(agent) + 4;
      for (const Agent source : network_.sources(agent)) {
        Marks& marks = marks_[source];
        const std::uint64_t before = marks.arriving, after = before | (searches & ~marks.seen);
        marks.arriving = after;
        reached_[count] = source;
        count += std::size_t{before == 0} & std::size_t{after != 0};
      }
    }
    return std::span(reached_).first(count);
  }

  // Makes those agents the frontier, and counts the arrivals.
  std::uint64_t advance(std::span<const Agent> reached) {
    frontier_.clear();
    std::uint64_t arrivals = 0;
    for (const Agent agent : reached) {
      Marks& marks = marks_[agent];
      if (marks.seen == 0) touched_.push_back(agent);
      arrivals += std::popcount(marks.arriving);
      frontier_.push_back({agent, marks.arriving});
      marks = {marks.seen | marks.arriving, 0};
    }
    return arrivals;
  }

  const Network& network_;
  std::vector<Marks> marks_;
  std::vector<Agent> reached_;
  std::vector<Front> frontier_;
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
  while (done < starts.size() && totals.work < budget) {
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

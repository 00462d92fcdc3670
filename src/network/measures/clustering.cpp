// Mean local clustering, with Fagiolo's (2007) extension to directed networks.
//
// Two agents are tied with a strength of 1 or 2, the number of arcs between them. An agent's
// clustering is the sum over its triangles of their strengths' product, out of the sum it would
// have if all its neighbours were tied both ways. With every strength 2 that is the usual ratio.
#include <algorithm>
#include <bit>

#include "network/measures/costly.hpp"

namespace credence {
namespace {

constexpr double triangle_budget = 5e8;
constexpr int samples = 1'000'000;

// An undirected network whose weights are the strengths.
class Ties {
 public:
  explicit Ties(const Network& network)
      : directed_(network.directed()), network_(directed_ ? merge_arcs(network) : network) {}

  Agent agents() const { return network_.agents(); }
  std::span<const Agent> of(Agent agent) const { return network_.sources(agent); }
  std::uint8_t strength(Agent agent, std::size_t tie) const {
    return directed_ ? static_cast<std::uint8_t>(network_.weights(agent)[tie]) : 2;
  }

  double most_triangles(Agent agent) const {
    double sum = 0, squares = 0;
    for (std::size_t tie = 0; tie < of(agent).size(); ++tie) {
      sum += strength(agent, tie);
      squares += strength(agent, tie) * strength(agent, tie);
    }
    return sum * sum - squares;
  }

 private:
  static Network merge_arcs(const Network& network) {
    EdgeList list{network.agents(), false, {}, std::vector<double>(network.arcs(), 1)};
    list.edges.reserve(network.arcs());
    for (Agent agent = 0; agent < list.agents; ++agent) {
      for (const Agent source : network.sources(agent)) list.edges.push_back({source, agent});
    }
    return build_network(std::move(list));
  }

  bool directed_;
  Network network_;
};

// Each tie once, from the end with fewer ties, which keeps the rows of hubs short.
struct Uphill {
  std::vector<std::uint64_t> starts{0};
  std::vector<Agent> ends;
  std::vector<std::uint8_t> strengths;

  explicit Uphill(const Ties& ties) {
    // The length in bits is order enough, and at a byte for each agent it stays in cache.
    std::vector<std::uint8_t> level(ties.agents());
    for (Agent agent = 0; agent < ties.agents(); ++agent)
      level[agent] = std::bit_width(ties.of(agent).size());
    const auto height = [&](Agent agent) { return std::uint64_t{level[agent]} << 32 | agent; };
    for (Agent agent = 0; agent < ties.agents(); ++agent) {
      const auto others = ties.of(agent);
      for (std::size_t tie = 0; tie < others.size(); ++tie) {
        if (height(others[tie]) < height(agent)) continue;
        ends.push_back(others[tie]);
        strengths.push_back(ties.strength(agent, tie));
      }
      starts.push_back(ends.size());
    }
  }

  double two_step_paths() const {
    std::uint64_t paths = 0;
    for (const Agent end : ends) paths += starts[end + 1] - starts[end];
    return double(paths);
  }
};

double count_triangles(const Ties& ties, const Uphill& uphill) {
  const auto& [starts, ends, strengths] = uphill;
  std::vector<std::uint64_t> triangles(ties.agents());
  std::vector<std::uint8_t> tie_to_a(ties.agents());
  for (Agent a = 0; a < ties.agents(); ++a) {
    for (auto ac = starts[a]; ac < starts[a + 1]; ++ac) {
      tie_to_a[ends[ac]] = strengths[ac];
      __builtin_prefetch(ends.data() + starts[ends[ac]]);
    }
    for (auto ab = starts[a]; ab < starts[a + 1]; ++ab) {
      const Agent b = ends[ab];
      std::uint64_t on_ab = 0;
      for (auto bc = starts[b], last = starts[b + 1]; bc < last; ++bc) {
        if (tie_to_a[ends[bc]] == 0) continue;
        const unsigned product = strengths[ab] * strengths[bc] * tie_to_a[ends[bc]];
        triangles[ends[bc]] += product;
        on_ab += product;
      }
      if (on_ab == 0) continue;
      triangles[a] += on_ab;
      triangles[b] += on_ab;
    }
    for (auto ac = starts[a]; ac < starts[a + 1]; ++ac) tie_to_a[ends[ac]] = 0;
  }
  double sum = 0;
  for (Agent a = 0; a < ties.agents(); ++a) {
    if (triangles[a] > 0) sum += double(triangles[a]) / ties.most_triangles(a);
  }
  return sum / ties.agents();
}

// Tries two random ties of a random agent.
double sample_triangles(const Ties& ties) {
  std::vector<double> most(ties.agents());
  for (Agent agent = 0; agent < ties.agents(); ++agent) most[agent] = ties.most_triangles(agent);
  Stream stream = measure_stream();
  double sum = 0;
  for (int sample = 0; sample < samples; ++sample) {
    const Agent a = stream.below(ties.agents());
    const auto others = ties.of(a);
    const std::size_t count = others.size();
    if (count < 2) continue;
    const std::size_t ab = stream.below(count), ac = (ab + 1 + stream.below(count - 1)) % count;
    const auto of_b = ties.of(others[ab]);
    const auto bc = std::ranges::lower_bound(of_b, others[ac]);
    if (bc == of_b.end() || *bc != others[ac]) continue;
    const int product =
        ties.strength(a, ab) * ties.strength(a, ac) * ties.strength(others[ab], bc - of_b.begin());
    sum += product * (double(count * (count - 1)) / 2) / most[a];
  }
  return sum / samples;
}

}  // namespace

Measured mean_clustering(const Network& network) {
  const Ties ties(network);
  const Uphill uphill(ties);
  if (uphill.two_step_paths() > triangle_budget) return {sample_triangles(ties), true};
  return {count_triangles(ties, uphill)};
}

}  // namespace credence

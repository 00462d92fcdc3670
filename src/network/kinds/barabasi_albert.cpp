// The scale-free network of Barabási and Albert (1999), grown from a star.
//
// A random end of a random earlier edge is an agent chosen in proportion to its degree. One end is
// the newcomer that made the edge, which its number gives away. The other was chosen in the same
// way, so a rank that does not hold the edge can repeat that draw (Sanders and Schulz 2016).
//
// What it cannot repeat is a second draw, made because the first hit an agent that the newcomer had
// already. Those are rare, so the ranks share them, and start over until no news arrives.
#include <algorithm>
#include <unordered_map>

#include "network/kinds/kind.hpp"

namespace credence {
namespace {

struct Redrawn {
  std::uint64_t edge;
  std::uint64_t partner;
  bool operator==(const Redrawn&) const = default;
};

// Edges are numbered as they arise: the star's first, then `links` for each newcomer. An edge's
// ends are numbered 2 * edge for its maker, and one more for the partner that the maker chose.
class Growth {
 public:
  Growth(const Draw& draw, Agent links)
      : draw_(draw),
        links_(links),
        held_{edges_before(draw.held.first), edges_before(draw.held.last)},
        edges_(big_zeros<Edge>(held_.size())) {}

  std::vector<Edge> run() && {
    grow();
    std::vector<Redrawn> known;
    while (draw_.ranks.size() > 1) {
      std::vector<Redrawn> earlier = draw_.ranks.concatenate(redrawn_);
      std::erase_if(earlier, [&](const Redrawn& one) { return one.edge >= held_.first; });
      if (!draw_.ranks.any(earlier != known)) break;
      if (earlier == known) continue;
      known = std::move(earlier);
      redrawn_earlier_.clear();
      for (const auto [edge, partner] : known) redrawn_earlier_[edge] = partner;
      grow();
    }
    return std::move(edges_);
  }

 private:
  static constexpr Agent batch = 48;

  std::uint64_t edges_before(std::uint64_t agent) const {
    return agent > links_ ? (agent - links_) * links_ : std::max<std::uint64_t>(agent, 1) - 1;
  }
  Agent maker(std::uint64_t edge) const {
    return edge < links_ ? edge + 1 : edge / links_ + links_;
  }

  std::uint64_t first_draw(Agent newcomer, Agent link) const {
    return draw_.stream(newcomer, link).below(2 * edges_before(newcomer));
  }

  Agent agent_at(std::uint64_t end) const {
    while (true) {
      const std::uint64_t edge = end / 2;
      if (held_.contains(edge)) {
        const Edge& held = edges_[edge - held_.first];
        return std::array{held.target, held.source}[end % 2];  // a branch would be a coin toss
      }
      if (end % 2 == 0) return maker(edge);
      if (edge < links_) return 0;
      const auto redrawn = redrawn_earlier_.find(edge);
      if (redrawn != redrawn_earlier_.end()) return redrawn->second;
      end = first_draw(maker(edge), edge % links_);
    }
  }

  void attach(Agent newcomer, std::span<const std::uint64_t> ends) {
    const std::uint64_t first = edges_before(newcomer);
    const std::span<Edge> own(&edges_[first - held_.first], links_);
    Stream again = draw_.stream(newcomer, links_);
    for (Agent link = 0; link < links_; ++link) {
      Agent partner = agent_at(ends[link]);
      const auto taken = [&] {
        return std::ranges::count(own.first(link), partner, &Edge::source);
      };
      if (taken() > 0) {
        while (taken() > 0) partner = agent_at(again.below(2 * first));
        redrawn_.push_back({first + link, partner});
      }
      own[link] = {partner, newcomer};
    }
  }

  // `first_draw` for each link of a batch of newcomers, on vectors. The edges that the draws point
  // to are fetched together.
  void draw_batch(Agent first, Agent newcomers, std::span<std::uint64_t> ends) const {
    std::array<std::uint32_t, batch> agents, replicates;
    std::array<std::uint64_t, batch> bits, unused;
    std::iota(agents.begin(), agents.end(), first);
    replicates.fill(draw_.replicate);
    for (Agent link = 0; link < links_; ++link) {
      random_bits({draw_.key, replicates.data(), agents.data(), link, batch}, 0, bits.data(),
                  unused.data());
      for (Agent i = 0; i < newcomers; ++i) {
        const std::uint64_t count = 2 * edges_before(first + i);
        const auto product = __uint128_t{bits[i]} * count;
        const bool may_be_rejected = std::uint64_t(product) < count;  // by `Stream::below`
        const std::uint64_t end = may_be_rejected ? first_draw(first + i, link) : product >> 64;
        ends[std::size_t{i} * links_ + link] = end;
        if (held_.contains(end / 2)) __builtin_prefetch(&edges_[end / 2 - held_.first]);
      }
    }
  }

  void grow() {
    redrawn_.clear();
    for (std::uint64_t edge = held_.first; edge < held_.last && edge < links_; ++edge) {
      edges_[edge - held_.first] = {0, maker(edge)};
    }
    std::vector<std::uint64_t> ends(std::size_t{batch} * links_);
    for (Agent first = std::max<Agent>(draw_.held.first, links_ + 1); first < draw_.held.last;
         first += batch) {
      const Agent last = std::min<Agent>(first + batch, draw_.held.last);
      draw_batch(first, last - first, ends);
      for (Agent newcomer = first; newcomer < last; ++newcomer) {
        attach(newcomer, std::span(ends).subspan(std::size_t{newcomer - first} * links_, links_));
      }
    }
  }

  const Draw& draw_;
  Agent links_;
  Interval held_;  // the edges that the held agents make
  std::vector<Edge> edges_;
  std::vector<Redrawn> redrawn_;
  std::unordered_map<std::uint64_t, Agent> redrawn_earlier_;  // on lower ranks
};

}  // namespace

Recipe barabasi_albert_recipe(Settings& settings) {
  const Agent agents = read_agents(settings);
  const Agent links = count_of_others(settings.get("network.links"), 1, agents);
  return {.agents = agents,
          .arcs = 2.0 * links * (agents - links),
          .random = agents > links + 1,
          .edges = [=](const Draw& draw) { return Growth(draw, links).run(); }};
}

}  // namespace credence

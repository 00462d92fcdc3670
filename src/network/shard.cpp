#include "network/shard.hpp"

#include <algorithm>
#include <array>

namespace credence {
namespace {

// Wide enough to find rows of like length, and narrow enough to keep neighbours in cache.
constexpr std::size_t sort_window = 1024;

// Longest first. A counting sort, since for small networks this runs once a replicate.
void sort_by_degree(const Network& network, std::span<Agent> agents) {
  constexpr std::uint32_t hub = 63;
  std::array<Agent, sort_window> unsorted;
  std::array<std::uint8_t, sort_window> buckets;
  std::array<std::uint32_t, hub + 2> starts{};
  for (std::size_t i = 0; i < agents.size(); ++i) {
    unsorted[i] = agents[i];
    buckets[i] = hub - std::min(network.degree(agents[i]), hub);
    ++starts[buckets[i] + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::size_t i = 0; i < agents.size(); ++i) agents[starts[buckets[i]]++] = unsorted[i];
  std::ranges::sort(agents.first(starts[0]), std::greater{},
                    [&](Agent agent) { return network.degree(agent); });
}

}  // namespace

Shard::Shard(Network network, PartitionMethod method, bool sort_rows, const Ranks& ranks,
             std::shared_ptr<const Host> host, bool may_rewire)
    : network_(std::move(network)),
      hears_everyone_(may_rewire || network_.is_complete()),
      ranks_(ranks),
      host_(std::move(host)),
      partition_(network_, method, ranks),
      own_(partition_.block(ranks.rank())) {
  ranks.agree([&] { place_rows(sort_rows && !network_.is_complete()); });
  if (has_halo()) {
    ranks.agree([&] { mark_ghosts(); });
    plan_halo();
  }
  places_ = (first_ghost_row() + halo_.size() + 1 + 7) / 8 * 8;
  if (host_) share_places();
  ranks.agree([&] {
    place_by_agent_.resize(network_.is_whole() ? network_.agents() : 0);
    for (Agent agent = 0; agent < place_by_agent_.size(); ++agent) {
      place_by_agent_[agent] = place_at(partition_.position(agent));
    }
  });
}

std::uint32_t Shard::place_at(Agent position) const {
  if (own_.contains(position)) return first_place_ + rows_[position - own_.first];
  const int owner = host_ ? partition_.owner(position) : 0;
  if (host_ && places_by_rank_[owner] != nullptr) {
    return places_by_rank_[owner][position - partition_.block(owner).first];
  }
  const GhostWord& word = ghosts_[position / 64];
  const std::uint64_t earlier = word.bits & ((std::uint64_t{1} << position % 64) - 1);
  return first_place_ + first_ghost_row() + word.ghosts_before + std::popcount(earlier);
}

// Puts the parts of the host's ranks end to end, and tells each where the others' agents are.
void Shard::share_places() {
  const Ranks& near = host_->ranks();
  first_place_ = near.sum_below(places_);
  places_ = near.sum(places_);
  host_places_ = host_->share(sizeof(std::uint32_t) * near.sum(own_.size()));
  auto* next = static_cast<std::uint32_t*>(host_places_.data());
  places_by_rank_.resize(ranks_.size());
  for (const int rank : host_->members()) {
    places_by_rank_[rank] = next;
    if (rank == ranks_.rank()) {
      std::ranges::transform(rows_, next, [&](std::uint32_t row) { return first_place_ + row; });
    }
    next += partition_.block(rank).size();
  }
  host_->meet();
}

void Shard::place_rows(bool sort_rows) {
  const std::size_t count = own_.size();
  agents_.resize(count);
  for (std::size_t i = 0; i < count; ++i) agents_[i] = partition_.agent_at(own_.first + i);
  for (std::size_t first = 0; sort_rows && first < count; first += sort_window) {
    sort_by_degree(network_,
                   std::span(agents_).subspan(first, std::min(sort_window, count - first)));
  }
  rows_.resize(count);
  for (std::size_t row = 0; row < count; ++row) {
    rows_[partition_.position(agents_[row]) - own_.first] = row;
  }
}

void Shard::mark_ghosts() {
  ghosts_.resize(network_.agents() / 64 + 1);
  const auto mark = [&](Agent agent) {
    const Agent position = partition_.position(agent);
    ghosts_[position / 64].bits |= std::uint64_t{!own_.contains(position)} << position % 64;
  };
  // In the order of the network's own rows, which is the order of its memory.
  for (Agent agent = network_.held().first; agent < network_.held().last; ++agent) {
    if (hears_everyone_) {
      mark(agent);
    } else if (own_.contains(partition_.position(agent))) {
      for (const Agent source : network_.sources(agent)) mark(source);
    }
  }
  if (!host_) return;
  for (const int rank : host_->members()) {
    const Interval near = partition_.block(rank);
    for (std::uint64_t position = near.first; position < near.last; ++position) {
      ghosts_[position / 64].bits &= ~(std::uint64_t{1} << position % 64);
    }
  }
}

void Shard::plan_halo() {
  std::vector<std::uint32_t> positions;
  for (std::size_t w = 0; w < ghosts_.size(); ++w) {
    ghosts_[w].ghosts_before = positions.size();
    for (std::uint64_t bits = ghosts_[w].bits; bits != 0; bits &= bits - 1) {
      positions.push_back(w * 64 + std::countr_zero(bits));
    }
  }
  halo_ = Halo(ranks_, std::move(positions), partition_.cuts(), rows_);
}

Shard::Collector Shard::collector(Interval places, std::span<const Agent> agents) const {
  const auto position = [&](std::uint64_t place) {
    return partition_.position(agents.empty() ? Agent(place) : agents[place]);
  };
  ByRank<std::uint32_t> wanted{std::vector<std::uint32_t>(places.size()),
                               std::vector<std::uint64_t>(ranks_.size())};
  for (auto p = places.first; p < places.last; ++p) ++wanted.counts[partition_.owner(position(p))];
  std::vector<std::uint64_t> next(ranks_.size());
  std::exclusive_scan(wanted.counts.begin(), wanted.counts.end(), next.begin(), std::uint64_t{0});
  Collector collector;
  collector.places.resize(places.size());
  for (auto place = places.first; place < places.last; ++place) {
    const int owner = partition_.owner(position(place));
    wanted.values[next[owner]] = position(place);
    collector.places[next[owner]++] = place - places.first;
  }
  if (std::ranges::is_sorted(collector.places)) collector.places = std::vector<std::uint32_t>();
  collector.route = Route(ranks_, wanted, [this](Agent own) { return rows_[own - own_.first]; });
  return collector;
}

std::vector<double> Shard::Collector::collect(const std::vector<double>& by_row) const {
  std::vector<double> arrived(route.size());
  route.fetch({by_row.data()}, {arrived.data()});
  if (places.empty()) return arrived;
  std::vector<double> listed(arrived.size());
  for (std::size_t i = 0; i < arrived.size(); ++i) listed[places[i]] = arrived[i];
  return listed;
}

void Shard::Collector::hand_back(const std::vector<double>& listed,
                                 std::vector<double>& by_row) const {
  std::vector<double> leaving(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) leaving[i] = listed[places[i]];
  route.deliver(places.empty() ? listed.data() : leaving.data(), by_row.data());
}

}  // namespace credence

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

Shard::Shard(Network network, PartitionMethod method, bool sort_rows, const Ranks& ranks)
    : network_(std::move(network)),
      ranks_(ranks),
      partition_(network_, method, ranks),
      own_(partition_.block(ranks.rank())) {
  place_rows(sort_rows && !network_.is_complete());
  if (ranks.size() > 1) {
    mark_ghosts();
    plan_halo();
  }
  row_by_agent_.resize(network_.is_whole() ? network_.agents() : 0);
  for (Agent agent = 0; agent < row_by_agent_.size(); ++agent) {
    row_by_agent_[agent] = row_at(partition_.position(agent));
  }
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
  if (network_.is_complete()) {
    for (Agent agent = 0; agent < network_.agents(); ++agent) mark(agent);
    return;
  }
  // In the order of the network's own rows, which is the order of its memory.
  for (Agent agent = network_.held().first; agent < network_.held().last; ++agent) {
    if (!own_.contains(partition_.position(agent))) continue;
    for (const Agent source : network_.sources(agent)) mark(source);
  }
}

void Shard::plan_halo() {
  std::vector<std::uint32_t> positions;
  for (std::size_t w = 0; w < ghosts_.size(); ++w) {
    ghosts_[w].first_row = first_ghost() + positions.size();
    for (std::uint64_t bits = ghosts_[w].bits; bits != 0; bits &= bits - 1) {
      positions.push_back(w * 64 + std::countr_zero(bits));
    }
  }
  halo_ = Halo(ranks_, std::move(positions), partition_.cuts(), rows_);
}

Shard::Courier Shard::courier(Block places, std::span<const Agent> agents) const {
  const auto position = [&](std::uint64_t place) {
    return partition_.position(agents.empty() ? Agent(place) : agents[place]);
  };
  ByRank<std::uint32_t> wanted{std::vector<std::uint32_t>(places.size()),
                               std::vector<std::uint64_t>(ranks_.size())};
  for (auto p = places.first; p < places.last; ++p) ++wanted.counts[partition_.owner(position(p))];
  std::vector<std::uint64_t> next(ranks_.size());
  std::exclusive_scan(wanted.counts.begin(), wanted.counts.end(), next.begin(), std::uint64_t{0});
  Courier courier;
  courier.places_.resize(places.size());
  for (auto place = places.first; place < places.last; ++place) {
    const int owner = partition_.owner(position(place));
    wanted.values[next[owner]] = position(place);
    courier.places_[next[owner]++] = place - places.first;
  }
  if (std::ranges::is_sorted(courier.places_)) courier.places_ = std::vector<std::uint32_t>();
  courier.route_ = Route(ranks_, wanted, [this](Agent own) { return row_at(own); });
  return courier;
}

std::vector<double> Shard::Courier::collect(const std::vector<double>& by_row) const {
  std::vector<double> arrived(route_.size());
  route_.fetch({by_row.data()}, {arrived.data()});
  if (places_.empty()) return arrived;
  std::vector<double> listed(arrived.size());
  for (std::size_t i = 0; i < arrived.size(); ++i) listed[places_[i]] = arrived[i];
  return listed;
}

void Shard::Courier::hand_back(const std::vector<double>& listed,
                               std::vector<double>& by_row) const {
  std::vector<double> leaving(places_.size());
  for (std::size_t i = 0; i < places_.size(); ++i) leaving[i] = listed[places_[i]];
  route_.deliver(places_.empty() ? listed.data() : leaving.data(), by_row.data());
}

}  // namespace credence

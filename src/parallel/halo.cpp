#include "parallel/halo.hpp"

#include <algorithm>
#include <cmath>

namespace credence {
namespace {

// Sending a value a second time costs about this share of the overhead of a message.
constexpr double value_per_message = 1.0 / 500;

int side_of_square(const Ranks& ranks) { return int(std::ceil(std::sqrt(ranks.size()))); }

ByRank<std::uint32_t> by_owner(std::vector<std::uint32_t> items,
                               std::span<const std::uint64_t> cuts) {
  std::vector<std::uint64_t> counts(cuts.size() - 1);
  for (std::size_t owner = 0; owner < counts.size(); ++owner) {
    counts[owner] = std::ranges::lower_bound(items, cuts[owner + 1]) -
                    std::ranges::lower_bound(items, cuts[owner]);
  }
  return {std::move(items), std::move(counts)};
}

// The relay is in the owner's row and this rank's column. The last row may be short.
ByRank<std::uint32_t> by_relay(ByRank<std::uint32_t> items, const Ranks& ranks) {
  const int side = side_of_square(ranks);
  std::vector<std::uint64_t> counts(ranks.size());
  for (int owner = 0; owner < ranks.size(); ++owner) {
    const int first = owner / side * side, length = std::min(side, ranks.size() - first);
    counts[first + ranks.rank() % side % length] += items.counts[owner];
  }
  return {std::move(items.values), std::move(counts)};
}

bool relays_pay(const ByRank<std::uint32_t>& wanted, const Ranks& ranks) {
  const double direct = double(ranks.sum(ranks.size() - std::ranges::count(wanted.counts, 0)));
  const double relayed = 3.0 * side_of_square(ranks) * ranks.size();  // and a second wait
  return direct > relayed + value_per_message * double(ranks.sum(wanted.values.size()));
}

}  // namespace

Halo::Halo(const Ranks& ranks, std::vector<std::uint32_t> wanted,
           std::span<const std::uint64_t> cuts, std::span<const std::uint32_t> rows) {
  ByRank<std::uint32_t> fetched = by_owner(std::move(wanted), cuts);
  if (relays_pay(fetched, ranks)) {
    const ByRank<std::uint32_t> requests = by_relay(std::move(fetched), ranks);
    std::vector<std::uint32_t> relayed = ranks.exchange(requests).values;
    std::ranges::sort(relayed);
    relayed.erase(std::unique(relayed.begin(), relayed.end()), relayed.end());
    from_relays_.emplace(ranks, requests, [&](std::uint32_t item) {
      return std::uint32_t(std::ranges::lower_bound(relayed, item) - relayed.begin());
    });
    fetched = by_owner(std::move(relayed), cuts);
  }
  const std::uint64_t first = cuts[ranks.rank()];
  from_owners_ = Route(ranks, fetched, [&](std::uint32_t item) { return rows[item - first]; });
}

void Halo::fetch(const double* columns, double* into, std::size_t count, std::size_t stride) const {
  if (!from_relays_) return from_owners_.fetch({columns, stride}, {into, stride}, count);
  const std::size_t length = from_owners_.size();
  relayed_.resize(count * length);
  from_owners_.fetch({columns, stride}, {relayed_.data(), length}, count);
  from_relays_->fetch({relayed_.data(), length}, {into, stride}, count);
}

}  // namespace credence

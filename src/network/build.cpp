// From edges in any order to sorted rows.
//
// Putting each arc straight into its row would miss the cache every time. So arcs are first dealt
// into buckets of consecutive rows, and each bucket is then radix-sorted while it is in the cache.
#include "network/build.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "core/big_vector.hpp"

namespace credence {
namespace {

constexpr std::uint64_t arcs_in_cache = 1 << 14;
constexpr std::uint64_t most_buckets = 1 << 12;
constexpr int most_digit_bits = 11;

// A key is the row above the source, so the keys' order is that of the finished rows.
struct PlainArc {
  static constexpr bool weighted = false;
  std::uint64_t key;
};

struct WeightedArc {
  static constexpr bool weighted = true;
  std::uint64_t key;
  double weight;
};

int bits_below(std::uint64_t count) { return count < 2 ? 0 : int(std::bit_width(count - 1)); }

// Sorts by the keys' lowest `bits`. The result is in either `arcs` or `spare`.
template <class Arc>
std::span<Arc> radix_sort(std::span<Arc> arcs, std::span<Arc> spare, int bits) {
  const int widest = std::clamp(bits_below(arcs.size()), 4, most_digit_bits);
  std::array<std::uint64_t, 1 << most_digit_bits> next;
  for (int shift = 0, passes = (bits + widest - 1) / widest; passes > 0; --passes) {
    const int width = (bits - shift + passes - 1) / passes;
    const std::uint64_t mask = (1 << width) - 1;
    std::fill_n(next.begin(), mask + 1, 0);
    for (const Arc& arc : arcs) ++next[arc.key >> shift & mask];
    std::exclusive_scan(next.begin(), next.begin() + mask + 1, next.begin(), std::uint64_t{0});
    for (const Arc& arc : arcs) spare[next[arc.key >> shift & mask]++] = arc;
    std::swap(arcs, spare);
    shift += width;
  }
  return arcs;
}

// Adding in order of size makes the sum independent of the order of a file's lines.
double total_weight(std::span<WeightedArc> repeats) {
  if (repeats.size() > 2) std::ranges::sort(repeats, {}, &WeightedArc::weight);
  double total = 0;
  for (const WeightedArc& arc : repeats) total += arc.weight;
  return total;
}

double total_weight(std::span<PlainArc> /*repeats*/) { return 1; }

template <class Arc>
class RowBuilder {
 public:
  RowBuilder(const EdgeList& list, Block held)
      : held_(held), source_bits_(bits_below(list.agents)) {
    const std::uint64_t buckets = std::min(2 * list.edges.size() / arcs_in_cache, most_buckets);
    row_bits_ = bits_below(held.size() / (buckets + 1) + 1);
    deal(list);
  }

  Rows finish() {
    Rows rows{.starts = big_zeros<std::uint64_t>(held_.size() + 1)};
    reserve_big(rows.sources, arcs_.size());
    if (Arc::weighted) reserve_big(rows.weights, arcs_.size());
    std::vector<Arc> spare;
    std::uint64_t start = 0;
    for (const std::uint64_t end : ends_) {
      spare.resize(end - start);
      const auto bucket = std::span(arcs_).subspan(start, end - start);
      append(radix_sort<Arc>(bucket, spare, source_bits_ + row_bits_), rows);
      start = end;
    }
    // A row without sources ends where the one before it does.
    std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin(), std::ranges::max);
    return rows;
  }

 private:
  // Calls visit(row, source, edge) for each arc into a held agent, loops included.
  template <class Visit>
  static void for_each_arc(const EdgeList& list, Block held, Visit visit) {
    const bool both_ways = !list.directed;
    for (std::size_t e = 0; const auto [source, target] : list.edges) {
      if (held.contains(target)) visit(target - held.first, source, e);
      if (both_ways && source != target && held.contains(source)) {
        visit(source - held.first, target, e);
      }
      ++e;
    }
  }

  void deal(const EdgeList& list) {
    ends_.assign((held_.size() >> row_bits_) + 1, 0);
    for_each_arc(list, held_,
                 [&](std::uint64_t row, Agent, std::size_t) { ++ends_[row >> row_bits_]; });
    arcs_ = big_zeros<Arc>(std::reduce(ends_.begin(), ends_.end()));
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), std::uint64_t{0});
    for_each_arc(list, held_,
                 [&](std::uint64_t row, Agent source, [[maybe_unused]] std::size_t edge) {
                   Arc& arc = arcs_[ends_[row >> row_bits_]++];
                   arc.key = row << source_bits_ | source;
                   if constexpr (Arc::weighted) arc.weight = list.weights[edge];
                 });
  }

  void append(std::span<Arc> sorted, Rows& rows) const {
    const int source_bits = source_bits_;
    std::uint64_t kept = rows.sources.size();
    rows.sources.resize(kept + sorted.size());
    for (std::size_t first = 0, last = 0; first < sorted.size(); first = last) {
      const std::uint64_t key = sorted[first].key;
      while (++last < sorted.size() && sorted[last].key == key) continue;
      const double weight = total_weight(sorted.subspan(first, last - first));
      const std::uint64_t row = key >> source_bits;
      const Agent source = key - (row << source_bits);
      if (source == held_.first + row) {
        rows.loops.resize(held_.size());
        rows.loops[row] = weight;
      } else {
        if (Arc::weighted) rows.weights.push_back(weight);
        rows.sources[kept++] = source;
        rows.starts[row + 1] = kept;
      }
    }
    rows.sources.resize(kept);
  }

  Block held_;
  int source_bits_;
  int row_bits_ = 0;  // a bucket has 2^row_bits rows
  std::vector<Arc> arcs_;
  std::vector<std::uint64_t> ends_;  // of the buckets
};

template <class Arc>
Rows build(EdgeList& list, Block held) {
  RowBuilder<Arc> builder(list, held);
  list = {};
  return builder.finish();
}

}  // namespace

Rows build_rows(EdgeList list, Block held) {
  return list.weights.empty() ? build<PlainArc>(list, held) : build<WeightedArc>(list, held);
}

Network build_network(EdgeList list, Block held) {
  const Agent agents = list.agents;
  const bool directed = list.directed;
  return {agents, directed, held, build_rows(std::move(list), held)};
}

Network build_network(EdgeList list) {
  const Block all{0, list.agents};
  return build_network(std::move(list), all);
}

}  // namespace credence

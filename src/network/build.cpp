// From edges in any order to sorted rows.
//
// Putting each arc straight into its row would miss the cache every time. So arcs are first dealt
// into buckets of consecutive rows, and each bucket is then radix-sorted while it is in the cache.
// A small or dense network goes through a matrix of bits instead, which needs no sorting.
#include "network/build.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <credence/vectorize.hpp>
#include <numeric>

#include "core/big_vector.hpp"
#include "network/link_matrix.hpp"
#include "network/scatter.hpp"

namespace credence {
namespace {

constexpr std::uint64_t arcs_in_cache = 1 << 14;
constexpr std::uint64_t most_buckets = 1 << 12;
constexpr int most_digit_bits = 11;

// A key is the row within its bucket above the source, so keys sort into the finished rows.
template <class Key>
struct PlainArc {
  static constexpr bool weighted = false;
  Key key;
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
    const auto take_slot = [&](Arc arc) { return next[arc.key >> shift & mask]++; };
    scatter<Arc>(arcs, take_slot, store_nothing);
    std::exclusive_scan(next.begin(), next.begin() + mask + 1, next.begin(), std::uint64_t{0});
    scatter<Arc>(arcs, take_slot,
                 [&](Arc arc, std::size_t, std::uint64_t slot) { spare[slot] = arc; });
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

template <class Key>
double total_weight(std::span<PlainArc<Key>> /*repeats*/) {
  return 1;
}

template <class Arc>
class RowBuilder {
 public:
  RowBuilder(EdgeList list, Interval held, int row_bits)
      : held_(held), source_bits_(bits_below(list.agents)), row_bits_(row_bits) {
    deal(list);
    list = {};
  }

  Rows finish() {
    Rows rows{.starts = big_zeros<std::uint64_t>(held_.size() + 1)};
    reserve_big(rows.sources, arcs_.size());
    if (Arc::weighted) reserve_big(rows.weights, arcs_.size());
    std::vector<Arc> spare;
    std::uint64_t start = 0;
    for (std::uint64_t first_row = 0; const std::uint64_t end : ends_) {
      spare.resize(end - start);
      const auto bucket = std::span(arcs_).subspan(start, end - start);
      append(radix_sort<Arc>(bucket, spare, source_bits_ + row_bits_), first_row, rows);
      first_row += std::uint64_t{1} << row_bits_;
      start = end;
    }
    // A row without sources ends where the one before it does.
    std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin(), std::ranges::max);
    return rows;
  }

 private:
  void deal(const EdgeList& list) {
    ends_.assign((held_.size() >> row_bits_) + 1, 0);
    const auto take_slot = [ends = ends_.data(), held = held_, row_bits = row_bits_](Edge arc) {
      return held.contains(arc.target) ? ends[(arc.target - held.first) >> row_bits]++ : no_slot;
    };
    scatter_arcs(list, take_slot, store_nothing);
    arcs_ = big_zeros<Arc>(std::reduce(ends_.begin(), ends_.end()));
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), std::uint64_t{0});
    const std::uint64_t row_mask = (std::uint64_t{1} << row_bits_) - 1;
    scatter_arcs(list, take_slot,
                 [&, row_mask, arcs = arcs_.data(), first = held_.first, bits = source_bits_](
                     Edge arc, [[maybe_unused]] std::size_t edge, std::uint64_t slot) {
                   __builtin_prefetch(reinterpret_cast<const char*>(arcs + slot) + 64, 1);
                   arcs[slot].key = ((arc.target - first) & row_mask) << bits | arc.source;
                   if constexpr (Arc::weighted) arcs[slot].weight = list.weights[edge];
                 });
  }

  void append(std::span<Arc> sorted, std::uint64_t first_row, Rows& rows) const {
    const int source_bits = source_bits_;
    std::uint64_t kept = rows.sources.size();
    rows.sources.resize(kept + sorted.size());
    for (std::size_t first = 0, last = 0; first < sorted.size(); first = last) {
      const std::uint64_t key = sorted[first].key;
      while (++last < sorted.size() && sorted[last].key == key) continue;
      const double weight = total_weight(sorted.subspan(first, last - first));
      const std::uint64_t row = first_row + (key >> source_bits);
      const Agent source = key & ((std::uint64_t{1} << source_bits) - 1);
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

  Interval held_;
  int source_bits_;
  int row_bits_;  // a bucket has 2^row_bits rows
  std::vector<Arc> arcs_;
  std::vector<std::uint64_t> ends_;  // of the buckets
};

// Writes the numbers of the set bits, and may write over a few more places.
Agent* list_bits(std::uint64_t word, Agent first, Agent* next) {
  constexpr std::size_t at_once = 6;  // a loop that stops at the last bit is hard to predict
  constexpr std::uint64_t last_bit = std::uint64_t{1} << 63;  // spares a test for 0
  Agent* const end = next + std::popcount(word);
  do {
    for (std::size_t i = 0; i < at_once; ++i, word &= word - 1)
      *next++ = first + std::countr_zero(word | last_bit);
  } while (next < end);
  return end;
}

Rows rows_from_matrix(EdgeList list, std::uint64_t most_arcs) {
  const Agent agents = list.agents;
  LinkMatrix matrix(agents, list.directed);
  for (const Edge edge : list.edges) matrix.insert(edge);
  list = {};
  Rows rows{.starts = std::vector<std::uint64_t>(agents + 1),
            .sources = big_zeros<Agent>(std::min(most_arcs, std::uint64_t{agents} * agents) + 8)};
  dispatch([&] {
    Agent* next = rows.sources.data();
    for (Agent agent = 0; agent < agents; ++agent) {
      if (matrix.contains({agent, agent})) {
        matrix.erase({agent, agent});
        rows.loops.resize(agents);
        rows.loops[agent] = 1;
      }
      for (Agent first = 0; const std::uint64_t word : matrix.row(agent)) {
        next = list_bits(word, first, next);
        first += 64;
      }
      rows.starts[agent + 1] = next - rows.sources.data();
    }
  });
  rows.sources.resize(rows.starts.back());
  return rows;
}

}  // namespace

Rows build_rows(EdgeList list, Interval held) {
  const std::uint64_t arcs = list.edges.size() * (list.directed ? 1 : 2);
  if (list.weights.empty() && held.size() == list.agents && LinkMatrix::suits(list.agents, arcs)) {
    return rows_from_matrix(std::move(list), arcs);
  }
  const int row_bits =
      bits_below(held.size() / (std::min(arcs / arcs_in_cache, most_buckets) + 1) + 1);
  if (!list.weights.empty())
    return RowBuilder<WeightedArc>(std::move(list), held, row_bits).finish();
  if (row_bits + bits_below(list.agents) <= 32) {
    return RowBuilder<PlainArc<std::uint32_t>>(std::move(list), held, row_bits).finish();
  }
  return RowBuilder<PlainArc<std::uint64_t>>(std::move(list), held, row_bits).finish();
}

Network build_network(EdgeList list, Interval held) {
  const Agent agents = list.agents;
  const bool directed = list.directed;
  return {agents, directed, held, build_rows(std::move(list), held)};
}

Network build_network(EdgeList list) {
  const Interval all{0, list.agents};
  return build_network(std::move(list), all);
}

}  // namespace credence

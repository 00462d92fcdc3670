// From edges in any order to sorted rows.
#include <algorithm>
#include <numeric>

#include "network/network.hpp"

namespace credence {
namespace {

// Calls visit(row, source, edge) for each arc into a held agent, loops included.
template <class Visit>
void for_each_arc(const EdgeList& list, Block held, Visit visit) {
  for (std::size_t e = 0; e < list.edges.size(); ++e) {
    const auto [source, target] = list.edges[e];
    if (held.contains(target)) visit(target - held.first, source, e);
    if (!list.directed && source != target && held.contains(source)) {
      visit(source - held.first, target, e);
    }
  }
}

Rows group_by_target(const EdgeList& list, Block held) {
  Rows rows;
  rows.starts.assign(held.size() + 2, 0);
  for_each_arc(list, held, [&](std::size_t row, Agent, std::size_t) { ++rows.starts[row + 2]; });
  std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
  rows.sources.resize(rows.starts.back());
  rows.weights.resize(list.weights.empty() ? 0 : rows.sources.size());
  for_each_arc(list, held, [&](std::size_t row, Agent source, std::size_t edge) {
    const std::uint64_t slot = rows.starts[row + 1]++;
    rows.sources[slot] = source;
    if (!list.weights.empty()) rows.weights[slot] = list.weights[edge];
  });
  rows.starts.pop_back();
  return rows;
}

// Sorting by weight too makes the sum of repeats independent of the order of a file's lines.
void sort_and_merge(Rows& rows, Block held) {
  const bool weighted = !rows.weights.empty();
  std::vector<std::pair<Agent, double>> row;
  std::uint64_t kept = 0;
  for (std::size_t r = 0; r < held.size(); ++r) {
    row.clear();
    for (std::uint64_t slot = rows.starts[r]; slot < rows.starts[r + 1]; ++slot) {
      row.emplace_back(rows.sources[slot], weighted ? rows.weights[slot] : 1);
    }
    std::ranges::sort(row);
    rows.starts[r] = kept;
    for (const auto& [source, weight] : row) {
      if (source == held.first + r) {
        rows.loops.resize(held.size());
        rows.loops[r] = weighted ? rows.loops[r] + weight : 1;
      } else if (kept > rows.starts[r] && rows.sources[kept - 1] == source) {
        if (weighted) rows.weights[kept - 1] += weight;
      } else {
        if (weighted) rows.weights[kept] = weight;
        rows.sources[kept++] = source;
      }
    }
  }
  rows.starts.back() = kept;
  rows.sources.resize(kept);
  rows.weights.resize(weighted ? kept : 0);
}

}  // namespace

Network build_network(EdgeList list, Block held) {
  Rows rows = group_by_target(list, held);
  list.edges = std::vector<Edge>();
  sort_and_merge(rows, held);
  return {list.agents, list.directed, held, std::move(rows)};
}

Network build_network(EdgeList list) {
  const Block all{0, list.agents};
  return build_network(std::move(list), all);
}

}  // namespace credence

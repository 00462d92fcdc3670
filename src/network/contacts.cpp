#include "network/contacts.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <limits>

#include "network/id_index.hpp"
#include "network/names.hpp"

namespace credence {
namespace {

std::uint64_t sort_key(Edge arc) { return std::uint64_t{arc.target} << 32 | arc.source; }

// Sorts arcs by target and source, and equal ones by weight: so their sum does not depend on the
// order of a file's lines.
void sort_arcs(std::span<Edge> arcs, std::span<double> weights) {
  if (weights.empty()) {
    boost::sort::pdqsort_branchless(arcs.begin(), arcs.end(),
                                    [](Edge a, Edge b) { return sort_key(a) < sort_key(b); });
    return;
  }
  std::vector<std::pair<std::uint64_t, double>> pairs(arcs.size());
  for (std::size_t i = 0; i < arcs.size(); ++i) pairs[i] = {sort_key(arcs[i]), weights[i]};
  boost::sort::pdqsort(pairs.begin(), pairs.end());
  for (std::size_t i = 0; const auto& [key, weight] : pairs) {
    arcs[i] = {.source = Agent(key), .target = Agent(key >> 32)};
    weights[i++] = weight;
  }
}

}  // namespace

double Timing::step_of(double time) const {
  // A time like 0.3 starts a window of 0.1, though in binary it falls just short.
  const bool exact =
      time == std::trunc(time) && earliest == std::trunc(earliest) && window == std::trunc(window);
  constexpr double rounding = 2 * std::numeric_limits<double>::epsilon();
  const double slack = exact ? 0 : rounding * (std::abs(time) + std::abs(earliest));
  return std::floor((time - earliest + std::min(slack, window / 2)) / window) + 1;
}

ContactRecord::ContactRecord(const EdgeList& list, std::vector<double> times, const Timing& timing)
    : agents_(list.agents),
      steps_(timing.step_of(timing.latest)),
      directed_(list.directed),
      repeats_(timing.repeats) {
  // Each time makes way for its step's place among the busy ones, so empty steps cost nothing.
  IdIndex<std::int64_t> seen;
  for (double& time : times) time = seen.add(std::int64_t(timing.step_of(time)));
  std::vector<Agent> places;
  busy_ = order_integers(seen.ids(), places);
  for (double& time : times) time = places[std::size_t(time)];
  group_by_step(list, times);
  merge_repeats();
}

void ContactRecord::group_by_step(const EdgeList& list, std::span<const double> places) {
  const auto for_each_arc = [&](auto visit) {
    for (std::size_t e = 0; e < list.edges.size(); ++e) {
      const auto [source, target] = list.edges[e];
      visit(std::size_t(places[e]), Edge{source, target}, e);
      if (!list.directed && source != target)
        visit(std::size_t(places[e]), Edge{target, source}, e);
    }
  };
  starts_.assign(busy_.size() + 1, 0);
  for_each_arc([&](std::size_t place, Edge, std::size_t) { ++starts_[place + 1]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  arcs_ = big_zeros<Edge>(starts_.back());
  weights_ = big_zeros<double>(list.weights.empty() ? 0 : starts_.back());
  std::vector<std::uint64_t> next = starts_;
  for_each_arc([&](std::size_t place, Edge arc, std::size_t edge) {
    if (weighted()) weights_[next[place]] = list.weights[edge];
    arcs_[next[place]++] = arc;
  });
}

void ContactRecord::merge_repeats() {
  std::uint64_t kept = 0;
  for (std::size_t place = 0; place < busy_.size(); ++place) {
    const std::uint64_t first = starts_[place], count = starts_[place + 1] - first;
    sort_arcs(std::span(arcs_).subspan(first, count),
              weighted() ? std::span(weights_).subspan(first, count) : std::span<double>());
    starts_[place] = kept;
    for (std::uint64_t i = first; i < first + count; ++i) {
      const bool repeat = i > first && arcs_[i] == arcs_[kept - 1];
      if (!repeat) arcs_[kept++] = arcs_[i];
      if (weighted()) weights_[kept - 1] = weights_[i] + (repeat ? weights_[kept - 1] : 0);
    }
  }
  starts_.back() = kept;
  arcs_.resize(kept);
  if (weighted()) weights_.resize(kept);
  if (std::ranges::adjacent_find(weights_, std::not_equal_to()) == weights_.end())
    weights_ = std::vector<double>();
}

ContactRecord::Step ContactRecord::at(std::uint64_t step) const {
  const auto played = std::int64_t(repeats_ ? (step - 1) % steps_ + 1 : step);
  const auto found = std::ranges::lower_bound(busy_, played);
  if (found == busy_.end() || *found != played) return {};
  const std::size_t place = found - busy_.begin();
  const std::uint64_t first = starts_[place], count = starts_[place + 1] - first;
  return {std::span(arcs_).subspan(first, count),
          weighted() ? std::span(weights_).subspan(first, count) : std::span<const double>()};
}

Network ContactRecord::network_at(std::uint64_t step) const {
  const auto [arcs, weights] = step == 0 ? Step() : at(step);
  Rows rows;
  rows.starts.resize(std::size_t{agents_} + 1);
  rows.sources.reserve(arcs.size());
  for (std::size_t i = 0; i < arcs.size(); ++i) {
    const auto [source, target] = arcs[i];
    if (source == target) {
      rows.loops.resize(agents_);
      rows.loops[target] = weighted() ? weights[i] : 1;
      continue;
    }
    ++rows.starts[target + 1];
    rows.sources.push_back(source);
    if (weighted()) rows.weights.push_back(weights[i]);
  }
  std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
  Network network(agents_, directed_, {0, agents_}, std::move(rows));
  if (weighted()) network.mark_weighted();
  return network;
}

// The spells that are open and the arcs of the next step are in the same order.
void ContactRecord::for_each_spell(const std::function<void(const Spell&)>& visit) const {
  std::vector<Spell> open, next;
  for (const std::int64_t step : busy_) {
    const auto [arcs, weights] = at(step);
    auto earlier = open.begin();
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      if (!directed_ && arcs[i].source > arcs[i].target) continue;
      Spell& spell = next.emplace_back(Spell{arcs[i], weighted() ? weights[i] : 1, step, step});
      while (earlier != open.end() && sort_key(earlier->edge) < sort_key(spell.edge))
        visit(*earlier++);
      const bool goes_on = earlier != open.end() && earlier->edge == spell.edge &&
                           earlier->weight == spell.weight && earlier->until + 1 == step;
      if (goes_on) spell.from = (earlier++)->from;
    }
    std::for_each(earlier, open.end(), std::cref(visit));
    open.swap(next);
    next.clear();
  }
  std::ranges::for_each(open, std::cref(visit));
}

}  // namespace credence

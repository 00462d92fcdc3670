// A hash set of edges, for the generators and the shuffle, which must not make an edge twice.
//
// It is one flat array with linear probing. std::unordered_set allocates for every edge, which
// takes several times the time and memory.
#pragma once

#include "core/big_vector.hpp"
#include "network/network.hpp"

namespace credence {

class EdgeSet {
 public:
  /// It must never hold more than `most` edges, nor a loop.
  EdgeSet(std::uint64_t most, bool directed)
      : slots_(most < cached ? 8 * most + 1 : 2 * most, vacant), directed_(directed) {}

  bool contains(Edge edge) const { return slots_[find(key(edge))] != vacant; }

  void prefetch(Edge edge) const { __builtin_prefetch(&slots_[home(key(edge))]); }

  /// False if it was there already.
  bool insert(Edge edge) {
    std::uint64_t& slot = slots_[find(key(edge))];
    const bool added = slot == vacant;
    slot = key(edge);
    return added;
  }

  /// The edge must be there. Later entries move up, so that no search stops short of them.
  void erase(Edge edge) {
    std::size_t gap = find(key(edge));
    for (std::size_t at = next(gap); slots_[at] != vacant; at = next(at)) {
      if (steps(home(slots_[at]), at) < steps(gap, at)) continue;
      slots_[gap] = slots_[at];
      gap = at;
    }
    slots_[gap] = vacant;
  }

 private:
  static constexpr std::uint64_t vacant = 0;
  // A set this small stays in cache, and is quickest when collisions are rare.
  static constexpr std::uint64_t cached = 1 << 16;

  std::uint64_t key(Edge edge) const {
    const std::uint64_t forward = std::uint64_t{edge.source} << 32 | edge.target;
    const std::uint64_t backward = std::uint64_t{edge.target} << 32 | edge.source;
    return directed_ ? forward : std::min(forward, backward);
  }

  std::size_t home(std::uint64_t key) const {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    key *= golden;
    return __uint128_t{(key ^ key >> 32) * golden} * slots_.size() >> 64;
  }

  std::size_t next(std::size_t at) const { return at + 1 == slots_.size() ? 0 : at + 1; }
  std::size_t steps(std::size_t from, std::size_t to) const {
    return to - from + (to < from ? slots_.size() : 0);
  }

  std::size_t find(std::uint64_t key) const {
    std::size_t at = home(key);
    while (slots_[at] != vacant && slots_[at] != key) at = next(at);
    return at;
  }

  BigVector<std::uint64_t> slots_;
  bool directed_;
};

}  // namespace credence

// A set of edges, for the generators and the shuffle, which must not make an edge twice.
//
// It is a matrix of bits where that suits, and else one flat array with linear probing.
// std::unordered_set allocates for every edge, which takes several times the time and memory.
#pragma once

#include <optional>

#include "core/big_vector.hpp"
#include "network/link_matrix.hpp"

namespace credence {

class EdgeSet {
 public:
  /// It must never hold more than `most` edges, nor a loop.
  EdgeSet(Agent agents, std::uint64_t most, bool directed) : directed_(directed) {
    if (LinkMatrix::suits(agents, 2 * most)) {
      matrix_.emplace(agents, directed);
    } else {
      slots_.assign(most < cached ? 8 * most + 1 : 2 * most, vacant);
    }
  }

  bool contains(Edge edge) const {
    return matrix_ ? matrix_->contains(edge) : slots_[find(key(edge))] != vacant;
  }

  void prefetch(Edge edge) const {
    if (!matrix_) __builtin_prefetch(&slots_[home(key(edge))]);
  }

  /// False if it was there already.
  bool insert(Edge edge) {
    if (matrix_) {
      const bool added = !matrix_->contains(edge);
      matrix_->insert(edge);
      return added;
    }
    std::uint64_t& slot = slots_[find(key(edge))];
    const bool added = slot == vacant;
    slot = key(edge);
    return added;
  }

  /// The edge must be there. Later entries move up, so that no search stops short of them.
  void erase(Edge edge) {
    if (matrix_) return matrix_->erase(edge);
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

  std::optional<LinkMatrix> matrix_;
  BigVector<std::uint64_t> slots_;
  bool directed_;
};

}  // namespace credence

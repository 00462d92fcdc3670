// A bit for each pair of agents: the quickest set of arcs for a small or a dense network.
#pragma once

#include "network/network.hpp"

namespace credence {

class LinkMatrix {
 public:
  /// Whether it takes no more memory than a list of so many arcs, or next to none.
  static bool suits(Agent agents, std::uint64_t arcs) {
    return agents * words_for(agents) <= std::max<std::uint64_t>(arcs, 512);
  }

  LinkMatrix(Agent agents, bool directed)
      : width_(words_for(agents)), directed_(directed), words_(agents * words_for(agents)) {}

  bool contains(Edge edge) const { return (words_[place(edge)] & bit(edge)) != 0; }

  void insert(Edge edge) {
    words_[place(edge)] |= bit(edge);
    if (!directed_) words_[place(reversed(edge))] |= bit(reversed(edge));
  }

  void erase(Edge edge) {
    words_[place(edge)] &= ~bit(edge);
    if (!directed_) words_[place(reversed(edge))] &= ~bit(reversed(edge));
  }

  /// Bit b of word w is set if agent 64 w + b is a source.
  std::span<const std::uint64_t> row(Agent target) const {
    return {words_.data() + std::size_t{target} * width_, width_};
  }

 private:
  static std::uint64_t words_for(Agent agents) { return (std::uint64_t{agents} + 63) / 64; }
  static Edge reversed(Edge edge) { return {edge.target, edge.source}; }
  static std::uint64_t bit(Edge edge) { return std::uint64_t{1} << edge.source % 64; }
  std::size_t place(Edge edge) const {
    return std::size_t{edge.target} * width_ + edge.source / 64;
  }

  std::uint32_t width_;  // of another type than the words, so that no store can change it
  bool directed_;
  std::vector<std::uint64_t> words_;
};

}  // namespace credence

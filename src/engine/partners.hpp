// Who meets whom, under `social.schedule = "pairs"`.
//
// A meeting has 64 random bits, read as a fraction. Times the number of agents, its whole part is
// the agent, and what is left over picks the source. The classes here give the same answers, each
// for the networks that it is fastest on. Rows are in agent order, so an agent's number is its row.
#pragma once

#include "engine/layout.hpp"

namespace credence {

struct Meeting {
  std::size_t lane;
  /// Their cells in lane 0. An agent without a source meets itself.
  std::size_t agent, source;
  /// The source listens to the agent too.
  bool is_mutual;
};

/// The whole part of `fraction` × `count`. The rest stays in `fraction`.
inline std::uint64_t take_below(std::uint64_t count, std::uint64_t& fraction) {
  const auto whole = static_cast<std::uint64_t>(static_cast<__uint128_t>(fraction) * count >> 64);
  asm("" : "+r"(count));  // or GCC makes one product of the two, and passes it through memory
  fraction *= count;
  return whole;
}

/// A complete network of at least two.
struct AnyPartner {
  std::size_t agents, lanes;

  Meeting operator()(std::uint64_t bits, std::size_t lane) const {
    const std::size_t agent = take_below(agents, bits), other = take_below(agents - 1, bits);
    return {lane, agent * lanes, (other + (other >= agent ? 1 : 0)) * lanes, true};
  }
};

/// Undirected networks without weights, whose links stay as they are and are all up.
class PlainPartners {
 public:
  explicit PlainPartners(const Layout& layout);

  /// Cheap to copy, and good while the tables last.
  template <bool is_shared>
  auto picker() const {
    return [agents = agents_, rows = rows_.data(), sources = sources_.data()](std::uint64_t bits,
                                                                              std::size_t lane) {
      const Row& row = rows[(is_shared ? 0 : lane * agents) + take_below(agents, bits)];
      return Meeting{lane, row.cell, sources[row.first + take_below(row.count, bits)], true};
    };
  }

  /// Starts to fetch what these meetings will look up, if all replicates share their network.
  /// Unless it is inlined early, GCC drops it for having no effect.
  [[gnu::always_inline]] void prefetch(std::span<const std::uint64_t> bits) const {
    if (rows_.size() != agents_) return;
    for (std::uint64_t fraction : bits) __builtin_prefetch(&rows_[take_below(agents_, fraction)]);
    for (std::uint64_t fraction : bits) {
      const Row& row = rows_[take_below(agents_, fraction)];
      __builtin_prefetch(&sources_[row.first + take_below(row.count, fraction)]);
    }
  }

 private:
  struct Row {
    std::uint64_t first;
    std::uint32_t count, cell;
  };

  std::size_t agents_;
  BigVector<Row> rows_;               // of each replicate in turn, unless they share their network
  BigVector<std::uint32_t> sources_;  // cells of lane 0
};

/// Any links, as they are in this step.
class WiredPartners {
 public:
  /// `wiring` is the whole batch's. `all_mutual` says that each link has an opposite.
  WiredPartners(const Layout& layout, const Inbox::Wiring& wiring, bool all_mutual)
      : layout_(layout), wiring_(wiring), all_mutual_(all_mutual) {}

  Meeting operator()(std::uint64_t bits, std::size_t lane) const;

 private:
  class Slots;

  const Layout& layout_;
  Inbox::Wiring wiring_;
  bool all_mutual_;
};

}  // namespace credence

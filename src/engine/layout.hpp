// How the agents of a batch of replicates, and their links, lie in memory.
//
// A *cell* is one agent of one replicate: cell = row × lanes + lane. Replicates that share a
// network sit side by side, so that an edge is a whole vector load. Otherwise each cell has its own
// sources, in slices of eight cells padded to equal length (sliced ELLPACK).
//
// The cells are fixed. The links start as those of the replicates' networks, and `relink` replaces
// them between passes.
#pragma once

#include <credence/inbox.hpp>

#include "engine/prefetches.hpp"
#include "model/model.hpp"
#include "network/shard.hpp"

namespace credence {

struct Traits;

/// One replicate of one condition. Those of a batch have models of the same shape.
struct Replicate {
  std::uint64_t condition;
  std::uint32_t number;
  std::shared_ptr<const Model> model;
  std::shared_ptr<const Shard> shard;
  Membership membership;
  /// Its place among the replicates that started together, which stays when the batch shrinks.
  std::size_t index = 0;
  std::shared_ptr<const Traits> traits = nullptr;  // for the measures of its network
};

/// The links that reach one agent.
struct Incoming {
  std::span<const Agent> sources;   // ascending
  std::span<const double> weights;  // empty in a network without weights
  double loop;
};

class Layout {
 public:
  /// A network that is split over ranks must be the only replicate.
  explicit Layout(std::vector<Replicate> replicates);
  Layout(const Layout&) = delete;

  const std::vector<Replicate>& replicates() const { return replicates_; }
  /// The first model's stages run for all.
  const Model& model() const { return *replicates_[0].model; }
  const Shard& shard() const { return *replicates_[0].shard; }
  const Ranks& ranks() const { return shard().ranks(); }

  /// 1, or a multiple of 8. Spare lanes repeat the last replicate.
  std::size_t lanes() const { return lanes_; }
  /// Sums over agents read a single replicate as 8 lanes, and merge those afterwards.
  std::size_t sum_lanes() const { return std::max<std::size_t>(lanes_, 8); }
  std::size_t rows() const { return shard().agents().size(); }
  /// A multiple of 8. Those from `real_cells` on are filler.
  std::size_t cells() const { return numbers_.size(); }
  std::size_t real_cells() const { return rows() * lanes_; }
  /// The length of a column of messages, and the place of cell 0 in it.
  std::size_t places() const { return lanes_ == 1 ? shard().places() : cells() + 1; }
  std::size_t first_place() const { return shard().first_place(); }

  const Replicate& replicate(std::size_t lane) const {
    return replicates_[std::min(lane, replicates_.size() - 1)];
  }
  std::size_t lane_of(std::size_t cell) const {
    return lanes_ == 1 ? 0 : std::uint32_t(cell) % std::uint32_t(lanes_);
  }
  const std::uint32_t* numbers() const { return numbers_.data(); }
  const std::uint8_t* groups() const { return groups_.empty() ? nullptr : groups_.data(); }
  AgentId id(std::size_t cell, std::size_t lane) const {
    return {numbers_[cell], replicate(lane).number, groups_.empty() ? 0U : groups_[cell]};
  }

  /// Lays out other networks, one for each lane, and weighs their links. Fields of links keep their
  /// room, so no agent may have more sources than in the shard's network.
  void relink(std::vector<Network> networks);
  /// The same for one cell, whose links keep their slots. Not for replicates that lie side by side.
  void relink(std::size_t cell, const Incoming& links);
  /// The one that a lane's slots were last laid out for.
  const Network& network(std::size_t lane) const { return networks_[lane]; }

  /// For the tile that starts at a cell.
  Inbox::Wiring wiring(std::size_t first) const;
  /// Every agent weighs itself like each of its sources, or else hears nobody.
  bool weighs_equally() const { return weighs_equally_; }
  bool has_deaf() const { return has_deaf_; }
  /// Some agent hears nobody though it has sources.
  bool has_stubborn() const { return has_stubborn_; }
  /// Everyone hears everyone at once, so that one sum serves all.
  bool is_complete() const { return is_complete_; }
  const Prefetches& prefetches() const { return prefetches_; }

  /// Where the links of the slice that starts at `cell` begin in a field of links, or all end.
  std::size_t first_link(std::size_t cell) const;
  /// Calls `visit(link)` for the links of a cell, in the order of their sources.
  template <class Visit>
  void for_each_link(std::size_t cell, Visit visit) const {
    const std::size_t width = wiring_.width, first = first_link(cell) + cell % width;
    const std::size_t links = network(lane_of(cell)).degree(numbers_[cell]) + 1;
    for (std::size_t k = 0; k < links; ++k) visit(first + k * width);
  }

 private:
  using Slice = Inbox::Wiring::Slice;

  /// How many entries of `sources_` a slot takes.
  std::size_t pitch() const { return wiring_.side_by_side ? 1 : Inbox::Wiring::gather_width; }
  std::size_t first_entry(std::size_t cell) const;
  Incoming incoming(std::size_t cell, std::size_t lane) const;
  void name_cells();
  void note_self_weights();
  void lay_out_links();
  void weigh();
  void weigh(std::size_t cell, std::size_t lane, std::size_t sources, double total, double loop);
  void link_everyone();
  void measure_slices();
  void link_slices();
  void fill_slots(std::size_t cell, std::size_t lane, const Incoming& links);

  std::vector<Replicate> replicates_;
  std::size_t lanes_;
  std::vector<Network> networks_;  // by lane
  /// As stated: by cell, or by lane if the agents of each replicate have the same.
  BigVector<double> self_weights_;
  Inbox::Wiring wiring_;
  bool is_everyone_, is_weighted_ = false, from_loops_;
  bool weighs_equally_ = false, has_deaf_ = false, has_stubborn_ = false, is_complete_ = false;
  BigVector<std::uint32_t> numbers_, sources_, planned_prefetches_;
  std::size_t slots_ = 0;
  Prefetches prefetches_;
  std::vector<std::uint8_t> groups_;
  BigVector<Slice> slices_;
  BigVector<double> shares_, own_weights_, other_weights_;
};

}  // namespace credence

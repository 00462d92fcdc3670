// How the agents of a batch of replicates lie in memory.
//
// A *cell* is one agent of one replicate: cell = row × lanes + lane. Replicates that share a
// network sit side by side, so that an edge is a whole vector load. Otherwise each cell has its own
// sources, in slices of eight cells padded to equal length (sliced ELLPACK).
#pragma once

#include <credence/inbox.hpp>

#include "model/model.hpp"
#include "network/shard.hpp"

namespace credence {

/// One replicate of a batch.
struct Member {
  std::uint32_t replicate;
  std::shared_ptr<const Shard> shard;
  std::vector<std::uint8_t> groups;  // from `Groups::assign`
};

class Layout {
 public:
  /// A network that is split over ranks must be the only member.
  Layout(const Model& model, std::vector<Member> members);
  Layout(const Layout&) = delete;

  const std::vector<Member>& members() const { return members_; }
  const Shard& shard() const { return *members_[0].shard; }
  /// 1, or a multiple of 8. Spare lanes repeat the last member.
  std::size_t lanes() const { return lanes_; }
  std::size_t rows() const { return shard().agents().size(); }
  /// A multiple of 8. Those beyond rows × lanes are filler.
  std::size_t cells() const { return numbers_.size(); }
  /// The length of a column of messages, which has the ghosts and `Links::nobody` too.
  std::size_t message_cells() const { return links_.nobody + 1; }

  const Member& member(std::size_t lane) const {
    return members_[std::min(lane, members_.size() - 1)];
  }
  std::size_t lane_of(std::size_t cell) const {
    return lanes_ == 1 ? 0 : std::uint32_t(cell) % std::uint32_t(lanes_);
  }
  /// Whether the batch is too large for the cache of one core.
  bool is_large() const { return cells() > 100'000; }
  const Links& links() const { return links_; }
  const std::uint32_t* numbers() const { return numbers_.data(); }
  const std::uint8_t* groups() const { return groups_.empty() ? nullptr : groups_.data(); }
  AgentId id(std::size_t cell) const {
    return {numbers_[cell], member(lane_of(cell)).replicate, groups_.empty() ? 0U : groups_[cell]};
  }

  /// Collective. Fills in the ghosts' cells of some columns of messages.
  void exchange_halo(Columns messages) const {
    if (shard().ranks().size() == 1 || messages.count == 0) return;
    shard().halo().fetch(messages.data, messages.data + cells(), messages.count, messages.stride);
  }

 private:
  void name_cells();
  void weigh(const SelfWeight& self_weight);
  void link_everyone();
  void link_slices();
  void plan_prefetches();
  void fill_slots(std::size_t cell, std::size_t first, std::size_t pitch);

  std::vector<Member> members_;
  std::size_t lanes_;
  Links links_;
  BigVector<std::uint32_t> numbers_, sources_, foresight_;
  std::vector<std::uint8_t> groups_;
  BigVector<Links::Slice> slices_;
  BigVector<double> shares_, own_weights_, other_weights_;
};

}  // namespace credence

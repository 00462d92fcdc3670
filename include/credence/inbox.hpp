// The messages that reach a tile: each agent's own and its sources', in ascending agent order.
//
// This is the only code that knows how the links lie in memory. It is in a header so that a rule's
// formula is compiled into the loop over them.
#pragma once

#include <credence/agents.hpp>
#include <credence/math.hpp>

namespace credence {

/// The links of a batch, as slices of cells that have equally many *slots*. A slot holds the cell
/// of a source, or of the agent itself. Only the engine needs it.
struct Links {
  static constexpr std::size_t gather_width = 8;

  struct Slice {
    std::uint64_t first_slot;
    std::uint64_t slots;
  };

  /// If so, a slice is one agent in `width` replicates of one network, and a slot names the first
  /// of `width` adjacent cells. If not, a slot names `gather_width` cells one by one.
  bool side_by_side = false;
  std::size_t width = gather_width;
  const Slice* slices = nullptr;
  const std::uint32_t* cells = nullptr;
  /// On a large network, for each slot a distant cell that a later slot will need.
  const std::uint32_t* foresight = nullptr;
  /// Each source's share of what its listener takes from others. Without edge weights the step is
  /// 0, and all slots use the first.
  const double* shares = nullptr;
  std::size_t share_step = 0;
  /// By cell: the weight of its own message, and what multiplies its sources' shares.
  const double* own_weights = nullptr;
  const double* other_weights = nullptr;
  /// A cell whose messages are 0, which fills up short rows.
  std::uint32_t nobody = 0;
  /// Every agent weighs itself like each of its sources, or else listens to nobody.
  bool equal = false;
  bool has_deaf = false;
  /// Everyone hears the same agents.
  bool complete = false;
};

/// One message, as one listener gets it.
struct Message {
  /// The weights of a listener's messages sum to 1.
  double weight;
  /// False for filler, and for others' messages to an agent with a self-weight of 1. Such a message
  /// has weight 0, so only rules that ignore weights need to ask.
  bool heard;
  bool own;

  double operator[](std::size_t channel) const { return columns[channel][cell]; }

  Columns columns;
  std::size_t cell;
};

class Inbox {
 public:
  /// On a complete network, `totals` holds each channel's sum over everyone.
  Inbox(const Agents& agents, std::size_t first, const Links& links, Columns messages,
        Columns totals)
      : agents_(agents), first_(first), links_(&links), messages_(messages), totals_(totals) {}

  /// What each agent sent itself.
  Columns own() const { return messages_.from(first_); }

  /// The sum of each agent's messages, channel by channel. These are the fast way to listen.
  /// Other tiles may share the columns of `sum()`, so only read them.
  Columns sum() const {
    return totals_.count > 0 && !links_->has_deaf ? totals_ : sum(agents_.scratch(messages_.count));
  }
  Columns weighted_sum() const { return weighted_sum(agents_.scratch(messages_.count)); }
  /// Of as many channels as there are columns to put them `into`.
  Columns sum(Columns into) const;
  Columns weighted_sum(Columns into) const;

  /// Takes in the messages one by one, for several agents at once. `body(i, message, totals)`
  /// updates an array of running totals for agent i, which start from `columns` and end up there.
  /// Each agent gets its messages in order. Capture by value, and write to nothing else.
  /// Say that the formula `is_long` if it calls `exp` or `log` several times.
  template <std::size_t count, bool is_long = false, class Body>
  void fold(const std::array<double*, count>& columns, const Body& body) const {
    if (!links_->side_by_side) return fold_lanes<false, is_long>(columns, body);
    if (links_->width > 1) return fold_lanes<true, is_long>(columns, body);
    for (std::size_t i = 0, cell = first_; i < agents_.size(); ++i, ++cell) {
      fold_block<true, 1, false>(*links_, links_->slices[cell], messages_, cell, 0, i, columns,
                                 body);
    }
  }

  /// Calls `body(message)` for each message that agent i hears. Simpler than `fold`, and slower.
  template <class Body>
  void of(std::size_t i, Body body) const {
    const std::size_t lane = i % links_->width, first = first_ + i - lane;
    const Links::Slice slice = links_->slices[first / links_->width];
    for (std::size_t slot = slice.first_slot; slot < slice.first_slot + slice.slots; ++slot) {
      const Message heard = links_->side_by_side
                                ? message<true>(*links_, messages_, slot, first, lane)
                                : message<false>(*links_, messages_, slot, first, lane);
      if (heard.heard) body(heard);
    }
  }

 private:
  /// To the cell `lane` of the slice that starts at cell `first`.
  template <bool side_by_side>
  static Message message(const Links& links, Columns messages, std::size_t slot, std::size_t first,
                         std::size_t lane) {
    const std::size_t entry = side_by_side ? slot : slot * Links::gather_width + lane;
    const std::size_t source = links.cells[entry];
    const bool own = source == (side_by_side ? first : first + lane);
    const double others =
        math::only_if(side_by_side || source != links.nobody, links.other_weights[first + lane]);
    const double share =
        links.shares[side_by_side ? slot * links.share_step
                                  : slot * Links::gather_width * links.share_step + lane];
    const double to_self = math::only_if(own, links.own_weights[first + lane]);
    const double weight = to_self + math::only_if(!own, others * share);
    return {weight, (own ? 1 : others) > 0, own, messages, side_by_side ? source + lane : source};
  }

  // With the totals of a few agents in local arrays, the compiler keeps them in registers.
  template <bool side_by_side, std::size_t lanes, bool is_long, std::size_t count, class Body>
  static void fold_block(const Links& links, Links::Slice slice, Columns messages,
                         std::size_t first, std::size_t offset, std::size_t i,
                         const std::array<double*, count>& columns, const Body& body) {
    double totals[count][lanes];
    for (std::size_t c = 0; c < count; ++c) {
      for (std::size_t lane = 0; lane < lanes; ++lane) totals[c][lane] = columns[c][i + lane];
    }
    for (std::size_t slot = slice.first_slot; slot < slice.first_slot + slice.slots; ++slot) {
      // Left to try that with a long formula, GCC gives up vectorising it.
      if constexpr (is_long) asm("" : "+m"(totals));
      CREDENCE_INDEPENDENT
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        std::array<double, count> own;
        for (std::size_t c = 0; c < count; ++c) own[c] = totals[c][lane];
        body(i + lane, message<side_by_side>(links, messages, slot, first, offset + lane), own);
        for (std::size_t c = 0; c < count; ++c) totals[c][lane] = own[c];
      }
    }
    for (std::size_t c = 0; c < count; ++c) {
      for (std::size_t lane = 0; lane < lanes; ++lane) columns[c][i + lane] = totals[c][lane];
    }
  }

  template <bool side_by_side, bool is_long, std::size_t count, class Body>
  void fold_lanes(const std::array<double*, count>& columns, const Body& body) const {
    constexpr std::size_t lanes = Links::gather_width;
    dispatch([&] {
      const Body local = body;
      const Links links = *links_;
      const Columns messages = messages_;
      const std::size_t width = side_by_side ? links.width : lanes, first = first_,
                        size = agents_.size();
      const Links::Slice* slice = links.slices + first / width;
      for (std::size_t at = 0; at < size; at += width, ++slice) {
        for (std::size_t offset = 0; offset < width; offset += lanes) {
          fold_block<side_by_side, lanes, is_long>(links, *slice, messages, first + at, offset,
                                                   at + offset, columns, local);
        }
      }
    });
  }

  Columns add_up(Columns into, bool scaled) const;

  Agents agents_;
  std::size_t first_;
  const Links* links_;
  Columns messages_;
  Columns totals_;
};

}  // namespace credence

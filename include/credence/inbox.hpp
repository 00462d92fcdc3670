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
  /// Each source's share of what its listener takes from others. Null without edge weights.
  const double* shares = nullptr;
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
  Columns sum() const { return sum(agents_.scratch(messages_.count)); }
  Columns weighted_sum() const { return weighted_sum(agents_.scratch(messages_.count)); }
  /// Of as many channels as there are columns to put them `into`.
  Columns sum(Columns into) const;
  Columns weighted_sum(Columns into) const;

  /// Calls `body(i, message)` for each message to each agent i, for several agents at once. Each
  /// agent gets its messages in order. Capture by value, and write only to element i of a column.
  template <class Body>
  void each(const Body& body) const {
    const auto loop = [&]<bool side_by_side>() {
      dispatch([body, links = *links_, messages = messages_, first = first_, n = agents_.size()] {
        for (std::size_t at = 0; at < n; at += links.width) {
          visit<side_by_side>(links, messages, first + at, 0, links.width,
                              [&](std::size_t lane, const Message& m) { body(at + lane, m); });
        }
      });
    };
    links_->side_by_side ? loop.template operator()<true>() : loop.template operator()<false>();
  }

  /// Calls `body(message)` for each message that agent i hears. Simpler than `each`, and slower.
  template <class Body>
  void of(std::size_t i, Body body) const {
    const std::size_t lane = i % links_->width;
    const auto visitor = [&](std::size_t, const Message& message) {
      if (message.heard) body(message);
    };
    links_->side_by_side
        ? visit<true>(*links_, messages_, first_ + i - lane, lane, lane + 1, visitor)
        : visit<false>(*links_, messages_, first_ + i - lane, lane, lane + 1, visitor);
  }

 private:
  template <bool side_by_side, class Visitor>
  static void visit(const Links& links, Columns messages, std::size_t first, std::size_t from,
                    std::size_t to, const Visitor& visitor) {
    static constexpr std::array<double, Links::gather_width> ones{1, 1, 1, 1, 1, 1, 1, 1};
    constexpr std::size_t pitch = side_by_side ? 1 : Links::gather_width;
    const Links::Slice slice = links.slices[first / links.width];
    for (std::size_t slot = slice.first_slot; slot < slice.first_slot + slice.slots; ++slot) {
      const std::uint32_t* cells = links.cells + slot * pitch;
      const double* shares = links.shares == nullptr ? ones.data() : links.shares + slot * pitch;
      const std::size_t row = cells[0];
      const double row_share = shares[0];
      CREDENCE_INDEPENDENT
      for (std::size_t lane = from; lane < to; ++lane) {
        const std::size_t cell = side_by_side ? row + lane : cells[lane];
        const bool own = side_by_side ? row == first : cell == first + lane;
        const double to_self = links.own_weights[first + lane];
        const double to_all = links.other_weights[first + lane];
        const double to_others = side_by_side || cell != links.nobody ? to_all : 0;
        const double to_source = to_others * (side_by_side ? row_share : shares[lane]);
        const bool heard = (own ? 1 : to_others) > 0;
        visitor(lane, Message{own ? to_self : to_source, heard, own, messages, cell});
      }
    }
  }

  Columns add_up(Columns into, const double* scales) const;

  Agents agents_;
  std::size_t first_;
  const Links* links_;
  Columns messages_;
  Columns totals_;
};

}  // namespace credence

// The messages that reach a tile: each agent's own and its sources', in ascending agent order.
//
// The loop over them is in this header so that a rule's formula is compiled into it.
#pragma once

#include <credence/agents.hpp>
#include <credence/math.hpp>
#include <optional>

namespace credence {

/// One message, as one listener gets it.
struct Message {
  /// The weights of a listener's messages sum to 1.
  double weight;
  /// False for filler, for a link that is down, and for others' messages to an agent with a
  /// self-weight of 1. Such a message has weight 0, so only rules that ignore weights need to ask.
  bool heard;
  bool own;
  /// Its place in the columns of a field of links. The agent's own message has one too.
  std::size_t link;
  /// Its place in `columns`, which is that of its sender. See `Inbox::sender`.
  std::size_t source;
  Columns columns;

  double operator[](std::size_t channel) const { return columns[channel][source]; }
};

/// Weights that a stage has worked out for this step, in place of the network's.
struct Weighing {
  /// Of links: each source's share of what its listener takes from others.
  Field shares;
  /// Of agents, two columns: the weight of the own message, and what multiplies the shares.
  Field totals;
};

class Inbox {
 public:
  /// The tile's links, as slices of agents that have equally many *slots*. A slot holds the place
  /// of a source, or of the agent itself.
  struct Wiring {
    static constexpr std::size_t gather_width = 8;

    struct Slice {
      std::uint64_t first_slot;
      std::uint64_t slots;
    };

    /// If so, a slice is one agent in `width` replicates of one network, and a slot names the first
    /// of `width` adjacent places. If not, a slot names `gather_width` places one by one.
    bool side_by_side = false;
    std::size_t width = gather_width;
    const Slice* slices = nullptr;
    const std::uint32_t* sources = nullptr;
    /// The places of the tile's first agent, and of a filler whose messages are 0.
    std::size_t first_own = 0, nobody = 0;
    /// As in `Weighing`. Slots count from `first_shared_slot`, and are `share_step` apart.
    const double* shares = nullptr;
    std::size_t first_shared_slot = 0, share_step = 0;
    bool shares_by_lane = true;
    const double* own_weights = nullptr;
    const double* other_weights = nullptr;
  };

  /// What the tile's agents hear of a field that the stage has said it hears.
  Inbox(const Agents& agents, Field heard, std::optional<Weighing> weighing = {});

  /// The same messages, cut down to some of their channels.
  Inbox channels(std::size_t first, std::size_t count) const;

  /// What each agent sent itself.
  Columns own() const { return messages_.from(wiring_.first_own); }
  /// The number of the agent who sent a message that was heard.
  std::uint32_t sender(const Message& message) const;
  const Wiring& wiring() const { return wiring_; }

  /// The sum of each agent's messages, channel by channel. These are the fast way to listen.
  /// Other tiles may share the columns of `sum()`, so only read them.
  Columns sum() const;
  Columns weighted_sum() const { return weighted_sum(agents_.scratch(messages_.count)); }
  /// Of as many channels as there are columns to put them `into`.
  Columns sum(Columns into) const;
  Columns weighted_sum(Columns into) const;

  /// Takes in the messages one by one, for several agents at once. `body(i, message, totals)`
  /// updates an array of running totals for agent i, which start from `columns` and end up there.
  /// Each agent gets its messages in order. Capture by value, and write to nothing else but the
  /// message's own link. Say that the formula `is_long` if it divides, or calls `exp` or `log`.
  template <std::size_t count, bool is_long = false, class Body>
  void fold(const std::array<double*, count>& columns, const Body& body) const {
    if (wiring_.width == 1) return fold_singly(columns, body);
    if (!wiring_.side_by_side) return fold_slices<Form::gathered, is_long>(columns, body);
    if (wiring_.shares_by_lane) return fold_slices<Form::own_shares, is_long>(columns, body);
    fold_slices<Form::common_shares, is_long>(columns, body);
  }

  /// Calls `body(message)` for each message that agent i hears. Simpler than `fold`, and slower.
  template <class Body>
  void of(std::size_t i, Body body) const {
    const std::size_t lane = i % wiring_.width;
    const auto [first_slot, slots] = wiring_.slices[i / wiring_.width];
    for (std::size_t slot = first_slot; slot < first_slot + slots; ++slot) {
      const Message heard = any_message(slot, i - lane, lane);
      if (heard.heard) body(heard);
    }
  }

 private:
  /// Gathered, or side by side with or without a share for each replicate.
  enum class Form { gathered, own_shares, common_shares };

  /// To agent `lane` of the slice that starts at agent `first` of the tile.
  template <Form form>
  static Message message(const Wiring& wiring, Columns messages, std::size_t slot,
                         std::size_t first, std::size_t lane) {
    constexpr bool gathered = form == Form::gathered;
    const std::size_t named = wiring.sources[gathered ? slot * Wiring::gather_width + lane : slot];
    const bool own = named == wiring.first_own + first + (gathered ? lane : 0);
    const std::size_t first_share = (slot - wiring.first_shared_slot) * wiring.share_step;
    const double share = wiring.shares[first_share + (form == Form::common_shares ? 0 : lane)];
    const double of_source = math::only_if(!gathered || named != wiring.nobody,
                                           wiring.other_weights[first + lane] * share);
    const double weight = math::select(own, wiring.own_weights[first + lane], of_source);
    const std::size_t link = (slot - wiring.slices->first_slot) * wiring.width + lane;
    const bool heard = math::select(own, 1, of_source) > 0;
    return {weight, heard, own, link, gathered ? named : named + lane, messages};
  }

  Message any_message(std::size_t slot, std::size_t first, std::size_t lane) const {
    if (!wiring_.side_by_side)
      return message<Form::gathered>(wiring_, messages_, slot, first, lane);
    return wiring_.shares_by_lane
               ? message<Form::own_shares>(wiring_, messages_, slot, first, lane)
               : message<Form::common_shares>(wiring_, messages_, slot, first, lane);
  }

  template <std::size_t count, class Totals, class Body>
  static void take_in(const Totals& totals, std::size_t place, std::size_t i,
                      const Message& message, const Body& body) {
    std::array<double, count> own;
    for (std::size_t c = 0; c < count; ++c) own[c] = totals[c][place];
    body(i, message, own);
    for (std::size_t c = 0; c < count; ++c) totals[c][place] = own[c];
  }

  template <std::size_t count, class Body>
  void fold_singly(const std::array<double*, count>& columns, const Body& body) const {
    for (std::size_t i = 0; i < agents_.size(); ++i) {
      const auto [first_slot, slots] = wiring_.slices[i];
      for (std::size_t slot = first_slot; slot < first_slot + slots; ++slot) {
        take_in<count>(columns, i, i, any_message(slot, i, 0), body);
      }
    }
  }

  // A short formula keeps the totals of a few agents in local arrays, and so in registers.
  template <Form form, std::size_t count, class Body>
  static void fold_short(const Wiring& wiring, Wiring::Slice slice, Columns messages,
                         std::size_t first, const std::array<double*, count>& columns,
                         const Body& body) {
    constexpr std::size_t lanes = Wiring::gather_width;
    for (std::size_t at = 0; at < (form == Form::gathered ? lanes : wiring.width); at += lanes) {
      std::array<std::array<double, lanes>, count> totals;
      for (std::size_t c = 0; c < count; ++c) {
        for (std::size_t k = 0; k < lanes; ++k) totals[c][k] = columns[c][first + at + k];
      }
      for (std::size_t slot = slice.first_slot; slot < slice.first_slot + slice.slots; ++slot) {
        CREDENCE_INDEPENDENT
        for (std::size_t k = 0; k < lanes; ++k) {
          take_in<count>(totals.data(), k, first + at + k,
                         message<form>(wiring, messages, slot, first, at + k), body);
        }
      }
      for (std::size_t c = 0; c < count; ++c) {
        for (std::size_t k = 0; k < lanes; ++k) columns[c][first + at + k] = totals[c][k];
      }
    }
  }

  // A long one would wait for its own last result, so it goes across the whole slice first.
  template <Form form, std::size_t count, class Body>
  static void fold_long(const Wiring& wiring, Wiring::Slice slice, Columns messages,
                        std::size_t first, const std::array<double*, count>& columns,
                        const Body& body) {
    for (std::size_t slot = slice.first_slot; slot < slice.first_slot + slice.slots; ++slot) {
      CREDENCE_INDEPENDENT
      for (std::size_t lane = 0; lane < wiring.width; ++lane) {
        take_in<count>(columns, first + lane, first + lane,
                       message<form>(wiring, messages, slot, first, lane), body);
      }
    }
  }

  template <Form form, bool is_long, std::size_t count, class Body>
  void fold_slices(const std::array<double*, count>& columns, const Body& body) const {
    dispatch([&] {
      // Local copies, which no store can change.
      const Body formula = body;
      const Wiring wiring = wiring_;
      const Columns messages = messages_;
      const std::array<double*, count> totals = columns;
      const Wiring::Slice* slice = wiring.slices;
      for (std::size_t first = 0, size = agents_.size(); first < size; first += wiring.width) {
        if constexpr (is_long) fold_long<form>(wiring, *slice++, messages, first, totals, formula);
        if constexpr (!is_long)
          fold_short<form>(wiring, *slice++, messages, first, totals, formula);
      }
    });
  }

  /// Of all agents' messages, on a complete network.
  Columns totals() const;

  Agents agents_;
  Field heard_;
  std::size_t first_channel_ = 0;
  bool is_reweighed_;
  Wiring wiring_;
  Columns messages_;
};

}  // namespace credence

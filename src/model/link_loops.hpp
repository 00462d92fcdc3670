// The loops over a tile's links that run at every step, written for vectors by hand.
//
// `Inbox::fold` could say the same, and takes up to four times as long. Like it, these take each
// agent's messages in order, so that their results do not depend on the layout.
#pragma once

#include <credence/inbox.hpp>
#include <span>

namespace credence {

/// Adds up the values of the messages that are heard. A weight of 0 hides even an infinite one.
struct HeardSum {
  const double* values;
  /// They lie by link, and not by the place of their sender.
  bool by_link = false;
  bool weighted;
  double* sums;
};

/// The least of the heard messages' values if `sign` is 1, and the most if it is -1. NaN spreads.
struct HeardExtreme {
  const double* by_link;
  double sign;
  double* extremes;
};

/// Makes the values of the messages that are not heard infinite, so that they sort to the end.
struct HeardCount {
  double* by_link;
  double* counts;
  /// NaN if a value that is heard is, and otherwise 0.
  double* flaws;
};

/// Keeps the shares of the links whose source `speaks`, and gives the others 0.
struct SpeakersShares {
  const double* speaks;
  double* shares;
  /// By listener: the sum of the shares that are left, and their number.
  double *left, *counts;
};

/// Adds up and counts the messages whose links have the bit `now` in their `fates`.
struct UpSum {
  const double* values;
  const std::uint64_t* fates;
  std::uint64_t now;
  double *sums, *counts;
};

/// A factor on all weights that trust multiplies. It cancels, and keeps their sum from underflow.
inline constexpr double trust_scale = 0x1p300;

/// Writes the columns of a `Weighing`. `shares` may be the column of `trust`.
struct TrustWeights {
  const double* trust;
  double most_trust;
  /// The trust multiplies the weights, which then sum to 1 again. Otherwise it takes their place.
  bool rescales;
  double *shares, *own_weights, *other_weights;
  /// An agent's last trust that is out of range, or 0.
  double* flaws;
};

/// Writes out each message's weight times `trust_scale`, and -1 if it is not heard.
struct LinkWeights {
  /// Each agent weighs all that it hears alike, so those weights are given as 1.
  bool are_equal;
  double* by_link;
};

/// Gives the links that are heard their new values.
struct LinkUpdate {
  const double *if_heard, *otherwise;
  double* by_link;
  /// An agent's last new value that is not finite, or 0.
  double* flaws;
};

void over_links(const Inbox& inbox, std::size_t agents, const HeardSum& job);
void over_links(const Inbox& inbox, std::size_t agents, const HeardExtreme& job);
void over_links(const Inbox& inbox, std::size_t agents, const HeardCount& job);
void over_links(const Inbox& inbox, std::size_t agents, const SpeakersShares& job);
void over_links(const Inbox& inbox, std::size_t agents, const UpSum& job);
void over_links(const Inbox& inbox, std::size_t agents, const TrustWeights& job);
void over_links(const Inbox& inbox, std::size_t agents, const LinkWeights& job);
void over_links(const Inbox& inbox, std::size_t agents, const LinkUpdate& job);

/// `gathered[k] = values[places[k]]`.
void gather_places(const double* values, std::span<const std::uint32_t> places, double* gathered);

}  // namespace credence

// The sum of each agent's messages, which is where most of a run's time goes.
#pragma once

#include <credence/inbox.hpp>

#include "engine/prefetches.hpp"

namespace credence {

class PermutedSums;

struct LinkSum {
  const Inbox::Wiring& wiring;
  std::size_t agents;
  /// Whether to give the mean, as an agent who weighs all its messages equally takes it.
  bool averaged = false;
  Prefetches prefetches = {};
  /// Columns of the same agents to fetch on the way, while the sum waits for memory anyway.
  std::array<const double*, 3> needed_next = {};
  /// The same links in a faster form, if they have one.
  const PermutedSums* permuted = nullptr;
};

/// Adds up each agent's `messages` in the order of their senders.
void sum_over_links(const LinkSum& links, const double* messages, double* sums);

}  // namespace credence

// The rule `average` under `links.failure`, without a weight for each link.
#pragma once

#include <credence/inbox.hpp>

namespace credence {

/// Gives each agent the mean of the messages whose links are up in this step, to the bits of
/// `Inbox::weighted_sum`, and writes the `totals` of the `Weighing`. All links must weigh alike.
void average_links_up(const Agents& agents, const Inbox& inbox, const std::uint64_t* fates,
                      double* means, Columns totals);

}  // namespace credence

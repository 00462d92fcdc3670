// From a number for each link to one for each agent, over the messages that it hears.
#pragma once

#include <credence/inbox.hpp>

#include "formula/graph.hpp"

namespace credence {

/// It may overwrite `by_link`.
void aggregate(const Agents& agents, const Inbox& inbox, formula::Aggregate kind, double* by_link,
               double* results);

}  // namespace credence

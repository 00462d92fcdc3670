// A network as a Boost graph, for the code that runs Boost's algorithms on it.
#pragma once

#include <boost/graph/compressed_sparse_row_graph.hpp>

#include "network/network.hpp"

namespace credence {

using Graph =
    boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                       boost::no_property, Agent, std::uint64_t>;

/// Of a whole network with rows. An agent's out-edges lead to its sources, in the same order.
/// It is a copy, which takes less memory than building the rows did.
Graph graph_of(const Network& network);

}  // namespace credence

// The Boost.Graph inside a Network, for the code that runs Boost's algorithms on it.
#pragma once

#include <boost/graph/compressed_sparse_row_graph.hpp>

#include "network/network.hpp"

namespace credence {

using Csr =
    boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                       boost::no_property, Agent, std::uint64_t>;

struct Graph {
  Csr csr;                      // an agent's out-edges lead to its sources
  std::vector<double> weights;  // by edge index
  std::vector<double> loops;
};

}  // namespace credence

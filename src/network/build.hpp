// The step of `build_network` before the rows become immutable.
#pragma once

#include "network/network.hpp"

namespace credence {

Rows build_rows(EdgeList list, Interval held);

}  // namespace credence

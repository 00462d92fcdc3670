// How much weight agents give themselves.
#pragma once

#include <credence/rule.hpp>

#include "model/assembly.hpp"

namespace credence {

struct SelfWeight {
  SelfWeight() = default;
  /// Under a rule that ignores weights, only a value that can be 1 counts as used.
  SelfWeight(Assembly& setup, const Rule& rule);

  /// Whether social.self_weight is "network", which decides how a network file is read.
  static bool uses_loops(const Settings& settings);

  AgentValue value;            // NaN where the network decides
  bool from_loops = false;     // by its loops; otherwise an agent counts like one more source
  bool default_or_one = true;  // no agent has any other self-weight
  bool deafens = false;        // some agent has 1, and so hears nobody
};

}  // namespace credence

// The worlds in which every agent runs the same kind of experiment at every step.
#pragma once

#include <credence/world.hpp>

#include "model/assembly.hpp"

namespace credence {

std::unique_ptr<World> make_coin(Assembly& setup);
std::unique_ptr<World> make_poisson(Assembly& setup);
std::unique_ptr<World> make_normal(Assembly& setup);

/// world.flips, for coins and bandits.
AgentValue read_flips(Assembly& setup);

}  // namespace credence

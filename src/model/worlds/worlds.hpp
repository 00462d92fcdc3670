// The worlds in which every agent runs the same kind of experiment at every step.
#pragma once

#include <credence/world.hpp>

namespace credence {

std::unique_ptr<World> make_coin(Setup& setup);
std::unique_ptr<World> make_poisson(Setup& setup);
std::unique_ptr<World> make_normal(Setup& setup);

/// world.flips, for coins and bandits.
AgentValue read_flips(Setup& setup);

}  // namespace credence

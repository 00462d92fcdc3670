// The built-in worlds. Each has a line in model/catalogue.cpp.
#pragma once

#include <credence/world.hpp>

#include "model/assembly.hpp"

namespace credence {

std::unique_ptr<World> make_coin(Assembly& setup);
std::unique_ptr<World> make_poisson(Assembly& setup);
std::unique_ptr<World> make_normal(Assembly& setup);
/// Its arms are coins, or with `world.sd` pay normal draws.
std::unique_ptr<World> make_bandit(Assembly& setup);

/// world.flips, for coins and bandits.
AgentValue read_flips(Assembly& setup);

}  // namespace credence

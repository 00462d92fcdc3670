#pragma once

#include <credence/family.hpp>
#include <credence/setup.hpp>

namespace credence {

/// Beta, gamma or normal beliefs, whichever is conjugate to the world.
std::unique_ptr<Family> make_conjugate_family(Setup& setup);

}  // namespace credence

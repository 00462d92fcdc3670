#pragma once

#include "model/assembly.hpp"
#include "model/families/family_kernels.hpp"

namespace credence {

/// Beta, gamma or normal beliefs, whichever is conjugate to the world.
std::unique_ptr<FamilyKernels> make_conjugate_family(Assembly& setup);

}  // namespace credence

#pragma once

#include <string>

namespace credence {

/// The name of the instruction set that vector code runs on, such as "AVX2".
std::string instruction_set();

}  // namespace credence

// The functions of the language that are too long, or too rare, to run in registers.
#pragma once

#include <limits>

#include "formula/machine.hpp"

namespace credence::formula {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Replaces each number of a block by its floor, root, exponential, logarithm or power.
void apply_function(Op op, double* numbers, const double* exponents, std::size_t count);

}  // namespace credence::formula

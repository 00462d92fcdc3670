// Sums over the agents of each replicate, which do not depend on the order of the agents.
//
// Counts, minima and maxima never do. Real numbers are rounded to 52 bits below a bound for their
// replicate, and then added as integers.
#pragma once

#include <credence/agents.hpp>

namespace credence {

/// `size` values, read as rows of `width` lanes. That is a multiple of 8.
struct LaneRows {
  /// With no more, the integer sums fit 64 bits.
  static constexpr std::size_t most_rows = 1024;

  const double* values;
  const double* members;  // 1 for the values that count and 0 for padding; null if all count
  std::size_t size, width;
};

/// What a first pass finds. The sums come first, and then the minima.
enum Extent : std::size_t {
  positives,
  negatives,
  rough_sum,  // only to notice a value that is not finite
  least,
  minus_greatest,
  extent_columns
};

/// Adds rows to `extent`. It gets either the counts of `signs`, or the rough sum.
void survey_by_lane(const LaneRows& rows, bool signs, Columns extent);
/// Raises each lane's `largest` to its largest value. All values count.
void raise_by_lane(const LaneRows& rows, double* largest);

/// The second pass sums, for each value x: x - centre, its square, and |x - truth|.
inline constexpr std::size_t moments = 3;

/// Adding 3 × 2^k to a number within ±2^k leaves it in the low 52 bits, offset by 2^51.
/// `frame` has the centre, then such an addend for each moment. `sums` has two rows of `width`
/// integers for each moment: the sums of the low 32 bits, and of the high ones.
void add_moments_by_lane(const LaneRows& rows, const double* truths, Columns frame,
                         std::uint64_t* sums);

}  // namespace credence

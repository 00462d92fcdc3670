// Sums over the agents of each replicate, which do not depend on the order of the agents.
//
// Counts, minima and maxima never do. Real numbers are rounded to 52 bits below a bound for their
// replicate, and then added as integers. A tile is read as rows of `width` lanes, a multiple of 8.
#pragma once

#include "model/outcome.hpp"

namespace credence {

/// What the first pass finds. The sums come first, then the minima, and maxima are kept negated.
enum Count : std::size_t {
  count_agents,
  count_right,
  count_astray,
  count_active,
  count_active_astray,
  count_open,
  count_barred,
  sum_of_means,  // only to notice a belief that is no longer finite
  least_mean,
  minus_greatest_mean,
  least_view,
  minus_greatest_view,
  count_columns
};

/// Adds a tile to `counts`. `members` is 1 for the agents of the population, 0 for others and -1
/// for filler; null means all. Without `judging`, only what the series need is counted.
void count_by_lane(const Verdicts& verdicts, const double* members, std::size_t size,
                   std::size_t width, bool judging, Columns counts);

/// The second pass sums, for each mean m: m - centre, its square, and |m - truth|.
inline constexpr std::size_t moments = 3;

/// Adding 3 × 2^k to a number within ±2^k leaves it in the low 52 bits, offset by 2^51.
/// `frame` has the centre, then such an addend for each moment. `sums` has two rows of `width`
/// integers for each moment: the sums of the low 32 bits, and of the high ones.
void add_moments_by_lane(const double* means, const double* members, std::size_t size,
                         std::size_t width, double truth, Columns frame, std::uint64_t* sums);

}  // namespace credence

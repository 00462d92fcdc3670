#include "model/formulas/aggregates.hpp"

#include <bit>

#include "model/link_loops.hpp"

namespace credence {
namespace {

// Batcher's merge exchange. Which rows it compares does not depend on their values, so it sorts all
// lanes at once.
void sort_rows(double* values, std::size_t rows, std::size_t lanes) {
  const std::size_t top = std::bit_ceil(rows) / 2;
  for (std::size_t bit = top; bit > 0; bit /= 2) {
    for (std::size_t q = top, wanted = 0, gap = bit; gap > 0; gap = q - bit, q /= 2, wanted = bit) {
      for (std::size_t row = 0; row + gap < rows; ++row) {
        if ((row & bit) != wanted) continue;
        double *low = values + row * lanes, *high = low + gap * lanes;
        CREDENCE_INDEPENDENT
        for (std::size_t lane = 0; lane < lanes; ++lane) {
          const double a = low[lane], b = high[lane];
          low[lane] = math::min(a, b);
          high[lane] = math::max(a, b);
        }
      }
    }
  }
}

void take_medians(const Agents& agents, const Inbox& inbox, double* by_link, double* medians) {
  double* counts = agents.scratch()[0];
  // A median starts as 0, or as NaN if any value is.
  over_links(inbox, agents.size(), HeardCount{by_link, counts, medians});
  dispatch([&] {
    const std::size_t lanes = inbox.wiring().width;
    double* rows = by_link;
    for (std::size_t first = 0; first < agents.size(); first += lanes) {
      const std::size_t slots = inbox.wiring().slices[first / lanes].slots;
      sort_rows(rows, slots, lanes);
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const auto count = std::int64_t(counts[first + lane]);
        const double below = rows[(count - 1) / 2 * lanes + lane];
        medians[first + lane] += (below + rows[count / 2 * lanes + lane]) / 2;
      }
      rows += slots * lanes;
    }
  });
}

}  // namespace

void aggregate(const Agents& agents, const Inbox& inbox, formula::Aggregate kind, double* by_link,
               double* results) {
  using enum formula::Aggregate;
  if (kind == median) return take_medians(agents, inbox, by_link, results);
  if (kind == sum || kind == pooled) {
    return over_links(inbox, agents.size(), HeardSum{by_link, true, kind == pooled, results});
  }
  over_links(inbox, agents.size(), HeardExtreme{by_link, kind == least ? 1.0 : -1.0, results});
}

}  // namespace credence

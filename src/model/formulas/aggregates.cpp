#include "model/formulas/aggregates.hpp"

#include <bit>

namespace credence {
namespace {

const double* total(const Agents& agents, const Inbox& inbox, bool weighted,
                    const double* by_link) {
  double* totals = agents.zeros();
  inbox.fold<1>({totals}, [=](std::size_t, const Message& message, auto& sum) {
    const double weight = math::select(weighted, message.weight, message.heard ? 1 : 0);
    sum[0] += math::only_if(weight > 0, weight * by_link[message.link]);
  });
  return totals;
}

// The least if `sign` is 1, and the most if it is -1.
const double* extreme(const Agents& agents, const Inbox& inbox, double sign,
                      const double* by_link) {
  double* least = agents.scratch()[0];
  agents.fill(least, infinity);
  inbox.fold<1>({least}, [=](std::size_t, const Message& message, auto& so_far) {
    const double value = math::select(message.heard, sign * by_link[message.link], infinity);
    so_far[0] = math::select(std::isnan(so_far[0]), so_far[0], math::min(so_far[0], value));
  });
  agents.each([=](std::size_t i) { least[i] *= sign; });
  return least;
}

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

const double* middle(const Agents& agents, const Inbox& inbox, double* by_link) {
  // Messages that are not heard sort to the end. A median starts as 0, or as NaN if any value is.
  double *counts = agents.zeros(), *medians = agents.zeros();
  inbox.fold<2>({counts, medians}, [=](std::size_t, const Message& message, auto& totals) {
    const double value = math::select(message.heard, by_link[message.link], infinity);
    by_link[message.link] = value;
    totals[0] += message.heard ? 1 : 0;
    totals[1] += math::only_if(std::isnan(value), value);
  });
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
  return medians;
}

}  // namespace

const double* aggregate(const Agents& agents, const Inbox& inbox, formula::Aggregate kind,
                        double* by_link) {
  using enum formula::Aggregate;
  if (kind == median) return middle(agents, inbox, by_link);
  if (kind == sum || kind == pooled) return total(agents, inbox, kind == pooled, by_link);
  return extreme(agents, inbox, kind == least ? 1 : -1, by_link);
}

}  // namespace credence

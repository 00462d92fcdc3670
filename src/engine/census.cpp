#include "engine/census.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <credence/errors.hpp>

#include "engine/lane_sums.hpp"

namespace credence {
namespace {

constexpr std::uint64_t exponent_bits = 0x7ffULL << 52;

double floor_to_power_of_two(double x) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & exponent_bits);
}

// 3 × 2^k, where 2^k is safely above `bound`.
double addend_for(double bound) { return 6 * floor_to_power_of_two(bound * 1.001 + 1e-300); }

}  // namespace

Census::Census(const Model& model, const Layout& layout, State& state, Columns room)
    : model_(model),
      layout_(layout),
      state_(state),
      standings_(room.slice(0, columns_needed(model))),
      width_(std::max<std::size_t>(layout.lanes(), 8)) {
  const std::size_t groups = model.groups.names().size();
  counts_.assign(groups == 0 ? 1 : groups + 2, ColumnStore(count_columns, width_));
  frames_.assign(populations(), ColumnStore(moments + 1, width_));
  sums_.resize(populations());
}

const double* Census::members(const Agents& agents, std::size_t first,
                              std::size_t population) const {
  const std::size_t real = std::min(agents.size(), layout_.rows() * layout_.lanes() - first);
  if (populations() == 1 && real == agents.size()) return nullptr;
  std::array<double, 256> by_group;
  const std::vector<bool>& counted = model_.groups.counted();
  for (std::size_t g = 0; g < counted.size(); ++g) {
    by_group[g] = (population == 0 ? counted[g] : g + 1 == population) ? 1 : 0;
  }
  double* members = agents.scratch()[0];
  const std::uint8_t* groups = layout_.groups();
  for (std::size_t i = 0; i < real; ++i) members[i] = by_group[groups ? groups[first + i] : 0];
  std::fill(members + real, members + agents.size(), -1);
  return members;
}

void Census::take(bool judging) {
  for (ColumnStore& store : counts_) {
    const Columns counts = store.columns();
    std::fill(counts[0], counts[least_mean], 0);
    std::fill(counts[least_mean], counts[count_columns], infinity);
  }
  const bool linking = judging && model_.rule->polarizes;
  state_.for_each_tile([&](std::size_t first, std::size_t size) {
    const Agents agents = state_.tile(first, size);
    const Columns out = standings_.from(first);
    const Verdicts verdicts = model_.judge->assess(agents, out[standing_mean], out[standing_camp]);
    for (std::size_t p = 0; p < populations(); ++p) {
      const double* mask = members(agents, first, p);
      count_by_lane(verdicts, mask, size, width_, judging && p == 0, counts_[p].columns());
      if (!linking || p > 0) continue;
      mask ? agents.copy(mask, out[standing_counted]) : agents.fill(out[standing_counted], 1);
    }
  });
  if (linking) count_links();
  for (ColumnStore& store : counts_) merge_lanes(store.columns());
  check_finite();
  state_.judged_means = standings_[standing_mean];
}

void Census::count_links() {
  const Columns counts = counts_[0].columns();
  layout_.exchange_halo(standings_);
  state_.for_each_tile([&](std::size_t first, std::size_t size) {
    const Agents agents = state_.tile(first, size, model_.world->best_arm);
    const Inbox inbox(agents, first, layout_.links(), standings_, {});
    double *open = agents.zeros(), *barred = agents.zeros();
    model_.rule->count_links(agents, inbox, model_.judge->tolerance(), open, barred);
    for (std::size_t row = 0; row < size; row += width_) {
      vectorize(width_, [=, counted = inbox.own()[standing_counted]](std::size_t lane) {
        const double unsettled = open[row + lane], cut = barred[row + lane];
        counts[count_open][lane] += counted[row + lane] > 0 ? unsettled : 0;
        counts[count_barred][lane] += counted[row + lane] > 0 ? cut : 0;
      });
    }
  });
}

// Gives every lane of a single replicate, on every rank, the figures of the whole.
void Census::merge_lanes(Columns counts) const {
  if (layout_.lanes() > 1) return;
  std::array<double, count_columns> merged{};
  for (std::size_t c = 0; c < count_columns; ++c) {
    const std::span lanes(counts[c], width_);
    merged[c] = c < least_mean ? std::reduce(lanes.begin(), lanes.end()) : std::ranges::min(lanes);
  }
  layout_.shard().ranks().reduce(Ranks::Op::sum, std::span<double>(merged).first(least_mean));
  layout_.shard().ranks().reduce(Ranks::Op::min, std::span<double>(merged).subspan(least_mean));
  for (std::size_t c = 0; c < count_columns; ++c) std::fill_n(counts[c], width_, merged[c]);
}

void Census::check_finite() {
  for (ColumnStore& store : counts_) {
    const double* sums = store.columns()[sum_of_means];
    for (std::size_t lane = 0; lane < layout_.members().size(); ++lane) {
      if (std::isfinite(sums[lane]) || !state_.is_live(lane)) continue;
      throw InputError(
          fmt::format("a belief in replicate {} is no longer a finite number at step {}; check for "
                      "extreme priors",
                      layout_.member(lane).replicate, state_.step));
    }
  }
}

Tally Census::tally(std::size_t lane) {
  const Columns counts = counts_[0].columns().from(lane);
  return {.agents = *counts[count_agents],
          .right = *counts[count_right],
          .astray = *counts[count_astray],
          .range_of_views = -*counts[minus_greatest_view] - *counts[least_view],
          .active = *counts[count_active],
          .active_astray = *counts[count_active_astray],
          .open = *counts[count_open],
          .barred = *counts[count_barred]};
}

void Census::measure() {
  for (std::size_t population = 0; population < populations(); ++population) measure(population);
}

// About the middle of the range, so that the spread keeps its digits near consensus.
void Census::measure(std::size_t population) {
  const Columns counts = counts_[population].columns(), frame = frames_[population].columns();
  const double truth = model_.world->truth;
  vectorize(width_, [=](std::size_t lane) {
    const double low = counts[least_mean][lane], high = -counts[minus_greatest_mean][lane];
    const double centre = frame[0][lane] = (low + high) / 2;
    const double reach = math::max(high - centre, centre - low);
    frame[1][lane] = addend_for(reach);
    frame[2][lane] = addend_for(reach * reach);
    frame[3][lane] = addend_for(math::max(high - truth, truth - low));
  });
  std::vector<std::uint64_t>& sums = sums_[population];
  sums.assign(2 * moments * width_, 0);
  state_.for_each_tile([&](std::size_t first, std::size_t size) {
    const double* mask = members(state_.tile(first, size), first, population);
    add_moments_by_lane(standings_[standing_mean] + first, mask, size, width_, truth, frame,
                        sums.data());
  });
  if (layout_.lanes() > 1) return;
  layout_.shard().ranks().reduce(Ranks::Op::sum, std::span(sums));
  for (auto row = sums.begin(); row != sums.end(); row += std::ptrdiff_t(width_)) {
    *row = std::reduce(row, row + std::ptrdiff_t(width_));
  }
}

Statistics Census::statistics(std::size_t population, std::size_t lane) {
  const Columns counts = counts_[population].columns().from(lane);
  const Columns frame = frames_[population].columns().from(lane);
  const double agents = *counts[count_agents], missing = std::nan("");
  if (agents == 0) return {missing, missing, missing, missing};
  const auto average = [&](std::size_t moment) {
    const std::uint64_t* sums = sums_[population].data() + 2 * moment * width_ + lane;
    // With the carry made, the two parts are the same however the tiles fell.
    const auto high = std::int64_t(sums[width_] + (sums[0] >> 32)) - (std::int64_t(agents) << 19);
    const double total = double(high) * 0x1p32 + double(sums[0] & UINT32_MAX);
    return total / agents * 0x1p-52 * floor_to_power_of_two(*frame[moment + 1]);
  };
  const double offset = average(0);
  return {*frame[0] + offset, average(2), std::sqrt(math::max(average(1) - offset * offset, 0)),
          *counts[count_right] / agents};
}

}  // namespace credence

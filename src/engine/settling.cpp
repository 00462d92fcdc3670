#include "engine/settling.hpp"

#include "engine/link_sums.hpp"
#include "model/families/grid.hpp"
#include "model/promises.hpp"
#include "model/worlds/bandit.hpp"

namespace credence {
namespace {

constexpr std::size_t cells_in_hand = 768;
// Then the lanes that go on are gathered anew.
constexpr std::uint32_t steps_in_hand = 64;

bool is_zollmans(const Model& model) {
  const World& world = *model.world;
  const std::vector<double>& hypotheses = model.family->hypotheses;
  if (world.payoffs.size() != 1 || hypotheses.size() != 2) return false;
  const auto [low, high] = std::ranges::minmax(hypotheses);
  const bool arm_is_better =
      0 < low && low <= world.known && world.known < high && high < 1 && world.payoffs[0] == high;
  return arm_is_better && promised<Greedy>(*model.choice) && model.judge->asks_for_credence() &&
         model.stop->only_asks_who_is_right_and_active() && model.registry.measures.empty();
}

}  // namespace

bool Settling::applies(State& state, const Plan& plan) {
  const Layout& layout = state.layout();
  const Model& model = layout.model();
  const auto is_alike = [&](const Replicate& one) { return one.model.get() == &model; };
  const AgentValue& flips = model.registry[model.world->size];
  return is_zollmans(model) && flips.is_constant() && flips.low > 0 &&
         model.registry[model.counted].is_constant() && model.groups.names().empty() &&
         !layout.has_stubborn() && layout.lanes() > 1 && layout.wiring(0).side_by_side &&
         std::ranges::all_of(layout.replicates(), is_alike) &&
         describe(plan.step) ==
             "choose, draw packed | absorb packed, note obstacles, find the largest obstacles" &&
         dynamic_cast<const Bandit&>(*model.world).sampler().is_uniform(state.tile(0, 0));
}

Settling::Settling(State& state)
    : state_(state),
      layout_(state.layout()),
      bandit_(dynamic_cast<const Bandit&>(*layout_.model().world)),
      wiring_(layout_.wiring(0)) {
  const Model& model = layout_.model();
  const auto& grid = dynamic_cast<const Grid&>(*model.family);
  const std::size_t high = grid.hypotheses[1] > grid.hypotheses[0] ? 1 : 0;
  high_ = state.columns(model.belief)[high];
  low_ = state.columns(model.belief)[1 - high];
  high_weights_ = grid.weights(high);
  low_weights_ = grid.weights(1 - high);
  worth_trying_ = KnownOption::score_to_beat(grid, bandit_.known);
  right_ = math::max(worth_trying_, -math::log(Grid::odds_against(model.judge->threshold())));
  wiring_.width = 0;
}

std::vector<Ending> Settling::advance(std::uint32_t last) {
  const std::size_t most_lanes =
      std::max<std::size_t>(8, std::bit_floor(cells_in_hand / layout_.rows()));
  std::vector<std::size_t> running;
  for (std::size_t lane = 0; lane < layout_.lanes(); ++lane) {
    if (state_.watched()[lane] > 0) running.push_back(lane);
  }
  std::vector<Ending> endings;
  while (state_.step < last && !running.empty()) {
    const std::uint32_t first = state_.step + 1;
    const auto until = std::uint32_t(
        std::min<std::uint64_t>(last, (first / steps_in_hand + 1ULL) * steps_in_hand - 1));
    std::vector<std::size_t> going_on;
    for (std::size_t at = 0; at < running.size(); at += most_lanes) {
      const auto lanes = std::span(running).subspan(at, std::min(most_lanes, running.size() - at));
      load(lanes);
      for (std::uint32_t step = first; step <= until; ++step) {
        experiment(step, step == first);
        if (!learn_and_judge()) continue;
        for (std::size_t k = 0; k < lanes.size(); ++k) {
          if (bars_[k] == infinity || (lowest_[k] <= right_ && highest_[k] > worth_trying_))
            continue;
          bars_[k] = infinity;
          endings.push_back({lanes[k], step});
        }
      }
      store(lanes);
      for (std::size_t k = 0; k < lanes.size(); ++k) {
        if (bars_[k] < infinity) going_on.push_back(lanes[k]);
      }
    }
    running = std::move(going_on);
    state_.step = until;
  }
  std::ranges::sort(endings, {}, &Ending::step);
  return endings;
}

void Settling::load(std::span<const std::size_t> lanes) {
  const std::size_t width = (lanes.size() + 7) / 8 * 8, rows = layout_.rows(),
                    all = layout_.lanes();
  if (width != wiring_.width) {
    const Inbox::Wiring::Slice last = wiring_.slices[rows - 1];
    sources_.resize(last.first_slot + last.slots);
    const std::uint32_t* in_batch = layout_.wiring(0).sources;
    for (std::size_t slot = 0; slot < sources_.size(); ++slot)
      sources_[slot] = in_batch[slot] / all * width;
    wiring_.width = width;
    wiring_.sources = sources_.data();
    for (auto* column : {&log_odds_, &messages_, &sums_}) column->resize(rows * width);
    for (auto* column : {&bars_, &lowest_, &highest_}) column->resize(width);
    for (auto* column : {&replicates_, &numbers_}) column->resize(rows * width);
    words_.resize(5 * rows * width);
    for (std::size_t i = 0; i < rows * width; ++i) numbers_[i] = layout_.numbers()[i / width * all];
  }
  for (std::size_t k = 0; k < width; ++k) {
    const std::size_t lane = lanes[std::min(k, lanes.size() - 1)];
    const std::uint32_t replicate = layout_.replicate(lane).number;
    bars_[k] = k < lanes.size() ? worth_trying_ : infinity;
    for (std::size_t row = 0; row < rows; ++row) {
      replicates_[row * width + k] = replicate;
      log_odds_[row * width + k] = high_[row * all + lane] - low_[row * all + lane];
    }
  }
}

void Settling::store(std::span<const std::size_t> lanes) {
  for (std::size_t row = 0; row < layout_.rows(); ++row) {
    for (std::size_t k = 0; k < lanes.size(); ++k) {
      const double log_odds = log_odds_[row * wiring_.width + k];
      high_[row * layout_.lanes() + lanes[k]] = math::min(log_odds, 0);
      low_[row * layout_.lanes() + lanes[k]] = math::min(0 - log_odds, 0);
    }
  }
}

void Settling::experiment(std::uint32_t step, bool is_first) {
  const std::size_t cells = log_odds_.size(), width = wiring_.width;
  const Agents any = state_.tile(0, width);
  bandit_.sampler().draw_alike(
      any, {replicates_.data(), numbers_.data(), step, cells, words_.data(), is_first},
      messages_.data());
  dispatch([=, flips = *any[bandit_.size], all_log_odds = log_odds_.data(), bars = bars_.data(),
            all_sent = messages_.data()] {
    for (std::size_t row = 0; row < cells; row += width) {
      const double* log_odds = all_log_odds + row;
      double* sent = all_sent + row;
      CREDENCE_INDEPENDENT
      for (std::size_t k = 0; k < width; ++k) {
        sent[k] = math::only_if(log_odds[k] > bars[k], PackedEvidence::pack(sent[k], flips));
      }
    }
  });
}

// Returns whether some running lane has all agents right, or none who experiments.
bool Settling::learn_and_judge() {
  const std::size_t cells = log_odds_.size(), width = wiring_.width;
  const bool one_sum = layout_.is_complete();
  sum_over_links({wiring_, one_sum ? width : cells}, messages_.data(), sums_.data());
  double *lowest = lowest_.data(), *highest = highest_.data();
  dispatch([=, all_log_odds = log_odds_.data(), sums = sums_.data(), high = high_weights_,
            low = low_weights_] {
    for (std::size_t k = 0; k < width; ++k) highest[k] = -(lowest[k] = infinity);
    for (std::size_t row = 0; row < cells; row += width) {
      const PackedEvidence seen{sums + (one_sum ? 0 : row)};
      double* log_odds = all_log_odds + row;
      CREDENCE_INDEPENDENT
      for (std::size_t k = 0; k < width; ++k) {
        const auto [heads, flips] = seen.at(k);
        const double tails = flips - heads, before = log_odds[k];
        log_odds[k] = (math::min(before, 0) + (heads * high[0] + tails * high[1])) -
                      ((heads * low[0] + tails * low[1]) - math::max(before, 0));
        lowest[k] = math::min(lowest[k], log_odds[k]);
        highest[k] = math::max(highest[k], log_odds[k]);
      }
    }
  });
  return vectorize_any(width, [=, bars = bars_.data(), right = right_](std::size_t k) {
    const bool stops = math::select(lowest[k] > right, -infinity, highest[k]) <= bars[k];
    return math::select(stops, bars[k], infinity) < infinity;
  });
}

}  // namespace credence

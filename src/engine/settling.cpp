#include "engine/settling.hpp"

#include "model/promises.hpp"

namespace credence {

std::optional<Settling> Settling::of(const Layout& layout, Field packed) {
  const Model& model = layout.model();
  const World& world = *model.world;
  const std::vector<double>& hypotheses = model.family->hypotheses;
  if (world.payoffs.size() != 1 || hypotheses.size() != 2) return {};
  const auto is_alike = [&](const Replicate& one) { return one.model.get() == &model; };
  const auto [low, high] = std::ranges::minmax(hypotheses);
  const AgentValue& flips = model.registry[world.size];
  const bool is_classic = 0 < low && low <= world.known && world.known < high && high < 1 &&
                          world.payoffs[0] == high && !model.registry[model.truth->field()].saved;
  const bool is_plain = flips.is_constant() && flips.low > 0 && promised<Greedy>(*model.choice) &&
                        !model.choice->exploration && model.registry[model.counted].is_constant();
  const bool stops_plainly =
      model.judge->asks_for_credence() && model.stop->only_asks_who_is_right_and_active();
  if (!is_classic || !is_plain || !stops_plainly ||
      !std::ranges::all_of(layout.replicates(), is_alike))
    return {};
  return Settling(model, packed);
}

Settling::Settling(const Model& model, Field packed)
    : model_(&model), bandit_(dynamic_cast<const Bandit*>(model.world.get())), packed_(packed) {
  const auto& grid = dynamic_cast<const Grid&>(*model.family);
  high_ = grid.hypotheses[1] > grid.hypotheses[0] ? 1 : 0;
  low_weights_ = grid.weights(1 - high_);
  high_weights_ = grid.weights(high_);
  worth_trying_ = KnownOption::score_to_beat(grid, bandit_->known);
  sure_ = -math::log(Grid::odds_against(model.judge->threshold()));
}

void Settling::experiment(const Agents& agents) const {
  const Columns belief = agents.belief();
  agents.each([heads = bandit_->sampler().draw(agents), flips = *agents[bandit_->size],
               high = belief[high_], low = belief[1 - high_], bar = worth_trying_,
               sent = agents[packed_][0]](std::size_t i) {
    sent[i] = math::only_if(high[i] - low[i] > bar, PackedEvidence::pack(heads[i], flips));
  });
}

void Settling::learn_and_judge(const Agents& agents) const {
  const Columns belief = agents.belief(), obstacles = agents[model_->stop->obstacles()];
  agents.each([seen = PackedEvidence{Inbox(agents, packed_).sum()[0]}, high = belief[high_],
               low = belief[1 - high_], of_high = high_weights_, of_low = low_weights_,
               worth_trying = worth_trying_, right = math::max(sure_, worth_trying_),
               not_right = obstacles[Stop::not_right],
               active = obstacles[Stop::restless]](std::size_t i) {
    const auto [heads, flips] = seen.at(i);
    const double tails = flips - heads;
    const double log_odds = (high[i] + (heads * of_high[0] + tails * of_high[1])) -
                            (low[i] + (heads * of_low[0] + tails * of_low[1]));
    high[i] = math::min(log_odds, 0);
    low[i] = math::min(0 - log_odds, 0);
    not_right[i] = log_odds > right ? 0 : 1;
    active[i] = log_odds > worth_trying ? 1 : 0;
  });
}

}  // namespace credence

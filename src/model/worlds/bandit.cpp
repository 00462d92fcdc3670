#include "model/worlds/bandit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <credence/family.hpp>

#include "model/agent_values.hpp"
#include "model/worlds/worlds.hpp"

namespace credence {
namespace {

constexpr std::size_t most_arms = 1000;

std::vector<double> read_arms(const Setting& setting) {
  std::vector<double> arms = setting.numbers(Range::probability());
  if (arms.empty() || arms.size() > most_arms) {
    setting.fail(fmt::format("must list from 1 to {} biases", most_arms));
  }
  return arms;
}

// A group may be shown other coins.
std::vector<AgentValue> shown_biases(const Setup& setup, const std::vector<double>& biases) {
  std::vector<std::vector<AgentValue>> by_arm(biases.size());
  for (std::size_t group = 0; group < setup.reader.groups(); ++group) {
    const Setting* own = setup.reader.override_of(group, "world.arms");
    const std::vector<double> shown = own ? read_arms(*own) : biases;
    if (own && shown.size() != biases.size()) own->fail("must have as many arms as world.arms");
    for (std::size_t a = 0; a < shown.size(); ++a) {
      by_arm[a].push_back(AgentValue::constant(shown[a]));
    }
  }
  std::vector<AgentValue> values;
  std::ranges::transform(by_arm, std::back_inserter(values), by_group);
  return values;
}

}  // namespace

Bandit::Bandit(Setup& setup)
    : biases_(read_arms(setup.settings.get("world.arms"))),
      sampler_(setup, false, read_flips(setup), shown_biases(setup, biases_)),
      tie_(setup.seed, Purpose::tie),
      exploration_(setup.seed, Purpose::exploration) {
  Settings& settings = setup.settings;
  arms = biases_.size();
  best_arm = std::ranges::max_element(biases_) - biases_.begin();
  truth = biases_[best_arm];
  size = sampler_.size();
  most_flips = setup.parameters()[size.column].high;
  if (const Setting* known = settings.find("world.known")) {
    known_ = known->number(Range::probability());
  }
  const std::string rule =
      settings.get("choice.rule", "greedy").choice({"greedy", "epsilon-greedy", "thompson"});
  if (rule == "epsilon-greedy") {
    rule_ = ChoiceRule::epsilon_greedy;
    epsilon_ = settings.get("choice.epsilon").number(Range::probability());
  } else if (rule == "thompson") {
    rule_ = ChoiceRule::thompson;
    for (std::size_t a = 0; a < arms; ++a) thompson_.emplace_back(setup.seed, Purpose::thompson, a);
  }
}

void Bandit::observe(const Agents& agents, std::span<Evidence> by_arm) const {
  const Choices choices{agents.scratch()[0], agents.scratch()[0]};
  choose(agents, choices);
  if (epsilon_ > 0) explore(agents, choices);
  const double* heads = sampler_.draw(agents, choices.arms, choices.tables);
  // Two arms to a loop. An odd one out is simply written twice.
  for (std::size_t a = 0; a < arms; a += 2) {
    const std::size_t b = std::min(a + 1, arms - 1);
    const Columns one = agents.scratch(2), two = agents.scratch(2);
    agents.each([=, flips = agents[size], first = double(a), second = double(b)](std::size_t i) {
      const double arm = choices.arms[i], total = heads[i], count = flips[i];
      one[0][i] = math::only_if(arm == first, total);
      one[1][i] = math::only_if(arm == first, count);
      two[0][i] = math::only_if(arm == second, total);
      two[1][i] = math::only_if(arm == second, count);
    });
    by_arm[a] = {one[0], one[1]};
    by_arm[b] = {two[0], two[1]};
  }
}

void Bandit::appraise(const Agents& agents, std::size_t arm, double* values) const {
  if (rule_ == ChoiceRule::thompson)
    return agents.family().sample(agents.arm(arm), thompson_[arm], values);
  if (arm == best_arm && agents.judged_means()) return agents.copy(agents.judged_means(), values);
  agents.family().means(agents.arm(arm), values);
}

// The classic bandit has two arms and beta beliefs, whose means can be compared without dividing,
// unless some agent's are too close for that to be sure to give the same answer.
bool Bandit::observe_packed(const Agents& agents, Columns by_arm) const {
  if (arms != 2 || known_ >= 0 || rule_ != ChoiceRule::greedy || agents.family().is_grid() ||
      !sampler_.is_uniform()) {
    return false;
  }
  const Columns a = agents.arm(0).belief(), b = agents.arm(1).belief();
  double* leads = agents.scratch()[0];
  const bool doubtful = vectorize_any(agents.size(), [=](std::size_t i) {
    const double lead = b[0][i] * a[1][i] - a[0][i] * b[1][i];
    const double doubt = 1e-15 * ((a[0][i] + a[1][i]) * (b[0][i] + b[1][i]));
    leads[i] = lead;
    return !(std::abs(lead) > doubt);
  });
  if (!doubtful) sampler_.draw_either(agents, leads, by_arm);
  return !doubtful;
}

void Bandit::choose(const Agents& agents, Choices choices) const {
  const Columns values = agents.scratch(arms);
  double* best = agents.scratch()[0];
  appraise(agents, 0, values[0]);
  agents.each([=, known = known_, tables = agents[sampler_.tables(0)]](std::size_t i) {
    choices.arms[i] = values[0][i] > known ? 0 : no_arm;
    choices.tables[i] = tables[i];
    best[i] = math::max(values[0][i], known);
  });
  bool tied = false;
  for (std::size_t a = 1; a < arms; ++a) {
    appraise(agents, a, values[a]);
    tied |= vectorize_any(agents.size(), [=, tables = agents[sampler_.tables(a)]](std::size_t i) {
      const double mine = values[a][i], rival = best[i], wins = mine > rival ? 1 : 0;
      choices.arms[i] += wins * (double(a) - choices.arms[i]);
      choices.tables[i] += wins * (tables[i] - choices.tables[i]);
      best[i] = math::max(mine, rival);
      return mine == rival;
    });
  }
  if (tied) break_ties(agents, values, best, choices);
}

void Bandit::take(const Agents& agents, std::size_t i, std::size_t arm, Choices choices) const {
  choices.arms[i] = arm < arms ? double(arm) : no_arm;
  if (arm < arms) choices.tables[i] = agents[sampler_.tables(arm)][i];
}

// Ties with `known` have already gone to it.
void Bandit::break_ties(const Agents& agents, Columns values, const double* best,
                        Choices choices) const {
  for (std::size_t i = 0; i < agents.size(); ++i) {
    std::size_t tied = 0;
    for (std::size_t a = 0; a < arms; ++a) tied += values[a][i] == best[i] ? 1 : 0;
    if (tied < 2 || choices.arms[i] == no_arm) continue;
    std::size_t skipped = agents.stream(i, tie_).below(tied), arm = 0;
    while (values[arm][i] != best[i] || skipped-- > 0) ++arm;
    take(agents, i, arm, choices);
  }
}

void Bandit::explore(const Agents& agents, Choices choices) const {
  const double* uniforms = agents.uniforms(exploration_);
  const std::size_t options = arms + (known_ >= 0 ? 1 : 0);
  for (std::size_t i = 0; i < agents.size(); ++i) {
    if (uniforms[i] >= epsilon_) continue;
    // Given that it is below epsilon, the same draw is uniform up to there.
    const auto option = static_cast<std::size_t>(uniforms[i] / epsilon_ * double(options));
    take(agents, i, std::min(option, options - 1), choices);
  }
}

void Bandit::judge(const Agents& agents, std::span<const double* const> means, double* camps,
                   double* active) const {
  // The highest mean among the arms that are a best option, and among the others.
  const Columns highest = agents.scratch(2);
  agents.fill(highest[0], -infinity);
  agents.fill(highest[1], -infinity);
  for (std::size_t a = 0; a < arms; ++a) {
    double* rival = highest[biases_[a] == math::max(truth, known_) ? 0 : 1];
    agents.each([=, mean = means[a]](std::size_t i) { rival[i] = math::max(rival[i], mean[i]); });
  }
  const double known_camp = known_is_best() ? 1 : -1;
  const double wanders = rule_ == ChoiceRule::thompson || epsilon_ > 0 ? 1 : 0;
  agents.each([=, known = known_, flips = agents[size]](std::size_t i) {
    const double good = highest[0][i], bad = highest[1][i];
    const double arm_camp = (good > bad ? 1.0 : 0.0) - (good < bad ? 1.0 : 0.0);
    const bool settles = known >= math::max(good, bad);
    camps[i] = settles ? known_camp : arm_camp;
    active[i] = flips[i] * (settles ? wanders : 1);
  });
}

}  // namespace credence

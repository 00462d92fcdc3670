#include "model/worlds/nature.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/storage.hpp"
#include "random/continuous.hpp"

namespace credence {
namespace {

constexpr std::size_t most_arms = 1000, most_states = 100;
constexpr auto arms_key = "world.arms";

// The draws of a replicate as a whole are those of its agent 0.
DrawSites sites_of_replicates(const Agents& agents, const RandomKey& key) {
  auto* numbers = reinterpret_cast<std::uint32_t*>(agents.scratch()[0]);
  std::fill_n(numbers, agents.size(), 0);
  return {key, Storage::of(agents).replicates, numbers, agents.step(), agents.size()};
}

Stage moving_stage(const char* name, Field field, std::function<void(const Agents&)> run) {
  return {.name = name,
          .reads = {field},
          .writes = {field},
          .order = Stage::Order::once_a_step,
          .run = std::move(run)};
}

}  // namespace

Nature::Nature(Assembly& setup, const std::string& key, const Range& range)
    : key_(key), range_(range) {
  Settings& settings = setup.settings;
  setup.may_differ_by_lane(key);
  if (const Setting* chance = settings.find("world.switch")) {
    read_states(settings);
    add_switching(setup, *chance);
  } else {
    states_ = {read_state(settings.get(key))};
  }
  if (const Setting* sd = settings.find("world.drift")) add_drifting(setup, *sd);
  read_shown(setup);
}

std::vector<double> Nature::read_state(const Setting& setting) const {
  if (key_ != arms_key) return {setting.number(range_)};
  std::vector<double> arms = setting.numbers(range_);
  if (arms.empty() || arms.size() > most_arms) {
    const char* payoffs = range_.high == 1 ? "biases" : "means";
    setting.fail(fmt::format("must list from 1 to {} {}", most_arms, payoffs));
  }
  return arms;
}

void Nature::read_states(Settings& settings) {
  const Setting& listed = settings.get("world.states");
  if (listed.items().size() < 2 || listed.items().size() > most_states) {
    listed.fail(fmt::format("must list from 2 to {} values of {}", most_states, key_));
  }
  for (const Setting& item : listed.items()) {
    std::vector<double> values = read_state(item);
    if (std::ranges::count(states_, values) > 0) listed.fail("has " + item.toml() + " twice");
    states_.push_back(std::move(values));
    if (states_.back().size() != states_[0].size())
      listed.fail("must give each state as many arms");
  }
  const Setting& start = settings.get(key_, listed.items()[0].value);
  first_ = std::ranges::find(states_, read_state(start)) - states_.begin();
  if (first_ == states_.size()) {
    start.fail("must be one of world.states; leave it out to start at the first of them");
  }
}

// A group that is shown a world of its own sees that one in every state.
void Nature::read_shown(Assembly& setup) {
  const AgentValueReader& reader = setup.reader;
  for (const std::vector<double>& arms : states_) {
    std::vector<std::vector<AgentValue>> by_arm(arms.size());
    for (std::size_t group = 0; key_ == arms_key && group < reader.groups(); ++group) {
      const Setting* own = reader.override_of(group, key_);
      const std::vector<double> seen = own ? read_state(*own) : arms;
      if (own && seen.size() != arms.size()) own->fail("must have as many arms as world.arms");
      if (seen != arms && !reader.is_empty(group)) setup.deception = key_;
      for (std::size_t a = 0; a < seen.size(); ++a) {
        by_arm[a].push_back(AgentValue::constant(seen[a]));
      }
    }
    if (key_ == arms_key) {
      std::ranges::transform(by_arm, std::back_inserter(shown_), by_group);
      continue;
    }
    shown_.push_back(reader.with_overrides(AgentValue::constant(arms[0]), key_, range_));
    if (shown_.back().low != arms[0] || shown_.back().high != arms[0]) setup.deception = key_;
  }
  if (key_ != arms_key && moving_.empty()) make_recordable(setup, key_, shown_);
}

Parameter Nature::read_pace(Assembly& setup, const Setting& setting, const Range& range) {
  const double pace = setting.number(range);
  if (pace > 0) mover_ = setting.key;
  setup.may_differ_by_lane(setting.key);
  return setup.parameter(AgentValue::constant(pace));
}

void Nature::add_switching(Assembly& setup, const Setting& chance) {
  const Field field = setup.field({.name = "state of the world",
                                   .scope = Scope::replicate,
                                   .saved = true,
                                   .start = {double(first_)}});
  const auto run = [field, count = double(states_.size()),
                    chances = read_pace(setup, chance, Range::probability()),
                    key = RandomKey(setup.seed, Purpose::truth, "switch")](const Agents& agents) {
    const Columns room = agents.scratch(2);
    auto* bits = reinterpret_cast<std::uint64_t*>(room[0]);
    random_bits(sites_of_replicates(agents, key), 0, bits,
                reinterpret_cast<std::uint64_t*>(room[1]));
    agents.each([=, chance = agents[chances], now = agents[field][0]](std::size_t i) {
      // Given that it is below the chance, the same draw is uniform up to there.
      const double draw = uniform_of(bits[i]);
      const double other = math::min(std::floor(draw / chance[i] * (count - 1)), count - 2);
      now[i] = math::select(draw < chance[i], other < now[i] ? other : other + 1, now[i]);
    });
  };
  state = field;
  moving_.push_back(moving_stage("switch", field, run));
}

void Nature::add_drifting(Assembly& setup, const Setting& sd) {
  if (key_ != "world.mean") {
    sd.fail(
        R"(moves the mean of world.kind = "normal"; to move any other truth, list its values in )"
        "world.states and give world.switch");
  }
  const Field field = setup.field({.name = "drift", .scope = Scope::replicate, .saved = true});
  const auto run = [field, sds = read_pace(setup, sd, {0, 1e50}),
                    key = RandomKey(setup.seed, Purpose::truth, "drift")](const Agents& agents) {
    double* draws = agents.scratch()[0];
    normal_draws(sites_of_replicates(agents, key), draws);
    agents.each([draws, sd = agents[sds], so_far = agents[field][0]](std::size_t i) {
      so_far[i] += sd[i] * draws[i];
    });
  };
  drift = field;
  moving_.push_back(moving_stage("drift", field, run));
}

std::vector<Field> Nature::path() const {
  std::vector<Field> fields;
  for (const Stage& stage : moving_) fields = std::move(fields) + stage.writes;
  return fields;
}

const double* Nature::pick(const Agents& agents, std::span<const Parameter> all,
                           const double* arms) const {
  const std::size_t each = first_state().size();
  const double* places = each > 1 || !state ? arms : agents[*state][0];
  if (each > 1 && state) {
    double* both = agents.scratch()[0];
    agents.each(
        [=, now = agents[*state][0]](std::size_t i) { both[i] = now[i] * double(each) + arms[i]; });
    places = both;
  }
  const double* values = agents[all[0]];
  double* picked = agents.scratch()[0];
  for (std::size_t p = 1; p < all.size(); ++p) {
    agents.each([=, place = double(p), own = agents[all[p]]](std::size_t i) {
      picked[i] = math::select(places[i] == place, own[i], values[i]);
    });
    values = picked;
  }
  return values;
}

}  // namespace credence

#include "model/formulas/moment.hpp"

#include <fmt/format.h>

#include <credence/errors.hpp>
#include <credence/world.hpp>

#include "model/formulas/calculation.hpp"
#include "model/formulas/link_columns.hpp"
#include "model/storage.hpp"
#include "random/continuous.hpp"

namespace credence {

using formula::Level;
using formula::Op;
using formula::Value;

void Formula::check(const Agents& agents, const double* results) const {
  const auto is_wrong = [results, low = range.low, high = range.high](std::size_t i) {
    return !(math::clamp(results[i], low, high) == results[i]);
  };
  if (!vectorize_any(agents.size(), is_wrong)) return;
  for (std::size_t i = 0; i < agents.size(); ++i) {
    if (!is_wrong(i)) continue;
    const std::string& key = keys[agents.id(i).group];
    agents.fail(
        i,
        std::isfinite(results[i])
            ? fmt::format("gets {} from {}, which must give {},", results[i], key, range.describe())
            : fmt::format("gets {} from {}",
                          std::isnan(results[i]) ? "NaN (not a number)" : "an infinite value",
                          key));
  }
}

Moment::Moment(Assembly& setup, std::string name) : setup(setup), name_(std::move(name)) {}

Value Moment::declare(const std::string& name, Level level, std::function<Input()> prepare) {
  const Value value = graph.input(name, level);
  declared_[value] = std::move(prepare);
  return value;
}

Value Moment::parse(const Setting& setting, const std::string& key, Level level,
                    const std::map<std::string, std::string>& barred) {
  if (setting.is_number()) return graph.constant(setting.number());
  if (!setting.is_text()) setting.fail("must be a formula in quotes, not " + setting.toml());
  formula::Scope own = scope;
  own.key = key;
  own.level = level;
  own.barred.insert(barred.begin(), barred.end());
  try {
    return formula::parse(setting.text(), own, graph);
  } catch (const InputError& mistake) {
    setting.fail(std::string("has a mistake: ") + mistake.what());
  }
}

std::optional<Formula> Moment::read(const std::string& key, Level level, const Range& range,
                                    const std::string& neutral,
                                    const std::map<std::string, std::string>& barred) {
  const Setting* common = setup.settings.find(key);
  const Setting fallback{.key = key, .value = neutral};
  const Value for_all = parse(common ? *common : fallback, key, level, barred);
  Formula found{for_all, std::vector(setup.reader.groups(), key), range};
  bool is_given = common != nullptr;
  for (std::size_t group = 1; group < found.keys.size(); ++group) {
    const Setting* own = setup.reader.override_of(group, key);
    if (own == nullptr) continue;
    is_given = true;
    found.keys[group] = own->key;
    const Value outside =
        graph.apply(Op::subtract, {scope.names.at("group"), graph.constant(group)});
    found.value = graph.apply(Op::select, {outside, found.value, parse(*own, key, level, barred)});
  }
  return is_given ? std::optional(found) : std::nullopt;
}

Formula Moment::read_one(const Setting& setting, Level level, const Range& range) {
  return {parse(setting, setting.key, level), std::vector(setup.reader.groups(), setting.key),
          range};
}

Field Moment::room(Scope scope, std::size_t columns, bool by_arm) {
  const std::string name = fmt::format("{} {}", name_, setup.registry.fields.size());
  return setup.field({.name = name, .scope = scope, .by_arm = by_arm, .columns = columns});
}

const Input& Moment::input(Value value) {
  if (!inputs_.contains(value)) {
    inputs_[value] = declared_.contains(value) ? declared_[value]() : draws(graph[value]);
  }
  return inputs_[value];
}

Input Moment::draws(const formula::Node& node) {
  std::vector<RandomKey> keys;
  for (std::size_t arm = 0; arm < setup.world->arms(); ++arm) {
    keys.emplace_back(setup.seed, Purpose::agent_value, fmt::format("{} {}", node.name, node.index),
                      arm);
  }
  const bool is_normal = node.kind == formula::Node::Kind::normal;
  if (node.level == Level::link) {
    const Field field = room(Scope::link, 1);
    const auto draw = [=](const Agents& agents) {
      draw_for_links(agents, keys[agents.arm()], is_normal, agents[field][0]);
      return agents[field][0];
    };
    return {.column = draw, .writes = {field}};
  }
  return {.column = [=](const Agents& agents) -> const double* {
    if (!is_normal) return agents.uniforms(keys[agents.arm()]);
    double* column = agents.scratch()[0];
    normal_draws(sites_of(agents, keys[agents.arm()]), column);
    return column;
  }};
}

Field Moment::channel(Value value) {
  const Value sent = graph[value].arguments[0];
  if (declared_.contains(sent) && input(sent).sent) return *input(sent).sent;
  if (!channels_.contains(sent)) channels_[sent] = room(Scope::agent, 1, true);
  return channels_[sent];
}

Stages Moment::sending() {
  if (channels_.empty()) return {};
  std::vector<Value> values;
  std::vector<Field> fields;
  for (const auto& [value, field] : channels_) {
    values.push_back(value);
    fields.push_back(field);
  }
  const auto calculation = std::make_shared<Calculation>(*this, values);
  return {calculation->stage("send for " + name_, fields,
                             [=](const Agents& agents) { calculation->run_into(agents, fields); })};
}

}  // namespace credence

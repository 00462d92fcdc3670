#include "model/formulas/vocabulary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/families/grid.hpp"
#include "model/formulas/link_columns.hpp"
#include "model/model.hpp"
#include "model/storage.hpp"

namespace credence {

using formula::Level;
using formula::Op;
using formula::Value;

namespace {

const std::set<std::string> names_of_language{
    "mean", "sd",     "alpha", "beta",   "shape", "rate",  "credence", "prior_mean", "observed",
    "size", "choice", "arm",   "degree", "step",  "truth", "group",    "weight",     "own"};
// Those that a result has beside the recorded variables.
const std::set<std::string> names_in_result{
    "agent",       "name",        "target",          "edge",
    "trajectory",  "hypothesis",  "edge_trajectory", "views",
    "attributes",  "edge_from",   "edge_until",      "last_edge",
    "last_source", "last_target", "last_weight",     "last_edge_trajectory"};

/// A scratch column that `fill` writes.
Input worked_out(std::vector<Field> reads, std::function<void(const Agents&, double*)> fill) {
  return {.reads = std::move(reads), .column = [fill = std::move(fill)](const Agents& agents) {
            double* column = agents.scratch()[0];
            fill(agents, column);
            return column;
          }};
}

Value define(Moment& moment, const std::string& name, Level level, std::function<Input()> prepare) {
  return moment.scope.names[name] = moment.declare(name, level, std::move(prepare));
}

Value define(Moment& moment, const std::string& name, Level level, const Input& input) {
  return define(moment, name, level, [input] { return input; });
}

}  // namespace

Vocabulary::Vocabulary(Assembly& setup, Model& model) : setup_(setup), model_(model) {
  for (std::size_t group = 0; group < setup.reader.groups(); ++group) {
    const std::string section = setup.reader.prefix(group) + "parameters.";
    for (const Setting* setting : setup.settings.under(section)) {
      const std::string name = setting->key.substr(section.size());
      if (!parameters_.contains(name)) check_name(*setting, name);
      parameters_[name];
    }
  }
  constexpr std::string_view section = "memory.";
  for (const Setting* setting : setup.settings.under(section)) {
    const std::size_t end = setting->key.find('.', section.size());
    if (end == std::string::npos) setting->fail("must be a table, with a formula under `next`");
    const std::string name = setting->key.substr(section.size(), end - section.size());
    if (std::ranges::count(memories_, name, &NamedMemory::name) > 0) continue;
    check_name(*setting, name);
    declare_memory(name);
  }
}

void Vocabulary::check_name(const Setting& setting, const std::string& name) const {
  if (names_of_language.contains(name) || names_in_result.contains(name) ||
      parameters_.contains(name)) {
    setting.fail(fmt::format("needs another name, since '{}' has a meaning already", name));
  }
  if (!formula::can_be_name(name)) {
    setting.fail(
        "needs another name: one of the letters a to z, digits and _, which starts with "
        "a letter and is not a function or a word of formulas");
  }
}

void Vocabulary::declare_memory(const std::string& name) {
  const std::string key = "memory." + name;
  const bool of_links =
      setup_.settings.get(key + ".per", "agent").choice({"agent", "link"}) == "link";
  const Field field = setup_.field(
      {.name = key, .scope = of_links ? Scope::link : Scope::agent, .by_arm = true, .saved = true});
  memories_.push_back({name, field, of_links ? Level::link : Level::agent});
  if (of_links) return;
  const auto copy = [field](const Agents& agents, Columns out) { agents.copy(agents[field], out); };
  setup_.registry.variables.push_back(
      {.name = name, .meaning = "the memory " + name, .reads = {field}, .write = copy});
}

Parameter Vocabulary::parameter(const std::string& name) {
  std::optional<Parameter>& known = parameters_[name];
  if (known) return *known;
  const Parameter parameter = setup_.parameter("parameters." + name, Range::any());
  const auto copy = [=](const Agents& agents, Columns out) {
    agents.copy(agents[parameter], out[0]);
  };
  setup_.registry.variables.push_back(
      {.name = name, .meaning = "the parameter " + name, .by_arm = false, .write = copy});
  known = parameter;
  return parameter;
}

Input Vocabulary::fixed(const FieldSpec& spec, std::function<void(const Agents&, double*)> fill) {
  if (!fixed_.contains(spec.name)) {
    const Field field = fixed_[spec.name] = setup_.field(spec);
    const auto run = [field, fill = std::move(fill)](const Agents& agents) {
      fill(agents, agents[field][0]);
    };
    start_.push_back({.name = "note " + spec.name,
                      .reads = {model_.belief},
                      .writes = {field},
                      .by_arm = spec.by_arm,
                      .run = run});
  }
  return column_of(fixed_[spec.name]);
}

Input Vocabulary::edge_weights(Moment& moment) {
  const auto fill = [](const Agents& agents, double* out) {
    Storage::of(agents).edge_weights(agents, out);
  };
  if (!model_.links_change()) return fixed({.name = "edge weights", .scope = Scope::link}, fill);
  if (model_.rewiring && model_.rewiring->weights) return column_of(*model_.rewiring->weights);
  const Field field = moment.room(Scope::link, 1);
  const auto of_this_step = [=](const Agents& agents) {
    fill(agents, agents[field][0]);
    return agents[field][0];
  };
  return {.column = of_this_step, .writes = {field}};
}

void Vocabulary::teach(Moment& moment, When when) {
  teach_beliefs(moment, when);
  teach_experiment(moment, when);
  teach_place(moment);
  for (const auto& entry : parameters_) {
    define(moment, entry.first, Level::agent, [this, name = entry.first] {
      return Input{
          .column = [read = parameter(name)](const Agents& agents) { return agents[read]; }};
    });
  }
  for (const auto& [name, field, level] : memories_) {
    define(moment, name, level, column_of(field));
    if (when == When::start) moment.scope.barred[name] = "is a memory, which has no value yet";
  }
}

void Vocabulary::teach_beliefs(Moment& moment, When when) {
  for (const std::string name : {"mean", "sd", "alpha", "beta", "shape", "rate"}) {
    const Variable* variable = setup_.registry.variable(name);
    if (variable == nullptr || variable->name != name) {
      moment.scope.barred[name] =
          fmt::format("is not a parameter of {} beliefs", setup_.family->name);
      continue;
    }
    Input input = worked_out(model_.pooling->state,
                             [write = variable->write](const Agents& agents, double* out) {
                               write(agents, {.data = out, .count = 1});
                             });
    if (name == "mean" && when == When::rule && model_.rule->sends == Rule::Sends::mean &&
        !model_.rule->sequential && !model_.pairing) {
      input.sent = model_.pooling->messages;
    }
    define(moment, name, Level::agent, input);
  }
  define(moment, "prior_mean", Level::agent, [this] {
    return fixed({.name = "prior means", .by_arm = true},
                 [](const Agents& agents, double* out) { agents.family().means(agents, out); });
  });
  const auto* grid = dynamic_cast<const Grid*>(setup_.family);
  if (grid == nullptr || !setup_.settings.get("belief.hypotheses").is_list()) {
    moment.scope.barred["credence"] =
        "needs a grid with a list of hypotheses; did you mean 'mean'?";
    return;
  }
  const auto last_credence = [grid](const Agents& agents) {
    const Columns credences = agents.scratch(grid->hypotheses.size());
    grid->credences(agents, credences);
    return credences[credences.count - 1];
  };
  define(moment, "credence", Level::agent, Input{{model_.belief}, last_credence});
}

void Vocabulary::teach_experiment(Moment& moment, When when) {
  // The next choice looks back at this step, perhaps from the other side of a checkpoint.
  const auto of_step = [this, when](Field field, std::size_t column) {
    return [=, this] {
      setup_.registry.fields[field.index].saved |= when == When::choice;
      return column_of(field, column);
    };
  };
  const Field kept = model_.observation->kept;
  const Value observed =
      define(moment, "observed", Level::agent, of_step(kept, Observation::observed));
  const Value size = define(moment, "size", Level::agent, of_step(kept, Observation::size));
  if (setup_.world->is_bandit()) {
    define(moment, "choice", Level::agent, of_step(model_.choices, 0));
    const Value arm = define(moment, "arm", Level::replicate,
                             worked_out({}, [](const Agents& agents, double* out) {
                               agents.fill(out, double(agents.arm()));
                             }));
    formula::Graph& graph = moment.graph;
    const Value tried = moment.declare("arm tried", Level::agent, of_step(kept, Observation::arm));
    const Value is_other = graph.apply(Op::subtract, {tried, arm});
    moment.scope.names["observed"] =
        graph.apply(Op::select, {is_other, graph.constant(0), observed});
    moment.scope.names["size"] = graph.apply(Op::select, {is_other, graph.constant(0), size});
  } else {
    moment.scope.barred["choice"] = moment.scope.barred["arm"] = "is known only in a bandit";
  }
  for (const char* name : {"observed", "size", "choice"}) {
    if (when == When::start)
      moment.scope.barred.emplace(name, "is not known before the first step");
  }
  define(moment, "step", Level::replicate, worked_out({}, [](const Agents& agents, double* out) {
           agents.fill(out, agents.step());
         }));
  const auto truths = [field = model_.truth->field()](const Agents& agents) {
    return agents[field][Truth::first_arm + agents.arm()];
  };
  define(moment, "truth", Level::replicate, Input{{model_.truth->field()}, truths});
}

void Vocabulary::teach_place(Moment& moment) {
  define(moment, "degree", Level::agent, worked_out({}, count_sources));
  define(moment, "group", Level::agent, [this] {
    return fixed({.name = "group numbers"}, [](const Agents& agents, double* out) {
      for (std::size_t i = 0; i < agents.size(); ++i) out[i] = agents.id(i).group;
    });
  });
  moment.scope.groups = model_.groups.names();
  moment.scope.groups.insert(moment.scope.groups.begin(), "rest");
  for (const std::string& view : model_.groups.view_names()) {
    if (setup_.settings.peek("groups." + view + ".exclusive")) continue;
    moment.scope.barred["group"] = fmt::format(
        "knows only exclusive groups, and the group {0} overrides nothing; set "
        "groups.{0}.exclusive "
        "to true, or to false if its members are to count as what they otherwise are",
        view);
  }
  define(moment, "weight", Level::link, [this, &moment] { return edge_weights(moment); });
  define(moment, "own", Level::link, [&moment] {
    const Field field = moment.room(Scope::link, 1);
    const auto mark = [field](const Agents& agents) {
      double* own = agents[field][0];
      links_of(agents).fold<1>({agents.zeros()}, [=](std::size_t, const Message& message, auto&) {
        own[message.link] = message.own ? 1 : 0;
      });
      return own;
    };
    return Input{.column = mark, .writes = {field}};
  });
}

}  // namespace credence

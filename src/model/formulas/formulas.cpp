#include "model/formulas/formulas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>

#include "core/text.hpp"
#include "model/formulas/calculation.hpp"
#include "model/formulas/dropping.hpp"
#include "model/formulas/formula_rules.hpp"
#include "model/formulas/link_columns.hpp"
#include "model/formulas/trusted_mean.hpp"
#include "model/formulas/vocabulary.hpp"
#include "model/formulas/voice.hpp"
#include "model/link_loops.hpp"
#include "model/model.hpp"
#include "model/promises.hpp"
#include "model/stages/outage.hpp"

namespace credence {
namespace {

using formula::Level;
using formula::Value;
using When = Vocabulary::When;

constexpr double largest_result = 1e100;
constexpr double most_trust_in_evidence = 10;

std::shared_ptr<Calculation> calculate(Moment& moment, const std::vector<Value>& of_agents,
                                       const std::vector<Value>& of_links,
                                       const std::optional<Weighing>& weighing) {
  return std::make_shared<Calculation>(moment, of_agents, of_links, weighing);
}

/// Gives `column` the new values of the links that are up, or at the start of all.
void update_links(const Agents& agents, const Inbox& links, const Formula& formula,
                  const double* values, double* column, bool is_start) {
  double* flaws = agents.scratch()[0];
  over_links(links, agents.size(), LinkUpdate{values, is_start ? values : column, column, flaws});
  formula.check(agents, flaws);
}

class Reader {
 public:
  Reader(Assembly& setup, Model& model)
      : setup_(setup),
        model_(model),
        vocabulary_(setup, model),
        up_(model.pooling->weighing),
        heard_(up_) {}

  FormulaStages read() {
    found_.choosing = at(When::choice, "choosing", [&](Moment& moment) { return choose(moment); });
    found_.listening = at(When::rule, "the rule", [&](Moment& moment) { return listen(moment); });
    if (model_.pairing) read_meeting();
    if (model_.rewiring) {
      heard_ = among_the_active();  // measures see the new links, which nobody has weighed yet
      found_.renewing = at(When::start, "new links", [&](Moment& moment) {
        return renewing_memories(moment, vocabulary_.memories());
      });
    }
    found_.review = at(When::review, "measures", [&](Moment& moment) { return measure(moment); });
    found_.first_memories =
        at(When::start, "memories", [&](Moment& moment) { return remember(moment, "start"); });
    found_.start = found_.start + vocabulary_.start() + found_.first_memories;
    return found_;
  }

 private:
  /// The stages that `list` makes, after the one that sends what they need.
  template <class List>
  Stages at(When when, const char* name, List list) {
    Moment moment(setup_, name);
    vocabulary_.teach(moment, when);
    const Stages stages = list(moment);
    return moment.sending() + stages;
  }

  /// Writes a formula for agents into a field.
  Stage working_out(Moment& moment, const Formula& formula, Field field) {
    const auto calculation = calculate(moment, {formula.value}, {}, heard_);
    return calculation->stage(formula.keys[0], {field}, [=](const Agents& agents) {
      calculation->run(agents, agents[field][0]);
      formula.check(agents, agents[field][0]);
    });
  }

  Weighing new_weighing(Moment& moment) {
    return {moment.room(Scope::link, 1, true), moment.room(Scope::agent, 2, true)};
  }

  // Those who pass on only evidence, and have none, affect nobody but themselves.
  bool is_bystander(std::size_t group) const {
    const auto is_zero = [&](const char* key) {
      const Setting* size = setup_.settings.peek(setup_.reader.prefix(group) + key);
      return size && size->is_number() && size->number() == 0;
    };
    return promised<NeedsEvidence>(*model_.rule) && model_.rule->pools_evidence &&
           !model_.groups.counted()[group] &&
           (is_zero("world.flips") || is_zero("world.exposure") || is_zero("world.samples"));
  }

  void note_influence(const std::string& key) {
    for (std::size_t group = 0; group < setup_.reader.groups(); ++group) {
      const Setting* setting = setup_.settings.peek(setup_.reader.prefix(group) + key);
      if (setting && !is_bystander(group)) found_.influence = setting->key;
    }
  }

  /// The formula of a rule. Everyone who follows that rule must have one.
  Formula rule_formula(Moment& moment, const std::string& section, const std::string& key,
                       const Range& range) {
    const Setting* common_rule = setup_.settings.peek(section + ".rule");
    for (std::size_t group = 0; group < setup_.reader.groups(); ++group) {
      const std::string prefix = setup_.reader.prefix(group);
      const Setting* own_rule = setup_.settings.peek(prefix + section + ".rule");
      const Setting* rule = own_rule ? own_rule : common_rule;
      if (!rule || lower(rule->text()) != "formula") continue;
      if (setup_.settings.peek(key) || setup_.settings.peek(prefix + key)) continue;
      rule->fail(fmt::format(R"(is "formula", so {} must be given)", key));
    }
    note_influence(key);
    const Formula none{moment.scope.names.at("mean"), std::vector(setup_.reader.groups(), key),
                       range};
    return moment.read(key, Level::agent, range, "mean").value_or(none);
  }

  Stages choose(Moment& moment) {
    const std::optional<Field> values = setup_.registry.field(values_field);
    if (!values) return {};

    return {working_out(moment, rule_formula(moment, "choice", "choice.value", {}), *values)};
  }

  Stages listen(Moment& moment) {
    Stages stages;
    // A rule without messages leaves these keys unused.
    if (model_.rule->channels > 0) stages = speak(moment);
    if (!model_.pairing) stages = stages + pool(moment);
    if (model_.rewiring) stages.push_back(dropping_links(moment, model_, up_, heard_));
    return stages + remember(moment, "next");
  }

  /// A meeting has links and weights of its own.
  void read_meeting() {
    const std::optional<Weighing> of_network = up_;
    const std::vector<FieldSpec>& fields = setup_.registry.fields;
    const auto link_fields = [&] {
      return std::ranges::count(fields, Scope::link, &FieldSpec::scope);
    };
    const std::ptrdiff_t before = link_fields();
    model_.pooling->weighing = up_ = heard_ = std::nullopt;
    found_.meeting = at(When::rule, "meetings", [&](Moment& moment) {
      bar_from_meetings(moment);
      return pool(moment);
    });
    found_.link_fields_of_meetings = link_fields() - before;
    found_.weighing_in_meetings = heard_;
    model_.pooling->weighing = up_ = heard_ = of_network;
  }

  void bar_from_meetings(Moment& moment) const {
    const auto bar = [&](const std::string& name, const std::string& advice) {
      moment.scope.barred[name] =
          R"(cannot be used in a meeting of social.schedule = "pairs"; )" + advice;
    };
    for (const char* name : {"uniform", "normal", "degree"}) bar(name, "keep it in a memory");
    bar("weight", "it decides how often agents meet");
    for (const NamedMemory& memory : vocabulary_.memories()) {
      if (memory.level == Level::link) bar(memory.name, R"(write "together")");
    }
  }

  Stages pool(Moment& moment) {
    Stages stages;
    if (model_.rule->channels > 0) stages = trust(moment);
    if (const std::optional<Field> means = setup_.registry.field(means_field)) {
      const std::string& family = setup_.family->name;
      const Range range{family == "normal" ? -largest_result : 0,
                        family == "beta" ? 1 : largest_result};
      stages.push_back(
          working_out(moment, rule_formula(moment, "social", "social.mean", range), *means));
      found_.shapes_pooling = true;
    }
    return stages;
  }

  Stages speak(Moment& moment) {
    std::map<std::string, std::string> barred;
    for (const char* name : {"sum", "least", "most", "median", "pooled"}) {
      barred[name] =
          "goes over the sources that are heard, which this formula decides; keep it in a memory";
    }
    const auto formula = moment.read("social.speak", Level::agent, {}, "1", barred);
    if (!formula) return {};
    note_influence("social.speak");
    const Field speaks = moment.room(Scope::agent, 1, true);
    const Outage outage(setup_, model_.self_weight, *model_.pooling, "silence", true);
    Stages stages{working_out(moment, *formula, speaks), outage.silencing(speaks)};
    heard_ = up_ = outage.weighing();
    found_.shapes_pooling = true;
    return stages;
  }

  Stages trust(Moment& moment) {
    const bool of_evidence = promised<AddsEvidence>(*model_.rule) != nullptr;
    const Range range{0, of_evidence ? most_trust_in_evidence : largest_result};
    const auto formula = moment.read(
        "social.trust", Level::link, range, "1",
        {{"pooled", "goes by the weights that this formula sets; write sum(x) / sum(1)"}});
    if (!formula) return {};
    if (!model_.rule->uses_weights && !of_evidence) {
      const Setting& rule = setup_.settings.get("social.rule", "average");
      rule.fail(
          fmt::format("is {}, which ignores weights, and so cannot use social.trust", rule.toml()));
    }
    note_influence("social.trust");
    found_.shapes_pooling = true;
    // The weights take the place of the trust that they are made from, which spares the cache.
    const Weighing rescaled = new_weighing(moment);
    const Field trust = rescaled.shares;
    const auto calculation = calculate(moment, {}, {formula->value}, up_);
    Stages stages{calculation->stage("social.trust", {trust}, [=](const Agents& agents) {
      calculation->run(agents, agents[trust][0]);
    })};
    model_.pooling->weighing = heard_ = rescaled;
    if (of_evidence) {
      model_.pooling->weighing = new_weighing(moment);
      stages.push_back(trusting(*formula, trust, false, up_, *model_.pooling->weighing));
    }
    stages.push_back(trusting(*formula, trust, true, up_, rescaled));
    return stages + pool_by_trust(moment, *formula);
  }

  /// For `average`, and for `pooled(source.mean)` under the rule `formula`.
  Stages pool_by_trust(Moment& moment, const Formula& trust) {
    if (model_.pairing) return {};
    const auto* averaging = promised<AveragesMeans>(*model_.rule);
    const bool is_average = averaging != nullptr && !averaging->confidence;
    if (!is_average && !is_formula_rule(*model_.rule)) return {};
    const Field pooled = moment.room(Scope::agent, 2, true);
    formula::Graph& graph = moment.graph;
    const Value means = graph.source(moment.scope.names.at("mean"));
    graph.substitute(
        graph.aggregate(formula::Aggregate::pooled, means),
        moment.declare("pooled mean", Level::agent, [=] { return column_of(pooled); }));
    if (is_average) model_.pooling->pooled = pooled;
    if (!is_average) model_.pooling->weighing = std::nullopt;  // that rule reads no message itself
    const Roster& roster = setup_.reader.roster();
    const bool equally = model_.self_weight.default_or_one && !roster.weighted && !roster.contacts;
    return {pooling_by_trust(moment, trust, model_.pooling->messages, equally, up_, pooled)};
  }

  /// `key` is "start" or "next". All memories are worked out before any is changed.
  Stages remember(Moment& moment, const std::string& key) {
    std::vector<NamedMemory> memories = vocabulary_.memories();
    if (memories.empty()) return {};
    std::ranges::stable_sort(memories, {}, &NamedMemory::level);
    const bool is_start = key == "start";
    std::vector<Formula> formulas;
    std::vector<Value> of_agents, of_links;
    std::vector<Field> fields, drafts;
    for (const auto& [name, field, level] : memories) {
      const std::string full_key = fmt::format("memory.{}.{}", name, key);
      const Setting& setting =
          is_start ? setup_.settings.get(full_key, "0") : setup_.settings.get(full_key);
      formulas.push_back(moment.read_one(setting, level, {-DBL_MAX, DBL_MAX}));
      (level == Level::link ? of_links : of_agents).push_back(formulas.back().value);
      fields.push_back(field);
      drafts.push_back(moment.room(setup_.registry[field].scope, 1));
    }
    const auto calculation =
        calculate(moment, of_agents, of_links, is_start ? std::nullopt : heard_);
    const std::optional<Weighing> up = is_start ? std::nullopt : up_;
    const std::optional<Presence> presence = model_.presence;
    Stage stage =
        calculation->stage("memories' " + key, fields + drafts, [=](const Agents& agents) {
          calculation->run_into(agents, drafts);
          for (std::size_t k = 0; k < fields.size(); ++k) {
            double *draft = agents[drafts[k]][0], *memory = agents[fields[k]][0];
            if (k < of_agents.size()) {
              formulas[k].check(agents, draft);
              agents.copy(draft, memory);
            } else {
              if (presence && !is_start) presence->spare_links(agents, memory, draft);
              update_links(agents, links_of(agents, up), formulas[k], draft, memory, is_start);
            }
          }
        });
    stage.reads = stage.reads + fields_of(up);
    return {stage};
  }

  std::optional<Weighing> among_the_active() const {
    return model_.presence ? std::optional(model_.presence->weighing()) : std::nullopt;
  }

  // Step 0 has had no exchange, so its measures hear all who are active.
  Stages first_weighing() const {
    const std::optional<Weighing> active = among_the_active();
    if (fields_of(heard_) == fields_of(active)) return {};
    return {weighing_by_network(active, *heard_)};
  }

  Stages measure(Moment& moment) {
    constexpr std::string_view section = "measures.";
    Stages stages;
    for (const Setting* given : setup_.settings.under(section)) {
      const Setting& setting = setup_.settings.get(given->key);
      const Formula formula =
          moment.read_one(setting, Level::agent, {-largest_result, largest_result});
      const std::string name = setting.key.substr(section.size());
      if (!formula::can_be_name("of_" + name) || name.empty() || name.ends_with("_low") ||
          name.ends_with("_high") || name == "truth_by_step" || name == "world_state") {
        setting.fail(
            "needs another name: one of the letters a to z, digits and _, which does not end in "
            "_low or _high as the summary's intervals do");
      }
      const Field field = setup_.field({.name = setting.key});
      const std::string meaning = setting.is_text() ? setting.text() : setting.toml();
      setup_.registry.measures.push_back({name, "mean of " + meaning, field});
      const auto calculation = calculate(moment, {formula.value}, {}, heard_);
      const Truth* truth = model_.truth.get();
      const std::optional<Presence> presence = model_.presence;
      Stage stage = calculation->stage(setting.key, {field}, [=](const Agents& agents) {
        truth->about_best_arm(agents, agents[field][0], [&](const Agents& of_arm, double* out) {
          calculation->run(of_arm, out);
        });
        if (presence) presence->blank(agents, agents[field][0]);
        formula.check(agents, agents[field][0]);
      });
      stage.by_arm = false;
      stage.reads.push_back(truth->field());
      stages.push_back(stage);
      if (calculation->has_aggregates()) found_.start = first_weighing();
    }
    return stages;
  }

  Assembly& setup_;
  Model& model_;
  Vocabulary vocabulary_;
  FormulaStages found_;
  /// This step's weights as far as they are known: on the links that are up, and with trust.
  std::optional<Weighing> up_, heard_;
};

}  // namespace

FormulaStages FormulaStages::read(Assembly& setup, Model& model) {
  // A sweep builds many models, and most have no formula.
  const auto has_formula = [](const Setting* setting) {
    const std::string& key = setting->key;
    return key.starts_with("memory.") || key.starts_with("measures.") ||
           key.ends_with("social.speak") || key.ends_with("social.trust") ||
           key.ends_with("social.mean") || key.ends_with("choice.value") ||
           (key.ends_with(".rule") && setting->is_text() && lower(setting->text()) == "formula");
  };
  if (!model.rewiring && std::ranges::none_of(setup.settings.under(""), has_formula)) return {};
  return Reader(setup, model).read();
}

}  // namespace credence

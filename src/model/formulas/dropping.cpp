#include "model/formulas/dropping.hpp"

#include <algorithm>
#include <cfloat>
#include <utility>

#include "model/formulas/calculation.hpp"
#include "model/formulas/link_columns.hpp"
#include "model/link_loops.hpp"
#include "model/model.hpp"

namespace credence {
namespace {

using formula::Graph;
using formula::Op;
using formula::Value;

/// The parts of `a and b and c`.
void list_conjuncts(Graph& graph, Value flag, std::vector<Value>& conjuncts) {
  const formula::Node node = graph[flag];
  if (node.kind != formula::Node::Kind::operation || node.op != Op::multiply) {
    return conjuncts.push_back(flag);
  }
  for (const Value part : node.arguments) list_conjuncts(graph, part, conjuncts);
}

/// As in `uniform() < p`: it draws for each link, and cannot be NaN.
bool is_lottery(const Graph& graph, Value flag) {
  using enum formula::Node::Kind;
  bool draws = false;
  for (const Value value : graph.needed_for({&flag, 1})) {
    const formula::Node& node = graph[value];
    const bool compares = node.op == Op::at_most || node.op == Op::subtract;
    if (node.kind == source || node.kind == aggregate || (node.kind == operation && !compares))
      return false;
    draws |= node.kind == uniform || node.kind == normal;
  }
  return draws;
}

// A quick look, for links that are gathered as they are under rewiring.
bool any_link_has(const Agents& agents, const Inbox::Wiring& wiring, const double* flags) {
  const std::uint32_t* places = wiring.sources + wiring.slices->first_slot * wiring.width;
  return vectorize_any(count_links(agents),
                       [=, filler = std::uint32_t(wiring.nobody)](std::size_t link) {
                         return math::only_if(places[link] != filler, flags[link]) != 0;
                       });
}

/// Draws cost more than the rest of most formulas, and agents soon have few links that they would
/// drop. So in `a and uniform() < p`, a tile draws only if some link has `a`.
class Dropping {
 public:
  Dropping(Moment& moment, const Model& model, const std::optional<Weighing>& up,
           const std::optional<Weighing>& heard)
      : model_(model),
        rewiring_(model.rewiring.value()),
        formula_(moment.read("links.drop", formula::Level::link, {}, "0").value()),
        up_(up),
        flags_(moment.room(Scope::link, 2)) {
    Graph& graph = moment.graph;
    std::vector<Value> conjuncts;
    list_conjuncts(graph, graph.truth(formula_.value), conjuncts);
    const auto draws =
        std::ranges::find_if(conjuncts, [&](Value v) { return is_lottery(graph, v); });
    if (draws != conjuncts.end() && conjuncts.size() > 1) {
      lottery_.emplace(moment, std::vector<Value>(), std::vector{*draws});
      conjuncts.erase(draws);
    }
    Value rest = conjuncts[0];
    for (std::size_t k = 1; k < conjuncts.size(); ++k)
      rest = graph.apply(Op::multiply, {rest, conjuncts[k]});
    condition_.emplace(moment, std::vector<Value>(), std::vector{rest}, heard);
  }

  /// All of its stage but the work.
  Stage needs() const {
    Stage stage =
        condition_->stage("links.drop", {flags_, rewiring_.dropped, rewiring_.dropping}, {});
    const Stage draws = lottery_ ? lottery_->stage("", {}, {}) : Stage();
    stage.reads = stage.reads + draws.reads + fields_of(up_);
    stage.writes = stage.writes + draws.writes;
    if (model_.choice) stage.reads.push_back(model_.choices);
    return stage;
  }

  void run(const Agents& agents) {
    double *flags = agents[flags_][0], *lots = agents[flags_][1], *counts = agents.scratch()[0];
    const Inbox links = links_of(agents, up_);
    condition_->run(agents, flags);
    if (!any_link_has(agents, links.wiring(), flags)) return;
    if (lottery_) {
      lottery_->run(agents, lots);
      vectorize(count_links(agents), [=](std::size_t link) { flags[link] *= lots[link]; });
    }
    count_flags(agents, links, flags, counts);
    mark(agents, links, flags, counts);
  }

 private:
  /// In a bandit only the chosen arm counts.
  void count_flags(const Agents& agents, const Inbox& links, const double* flags,
                   double* counts) const {
    over_links(links, agents.size(), HeardSum{flags, true, false, counts});
    if (model_.choice) {
      agents.each([=, chosen = agents[model_.choices][0], arm = double(agents.arm())](
                      std::size_t i) { counts[i] = math::only_if(chosen[i] == arm, counts[i]); });
    }
  }

  // The counts include the agents' own messages, which cannot be dropped.
  void mark(const Agents& agents, const Inbox& links, const double* flags, double* counts) const {
    double *dropped = agents[rewiring_.dropped][0], *dropping = agents[rewiring_.dropping][0];
    for (std::size_t i = 0; i < agents.size(); ++i) {
      if (std::exchange(counts[i], 0) == 0) continue;
      links.of(i, [=](const Message& message) {
        if (message.own || flags[message.link] == 0) return;
        counts[i] += flags[message.link];
        dropping[i] = dropped[message.link] = 1;
      });
    }
    formula_.check(agents, counts);
  }

  const Model& model_;
  const Rewiring& rewiring_;
  Formula formula_;
  std::optional<Weighing> up_;
  Field flags_;
  std::optional<Calculation> condition_, lottery_;
};

// Until now a new link remembers NaN, which no other can.
void fill_in_new_links(const Agents& agents, const Formula& formula, const double* starts,
                       double* memory) {
  double* wrong = agents.zeros();
  links_of(agents).fold<1>({wrong}, [=](std::size_t, const Message& message, auto& found) {
    const double old = memory[message.link];
    const double now = math::select(std::isnan(old), starts[message.link], old);
    memory[message.link] = now;
    found[0] = math::select(std::abs(math::only_if(message.heard, now)) <= DBL_MAX, found[0], now);
  });
  formula.check(agents, wrong);
}

}  // namespace

Stage dropping_links(Moment& moment, const Model& model, const std::optional<Weighing>& up,
                     const std::optional<Weighing>& heard) {
  const auto dropping = std::make_shared<Dropping>(moment, model, up, heard);
  Stage stage = dropping->needs();
  stage.run = [dropping](const Agents& agents) { dropping->run(agents); };
  return stage;
}

Stages renewing_memories(Moment& moment, const std::vector<NamedMemory>& memories) {
  Stages stages;
  for (const NamedMemory& memory : memories) {
    if (memory.level != formula::Level::link) continue;
    const Field field = memory.field, starts = moment.room(Scope::link, 1);
    moment.setup.registry.fields[field.index].start = {std::nan("")};
    const Setting& setting = moment.setup.settings.get("memory." + memory.name + ".start", "0");
    const Formula formula = moment.read_one(setting, memory.level, {-DBL_MAX, DBL_MAX});
    const auto calculation = std::make_shared<Calculation>(moment, std::vector<formula::Value>(),
                                                           std::vector{formula.value});
    stages.push_back(
        calculation->stage("renew " + memory.name, {field, starts}, [=](const Agents& agents) {
          calculation->run(agents, agents[starts][0]);
          fill_in_new_links(agents, formula, agents[starts][0], agents[field][0]);
        }));
  }
  return stages;
}

}  // namespace credence

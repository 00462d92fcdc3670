#include "model/formulas/calculation.hpp"

#include <algorithm>

#include "model/formulas/aggregates.hpp"

namespace credence {

using formula::Level;
using formula::Machine;
using formula::Space;
using formula::Value;
using Kind = formula::Node::Kind;

Calculation::Calculation(Moment& moment, const std::vector<Value>& agent_results,
                         const std::vector<Value>& link_results, std::optional<Weighing> weighing)
    : graph_(moment.graph),
      plan_(graph_, agent_results, link_results),
      agent_results_(agent_results.size()),
      weighing_(weighing),
      columns_(graph_.size()) {
  const bool has_one_result = agent_results.size() == 1 && link_results.empty();
  if (has_one_result && graph_[agent_results[0]].kind == Kind::aggregate) {
    sole_aggregate_ = agent_results[0];
  }
  for (const Value value : plan_.channels) {
    needs_.hears.push_back(channels_[value] = moment.channel(value));
  }
  std::size_t most_aggregates = 0, most_reads = 0;
  for (const formula::Plan::Round& round : plan_.rounds) {
    rounds_.push_back({Machine(round.of_agents), Machine(round.of_links)});
    note_reads(moment, round.of_agents);
    note_reads(moment, round.of_links);
    visits_links_ |= !round.of_links.code.empty();
    most_aggregates = std::max(most_aggregates, round.aggregates.size());
    most_reads = std::max(most_reads, round.of_links.reads.size());
  }
  if (has_aggregates()) needs_.reads = needs_.reads + fields_of(weighing);
  if (!visits_links_) return;
  needs_.writes.push_back(arguments_ = moment.room(Scope::link, most_aggregates));
  needs_.writes.push_back(gathered_ = moment.room(Scope::link, most_reads + 1));
}

void Calculation::note_reads(Moment& moment, const formula::Program& program) {
  for (const Value value : program.reads) {
    const Kind kind = graph_[value].kind;
    if (kind != Kind::input && kind != Kind::uniform && kind != Kind::normal) continue;
    Input& input = inputs_[value] = moment.input(value);
    if (input.sent && std::ranges::count(needs_.hears, *input.sent) > 0) {
      input = {.column = [sent = *input.sent](const Agents& agents) {
        return Inbox(agents, sent).own()[0];
      }};
    }
    needs_.reads = needs_.reads + input.reads;
    needs_.writes = needs_.writes + input.writes;
  }
}

Stage Calculation::stage(std::string name, const std::vector<Field>& writes,
                         std::function<void(const Agents&)> body) const {
  return {.name = std::move(name),
          .reads = needs_.reads,
          .writes = writes + needs_.writes,
          .hears = needs_.hears,
          .by_arm = true,
          .run = std::move(body)};
}

// All but the last.
void Calculation::run_rounds(const Agents& agents, double* result) {
  std::ranges::fill(columns_, nullptr);
  agent_packs_.resize(agents.size());
  if (visits_links_) link_packs_ = &packs_by_tile_.of(agents);
  for (std::size_t r = 0; r + 1 < rounds_.size(); ++r) {
    run_agents(agents, rounds_[r].of_agents, {});
    run_links(agents, rounds_[r].of_links, {});
    take_aggregates(agents, plan_.rounds[r], result);
  }
}

void Calculation::run(const Agents& agents, std::span<double* const> results) {
  run_rounds(agents, results[0]);
  if (sole_aggregate_) return;
  run_agents(agents, rounds_.back().of_agents, results.first(agent_results_));
  run_links(agents, rounds_.back().of_links, results.subspan(agent_results_));
}

bool Calculation::pool(const Agents& agents, Field sent, formula::Pool sums, double limit) {
  run_rounds(agents, nullptr);
  auto& [of_agents, of_links] = rounds_.back();
  run_agents(agents, of_agents, {});
  read_links(agents, of_links);
  sums.values = of_sources(agents, sent, of_links.program().reads.size());
  return of_links.pool(*link_packs_, sums, limit);
}

void Calculation::run_into(const Agents& agents, const std::vector<Field>& results) {
  results_.clear();
  for (const Field field : results) results_.push_back(agents[field][0]);
  run(agents, results_);
}

const double* Calculation::column(const Agents& agents, Value value) {
  if (columns_[value] == nullptr) columns_[value] = inputs_.at(value).column(agents);
  return columns_[value];
}

void Calculation::run_agents(const Agents& agents, Machine& machine,
                             std::span<double* const> results) {
  const formula::Program& program = machine.program();
  for (std::size_t k = 0; k < program.reads.size(); ++k) {
    machine.read(k, column(agents, program.reads[k]));
  }
  for (std::size_t k = 0; k < program.writes.size(); ++k) {
    double* written = k < results.size() ? results[k] : agents.scratch()[0];
    machine.write(k, written);
    columns_[program.writes[k]] = written;
  }
  machine.run(agent_packs_);
}

// Where replicates lie side by side, a source's values are read in place. Otherwise they are
// gathered into that column of `gathered_`.
formula::Operand Calculation::of_sources(const Agents& agents, Field channel, std::size_t room) {
  for (const auto& [field, operand] : gathered_channels_) {
    if (field == channel) return operand;
  }
  const Inbox inbox(agents, channel);
  double* sent = inbox.own()[0] - inbox.wiring().first_own;
  formula::Operand operand{sent, Space::source};
  if (!inbox.wiring().side_by_side || inbox.wiring().width == 1) {
    operand = {agents[gathered_][room], Space::item};
    gather_sources(agents, sent, operand.data);
  }
  return gathered_channels_.emplace_back(channel, operand).second;
}

void Calculation::read_links(const Agents& agents, Machine& machine) {
  const formula::Program& program = machine.program();
  const bool goes_singly = links_of(agents).wiring().width == 1;
  gathered_channels_.clear();
  for (std::size_t k = 0; k < program.reads.size(); ++k) {
    const Value value = program.reads[k];
    if (graph_[value].kind == Kind::source) {
      const auto [values, space] = of_sources(agents, channels_.at(value), k);
      machine.read(k, values, space);
    } else if (graph_[value].level == Level::link) {
      machine.read(k, column(agents, value));
    } else if (goes_singly) {
      machine.read(k, gather_listeners(agents, column(agents, value), agents[gathered_][k]));
    } else {
      machine.read(k, column(agents, value), Space::listener);
    }
  }
}

void Calculation::run_links(const Agents& agents, Machine& machine,
                            std::span<double* const> results) {
  const formula::Program& program = machine.program();
  if (program.code.empty()) return;
  read_links(agents, machine);
  for (std::size_t k = 0; k < program.writes.size(); ++k) {
    machine.write(k, results.empty() ? agents[arguments_][k] : results[k]);
  }
  machine.run(*link_packs_);
}

void Calculation::take_aggregates(const Agents& agents, const formula::Plan::Round& round,
                                  double* result) {
  const auto column_for = [&](Value value) {
    double* column = value == sole_aggregate_ ? result : agents.scratch()[0];
    columns_[value] = column;
    return column;
  };
  for (std::size_t k = 0; k < round.aggregates.size(); ++k) {
    const Value value = round.aggregates[k];
    aggregate(agents, links_of(agents, weighing_), graph_[value].aggregate, agents[arguments_][k],
              column_for(value));
  }
  for (const Value value : round.of_channels) {
    const Inbox inbox(agents, channels_.at(graph_[value].arguments[0]), weighing_);
    const Columns sums{.data = column_for(value), .count = 1};
    graph_[value].aggregate == formula::Aggregate::sum ? inbox.sum(sums) : inbox.weighted_sum(sums);
  }
}

}  // namespace credence

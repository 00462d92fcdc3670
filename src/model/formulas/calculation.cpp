#include "model/formulas/calculation.hpp"

#include <algorithm>

#include "model/formulas/aggregates.hpp"
#include "model/formulas/link_columns.hpp"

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
  needs_.writes.push_back(gathered_ = moment.room(Scope::link, most_reads));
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

void Calculation::run(const Agents& agents, std::span<double* const> results) {
  std::ranges::fill(columns_, nullptr);
  agent_packs_.resize(agents.size());
  if (visits_links_) pack_links(agents, link_packs_);
  for (std::size_t r = 0; r + 1 < rounds_.size(); ++r) {
    run_agents(agents, rounds_[r].of_agents, {});
    run_links(agents, rounds_[r].of_links, {});
    take_aggregates(agents, plan_.rounds[r], results[0]);
  }
  if (sole_aggregate_) return;
  run_agents(agents, rounds_.back().of_agents, results.first(agent_results_));
  run_links(agents, rounds_.back().of_links, results.subspan(agent_results_));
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

// Where replicates lie side by side, both ends of a link are read in place.
void Calculation::run_links(const Agents& agents, Machine& machine,
                            std::span<double* const> results) {
  const formula::Program& program = machine.program();
  if (program.code.empty()) return;
  const Inbox::Wiring wiring = links_of(agents).wiring();
  for (std::size_t k = 0; k < program.reads.size(); ++k) {
    const Value value = program.reads[k];
    double* gathered = agents[gathered_][k];
    if (graph_[value].kind == Kind::source) {
      const double* sent = Inbox(agents, channels_.at(value)).own()[0] - wiring.first_own;
      if (wiring.side_by_side && wiring.width > 1) {
        machine.read(k, sent, Space::source);
      } else {
        machine.read(k, gather_sources(agents, sent, gathered));
      }
    } else if (graph_[value].level == Level::link) {
      machine.read(k, column(agents, value));
    } else if (wiring.width > 1) {
      machine.read(k, column(agents, value), Space::listener);
    } else {
      machine.read(k, gather_listeners(agents, column(agents, value), gathered));
    }
  }
  for (std::size_t k = 0; k < program.writes.size(); ++k) {
    machine.write(k, results.empty() ? agents[arguments_][k] : results[k]);
  }
  machine.run(link_packs_);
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

// Some formulas of one moment, worked out together on a tile.
#pragma once

#include <credence/inbox.hpp>

#include "formula/plan.hpp"
#include "model/formulas/link_columns.hpp"
#include "model/formulas/moment.hpp"

namespace credence {

class Calculation {
 public:
  /// Aggregates go by the `weighing`, or without one by the network.
  Calculation(Moment& moment, const std::vector<formula::Value>& agent_results,
              const std::vector<formula::Value>& link_results = {},
              std::optional<Weighing> weighing = {});
  Calculation(const Calculation&) = delete;

  /// Writes the results into columns that no formula reads: the agents' first, and then the links'.
  void run(const Agents& agents, std::span<double* const> results);
  void run(const Agents& agents, double* result) { run(agents, {&result, 1}); }
  void run_into(const Agents& agents, const std::vector<Field>& results);
  /// As `formula::pool`, for a sole result of links. The values are those that sources have `sent`.
  /// It needs slices of more than one agent.
  bool pool(const Agents& agents, Field sent, formula::Pool sums, double limit);

  /// A stage for each arm that names what the formulas read and hear. `body` calls `run`.
  Stage stage(std::string name, const std::vector<Field>& writes,
              std::function<void(const Agents&)> body) const;

  bool has_aggregates() const { return plan_.rounds.size() > 1; }

 private:
  struct Round {
    formula::Machine of_agents, of_links;
  };

  void note_reads(Moment& moment, const formula::Program& program);
  const double* column(const Agents& agents, formula::Value value);
  void run_agents(const Agents& agents, formula::Machine& machine,
                  std::span<double* const> results);
  void run_rounds(const Agents& agents, double* result);
  formula::Operand of_sources(const Agents& agents, Field channel, std::size_t room);
  void read_links(const Agents& agents, formula::Machine& machine);
  void run_links(const Agents& agents, formula::Machine& machine, std::span<double* const> results);
  void take_aggregates(const Agents& agents, const formula::Plan::Round& round, double* result);

  formula::Graph graph_;
  formula::Plan plan_;
  std::size_t agent_results_;
  std::optional<Weighing> weighing_;
  std::vector<Round> rounds_;
  std::map<formula::Value, Input> inputs_;
  std::map<formula::Value, Field> channels_;
  Stage needs_;
  bool visits_links_ = false;
  /// The one result, if it is an aggregate, which is then taken straight into its column.
  std::optional<formula::Value> sole_aggregate_;
  /// Of links: the arguments of aggregates, and values that do not lie side by side.
  Field arguments_, gathered_;

  formula::Packs agent_packs_;
  LinkPacks packs_by_tile_;
  const formula::Packs* link_packs_ = nullptr;
  std::vector<double*> results_;
  std::vector<std::pair<Field, formula::Operand>> gathered_channels_;  // for the round in hand
  std::vector<const double*> columns_;  // by value, for the tile in hand
};

}  // namespace credence

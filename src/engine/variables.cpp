// The per-agent variables that a result can record.
#include <algorithm>

#include "engine/batch.hpp"
#include "model/families/grid.hpp"

namespace credence {

std::vector<std::string> recordable_variables(const Model& model) {
  std::vector<std::string> variables{"mean", "sd"};
  std::ranges::copy(model.family->variables, std::back_inserter(variables));
  variables.emplace_back("observed");
  if (model.is_bandit()) variables.emplace_back("choice");
  return variables;
}

bool is_by_arm(const std::string& variable) {
  return variable != "observed" && variable != "choice";
}

double without_experiment(const std::string& variable) { return variable == "choice" ? -1 : 0; }

ColumnStore Batch::report(const std::string& variable, std::size_t arm) {
  ColumnStore store(variable == "credence" ? model_.family->hypotheses.size() : 1, layout_.cells());
  state_.for_each_tile([&](std::size_t first, std::size_t size) {
    const Agents agents = state_.tile(first, size, arm);
    const Columns out = store.columns().from(first);
    if (is_by_arm(variable)) return report_belief(variable, agents, out);
    if (step() == 0) return agents.fill(out[0], without_experiment(variable));
    agents.copy(observations_.columns()[variable == "choice" ? 1 : 0] + first, out[0]);
  });
  return store;
}

void Batch::report_belief(const std::string& variable, const Agents& agents, Columns out) const {
  const Family& family = *model_.family;
  if (variable == "mean") return family.means(agents, out[0]);
  if (variable == "credence") return dynamic_cast<const Grid&>(family).credences(agents, out);
  const Columns belief = model_.rule->true_belief(agents);
  if (variable == "sd") {
    family.variances(agents, belief, out[0]);
    return agents.each([=](std::size_t i) { out[0][i] = std::sqrt(out[0][i]); });
  }
  const auto column = std::ranges::find(family.variables, variable) - family.variables.begin();
  agents.copy(belief[column], out[0]);
}

}  // namespace credence

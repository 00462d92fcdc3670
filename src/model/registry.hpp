// The one list of what a model keeps and can record. Memory, checkpoints, repacking and the result
// file all walk it, so that a new field needs no code in any of them.
#pragma once

#include <credence/setup.hpp>

namespace credence {

/// Something about each agent that `output.variables` can name.
struct Variable {
  std::string name, meaning;
  bool by_arm = true;
  bool by_hypothesis = false;
  std::vector<Field> reads = {};
  /// What steps after a stop show. Without it they repeat the last value.
  std::optional<double> after_stop = {};
  std::function<void(const Agents&, Columns)> write = {};
};

/// The mean over a population of a field of agents, at every recorded step or only at the last.
struct Measure {
  std::string name, meaning;
  Field field;
  bool is_series = true;
};

struct Registry {
  std::vector<FieldSpec> fields;
  std::vector<AgentValue> parameters, start_values;
  std::vector<Variable> variables;
  std::vector<Measure> measures;

  /// A field of agents with a meaning becomes a variable too.
  Field add(FieldSpec spec);
  const FieldSpec& operator[](Field field) const { return fields[field.index]; }
  const AgentValue& operator[](Parameter parameter) const { return parameters[parameter.index]; }
  std::optional<Field> field(const std::string& name) const;
  /// The fields from this index on.
  std::vector<Field> fields_from(std::size_t first) const;
  std::vector<Field> saved_fields() const;
  /// Null if there is none of that name, in any letter case.
  const Variable* variable(const std::string& name) const;
};

}  // namespace credence

// A point in the step at which formulas are worked out: what they can see, and what agents send.
#pragma once

#include "formula/parse.hpp"
#include "model/assembly.hpp"
#include "model/stage.hpp"

namespace credence {

/// A column that formulas read.
struct Input {
  std::vector<Field> reads = {};
  std::function<const double*(const Agents&)> column = {};
  /// A field that `column` fills as it goes.
  std::vector<Field> writes = {};
  /// A field that holds the same numbers, and that sources send anyway.
  std::optional<Field> sent = {};
};

inline Input column_of(Field field, std::size_t column = 0) {
  return {.reads = {field}, .column = [=](const Agents& agents) { return agents[field][column]; }};
}

/// The value of one key of the run file, with its groups' overrides.
struct Formula {
  formula::Value value;
  std::vector<std::string> keys;  // by group
  Range range;

  /// Fails the replicates of agents whose `results` are NaN or out of range.
  void check(const Agents& agents, const double* results) const;
};

class Moment {
 public:
  Moment(Assembly& setup, std::string name);
  Moment(const Moment&) = delete;

  /// `prepare` is called only if a formula turns out to need the column.
  formula::Value declare(const std::string& name, formula::Level level,
                         std::function<Input()> prepare);

  /// `barred` adds to the scope's.
  formula::Value parse(const Setting& setting, const std::string& key, formula::Level level,
                       const std::map<std::string, std::string>& barred = {});
  /// The formula under `key`, where groups may override it. Empty if nobody has one; otherwise
  /// those who have none get `neutral`.
  std::optional<Formula> read(const std::string& key, formula::Level level, const Range& range,
                              const std::string& neutral,
                              const std::map<std::string, std::string>& barred = {});
  /// The same, of a key that groups cannot override.
  Formula read_one(const Setting& setting, formula::Level level, const Range& range);

  /// Of a declared column, or a draw.
  const Input& input(formula::Value value);
  /// The field in which agents send a value of the kind `source`.
  Field channel(formula::Value value);
  /// Fills the channels. Ask for it once all formulas of the moment have their `Calculation`.
  Stages sending();

  /// A field with no meaning outside a stage, which is named after the moment.
  Field room(Scope scope, std::size_t columns, bool by_arm = false);

  Assembly& setup;
  formula::Graph graph;
  formula::Scope scope;

 private:
  Input draws(const formula::Node& node);

  std::string name_;
  std::map<formula::Value, std::function<Input()>> declared_;
  std::map<formula::Value, Input> inputs_;
  std::map<formula::Value, Field> channels_;
};

}  // namespace credence

// The names that formulas can use, and the columns behind them.
#pragma once

#include "model/formulas/moment.hpp"

namespace credence {

struct Model;

/// A `[memory.NAME]` of the run file.
struct NamedMemory {
  std::string name;
  Field field;
  formula::Level level;
};

class Vocabulary {
 public:
  enum class When { start, choice, rule, review };

  /// Declares the memories, and checks their names and the parameters'.
  Vocabulary(Assembly& setup, Model& model);

  /// Gives the moment every name, or the reason why it cannot have it.
  void teach(Moment& moment, When when);

  const std::vector<NamedMemory>& memories() const { return memories_; }
  /// They fill the columns that never change, of those that formulas have asked for.
  const Stages& start() const { return start_; }

 private:
  void check_name(const Setting& setting, const std::string& name) const;
  void declare_memory(const std::string& name);
  Parameter parameter(const std::string& name);
  Input fixed(const FieldSpec& spec, std::function<void(const Agents&, double*)> fill);
  Input edge_weights(Moment& moment);

  void teach_beliefs(Moment& moment, When when);
  void teach_experiment(Moment& moment, When when);
  void teach_place(Moment& moment);

  Assembly& setup_;
  Model& model_;
  std::map<std::string, std::optional<Parameter>> parameters_;  // read when first used
  std::vector<NamedMemory> memories_;
  std::map<std::string, Field> fixed_;
  Stages start_;
};

}  // namespace credence

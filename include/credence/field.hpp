// The numbers that a model keeps about its replicates, agents and links.
//
// Each is declared once, with `Setup`, which returns a handle to find its columns in a tile.
// Memory, checkpoints and the result file all follow from the declarations.
#pragma once

#include <string>
#include <vector>

namespace credence {

/// What a field has one value for.
enum class Scope { replicate, agent, link };

struct FieldSpec {
  std::string name;
  Scope scope = Scope::agent;
  /// In a bandit there is a set of columns for each arm.
  bool by_arm = false;
  std::size_t columns = 1;
  /// It lasts from step to step, and checkpoints hold it. Otherwise each step must write it anew.
  bool saved = false;
  /// If given, `output.variables` may name the field, and the result describes it so.
  std::string meaning = {};
  /// What each column starts as. Without values, 0.
  std::vector<double> start = {};
};

/// From `Setup::field`.
struct Field {
  std::size_t index = 0;

  bool operator==(const Field&) const = default;
};

/// A saved field of one column, for each agent and arm. From `Setup::memory`.
struct Memory {
  Field field;
};

/// A column that is fixed for a whole replicate. From `Setup::parameter`.
struct Parameter {
  std::size_t index = 0;
};

/// A parameter that takes no memory, for values that are needed once. From `Setup::start_value`.
struct StartValue {
  std::size_t index = 0;
};

}  // namespace credence

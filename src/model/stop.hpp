// When a replicate ends before its last step: `outcome.stop`.
//
// After each step every agent notes its *obstacles* to the end, and the replicate is decided on the
// largest of each over its agents.
#pragma once

#include "model/stage.hpp"

namespace credence {

class Assembly;
struct Model;

class Stop {
 public:
  enum class At { never, final_verdict, correct, consensus, still };
  /// What `decide` finds. `if_cut_off` still needs `Model::swaying` to find nobody swayed.
  static constexpr double goes_on = 0, if_cut_off = 1, ends = 2;

  /// Refuses a way to stop that would mislead for this model, which is complete but for its stages.
  Stop(Assembly& setup, const Model& model);

  At at() const { return at_; }
  bool is_tested() const { return at_ != At::never; }
  /// As the result file has it.
  std::string name() const;
  /// Whether replicates end at different stages of learning, so that final figures do not compare.
  bool ends_unevenly() const { return ends_unevenly_; }
  /// Whether it ends exactly when all are right or nobody experiments.
  bool only_asks_who_is_right_and_active() const;

  /// What goes before all other stages of a step, and after them.
  Stages opening_stages() const;
  Stages closing_stages() const;
  Field obstacles() const { return obstacles_; }
  /// For a row of agents, one of each replicate.
  void decide(const Agents& row, Columns largest, double* decisions) const;

 private:
  /// The columns of `obstacles` under `final_verdict` and `correct`.
  enum Obstacle : std::size_t { not_right, restless, may_be_swayed };

  void refuse_if_misleading(const Setting& stop, const Assembly& setup) const;
  void note_verdict(const Agents& agents) const;
  void note_lock(const Agents& agents, const double* standings, const double* active) const;
  void note_extremes(const Agents& agents) const;
  void note_stillness(const Agents& agents) const;
  void add_movement(const Agents& agents, double* restless) const;

  const Model& model_;
  At at_ = At::never;
  bool ends_unevenly_ = false;
  bool can_freeze_ = false;       // a step may come after which nothing changes
  bool watches_beliefs_ = false;  // which only a step that moves no belief shows
  Parameter limit_;               // the resolution, or the change that counts as none
  Field obstacles_, before_;
};

}  // namespace credence

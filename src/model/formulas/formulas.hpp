// The formulas of a run file, as stages. docs/formulas.md says what each key means.
#pragma once

#include <credence/choice.hpp>
#include <credence/rule.hpp>

#include "model/assembly.hpp"
#include "model/stage.hpp"

namespace credence {

struct Model;

struct FormulaStages {
  /// Call it once the model has its rule and its observation. It sets the weighing of the pooling.
  static FormulaStages read(Assembly& setup, Model& model);

  /// They follow the priors, precede the choice, follow the rule's sending, and join the review.
  Stages start, choosing, listening, review;
  /// The end of `start`.
  Stages first_memories;
  /// They follow rewiring.
  Stages renewing;
  /// Under `pairs`, trust and the new mean are worked out in each meeting, and not in `listening`.
  Stages meeting;
  std::optional<Weighing> weighing_in_meetings;
  std::ptrdiff_t link_fields_of_meetings = 0;

  /// The key of a formula that can affect a counted agent; empty if there is none.
  std::string influence;
  /// Some formula decides who speaks, whom to trust, or what to believe.
  bool shapes_pooling = false;
};

/// `rule = "formula"`. These only hand on what the stages of `FormulaStages` have worked out.
std::unique_ptr<Rule> make_formula_rule(Setup& setup);
std::unique_ptr<Choice> make_formula_choice(Setup& setup);

}  // namespace credence

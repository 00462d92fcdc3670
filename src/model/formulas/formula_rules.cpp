#include "model/formulas/formula_rules.hpp"

#include "model/formulas/formulas.hpp"
#include "model/promises.hpp"

namespace credence {
namespace {

class FormulaRule final : public MeanRule {
 public:
  explicit FormulaRule(Setup& setup)
      : MeanRule(setup), means_(setup.field({.name = means_field, .by_arm = true})) {
    acts_alone = true;
  }

  void pool(const Agents& agents, const Inbox& /*inbox*/, double* means) const override {
    agents.copy(agents[means_][0], means);
  }

 private:
  Field means_;
};

class FormulaChoice final : public Choice, public Wilful {
 public:
  explicit FormulaChoice(Setup& setup)
      : values_(setup.field({.name = values_field, .by_arm = true})) {
    preferred = setup.field({.name = "preferred", .saved = true, .start = {not_yet}});
  }

  void appraise(const Agents& agents, Columns values) const override {
    for (std::size_t arm = 0; arm + 1 < values.count; ++arm) {
      agents.copy(agents.arm(arm)[values_][0], values[arm]);
    }
  }

 private:
  Field values_;
};

}  // namespace

bool is_formula_rule(const Rule& rule) {
  return dynamic_cast<const FormulaRule*>(&rule) != nullptr;
}

std::unique_ptr<Rule> make_formula_rule(Setup& setup) {
  return std::make_unique<FormulaRule>(setup);
}

std::unique_ptr<Choice> make_formula_choice(Setup& setup) {
  return std::make_unique<FormulaChoice>(setup);
}

}  // namespace credence

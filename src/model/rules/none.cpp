// `none`: every agent learns alone.
#include "model/rules/rules.hpp"

namespace credence {
namespace {

class None final : public Rule, public NeedsEvidence {
 public:
  None() {
    channels = 0;
    acts_alone = true;
    uses_weights = false;
  }

  void absorb(const Agents& /*agents*/, const Inbox& /*inbox*/) const override {}
};

}  // namespace

std::unique_ptr<Rule> make_none(Setup& /*setup*/) { return std::make_unique<None>(); }

}  // namespace credence

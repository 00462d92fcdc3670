// `evidence`: agents show each other this step's observations, as in Bala and Goyal's model.
#include "model/rules/rules.hpp"

namespace credence {
namespace {

class SharedEvidence final : public Rule, public AddsEvidence {
 public:
  SharedEvidence() {
    sends = Sends::evidence;
    pools_evidence = acts_alone = true;
    uses_weights = false;
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const Columns seen = inbox.sum();
    agents.family().learn(agents, {.total = seen[0], .size = seen[1]});
  }
};

}  // namespace

std::unique_ptr<Rule> make_evidence(Setup& /*setup*/) { return std::make_unique<SharedEvidence>(); }

}  // namespace credence

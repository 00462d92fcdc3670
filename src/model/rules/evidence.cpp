// `evidence`: agents show each other this step's observations, as in Bala and Goyal's model.
#include "model/assembly.hpp"
#include "model/rules/rules.hpp"

namespace credence {
namespace {

class SharedEvidence final : public Rule, public AddsEvidence {
 public:
  explicit SharedEvidence(Setup& setup) : by_trust_(anyone_sets(setup, "social.trust")) {
    sends = Sends::evidence;
    pools_evidence = acts_alone = true;
    uses_weights = false;
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const Columns seen = by_trust_ ? inbox.weighted_sum() : inbox.sum();
    agents.family().learn(agents, {.total = seen[0], .size = seen[1]});
  }

 private:
  bool by_trust_;  // which then stands in place of the weights
};

}  // namespace

std::unique_ptr<Rule> make_evidence(Setup& setup) {
  return std::make_unique<SharedEvidence>(setup);
}

}  // namespace credence

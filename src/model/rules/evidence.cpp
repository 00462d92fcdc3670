// `evidence`: agents show each other this step's observations, as in Bala and Goyal's model.
#include "model/rules/rules.hpp"

namespace credence {
namespace {

class SharedEvidence final : public Rule {
 public:
  SharedEvidence() {
    channels = 2;
    pools_evidence = acts_alone = true;
  }

  void send(const Agents& agents, Columns message) const override {
    agents.each([message, seen = agents.evidence()](std::size_t i) {
      message[0][i] = seen.total[i];
      message[1][i] = seen.size[i];
    });
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const Columns seen = inbox.sum();
    agents.family().learn(agents, {seen[0], seen[1]});
  }
};

}  // namespace

std::unique_ptr<Rule> make_evidence(Setup& /*setup*/) { return std::make_unique<SharedEvidence>(); }

}  // namespace credence

// `evidence`: agents show each other this step's observations, as in Bala and Goyal's model.
#include <credence/world.hpp>

#include "model/agent_values.hpp"
#include "model/rules/rules.hpp"

namespace credence {
namespace {

class SharedEvidence final : public Rule {
 public:
  explicit SharedEvidence(Setup& setup) {
    const bool packs = setup.world->most_flips * setup.reader.agents() < PackedEvidence::limit;
    sends = packs ? Sends::packed_evidence : Sends::evidence;
    channels = packs ? 1 : 2;
    pools_evidence = acts_alone = true;
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const Columns seen = inbox.sum();
    if (channels == 1) return agents.family().learn(agents, PackedEvidence{seen[0]});
    agents.family().learn(agents, Evidence{seen[0], seen[1]});
  }
};

}  // namespace

std::unique_ptr<Rule> make_evidence(Setup& setup) {
  return std::make_unique<SharedEvidence>(setup);
}

}  // namespace credence

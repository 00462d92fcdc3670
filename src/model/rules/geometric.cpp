// `geometric`: the weighted geometric mean of the distributions.
#include "model/rules/rules.hpp"

namespace credence {
namespace {

class Geometric final : public Rule, public Steady {
 public:
  explicit Geometric(Setup& setup) { channels = setup.family->flat.size(); }

  void send(const Agents& agents, Columns message) const override {
    agents.copy(agents.belief(), message);
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    inbox.weighted_sum(agents.belief());
    agents.family().normalise(agents);
  }
};

}  // namespace

std::unique_ptr<Rule> make_geometric(Setup& setup) { return std::make_unique<Geometric>(setup); }

}  // namespace credence

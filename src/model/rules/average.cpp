// `average`: DeGroot's weighted mean of means. Each agent keeps its own confidence.
#include "model/rules/mean_rule.hpp"
#include "model/rules/rules.hpp"

namespace credence {
namespace {

class Average final : public MeanRule {
 public:
  using MeanRule::MeanRule;

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    adopt(agents, inbox.weighted_sum(room(agents))[0]);
  }
};

}  // namespace

std::unique_ptr<Rule> make_average(Setup& setup) { return std::make_unique<Average>(setup); }

}  // namespace credence

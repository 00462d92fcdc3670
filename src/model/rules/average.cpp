// `average`: DeGroot's weighted mean of means. Each agent keeps its own confidence.
#include "model/rules/rules.hpp"

namespace credence {
namespace {

class Average final : public MeanRule, public AveragesMeans {
 public:
  using MeanRule::MeanRule;

  void pool(const Agents& /*agents*/, const Inbox& inbox, double* means) const override {
    inbox.weighted_sum({.data = means, .count = 1});
  }
};

}  // namespace

std::unique_ptr<Rule> make_average(Setup& setup) { return std::make_unique<Average>(setup); }

}  // namespace credence

// `bounded-confidence`: Hegselmann and Krause's average over the means close to one's own.
#include "model/rules/rules.hpp"

namespace credence {
namespace {

class BoundedConfidence final : public MeanRule, public AveragesMeans, public Pairwise {
 public:
  explicit BoundedConfidence(Setup& setup) : MeanRule(setup) {
    confidence = setup.parameter("social.confidence", Range::non_negative());
  }

  void pool(const Agents& agents, const Inbox& inbox, double* means) const override {
    const double *own = inbox.own()[0], *stated = agents[*confidence];
    double *weights = agents.scratch()[0], *reach = agents.scratch()[0];
    agents.each([=](std::size_t i) {
      reach[i] = math::with_ties(stated[i], own[i]);
      means[i] = weights[i] = 0;
    });
    inbox.fold<2>({means, weights}, [=](std::size_t i, const Message& message, auto& sums) {
      const double weight =
          math::only_if(std::abs(message[0] - own[i]) <= reach[i], message.weight);
      sums[0] += weight * message[0];
      sums[1] += weight;
    });
    agents.each([=](std::size_t i) {
      const double alone = own[i], together = means[i] / weights[i];
      means[i] = weights[i] > 0 ? together : alone;
    });
  }
};

}  // namespace

std::unique_ptr<Rule> make_bounded_confidence(Setup& setup) {
  return std::make_unique<BoundedConfidence>(setup);
}

}  // namespace credence

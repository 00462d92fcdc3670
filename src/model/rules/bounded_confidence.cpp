// `bounded-confidence`: Hegselmann and Krause's average over the means close to one's own.
#include "model/rules/mean_rule.hpp"
#include "model/rules/rules.hpp"

namespace credence {
namespace {

class BoundedConfidence final : public MeanRule {
 public:
  explicit BoundedConfidence(Setup& setup)
      : MeanRule(setup), confidence_(setup.parameter("social.confidence", Range::non_negative())) {
    polarizes = true;
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const double *own = inbox.own()[0], *reach = agents[confidence_];
    double *pooled = room(agents)[0], *weights = agents.zeros();
    agents.fill(pooled, 0);
    inbox.fold<2>({pooled, weights}, [=](std::size_t i, const Message& message, auto& sums) {
      const double weight =
          math::only_if(std::abs(message[0] - own[i]) <= reach[i], message.weight);
      sums[0] += weight * message[0];
      sums[1] += weight;
    });
    agents.each([=](std::size_t i) {
      const double alone = own[i], together = pooled[i] / weights[i];
      pooled[i] = weights[i] > 0 ? together : alone;
    });
    adopt(agents, pooled);
  }

  void count_links(const Agents& agents, const Inbox& standings, double tolerance, double* open,
                   double* barred) const override {
    const double *own = standings.own()[standing_mean], *reach = agents[confidence_];
    standings.fold<2>({open, barred}, [=](std::size_t i, const Message& source, auto& links) {
      const double counted = source[standing_counted], link = source.heard ? counted : 0;
      const double distance = std::abs(source[standing_mean] - own[i]);
      const double apart = distance > tolerance ? link : 0;
      links[0] += distance <= reach[i] ? apart : 0;
      links[1] += distance <= reach[i] ? 0 : link;
    });
  }

 private:
  Parameter confidence_;
};

}  // namespace

std::unique_ptr<Rule> make_bounded_confidence(Setup& setup) {
  return std::make_unique<BoundedConfidence>(setup);
}

}  // namespace credence

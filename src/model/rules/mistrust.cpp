// `mistrust`: O'Connor and Weatherall's (2018) agents discount the observations of those who
// disagree with them.
//
// With c the credence in the second of two hypotheses and k = min(1, mistrust × distance), each
// observation in turn makes c ← k·c + (1 - k)·Bayes(c). Within a step c and 1 - c are two plain
// numbers, so neither rounds to 0. An agent who hears evidence strong enough to make one underflow
// does the step in logarithms instead.
#include <credence/world.hpp>

#include "model/rules/rules.hpp"

namespace credence {
namespace {

// Log-odds start within ± `most_odds`, and what lies beyond is set aside. While the evidence sums
// to under `most_evidence`, nothing underflows, and such an agent stays too sure for that to
// matter.
constexpr double most_odds = 345, most_evidence = 300;

double credence_of(double log_odds) { return 1 / (1 + math::exp(-log_odds)); }

// The log-odds after taking in a log-likelihood ratio with doubt k.
double jeffrey(double log_odds, double log_ratio, double k) {
  const double bayes = log_odds + log_ratio;
  const double log_k = math::log(k), log_trust = math::log(1 - k);
  // log c = min(x, 0) - log(1 + e^-|x|) for log-odds x, and likewise for 1 - c.
  const double kept = log_k - math::log_add(0, -std::abs(log_odds));
  const double moved = log_trust - math::log_add(0, -std::abs(bayes));
  const double mixed = math::log_add(kept + math::min(log_odds, 0), moved + math::min(bayes, 0)) -
                       math::log_add(kept - math::max(log_odds, 0), moved - math::max(bayes, 0));
  const double heeded = math::select(k == 0, bayes, math::select(std::isnan(bayes), bayes, mixed));
  return math::select(k >= 1, log_odds, math::select(log_ratio == 0, log_odds, heeded));
}

class Mistrust final : public Rule, public NeedsEvidence, public Pairwise, public Polarizing {
 public:
  explicit Mistrust(Setup& setup)
      : likelihood_(setup.world->likelihood),
        hypotheses_{setup.family->hypotheses[0], setup.family->hypotheses[1]},
        weights_{likelihood_.weights(hypotheses_[0], hypotheses_[1]),
                 likelihood_.weights(hypotheses_[1], hypotheses_[1])},
        mistrust_(setup.parameter("social.mistrust", Range::non_negative())) {
    channels = 4;
    pools_evidence = acts_alone = true;
    uses_weights = false;
    const Setting& order = setup.settings.get("social.order", "sequential");
    sequential = order.choice({"sequential", "simultaneous"}) == "sequential";
  }

  void send(const Agents& agents, Columns message) const override {
    agents.each([message, seen = agents.evidence(), likelihood = likelihood_,
                 weights = weights_](std::size_t i) {
      const Vector2 evidence = likelihood.evidence_of_total(seen.total[i], seen.size[i]);
      message[log_ratio][i] = Likelihood::log_likelihood(evidence, weights[1]) -
                              Likelihood::log_likelihood(evidence, weights[0]);
    });
    agents.each([message, belief = agents.belief()](std::size_t i) {
      const double odds = math::exp(bounded(belief[1][i] - belief[0][i]));
      message[complement][i] = 1 / (1 + odds);
      message[credence][i] = odds * message[complement][i];
      message[ratio][i] = math::exp(bounded(message[log_ratio][i]));
    });
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const Columns belief = agents.belief(), own = inbox.own(), room = agents.scratch(4);
    double *second = room[0], *first = room[1], *evidence = room[2], *log_odds = room[3];
    agents.each([=](std::size_t i) {
      second[i] = own[credence][i];
      first[i] = own[complement][i];
      evidence[i] = 0;
    });
    sequential ? heed<true>(agents, inbox, room) : heed<false>(agents, inbox, room);
    const bool strong = vectorize_any(agents.size(), [=](std::size_t i) {
      const double before = belief[1][i] - belief[0][i];
      const double after = math::log_of_normal(second[i] / first[i]) + (before - bounded(before));
      log_odds[i] = math::select(evidence[i] > 0, after, before);
      return !(evidence[i] < most_evidence);
    });
    if (strong) heed_in_logarithms(agents, inbox, room);
    agents.each([=](std::size_t i) {
      belief[0][i] = math::min(-log_odds[i], 0);
      belief[1][i] = math::min(log_odds[i], 0);
    });
    if (sequential) agents.copy(second, own[credence]);
  }

  void count_swaying(const Agents& agents, const Inbox& inbox, double* counts) const override {
    const double gap = std::abs(hypotheses_[1] - hypotheses_[0]);
    inbox.fold<1>({counts}, [gap, mean = inbox.own()[0], mistrust = agents[mistrust_]](
                                std::size_t i, const Message& source, auto& count) {
      const double marked = math::only_if(source.heard, source[1]);
      count[0] += math::only_if(mistrust[i] * std::abs(source[0] - mean[i]) < gap, marked);
    });
  }

 private:
  enum Channel : std::size_t { credence, complement, ratio, log_ratio };

  static double bounded(double log_odds) { return math::clamp(log_odds, -most_odds, most_odds); }

  static double doubt(const Message& source, double own_credence, double mistrust) {
    const double k = math::min(1, mistrust * std::abs(own_credence - source[credence]));
    return math::only_if(!source.own, math::select(source.heard, k, 1));
  }

  // Updates the credence and its complement, and sums the strength of the evidence that was heeded.
  template <bool live>
  void heed(const Agents& agents, const Inbox& inbox, Columns room) const {
    const double *stated = inbox.own()[credence], *mistrust = agents[mistrust_];
    inbox.fold<3, true>({room[0], room[1], room[2]},
                        [=](std::size_t i, const Message& source, auto& so_far) {
                          auto& [second, first, evidence] = so_far;
                          const double k = doubt(source, live ? second : stated[i], mistrust[i]);
                          const double heeded = (1 - k) / (second * source[ratio] + first);
                          second *= k + heeded * source[ratio];
                          first *= k + heeded;
                          evidence += math::only_if(k < 1, std::abs(source[log_ratio]));
                        });
  }

  // Does the step again for the agents who heard strong evidence.
  void heed_in_logarithms(const Agents& agents, const Inbox& inbox, Columns room) const {
    const double *stated = inbox.own()[credence], *mistrust = agents[mistrust_];
    const Columns belief = agents.belief();
    double *second = room[0], *evidence = room[2], *log_odds = room[3], *again = room[1];
    agents.each([=](std::size_t i) { again[i] = belief[1][i] - belief[0][i]; });
    inbox.fold<1, true>({again}, [=, live = sequential](std::size_t i, const Message& source,
                                                        auto& so_far) {
      const double own_credence = math::select(live, credence_of(so_far[0]), stated[i]);
      so_far[0] = jeffrey(so_far[0], source[log_ratio], doubt(source, own_credence, mistrust[i]));
    });
    for (std::size_t i = 0; i < agents.size(); ++i) {
      if (evidence[i] < most_evidence) continue;
      if (std::isnan(again[i])) agents.fail(i, "is left with no possible hypothesis");
      log_odds[i] = again[i];
      second[i] = credence_of(again[i]);
    }
  }

  Likelihood likelihood_;
  Vector2 hypotheses_;
  std::array<Vector2, 2> weights_;
  Parameter mistrust_;
};

}  // namespace

std::unique_ptr<Rule> make_mistrust(Setup& setup) {
  setup.require_family({"grid"}, "\"evidence\", or belief.family = \"grid\" with two hypotheses");
  if (setup.family->hypotheses.size() != 2) {
    setup.settings.get("belief.hypotheses")
        .fail("must be exactly two for the rule \"mistrust\"; for more, use \"evidence\"");
  }
  return std::make_unique<Mistrust>(setup);
}

}  // namespace credence

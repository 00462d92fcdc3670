// `mistrust`: O'Connor and Weatherall's (2018) agents discount the observations of those who
// disagree with them.
//
// With c the credence in the second of two hypotheses and k = min(1, mistrust × distance), each
// observation in turn makes c ← k·c + (1 - k)·Bayes(c). That is done in logarithms here, so that no
// amount of evidence rounds a credence to 0 or 1 for good.
#include <credence/world.hpp>

#include "model/families/grid.hpp"
#include "model/rules/rules.hpp"

namespace credence {
namespace {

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

class Mistrust final : public Rule {
 public:
  Mistrust(Setup& setup, const Grid& grid)
      : grid_(grid),
        likelihood_(setup.world->likelihood),
        mistrust_(setup.parameter("social.mistrust", Range::non_negative())) {
    channels = 2;
    pools_evidence = acts_alone = polarizes = polarizes_for_good = true;
    const Setting& order = setup.settings.get("social.order", "sequential");
    sequential = order.choice({"sequential", "simultaneous"}) == "sequential";
  }

  void send(const Agents& agents, Columns message) const override {
    agents.each([=, belief = agents.belief(), seen = agents.evidence(), likelihood = likelihood_,
                 first = grid_.weights(0), second = grid_.weights(1)](std::size_t i) {
      const Pair evidence = likelihood.evidence_of_total(seen.total[i], seen.size[i]);
      message[credence][i] = credence_of(belief[1][i] - belief[0][i]);
      message[log_ratio][i] = Likelihood::log_likelihood(evidence, second) -
                              Likelihood::log_likelihood(evidence, first);
    });
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const Columns belief = agents.belief();
    double *log_odds = agents.scratch()[0], *stated = inbox.own()[credence];
    agents.each([=](std::size_t i) { log_odds[i] = belief[1][i] - belief[0][i]; });
    if (sequential) {
      heed(agents, inbox, log_odds, [](std::size_t, double so_far) { return credence_of(so_far); });
    } else {
      heed(agents, inbox, log_odds, [stated](std::size_t i, double) { return stated[i]; });
    }
    agents.each([=](std::size_t i) {
      const bool hopeless = std::isnan(log_odds[i]);
      belief[0][i] = hopeless ? -infinity : math::min(-log_odds[i], 0);
      belief[1][i] = hopeless ? -infinity : math::min(log_odds[i], 0);
    });
    grid_.normalise(agents);
    if (sequential) agents.each([=](std::size_t i) { stated[i] = credence_of(log_odds[i]); });
  }

  // Polarized: everyone is right or has given up, and the right no longer reach the others.
  void count_links(const Agents& agents, const Inbox& standings, double /*tolerance*/, double* open,
                   double* barred) const override {
    const double *mean = standings.own()[standing_mean], *camp = standings.own()[standing_camp];
    agents.each([=](std::size_t i) {
      open[i] += camp[i] == 0 ? 1 : 0;
      barred[i] += camp[i] < 0 ? 1 : 0;
    });
    const double gap = std::abs(grid_.hypotheses[1] - grid_.hypotheses[0]);
    standings.fold<1>({open}, [=, mistrust = agents[mistrust_]](
                                  std::size_t i, const Message& source, auto& links) {
      const double distance = std::abs(source[standing_mean] - mean[i]) / gap;
      const double right = math::max(source[standing_camp], 0) * source[standing_counted];
      const double reaching = right * math::max(-camp[i], 0) * (source.heard ? 1 : 0);
      links[0] += mistrust[i] * distance < 1 ? reaching : 0;
    });
  }

 private:
  enum Channel : std::size_t { credence, log_ratio };

  // Distances are measured from `own_credence(i, log-odds so far)`.
  template <class OwnCredence>
  void heed(const Agents& agents, const Inbox& inbox, double* log_odds,
            OwnCredence own_credence) const {
    inbox.fold<1, true>({log_odds}, [=, mistrust = agents[mistrust_]](
                                        std::size_t i, const Message& source, auto& so_far) {
      const double distance = std::abs(own_credence(i, so_far[0]) - source[credence]);
      const double doubt = math::min(1, mistrust[i] * distance);
      const double k = math::only_if(!source.own, math::select(source.heard, doubt, 1));
      so_far[0] = jeffrey(so_far[0], source[log_ratio], k);
    });
  }

  const Grid& grid_;
  Likelihood likelihood_;
  Parameter mistrust_;
};

}  // namespace

std::unique_ptr<Rule> make_mistrust(Setup& setup) {
  setup.require_family({"grid"}, "\"evidence\", or belief.family = \"grid\" with two hypotheses");
  if (setup.family->hypotheses.size() != 2) {
    setup.settings.get("belief.hypotheses")
        .fail("must be exactly two for the rule \"mistrust\"; for more, use \"evidence\"");
  }
  return std::make_unique<Mistrust>(setup, dynamic_cast<const Grid&>(*setup.family));
}

}  // namespace credence

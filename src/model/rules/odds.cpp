// `geometric-odds` and `multiplicative-odds`: the weighted mean, or the sum, of the log-odds of
// heads. Each agent keeps its own alpha + beta.
#include "model/rules/rules.hpp"

namespace credence {
namespace {

constexpr double saturation = 700;

class Odds final : public Rule, public Steady {
 public:
  Odds(Setup& setup, bool weighted) {
    uses_weights = weighted;
    setup.require_family({"beta"}, weighted ? "\"geometric\"" : "\"multiplicative\"");
  }

  // From alpha and beta, since a mean near 1 has lost the digits of its complement.
  void send(const Agents& agents, Columns message) const override {
    agents.each([belief = agents.belief(), log_odds = message[0]](std::size_t i) {
      const double odds = math::clamp(belief[0][i] / belief[1][i], 0x1p-1020, 0x1p1020);
      log_odds[i] = math::clamp(math::log_of_normal(odds), -saturation, saturation);
    });
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const double* log_odds = (uses_weights ? inbox.weighted_sum() : inbox.sum())[0];
    agents.each([belief = agents.belief(), log_odds](std::size_t i) {
      const double ratio = math::exp(-math::min(std::abs(log_odds[i]), saturation));
      const double larger = (belief[0][i] + belief[1][i]) / (1 + ratio), smaller = larger * ratio;
      belief[0][i] = log_odds[i] > 0 ? larger : smaller;
      belief[1][i] = log_odds[i] > 0 ? smaller : larger;
    });
  }
};

}  // namespace

std::unique_ptr<Rule> make_geometric_odds(Setup& setup) {
  return std::make_unique<Odds>(setup, true);
}

std::unique_ptr<Rule> make_multiplicative_odds(Setup& setup) {
  return std::make_unique<Odds>(setup, false);
}

}  // namespace credence

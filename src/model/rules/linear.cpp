// `linear`: the mixture of the distributions. It is exact on a grid; the other families take the
// member with the mixture's mean and variance.
//
// The variance is summed about the mixture's mean, since E[x²] - m² loses every digit once beliefs
// are sharp.
#include "model/conjugate.hpp"
#include "model/rules/remote_mixture.hpp"
#include "model/rules/rules.hpp"

namespace credence {
namespace {

// alpha + beta is E[x(1 - x)] / variance. Unlike m(1 - m) / variance - 1 that subtracts nothing, so
// it holds for tiny alpha and beta too.
class BetaMixture final : public Rule, public Impartial {
 public:
  BetaMixture() { channels = 4; }

  void send(const Agents& agents, Columns message) const override {
    agents.each([belief = agents.belief(), message](std::size_t i) {
      const double strength = belief[0][i] + belief[1][i];
      const double inverse = 1 / (strength * (strength + 1)), per_unit = inverse * (strength + 1);
      const double heads = belief[0][i] * per_unit, tails = belief[1][i] * per_unit;
      message[mean][i] = heads;
      message[complement][i] = tails;
      message[variance][i] = heads * tails * (inverse * strength);
      message[product][i] = belief[0][i] * belief[1][i] * inverse;
    });
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const Columns mixed = inbox.weighted_sum();
    inbox.fold<1>({mixed[variance]}, [=](std::size_t i, const Message& message, auto& sum) {
      // Whichever of the mean and its complement is nearer 0 has more digits.
      const double heads = message[mean] - mixed[mean][i];
      const double tails = message[complement] - mixed[complement][i];
      const double distance = mixed[mean][i] < 0.5 ? heads : tails;
      sum[0] += message.weight * (distance * distance);
    });
    agents.each([belief = agents.belief(), mixed](std::size_t i) {
      const double strength = mixed[product][i] / mixed[variance][i];
      belief[0][i] = mixed[mean][i] * strength;
      belief[1][i] = mixed[complement][i] * strength;
    });
  }

 private:
  enum Channel : std::size_t { mean, complement, variance, product };
};

template <class Formulas>
class MomentMixture final : public Rule, public Impartial {
 public:
  MomentMixture() { channels = 2; }

  void send(const Agents& agents, Columns message) const override {
    agents.family().means(agents, message[0]);
    agents.family().variances(agents, agents.belief(), message[1]);
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const Columns mixed = inbox.weighted_sum();
    double *mean = mixed[0], *variance = mixed[1];
    inbox.fold<1>({variance}, [=](std::size_t i, const Message& message, auto& sum) {
      sum[0] += message.weight * ((message[0] - mean[i]) * (message[0] - mean[i]));
    });
    agents.each([=, belief = agents.belief()](std::size_t i) {
      const Vector2 state = Formulas::with_moments(mean[i], variance[i]);
      belief[0][i] = state[0];
      belief[1][i] = state[1];
    });
  }
};

// Where no other stage changes beliefs, those of stages/plain_mixture.cpp take over.
class GridMixture final : public Rule, public MixesCredences {
 public:
  explicit GridMixture(const Family& grid) : hypotheses_(grid.hypotheses.size()) {
    channels = 2 * hypotheses_;
  }

  void send(const Agents& agents, Columns message) const override {
    const Columns belief = agents.belief();
    double *sums = agents.zeros(), *log_sums = agents.scratch()[0];
    for (std::size_t h = 0; h < hypotheses_; ++h) {
      agents.each([=, logs = belief[h], credences = message[h]](std::size_t i) {
        sums[i] += credences[i] = math::exp(logs[i]);
      });
    }
    agents.each([=](std::size_t i) {
      log_sums[i] = math::log_of_normal(sums[i]);
      sums[i] = 1 / sums[i];
    });
    for (std::size_t h = 0; h < hypotheses_; ++h) {
      agents.each([=, logs = belief[h], credences = message[h],
                   log_credences = message[hypotheses_ + h]](std::size_t i) {
        credences[i] = RemoteMixture::as_sent(credences[i] * sums[i]);
        log_credences[i] = logs[i] - log_sums[i];
      });
    }
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const Columns belief = inbox.weighted_sum(agents.belief());
    const RemoteMixture remote(agents, inbox, hypotheses_);
    double* logs = agents.scratch()[0];
    for (std::size_t h = 0; h < hypotheses_; ++h) {
      remote.mend(h, belief[h], logs);
      agents.each([logs, mixed = belief[h]](std::size_t i) {
        mixed[i] = math::select(mixed[i] > 0, math::log_of_normal(mixed[i]), logs[i]);
      });
    }
    agents.family().normalise(agents);
  }

 private:
  std::size_t hypotheses_;
};

}  // namespace

std::unique_ptr<Rule> make_linear(Setup& setup) {
  const Family& family = *setup.family;
  if (family.is_grid()) return std::make_unique<GridMixture>(family);
  if (family.name == "beta") return std::make_unique<BetaMixture>();
  if (family.name == "gamma") return std::make_unique<MomentMixture<GammaFormulas>>();
  return std::make_unique<MomentMixture<NormalFormulas>>();
}

}  // namespace credence

// `multiplicative`: the product of the distributions.
//
// It counts all evidence again at every step, so the parameters grow exponentially, at a different
// pace in each part of a network. Before they overflow, an agent scales its belief down by a power
// of two and remembers the exponent. Means do not notice the scale, and new evidence is by then far
// below the last digit, scaled or not.
#include "model/rules/rules.hpp"

namespace credence {
namespace {

constexpr double too_large = 0x1p960;  // leaves room for a sum over 2^32 sources
constexpr double shift = 256;

class Multiplicative final : public Rule {
 public:
  explicit Multiplicative(Setup& setup) : flat_(setup.family->flat), exponent_(setup.memory()) {
    channels = flat_.size() + 1;
    if (!setup.family->prior_below_flat) return;
    const bool beta = setup.family->name == "beta";
    setup.settings.get("social.rule").fail(
        std::string("is \"multiplicative\", but a product of priors whose ") +
        (beta ? "alpha or beta" : "shape") + " can fall below 1 may be improper; keep priors at 1 " +
        "or more, or use " + (beta ? "\"multiplicative-odds\"" : "\"geometric\""));
  }

  void send(const Agents& agents, Columns message) const override {
    for (std::size_t c = 0; c < flat_.size(); ++c) {
      agents.each([from = agents.belief()[c], to = message[c], flat = flat_[c]](std::size_t i) {
        to[i] = from[i] - flat;
      });
    }
    agents.copy(agents[exponent_], message[flat_.size()]);
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const Columns belief = agents.belief();
    const std::size_t last = belief.count;
    double* exponent = agents[exponent_];
    inbox.each([=](std::size_t i, const Message& message) {
      const double theirs = message[last];
      exponent[i] = math::max(exponent[i], message.heard ? theirs : 0);
    });
    for (std::size_t c = 0; c < last; ++c) {
      agents.fill(belief[c], 0);
      inbox.each([=, sums = belief[c]](std::size_t i, const Message& message) {
        const double scale = math::power_of_two(math::max(message[last] - exponent[i], -1000));
        const double scaled = message[c] * scale;
        sums[i] += message.heard ? scaled : 0;
      });
    }
    agents.family().normalise(agents);
    rescale(agents);
  }

  Columns true_belief(const Agents& agents) const override {
    const Columns belief = agents.belief();
    if (agents.family().is_grid()) return belief;  // its credences are 0 or 1 on either scale
    const Columns result = agents.scratch(belief.count);
    for (std::size_t c = 0; c < belief.count; ++c) {
      agents.each([=, exponent = agents[exponent_], flat = flat_[c]](std::size_t i) {
        const double half = math::power_of_two(math::min(exponent[i] / 2, 1023));
        const double plain = belief[c][i], scaled = flat + (plain - flat) * half * half;
        result[c][i] = exponent[i] == 0 ? plain : scaled;
      });
    }
    return result;
  }

 private:
  // Scales the sums down where they have grown too large, and puts the flat density back.
  void rescale(const Agents& agents) const {
    const Columns belief = agents.belief();
    double* scales = agents.scratch()[0];
    agents.fill(scales, 1);
    for (std::size_t c = 0; c < belief.count; ++c) {
      agents.each([=](std::size_t i) {
        const double size = std::abs(belief[c][i]), so_far = scales[i];
        scales[i] = (size < infinity ? size : 0) > too_large ? math::power_of_two(-shift) : so_far;
      });
    }
    for (std::size_t c = 0; c < belief.count; ++c) {
      agents.each(
          [=, flat = flat_[c]](std::size_t i) { belief[c][i] = flat + belief[c][i] * scales[i]; });
    }
    agents.each([=, exponent = agents[exponent_]](std::size_t i) {
      exponent[i] += scales[i] < 1 ? shift : 0;
    });
  }

  std::vector<double> flat_;
  Memory exponent_;
};

}  // namespace

std::unique_ptr<Rule> make_multiplicative(Setup& setup) {
  return std::make_unique<Multiplicative>(setup);
}

}  // namespace credence

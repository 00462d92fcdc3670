// `multiplicative`: the product of the distributions.
//
// It counts all evidence again at every step, so the parameters grow exponentially, at a different
// pace in each part of a network. Before they overflow, an agent scales its belief down by a power
// of two and remembers the exponent. Means do not notice the scale, and new evidence is by then far
// below the last digit, scaled or not. If forgetting shrinks the belief again, it is scaled back up
// while that still holds.
#include "model/assembly.hpp"
#include "model/rules/rules.hpp"

namespace credence {
namespace {

constexpr double too_large = 0x1p960;  // leaves room for a sum over 2^32 sources
constexpr double too_small = 0x1p640;  // for a belief that is scaled down
constexpr double shift = 256;

// A grid's impossible hypotheses have no size.
double size_of(double parameter) {
  return math::only_if(parameter > -infinity, std::abs(parameter));
}

class Multiplicative final : public Rule, public Impartial, public Scaling {
 public:
  explicit Multiplicative(Setup& setup) : flat_(setup.family->flat), exponent_(setup.memory()) {
    channels = flat_.size() + 1;
    uses_weights = false;
    if (!setup.family->prior_below_flat) return;
    const bool beta = setup.family->name == "beta";
    Assembly::of(setup).part->fail(
        std::string("is \"multiplicative\", but a product of priors whose ") +
        (beta ? "alpha or beta" : "shape") +
        " can fall below 1 may be improper; keep priors at 1 " + "or more, or use " +
        (beta ? "\"multiplicative-odds\"" : "\"geometric\""));
  }

  // Priors have been checked, but at an event the rule starts from what another has left.
  void start(const Agents& agents) const override {
    if (agents.step() == 0 || agents.family().is_grid() || agents.family().name == "normal") return;
    for (std::size_t i = 0; i < agents.size(); ++i) {
      const double least =
          math::min(agents.belief()[0][i] - flat_[0], agents.belief()[1][i] - flat_[1]);
      if (least > -math::tie) continue;
      agents.fail(
          i, R"(has an alpha, beta or shape below 1, which "multiplicative" cannot go on from,)");
    }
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
    if (agree_on_exponent(agents, inbox)) {
      inbox.sum(agents.belief());
    } else {
      sum_on_one_scale(agents, inbox);
    }
    agents.family().normalise(agents);
    rescale(agents);
  }

  Field exponent() const override { return exponent_.field; }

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

  void scale_back_up(const Agents& agents, const double* forgotten) const override {
    const Columns belief = agents.belief();
    double *exponent = agents[exponent_], *size = agents.zeros();
    // Whoever forgets everything is back at its prior, which has no scale.
    const bool any_scaled = vectorize_any(agents.size(), [=](std::size_t i) {
      return (exponent[i] = math::only_if(forgotten[i] < 1, exponent[i])) > 0;
    });
    for (std::size_t c = 0; any_scaled && c < belief.count; ++c) {
      agents.each([=](std::size_t i) { size[i] = math::max(size[i], size_of(belief[c][i])); });
    }
    const auto has_shrunk = [=](std::size_t i) {
      return math::select(exponent[i] > 0, size[i], infinity) < too_small;
    };
    if (!any_scaled || !vectorize_any(agents.size(), has_shrunk)) return;
    for (std::size_t i = 0; i < agents.size(); ++i) {
      if (has_shrunk(i)) move_exponent(agents, i, -shift);
    }
  }

 private:
  // Gives each agent the largest exponent that it hears. Nearly always they are all the same.
  bool agree_on_exponent(const Agents& agents, const Inbox& inbox) const {
    double *largest = agents[exponent_], *least = agents.scratch()[0];
    agents.copy(largest, least);
    inbox.fold<2>(
        {largest, least}, [last = flat_.size()](std::size_t, const Message& message, auto& ends) {
          const double exponent = message[last];
          ends[0] = math::max(ends[0], math::only_if(message.heard, exponent));
          ends[1] = math::min(ends[1], exponent + math::only_if(!message.heard, infinity));
        });
    return !vectorize_any(agents.size(), [=](std::size_t i) { return least[i] != largest[i]; });
  }

  void sum_on_one_scale(const Agents& agents, const Inbox& inbox) const {
    const double* exponent = agents[exponent_];
    for (std::size_t c = 0, last = flat_.size(); c < last; ++c) {
      agents.fill(agents.belief()[c], 0);
      inbox.fold<1>({agents.belief()[c]}, [=](std::size_t i, const Message& message, auto& sum) {
        const double scale = math::power_of_two(math::max(message[last] - exponent[i], -1000));
        sum[0] += math::only_if(message.heard, message[c] * scale);
      });
    }
  }

  // Puts the flat density back, and scales down the beliefs that have grown too large.
  void rescale(const Agents& agents) const {
    const Columns belief = agents.belief();
    const auto is_too_large = [](double parameter) { return size_of(parameter) > too_large; };
    bool any = false;
    for (std::size_t c = 0; c < belief.count; ++c) {
      any |= vectorize_any(agents.size(), [=, flat = flat_[c]](std::size_t i) {
        return is_too_large(belief[c][i] += flat);
      });
    }
    for (std::size_t i = 0; any && i < agents.size(); ++i) {
      std::size_t c = 0;
      while (c < belief.count && !is_too_large(belief[c][i])) ++c;
      if (c < belief.count) move_exponent(agents, i, shift);
    }
  }

  // The same belief on another scale.
  void move_exponent(const Agents& agents, std::size_t i, double by) const {
    const Columns belief = agents.belief();
    for (std::size_t c = 0; c < belief.count; ++c)
      belief[c][i] = flat_[c] + (belief[c][i] - flat_[c]) * math::power_of_two(-by);
    agents[exponent_][i] += by;
  }

  std::vector<double> flat_;
  Memory exponent_;
};

}  // namespace

std::unique_ptr<Rule> make_multiplicative(Setup& setup) {
  return std::make_unique<Multiplicative>(setup);
}

}  // namespace credence

#include "model/stages/plain_mixture.hpp"

#include <algorithm>

#include "model/families/grid.hpp"
#include "model/promises.hpp"
#include "model/rules/remote_mixture.hpp"
#include "model/storage.hpp"

namespace credence {
namespace {

// A likelihood below this counts as 0, so that no product is subnormal.
constexpr double least_likelihood = 0x1p-560;
// With less evidence than this, the hypotheses that are held as logarithms may matter.
constexpr double least_evidence = 0x1p-380;
constexpr double most_tabulated_flips = 1000;

/// Both fields have a column for each hypothesis, and then one for its logarithm. That holds only
/// where the plain credence is 0.
class PlainMixture {
 public:
  PlainMixture(Setup& setup, const Model& model)
      : model_(model),
        grid_(dynamic_cast<const Grid&>(*model.family)),
        count_(grid_.hypotheses.size()),
        held_(setup.field({.name = "plain credences",
                           .by_arm = true,
                           .columns = 2 * count_,
                           .saved = true,
                           .start = {std::nan("")}})) {}

  Field held() const { return held_; }

  void learn_and_send(const Agents& agents) {
    const Columns held = agents[held_], sent = agents[model_.pooling->messages];
    if (std::isnan(held[0][0])) take_over_belief(agents);
    double* evidence = agents.zeros();
    weigh(agents, [&](std::size_t h, auto likelihood) {
      agents.each([=, before = held[h], after = sent[h]](std::size_t i) {
        evidence[i] += after[i] = before[i] * likelihood(i);
      });
    });
    double* scales = agents.scratch()[0];
    agents.each([=](std::size_t i) {
      scales[i] = math::only_if(evidence[i] > least_evidence, 1 / evidence[i]);
    });
    const double* log_evidence = nullptr;
    for (std::size_t h = 0; h < count_; ++h) {
      const bool any_remote = vectorize_any(agents.size(), [=, after = sent[h]](std::size_t i) {
        return !((after[i] *= scales[i]) > RemoteMixture::least_sent);
      });
      if (!any_remote) continue;
      if (!log_evidence) log_evidence = find_log_evidence(agents, evidence);
      send_remote(agents, h, log_evidence);
    }
  }

  void mix(const Agents& agents) const {
    const Inbox inbox(agents, model_.pooling->messages, model_.pooling->weighing);
    const Columns held = agents[held_];
    inbox.weighted_sum(held.slice(0, count_));
    const RemoteMixture remote(agents, inbox, count_);
    for (std::size_t h = 0; h < count_; ++h) remote.mend(h, held[h], held[count_ + h]);
  }

  void write_belief(const Agents& agents) const {
    for (std::size_t h = 0; h < count_; ++h) write_log(agents, h, agents.belief()[h]);
    grid_.normalise(agents);
  }

 private:
  // At the first step with these stages. Between runs of steps the belief is up to date.
  void take_over_belief(const Agents& agents) const {
    const Columns held = agents[held_];
    for (std::size_t h = 0; h < count_; ++h) {
      agents.each(
          [belief = agents.belief()[h], plain = held[h], logs = held[count_ + h]](std::size_t i) {
            const double credence = math::exp(belief[i]);
            const double own = math::only_if(credence > RemoteMixture::least_mixed, credence);
            logs[i] = math::select(std::isnan(plain[i]), belief[i], logs[i]);
            plain[i] = math::select(std::isnan(plain[i]), own, plain[i]);
          });
    }
  }

  void write_log(const Agents& agents, std::size_t h, double* out) const {
    const Columns held = agents[held_];
    agents.each([out, plain = held[h], logs = held[count_ + h]](std::size_t i) {
      out[i] = math::select(plain[i] > 0, math::log_of_normal(plain[i]), logs[i]);
    });
  }

  auto log_likelihood(Evidence seen, std::size_t h) const {
    return
        [seen, likelihood = model_.world->likelihood, weights = grid_.weights(h)](std::size_t i) {
          const Vector2 evidence = likelihood.evidence_of_total(seen.total[i], seen.size[i]);
          return Likelihood::log_likelihood(evidence, weights);
        };
  }

  const double* largest_log_likelihood(const Agents& agents) const {
    double* largest = agents.scratch()[0];
    agents.fill(largest, std::numeric_limits<double>::lowest());
    for (std::size_t h = 0; h < count_; ++h) {
      agents.each([=, own = log_likelihood(agents.evidence(), h)](std::size_t i) {
        largest[i] = math::max(largest[i], own(i));
      });
    }
    return largest;
  }

  static double likelihood_of(double log) {
    const double likelihood = math::exp(log);
    return math::only_if(likelihood > least_likelihood, likelihood);
  }

  // Calls `take(h, likelihood)`, where `likelihood(i)` is relative to the likeliest hypothesis.
  // Where all flip as many coins, a table has the same numbers.
  template <class Take>
  void weigh(const Agents& agents, Take take) {
    const World& world = *model_.world;
    const double flips = *agents[world.size], *heads = agents.evidence().total;
    const bool is_tabulated = promised<FlipsCoins>(world) && !world.is_bandit() &&
                              is_uniform(agents, world.size) && flips <= most_tabulated_flips;
    if (is_tabulated) tabulate(std::size_t(flips));
    const double* largest = is_tabulated ? nullptr : largest_log_likelihood(agents);
    for (std::size_t h = 0; h < count_; ++h) {
      const double* table = is_tabulated ? &table_[h * (std::size_t(flips) + 1)] : nullptr;
      if (!table) {
        take(h, [largest, own = log_likelihood(agents.evidence(), h)](std::size_t i) {
          return likelihood_of(own(i) - largest[i]);
        });
      } else if (flips == 1) {
        take(h, [heads, of_tail = table[0], of_head = table[1]](std::size_t i) {
          return heads[i] > 0 ? of_head : of_tail;
        });
      } else {
        take(h, [heads, table](std::size_t i) { return table[int(heads[i])]; });
      }
    }
  }

  void tabulate(std::size_t flips) {
    if (table_.size() == count_ * (flips + 1)) return;
    table_.resize(count_ * (flips + 1));
    for (std::size_t heads = 0; heads <= flips; ++heads) {
      const double total = double(heads), size = double(flips);
      const auto log_of = [&](std::size_t h) { return log_likelihood({&total, &size}, h)(0); };
      double largest = std::numeric_limits<double>::lowest();
      for (std::size_t h = 0; h < count_; ++h) largest = math::max(largest, log_of(h));
      for (std::size_t h = 0; h < count_; ++h) {
        table_[h * (flips + 1) + heads] = likelihood_of(log_of(h) - largest);
      }
    }
  }

  // What to subtract from a log-credence and its log-likelihood to normalise them.
  const double* find_log_evidence(const Agents& agents, const double* evidence) const {
    double* logs = agents.scratch()[0];
    const bool any_faint =
        vectorize_any(agents.size(), [=, largest = largest_log_likelihood(agents)](std::size_t i) {
          logs[i] = largest[i] + math::log_of_normal(evidence[i]);
          return !(evidence[i] > least_evidence);
        });
    if (!any_faint) return logs;
    double *sums = agents.scratch()[0], *before = agents.scratch()[0];
    agents.fill(sums, -infinity);
    for (std::size_t h = 0; h < count_; ++h) {
      write_log(agents, h, before);
      agents.each([=, own = log_likelihood(agents.evidence(), h)](std::size_t i) {
        sums[i] = math::log_add(sums[i], before[i] + own(i));
      });
    }
    for (std::size_t i = 0; i < agents.size(); ++i) {
      if (evidence[i] > least_evidence) continue;
      logs[i] = sums[i];
      if (!(sums[i] > -infinity)) agents.fail(i, Grid::no_hypothesis_left);
    }
    return logs;
  }

  void send_remote(const Agents& agents, std::size_t h, const double* log_evidence) const {
    const Columns sent = agents[model_.pooling->messages];
    double *plain = sent[h], *logs = sent[count_ + h];
    write_log(agents, h, logs);
    agents.each([=, own = log_likelihood(agents.evidence(), h)](std::size_t i) {
      logs[i] += own(i) - log_evidence[i];
    });
    agents.each([=](std::size_t i) {
      const double anew = RemoteMixture::as_sent(math::exp(logs[i]));
      plain[i] = math::select(plain[i] > RemoteMixture::least_sent, plain[i], anew);
    });
  }

  const Model& model_;
  const Grid& grid_;
  std::size_t count_;
  Field held_;
  std::vector<double> table_;  // [hypothesis][heads]
};

}  // namespace

void keep_plain_credences(Setup& setup, Model& model) {
  if (!promised<MixesCredences>(*model.rule)) return;
  Stages& step = model.step;
  const auto changes_beliefs = [&](const Stage& stage) {
    return std::ranges::count(stage.writes, model.belief) > 0;
  };
  const auto learn = std::ranges::find(step, "learn", &Stage::name);
  const bool stands_alone = std::ranges::count_if(step, changes_beliefs) == 3 &&
                            step.end() - learn >= 3 && learn[1].name == "send" &&
                            learn[2].name == "absorb";
  if (!stands_alone) return;
  const auto mixture = std::make_shared<PlainMixture>(setup, model);
  const Field held = mixture->held();
  learn[0] = {.name = "learn and send plain credences",
              .reads = {held, model.observation->evidence},
              .writes = {held, model.pooling->messages},
              .by_arm = true,
              .run = [mixture](const Agents& agents) { mixture->learn_and_send(agents); }};
  learn[1] = learn[2];
  learn[1].name = "mix plain credences";
  std::erase(learn[1].reads, model.belief);
  learn[1].writes = {held};
  learn[1].run = [mixture](const Agents& agents) { mixture->mix(agents); };
  learn[2] = {.name = "take logarithms",
              .reads = {held},
              .writes = {model.belief},
              .by_arm = true,
              .can_wait = true,
              .run = [mixture](const Agents& agents) { mixture->write_belief(agents); }};
}

}  // namespace credence

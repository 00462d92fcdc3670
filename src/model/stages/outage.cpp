#include "model/stages/outage.hpp"

#include <algorithm>

#include "model/formulas/link_columns.hpp"
#include "model/link_loops.hpp"

namespace credence {

Outage::Outage(Setup& setup, const SelfWeight& self_weight, Pooling& pooling, std::string name,
               bool by_arm)
    : name_(std::move(name)),
      by_arm_(by_arm),
      from_loops_(self_weight.from_loops),
      self_weight_(setup.parameter(self_weight.value)),
      before_(pooling.weighing),
      after_{setup.field({.name = name_ + ": shares", .scope = Scope::link, .by_arm = by_arm}),
             setup.field({.name = name_ + ": totals", .by_arm = by_arm, .columns = 2})} {
  pooling.weighing = after_;
}

Stage Outage::stage(const std::vector<Field>& reads, std::vector<Field> hears,
                    std::function<void(const Agents&)> run) const {
  return {.name = name_,
          .reads = fields_of(before_) + reads,
          .writes = fields_of(after_),
          .hears = std::move(hears),
          .by_arm = by_arm_,
          .run = std::move(run)};
}

Stage Outage::silencing(Field speaks) const {
  return stage({}, {speaks}, [*this, speaks](const Agents& agents) {
    const Inbox inbox(agents, speaks, before_);
    const double* by_place = inbox.own()[0] - inbox.wiring().first_own;
    const Columns sums = agents.scratch(2);
    over_links(inbox, agents.size(),
               SpeakersShares{by_place, agents[after_.shares][0], sums[0], sums[1]});
    share_out(agents, inbox.wiring(), sums[0], sums[1]);
  });
}

// By link. The network's own are first spread out over the links, in the column of the new ones.
const double* Outage::earlier_shares(const Agents& agents, const Inbox::Wiring& wiring) const {
  if (before_) return agents[before_->shares][0];
  double* by_link = agents[after_.shares][0];
  dispatch([&] {
    double* next = by_link;
    const std::size_t lane_step = wiring.shares_by_lane ? 1 : 0;
    for (const auto [first, slots] : std::span(wiring.slices, agents.size() / wiring.width)) {
      if (wiring.share_step == 0) {
        next = std::fill_n(next, slots * wiring.width, 1);
        continue;
      }
      for (std::size_t slot = first; slot < first + slots; ++slot) {
        const double* shares =
            wiring.shares + (slot - wiring.first_shared_slot) * wiring.share_step;
        for (std::size_t lane = 0; lane < wiring.width; ++lane) *next++ = shares[lane * lane_step];
      }
    }
  });
  return by_link;
}

// `left` is the sum of the shares of an agent's links that are up, and `counts` their number.
void Outage::share_out(const Agents& agents, const Inbox::Wiring& earlier, const double* left,
                       const double* counts) const {
  // The kind of self-weight is settled outside the loop, or that would not vectorise.
  const auto share = [&](auto from_loops) {
    agents.each([=, totals = agents[after_.totals], stated = agents[self_weight_],
                 loop = earlier.own_weights, per_share = earlier.other_weights](std::size_t i) {
      const double by_network =
          from_loops ? loop[i] / (loop[i] + per_share[i] * left[i]) : 1 / (counts[i] + 1);
      const double own = math::select(std::isnan(stated[i]), by_network, stated[i]);
      // Equal weights are equal to the last bit.
      const double if_equal = from_loops ? 0 : math::only_if(std::isnan(stated[i]), counts[i]);
      const double each = math::select(if_equal == left[i], own, (1 - own) / left[i]);
      totals[0][i] = math::select(left[i] > 0, own, 1);
      totals[1][i] = math::only_if(left[i] > 0, each);
    });
  };
  from_loops_ ? share(std::true_type()) : share(std::false_type());
}

}  // namespace credence

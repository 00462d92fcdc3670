#include <credence/inbox.hpp>

#include "engine/link_sums.hpp"
#include "engine/state.hpp"
#include "model/link_loops.hpp"

namespace credence {
namespace {

// An agent who hears nobody has only its own message.
void leave_the_deaf_alone(const Agents& agents, const Inbox& inbox, Columns sums) {
  if (!State::of(agents).layout().has_stubborn()) return;
  for (std::size_t c = 0; c < sums.count; ++c) {
    agents.each([sum = sums[c], others = inbox.wiring().other_weights, own = inbox.own()[c]](
                    std::size_t i) { sum[i] = math::select(others[i] == 0, own[i], sum[i]); });
  }
}

LinkSum links_of(const Agents& agents, const Inbox& inbox, Field heard, bool averaged) {
  State& state = State::of(agents);
  LinkSum links{inbox.wiring(), agents.size(), averaged, state.layout().prefetches()};
  if (agents.size() == state.layout().cells()) links.permuted = state.permuted_sums();
  if (links.prefetches.how == Prefetching::none) return links;
  // What follows a sum is nearly always an update of the belief, and the next message.
  links.needed_next = {agents.belief()[0], agents.belief()[1], agents[heard][0]};
  return links;
}

Columns sum_heard(const Agents& agents, const Inbox& inbox, Columns messages, bool weighted,
                  Columns into) {
  for (std::size_t c = 0; c < into.count; ++c) {
    over_links(inbox, agents.size(),
               HeardSum{.values = messages[c], .weighted = weighted, .sums = into[c]});
  }
  return into;
}

// 0 × -∞ would be NaN.
double weighted(const Message& message, double value) {
  return math::only_if(message.weight > 0, message.weight * value);
}

// On a complete network an agent weighs all others alike, so it only corrects the total for itself.
// That cancels where its own message is most of the total and weighs less, so such an agent adds
// up.
void correct_total(const Agents& agents, const Inbox& inbox, std::size_t channel,
                   const double* total, double* sums) {
  const double *own = inbox.own()[channel], *own_weight = inbox.wiring().own_weights,
               *each = inbox.wiring().other_weights;
  const auto cancels = [=](std::size_t i) {
    const double others = std::abs(total[i] - own[i]);
    const double margin = math::only_if(own_weight[i] < each[i], others - 1e-3 * std::abs(own[i]));
    return math::select(std::isnan(sums[i]), -1, margin) < 0;
  };
  const bool any = vectorize_any(agents.size(), [=](std::size_t i) {
    sums[i] = math::times(each[i], total[i]) + math::times(own_weight[i] - each[i], own[i]);
    return cancels(i);
  });
  for (std::size_t i = 0; any && i < agents.size(); ++i) {
    if (!cancels(i)) continue;
    sums[i] = 0;
    inbox.of(i, [&](const Message& message) { sums[i] += weighted(message, message[channel]); });
  }
}

}  // namespace

Inbox::Inbox(const Agents& agents, Field heard, std::optional<Weighing> weighing)
    : agents_(agents),
      heard_(heard),
      is_reweighed_(weighing || Storage::of(agents).is_meeting),
      wiring_(Storage::of(agents).wiring(Storage::first_of(agents))),
      messages_(Storage::of(agents).heard(heard, agents.arm())) {
  if (!weighing) return;
  wiring_.shares = agents[weighing->shares][0];
  wiring_.first_shared_slot = wiring_.slices->first_slot;
  wiring_.share_step = wiring_.width;
  wiring_.shares_by_lane = true;
  wiring_.own_weights = agents[weighing->totals][0];
  wiring_.other_weights = agents[weighing->totals][1];
}

Inbox Inbox::channels(std::size_t first, std::size_t count) const {
  Inbox some = *this;
  some.first_channel_ += first;
  some.messages_ = messages_.slice(first, count);
  return some;
}

Columns Inbox::totals() const {
  return State::of(agents_).totals(heard_, agents_.arm()).slice(first_channel_, messages_.count);
}

std::uint32_t Inbox::sender(const Message& message) const {
  return Storage::of(agents_).agent_at(message.source);
}

Columns Inbox::sum() const {
  if (is_reweighed_) return sum(agents_.scratch(messages_.count));
  State& state = State::of(agents_);
  const bool is_shared = state.layout().is_complete() && !state.has_deaf;
  return is_shared ? totals() : sum(agents_.scratch(messages_.count));
}

Columns Inbox::sum(Columns into) const {
  if (is_reweighed_) return sum_heard(agents_, *this, messages_, false, into);
  State& state = State::of(agents_);
  for (std::size_t c = 0; c < into.count; ++c) {
    if (state.layout().is_complete()) {
      agents_.copy(totals()[c], into[c]);
    } else {
      sum_over_links(links_of(agents_, *this, heard_, false), messages_[c], into[c]);
    }
  }
  leave_the_deaf_alone(agents_, *this, into);
  return into;
}

Columns Inbox::weighted_sum(Columns into) const {
  if (is_reweighed_) return sum_heard(agents_, *this, messages_, true, into);
  State& state = State::of(agents_);
  const Layout& layout = state.layout();
  if (!layout.weighs_equally() && !layout.is_complete()) {
    return sum_heard(agents_, *this, messages_, true, into);
  }
  for (std::size_t c = 0; c < into.count; ++c) {
    if (!layout.is_complete()) {
      sum_over_links(links_of(agents_, *this, heard_, true), messages_[c], into[c]);
    } else if (const double* total = totals()[c]; layout.weighs_equally()) {
      agents_.each([total, sums = into[c], each = wiring_.own_weights](std::size_t i) {
        sums[i] = total[i] * each[i];
      });
    } else {
      correct_total(agents_, *this, c, total, into[c]);
    }
  }
  leave_the_deaf_alone(agents_, *this, into);
  return into;
}

}  // namespace credence

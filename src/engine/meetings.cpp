#include "engine/meetings.hpp"

#include <algorithm>

#include "model/promises.hpp"

namespace credence {
namespace {

/// A number of the agent and the same number of the source, which are worked on together.
using OfBoth [[gnu::vector_size(16)]] = double;

OfBoth absolute(OfBoth values) {
  using Bits [[gnu::vector_size(16)]] = std::int64_t;
  return std::bit_cast<OfBoth>(std::bit_cast<Bits>(values) & INT64_MAX);
}

/// The two means after a meeting. Ties are within reach, as in `math::with_ties`.
template <bool is_bounded>
void compromise(double* means, const Meeting& meeting, OfBoth self_weight, OfBoth confidence) {
  means += meeting.lane;
  const OfBoth own{means[meeting.agent], means[meeting.source]}, other{own[1], own[0]};
  OfBoth after = self_weight * own + (1 - self_weight) * other;
  if constexpr (is_bounded) {
    const OfBoth reach = (1 + math::tie) * confidence + math::tie * absolute(own);
    after = absolute(other - own) <= reach ? after : own;
  }
  means[meeting.agent] = after[0];
  if (meeting.is_mutual) means[meeting.source] = after[1];
}

OfBoth values_at(const Storage::ParameterPlace& place, const Meeting& meeting) {
  const double* values = place.values + meeting.lane;
  if (!place.spans_batch) return OfBoth{*values, *values};
  return OfBoth{values[meeting.agent], values[meeting.source]};
}

}  // namespace

Meetings::Meetings(State& state, const Plan& plan)
    : state_(state),
      layout_(state.layout()),
      plan_(plan),
      key_(layout_.model().seed, Purpose::meeting),
      bits_(2 * state.tile_size()) {
  const Model& model = layout_.model();
  const auto is_directed = [](const Replicate& one) { return one.shard->network().directed(); };
  all_mutual_ = !model.pooling->weighing && !model.rewiring &&
                std::ranges::none_of(layout_.replicates(), is_directed);
  const Network& network = layout_.shard().network();
  const bool is_plain =
      all_mutual_ && !model.contacts && layout_.wiring(0).side_by_side && !network.weighted();
  if (is_plain && !model.on_complete_network) plain_.emplace(layout_);
}

void Meetings::hold(const Pass& pass) {
  for (std::size_t arm = 0; layout_.rows() > 1 && arm < state_.evidence.size(); ++arm) {
    if (layout_.model().pairing->carries_means) {
      average(arm);
      continue;
    }
    MeetingRoom& room = rooms_.try_emplace(&pass, state_, plan_, pass).first->second;
    room.open(arm);
    for_each_meeting(arm, [&](const Meeting& meeting) { room.admit(meeting); });
    room.finish();
  }
}

void Meetings::average(std::size_t arm) {
  const Model& model = layout_.model();
  double* means = Agents(state_, 0, layout_.cells(), arm)[model.pooling->messages][0];
  const std::optional<Parameter> bound = promised<AveragesMeans>(*model.rule)->confidence;
  const Storage::ParameterPlace weights = state_.parameters[model.pairing->self_weight.index];
  const Storage::ParameterPlace reaches = bound ? state_.parameters[bound->index] : weights;
  if (!bound) {
    for_each_meeting(arm, [=](const Meeting& meeting) {
      compromise<false>(means, meeting, values_at(weights, meeting), OfBoth{});
    });
  } else if (weights.uniform && reaches.uniform) {
    const OfBoth weight = values_at(weights, {}), reach = values_at(reaches, {});
    for_each_meeting(
        arm, [=](const Meeting& meeting) { compromise<true>(means, meeting, weight, reach); });
  } else {
    for_each_meeting(arm, [=](const Meeting& meeting) {
      compromise<true>(means, meeting, values_at(weights, meeting), values_at(reaches, meeting));
    });
  }
}

template <class Meet>
void Meetings::for_each_meeting(std::size_t arm, Meet meet) {
  const Model& model = layout_.model();
  if (plain_) return go_through(plain_->picker(), meet);
  if (all_mutual_ && model.on_complete_network) {
    return go_through(AnyPartner{layout_.rows(), layout_.lanes()}, meet);
  }
  const Agents everyone(state_, 0, layout_.cells(), arm);
  const Inbox links(everyone, model.belief, model.pooling->weighing);
  go_through(WiredPartners(layout_, links.wiring(), all_mutual_), meet);
}

// Meetings 2k and 2k + 1 take the first two words of the stream of agent k. The lanes take turns,
// so that a meeting seldom waits for the one before.
template <class Pick, class Meet>
void Meetings::go_through(Pick pick, Meet meet) {
  const std::size_t lanes = layout_.lanes(), tile = state_.tile_size(), agents = layout_.rows();
  const std::size_t replicates = layout_.replicates().size(), cells = (agents + 1) / 2 * lanes;
  std::uint64_t *even = bits_.data(), *odd = even + tile;
  for (std::size_t first = 0; first < cells; first += tile) {
    const std::size_t size = std::min(tile, cells - first);
    random_bits(sites_of(Agents(state_, first, (size + 7) / 8 * 8), key_), 0, even, odd);
    const std::size_t meetings = std::min(2 * size / lanes, agents - 2 * first / lanes);
    dispatch([=] {
      // Local copies, which no store can change.
      const Pick own_pick = pick;
      const Meet own_meet = meet;
      for (std::size_t m = 0, last = meetings, count = replicates; m < last; ++m) {
        const std::uint64_t* bits = (m % 2 == 0 ? even : odd) + m / 2 * lanes;
        for (std::size_t lane = 0; lane < count; ++lane) own_meet(own_pick(bits[lane], lane));
      }
    });
  }
}

}  // namespace credence

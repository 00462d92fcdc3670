#include "engine/meetings.hpp"

#include <algorithm>

#include "model/promises.hpp"

namespace credence {
namespace {

constexpr std::size_t most_agents_in_cache = 1 << 14;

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
  // Failure and absence take a link down both ways, but a formula may silence one end.
  const bool may_be_one_way =
      model.rewiring || (model.pooling->weighing && model.formulas.shapes_pooling);
  all_mutual_ = !may_be_one_way && std::ranges::none_of(layout_.replicates(), is_directed);
  is_plain_ =
      all_mutual_ && !model.pooling->weighing && !model.contacts && !layout_.network(0).weighted();
  if (is_plain_ && !model.on_complete_network) tables_.emplace(layout_);
}

void Meetings::hold(const Pass& pass) {
  for (std::size_t arm = 0; layout_.rows() > 1 && arm < state_.evidence.size(); ++arm) {
    if (layout_.model().pairing->carries_means) {
      average(arm);
      continue;
    }
    MeetingRoom& room = rooms_.try_emplace(&pass, state_, plan_, pass).first->second;
    room.open(arm);
    const double* beliefs = Agents(state_, 0, layout_.cells(), arm).belief()[0];
    for_each_meeting(arm, beliefs, [&](const Meeting& meeting) { room.admit(meeting); });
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
    for_each_meeting(arm, means, [=](const Meeting& meeting) {
      compromise<false>(means, meeting, values_at(weights, meeting), OfBoth{});
    });
  } else if (weights.uniform && reaches.uniform) {
    const OfBoth weight = values_at(weights, {}), reach = values_at(reaches, {});
    for_each_meeting(arm, means, [=](const Meeting& meeting) {
      compromise<true>(means, meeting, weight, reach);
    });
  } else {
    for_each_meeting(arm, means, [=](const Meeting& meeting) {
      compromise<true>(means, meeting, values_at(weights, meeting), values_at(reaches, meeting));
    });
  }
}

// A small network is fastest if each meeting is held as soon as it is picked. In a large one that
// would wait for memory, one meeting at a time.
template <class Meet>
void Meetings::for_each_meeting(std::size_t arm, const double* column, Meet meet) {
  const std::size_t lanes = layout_.lanes(), tile = state_.tile_size(), agents = layout_.rows();
  const bool is_quick = is_plain_ && agents <= most_agents_in_cache;
  // Meetings 2k and 2k + 1 take the first two words of the stream of agent k.
  for (std::size_t first = 0, cells = (agents + 1) / 2 * lanes; first < cells; first += tile) {
    const std::size_t size = std::min(tile, cells - first);
    const Agents drawers(state_, first, (size + 7) / 8 * 8);
    random_bits(sites_of(drawers, key_), 0, bits_.data(), bits_.data() + tile);
    const std::size_t count = std::min(2 * size / lanes, agents - 2 * first / lanes);
    if (is_quick) {
      go_through_plain(count, meet);
      continue;
    }
    if (tables_) {
      tables_->prefetch({bits_.data(), size});
      tables_->prefetch({bits_.data() + tile, size});
    }
    const std::span<const Meeting> meetings = list(count, arm);
    for (const Meeting& meeting : meetings) {
      __builtin_prefetch(column + meeting.lane + meeting.agent, 1, 2);
      __builtin_prefetch(column + meeting.lane + meeting.source, 1, 2);
    }
    dispatch([=] { std::ranges::for_each(meetings, meet); });
  }
}

std::span<const Meeting> Meetings::list(std::size_t count, std::size_t arm) {
  listed_.resize(count * layout_.replicates().size());
  const auto enter = [next = listed_.data()](const Meeting& meeting) mutable { *next++ = meeting; };
  if (is_plain_) {
    go_through_plain(count, enter);
  } else {
    const Model& model = layout_.model();
    const Inbox links(Agents(state_, 0, layout_.cells(), arm), model.belief,
                      model.pooling->weighing);
    go_through(count, WiredPartners(layout_, links.wiring(), all_mutual_), enter);
  }
  return listed_;
}

template <class Meet>
void Meetings::go_through_plain(std::size_t count, Meet meet) {
  if (!tables_) return go_through(count, AnyPartner{layout_.rows(), layout_.lanes()}, meet);
  if (layout_.wiring(0).side_by_side) return go_through(count, tables_->picker<true>(), meet);
  go_through(count, tables_->picker<false>(), meet);
}

// The lanes take turns, so that a meeting seldom waits for the one before.
template <class Pick, class Meet>
void Meetings::go_through(std::size_t count, Pick pick, Meet meet) {
  dispatch([&] {
    // Local copies, which no store can change.
    const Pick own_pick = pick;
    Meet own_meet = meet;
    const std::size_t lanes = layout_.lanes(), replicates = layout_.replicates().size();
    const std::uint64_t *even = bits_.data(), *odd = even + state_.tile_size();
    const std::size_t last = count, in_one_lane = lanes == 1 ? last / 2 * 2 : 0;
    for (std::size_t k = 0; 2 * k < in_one_lane; ++k) {
      own_meet(own_pick(even[k], 0));
      own_meet(own_pick(odd[k], 0));
    }
    for (std::size_t m = in_one_lane; m < last; ++m) {
      const std::uint64_t* bits = (m % 2 == 0 ? even : odd) + m / 2 * lanes;
      for (std::size_t lane = 0; lane < replicates; ++lane) own_meet(own_pick(bits[lane], lane));
    }
  });
}

}  // namespace credence

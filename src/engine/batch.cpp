#include "engine/batch.hpp"

#include <algorithm>

#include "model/short_cuts.hpp"

namespace credence {
namespace {

// Fills columns of `size` values with copies of their first `period`.
void repeat(Columns columns, std::size_t period, std::size_t size) {
  for (std::size_t c = 0; c < columns.count; ++c) {
    for (std::size_t filled = period; filled < size; filled *= 2) {
      std::copy_n(columns[c], std::min(filled, size - filled), columns[c] + filled);
    }
  }
}

bool all_come_to_agree(const Model& model, const Links& links) {
  return promises<Impartial>(*model.rule) && links.complete && links.equal && !links.has_deaf;
}

// Deaf agents keep every bit, and must not be given a mean.
bool can_put_off_means(const Model& model, const Links& links) {
  return promises<MovesMeans>(*model.rule) && promises<Passive>(*model.world) && !links.has_deaf;
}

}  // namespace

Batch::Batch(const Model& model, std::vector<Member> members)
    : model_(model),
      layout_(model, std::move(members)),
      state_(model, layout_),
      channels_(model.rule->channels * model.world->arms),
      messages_(std::max(channels_, Census::columns_needed(model)), layout_.message_cells()),
      new_means_(can_put_off_means(model, layout_.links()) ? 1 : 0, layout_.cells()),
      totals_(layout_.links().complete ? channels_ : 0, state_.tile_size()),
      consensus_(all_come_to_agree(model, layout_.links()) ? model.state_columns() : 0,
                 state_.tile_size()),
      census_(model, layout_, state_, messages_.columns()) {}

void Batch::start() {
  state_.for_each_tile([&](std::size_t first, std::size_t size) {
    for (std::size_t arm = 0; arm < model_.world->arms; ++arm) {
      const Agents agents = state_.tile(first, size, arm);
      model_.family->start(agents, arm);
      model_.rule->start(agents);
    }
  });
  state_.raise_failure();
}

void Batch::advance(std::uint32_t steps, bool keep_observations) {
  if (keep_observations && observations_.columns().count == 0) {
    observations_ = ColumnStore(2, layout_.cells());
  }
  const std::uint32_t last = step() + steps;
  const Columns messages = messages_.columns().slice(0, channels_);
  while (step() < last) {
    const bool is_last = ++state_.step == last;
    state_.for_each_tile([&](std::size_t first, std::size_t size) {
      speak(first, size, messages, keep_observations && is_last);
    });
    state_.judged_means = nullptr;
    state_.new_means =
        is_last || new_means_.columns().count == 0 ? nullptr : new_means_.columns()[0];
    deliver(messages);
    listen_all(messages);
  }
  state_.raise_failure();
}

void Batch::speak(std::size_t first, std::size_t size, Columns messages, bool keep_observations) {
  const Rule& rule = *model_.rule;
  const Agents tile = state_.tile(first, size);
  if (rule.sends == Rule::Sends::packed_evidence && !keep_observations &&
      model_.world->observe_packed(tile, messages.from(first))) {
    return;
  }
  model_.world->observe(tile, state_.evidence);
  if (keep_observations) keep_observation(tile, observations_.columns().from(first));
  const Columns free = state_.free_scratch;
  for (std::size_t arm = 0; arm < model_.world->arms; ++arm) {
    state_.free_scratch = free;
    send(tile.arm(arm), messages.from(first).slice(arm * rule.channels, rule.channels));
  }
}

void Batch::send(const Agents& agents, Columns message) const {
  const Rule& rule = *model_.rule;
  const Family& family = *model_.family;
  const Evidence& seen = agents.evidence();
  if (agents.new_means() != nullptr)
    return family.adopt_learn_and_tell(agents, agents.new_means(), seen, message[0]);
  if (rule.sends == Rule::Sends::mean) {
    return rule.pools_evidence ? family.means(agents, message[0])
                               : family.learn_and_tell(agents, seen, message[0]);
  }
  if (!rule.pools_evidence) family.learn(agents, seen);
  if (rule.sends == Rule::Sends::own_message) return rule.send(agents, message);
  if (rule.sends == Rule::Sends::packed_evidence) {
    return agents.each([seen, both = message[0]](std::size_t i) {
      both[i] = seen.total[i] + seen.size[i] * PackedEvidence::per_flip;
    });
  }
  agents.copy(seen.total, message[0]);
  agents.copy(seen.size, message[1]);
}

void Batch::keep_observation(const Agents& agents, Columns kept) const {
  const bool as_mean = model_.world->likelihood.kind == Likelihood::Kind::normal;
  agents.fill(kept[0], 0);
  agents.fill(kept[1], -1);
  for (std::size_t arm = 0; arm < model_.world->arms; ++arm) {
    const Evidence seen = state_.evidence[arm];
    for (std::size_t i = 0; i < agents.size(); ++i) {
      if (seen.size[i] == 0) continue;
      kept[0][i] = as_mean ? seen.total[i] / seen.size[i] : seen.total[i];
      kept[1][i] = static_cast<double>(arm);
    }
  }
}

void Batch::deliver(Columns messages) {
  layout_.exchange_halo(messages);
  if (!layout_.links().complete || layout_.cells() == 0) return;
  Links everyone = layout_.links();
  everyone.has_deaf = false;
  const Columns totals = totals_.columns(), consensus = consensus_.columns();
  const std::size_t width = everyone.width;
  Inbox(state_.tile(0, width), 0, everyone, messages, {}).sum(totals);
  repeat(totals, width, state_.tile_size());
  if (consensus.count == 0) return;
  absorb(0, width, messages);
  state_.tile(0, width).copy(state_.state, consensus);
  repeat(consensus, width, state_.tile_size());
}

void Batch::listen(std::size_t first, std::size_t size, Columns messages) {
  if (consensus_.columns().count == 0) return absorb(first, size, messages);
  state_.tile(first, size).copy(consensus_.columns(), state_.state.from(first));
}

void Batch::absorb(std::size_t first, std::size_t size, Columns messages) {
  const Rule& rule = *model_.rule;
  const Links& links = layout_.links();
  const double* others = links.other_weights + first;
  const bool spares_deaf = links.has_deaf && !rule.acts_alone;
  for (std::size_t arm = 0; arm < model_.world->arms; ++arm) {
    const Agents agents = state_.tile(first, size, arm);
    const Columns belief = agents.belief(), before = agents.scratch(spares_deaf ? belief.count : 0);
    if (spares_deaf) agents.copy(belief, before);
    const auto of_arm = [&](Columns all) { return all.slice(arm * rule.channels, rule.channels); };
    const Columns totals = links.complete ? of_arm(totals_.columns()) : Columns();
    rule.absorb(agents, Inbox(agents, first, links, of_arm(messages), totals));
    for (std::size_t c = 0; c < before.count; ++c) {
      agents.each([others, old = before[c], now = belief[c]](std::size_t i) {
        const double kept = old[i], pooled = now[i];
        now[i] = others[i] == 0 ? kept : pooled;
      });
    }
  }
}

void Batch::listen_all(Columns messages) {
  if (!model_.rule->sequential) {
    state_.for_each_tile(
        [&](std::size_t first, std::size_t size) { listen(first, size, messages); });
    return;
  }
  for (std::size_t row = 0; row < layout_.rows(); ++row) {
    listen(row * layout_.lanes(), layout_.lanes(), messages);
  }
}

std::vector<double> Batch::read_lane(const double* column, std::size_t lane) const {
  std::vector<double> by_row(layout_.rows());
  for (std::size_t row = 0; row < by_row.size(); ++row) {
    by_row[row] = column[row * layout_.lanes() + lane];
  }
  return by_row;
}

std::vector<double> Batch::save(std::size_t column, std::size_t lane) const {
  return read_lane(state_.state[column], lane);
}

// Spare lanes and filler get a copy too, since arithmetic on zeros would fill them with NaN.
void Batch::load(std::size_t column, std::size_t lane, const std::vector<double>& by_row) {
  const std::size_t lanes = layout_.lanes();
  const std::size_t last = lane + 1 == layout_.members().size() ? lanes : lane + 1;
  double* cells = state_.state[column];
  for (std::size_t row = 0; row < by_row.size(); ++row) {
    std::fill(cells + row * lanes + lane, cells + row * lanes + last, by_row[row]);
  }
  if (!by_row.empty()) std::fill(cells + by_row.size() * lanes, cells + layout_.cells(), by_row[0]);
}

}  // namespace credence

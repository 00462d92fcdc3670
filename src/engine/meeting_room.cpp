#include "engine/meeting_room.hpp"

#include <algorithm>
#include <stdexcept>

namespace credence {
namespace {

constexpr std::size_t most_seats = 256;

// The fields of agents and replicates that stages read before they write them.
std::vector<Field> needed_by(const Stages& stages, const std::vector<FieldSpec>& specs) {
  std::vector<Field> needed, known;
  for (const Stage& stage : stages) {
    for (const Field field : stage.reads) {
      if (specs[field.index].scope == Scope::link || std::ranges::count(known, field) > 0) continue;
      needed.push_back(field);
      known.push_back(field);
    }
    known = std::move(known) + stage.writes;
  }
  return needed;
}

}  // namespace

MeetingRoom::MeetingRoom(State& state, const Plan& plan, const Pass& pass)
    : state_(state),
      layout_(state.layout()),
      pass_(pass),
      capacity_(std::min(most_seats, (state.tile_size() + 15) / 16 * 16)),
      brought_(needed_by(pass.stages, plan.fields)),
      parameter_values_(state.parameters.size(), capacity_),
      is_waiting_(layout_.cells()),
      shares_(2 * capacity_, 1),
      own_weights_(capacity_),
      other_weights_(capacity_),
      listens_(capacity_),
      cells_(capacity_),
      lanes_(capacity_),
      numbers_(capacity_),
      replicates_(capacity_),
      groups_(capacity_) {
  is_meeting = true;
  family = state.family;
  belief = state.belief;
  evidence.resize(state.evidence.size());
  numbers = numbers_.data();
  replicates = replicates_.data();
  groups = state.groups ? groups_.data() : nullptr;
  scratch_.emplace_back(8, capacity_);
  place_fields(plan);
  for (const ParameterPlace& outside : state.parameters) {
    double* values = parameter_values_.columns()[parameters.size()];
    std::fill_n(values, capacity_, outside.values[0]);
    parameters.push_back({values, false, outside.uniform});
  }
}

// The room serves one arm at a time, so all arms share their columns.
void MeetingRoom::place_fields(const Plan& plan) {
  for (const FieldSpec& spec : plan.fields) {
    const std::size_t length = spec.scope == Scope::link ? 2 * capacity_ : capacity_;
    fields.push_back({stores_.emplace_back(spec.columns, length).columns()});
  }
}

void MeetingRoom::open(std::size_t arm) {
  arm_ = arm;
  step = state_.step;
}

void MeetingRoom::admit(const Meeting& meeting) {
  if (meeting.agent == meeting.source) return;
  const bool is_full = 2 * waiting_.size() == capacity_;
  std::uint16_t* is_waiting = is_waiting_.data() + meeting.lane;
  if (is_full || is_waiting[meeting.agent] + is_waiting[meeting.source] > 0) finish();
  is_waiting[meeting.agent] = is_waiting[meeting.source] = 1;
  waiting_.push_back(meeting);
}

void MeetingRoom::finish() {
  if (waiting_.empty()) return;
  seat();
  const Agents everyone(state_, 0, layout_.cells(), arm_);
  for (const Field field : brought_) {
    const Columns from = everyone[field], to = fields[field.index].columns;
    for (std::size_t c = 0; c < to.count; ++c) {
      bring(from[c], state_.fields[field.index].spans_batch, to[c]);
    }
  }
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    const ParameterPlace& from = state_.parameters[p];
    if (!from.uniform) bring(from.values, from.spans_batch, parameter_values_.columns()[p]);
  }
  weigh();
  for (const Stage& stage : pass_.stages) {
    free_scratch = scratch_.back().columns();
    stage.run(Agents(*this, 0, 2 * width_, arm_));
  }
  send_back();
  for (const std::uint32_t cell : std::span(cells_).first(2 * width_)) is_waiting_[cell] = 0;
  waiting_.clear();
}

// Copies of the last meeting fill the last vector, and do not listen.
void MeetingRoom::seat() {
  width_ = (waiting_.size() + 7) / 8 * 8;
  sources_ = {0, std::uint32_t(width_), 0, std::uint32_t(width_)};
  for (std::size_t m = 0, width = width_, count = waiting_.size(); m < width; ++m) {
    const auto [lane, agent, source, is_mutual] = waiting_[std::min(m, count - 1)];
    const std::size_t own = agent < source ? m : m + width, other = 2 * m + width - own;
    cells_[own] = agent + lane;
    cells_[other] = source + lane;
    lanes_[own] = lanes_[other] = lane;
    listens_[own] = m < count ? 1 : 0;
    listens_[other] = m < count && is_mutual ? 1 : 0;
  }
  for (std::size_t seat = 0; seat < 2 * width_; ++seat) {
    numbers_[seat] = state_.numbers[cells_[seat]];
    replicates_[seat] = state_.replicates[lanes_[seat]];
  }
  for (std::size_t seat = 0; groups && seat < 2 * width_; ++seat) {
    groups_[seat] = state_.groups[cells_[seat]];
  }
}

void MeetingRoom::bring(const double* from, bool spans_batch, double* to) const {
  const std::uint32_t* places = spans_batch ? cells_.data() : lanes_.data();
  for (std::size_t seat = 0; seat < 2 * width_; ++seat) to[seat] = from[places[seat]];
}

// An agent who gives its partner no weight keeps every bit, unless the rule acts alone.
void MeetingRoom::weigh() {
  const Model& model = layout_.model();
  vectorize(2 * width_,
            [stated = parameters[model.pairing->self_weight.index].values,
             always = model.rule->acts_alone ? 1.0 : 0.0, listens = listens_.data(),
             own = own_weights_.data(), other = other_weights_.data()](std::size_t seat) {
              own[seat] = math::select(listens[seat] > 0, stated[seat], 1);
              other[seat] = 1 - own[seat];
              listens[seat] *= other[seat] + always;
            });
}

void MeetingRoom::send_back() {
  const Agents everyone(state_, 0, layout_.cells(), arm_);
  for (const Field field : layout_.model().pooling->state) {
    if (!state_.fields[field.index].spans_batch) continue;
    const Columns from = fields[field.index].columns, to = everyone[field];
    for (std::size_t c = 0; c < from.count; ++c) {
      for (std::size_t seat = 0; seat < 2 * width_; ++seat) {
        if (listens_[seat] != 0) to[c][cells_[seat]] = from[c][seat];
      }
    }
  }
}

Inbox::Wiring MeetingRoom::wiring(std::size_t /*first*/) const {
  return {.side_by_side = true,
          .width = width_,
          .slices = slices_.data(),
          .sources = sources_.data(),
          .nobody = 2 * width_,
          .shares = shares_.data(),
          .share_step = width_,
          .own_weights = own_weights_.data(),
          .other_weights = other_weights_.data()};
}

Columns MeetingRoom::heard(Field field, std::size_t /*arm*/) const {
  return fields[field.index].columns;
}

void MeetingRoom::grow_scratch(std::size_t columns) {
  const std::size_t count = 2 * scratch_.back().columns().count + columns;
  free_scratch = scratch_.emplace_back(count, capacity_).columns();
}

void MeetingRoom::evaluate(const Agents& agents, StartValue value, double* column) const {
  for (std::size_t seat = 0; seat < agents.size(); ++seat) {
    const Registry& registry = layout_.replicate(lanes_[seat]).model->registry;
    column[seat] = registry.start_values[value.index].of(agents.id(seat));
  }
}

void MeetingRoom::fail(std::size_t cell, const std::string& problem) {
  if (listens_[cell] != 0) state_.fail(cells_[cell], problem);
}

void MeetingRoom::edge_weights(const Agents& /*agents*/, double* /*by_link*/) const {
  throw std::logic_error("a meeting knows no edge weights");
}

const std::uint64_t* MeetingRoom::link_fates(const Agents& /*agents*/, Parameter /*chance*/) {
  throw std::logic_error("no link fails in a meeting");
}

RandomWords MeetingRoom::shared_block(const Agents& /*agents*/, std::uint32_t /*steps*/) {
  throw std::logic_error("nobody experiments in a meeting");
}

}  // namespace credence

#include "model/stages/presence.hpp"

#include "model/formulas/link_columns.hpp"
#include "model/storage.hpp"

namespace credence {
namespace {

constexpr auto active_key = "agents.active";

/// A field, and room for what it held before the step.
struct Held {
  Field field, copy;
  std::size_t arms;
};

// Calls `visit(column, its copy)`.
template <class Visit>
void for_each_held(const Agents& agents, const std::vector<Held>& all, Visit visit) {
  for (const auto& [field, copy, arms] : all) {
    for (std::size_t arm = 0; arm < arms; ++arm) {
      const Columns own = agents.arm(arm)[field], before = agents.arm(arm)[copy];
      for (std::size_t c = 0; c < own.count; ++c) visit(own[c], before[c]);
    }
  }
}

}  // namespace

AgentValue only_where(const AgentValue& factor, const AgentValue& value) {
  return {[=](const AgentId& agent) { return factor.of(agent) == 0 ? 0 : value.of(agent); }, 0,
          value.high, value.distinct + 1};
}

std::optional<Presence> Presence::read(Assembly& setup, const SelfWeight& self_weight,
                                       Pooling& pooling) {
  if (!anyone_sets(setup, active_key)) {
    // Asked all the same, so that a misspelling of it gets advice.
    for (std::size_t group = 0; group < setup.reader.groups(); ++group) {
      setup.settings.find(setup.reader.prefix(group) + active_key);
    }
    return {};
  }
  const AgentValueReader& reader = setup.reader;
  const Setting* stated = setup.settings.find(active_key);
  const AgentValue common =
      stated ? reader.parse(*stated, active_key, yes_or_no) : AgentValue::constant(1);
  const AgentValue active = reader.with_overrides(common, active_key, yes_or_no);
  make_recordable(setup, active_key, {active});
  setup.may_differ_by_lane(active_key);
  if (active.high == 0) {
    stated->fail(
        "leaves nobody active; for a pause, set social.rule = \"none\" and no experiments");
  }
  if (active.low == 1) return {};
  return Presence(setup, active, self_weight, pooling);
}

Presence::Presence(Assembly& setup, const AgentValue& active, const SelfWeight& self_weight,
                   Pooling& pooling)
    : active_(setup.parameter(active)),
      told_(setup.field({.name = "who is active"})),
      outage_(setup, self_weight, pooling, "take the inactive out") {
  AgentValue& size = setup.registry.parameters[setup.world->size.index];
  size = only_where(active, size);
}

Stages Presence::weighing_links() const {
  const auto tell = [*this](const Agents& agents) {
    agents.copy(agents[active_], agents[told_][0]);
  };
  const auto take_down = [*this](const Agents& agents) {
    outage_.keep(agents, told_, [own = agents[active_]](std::size_t i, const Message& source) {
      return source[0] * own[i] != 0;
    });
  };
  return {{.name = "tell who is active", .writes = {told_}, .run = tell},
          outage_.stage({}, {told_}, take_down)};
}

// A world may have drawn for them, though their experiments have no size.
Stage Presence::withholding(const World& world, const Observation& observation) const {
  const auto run = [active = active_, arms = world.arms()](const Agents& agents) {
    for (std::size_t arm = 0; arm < arms; ++arm) {
      Evidence& seen = Storage::of(agents).evidence[arm];
      double* totals = agents.scratch()[0];
      agents.each([totals, drawn = seen.total, takes_part = agents[active]](std::size_t i) {
        totals[i] = math::only_if(takes_part[i] != 0, drawn[i]);
      });
      seen.total = totals;
    }
  };
  return {.name = "withhold evidence",
          .reads = {observation.evidence},
          .writes = {observation.evidence},
          .keeps_scratch = true,
          .run = run};
}

void Presence::spare_links(const Agents& agents, const double* old, double* next) const {
  links_of(agents).fold<1>({agents.zeros()}, [=, takes_part = agents[active_]](
                                                 std::size_t i, const Message& message, auto&) {
    next[message.link] = math::select(takes_part[i] != 0, next[message.link], old[message.link]);
  });
}

void Presence::blank(const Agents& agents, double* values) const {
  agents.each([values, takes_part = agents[active_]](std::size_t i) {
    values[i] = math::only_if(takes_part[i] != 0, values[i]);
  });
}

Stages Presence::sparing(Assembly& setup, const std::vector<Field>& fields,
                         const Stages& step) const {
  std::vector<Held> held;
  std::vector<Field> copies;
  for (const Field field : fields) {
    const FieldSpec spec = setup.registry[field];
    copies.push_back(setup.field(
        {.name = spec.name + " of the inactive", .by_arm = spec.by_arm, .columns = spec.columns}));
    held.push_back({field, copies.back(), spec.by_arm ? setup.world->arms() : 1});
  }
  const auto hold = [held](const Agents& agents) {
    for_each_held(agents, held, [&](double* own, double* before) { agents.copy(own, before); });
  };
  const auto put_back = [held, active = active_](const Agents& agents) {
    for_each_held(agents, held, [&](double* own, const double* before) {
      agents.each([=, takes_part = agents[active]](std::size_t i) {
        own[i] = math::select(takes_part[i] != 0, own[i], before[i]);
      });
    });
  };
  const Stage first{.name = "hold the inactive", .reads = fields, .writes = copies, .run = hold};
  const Stage last{
      .name = "put the inactive back", .reads = fields + copies, .writes = fields, .run = put_back};
  return Stages{first} + step + Stages{last};
}

}  // namespace credence

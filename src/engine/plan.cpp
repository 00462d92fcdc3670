#include "engine/plan.hpp"

#include <algorithm>

#include "engine/short_cuts.hpp"
#include "model/storage.hpp"

namespace credence {
namespace {

bool has(const std::vector<Field>& fields, Field field) {
  return std::ranges::find(fields, field) != fields.end();
}

bool overlap(const std::vector<Field>& some, const std::vector<Field>& others) {
  return std::ranges::any_of(some, [&](Field field) { return has(others, field); });
}

std::vector<Field> read_by(const Stages& stages) {
  std::vector<Field> fields;
  for (const Stage& stage : stages) fields = std::move(fields) + stage.reads + stage.hears;
  return fields;
}

Passes into_passes(Stages stages) {
  std::vector<Field> heard, written;
  for (const Stage& stage : stages) heard = std::move(heard) + stage.hears;
  Passes passes;
  for (Stage& stage : stages) {
    if (passes.empty() || passes.back().order != stage.order || overlap(stage.hears, written)) {
      passes.push_back({{}, stage.order});
      written.clear();
    }
    Pass& pass = passes.back();
    for (const Field field : stage.writes) {
      if (has(heard, field) && !has(written, field)) pass.publishes.push_back(field);
      written.push_back(field);
    }
    pass.stages.push_back(std::move(stage));
  }
  return passes;
}

// A tile that has finished one step starts the next while it is in cache.
std::optional<Pass> bridge_between(const Passes& step, const ShortCuts& short_cuts) {
  const std::size_t opening = opening_of(step).size();
  if (step.size() < opening + 2) return {};
  const Pass &first = step[opening], &last = step.back();
  if (first.order != Stage::Order::any || last.order != Stage::Order::any) return {};
  for (const Pass& pass : opening_of(step)) {
    const auto must_wait = [&](const Stage& stage) {
      return overlap(stage.writes, read_by(last.stages));
    };
    if (std::ranges::any_of(pass.stages, must_wait)) return {};
  }
  Pass bridge{last.stages, Stage::Order::any, first.publishes};
  bridge.stages.push_back(
      {.name = "next step", .run = [](const Agents& agents) { ++Storage::of(agents).step; }});
  bridge.stages.insert(bridge.stages.end(), first.stages.begin(), first.stages.end());
  short_cuts.apply_across_steps(bridge.stages);
  return bridge;
}

void enlarge(std::vector<Room>& rooms, Field field, Room room) {
  rooms[field.index] = std::max(rooms[field.index], room);
}

void make_room(std::vector<Room>& rooms, const Pass& pass) {
  std::vector<Field> written;
  for (const Stage& stage : pass.stages) {
    for (const Field field : stage.hears) enlarge(rooms, field, Room::mailbox);
    for (const Field field : stage.reads) {
      if (!has(written, field)) enlarge(rooms, field, Room::batch);
    }
    for (const Field field : stage.writes) enlarge(rooms, field, Room::tile);
    written = std::move(written) + stage.writes;
  }
}

std::vector<Field> read_by_census(const Model& model) {
  std::vector<Field> fields{model.means, model.truth->field()};
  if (model.judge->by() != Judge::By::nobody) fields.push_back(model.standings);
  for (const Measure& measure : model.registry.measures) fields.push_back(measure.field);
  if (!model.swaying.empty()) fields.push_back(model.swayed);
  return fields;
}

}  // namespace

std::span<const Pass> opening_of(const Passes& step) {
  const bool has_one = !step.empty() && step[0].order == Stage::Order::once_a_step;
  return std::span(step).first(has_one ? 1 : 0);
}

Stages needed_stages(const Stages& stages, std::vector<Field> wanted) {
  Stages needed;
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    if (!stage->writes.empty() && !overlap(stage->writes, wanted)) continue;
    wanted = std::move(wanted) + stage->reads + stage->hears;
    needed.push_back(*stage);
  }
  std::ranges::reverse(needed);
  return needed;
}

Plan::Plan(const Layout& layout, const std::vector<Field>& recorded, const Stages& closing) {
  const Model& model = layout.model();
  fields = model.registry.fields;
  const ShortCuts short_cuts(layout, fields);
  const std::vector<Field> saved = model.registry.saved_fields();
  const std::vector<Field> reviewed = read_by(model.review) + read_by_census(model);
  // Any step may be the last of a replicate that can stop.
  const std::vector<Field> always = model.stop->is_tested() ? saved + reviewed : saved;
  Stages all = model.step;
  all.insert(all.end(), closing.begin(), closing.end());
  Stages quiet = needed_stages(all, always), full = needed_stages(all, saved + reviewed + recorded);
  std::vector<Field> unsaved = read_by(full) + reviewed + recorded;
  std::erase_if(unsaved, [&](Field field) { return has(saved, field); });
  const std::vector<Field> read_in_steps = read_by(quiet);
  const auto can_wait = [&](const Stage& stage) {
    return stage.can_wait && !overlap(stage.writes, read_in_steps);
  };
  has_waiting_stages = !model.stop->is_tested() && std::erase_if(quiet, can_wait) > 0;
  if (full.size() > quiet.size()) {
    recorded_step = into_passes(short_cuts.apply(std::move(full), saved + reviewed + recorded));
  }
  step = into_passes(short_cuts.apply(std::move(quiet), always + recorded));
  start = into_passes(model.start);
  restart = into_passes(needed_stages(model.start, unsaved));
  start_memories = into_passes(model.start_memories);
  review = into_passes(model.review);
  swaying = into_passes(model.swaying);
  if (!model.stop->is_tested()) bridge = bridge_between(step, short_cuts);

  rooms.assign(fields.size(), Room::none);
  for (const Field field : saved + recorded + read_by_census(model))
    enlarge(rooms, field, Room::batch);
  for (const Passes* passes : {&start, &start_memories, &step, &recorded_step, &review, &swaying}) {
    for (const Pass& pass : *passes) make_room(rooms, pass);
  }
}

std::string describe(const Passes& passes) {
  std::string text;
  for (const Pass& pass : passes) {
    const char* separator = text.empty() ? "" : " | ";
    for (const Stage& stage : pass.stages) text += std::exchange(separator, ", ") + stage.name;
  }
  return text;
}

}  // namespace credence

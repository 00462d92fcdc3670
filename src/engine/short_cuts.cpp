#include "engine/short_cuts.hpp"

#include <algorithm>

#include "engine/state.hpp"
#include "model/promises.hpp"
#include "model/worlds/bandit.hpp"

namespace credence {
namespace {

/// Stages that follow each other under these names. Empty if there are none.
std::span<Stage> find_run(Stages& stages, std::initializer_list<std::string_view> names) {
  const auto is_called = [](const Stage& stage, std::string_view name) {
    return stage.name == name;
  };
  const auto first =
      std::search(stages.begin(), stages.end(), names.begin(), names.end(), is_called);
  return {first, first == stages.end() ? 0 : names.size()};
}

/// Puts one stage in place of a run of them, whose fields it reads and writes.
void fuse(Stages& stages, std::span<Stage> run, Stage fused) {
  for (const Stage& stage : run) {
    for (const Field field : stage.reads) {
      if (std::ranges::count(fused.writes, field) == 0) fused.reads.push_back(field);
    }
    fused.writes = std::move(fused.writes) + stage.writes;
  }
  const auto first = stages.begin() + (run.data() - stages.data());
  *first = std::move(fused);
  stages.erase(first + 1, first + std::ptrdiff_t(run.size()));
}

std::ptrdiff_t count_readers(const Stages& stages, Field field) {
  return std::ranges::count_if(
      stages, [=](const Stage& stage) { return std::ranges::count(stage.reads, field) > 0; });
}

// Positive where the second arm's mean is the higher, without a division. Returns false if some
// agent's are so close that they may tie.
bool find_leads(const Agents& agents, double* leads) {
  const Columns a = agents.arm(0).belief(), b = agents.arm(1).belief();
  return !vectorize_any(agents.size(), [=](std::size_t i) {
    const double lead = b[0][i] * a[1][i] - a[0][i] * b[1][i];
    const double doubt = 2 * math::tie * ((a[0][i] + a[1][i]) * (b[0][i] + b[1][i]));
    leads[i] = lead;
    return !(std::abs(lead) > doubt);
  });
}

bool all_choose_between_two_alike(const Bandit& bandit, const Agents& agents) {
  return bandit.arms() == 2 && bandit.known == -infinity && bandit.sampler().is_uniform(agents) &&
         is_uniform(agents, bandit.size);
}

void draw_by_leads(const Bandit& bandit, const Agents& agents, const double* leads, Field packed) {
  const Columns by_arm{agents[packed].data, agents[packed].stride, 2};
  bandit.sampler().draw_either(agents, leads, PackedEvidence::pack(0, *agents[bandit.size]),
                               by_arm);
}

}  // namespace

ShortCuts::ShortCuts(const Layout& layout, std::vector<FieldSpec>& fields)
    : layout_(layout), model_(layout.model()), packed_{fields.size()} {
  fields.push_back({.name = "packed evidence", .by_arm = true});
}

Stages ShortCuts::apply(Stages stages, const std::vector<Field>& wanted) const {
  if (can_pack_evidence()) {
    pack_evidence(stages);
    draw_packed(stages);
    choose_between_two(stages, wanted);
  }
  learn_and_tell(stages);
  absorb_once(stages);
  return stages;
}

bool ShortCuts::can_pack_evidence() const {
  const auto fits = [&](const Replicate& one) {
    const double most_flips = one.model->registry[one.model->world->size].high;
    return most_flips * one.shard->network().agents() < PackedEvidence::limit;
  };
  return promised<AddsEvidence>(*model_.rule) && promised<FlipsCoins>(*model_.world) &&
         std::ranges::all_of(layout_.replicates(), fits);
}

// Heads and flips travel in one number.
void ShortCuts::pack_evidence(Stages& stages) const {
  const std::span<Stage> sending = find_run(stages, {"send evidence"});
  const std::span<Stage> absorbing = find_run(stages, {"absorb"});
  if (sending.empty() || absorbing.empty() || model_.pooling->weighing) return;
  Stage &send = sending[0], &absorb = absorbing[0];
  send.name = "pack evidence";
  send.writes = absorb.hears = {packed_};
  send.run = [packed = packed_](const Agents& agents) {
    agents.each([seen = agents.evidence(), both = agents[packed][0]](std::size_t i) {
      both[i] = PackedEvidence::pack(seen.total[i], seen.size[i]);
    });
  };
  absorb.name = "absorb packed";
  absorb.run = [packed = packed_](const Agents& agents) {
    FamilyKernels::of(agents).learn_packed(agents, {Inbox(agents, packed).sum()[0]});
  };
}

// A bandit's counts go straight into the messages.
void ShortCuts::draw_packed(Stages& stages) const {
  const auto* bandit = dynamic_cast<const Bandit*>(model_.world.get());
  const std::span<Stage> run = find_run(stages, {"observe", "pack evidence"});
  if (!bandit || run.empty() || count_readers(stages, model_.observation->evidence) > 1) return;
  const auto draw = [bandit, choices = model_.choices, packed = packed_](const Agents& agents) {
    const double *chosen = agents[choices][0], *flips = agents[bandit->size];
    if (all_choose_between_two_alike(*bandit, agents)) {
      double* leads = agents.scratch()[0];
      agents.each([=](std::size_t i) { leads[i] = chosen[i] - 0.5; });
      return draw_by_leads(*bandit, agents, leads, packed);
    }
    const double* heads = bandit->sampler().draw(agents, chosen);
    for (std::size_t a = 0; a < bandit->arms(); ++a) {
      agents.each([=, arm = double(a), both = agents.arm(a)[packed][0]](std::size_t i) {
        both[i] = math::only_if(chosen[i] == arm, PackedEvidence::pack(heads[i], flips[i]));
      });
    }
  };
  fuse(stages, run, {.name = "draw packed", .run = draw});
}

// The classic bandit has two arms and Beta beliefs, and needs no column of choices.
void ShortCuts::choose_between_two(Stages& stages, const std::vector<Field>& wanted) const {
  const std::span<Stage> run = find_run(stages, {"choose", "draw packed"});
  if (run.empty()) return;
  const auto& bandit = dynamic_cast<const Bandit&>(*model_.world);
  const bool is_classic = bandit.arms() == 2 && bandit.known == -infinity &&
                          !model_.family->is_grid() && promised<Greedy>(*model_.choice);
  const bool choices_matter = model_.choice->hears_sources ||
                              count_readers(stages, model_.choices) > 1 ||
                              std::ranges::count(wanted, model_.choices) > 0;
  if (!is_classic || choices_matter) return;
  const auto draw = [&bandit, packed = packed_, choose = run[0].run,
                     draw_chosen = run[1].run](const Agents& agents) {
    double* leads = agents.scratch()[0];
    if (!all_choose_between_two_alike(bandit, agents) || !find_leads(agents, leads)) {
      choose(agents);
      return draw_chosen(agents);
    }
    draw_by_leads(bandit, agents, leads, packed);
  };
  fuse(stages, run, {.name = "choose between two", .run = draw});
}

// In one loop, the rest hides behind the division.
void ShortCuts::learn_and_tell(Stages& stages) const {
  const std::span<Stage> run = find_run(stages, {"learn", "send means"});
  if (run.empty()) return;
  const auto tell = [messages = model_.pooling->messages](const Agents& agents) {
    FamilyKernels::of(agents).learn_and_tell(agents, agents.evidence(), agents[messages][0]);
  };
  fuse(stages, run, {.name = "learn and tell", .by_arm = true, .run = tell});
}

// On a complete network an impartial rule gives all agents of a replicate the same belief.
void ShortCuts::absorb_once(Stages& stages) const {
  const std::span<Stage> run = find_run(stages, {"absorb"});
  const bool all_hear_alike =
      layout_.is_complete() && layout_.weighs_equally() && !layout_.has_deaf();
  if (run.empty() || !all_hear_alike || !promised<Impartial>(*model_.rule)) return;
  Stage& stage = run[0];
  stage.name = "absorb once";
  stage.by_arm = false;
  stage.run = [absorb = stage.run, state = stage.writes, arms = model_.world->arms(),
               width = layout_.sum_lanes()](const Agents& agents) {
    Storage& storage = Storage::of(agents);
    const bool is_first = Storage::first_of(agents) == 0;
    for (std::size_t arm = 0; is_first && arm < arms; ++arm) absorb({storage, 0, width, arm});
    State::of(agents).copy_first_row(agents, state);
  };
}

// The pooled means wait until the agents have experimented, and are adopted as they learn.
void ShortCuts::apply_across_steps(Stages& stages) const {
  const std::span<Stage> run =
      model_.forgetting
          ? find_run(stages, {"adopt means", "next step", "forget", "observe", "learn and tell"})
          : find_run(stages, {"adopt means", "next step", "observe", "learn and tell"});
  if (run.empty() || !promised<Passive>(*model_.world)) return;
  std::stable_partition(run.begin(), run.end(), [](const Stage& stage) {
    return stage.name == "next step" || stage.name == "observe";
  });
  const auto tell = [&model = model_](const Agents& agents) {
    const Pooling& pooling = *model.pooling;
    const FamilyKernels& family = FamilyKernels::of(agents);
    const NewMeans means{agents[pooling.new_means][0],
                         model.anchor ? nullptr : pooling.hearing(agents)};
    double* told = agents[pooling.messages][0];
    if (!model.forgetting)
      return family.adopt_learn_and_tell(agents, means, agents.evidence(), told);
    family.adopt_forget_learn_and_tell(agents, means, model.forgetting->of(agents),
                                       agents.evidence(), told);
  };
  fuse(stages, run.subspan(2), {.name = "adopt, learn and tell", .run = tell});
}

}  // namespace credence

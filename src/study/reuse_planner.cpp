#include "study/reuse_planner.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "engine/census.hpp"
#include "study/version1_work.hpp"

namespace credence {
namespace {

/// The old condition that a new one continues.
struct Counterpart {
  std::uint64_t condition = 0;
  bool branches = false;      // the new one has an event after the old end
  std::string obstacle = {};  // why there is none
};

/// What the old work has of one replicate.
struct OldReplicate {
  enum class Is { unstarted, suspended, finished, failed };

  Is is = Is::unstarted;
  std::uint64_t step = 0;
  std::uint64_t state_offset = 0, state_size = 0;
};

class ReusePlanner {
 public:
  ReusePlanner(Study& study, OldResult& old, const Progress& left)
      : study_(study),
        plan_(study.plan()),
        old_(old),
        first_gap_(old.first_gap(plan_.schedule)),
        changes_(describe_changes(Provenance::of(old.file()), study.provenance(), is_about_extent)),
        program_(old.file().text("version")) {
    if (old.file().has_attribute("fingerprints")) {
      const auto fingerprints = Fingerprint::from_lines(old.file().text("fingerprints"));
      for (std::uint64_t c = 0; c < fingerprints.size(); ++c)
        by_fingerprint_.emplace(fingerprints[c], c);
    }
    for (const ReplicateRange& range : left.unstarted)
      unstarted_.emplace(range.condition, range.replicates);
    for (const Suspended& one : left.suspended) suspended_.emplace(one.condition, one);
  }

  void add_condition(std::uint64_t condition) {
    Counterpart old = counterpart_of(condition);
    if (old.obstacle.empty()) old.obstacle = missing_figure(condition);
    if (!old.obstacle.empty()) return compute({condition, {0, plan_.replicates}}, old.obstacle);
    const std::vector<OldReplicate> replicates = replicates_of(old.condition);
    const std::string unrecorded = missing_record(condition, old.condition);
    for (std::uint64_t number = 0; number < replicates.size(); ++number) {
      const OldReplicate& one = replicates[number];
      std::string obstacle = obstacle_to(one, old.branches);
      if (obstacle.empty() && number < plan_.trajectories) {
        obstacle = number < old_.trajectories() ? unrecorded : "the agents were not recorded";
      }
      obstacle.empty() ? carry(condition, old, number, one)
                       : compute({condition, {number, number + 1}}, obstacle);
    }
    compute({condition, {replicates.size(), plan_.replicates}}, "there were fewer replicates");
  }

  ReusePlan finish(const std::string& name) && {
    const std::uint64_t all = plan_.replicates * plan_.conditions.size();
    const std::vector<Suspended>& partial = made_.progress.suspended;
    std::string reused = fmt::format("from {}, reusing {} of {}", name, fmt::group_digits(whole_),
                                     counted(all, "replicate"));
    if (!partial.empty()) {
      const auto [least, most] = std::ranges::minmax(partial, {}, &Suspended::step);
      reused += fmt::format(
          " whole, and the first {}{} of {}",
          least.step < most.step ? fmt::format("{} to ", fmt::group_digits(least.step)) : "",
          counted(most.step, "step"), fmt::group_digits(partial.size()));
    }
    made_.notes = {reused};
    for (const auto& [obstacle, count] : obstacles_) {
      made_.notes.push_back(
          fmt::format("computing {} afresh: {}", counted(count, "replicate"), obstacle));
    }
    return std::move(made_);
  }

 private:
  Counterpart counterpart_of(std::uint64_t condition) {
    if (!missing_in_all_.empty()) return {.obstacle = missing_in_all_};
    if (old_.version() == 1) {
      if (!changes_.empty()) return {.obstacle = changes_};
      return {.condition = condition, .obstacle = change_since_version_1(study_, condition, old_)};
    }
    if (program_ != CREDENCE_VERSION)
      return {.obstacle = "version " + program_ + " may give other numbers"};
    const Fingerprint& own = study_.fingerprint(condition);
    for (const std::uint64_t hash : {own.whole(), own.through(old_.schedule().steps)}) {
      const auto found = by_fingerprint_.find(hash);
      if (found != by_fingerprint_.end()) return {found->second, hash != own.whole()};
    }
    return {.obstacle = "the condition is new" + (changes_.empty() ? "" : " (" + changes_ + ')')};
  }

  std::vector<OldReplicate> replicates_of(std::uint64_t condition) {
    const Interval common{0, std::min(plan_.replicates, old_.replicates())};
    const auto last_steps = old_.numbers("last_step", condition, common);
    const auto failed = old_.numbers("failed", condition, common);
    const auto sizes = old_.numbers(ResultPlan::state_sizes, condition, common);
    std::vector<OldReplicate> replicates(common.size());
    for (std::uint64_t r = 0; r < common.last; ++r) {
      replicates[r] = {failed[r] != 0 ? OldReplicate::Is::failed : OldReplicate::Is::finished,
                       last_steps[r], sizes[r] > 0 ? old_.state_offset(condition, r) : 0, sizes[r]};
    }
    for (auto [range, end] = unstarted_.equal_range(condition); range != end; ++range) {
      for (std::uint64_t r = range->second.first; r < range->second.last; ++r)
        replicates.at(r) = {};
    }
    for (auto [entry, end] = suspended_.equal_range(condition); entry != end; ++entry) {
      // In version 1 an anchor's prior means followed the fields that are saved today.
      const Suspended& one = entry->second;
      const auto size =
          old_.version() == 1 ? std::uint64_t(study_.demand(condition).saved_values) : one.size;
      replicates.at(one.replicate) = {OldReplicate::Is::suspended, one.step, one.offset, size};
    }
    return replicates;
  }

  // What the old result cannot give of the datasets that every replicate writes to.
  std::string missing_series() {
    if (plan_.metrics && !old_.find("metrics/estimated")) return "output.metrics was false";
    for (const DatasetPlan& dataset : plan_.common_datasets()) {
      if (!can_be_carried(dataset, plan_, 0)) return dataset.path + " cannot be carried over";
      if (!may_be_blank(dataset, plan_) && !old_.find(dataset.path))
        return dataset.path + " was not recorded";
    }
    return {};
  }

  // Figures that the old result lacks are left blank, which is right only where they do not apply.
  std::string missing_figure(std::uint64_t index) {
    std::vector<std::string> absent;
    for (const FigurePlan& figure : plan_.figures) {
      if (figure.name != ResultPlan::moving_truth && !old_.find(figure.name))
        absent.push_back(figure.name);
    }
    if (absent.empty()) return {};
    BatchResources resources;
    for (const Figure& own : figures_of(study_.make_condition(index, resources)->model)) {
      if (std::ranges::count(absent, own.name) > 0) return own.name + " was not recorded";
    }
    return {};
  }

  // What the old result lacks about the agents and the network of its trajectories.
  std::string missing_record(std::uint64_t condition, std::uint64_t old_condition) {
    const std::size_t prefix = ResultPlan::agents_path(condition, "").size();
    for (const DatasetPlan& dataset : plan_.agent_datasets(condition)) {
      const std::string name = dataset.path.substr(prefix);
      if (is_written_anew(dataset.dimensions, plan_.conditions[condition])) continue;
      if (!can_be_carried(dataset, plan_, condition)) return name + " cannot be carried over";
      if (old_.find(ResultPlan::agents_path(old_condition, name))) continue;
      return dataset.dimensions[0] == Dimension::edge
                 ? "the edges were not recorded"
                 : "the variable " + name + " was not recorded";
    }
    return {};
  }

  // Whether it ended as it would in the new run. At the old limit, that may have been by a stop.
  bool is_whole(const OldReplicate& one, bool branches) const {
    const std::uint64_t steps = plan_.schedule.steps, old_steps = old_.schedule().steps;
    if (one.is != OldReplicate::Is::finished || one.step > steps || branches) return false;
    return one.step < old_steps || steps == old_steps;
  }

  std::string obstacle_to(const OldReplicate& one, bool branches) const {
    if (one.is == OldReplicate::Is::unstarted) return "no step had been taken";
    if (one.is == OldReplicate::Is::failed) return "what failed is tried again";
    if (one.step > plan_.schedule.steps) return "the old run went past the new last step";
    if (one.step >= first_gap_) return unrecorded_step_;
    const bool is_at_limit = one.step == old_.schedule().steps;
    if (is_whole(one, branches)) {
      const bool lacks_state = plan_.keeps_states && is_at_limit && !has_states_;
      return lacks_state ? "output.state was false, so the last states are not known" : "";
    }
    if (one.state_size > 0 && one.step < plan_.schedule.steps) return {};
    if (is_at_limit && !has_states_)
      return "output.state was false, so there is no state to go on from";
    return branches ? "nothing stops before an event" : "a stop fell on the old last step";
  }

  void carry(std::uint64_t condition, const Counterpart& old, std::uint64_t number,
             const OldReplicate& one) {
    const bool whole = is_whole(one, old.branches);
    const std::uint64_t step = whole ? plan_.schedule.steps : one.step;
    whole_ += whole ? 1 : 0;
    if (!whole)
      made_.progress.suspended.push_back(
          {condition, number, step, one.state_offset, one.state_size});
    Carried* last = made_.carried.empty() ? nullptr : &made_.carried.back();
    if (last && last->condition == condition && last->replicates.last == number &&
        last->step == step) {
      ++last->replicates.last;
    } else {
      made_.carried.push_back({condition, old.condition, {number, number + 1}, step});
    }
  }

  void compute(const ReplicateRange& range, const std::string& obstacle) {
    if (range.replicates.size() == 0) return;
    append(made_.progress.unstarted, range);
    obstacles_[obstacle] += range.replicates.size();
  }

  Study& study_;
  const ResultPlan& plan_;
  OldResult& old_;
  std::uint64_t first_gap_;
  std::string unrecorded_step_ =
      fmt::format("step {} was not recorded, since output.every is now {}; set it to {} as before",
                  first_gap_, plan_.schedule.every, old_.schedule().every);
  std::string missing_in_all_ = missing_series();
  std::string changes_, program_;
  bool has_states_ = old_.find(ResultPlan::state_sizes) != nullptr;
  std::unordered_map<std::uint64_t, std::uint64_t> by_fingerprint_;  // the old conditions
  std::multimap<std::uint64_t, Interval> unstarted_;                 // by old condition
  std::multimap<std::uint64_t, Suspended> suspended_;
  ReusePlan made_;
  std::uint64_t whole_ = 0;
  std::map<std::string, std::uint64_t> obstacles_;  // how many replicates each stands against
};

}  // namespace

ReusePlan plan_reuse(Study& study, OldResult& old, const Progress& left, const std::string& name) {
  ReusePlanner planner(study, old, left);
  for (std::size_t c = 0; c < study.plan().conditions.size(); ++c) planner.add_condition(c);
  return std::move(planner).finish(name);
}

}  // namespace credence

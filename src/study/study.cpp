#include "study/study.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <credence/errors.hpp>

#include "core/instruction_set.hpp"
#include "core/text.hpp"
#include "settings/toml.hpp"
#include "store/checksum.hpp"

namespace credence {
namespace {

constexpr double most_runs = 1e9;  // conditions × replicates

RunFile read_run_file(const RunOptions& options, const Ranks& ranks) {
  std::string text;
  ranks.on_root([&] { text = read_settings_text(options.run_file); });
  ranks.broadcast(text);
  const std::string name = options.run_file.string();
  return {parse_toml(text, name, options.run_file.parent_path()), name, options.assignments};
}

void say_nothing(const std::string& /*note*/) {}

void refuse_to_split(const Condition& condition, const Demand& demand, Settings& settings,
                     const RunOptions& options) {
  if (!demand.sequential || (options.split != RunOptions::Split::network && demand.has_whole))
    return;
  for (const Setting* setting : settings.under("")) {  // an event may have it
    if (!demand.in_pairs || !setting->key.ends_with("social.schedule")) continue;
    if (setting->choice({"together", "pairs"}) == "together") continue;
    setting->fail(R"(is "pairs", whose meetings follow one another, so the network cannot be )"
                  "split; use --split replicates");
  }
  for (const Event& event : condition.events) {
    const Model& later = condition.phases[condition.phase_at(event.step)].model;
    if (condition.model.is_sequential() || !later.is_sequential()) continue;
    settings.get(event.prefix() + "step")
        .fail(
            "begins steps that take agents one after another, so the network cannot be split; use "
            R"(--split replicates, or set choice.order or social.order to "simultaneous" there)");
  }
  if (settings.asked().contains("choice.order")) {
    const Setting& order = settings.get("choice.order", "sequential");
    if (order.choice({"sequential", "simultaneous"}) == "sequential") {
      order.fail(R"(is "sequential", so the network cannot be split; use --split replicates, or )"
                 R"(choice.order = "simultaneous")");
    }
  }
  settings.get("social.rule", "average")
      .fail(
          "updates agents one after another, so its network cannot be split; use --split "
          "replicates, or social.order = \"simultaneous\"");
}

// Only records of contacts can make conditions differ in their steps.
void refuse_other_length(const Design& own, const Design& first, Settings& settings) {
  if (own.schedule.steps == first.schedule.steps) return;
  settings.get("steps", std::int64_t(own.schedule.steps))
      .fail(fmt::format("must be given, since with network.time it would be {} here and {} in "
                        "condition 0; give at "
                        "most the length of the shortest record, or set network.repeat = true",
                        own.schedule.steps, first.schedule.steps));
}

// In a sweep, an error that `check` finds says which condition has it.
void in_condition(const RunFile& file, std::size_t index, const std::function<void()>& check) {
  try {
    check();
  } catch (const InputError& error) {
    if (file.axes().empty()) throw;
    throw InputError(
        fmt::format("{} (in condition {}: {})", error.what(), index, file.label(index)));
  }
}

}  // namespace

Study::Study(const RunOptions& options, const Ranks& ranks)
    : ranks_(ranks),
      file_(read_run_file(options, ranks)),
      notes_(ranks.is_root() ? options.note : say_nothing) {
  inputs_.networks.ranks = ranks;
  inputs_.networks.note = [this](const std::string& note) { notes_.add_about_file(note); };
  inputs_.allow_parts = options.split != RunOptions::Split::replicates &&
                        options.partition != RunOptions::Partition::metis;
  ResultPlanner planner = check_conditions(options);
  if (file_.conditions() != demands_.size()) planner = check_conditions(options);  // an axis went
  plan_ = std::move(planner).finish(file_, design());
  choose_strategies(options);
  std::vector<std::uint64_t> rooms(plan_.keeps_states ? demands_.size() : 0);
  for (std::size_t c = 0; c < rooms.size(); ++c) rooms[c] = std::uint64_t(demand(c).saved_values);
  set_state_rooms(rooms);
  for (const auto& entry : std::exchange(connected_sources_, {})) {
    const ConnectedSource& connected = entry.second;
    in_condition(file_, connected.condition, [&] { connected.source->check_draws(); });
  }
  add_provenance(options);
}

ResultPlanner Study::check_conditions(const RunOptions& options) {
  ResultPlanner planner;
  demands_.clear();
  kinds_.clear();
  fingerprints_.clear();
  inputs_.conditions = file_.conditions();
  const auto read = [&](Settings& settings) {
    in_condition(file_, demands_.size(), [&] { check_condition(settings, options, planner); });
    if (double(design().replicates) * double(file_.conditions()) > most_runs) {
      settings.get("replicates").fail("times the number of conditions must not exceed 1e9");
    }
  };
  const auto probe = [&](Settings& settings) {
    Inputs quiet = inputs_;
    quiet.networks.note = say_nothing;
    BatchResources resources;
    Condition(settings, quiet, resources).plan(settings);
  };
  file_.check(read, probe, [&](const std::string& note) { notes_.add(note); });
  return planner;
}

void Study::check_condition(Settings& settings, const RunOptions& options, ResultPlanner& planner) {
  BatchResources resources;
  const Condition condition(settings, inputs_, resources);
  const std::size_t index = demands_.size();
  if (index == 0) design_ = std::make_unique<Design>(condition.design);
  refuse_other_length(condition.design, design(), settings);
  Demand& demand = demands_.emplace_back(condition, planner.add(condition, settings));
  refuse_to_split(condition, demand, settings, options);
  const std::string kind = kind_of(condition, demand);
  demand.kind = kind.empty() ? index : kinds_.try_emplace(kind, index).first->second;
  add_notes(condition, settings);
  const bool may_be_connected =
      settings.get("network.connected", false).flag() || condition.changes_network();
  for (const Phase& phase : condition.phases) {
    if (may_be_connected)
      connected_sources_.emplace(phase.source->identity(), ConnectedSource{phase.source, index});
  }
  fingerprints_.emplace_back(settings, condition.phases, [&](const Setting& name) {
    return contents_of(name.text(), name.file());
  });
}

const std::string& Study::contents_of(const std::string& name, const std::filesystem::path& path) {
  if (!contents_.contains(name)) contents_.emplace(name, describe_contents(path, ranks_));
  return contents_.at(name);
}

void Study::add_notes(const Condition& condition, Settings& settings) {
  for (const Phase& phase : condition.phases) {
    for (const std::string& note : phase.model.notes) notes_.add(note);
  }
  if (demands_.size() == 1 && design().trajectories == 0 && !settings.peek("output.trajectories")) {
    notes_.add(fmt::format(
        "no agents are recorded in a sweep of over {}; output.trajectories = 1 records them",
        counted(Design::most_conditions_with_trajectories, "condition")));
  }
}

void Study::choose_strategies(const RunOptions& options) {
  const Machine machine(ranks_);
  std::vector<double> costs, of_kind(demands_.size());
  for (const Demand& demand : demands_) {
    costs.push_back(demand.seconds_per_step);
    ++of_kind[demand.kind];
  }
  std::ranges::sort(costs);
  for (const Demand& demand : demands_) {
    const auto alike = costs.end() - std::ranges::lower_bound(costs, demand.seconds_per_step / 3);
    const double rivals = double(alike) * double(design().replicates);
    const Strategy& strategy =
        strategies_.emplace_back(demand, design(), rivals, of_kind[demand.kind], machine, options);
    if (strategy.memory <= machine.memory_per_rank) continue;
    throw InputError(
        fmt::format("this run needs about {} of memory on each of {}, and each has {}; use more "
                    "hosts, or lower "
                    "network.agents, network.degree, belief.hypotheses or output.variables",
                    format_bytes(strategy.memory), counted(machine.ranks, "rank"),
                    format_bytes(machine.memory_per_rank)));
  }
}

void Study::add_provenance(const RunOptions& options) {
  for (const auto& [name, path] : file_.design_files()) contents_of(name, path);
  provenance_ = Provenance::of(file_, contents_);
  plan_.attributes.insert(plan_.attributes.end(),
                          {{"settings", provenance_.settings},
                           {"stated", provenance_.stated},
                           {"inputs", provenance_.inputs},
                           {"fingerprints", Fingerprint::as_lines(fingerprints_)},
                           {"notes", fmt::to_string(fmt::join(notes_.all(), "\n"))},
                           {"version", CREDENCE_VERSION},
                           {"command", options.command},
                           {"instruction_set", instruction_set()},
                           {"started", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))}});
}

void Study::set_edges(std::size_t condition, std::span<const std::uint64_t> edges,
                      std::span<const std::uint64_t> arrows) {
  ConditionPlan& plan = plan_.conditions[condition];
  plan.edge_starts.assign(edges.empty() ? 0 : 1, 0);
  for (const std::uint64_t count : edges)
    plan.edge_starts.push_back(plan.edge_starts.back() + count);
  if (!plan.rewires || edges.empty()) return;
  plan.last_edge_starts = {0};
  for (std::uint64_t t = 0; t < plan_.trajectories; ++t)
    plan.last_edge_starts.push_back(plan.last_edge_starts.back() + arrows[plan.redraws ? t : 0]);
}

void Study::set_state_rooms(std::span<const std::uint64_t> rooms) {
  std::uint64_t start = 0;
  for (std::size_t c = 0; c < rooms.size(); ++c) {
    plan_.conditions[c].state_start = std::exchange(start, start + plan_.replicates * rooms[c]);
    plan_.conditions[c].state_room = rooms[c];
  }
}

std::shared_ptr<const Condition> Study::make_condition(std::size_t index,
                                                       BatchResources& resources) {
  Settings settings = file_.settings(index);
  return std::make_shared<const Condition>(settings, inputs_, resources);
}

double Study::checkpoint_bytes() const {
  double largest = 0;
  for (std::size_t c = 0; c < demands_.size(); ++c) {
    const double at_once = strategy(c).split ? 1 : double(strategy(c).batch) * ranks_.size();
    const double in_study = double(plan_.replicates) * double(demands_.size());
    largest = std::max(largest, 8 * demand(c).saved_values * std::min(at_once, in_study));
  }
  return largest;
}

std::string describe(const Study& study, bool at_length) {
  const ResultPlan& plan = study.plan();
  const RunFile& file = study.file();
  std::string text;
  double memory = 0;
  for (std::size_t c = 0; c < plan.conditions.size(); ++c) {
    memory = std::max(memory, study.strategy(c).memory);
    if (!at_length) continue;
    text += fmt::format(
        "condition {}: {}{}{}, {}\n", c, file.label(c), file.axes().empty() ? "" : "; ",
        counted(std::uint64_t(study.demand(c).agents), "agent"),
        study.strategy(c).split ? "split over the ranks" : "whole replicates on each rank");
  }
  return text + fmt::format("{} × {} × {} on {} ({}); memory about {} a rank, file size about {}",
                            counted(plan.conditions.size(), "condition"),
                            counted(plan.replicates, "replicate"),
                            counted(plan.schedule.steps, "step"),
                            counted(study.ranks().size(), "rank"), instruction_set(),
                            format_bytes(memory), format_bytes(plan.bytes()));
}

}  // namespace credence

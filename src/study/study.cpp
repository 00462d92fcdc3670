#include "study/study.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <credence/errors.hpp>

#include "core/instruction_set.hpp"
#include "core/text.hpp"
#include "engine/batch.hpp"
#include "settings/toml.hpp"
#include "store/checksum.hpp"
#include "study/network_record.hpp"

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

// A sweep may read hundreds of networks, and a line on each would bury the rest.
RunFile::Note first_few(const RunFile::Note& note) {
  constexpr int most = 8;
  return [note, count = 0](const std::string& text) mutable {
    if (++count <= most) note(text);
    if (count == most + 1) note("and more networks; `credence network` describes any of them");
  };
}

}  // namespace

Study::Study(const RunOptions& options, const Ranks& ranks)
    : ranks_(ranks), file_(read_run_file(options, ranks)) {
  inputs_.networks.ranks = ranks;
  if (ranks.is_root()) inputs_.networks.note = first_few(options.note);
  inputs_.allow_parts = options.split != RunOptions::Split::replicates &&
                        options.partition != RunOptions::Partition::metis;
  check_conditions(options);
  choose_strategies(options);
  plan_result(options);
}

void Study::check_conditions(const RunOptions& options) {
  const std::size_t conditions = file_.conditions();
  const auto read = [&](Settings& settings) { add_condition(settings, options); };
  const auto probe = [&](Settings& settings) {
    Inputs quiet = inputs_;
    quiet.networks.note = [](const std::string&) {};
    Condition(settings, quiet).plan(settings);
    inputs_.networks.files = quiet.networks.files;
  };
  file_.check(read, probe, [&](const std::string& note) {
    if (ranks_.is_root()) options.note(note);
  });
  if (file_.conditions() != conditions) {  // an axis was dropped
    demands_.clear();
    plan_.conditions.clear();
    return check_conditions(options);
  }
  for (const std::string& name : design_->variables) {
    const auto has_it = [&](const ConditionPlan& plan) {
      return std::ranges::count(plan.variables, name, &VariablePlan::name) > 0;
    };
    if (std::ranges::any_of(plan_.conditions, has_it)) continue;
    file_.settings(0)
        .get("output.variables")
        .fail(fmt::format("lists \"{}\", which these worlds and beliefs do not have; there are {}",
                          name, fmt::join(recordable_variables(condition(0).model), ", ")));
  }
}

void Study::add_condition(Settings& settings, const RunOptions& options) {
  const std::size_t index = demands_.size();
  try {
    const Condition condition(settings, inputs_);
    design_ = condition.design;
    plan_.conditions.push_back(condition.plan(settings));
    demands_.emplace_back(condition, plan_.conditions.back());
    if (demands_.back().sequential &&
        (options.split == RunOptions::Split::network || !demands_.back().has_whole)) {
      settings.get("social.rule")
          .fail(
              "updates agents one after another, so its network cannot be split; use --split "
              "replicates, or social.order = \"simultaneous\"");
    }
  } catch (const InputError& error) {
    if (file_.axes().empty()) throw;
    throw InputError(
        fmt::format("{} (in condition {}: {})", error.what(), index, file_.label(index)));
  }
  if (double(design_->replicates) * double(file_.conditions()) > most_runs) {
    settings.get("replicates").fail("times the number of conditions must not exceed 1e9");
  }
  for (const char* key : {"network.file", "agents.file"}) {
    const Setting* name = settings.asked().contains(key) ? settings.peek(key) : nullptr;
    if (name) files_.emplace(name->text(), name->file());
  }
}

void Study::choose_strategies(const RunOptions& options) {
  const Machine machine(ranks_);
  std::vector<double> costs;
  for (const Demand& demand : demands_) costs.push_back(demand.seconds_per_step);
  std::ranges::sort(costs);
  for (const Demand& demand : demands_) {
    const auto alike = costs.end() - std::ranges::lower_bound(costs, demand.seconds_per_step / 3);
    const double rivals = double(alike) * double(design_->replicates);
    const Strategy& strategy = strategies_.emplace_back(demand, *design_, rivals, machine, options);
    if (strategy.memory <= machine.memory_per_rank) continue;
    throw InputError(
        fmt::format("this run needs about {} of memory on each of {}, and each has {}; use more "
                    "hosts, or lower "
                    "network.agents, network.degree, belief.hypotheses or output.variables",
                    format_bytes(strategy.memory), counted(machine.ranks, "rank"),
                    format_bytes(machine.memory_per_rank)));
  }
}

void Study::plan_result(const RunOptions& options) {
  settings_text_ = file_.filled_in();
  files_.merge(file_.design_files());
  for (const auto& [name, path] : files_) {
    inputs_text_ += fmt::format("{} {}\n", describe_contents(path, ranks_), name);
  }
  plan_.attributes = {{"settings", settings_text_},
                      {"inputs", inputs_text_},
                      {"version", CREDENCE_VERSION},
                      {"command", options.command},
                      {"instruction_set", instruction_set()},
                      {"started", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))}};
  plan_.replicates = design_->replicates;
  plan_.trajectories = design_->trajectories;
  plan_.schedule = design_->schedule;
  plan_.metrics = design_->metrics;
  plan_.columns = file_.columns();
  for (const auto& axis : file_.axes()) {
    if (!is_reserved_name(axis->name())) continue;
    axis->label(0).fail("is on an axis whose name the result needs for itself; rename the axis");
  }
  for (std::size_t c = 0; c < demands_.size(); ++c) {
    ConditionPlan& one = plan_.conditions[c];
    const double expected = std::min(demand(c).edges * double(stored_networks(c)), 0x1p63);
    if (stored_networks(c) > 0) one.edge_starts = {0, std::uint64_t(expected)};
    for (const std::string& group : one.groups) {
      if (std::ranges::count(plan_.groups, group) == 0) plan_.groups.push_back(group);
    }
  }
}

void Study::count_edges() {
  std::vector<std::uint64_t> counts;
  for (std::size_t c = 0; c < demands_.size(); ++c)
    counts.resize(counts.size() + stored_networks(c));
  // Ranks take turns, except on a split network, where each counts a share of the agents.
  const auto count = [&](bool split) {
    std::size_t n = 0;
    for (std::size_t c = 0; c < demands_.size(); ++c) {
      for (std::uint32_t r = 0; r < stored_networks(c); ++r, ++n) {
        if (strategy(c).split != split || (!split && int(n % ranks_.size()) != ranks_.rank()))
          continue;
        counts[n] = count_share_of_edges(network(c, r), team(c));
      }
    }
  };
  ranks_.agree([&] { count(false); });
  count(true);
  ranks_.reduce(Ranks::Op::sum, std::span(counts));
  auto next = counts.begin();
  for (std::size_t c = 0; c < demands_.size(); ++c) {
    std::vector<std::uint64_t>& starts = plan_.conditions[c].edge_starts;
    starts.assign(stored_networks(c) > 0 ? 1 : 0, 0);
    for (std::size_t r = 0; r < stored_networks(c); ++r) starts.push_back(starts.back() + *next++);
  }
}

std::size_t Study::stored_networks(std::size_t condition) const {
  if (!design_->edges) return 0;
  return std::min(plan_.trajectories, plan_.conditions[condition].redraws ? UINT64_MAX : 1);
}

const Condition& Study::condition(std::size_t index) {
  if (current_.index != index) {
    current_ = {};
    Settings settings = file_.settings(index);
    current_ = {index, std::make_unique<Condition>(settings, inputs_)};
  }
  return *current_.condition;
}

Network Study::network(std::size_t index, std::uint32_t replicate) {
  const NetworkSource& source = *condition(index).source;
  const auto make = [&] {
    return strategy(index).in_parts ? source.part(replicate, ranks_) : source.whole(replicate);
  };
  if (replicate > 0 && source.redraws()) {
    current_.first_network.reset();
    return make();
  }
  if (!current_.first_network) current_.first_network = make();
  return *current_.first_network;
}

Member Study::member(std::size_t index, std::uint32_t replicate) {
  const Model& model = condition(index).model;
  std::shared_ptr<const Shard> shard = current_.shared_shard;
  if (!shard) {
    // Rows in agent order for a sequential rule; by degree wherever that evens out the loops.
    const bool in_order = model.rule->sequential;
    shard = std::make_shared<Shard>(network(index, replicate),
                                    in_order ? PartitionMethod::block : strategy(index).partition,
                                    !in_order, team(index));
    if (!demand(index).redraws) current_.shared_shard = shard;
    if (strategy(index).split && !std::exchange(has_noted_halo_, true)) note_halo(model, *shard);
  }
  return {replicate, shard, model.groups.assign(shard->network(), replicate, team(index))};
}

// What a step costs in communication, which tells whether another partition would pay.
void Study::note_halo(const Model& model, const Shard& shard) const {
  const std::uint64_t bytes = sizeof(double) * model.rule->channels * model.world->arms;
  const std::uint64_t values = ranks_.sum(shard.halo().values()),
                      messages = ranks_.sum(shard.halo().messages());
  if (bytes == 0) return;
  inputs_.networks.note(fmt::format("the network is split; a step sends {} in {}",
                                    format_bytes(double(bytes * values)),
                                    counted(messages, "message")));
}

double Study::checkpoint_bytes() const {
  double largest = 0;
  for (std::size_t c = 0; c < demands_.size(); ++c) {
    const double at_once = strategy(c).split ? 1 : double(strategy(c).batch) * ranks_.size();
    const double in_study = double(plan_.replicates) * double(demands_.size());
    largest = std::max(largest, 8 * double(demand(c).state_values) * std::min(at_once, in_study));
  }
  return largest;
}

std::string Study::describe(bool at_length) const {
  std::string text;
  for (std::size_t c = 0; at_length && c < demands_.size(); ++c) {
    text += fmt::format(
        "condition {}: {}{}{}, {}\n", c, file_.label(c), file_.axes().empty() ? "" : "; ",
        counted(std::uint64_t(demand(c).agents), "agent"),
        strategy(c).split ? "split over the ranks" : "whole replicates on each rank");
  }
  const double memory = std::ranges::max(strategies_, {}, &Strategy::memory).memory;
  return text + fmt::format("{} × {} × {} on {} ({}); memory about {} a rank, file size about {}",
                            counted(demands_.size(), "condition"),
                            counted(plan_.replicates, "replicate"),
                            counted(plan_.schedule.steps, "step"), counted(ranks_.size(), "rank"),
                            instruction_set(), format_bytes(memory), format_bytes(plan_.bytes()));
}

}  // namespace credence

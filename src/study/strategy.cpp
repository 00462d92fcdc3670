#include "study/strategy.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <credence/errors.hpp>
#include <fstream>

#include "model/promises.hpp"
#include "network/contacts.hpp"

namespace credence {
namespace {

// Below this a halo exchange costs more than the step that it would share.
constexpr double least_seconds_worth_splitting = 50e-6;
// METIS takes as long as some thousands of steps, and gains a fraction of each.
constexpr std::uint64_t least_steps_worth_metis = 20'000;
constexpr double most_cells = 0x1p25;
// Larger networks fill the vectors on their own.
constexpr double most_agents_to_mix = 2048;
// Meetings jump about in memory, and several larger replicates would not stay in cache.
constexpr double most_agents_to_meet_in_lanes = 16384;

// Slurm and containers set their limits on the process's control group, or on one above it.
double control_group_limit() {
  double limit = infinity;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.rfind(':') + 1);;
         group = group.parent_path()) {
      std::ifstream file(root + group.string() +
                         (unified ? "/memory.max" : "/memory.limit_in_bytes"));
      if (double bytes = 0; file >> bytes) limit = std::min(limit, bytes);
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

// Enough replicates to fill vectors and tiles, and few enough to stay in cache. Those that stop go
// in larger batches, so that the last stragglers are a small part of the work.
std::size_t ideal_batch(const Demand& demand) {
  if (8 * demand.agents > most_cells || (demand.redraws && demand.agents > most_agents_to_mix))
    return 1;
  if (demand.in_pairs && demand.agents > most_agents_to_meet_in_lanes) return 1;
  const bool reads_at_random = demand.mixes_networks || demand.in_pairs;
  const std::size_t least = demand.agents <= 1024 && !reads_at_random ? 16 : 8;
  const double cells = demand.stops ? 16384 : demand.redraws ? 4096 : 2048;
  const std::size_t most = demand.stops ? 1024 : 128;
  return std::clamp(std::bit_floor(std::size_t(cells / demand.agents)), least, most);
}

double memory_of_batch(const Demand& demand, std::size_t batch) {
  const double lanes = batch == 1 ? 1 : std::ceil(double(batch) / 8) * 8;
  return (demand.network_bytes + demand.link_bytes) * (demand.mixes_networks ? lanes : 1) +
         demand.cell_bytes * lanes;
}

// A rule that must look at each message costs more than a sum, on a complete network too.
double link_nanoseconds(const Model& model, double agents, double arcs) {
  if (model.has_link_fields()) return arcs * 0.6;
  if (model.pairing) return agents * 2;
  if (!promised<Pairwise>(*model.rule)) return arcs * double(model.rule->channels) * 0.25;
  return (model.on_complete_network ? agents * agents : arcs) * 0.4;
}

// The columns that span the batch, besides the saved ones: weights, random bits, the census, two
// sets of messages, and room to save and record.
double working_columns(const Model& model, const ConditionPlan& plan) {
  double columns = 9 + 2 * double(model.columns_of(model.registry[model.pooling->messages]));
  for (const AgentValue& value : model.registry.parameters) columns += value.is_constant() ? 0 : 1;
  double widest = 0;
  for (const VariablePlan& variable : plan.variables) {
    const std::vector<std::uint64_t> shape = plan.shape_of(variable);
    widest = std::max(widest, std::reduce(shape.begin(), shape.end(), 1.0, std::multiplies{}));
  }
  return columns + 2 * widest + double(plan.views.size() + (plan.groups.empty() ? 0 : 2));
}

}  // namespace

Demand::Demand(const Phase& phase, const Design& design, const ConditionPlan& plan)
    : agents(phase.source->agents()),
      edges(phase.source->arcs() / (phase.source->directed() ? 1 : 2)),
      arcs(phase.source->is_complete() && !phase.model.has_link_fields() ? agents
                                                                         : phase.source->arcs()),
      redraws(phase.source->redraws()),
      sequential(phase.model.is_sequential()),
      in_pairs(phase.model.pairing.has_value()),
      stops(phase.model.stop->is_tested()),
      has_whole(phase.source->has_whole()),
      has_parts(phase.source->has_parts() && !design.metrics && !plan.rewires && agents > 1),
      mixes_networks(redraws || plan.rewires ||
                     (design.replicates < 4 && agents <= most_agents_to_mix)),
      saved_values(phase.model.saved_values(agents, phase.source->arcs())) {
  const Model& model = phase.model;
  saves_links = model.saved_values(0, 1) > model.saved_values(0, 0);
  const auto arms = double(model.world->arms());
  const ContactRecord* record = model.contacts;
  const double step_arcs = record ? double(record->arcs()) / double(record->steps()) : arcs;
  const double laying_out = record ? 10 * (agents + step_arcs) : 0;
  seconds_per_step = 1e-9 * (laying_out + saved_values * (model.family->is_grid() ? 2 : 0.7) +
                             arms * link_nanoseconds(model, agents, step_arcs));
  const double arc_bytes = phase.source->weighted() ? 12 : 4;
  network_bytes = 8 * agents + arc_bytes * arcs;
  if (record) network_bytes += (4 + arc_bytes) * double(record->arcs());
  link_bytes = 10 * agents + 1.1 * arc_bytes * (arcs + agents);
  cell_bytes = 8 * (saved_values + agents * working_columns(model, plan));
  if (model.link_failure) cell_bytes += 16 * (arcs + agents);  // fates and shares
  if (model.pairing) link_bytes += 16 * agents + 4 * arcs;     // the tables of partners
}

Demand::Demand(const Condition& condition, const ConditionPlan& plan)
    : Demand(condition.phases[0], condition.design, plan) {
  const auto steps = double(condition.design.schedule.steps);
  const bool changes_network = condition.changes_network();
  Demand before = *this;
  for (std::size_t p = 1; p < condition.phases.size(); ++p) {
    const Phase& phase = condition.phases[p];
    const Demand now(phase, condition.design, plan);
    redraws |= now.redraws;
    sequential |= now.sequential;
    in_pairs |= now.in_pairs;
    stops = now.stops;
    saves_links = now.saves_links;
    mixes_networks |= now.mixes_networks;
    arcs = std::max(arcs, now.arcs);
    saved_values = std::max(saved_values, now.saved_values);
    const double share_left = (steps + 1 - double(phase.first_step)) / steps;
    seconds_per_step += (now.seconds_per_step - before.seconds_per_step) * share_left;
    // Each network is kept for the next batch, and two batches are in memory at an event.
    if (changes_network) network_bytes += now.network_bytes;
    link_bytes = std::max(link_bytes, before.link_bytes + now.link_bytes);
    cell_bytes = std::max(cell_bytes, before.cell_bytes + now.cell_bytes);
    before = now;
  }
  has_parts &= !changes_network;
}

std::string kind_of(const Condition& condition, const Demand& demand) {
  if (2 * condition.design.replicates > ideal_batch(demand)) return {};
  std::string kind;
  for (const Phase& phase : condition.phases) {
    kind += std::to_string(phase.first_step) + '\n' + phase.model.shape;
    if (!demand.mixes_networks) kind += phase.source->identity();
  }
  return kind;
}

Machine::Machine(const Ranks& all) : ranks(all.size()) {
  const double physical = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const double share = std::min(physical, control_group_limit()) / all.on_this_host();
  memory_per_rank = all.reduce(Ranks::Op::min, std::min(share, double(address_space.rlim_cur)));
}

Strategy::Strategy(const Demand& demand, const Design& design, double rivals, double mates,
                   const Machine& machine, const RunOptions& options) {
  const double ranks = machine.ranks, each = std::ceil(rivals / ranks);
  const bool ranks_would_idle = each * ranks > 1.3 * rivals;
  const bool wanted = memory_of_batch(demand, 1) > machine.memory_per_rank ||
                      (ranks_would_idle && demand.seconds_per_step > least_seconds_worth_splitting);
  split = ranks > 1 &&
          (!demand.has_whole || options.split == RunOptions::Split::network ||
           (options.split == RunOptions::Split::automatic && wanted && !demand.sequential));
  if (options.partition == RunOptions::Partition::block) partition = PartitionMethod::block;
  if (!split) {
    batch = std::size_t(
        std::min({double(ideal_batch(demand)), each, mates * double(design.replicates)}));
    if (batch < 3 || memory_of_batch(demand, batch) > machine.memory_per_rank / 2) batch = 1;
    memory = memory_of_batch(demand, batch);
    return;
  }
  const bool metis_asked = options.partition == RunOptions::Partition::metis;
  in_parts = !demand.has_whole ||
             (demand.has_parts && !metis_asked && demand.network_bytes > whole_network_limit());
  if (metis_asked && in_parts) {
    throw InputError(
        "--partition metis needs the whole network on one rank, and this one is read in parts");
  }
  const bool metis_pays = options.partition == RunOptions::Partition::automatic &&
                          design.schedule.steps >= least_steps_worth_metis && demand.arcs < 5e7;
  if (metis_asked || (metis_pays && !demand.stops)) partition = PartitionMethod::metis;
  const double shared = memory_of_batch(demand, 1) - demand.network_bytes;
  memory = shared / ranks +
           (in_parts ? demand.network_bytes / ranks : demand.network_bytes + 12 * demand.agents);
}

}  // namespace credence

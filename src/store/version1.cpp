#include "store/version1.hpp"

#include <algorithm>

namespace credence {
namespace {

// Of a condition that stores `edges` in all.
Interval edges_of_version_1(const ConditionPlan& plan, std::uint64_t edges, std::uint64_t networks,
                            Interval replicates) {
  const Interval stored{std::min(replicates.first, networks), std::min(replicates.last, networks)};
  const std::vector<std::uint64_t>& starts = plan.edge_starts;
  if (starts.size() == networks + 1 && starts.back() == edges) {
    return {starts[stored.first], starts[stored.last]};
  }
  // Today's networks are others, which happens only to those that are all of one size.
  return {stored.first * (edges / networks), stored.last * (edges / networks)};
}

void add_agents_of_version_1(OldResult& old, const ResultPlan& plan, std::uint64_t condition,
                             Interval trajectories, Interval records,
                             std::vector<Region>& regions) {
  const h5::Group agents = old.file().group("agents/" + std::to_string(condition));
  const std::uint64_t networks = agents.has("edge_trajectory") ? old.trajectories() : 1;
  for (const std::string& name : agents.names()) {
    const h5::Dataset dataset = agents.dataset(name);
    h5::Box box = dataset.extent();
    if (dataset.bytes().size() == 0) continue;  // a constant
    if (box.size() > 1) {
      box[0] = trajectories;
      if (box.size() > 2) box[1] = records;
    } else if (std::set<std::string>{"source", "target", "weight", "edge_trajectory"}.contains(
                   name)) {
      box[0] = edges_of_version_1(plan.conditions[condition], box[0].last, networks, trajectories);
    } else if (name != "agent" || !dataset.holds_integers() || trajectories.first > 0) {
      continue;
    }
    regions.push_back({ResultPlan::agents_path(condition, name), box});
  }
}

}  // namespace

std::vector<Region> regions_of_version_1(OldResult& old, const ResultPlan& plan,
                                         std::uint64_t condition, Interval replicates,
                                         std::uint64_t step) {
  const auto names_in = [&](const char* folder) {
    return old.file().has(folder) ? old.file().group(folder).names() : std::vector<std::string>();
  };
  const Interval one{condition, condition + 1}, records{0, old.schedule().records_through(step)};
  std::vector<Region> regions;
  std::vector<std::string> groups = names_in("groups");
  groups.emplace_back();
  for (const std::string& group : groups) {
    for (const char* series : {"mean_belief", "error", "spread", "share_right"}) {
      regions.push_back({ResultPlan::figure_path(group, series), {one, replicates, records}});
    }
  }
  if (step == old.schedule().steps) {
    for (const char* path : {"outcome", "last_step"}) regions.push_back({path, {one, replicates}});
  }
  for (const std::string& metric : names_in("metrics")) {
    regions.push_back({ResultPlan::metric_path(metric), {one, replicates}});
  }
  if (replicates.first < old.trajectories()) {
    const Interval trajectories{replicates.first, std::min(replicates.last, old.trajectories())};
    add_agents_of_version_1(old, plan, condition, trajectories, records, regions);
  }
  return regions;
}

}  // namespace credence

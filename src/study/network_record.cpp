#include "study/network_record.hpp"

namespace credence {
namespace {

// Calls visit(source, target, weight). An undirected edge goes from its lower agent to its higher.
template <class Visit>
void for_each_edge(const Network& network, Block agents, Visit visit) {
  for (Agent agent = agents.first; agent < agents.last; ++agent) {
    if (network.loop(agent) > 0) visit(agent, agent, network.loop(agent));
    const std::span<const Agent> sources = network.sources(agent);
    for (std::size_t k = 0; k < sources.size(); ++k) {
      const double weight = network.weighted() ? network.weights(agent)[k] : 1;
      if (network.directed()) {
        visit(sources[k], agent, weight);
      } else if (sources[k] > agent) {
        visit(agent, sources[k], weight);
      }
    }
  }
}

}  // namespace

std::uint64_t count_share_of_edges(const Network& network, const Ranks& team) {
  std::uint64_t count = 0;
  for_each_edge(network, Block::share(network.agents(), team),
                [&](Agent, Agent, double) { ++count; });
  return count;
}

void NetworkRecorder::record(const Replicate& replicate) {
  if (plan_.metrics && replicate.shard->ranks().is_root()) record_measures(replicate);
  if (replicate.number < plan_.trajectories) record_agents(replicate);
  if (replicate.number + 1 < plan_.conditions[replicate.condition].edge_starts.size()) {
    record_edges(replicate);
  }
}

void NetworkRecorder::record_measures(const Replicate& replicate) {
  if (measured_.lock() != replicate.shard || measured_by_ != replicate.traits) {
    measures_ =
        measure(replicate.shard->network(), replicate.traits ? *replicate.traits : Traits{});
  }
  measured_by_ = replicate.traits;
  measured_ = replicate.shard;
  const h5::Box box{{replicate.condition, replicate.condition + 1},
                    {replicate.number, replicate.number + 1}};
  std::int32_t estimated = 0;
  for (std::size_t m = 0; m < measure_names.size(); ++m) {
    writer_.write<double>({ResultPlan::metric_path(measure_names[m].name), box},
                          {&measures_.values[m], 1});
    estimated |= measures_.estimated[m] ? 1 << m : 0;
  }
  writer_.write<std::int32_t>({ResultPlan::metric_path("estimated"), box}, {&estimated, 1});
}

// Each rank writes about those recorded agents that are in its share of all agents.
void NetworkRecorder::record_agents(const Replicate& replicate) {
  const ConditionPlan& plan = plan_.conditions[replicate.condition];
  const Network& network = replicate.shard->network();
  const Block places = plan.places_of(Block::share(network.agents(), replicate.shard->ranks()));
  const auto write = [&]<class T>(const std::string& name, h5::Box box, T /*type*/, auto value_of) {
    std::vector<T> values(places.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = T(value_of(plan.agent_at(places.first + i)));
    }
    writer_.write<T>({ResultPlan::agents_path(replicate.condition, name), std::move(box)}, values);
  };
  const h5::Box row{{replicate.number, replicate.number + 1}, places};
  const std::uint64_t first = network.held().first;
  const auto listeners = count_listeners(network, replicate.shard->ranks());
  write("degree", row, std::int32_t(), [&](Agent agent) { return listeners[agent - first]; });
  if (!plan.groups.empty()) {
    write("group", row, std::int32_t(),
          [&](Agent agent) { return replicate.membership.groups[agent - first]; });
  }
  for (std::size_t v = 0; v < plan.views.size(); ++v) {
    const std::vector<bool>& members = replicate.membership.views[v];
    write("views/" + plan.views[v], row, std::int32_t(),
          [&](Agent agent) { return members[agent - first]; });
  }
  if (replicate.number == 0 && plan.names->are_integers()) {
    write("agent", {places}, std::int64_t(),
          [&](Agent agent) { return plan.names->integer(agent); });
  }
}

void NetworkRecorder::record_edges(const Replicate& replicate) {
  constexpr std::size_t piece = 1 << 17;
  const ConditionPlan& plan = plan_.conditions[replicate.condition];
  const Network& network = replicate.shard->network();
  const Ranks& team = replicate.shard->ranks();
  std::uint64_t next = plan.edge_starts[replicate.number];
  if (team.size() > 1) next += team.sum_below(count_share_of_edges(network, team));
  std::vector<std::int32_t> sources, targets;
  std::vector<double> weights;
  const auto flush = [&] {
    const h5::Box box{{next, next + sources.size()}};
    const auto region = [&](const char* name) {
      return Region{ResultPlan::agents_path(replicate.condition, name), box};
    };
    writer_.write<std::int32_t>(region("source"), sources);
    writer_.write<std::int32_t>(region("target"), targets);
    writer_.write<double>(region("weight"), weights);
    if (plan.redraws) {
      std::ranges::fill(sources, replicate.number);
      writer_.write<std::int32_t>(region("edge_trajectory"), sources);
    }
    next += sources.size();
    sources.clear();
    targets.clear();
    weights.clear();
  };
  for_each_edge(network, Block::share(network.agents(), team),
                [&](Agent source, Agent target, double weight) {
                  sources.push_back(std::int32_t(source));
                  targets.push_back(std::int32_t(target));
                  if (plan.weighted) weights.push_back(weight);
                  if (sources.size() == piece) flush();
                });
  flush();
}

}  // namespace credence

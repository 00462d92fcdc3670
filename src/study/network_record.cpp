#include "study/network_record.hpp"

#include "network/contacts.hpp"

namespace credence {
namespace {

// Calls visit(source, target, weight). An undirected edge goes from its lower agent to its higher.
template <class Visit>
void for_each_edge(const Network& network, Interval agents, Visit visit) {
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

template <class Visit>
void for_each_spell(std::span<const NetworkSpell> networks, bool directed, Visit visit) {
  for (const NetworkSpell& one : networks) {
    const auto add = [&](Agent source, Agent target, double weight) {
      visit(ContactRecord::Spell{{source, target}, weight, one.from, one.until});
    };
    for_each_edge(one.network, {0, one.network.agents()},
                  [&](Agent source, Agent target, double weight) {
                    add(source, target, weight);
                    if (directed && !one.network.directed() && source != target)
                      add(target, source, weight);
                  });
  }
}

/// Writes edges one after another, a piece at a time.
class EdgeWriter {
 public:
  /// The names of the datasets start with `prefix`.
  EdgeWriter(Writer& writer, const ConditionPlan& plan, const Replicate& replicate,
             const std::string& prefix, std::uint64_t first)
      : writer_(writer),
        prefix_(ResultPlan::agents_path(replicate.condition, prefix)),
        trajectory_(std::int32_t(replicate.number)),
        has_trajectories_(plan.redraws || !prefix.empty()),
        has_weights_(plan.weighted),
        first_(first) {}

  std::uint64_t next() const { return first_ + sources_.size(); }

  void add(Edge edge, double weight) {
    sources_.push_back(std::int32_t(edge.source));
    targets_.push_back(std::int32_t(edge.target));
    if (has_weights_) weights_.push_back(weight);
    if (sources_.size() == piece) flush();
  }

  void add(const ContactRecord::Spell& spell) {
    from_.push_back(spell.from);
    until_.push_back(spell.until);
    add(spell.edge, spell.weight);
  }

  void flush() {
    const Interval edges{first_, next()};
    const auto write = [&]<class T>(const char* name, std::vector<T>& values) {
      writer_.write<T>({prefix_ + name, {edges}}, values);
      values.clear();
    };
    std::vector<std::int32_t> trajectories(has_trajectories_ ? edges.size() : 0, trajectory_);
    write("source", sources_);
    write("target", targets_);
    write("weight", weights_);
    write("edge_from", from_);
    write("edge_until", until_);
    write("edge_trajectory", trajectories);
    first_ = edges.last;
  }

 private:
  static constexpr std::size_t piece = 1 << 17;

  Writer& writer_;
  std::string prefix_;
  std::int32_t trajectory_;
  bool has_trajectories_, has_weights_;
  std::uint64_t first_;
  std::vector<std::int32_t> sources_, targets_;
  std::vector<double> weights_;
  std::vector<std::int64_t> from_, until_;
};

Measures measure_for(const Replicate& replicate, const Network& network) {
  return measure(network, replicate.traits ? *replicate.traits : Traits{});
}

}  // namespace

std::uint64_t count_share_of_edges(const Network& network, const Ranks& team) {
  std::uint64_t count = 0;
  for_each_edge(network, Interval::share(network.agents(), team),
                [&](Agent, Agent, double) { ++count; });
  return count;
}

std::uint64_t count_share_of_arrows(const Network& network, const Ranks& team) {
  const Interval share = Interval::share(network.agents(), team);
  std::uint64_t count = 0;
  for (Agent agent = share.first; agent < share.last; ++agent) {
    count += network.degree(agent) + (network.loop(agent) > 0 ? 1 : 0);
  }
  return count;
}

std::uint64_t count_share_of_spells(const ContactRecord& record, const Ranks& team) {
  std::uint64_t count = 0;
  if (team.is_root()) record.for_each_spell([&](const ContactRecord::Spell&) { ++count; });
  return count;
}

std::uint64_t count_share_of_spells(std::span<const NetworkSpell> networks, bool directed,
                                    const Ranks& team) {
  std::uint64_t count = 0;
  if (team.is_root()) for_each_spell(networks, directed, [&](const auto&) { ++count; });
  return count;
}

void NetworkRecorder::record(const Replicate& replicate) {
  const bool is_root = replicate.shard->ranks().is_root();
  if (plan_.metrics && is_root) record_measures(replicate, measure_first(replicate), "");
  if (replicate.number < plan_.trajectories) record_agents(replicate);
  if (replicate.number + 1 >= plan_.conditions[replicate.condition].edge_starts.size()) return;
  if (!plan_.conditions[replicate.condition].has_spells) record_edges(replicate);
  if (replicate.model->contacts && is_root) record_spells(replicate);
}

void NetworkRecorder::record_networks(std::uint64_t condition, std::uint32_t replicate,
                                      std::span<const NetworkSpell> networks) {
  const ConditionPlan& plan = plan_.conditions[condition];
  EdgeWriter edges(writer_, plan, {.condition = condition, .number = replicate}, "",
                   plan.edge_starts[replicate]);
  for_each_spell(networks, plan.directed, [&](const auto& spell) { edges.add(spell); });
  edges.flush();
}

bool NetworkRecorder::wants_last(const Replicate& replicate) const {
  return plan_.last_metrics ||
         replicate.number + 1 < plan_.conditions[replicate.condition].last_edge_starts.size();
}

void NetworkRecorder::record_last(const Replicate& replicate, const Network* network) {
  if (replicate.number + 1 < plan_.conditions[replicate.condition].last_edge_starts.size()) {
    record_last_edges(replicate, network);
  }
  if (!plan_.last_metrics) return;
  Measures measures{};
  measures.values.fill(std::nan(""));
  if (network && replicate.model->rewiring) measures = measure_for(replicate, *network);
  if (network && !replicate.model->rewiring) measures = measure_first(replicate);
  record_measures(replicate, measures, "last_");
}

const Measures& NetworkRecorder::measure_first(const Replicate& replicate) {
  if (measured_.lock() != replicate.shard || measured_by_ != replicate.traits) {
    measures_ = measure_for(replicate, replicate.shard->network());
  }
  measured_by_ = replicate.traits;
  measured_ = replicate.shard;
  return measures_;
}

void NetworkRecorder::record_measures(const Replicate& replicate, const Measures& measures,
                                      const std::string& prefix) {
  const h5::Box box{{replicate.condition, replicate.condition + 1},
                    {replicate.number, replicate.number + 1}};
  std::int32_t estimated = 0;
  for (std::size_t m = 0; m < measure_names.size(); ++m) {
    writer_.write<double>({ResultPlan::metric_path(prefix + measure_names[m].name), box},
                          {&measures.values[m], 1});
    estimated |= measures.estimated[m] ? 1 << m : 0;
  }
  writer_.write<std::int32_t>({ResultPlan::metric_path(prefix + "estimated"), box},
                              {&estimated, 1});
}

// Each rank writes about those recorded agents that are in its share of all agents.
void NetworkRecorder::record_agents(const Replicate& replicate) {
  const ConditionPlan& plan = plan_.conditions[replicate.condition];
  const Network& network = replicate.shard->network();
  const Interval places =
      plan.places_of(Interval::share(network.agents(), replicate.shard->ranks()));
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
  const ConditionPlan& plan = plan_.conditions[replicate.condition];
  const Network network = replicate.shard->network().with_rows();  // if it is rewired later
  const Ranks& team = replicate.shard->ranks();
  std::uint64_t first = plan.edge_starts[replicate.number];
  if (team.size() > 1) first += team.sum_below(count_share_of_edges(network, team));
  EdgeWriter edges(writer_, plan, replicate, "", first);
  for_each_edge(network, Interval::share(network.agents(), team),
                [&](Agent source, Agent target, double weight) {
                  edges.add({source, target}, weight);
                });
  edges.flush();
}

void NetworkRecorder::record_spells(const Replicate& replicate) {
  EdgeWriter edges(writer_, plan_.conditions[replicate.condition], replicate, "", 0);
  replicate.model->contacts->for_each_spell([&](const auto& spell) { edges.add(spell); });
  edges.flush();
}

// The room of the links that were not replaced comes last.
void NetworkRecorder::record_last_edges(const Replicate& replicate, const Network* network) {
  const ConditionPlan& plan = plan_.conditions[replicate.condition];
  EdgeWriter edges(writer_, plan, replicate, "last_", plan.last_edge_starts[replicate.number]);
  if (network) {
    for_each_edge(*network, {0, network->agents()}, [&](Agent source, Agent target, double weight) {
      edges.add({source, target}, weight);
    });
  }
  constexpr auto minus_one = Agent(-1);
  while (edges.next() < plan.last_edge_starts[replicate.number + 1]) {
    edges.add({minus_one, minus_one}, 0);
  }
  edges.flush();
}

}  // namespace credence

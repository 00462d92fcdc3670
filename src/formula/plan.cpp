#include "formula/plan.hpp"

#include <algorithm>
#include <set>

namespace credence::formula {
namespace {

Program link_program(const Graph& graph, const std::vector<Value>& results) {
  return {graph, results, [&](Value value) { return graph[value].level < Level::link; }};
}

// Adds the listeners' values that the links read and that no earlier round has left in a column.
Program agent_program(const Graph& graph, std::vector<Value> results, const Program& of_links,
                      std::set<Value>& in_columns) {
  for (const Value value : of_links.reads) {
    const bool is_missing = graph[value].kind == Node::Kind::operation &&
                            !in_columns.contains(value) && std::ranges::count(results, value) == 0;
    if (is_missing) results.push_back(value);
  }
  Program program(graph, results, [&](Value value) { return in_columns.contains(value); });
  in_columns.insert(results.begin(), results.end());
  return program;
}

}  // namespace

Plan::Plan(const Graph& graph, const std::vector<Value>& agent_results,
           const std::vector<Value>& link_results) {
  std::vector<Value> results = agent_results, sent;
  results.insert(results.end(), link_results.begin(), link_results.end());
  std::vector<std::size_t> depths(graph.size());
  rounds.resize(1);
  for (const Value value : graph.needed_for(results)) {
    const Node& node = graph[value];
    std::size_t& depth = depths[value];
    for (const Value argument : node.arguments) depth = std::max(depth, depths[argument]);
    if (node.kind == Node::Kind::source) {
      channels.push_back(value);
      sent.push_back(node.arguments[0]);
    } else if (node.kind == Node::Kind::aggregate) {
      rounds.resize(std::max(rounds.size(), depth + 2));
      Round& round = rounds[depth++];
      const bool adds = node.aggregate == Aggregate::sum || node.aggregate == Aggregate::pooled;
      const bool of_channel = adds && graph[node.arguments[0]].kind == Node::Kind::source;
      (of_channel ? round.of_channels : round.aggregates).push_back(value);
    }
  }
  sending = Program(graph, sent, [](Value) { return false; });

  std::set<Value> in_columns;
  for (Round& round : rounds) {
    const bool is_last = &round == &rounds.back();
    std::vector<Value> arguments;
    for (const Value value : round.aggregates) arguments.push_back(graph[value].arguments[0]);
    round.of_links = link_program(graph, is_last ? link_results : arguments);
    round.of_agents = agent_program(graph, is_last ? agent_results : std::vector<Value>(),
                                    round.of_links, in_columns);
  }
}

}  // namespace credence::formula

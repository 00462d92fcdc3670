// Graphviz's DOT. An edge to a subgraph is an edge to each of its nodes.
#include <algorithm>
#include <map>

#include "network/formats/dot_tokens.hpp"
#include "network/formats/draft.hpp"

namespace credence {
namespace {

constexpr int deepest_nesting = 100;

class DotReader {
 public:
  DotReader(const InputFile& file, const FileOptions& options)
      : file_(file), tokens_(file), draft_(file, options) {}

  Listing read() && {
    strict_ = tokens_.take_keyword("strict");
    directed_ = tokens_.take_keyword("digraph");
    if (!directed_ && !tokens_.take_keyword("graph")) tokens_.fail_expecting("graph or digraph");
    read_body({});
    tokens_.take_sign(";");
    if (!tokens_.at_end()) tokens_.fail_expecting("the end of the file after one graph");
    return std::move(draft_).finish(directed_, {draft_.are_ids_positions("") ? "name" : ""});
  }

 private:
  using Values = std::map<std::string, std::string>;
  using Group = std::vector<Agent>;

  struct Scope {
    Values node_defaults;
    Values edge_defaults;
    int depth = 0;
  };

  // An optional name, and statements in braces. Returns the nodes that they mention.
  Group read_body(Scope scope) {
    if (++scope.depth > deepest_nesting)
      file_.fail(tokens_.place(), "subgraphs are nested over 100 deep");
    for (const Values* copied : {&scope.node_defaults, &scope.edge_defaults}) {
      for (const auto& [name, value] : *copied)
        draft_.spend(64 + name.size() + value.size(), tokens_.place());
    }
    if (!tokens_.at("{")) tokens_.take_id();
    tokens_.expect("{");
    Group members;
    while (!tokens_.take_sign("}")) {
      if (tokens_.at_end()) tokens_.fail_expecting("}");
      if (!tokens_.take_sign(";")) read_statement(scope, members);
      if (scope.depth == 1) members.clear();
    }
    std::ranges::sort(members);
    members.erase(std::unique(members.begin(), members.end()), members.end());
    return members;
  }

  void read_statement(Scope& scope, Group& members) {
    Values values;
    if (tokens_.take_keyword("node")) return read_values(scope.node_defaults);
    if (tokens_.take_keyword("edge")) return read_values(scope.edge_defaults);
    if (tokens_.take_keyword("graph") || take_assignment()) return read_values(values);

    const char* place = tokens_.place();
    const bool of_nodes = !at_subgraph();
    std::vector<Group> chain{read_group(scope)};
    while (tokens_.take_sign(directed_ ? "->" : "--")) chain.push_back(read_group(scope));
    if (tokens_.at("->") || tokens_.at("--")) {
      file_.fail(tokens_.place(),
                 "a graph has edges written --, and a digraph has edges written ->");
    }
    read_values(values);
    for (std::size_t i = 0; i < chain.size(); ++i) {
      members.insert(members.end(), chain[i].begin(), chain[i].end());
      if (i > 0) connect(chain[i - 1], chain[i], scope.edge_defaults, values, place);
    }
    if (chain.size() > 1 || !of_nodes) return;
    for (const Agent agent : chain[0]) describe(agent, values, place);
  }

  // An attribute of the graph, as rankdir = LR.
  bool take_assignment() {
    if (at_subgraph()) return false;
    DotTokens ahead = tokens_;
    ahead.take_id();
    if (!ahead.at("=")) return false;
    tokens_.take_id();
    tokens_.expect("=");
    tokens_.take_id();
    return true;
  }

  bool at_subgraph() const {
    return tokens_.at("{") || DotTokens(tokens_).take_keyword("subgraph");
  }

  Group read_group(const Scope& scope) {
    if (tokens_.take_keyword("subgraph") || tokens_.at("{")) return read_body(scope);
    Group nodes;
    do {
      const char* place = tokens_.place();
      const Agent known = draft_.agents();
      nodes.push_back(draft_.agent(tokens_.take_id(), place));
      if (nodes.back() == known) describe(known, scope.node_defaults, place);
      while (tokens_.take_sign(":")) tokens_.take_id();  // a port
    } while (tokens_.take_sign(","));
    return nodes;
  }

  void read_values(Values& values) {
    while (tokens_.take_sign("[")) {
      while (!tokens_.take_sign("]")) {
        std::string name = tokens_.take_id();
        values[std::move(name)] = tokens_.take_sign("=") ? tokens_.take_id() : "true";
        if (!tokens_.take_sign(",")) tokens_.take_sign(";");
      }
    }
  }

  void describe(Agent agent, const Values& values, const char* place) {
    for (const auto& [name, value] : values) {
      // \N is how Graphviz writes the default label, the node's own id.
      if (value != "\\N") draft_.describe_agent(agent, name, value, place);
    }
  }

  void connect(const Group& sources, const Group& targets, const Values& defaults,
               const Values& values, const char* place) {
    draft_.spend(64.0 * sources.size() * targets.size(), place);
    for (const Agent source : sources) {
      for (const Agent target : targets) {
        // In a strict graph, a repeated edge is the same edge again.
        const auto [low, high] =
            directed_ || source < target ? Edge{source, target} : Edge{target, source};
        const std::size_t edge =
            strict_ ? pairs_.add(std::uint64_t{low} << 32 | high) : draft_.edges();
        if (edge == draft_.edges()) {
          draft_.add_edge(source, target);
          for (const auto& [name, value] : defaults) draft_.describe_edge(edge, name, value, place);
        }
        for (const auto& [name, value] : values) draft_.describe_edge(edge, name, value, place);
      }
    }
  }

  const InputFile& file_;
  DotTokens tokens_;
  Draft draft_;
  bool strict_ = false;
  bool directed_ = false;
  IdIndex<std::uint64_t> pairs_;
};

}  // namespace

Listing read_dot(const InputFile& file, const FileOptions& options) {
  return DotReader(file, options).read();
}

}  // namespace credence

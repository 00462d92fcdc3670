// Graphviz's DOT. An edge to a subgraph is an edge to each of its nodes.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "network/formats/dot_tokens.hpp"
#include "network/formats/draft.hpp"

namespace credence {
namespace {

constexpr int deepest_nesting = 100;

class DotReader {
 public:
  DotReader(const InputFile& file, const FileOptions& options)
      : options_(options), file_(file), tokens_(file), draft_(file, options) {}

  Listing read() && {
    strict_ = tokens_.take_keyword("strict");
    directed_ = tokens_.take_keyword("digraph");
    if (!directed_ && !tokens_.take_keyword("graph")) tokens_.fail_expecting("graph or digraph");
    read_body(outside_);
    tokens_.take_sign(";");
    if (!tokens_.at_end()) tokens_.fail_expecting("the end of the file after one graph");
    return std::move(draft_).finish(directed_, {draft_.are_ids_positions("") ? "name" : ""});
  }

 private:
  using Values = std::map<std::string, std::string>;
  using Group = std::vector<Agent>;

  // A graph or subgraph. One that is opened again by its name goes on where it ended.
  struct Scope {
    Scope* parent = nullptr;
    int depth = 0;
    Values node_defaults;  // those that it sets itself
    Values edge_defaults;
    std::set<Agent> members;
    std::map<std::string, std::unique_ptr<Scope>> subgraphs;
  };

  // An optional name, and statements in braces. Returns the nodes that it has.
  Group read_body(Scope& parent) {
    if (parent.depth >= deepest_nesting)
      file_.fail(tokens_.place(), "subgraphs are nested over 100 deep");
    std::unique_ptr<Scope> unnamed;
    auto& scope = tokens_.at("{") ? unnamed : parent.subgraphs[tokens_.take_id()];
    if (!scope) scope = std::make_unique<Scope>(Scope{&parent, parent.depth + 1});
    tokens_.expect("{");
    while (!tokens_.take_sign("}")) {
      if (tokens_.at_end()) tokens_.fail_expecting("}");
      if (!tokens_.take_sign(";")) read_statement(*scope);
    }
    draft_.spend(4.0 * scope->members.size(), tokens_.place());
    return {scope->members.begin(), scope->members.end()};
  }

  // Those of the scope, and of the scopes round it.
  Values defaults(const Scope* scope, Values Scope::*kind) {
    Values values;
    for (; scope != nullptr; scope = scope->parent) {
      for (const auto& [name, value] : scope->*kind)
        draft_.spend(8 + name.size() + value.size(), tokens_.place());
      values.insert((scope->*kind).begin(), (scope->*kind).end());
    }
    return values;
  }

  void read_statement(Scope& scope) {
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
      if (scope.depth > 1) scope.members.insert(chain[i].begin(), chain[i].end());
      if (i > 0)
        connect(chain[i - 1], chain[i], defaults(&scope, &Scope::edge_defaults), values, place);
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

  Group read_group(Scope& scope) {
    if (tokens_.take_keyword("subgraph") || tokens_.at("{")) return read_body(scope);
    Group nodes;
    do {
      const char* place = tokens_.place();
      const Agent known = draft_.agents();
      nodes.push_back(draft_.agent(tokens_.take_id(), place));
      if (nodes.back() == known) describe(known, defaults(&scope, &Scope::node_defaults), place);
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
    const auto key = values.find("key");
    for (const Agent source : sources) {
      for (const Agent target : targets) {
        // An edge with the key of an earlier one is the same edge again, as is any in a strict
        // graph.
        std::size_t edge = draft_.edges();
        if (strict_ || key != values.end()) {
          const auto [low, high] =
              directed_ || source < target ? Edge{source, target} : Edge{target, source};
          edge =
              known_edges_.try_emplace({low, high, strict_ ? "" : key->second}, edge).first->second;
        }
        if (edge == draft_.edges()) describe_edge(draft_.add_edge(source, target), defaults, place);
        describe_edge(edge, values, place);
      }
    }
  }

  // To Graphviz an empty value is one that is not set.
  void describe_edge(std::size_t edge, const Values& values, const char* place) {
    for (const auto& [name, value] : values) {
      if (value.empty() && !is_weight(name, options_)) continue;
      if (name != "key") draft_.describe_edge(edge, name, value.empty() ? "1" : value, place);
    }
  }

  const FileOptions& options_;
  const InputFile& file_;
  DotTokens tokens_;
  Draft draft_;
  bool strict_ = false;
  bool directed_ = false;
  Scope outside_;
  std::map<std::tuple<Agent, Agent, std::string>, std::size_t> known_edges_;
};

}  // namespace

Listing read_dot(const InputFile& file, const FileOptions& options) {
  return DotReader(file, options).read();
}

}  // namespace credence

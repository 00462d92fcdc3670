// Collects the nodes, edges and attributes that a parser meets, in any order.
#pragma once

#include "network/formats/listing.hpp"

namespace credence {

/// Until `finish`, an agent's number is its place among the ids met so far. A `place` is where in
/// the file's text the thing stands.
class Draft {
 public:
  Draft(const InputFile& file, const FileOptions& options);

  Agent agents() const { return listing_.agents; }
  std::size_t edges() const { return listing_.edges.size(); }

  /// The agent with this id, who is new if the id is.
  Agent agent(std::string_view id, const char* place);
  /// The same for formats that list their nodes: each must be declared once, sooner or later.
  Agent declare(std::string_view id, const char* place);
  Agent refer(std::string_view id, const char* place);

  const std::string& id(Agent agent) const { return ids_.ids()[agent]; }

  /// In place of ids: the file says that it has `count` agents, numbered from `first`.
  void number_agents(std::int64_t count, int first, const char* place);
  /// The agent whose number `word` spells.
  Agent numbered(std::string_view word) const;

  void describe_agent(Agent agent, std::string_view name, std::string_view value,
                      const char* place);

  /// Returns the edge's index. Without a direction of its own it has that of the whole.
  std::size_t add_edge(Agent source, Agent target, std::optional<bool> directed = {});
  /// The edges from here on are of this relation.
  void begin_relation(std::string_view id, std::string_view name = "") {
    relations_.begin(edges(), id, name);
  }
  /// Keeps the value if it is the weight or the time.
  void describe_edge(std::size_t edge, std::string_view name, std::string_view value,
                     const char* place);
  /// The value that the format itself defines as the weight.
  void weigh_edge(std::size_t edge, std::string_view value);
  /// An entry of a full matrix, in which 0 is no edge.
  void add_entry(Agent source, Agent target, std::string_view value,
                 std::optional<bool> directed = {});
  void set_weight(std::size_t edge, double weight) {
    set_value(listing_.weights, edge, weight, 1.0);
  }
  void leave_unused(std::string_view name) {
    if (!name.empty()) unused_.add(name);
  }

  std::vector<std::string>& remarks() { return listing_.remarks; }

  void spend(double bytes, const char* place) { allowance_.spend(bytes, place); }

  /// Whether the ids are `prefix` and 0, 1, 2, ..., as igraph makes them up.
  bool are_ids_positions(std::string_view prefix) const;

  /// `directed` is said of the whole, and edges may have overridden it. Where ids are mere numbers,
  /// the first of the attributes `labels` that tells the agents apart names them.
  Listing finish(bool directed, std::initializer_list<std::string_view> labels = {}) &&;

 private:
  void complete_edges(bool directed);
  void complete_columns();
  bool name_by_attribute(std::string_view attribute, std::vector<Agent>& numbers);
  void name_by_ids(std::vector<Agent>& numbers);
  void renumber(const std::vector<Agent>& numbers);

  const InputFile& file_;
  const FileOptions& options_;
  Listing listing_;
  Allowance allowance_;
  NameIndex ids_;
  std::vector<const char*> undeclared_;  // by agent: where an edge first named it, or null
  int first_number_ = 0;
  NameIndex columns_;
  NameIndex unused_;
  std::vector<std::optional<bool>> directions_;  // of the edges that have their own
  Relations relations_;
  TimeReader times_;
};

}  // namespace credence

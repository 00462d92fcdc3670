// Collects the nodes, edges and attributes that a parser meets, in any order.
#pragma once

#include "network/formats/id_index.hpp"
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

  /// In place of ids: the file says that it has `count` agents, numbered from `first`.
  void number_agents(std::int64_t count, int first, const char* place);
  /// The agent whose number `word` spells.
  Agent numbered(std::string_view word) const;

  void describe_agent(Agent agent, std::string_view name, std::string_view value,
                      const char* place);

  /// Returns the edge's index.
  std::size_t add_edge(Agent source, Agent target);
  /// For formats in which each edge has a direction or none.
  std::size_t add_edge(Agent source, Agent target, bool directed);
  /// Keeps the value if it is the weight.
  void describe_edge(std::size_t edge, std::string_view name, std::string_view value,
                     const char* place);
  /// The value that the format itself defines as the weight.
  void weigh_edge(std::size_t edge, std::string_view value);
  /// An entry of a full matrix, in which 0 is no edge.
  void add_entry(Agent source, Agent target, bool directed, std::string_view value);

  std::vector<std::string>& remarks() { return listing_.remarks; }

  /// Accounts for memory or work that a few bytes of the file can ask for, and refuses the file if
  /// it asks for far more than its size explains.
  void spend(double bytes, const char* place);

  /// Whether the ids are `prefix` and 0, 1, 2, ..., as igraph makes them up.
  bool are_ids_positions(std::string_view prefix) const;

  /// `directed` is said of the whole, and edges may have overridden it. Where ids are mere numbers,
  /// the first of the attributes `labels` that tells the agents apart names them.
  Listing finish(bool directed, std::initializer_list<std::string_view> labels = {}) &&;

 private:
  void complete_columns();
  bool name_by_attribute(std::string_view attribute, std::vector<Agent>& numbers);
  void name_by_ids(std::vector<Agent>& numbers);
  void renumber(const std::vector<Agent>& numbers);

  const InputFile& file_;
  const FileOptions& options_;
  Listing listing_;
  double allowance_;
  NameIndex ids_;
  std::vector<const char*> undeclared_;  // by agent: where an edge first named it, or null
  int first_number_ = 0;
  NameIndex columns_;
  NameIndex unused_;
  bool any_directed_ = false;
};

}  // namespace credence

// What a network file lists, before directions are settled and repeats are merged.
#pragma once

#include "core/input_file.hpp"
#include "network/file.hpp"

namespace credence {

struct Listing {
  enum class Direction {
    unstated,
    undirected,
    directed,  // but for the edges marked `mutual`
  };

  Agent agents = 0;
  Direction direction = Direction::unstated;
  std::vector<Edge> edges;
  std::vector<double> weights;  // from the first edge on; the edges after them weigh 1
  std::vector<bool> mutual;     // from the first edge on
  Names names;
  AgentTable attributes;
  std::vector<std::string> remarks;  // for the note
  std::vector<std::string> unused;   // columns and attributes of edges
  /// The ranks among which the edges are divided. Each has the names of its share of the agents.
  Ranks readers;

  void set_weight(std::size_t edge, double weight) {
    while (weights.size() <= edge) weights.push_back(1);
    weights[edge] = weight;
  }
  void set_mutual(std::size_t edge) {
    mutual.resize(edge);
    mutual.push_back(true);
  }
};

inline Listing::Direction stated_direction(bool directed) {
  return directed ? Listing::Direction::directed : Listing::Direction::undirected;
}

/// Which of a file's `count` graphs network.index picks.
std::size_t choose_graph(std::size_t count, const FileOptions& options,
                         std::vector<std::string>& remarks);

/// Removes the edges at whose index `unwanted` holds, and counts them. Every edge has a weight or
/// none has, and none is `mutual`.
template <class Unwanted>
std::uint64_t remove_edges(Listing& listing, Unwanted unwanted) {
  const std::size_t count = listing.edges.size();
  const bool weighted = !listing.weights.empty();
  std::size_t kept = 0;
  while (kept < count && !unwanted(kept)) ++kept;
  for (std::size_t e = kept; e < count; ++e) {
    if (unwanted(e)) continue;
    if (weighted) listing.weights[kept] = listing.weights[e];
    listing.edges[kept++] = listing.edges[e];
  }
  listing.edges.resize(kept);
  listing.weights.resize(weighted ? kept : 0);
  return count - kept;
}

/// Whether the column or attribute with this name holds the weights.
bool is_weight(std::string_view name, const FileOptions& options);
/// The weight that `text`, at `place`, spells.
double parse_weight(std::string_view text, const InputFile& file, const char* place,
                    bool decimal_comma = false);
/// Refuses a network.weight that names none of the columns or attributes that there are.
[[noreturn]] void refuse_weight_name(const InputFile& file, const FileOptions& options,
                                     const std::vector<std::string>& available);

/// "a, b, c", cut short if there are many.
std::string list_names(const std::vector<std::string>& names);

/// Points out names that may be slips, where no list of nodes would catch them.
void remark_on_slips(std::span<const std::string> names, std::vector<std::string>& remarks);

/// Collective over `listing.readers`. With `in_parts` each keeps only its share of the rows.
NetworkFile assemble(Listing listing, const FileOptions& options, bool in_parts);

/// Leaves only the largest weakly connected component; of equals, the one with the first agent.
void keep_largest_component(Listing& listing);

/// Collective. The ranks divide the lines among them if the ids are integers.
Listing read_edge_list(const InputFile& file, const FileOptions& options, const Ranks& ranks);
Listing read_dot(const InputFile& file, const FileOptions& options);
Listing read_gexf(const InputFile& file, const FileOptions& options);
Listing read_gml(const InputFile& file, const FileOptions& options);
Listing read_graph6(const InputFile& file, const FileOptions& options);
Listing read_graphml(const InputFile& file, const FileOptions& options);
Listing read_matrix_market(const InputFile& file, const FileOptions& options);
Listing read_metis(const InputFile& file, const FileOptions& options);
Listing read_pajek(const InputFile& file, const FileOptions& options);

}  // namespace credence

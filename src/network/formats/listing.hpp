// What a network file lists, before directions are settled and repeats are merged.
#pragma once

#include "core/input_file.hpp"
#include "core/scan.hpp"
#include "network/file.hpp"
#include "network/id_index.hpp"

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
  // Each of these has a value for every edge, or is empty.
  std::vector<double> weights;
  std::vector<double> times;
  std::vector<bool> mutual;
  bool listeners_first = false;  // the file lists who listens to whom, as "follower" says
  Names names;
  AgentTable attributes;
  std::vector<std::string> remarks;  // for the note
  std::vector<std::string> unused;   // columns and attributes of edges
  std::string possible_weights;      // the number of one such column, if nothing says which
  /// The ranks among which the edges are divided. Each has the names of its share of the agents.
  Ranks readers;
};

/// Sets an edge's value, where earlier edges may have had none. Those get the `fallback`.
template <class T>
void set_value(std::vector<T>& values, std::size_t edge, T value, T fallback) {
  while (values.size() <= edge) values.push_back(fallback);
  values[edge] = value;
}

inline Listing::Direction stated_direction(bool directed) {
  return directed ? Listing::Direction::directed : Listing::Direction::undirected;
}

/// A network is directed if any of its edges is.
inline Listing::Direction direction_of(const std::vector<bool>& mutual) {
  return stated_direction(std::find(mutual.begin(), mutual.end(), false) != mutual.end());
}

/// Which of a file's `count` graphs network.index picks.
std::size_t choose_graph(std::size_t count, const FileOptions& options,
                         std::vector<std::string>& remarks);

/// Removes the edges at whose index `unwanted` holds, and counts them.
template <class Unwanted>
std::uint64_t remove_edges(Listing& listing, Unwanted unwanted) {
  const std::size_t count = listing.edges.size();
  const auto for_each_list = [&](auto change) {
    change(listing.edges);
    if (!listing.weights.empty()) change(listing.weights);
    if (!listing.times.empty()) change(listing.times);
    if (!listing.mutual.empty()) change(listing.mutual);
  };
  std::size_t kept = 0;
  while (kept < count && !unwanted(kept)) ++kept;
  for (std::size_t e = kept; e < count; ++e) {
    if (unwanted(e)) continue;
    for_each_list([=](auto& list) { list[kept] = list[e]; });
    ++kept;
  }
  for_each_list([=](auto& list) { list.resize(kept); });
  return count - kept;
}

/// The kinds of tie in a file that has several, such as likes and dislikes.
class Relations {
 public:
  /// The edges from `edge` on are of the relation with this `id`, which may have a name as well.
  void begin(std::size_t edge, std::string_view id, std::string_view name = "");
  /// Leaves the edges of the relation that network.relation picks, or asks which.
  void choose(Listing& listing, const InputFile& file, const FileOptions& options);

 private:
  NameIndex ids_;
  std::vector<std::string> names_;
  std::vector<Agent> by_edge_;
  Agent current_ = 0;
};

/// Accounts for memory or work that a few bytes of a file can ask for, and refuses the file if it
/// asks for far more than its size explains.
class Allowance {
 public:
  explicit Allowance(const InputFile& file)
      : file_(file), left_(64e6 + 200.0 * file.text().size()) {}
  void spend(double bytes, const char* place);
  void spend_on_agents(std::int64_t count, const char* place) { spend(32.0 * count, place); }

 private:
  const InputFile& file_;
  double left_;
};

/// The weights in a table, whose decimal mark is known only once all have been seen.
class TableWeights {
 public:
  TableWeights(const InputFile& file, char separator) : file_(file), separator_(separator) {}
  double read(std::string_view cell, const char* place);
  /// Collective. Refuses a weight like 1.234 unless its mark has turned out to be decimal.
  void check_marks(const Ranks& ranks);

 private:
  const InputFile& file_;
  char separator_;
  DecimalMarks marks_;
};

/// An answer to a question about a file: the key to set, and when to.
struct Answer {
  std::string assignment;
  std::string condition;
};

/// Refuses a file that can be read in several ways, with its first lines and the keys to choose
/// from.
[[noreturn]] void ask(const InputFile& file, const char* place, const std::string& doubt,
                      const std::vector<Answer>& answers);

/// Whether the column or attribute with this name holds the weights.
bool is_weight(std::string_view name, const FileOptions& options);
/// The weight that `text`, at `place`, spells.
double parse_weight(std::string_view text, const InputFile& file, const char* place,
                    bool decimal_comma = false);

/// Reads the times of edges, which are all numbers or all dates.
class TimeReader {
 public:
  double read(std::string_view text, const InputFile& file, const char* place);

 private:
  std::optional<bool> dates_;
};

/// Refuses a network.weight that names none of the columns or attributes that there are.
[[noreturn]] void refuse_weight_name(const InputFile& file, const FileOptions& options,
                                     const std::vector<std::string>& available);

/// "a, b, c", cut short if there are many.
std::string list_names(const std::vector<std::string>& names);

/// Makes arrows that all come in equal pairs into undirected edges. False if they do not.
bool fold_if_symmetric(Listing& listing);

/// Whether the rows of a table have the names of its columns, as only those of a matrix do.
bool is_named_matrix(const InputFile& file, const FileOptions& options);

/// Collective. The ranks divide the lines among them if the ids are integers.
Listing read_edge_list(const InputFile& file, const FileOptions& options, const Ranks& ranks);
Listing read_adjacency(const InputFile& file, const FileOptions& options);
Listing read_dot(const InputFile& file, const FileOptions& options);
Listing read_gexf(const InputFile& file, const FileOptions& options);
Listing read_gml(const InputFile& file, const FileOptions& options);
Listing read_graph6(const InputFile& file, const FileOptions& options);
Listing read_graphml(const InputFile& file, const FileOptions& options);
Listing read_matrix(const InputFile& file, const FileOptions& options);
Listing read_matrix_market(const InputFile& file, const FileOptions& options);
Listing read_metis(const InputFile& file, const FileOptions& options);
Listing read_pajek(const InputFile& file, const FileOptions& options);
Listing read_ucinet(const InputFile& file, const FileOptions& options);

}  // namespace credence

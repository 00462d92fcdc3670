// Pajek: sections that each start with a *Word. Those of edges may be repeated and mixed, and a
// project file's partitions and vectors become node attributes.
#include <algorithm>
#include <cctype>

#include "core/scan.hpp"
#include "core/text.hpp"
#include "network/formats/draft.hpp"

namespace credence {
namespace {

class PajekReader {
 public:
  PajekReader(const InputFile& file, const FileOptions& options)
      : file_(file), rest_(file.text()), draft_(file, options) {}

  Listing read() && {
    if (std::string_view line; next_in_section(line)) {
      file_.fail(line.data(), "a Pajek file starts with *Vertices and their number");
    }
    while (!rest_.empty()) read_section(take_line(rest_));
    if (!has_edge_section_)
      file_.fail(file_.end(), "the file is cut off before any *Edges or *Arcs");
    return std::move(draft_).finish(false, {"label"});
  }

 private:
  // False at the end of the file or before a heading.
  bool next_in_section(std::string_view& line) {
    while (take_while(rest_, is_space), rest_.starts_with('%') || rest_.starts_with('#'))
      take_line(rest_);
    if (rest_.empty() || rest_.starts_with('*')) return false;
    line = take_line(rest_);
    return true;
  }

  // The next word of a section whose words may be spread over lines in any way.
  std::string_view next_value(std::string_view& line) {
    if (trim(line).empty() && !next_in_section(line)) {
      file_.fail(rest_.data(), "the section ends before it has a value for every vertex");
    }
    return take_word(line);
  }

  void expect_end(std::string_view line) {
    if (!trim(line).empty() || next_in_section(line)) {
      file_.fail(line.data(), "the section has more values than the vertices need");
    }
  }

  std::string_view take_label(std::string_view& line) const {
    take_while(line, is_blank);
    if (!take(line, "\"")) return take_word(line);
    // A quote within the label is not escaped, but no blank follows it.
    std::size_t close = line.find('"');
    while (close < line.size() - 1 && !is_blank(line[close + 1])) close = line.find('"', close + 1);
    if (close == std::string_view::npos) file_.fail(line.data(), "a quote is not closed");
    const std::string_view label = line.substr(0, close);
    line.remove_prefix(close + 1);
    return label;
  }

  void read_section(std::string_view heading) {
    const char* place = heading.data();
    take(heading, "*");
    const std::string kind = lower(take_word(heading));
    const bool of_edges = is_one_of(kind, {"arcs", "edges", "arcslist", "edgeslist", "matrix"});
    if (of_edges && draft_.agents() == 0)
      file_.fail(place, "*Vertices and their number must come first");
    has_edge_section_ = has_edge_section_ || of_edges;
    if (of_edges) read_relation(heading, kind == "matrix");
    std::string_view line;
    if (kind == "vertices") {
      read_vertices(heading);
    } else if (kind == "matrix") {
      read_matrix();
    } else if (of_edges) {
      while (next_in_section(line))
        read_edges(line, kind.starts_with("arcs"), kind.ends_with("list"));
    } else if (kind == "partition" || kind == "vector") {
      read_values(trim(heading).empty() ? std::string_view(kind) : trim(heading));
    } else if (kind == "network" && draft_.agents() > 0) {
      file_.fail(place, "a second network starts here: keep one in each file");
    } else if (is_one_of(kind, {"network", "description", "permutation", "cluster", "hierarchy"})) {
      if (kind == "permutation") take_count();
      while (next_in_section(line)) continue;
    } else {
      file_.fail(place,
                 "expected *Vertices, *Edges, *Arcs, *Edgeslist, *Arcslist or *Matrix, not " +
                     excerpt("*" + kind));
    }
  }

  // The rest of a heading like *Arcs :2 "likes". Matrices without a number are counted.
  void read_relation(std::string_view heading, bool of_matrix) {
    take_while(heading, is_blank);
    if (take(heading, ":")) {
      relation_ = take_word(heading);
      draft_.begin_relation(relation_, take_label(heading));
    } else {
      relation_ = of_matrix ? std::to_string(++matrices_) : "0";
      if (of_matrix) draft_.begin_relation(relation_);
    }
  }

  void read_vertices(std::string_view heading) {
    const std::int64_t count = parse_integer(take_word(heading)).value_or(-1);
    if (draft_.agents() == 0) {
      draft_.number_agents(count, 1, heading.data());
      first_mode_ =
          std::clamp<std::int64_t>(parse_integer(take_word(heading)).value_or(0), 0, count);
    } else if (count != draft_.agents()) {
      file_.fail(heading.data(),
                 "this number of vertices differs from the first: keep one network in each file");
    }
    std::vector<bool> listed(draft_.agents());
    draft_.spend(listed.size() / 8.0, heading.data());
    for (std::string_view line; next_in_section(line);) {
      const Agent agent = draft_.numbered(take_word(line));
      if (listed[agent])
        file_.fail(line.data(), "this vertex is listed twice, or *Edges is missing above");
      listed[agent] = true;
      read_vertex(agent, line);
    }
  }

  // A label, coordinates, a shape, then pairs of a name and a value. All may be missing.
  void read_vertex(Agent agent, std::string_view line) {
    std::string_view word = take_label(line);
    if (!word.empty()) draft_.describe_agent(agent, "label", word, line.data());
    word = take_label(line);
    for (const char* axis : {"x", "y", "z"}) {
      if (!parse_number(word)) break;
      draft_.describe_agent(agent, axis, word, line.data());
      word = take_label(line);
    }
    if (is_one_of(word, {"ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man",
                         "woman"})) {
      word = take_label(line);
    }
    for (; !trim(line).empty(); word = take_label(line)) {
      const std::string_view value = take_label(line);
      if (word != "label") draft_.describe_agent(agent, word, value, line.data());
    }
  }

  void read_edges(std::string_view line, bool directed, bool as_list) {
    std::string_view word = take_word(line);
    if (word.ends_with(':')) {  // the edge's own relation
      draft_.begin_relation(word.substr(0, word.size() - 1));
      word = take_word(line);
    } else {
      draft_.begin_relation(relation_);
    }
    const Agent source = draft_.numbered(word);
    if (as_list) {
      while (word = take_word(line), !word.empty())
        draft_.add_edge(source, draft_.numbered(word), directed);
      return;
    }
    const auto edge = draft_.add_edge(source, draft_.numbered(take_word(line)), directed);
    word = take_word(line);
    if (word.empty() || word[0] == '[') return;  // the times at which the edge exists
    if (std::isalpha(std::uint8_t(word[0])) == 0 || trim(line).empty()) {
      draft_.weigh_edge(edge, word);
      word = take_label(line);
    }
    for (; !trim(line).empty(); word = take_label(line)) {
      draft_.describe_edge(edge, word, take_label(line), word.data());
    }
  }

  // Of a two-mode network it has a row for each vertex of the first mode.
  void read_matrix() {
    std::string_view line;
    for (Agent row = 0; row < (first_mode_ > 0 ? first_mode_ : draft_.agents()); ++row) {
      if (first_mode_ == draft_.agents()) break;
      for (Agent column = first_mode_; column < draft_.agents(); ++column) {
        draft_.add_entry(row, column, next_value(line), first_mode_ == 0);
      }
    }
    expect_end(line);
  }

  // The *Vertices line that follows the heading of a list of values.
  std::optional<std::int64_t> take_count() {
    std::string_view line;
    if (!next_in_section(line)) line = take_line(rest_);
    if (!is_one_of(take_word(line), {"*vertices"}))
      file_.fail(line.data(), "expected *Vertices here");
    return parse_integer(take_word(line));
  }

  void read_values(std::string_view name) {
    if (take_count() != draft_.agents()) {
      file_.fail(rest_.data(), "these values must follow a network with as many vertices");
    }
    if (name.ends_with(".clu") || name.ends_with(".vec")) name.remove_suffix(4);
    std::string_view line;
    for (Agent agent = 0; agent < draft_.agents(); ++agent) {
      const std::string_view value = next_value(line);
      draft_.describe_agent(agent, name, value, value.data());
    }
    expect_end(line);
  }

  const InputFile& file_;
  std::string_view rest_;
  Draft draft_;
  Agent first_mode_ = 0;  // how many vertices it has, in a two-mode network
  bool has_edge_section_ = false;
  std::string relation_;  // the number of this section's
  int matrices_ = 0;
};

}  // namespace

Listing read_pajek(const InputFile& file, const FileOptions& options) {
  return PajekReader(file, options).read();
}

}  // namespace credence

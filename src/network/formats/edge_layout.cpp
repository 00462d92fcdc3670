#include "network/formats/edge_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/table.hpp"
#include "core/text.hpp"

namespace credence {
namespace {

using Direction = Listing::Direction;
using Records = std::span<const Record>;

bool is_mark(char letter) { return letter == '#' || letter == '%'; }

// "% asym posweighted", and perhaps "% EDGES AGENTS AGENTS" below it.
void read_konect_comment(std::string_view words, EdgeLayout& layout) {
  const std::string_view first = take_word(words);
  if (is_one_of(first, {"sym", "asym", "bip"})) {
    layout.konect = true;
    layout.direction = is_one_of(first, {"asym"}) ? Direction::directed : Direction::undirected;
    layout.two_sets = is_one_of(first, {"bip"});
    if (!is_one_of(take_word(words), {"unweighted", ""})) layout.weight = 2;
  } else if (const auto edges = parse_integer(first);
             edges > 0 && layout.konect && !layout.promise) {
    layout.promised_edges = *edges;
    layout.promise = first.data();
  }
}

// "# Directed graph: ..." and "# Nodes: 5242 Edges: 28980".
void read_snap_comment(std::string_view words, EdgeLayout& layout) {
  std::string_view first = take_word(words);
  first = take_while(first, [](char letter) { return letter != ':' && letter != ','; });
  const std::string_view second = take_word(words);
  if (layout.direction == Direction::unstated && is_one_of(first, {"directed", "undirected"})) {
    const bool directed = is_one_of(first, {"directed"}) && !is_one_of(second, {"false", "no"});
    layout.direction = directed ? Direction::directed : Direction::undirected;
  }
  if (is_one_of(first, {"nodes"}) && is_one_of(take_word(words), {"edges:"})) {
    layout.promised_edges = std::max<std::int64_t>(parse_integer(take_word(words)).value_or(0), 0);
    layout.promise = first.data();
  }
}

// Returns the last comment above the first row, without its mark.
std::string_view read_comments(std::string_view text, EdgeLayout& layout) {
  std::string_view comment;
  while (take_while(text, is_space), !text.empty() && is_mark(text[0])) {
    const bool percent = text[0] == '%';
    take_while(text, is_mark);
    comment = take_line(text);
    const Direction before = layout.direction;
    if (percent) read_konect_comment(comment, layout);
    read_snap_comment(comment, layout);
    if (layout.direction != before) layout.body = text;  // "#Directed graph" is no edge
  }
  return comment;
}

bool has_header_above_integers(Records rows) {
  return rows.size() > 1 && named_ends(rows[0].cells) &&
         std::ranges::all_of(rows.subspan(1), has_integer_ends);
}

void find_columns(Records rows, EdgeLayout& layout) {
  const std::vector<std::string_view> header(layout.header.begin(), layout.header.end());
  std::vector<std::size_t> others;
  for (std::size_t c = 0; c < header.size(); ++c) {
    const auto has_type = [c](const Record& row) {
      return is_one_of(row.cell(c), {"directed", "undirected"});
    };
    if (is_one_of(header[c], {"type"}) && std::ranges::any_of(rows, has_type)) layout.type = c;
    if (!is_index_name(header[c]) && !is_one_of(header[c], {"weight", "type"})) others.push_back(c);
  }
  if (others.size() > 2 && is_one_of(header[others[0]], {"id", "index"}))
    others.erase(others.begin());
  if (const auto ends = named_ends(header)) {
    std::tie(layout.source, layout.target) = *ends;
  } else if (others.size() >= 2) {
    layout.source = others[0];
    layout.target = others[1];
  }
}

// The keys of NetworkX's dictionaries; null if the rows have none.
std::optional<std::set<std::string>> dictionary_keys(Records rows) {
  std::optional<std::set<std::string>> keys;
  for (const Record& row : rows) {
    std::string_view dictionary = row.cell(2);
    if (dictionary != "{}" && !dictionary.starts_with("{'")) continue;
    if (!keys) keys.emplace();
    for (std::string_view key, value; take_entry(dictionary, key, value);) keys->emplace(key);
  }
  return keys;
}

void find_weights(Records rows, const InputFile& file, const FileOptions& options,
                  EdgeLayout& layout) {
  const auto keys = dictionary_keys(rows);
  const auto number = parse_integer(options.weight_column);
  if (!options.use_weights || !options.weight_column.empty() || layout.width < 3)
    layout.weight.reset();
  bool named = false;
  for (std::size_t c = 0; c < layout.width; ++c) {
    if (c == layout.source || c == layout.target || c == layout.type || (keys && c == 2)) continue;
    const std::string name = c < layout.header.size() ? layout.header[c] : "";
    if (number ? options.use_weights && number == c + 1 : is_weight(name, options)) {
      if (std::exchange(named, true)) {
        file.fail(layout.body.data() - 1,
                  "two columns are called " + excerpt(name) +
                      ": rename one, or give network.weight the number of one");
      }
      layout.weight = c;
    } else if (c != layout.weight && (c > 0 || !is_index_name(name))) {
      layout.unused.push_back(name.empty() ? fmt::format("column {}", c + 1) : name);
    }
  }
  for (const std::string& key : keys.value_or(std::set<std::string>())) {
    if (!is_weight(key, options)) layout.unused.push_back(key);
  }
  if (layout.weight && !options.weight_column.empty()) {
    layout.remarks.push_back(fmt::format("weights from column {}", *layout.weight + 1));
  }
}

// A square of numbers would otherwise pass for edges between the agents 0 and 1.
void refuse_matrix(Records rows, const InputFile& file, const EdgeLayout& layout) {
  const std::size_t labels = !layout.header.empty() && layout.header[0].empty() ? 1 : 0;
  const std::size_t size = layout.width - labels;
  if (size < 3 || (rows.size() != size && (size < 100 || rows.size() > size))) return;
  bool shares = true;
  bool hollow = true;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    for (std::size_t c = 0; c < size; ++c) {
      const auto value = parse_number(rows[r].cell(labels + c));
      if (!value) return;
      shares = shares && *value >= 0 && *value <= 1;
      hollow = hollow && (r != c || *value == 0);
    }
  }
  if (!shares && !hollow && size < 10) return;
  file.fail(rows[0].place,
            "this looks like an adjacency matrix: save it as Matrix Market or with one edge a line "
            "(or set network.header = true or false if it is an edge list)");
}

}  // namespace

bool take_entry(std::string_view& dictionary, std::string_view& key, std::string_view& value) {
  take_while(dictionary, [](char letter) { return letter != '\''; });
  if (!take(dictionary, "'")) return false;
  key = take_while(dictionary, [](char letter) { return letter != '\''; });
  if (!take(dictionary, "':")) return false;
  int depth = 0;
  char quote = 0;
  bool escaped = false;
  value = trim(take_while(dictionary, [&](char letter) {
    if (quote != 0) {
      if (letter == quote && !escaped) quote = 0;
      escaped = letter == '\\' && !escaped;
      return true;
    }
    if (letter == '\'' || letter == '"') quote = letter;
    if (letter == '(' || letter == '[' || letter == '{') ++depth;
    if (letter == ')' || letter == ']' || letter == '}') --depth;
    return depth > 0 || (depth == 0 && letter != ',');
  }));
  // np.float64(0.5), or '0.5'.
  const std::size_t open = value.starts_with("np.")  ? value.find('(')
                           : value.starts_with('\'') ? 0
                                                     : value.size();
  if (open < value.size() && open + 2 <= value.size())
    value = value.substr(open + 1, value.size() - open - 2);
  return true;
}

EdgeLayout find_layout(const InputFile& file, const FileOptions& options) {
  Sample sample = sample_records(file);
  EdgeLayout layout{.separator = sample.separator, .body = file.text()};
  std::string_view comment = read_comments(file.text(), layout);
  if (!std::ranges::all_of(sample.records, &Record::is_marked)) {
    std::erase_if(sample.records, std::mem_fn(&Record::is_marked));
  }
  Record header;
  const bool commented =
      options.header != false && take_record(comment, layout.separator, header) &&
      header.cells.size() == usual_width(sample.records) && named_ends(header.cells);
  // Below a header in a comment, a row of names is an edge, whatever the names are.
  const bool headless =
      layout.konect || (commented && !options.header && !has_header_above_integers(sample.records));
  const Heading heading =
      headless ? Heading() : find_heading(sample.records, options.header, sample.separator);
  const Records rows = Records(sample.records).subspan(heading.skipped);
  layout.width = std::max<std::size_t>(usual_width(rows), 2);

  if (heading.skipped > 0) {
    layout.body = {sample.records[heading.skipped - 1].place, file.end()};
    take_record(layout.body, layout.separator, header);
    if (!heading.has_header) header.cells.clear();
    const std::size_t titles = heading.skipped - (heading.has_header ? 1 : 0);
    if (titles > 0) layout.remarks.push_back(counted(titles, "title line") + " skipped");
  } else if (commented) {
    layout.body = {comment.data(), file.end()};
  } else {
    header.cells.clear();
  }

  if (heading.has_header && lacks_index_name(header, rows, layout.separator))
    layout.header.emplace_back();
  layout.header.insert(layout.header.end(), header.cells.begin(), header.cells.end());
  layout.width = std::max(layout.width, layout.header.size());
  if (heading.has_header) layout.header_row.assign(header.cells.begin(), header.cells.end());
  find_columns(rows, layout);
  find_weights(rows, file, options, layout);
  // Cells beyond the header may be the rest of a weight with a decimal comma.
  if (layout.weight && layout.weight < layout.header.size() && layout.separator == ',')
    layout.width = layout.header.size();
  layout.decimal_comma =
      layout.weight && shows_decimal_comma(rows, *layout.weight, layout.separator);
  if (!options.header && !layout.konect && !named_ends(header.cells)) {
    refuse_matrix(rows, file, layout);
    if (heading.has_header) {
      layout.remarks.push_back(
          fmt::format("line {} taken for a header", file.line_of(header.place)));
    } else if (!rows.empty() && !integer_name(rows[0].cell(0))) {
      layout.remarks.emplace_back("no header assumed");
    }
  }
  return layout;
}

}  // namespace credence

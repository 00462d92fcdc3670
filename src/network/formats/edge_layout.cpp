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

void find_type(Records rows, EdgeLayout& layout) {
  for (std::size_t c = 0; c < layout.header.size(); ++c) {
    const auto has_type = [c](const Record& row) {
      return is_one_of(row.cell(c), {"directed", "undirected"});
    };
    if (is_one_of(layout.header[c], {"type"}) && std::ranges::any_of(rows, has_type))
      layout.type = c;
  }
}

// Column numbers in the keys settle what the rows leave open.
bool has_row_names(const Record& header, Records rows, const InputFile& file,
                   const FileOptions& options, char separator) {
  const auto source = parse_integer(options.source_column);
  const auto target = parse_integer(options.target_column);
  if (source == 1 || target == 1) return false;
  const FirstColumn first = first_column(header, rows, separator);
  if (first != FirstColumn::unclear || (source && target)) return first != FirstColumn::headed;
  file.fail(
      rows[0].place,
      fmt::format("this line has {} cells and the header {}, so the first may be a row's number: "
                  "give every column a heading, or set network.source and network.target to "
                  "the numbers of their columns",
                  header.cells.size() + 1, header.cells.size()));
}

// 0,1 is a common first edge, and also the header of pandas.
void doubt_first_row(Records rows, const InputFile& file, EdgeLayout& layout) {
  if (layout.separator == blanks || rows.size() < 2 || !is_counting(rows[0].cells)) return;
  for (std::size_t c = 0; c < rows[0].cells.size(); ++c) {
    const auto is_whole = [c](const Record& row) {
      return parse_integer(row.cell(c)) || row.cell(c).empty();
    };
    if (std::ranges::any_of(rows.subspan(1), is_whole)) continue;
    file.fail(rows[0].place,
              "this line could be an edge, or pandas' numbers for the columns: set "
              "network.header = false or true");
  }
  layout.remarks.push_back(
      fmt::format("line {} read as an edge (network.header = true if pandas put it there)",
                  file.line_of(rows[0].place)));
}

bool has_heading(const Record& row, std::string_view name) {
  return std::ranges::any_of(row.cells,
                             [&](std::string_view cell) { return is_one_of(cell, {name}); });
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

// Passes over the title and the header, which is left in `header`, and returns the rows below.
Records read_heading(Records records, const InputFile& file, const FileOptions& options,
                     EdgeLayout& layout, Record& header) {
  std::string_view comment = read_comments(file.text(), layout);
  const bool by_name = !options.source_column.empty() && !parse_integer(options.source_column);
  const bool commented =
      options.header != false && take_record(comment, layout.separator, header) &&
      header.cells.size() == usual_width(records) &&
      (by_name ? has_heading(header, options.source_column) : named_ends(header.cells).has_value());
  // Below a header in a comment, a row of names is an edge, whatever the names are.
  const bool headless =
      layout.konect || (commented && !options.header && !has_header_above_integers(records));
  const auto stated = by_name ? options.header.value_or(true) : options.header;
  const Heading heading = headless ? Heading() : find_heading(records, stated, layout.separator);
  if (heading.skipped > 0) {
    layout.body = {records[heading.skipped - 1].place, file.end()};
    take_record(layout.body, layout.separator, header);
    const std::size_t titles = heading.skipped - (heading.has_header ? 1 : 0);
    if (titles > 0) layout.remarks.push_back(counted(titles, "title line") + " skipped");
  } else if (commented) {
    layout.body = {comment.data(), file.end()};
  }
  if (heading.has_header) layout.header_row.assign(header.cells.begin(), header.cells.end());
  if (!heading.has_header && (heading.skipped > 0 || !commented)) header.cells.clear();
  return records.subspan(heading.skipped);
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
  if (!std::ranges::all_of(sample.records, &Record::is_marked)) {
    std::erase_if(sample.records, std::mem_fn(&Record::is_marked));
  }
  Record header;
  const Records rows = read_heading(sample.records, file, options, layout, header);
  const bool has_header = !layout.header_row.empty();
  const bool guessed = !layout.konect && !named_ends(header.cells);
  if (guessed && options.source_column.empty()) refuse_matrix(sample.records, file);
  if (has_header && has_row_names(header, rows, file, options, layout.separator)) {
    layout.header.emplace_back();
    layout.remarks.emplace_back("column 1 taken for row names");
  }
  layout.header.insert(layout.header.end(), header.cells.begin(), header.cells.end());
  layout.width = std::max({usual_width(rows), layout.header.size(), std::size_t{2}});
  find_type(rows, layout);
  find_ends(rows, file, options, layout);
  find_weights(rows, file, options, layout);
  // Cells beyond the header may be the rest of a weight with a decimal comma.
  if (layout.weight && layout.weight < layout.header.size() && layout.separator == ',')
    layout.width = layout.header.size();
  layout.decimal_comma =
      layout.weight && shows_decimal_comma(rows, *layout.weight, layout.separator);
  if (options.header || !guessed) return layout;
  if (has_header) {
    layout.remarks.push_back(fmt::format("line {} taken for a header", file.line_of(header.place)));
  } else if (!rows.empty() && !integer_name(rows[0].cell(layout.source))) {
    layout.remarks.emplace_back("no header assumed");
  } else {
    doubt_first_row(rows, file, layout);
  }
  return layout;
}

}  // namespace credence

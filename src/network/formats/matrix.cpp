// An adjacency matrix in a table, with or without the agents' names above and beside it.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/records.hpp"
#include "core/table.hpp"
#include "core/text.hpp"
#include "network/formats/draft.hpp"
#include "network/formats/edge_header.hpp"

namespace credence {
namespace {

bool is_no_tie(std::string_view cell) {
  return cell == "0" || is_missing(cell) || is_one_of(cell, {"-", ".", "false"});
}

bool is_entry(std::string_view cell) {
  return is_no_tie(cell) || is_one_of(cell, {"true"}) || is_number(cell);
}

// The letters of a name that R keeps in a heading: it writes X1 for 1, and Ann.Lee for Ann Lee.
std::string as_heading(std::string_view name) {
  std::string kept = caseless(name);
  std::erase_if(kept,
                [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; });
  return kept.size() > 1 && (kept[0] == 'x' || kept[0] == 'v') && is_digit(kept[1]) ? kept.substr(1)
                                                                                    : kept;
}

// Whether the names are 0, 1, 2, ... or 1, 2, 3, ..., as a program makes them up.
bool are_positions(const std::vector<std::string>& names) {
  std::int64_t next = names[0] == "0" ? 0 : 1;
  return std::ranges::all_of(names,
                             [&](auto& name) { return parse_integer(as_heading(name)) == next++; });
}

// What stands round the entries.
struct Frame {
  char separator = blanks;
  std::string_view body;                   // from the first row of entries on
  std::size_t size = 0;                    // how many such rows there are
  std::vector<std::string> columns, rows;  // their names, if they have any
};

bool have_same_names(const Frame& frame) {
  return std::set(frame.rows.begin(), frame.rows.end()).size() == frame.size &&
         std::set(frame.rows.begin(), frame.rows.end()) ==
             std::set(frame.columns.begin(), frame.columns.end());
}

// One row more than columns is a header, and one column more holds names. A square has both if its
// first row is no row of entries.
Frame find_frame(const InputFile& file, const FileOptions& options, std::size_t most_rows) {
  Frame frame{sample_records(file).separator, file.text()};
  Record top;
  while (take_record(frame.body, frame.separator, top) && top.cells.size() == 1 &&
         !is_entry(top.cells[0]))
    continue;
  if (top.cells.empty()) return frame;
  std::size_t width = top.cells.size();
  bool short_top = true;
  std::string_view rest = frame.body;
  for (Record row; frame.size < most_rows && take_record(rest, frame.separator, row);
       ++frame.size) {
    frame.rows.emplace_back(row.cell(0));
    width = std::max(width, row.cells.size());
    short_top = short_top && row.width > top.width;
  }
  short_top = short_top && width == top.cells.size() + 1;
  const bool named_rows = width > frame.size;
  frame.columns.assign(top.cells.begin() + (named_rows && !short_top ? 1 : 0), top.cells.end());
  const bool has_words = !std::ranges::all_of(top.cells, is_entry);
  const bool square = width == frame.size + 1;
  const bool headed = options.header.value_or(
      square ? has_words || short_top || (top.cells[0].empty() && have_same_names(frame))
             : width <= frame.size || !std::ranges::all_of(frame.columns, is_entry));
  // With an empty diagonal, three agents without names look like two with numbers for names.
  if (headed && !options.header && square && !has_words && !short_top && frame.size == 2 &&
      options.format == "matrix")
    ask_for_header(file, top.place);
  if (!headed) {
    frame.columns.clear();
    frame.rows.emplace(frame.rows.begin(), top.cells[0]);
    frame.body = {top.place, file.end()};
    ++frame.size;
  }
  if (width <= frame.size) frame.rows.clear();
  return frame;
}

// Gives the rows and the columns the same names, though perhaps in another order.
void name_both_sides(Frame& frame, const InputFile& file) {
  auto &rows = frame.rows, &columns = frame.columns;
  if (rows.empty()) rows = columns;
  if (columns.empty()) columns = rows;
  for (std::size_t i = rows.size(); i < frame.size && columns.size() == i; ++i) {
    rows.push_back(std::to_string(i + 1));
    columns.push_back(rows.back());
  }
  if (have_same_names(frame)) return;
  if (are_positions(columns) || std::ranges::equal(rows, columns, {}, as_heading, as_heading))
    columns = rows;
  if (are_positions(rows)) rows = columns;
  if (have_same_names(frame)) return;
  file.fail(
      frame.body.data(),
      fmt::format("each agent needs one row and one column, but the rows are {} and the columns {}",
                  list_names(rows), list_names(columns)));
}

}  // namespace

bool is_named_matrix(const InputFile& file, const FileOptions& options) {
  const Sample sample = sample_records(file);
  std::size_t width = 0;
  for (const Record& row : sample.records) width = std::max(width, row.cells.size());
  if (width < 3) return false;
  const Frame frame = find_frame(file, options, width);
  // Three weighted edges can look like two agents, of whom one is named as the first weight.
  const auto is_numeral = [](const std::string& name) { return is_number(name); };
  const bool may_be_edges = frame.size == 2 && std::ranges::any_of(frame.rows, is_numeral);
  return frame.size > 1 && have_same_names(frame) && !may_be_edges;
}

Listing read_matrix(const InputFile& file, const FileOptions& options) {
  Frame frame = find_frame(file, options, most_agents);
  if (frame.size == 0) return Listing();
  const std::size_t first = frame.rows.empty() ? 0 : 1;  // the column where the entries start
  const auto refuse_shape = [&](const char* place, std::size_t columns) {
    file.fail(place, fmt::format("the matrix must be square, but has {} and here {}",
                                 counted(frame.size, "row"), counted(columns, "column")));
  };
  if (!frame.columns.empty() && frame.columns.size() != frame.size)
    refuse_shape(frame.body.data() - 1, frame.columns.size());
  Draft draft(file, options);
  if (frame.rows.empty() && frame.columns.empty())
    draft.remarks().emplace_back("agents numbered from 1");
  name_both_sides(frame, file);
  for (const std::string& name : frame.columns) {
    if (is_total(name))
      file.fail(frame.body.data(), excerpt(name) + " is no agent: remove its row and column");
    if (const auto problem = spreadsheet_error(name)) file.fail(frame.body.data(), *problem);
    draft.agent(name, frame.body.data());
  }
  TableWeights weights(file, frame.separator);
  Record row;
  for (const std::string& name : frame.rows) {
    take_record(frame.body, frame.separator, row);
    row.check_quotes(file);
    if (row.width < first + frame.size || row.cells.size() > first + frame.size)
      refuse_shape(row.place, row.width - first);
    const Agent source = draft.agent(name, row.place);
    for (Agent target = 0; target < frame.size; ++target) {
      const std::string_view cell = row.cell(first + target);
      if (is_no_tie(cell) || parse_number(cell) == 0.0) continue;
      const auto edge = draft.add_edge(source, target);
      if (options.use_weights || !is_number(cell))
        draft.set_weight(edge, weights.read(cell, row.place));
    }
  }
  weights.check_marks({});
  Listing listing = std::move(draft).finish(true);
  if (!fold_if_symmetric(listing) && !options.reverse && options.directed != false) {
    ask(file, file.text().data(), "the matrix is not symmetric, so it matters who listens to whom",
        {{"network.reverse=true",
          "the agent of a row listens to, names or asks those of its columns"},
         {"network.reverse=false", "information flows from the row to the column"},
         {"network.directed=false", "a tie in either direction serves both"}});
  }
  return listing;
}

}  // namespace credence

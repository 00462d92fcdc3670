// Adjacency lists and tables of nominations: in each row an agent, and then its neighbours.
#include <algorithm>

#include "core/table.hpp"
#include "core/text.hpp"
#include "network/formats/draft.hpp"
#include "network/formats/edge_header.hpp"

namespace credence {
namespace {

bool take_unmarked(std::string_view& text, char separator, Record& row) {
  while (take_record(text, separator, row)) {
    if (!row.is_marked()) return true;
  }
  return false;
}

bool is_id_heading(std::string_view cell) {
  return is_one_of(cell, {"id", "name", "ego", "respondent"});
}

// The header is a row near the top with a heading like "id". Otherwise the first row is of agents
// if it starts with a number or one of its names occurs again, and a header if it stands above
// numbers. Returns the text from the header on.
std::optional<std::string_view> find_list_header(char separator, const InputFile& file,
                                                 std::optional<bool> stated) {
  if (stated == false) return std::nullopt;
  std::string_view rest = file.text();
  Record top;
  for (int tried = 0; tried < 10 && take_unmarked(rest, separator, top) && !is_number(top.cell(0));
       ++tried) {
    if (top.cells.size() > 1 && std::ranges::any_of(top.cells, is_id_heading))
      return std::string_view(top.place, file.end());
  }
  rest = file.text();
  if (stated) return rest;
  if (!take_unmarked(rest, separator, top) || is_number(top.cell(0)) || top.cell(0).ends_with(':'))
    return std::nullopt;
  bool integers = true, alone = true;
  for (Record row; take_unmarked(rest, separator, row); alone = false) {
    for (const std::string_view cell : row.cells) {
      if (!is_missing(cell) && std::ranges::count(top.cells, cell) > 0) return std::nullopt;
    }
    integers = integers && integer_name(row.cell(0));
  }
  if (alone) return std::nullopt;
  if (!integers) ask_for_header(file, top.place);
  return file.text();
}

// Where some headings are numbered, as friend1 and friend2 are, only those are of neighbours, and
// each word among them is a relation.
std::vector<std::string> relations_by_column(const std::vector<std::string>& header,
                                             std::size_t own, Draft& draft) {
  std::vector<std::string> relations(header.size());
  std::ranges::transform(header, relations.begin(), numbered_stem);
  if (own < relations.size()) relations[own].clear();
  if (std::ranges::all_of(relations, &std::string::empty)) return {};
  for (std::size_t c = 0; c < header.size(); ++c) {
    if (c != own && relations[c].empty()) draft.leave_unused(header[c]);
  }
  return relations;
}

// Questionnaires have codes for "nobody", and cells with several names or a remark.
bool is_unlike_a_name(std::string_view name, bool among_integers) {
  if (const auto integer = parse_integer(name)) return *integer <= 0;
  return among_integers || is_number(name) || name.find_first_of(",;|#") != std::string_view::npos;
}

// `named_at` tells where each agent without a row of its own was first named.
void check_rowless(const std::vector<const char*>& named_at, const InputFile& file, Draft& draft) {
  bool integers = true;
  for (Agent a = 0; a < named_at.size(); ++a)
    integers = integers && (named_at[a] != nullptr || parse_integer(draft.id(a)));
  std::size_t rowless = 0;
  for (Agent a = 0; a < named_at.size(); ++a) {
    if (named_at[a] == nullptr) continue;
    ++rowless;
    if (!is_unlike_a_name(draft.id(a), integers)) continue;
    file.fail(named_at[a],
              excerpt(draft.id(a)) +
                  " has no row, and is not like a name: put one neighbour in each cell, "
                  "leave the others empty, or give this agent a row");
  }
  if (rowless > 0)
    draft.remarks().push_back(counted(rowless, "agent") + " named without a row of their own");
}

}  // namespace

Listing read_adjacency(const InputFile& file, const FileOptions& options) {
  const char separator = sample_records(file).separator;
  const auto from_header = find_list_header(separator, file, options.header);
  std::string_view rest = from_header.value_or(file.text());
  Record row;
  if (std::string_view below = rest; take_unmarked(below, separator, row) && from_header)
    rest = below;
  std::vector<std::string> header;
  if (from_header) header.assign(row.cells.begin(), row.cells.end());
  std::size_t own =
      std::ranges::find_if(header, is_id_heading) - header.begin();  // the agents' column
  if (own == header.size()) own = header.size() > 2 && is_index_name(header[0]) ? 1 : 0;
  if (!options.source_column.empty())
    own = keyed_column("source", options.source_column, header, row.width, file);
  Draft draft(file, options);
  const auto relations = relations_by_column(header, own, draft);
  std::vector<const char*> named_at;  // by agent: where, if it has no row of its own
  const auto agent = [&](std::size_t column) {
    std::string_view name = row.cell(column);
    if (const auto problem = spreadsheet_error(name)) file.fail(row.place, *problem);
    if (const auto problem = lost_name(name); problem && !row.is_quoted(column))
      file.fail(row.place, *problem);
    if (column == own && name.ends_with(':')) name.remove_suffix(1);
    const auto integer = integer_name(name);  // pandas writes 7.0 in a column with gaps
    const Agent found =
        draft.agent(integer ? std::to_string(*integer) : std::string(name), row.place);
    named_at.resize(draft.agents(), row.place);
    return found;
  };
  std::size_t rows = 0, counted_rows = 0;  // the latter go on with the number of their other cells
  while (take_unmarked(rest, separator, row)) {
    ++rows;
    counted_rows +=
        parse_integer(row.cell(own + 1)) == std::ssize(row.cells) - std::int64_t(own) - 2 ? 1 : 0;
    row.check_quotes(file);
    if (!header.empty() && row.cells.size() > header.size() && !relations.empty())
      file.fail(row.place, "this row has more cells than the header: give every column a heading");
    if (!header.empty() && is_total(row.cell(own)))
      file.fail(row.place, excerpt(row.cell(own)) + " is no agent: remove its row");
    const Agent source = agent(own);
    named_at[source] = nullptr;
    for (std::size_t c = relations.empty() ? own + 1 : 0; c < row.cells.size(); ++c) {
      if (is_missing(row.cells[c]) || row.cells[c] == "." ||
          (!relations.empty() && relations[c].empty()))
        continue;
      if (!relations.empty()) draft.begin_relation(relations[c]);
      draft.add_edge(source, agent(c));
    }
  }
  if (rows > 2 && counted_rows == rows && relations.empty())
    file.fail(file.text().data(),
              "each agent is followed by a count of its neighbours, which would be taken for one "
              "of them: remove that column");
  check_rowless(named_at, file, draft);
  Listing listing = std::move(draft).finish(true);
  listing.direction = Listing::Direction::unstated;
  return listing;
}

}  // namespace credence

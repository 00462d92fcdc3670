#include "network/agent_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <credence/errors.hpp>
#include <set>

#include "core/table.hpp"

namespace credence {
namespace {

constexpr std::size_t most_columns = 1000;
const std::initializer_list<std::string_view> name_headings{"name", "id", "agent", "node", "label"};

// A column that may hold the names.
struct Candidate {
  std::size_t column = 0;
  int claim = 0;           // how much its heading and place speak for it
  std::size_t agents = 0;  // different cells that name an agent
  std::size_t alike = 0;   // different cells that look as if they did
};

bool is_indexed(const Table& table) {
  return table.header.size() > 2 && suggests_row_numbers(table.header[0]);
}

int claim_to_names(const Table& table, std::size_t column) {
  const std::string& heading = table.header[column];
  if (is_one_of(heading, name_headings)) return is_one_of(heading, {"label"}) ? 1 : 2;
  if (!is_indexed(table)) return column == 0 ? 1 : 0;
  const bool is_id = heading.ends_with("Id") || heading.ends_with("ID") ||
                     (heading.ends_with("id") && heading.find_last_of("_. ") == heading.size() - 3);
  const bool is_person = is_one_of(
      heading, {"who", "person", "user", "actor", "member", "vertex", "participant", "subject"});
  return column > 0 && (is_id || is_person) ? 1 : 0;
}

Candidate assess_column(const Table& table, std::size_t column, const Names& names) {
  Candidate candidate{column, claim_to_names(table, column)};
  std::set<std::string_view> seen;
  for (const Table::Row& row : table.rows) {
    const std::string_view cell = row.cell(column);
    const bool known = names.find(cell) || names.is_elsewhere(cell);
    if (!(known || (names.are_integers() && integer_name(cell))) || !seen.insert(cell).second)
      continue;
    ++candidate.alike;
    if (known) ++candidate.agents;
  }
  return candidate;
}

// Row numbers pass for integer names, so they must not win merely because the names have a slip.
std::size_t name_column(const Table& table, const Names& names) {
  std::vector<Candidate> candidates;
  for (std::size_t c = 0; c < table.header.size(); ++c) {
    if (is_indexed(table) || claim_to_names(table, c) > 0)
      candidates.push_back(assess_column(table, c, names));
  }
  const auto standing = [rows = table.rows.size()](const Candidate& one) {
    const bool fits = 2 * one.agents > rows;
    return std::tuple(one.claim > 0 && 2 * one.alike > rows, fits, one.claim);
  };
  const Candidate best = std::ranges::max(
      candidates, {}, [&](const Candidate& one) { return std::pair(standing(one), one.agents); });
  for (const Candidate& rival : candidates) {
    const auto agree = [&](const Table::Row& row) {
      return row.cell(rival.column) == row.cell(best.column);
    };
    if (2 * rival.agents <= table.rows.size() || standing(rival) != standing(best) ||
        (rival.agents < best.agents && best.column > 0) || std::ranges::all_of(table.rows, agree))
      continue;
    table.fail(
        table.header_line,
        fmt::format("columns {} and {} could each hold the agents' names: call the right one "
                    "'name', and no other 'id', 'agent' or 'node'",
                    best.column + 1, rival.column + 1));
  }
  return best.column;
}

// The row of each held agent, or null.
std::vector<const Table::Row*> rows_by_agent(const Table& table, std::size_t key,
                                             const Names& names) {
  if (names.are_integers()
          ? integer_name(table.header[key]).has_value()
          : names.find(table.header[key]) && !is_one_of(table.header[key], name_headings)) {
    table.fail(table.header_line, "the table needs a header above this row, such as name,alpha");
  }
  std::vector<const Table::Row*> rows(names.held().size());
  for (const Table::Row& row : table.rows) {
    const std::string_view name = row.cell(key);
    const auto agent = names.find(name);
    if (!agent && names.is_elsewhere(name)) continue;
    if (!agent) {
      table.fail(row.line, fmt::format("the network has no agent {}: correct the name or remove "
                                       "the row",
                                       excerpt(name)));
    }
    const Table::Row*& own = rows[*agent - names.held().first];
    if (own != nullptr) {
      table.fail(row.line, fmt::format("agent {} has a row on line {} already: keep one",
                                       excerpt(name), own->line));
    }
    own = &row;
  }
  return rows;
}

}  // namespace

double AgentColumn::number(Agent agent, const Range& range, const Names& names) const {
  const std::string& cell = cells[agent - first];
  const auto value = parse_number(cell, decimal_comma);
  if (value && range.contains(*value)) return *value;
  const std::uint32_t line = lines[agent - first];
  const bool grouped = !value && parse_number(cell, !decimal_comma);
  throw InputError(fmt::format("{}: {} of agent {} must be {}, {}{}",
                               line == 0 ? file : fmt::format("{}:{}", file, line), name,
                               excerpt(names.text(agent)), range.describe(),
                               cell.empty() ? "but is missing" : "not " + excerpt(cell),
                               grouped ? ", which may or may not have a thousands separator" : ""));
}

bool AgentColumn::equals(Agent agent, const Setting& wanted) const {
  const std::string& cell = cells[agent - first];
  if (wanted.is_number()) return parse_number(cell, decimal_comma) == wanted.number();
  if (!wanted.is_flag()) return cell == wanted.text();
  return wanted.flag() ? is_one_of(cell, {"true", "t", "yes", "y", "1"})
                       : is_one_of(cell, {"false", "f", "no", "n", "0"});
}

AgentTable read_agent_table(const InputFile& file, const Names& names) {
  const Table table = read_table(file, name_headings);
  if (table.header.size() < 2 || table.header.size() > most_columns) {
    table.fail(table.header_line, "the table needs a column of names, and 1 to 999 of values");
  }
  const std::size_t key = name_column(table, names);
  const auto rows = rows_by_agent(table, key, names);
  AgentTable columns;
  for (std::size_t c = 0; c < table.header.size(); ++c) {
    if (c == key || table.header[c].empty()) continue;
    AgentColumn column{.name = table.header[c],
                       .file = table.file,
                       .decimal_comma = table.decimal_comma,
                       .first = Agent(names.held().first)};
    for (const Table::Row* row : rows) {
      column.cells.emplace_back(row == nullptr ? "" : row->cell(c));
      column.lines.push_back(row == nullptr ? 0 : row->line);
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

AgentTable read_agent_table(const std::filesystem::path& file, const Names& names) {
  return read_agent_table(InputFile(file), names);
}

}  // namespace credence

#include "network/agent_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <credence/errors.hpp>
#include <map>
#include <set>

#include "core/table.hpp"

namespace credence {
namespace {

constexpr std::size_t most_columns = 1000;
const std::initializer_list<std::string_view> name_headings{"name", "id", "agent", "node", "label"};

// Finds agents by the names in a table, which may be spelt a little differently.
class NameMatcher {
 public:
  explicit NameMatcher(const Names& names) : names_(names) {}

  const Names& names() const { return names_; }

  std::optional<Agent> find(std::string_view name) {
    if (const auto agent = names_.find(name)) return agent;
    if (names_.are_integers()) return names_.find(trim(name));
    if (names_.is_elsewhere(name)) return std::nullopt;
    if (by_spelling_.empty()) {
      for (Agent a = 0; a < names_.held().last; ++a)
        by_spelling_.emplace(plain_spelling(names_.text(a)), a);
    }
    const auto [first, last] = by_spelling_.equal_range(plain_spelling(name));
    return std::distance(first, last) == 1 ? std::optional(first->second) : std::nullopt;
  }

 private:
  const Names& names_;
  std::multimap<std::string, Agent> by_spelling_;  // made when first needed
};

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

Candidate assess_column(const Table& table, std::size_t column, NameMatcher& matcher) {
  const Names& names = matcher.names();
  Candidate candidate{column, claim_to_names(table, column)};
  std::set<std::string_view> seen;
  for (const Table::Row& row : table.rows) {
    const std::string_view cell = row.cell(column);
    const bool known = matcher.find(cell) || names.is_elsewhere(cell);
    if (!(known || (names.are_integers() && integer_name(cell))) || !seen.insert(cell).second)
      continue;
    ++candidate.alike;
    if (known) ++candidate.agents;
  }
  return candidate;
}

// Row numbers pass for integer names, so they must not win merely because the names have a slip.
std::size_t name_column(const Table& table, NameMatcher& matcher) {
  std::vector<Candidate> candidates;
  for (std::size_t c = 0; c < table.header.size(); ++c) {
    if (is_indexed(table) || claim_to_names(table, c) > 0)
      candidates.push_back(assess_column(table, c, matcher));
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

// A table whose rows have been given to the agents.
struct MatchedTable {
  Table table;
  std::size_t key = 0;                       // the column of names
  std::vector<const Table::Row*> rows;       // by held agent, or null
  std::vector<const Table::Row*> strangers;  // those that name no agent
};

void require_header(const Table& table, std::size_t key, const Names& names) {
  if (names.are_integers()
          ? integer_name(table.header[key]).has_value()
          : names.find(table.header[key]) && !is_one_of(table.header[key], name_headings)) {
    table.fail(table.header_line, "the table needs a header above this row, such as name,alpha");
  }
}

[[noreturn]] void refuse_second_row(const Table& table, const Table::Row& row, std::size_t key,
                                    const Table::Row& first) {
  table.fail(row.line, fmt::format("agent {} has a row on line {} already: keep one",
                                   excerpt(row.cell(key)), first.line));
}

MatchedTable match_rows(const InputFile& file, const Names& names) {
  MatchedTable matched{read_table(file, name_headings)};
  const Table& table = matched.table;
  if (table.header.size() < 2 || table.header.size() > most_columns) {
    table.fail(table.header_line, "the table needs a column of names, and 1 to 999 of values");
  }
  NameMatcher matcher(names);
  matched.key = name_column(table, matcher);
  require_header(table, matched.key, names);
  matched.rows.resize(names.held().size());
  for (const Table::Row& row : table.rows) {
    const std::string_view name = row.cell(matched.key);
    if (const auto agent = matcher.find(name)) {
      const Table::Row*& own = matched.rows[*agent - names.held().first];
      if (own != nullptr) refuse_second_row(table, row, matched.key, *own);
      own = &row;
    } else if (!names.is_elsewhere(name)) {
      matched.strangers.push_back(&row);
    }
  }
  return matched;
}

[[noreturn]] void refuse_stranger(const MatchedTable& matched, const Table::Row& row,
                                  const std::string& advice) {
  matched.table.fail(row.line, fmt::format("the network has no agent {}{}",
                                           excerpt(row.cell(matched.key)), advice));
}

// The name of an agent that a row adds, unless the row is more likely a total, a footnote or a
// slip.
std::string added_name(const MatchedTable& matched, const Table::Row& row, const Names& names) {
  std::string name = matched.table.name(row, matched.key);
  const auto integer = integer_name(name);
  const bool has_values = std::ranges::count(row.cells, "") + 1 < std::ssize(row.cells);
  if (name.empty() || is_total(name) || !has_values || (names.are_integers() && !integer)) {
    refuse_stranger(matched, row,
                    ", and the row is not like an agent's: remove it, or give it values and a name "
                    "like the others");
  }
  return names.are_integers() && integer ? std::to_string(*integer) : name;
}

}  // namespace

double AgentColumn::number(Agent agent, const Range& range, const Names& names) const {
  const std::string& cell = cells[agent - first];
  const auto value = cell_number(cell, decimal_comma, range.whole);
  if (value && range.contains(*value)) return *value;
  const std::uint32_t line = lines[agent - first];
  throw InputError(fmt::format("{}: {} of agent {} must be {}, {}",
                               line == 0 ? file : fmt::format("{}:{}", file, line), name,
                               excerpt(names.text(agent)), range.describe(),
                               not_this_number(cell, decimal_comma, range.whole)));
}

bool AgentColumn::equals(Agent agent, const Setting& wanted) const {
  const std::string& cell = cells[agent - first];
  if (wanted.is_number()) {
    const auto value = parse_number(cell, decimal_comma);
    if (value || !may_group_thousands(cell)) return value == wanted.number();
    throw InputError(fmt::format("{}:{}: {} must be a number, {}", file, lines[agent - first], name,
                                 not_this_number(cell, decimal_comma, false)));
  }
  if (!wanted.is_flag()) return caseless(cell) == caseless(wanted.text());
  return wanted.flag() ? is_one_of(trim(cell), {"true", "t", "yes", "y", "1"})
                       : is_one_of(trim(cell), {"false", "f", "no", "n", "0"});
}

std::vector<std::string> agents_added_by(const InputFile& file, const Names& names) {
  const MatchedTable matched = match_rows(file, names);
  if (matched.strangers.empty()) return {};
  std::map<std::string, const Table::Row*> spellings;
  for (Agent agent = 0; agent < matched.rows.size(); ++agent) {
    if (matched.rows[agent] == nullptr) {
      refuse_stranger(matched, *matched.strangers[0],
                      fmt::format(", and the table has no row for {}: correct the name, or give "
                                  "every agent a row if the table is to add agents without edges",
                                  excerpt(names.text(agent))));
    }
    spellings.emplace(caseless(names.text(agent)), matched.rows[agent]);
  }
  std::vector<std::string> added;
  for (const Table::Row* row : matched.strangers) {
    added.push_back(added_name(matched, *row, names));
    const auto [twin, is_new] = spellings.emplace(caseless(added.back()), row);
    if (!is_new) refuse_second_row(matched.table, *row, matched.key, *twin->second);
  }
  std::ranges::sort(added);
  return added;
}

AgentTable read_agent_table(const InputFile& file, const Names& names) {
  const MatchedTable matched = match_rows(file, names);
  const auto& [table, key, rows, strangers] = matched;
  if (!strangers.empty()) {
    refuse_stranger(matched, *strangers[0],
                    ": correct the name, or give the network that agent. Those of a generated "
                    "network are 0, 1, 2, ...");
  }
  AgentTable columns;
  for (std::size_t c = 0; c < table.header.size(); ++c) {
    if (c == key || table.header[c].empty()) continue;
    AgentColumn column{.name = table.header[c],
                       .file = table.file,
                       .decimal_comma = table.decimal_comma[c],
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

#include "core/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <credence/errors.hpp>

#include "core/records.hpp"
#include "core/text.hpp"

namespace credence {
namespace {

using Headings = std::initializer_list<std::string_view>;

bool has_number(const Record& record) { return std::ranges::any_of(record.cells, is_number); }

bool has_any(const Record& record, Headings expected) {
  return std::ranges::any_of(record.cells, [&](auto cell) { return is_one_of(cell, expected); });
}

const Record& find_header(const Sample& sample, Headings expected) {
  const std::vector<Record>& records = sample.records;
  const std::size_t width = usual_width(records);
  const auto is_wide = [&](const Record& record) {
    return record.cells.size() >= width ||
           lacks_index_name(record, {&record + 1, records.data() + records.size()},
                            sample.separator);
  };
  for (const Record& record : std::span(records).first(std::min<std::size_t>(records.size(), 10))) {
    if (is_wide(record) && has_number(record) && !record.is_marked()) break;
    if (record.cells.size() > 1 && has_any(record, expected)) return record;
  }
  return *std::ranges::find_if(records, is_wide);
}

// The last comment above the rows is their header if it is as wide, and none stands among them.
bool is_commented_header(const Record& comment, const Sample& sample, Headings expected) {
  const std::span<const Record> rows = sample.records;
  const Record& first = find_header(sample, expected);
  return comment.cells.size() == usual_width(rows) && !has_any(first, expected) &&
         !heads_numbers(first, {&first + 1, rows.data() + rows.size()}) &&
         (has_any(comment, expected) || has_number(first));
}

std::vector<bool> find_decimal_commas(const Table& table, char separator) {
  std::vector<DecimalMarks> columns(table.header.size());
  for (const Table::Row& row : table.rows) {
    for (std::size_t c = 0; c < row.cells.size(); ++c) columns[c].see(row.cells[c]);
  }
  const bool likely = separator == ';' || std::ranges::any_of(columns, &DecimalMarks::comma);
  std::vector<bool> commas;
  commas.reserve(columns.size());
  for (const DecimalMarks& marks : columns) commas.push_back(marks.has_decimal_comma(likely));
  return commas;
}

std::vector<std::string> checked_cells(const Record& record, const InputFile& file) {
  record.check_quotes(file);
  for (const std::string_view cell : record.cells) file.check_text(record.place, cell);
  return {record.cells.begin(), record.cells.end()};
}

void check_header(Table& table) {
  if (table.header.empty()) table.fail(table.header_line, "the header is empty");
  if (is_index_name(table.header[0])) table.header[0].clear();
  const auto is_wider = [&](const Table::Row& row) {
    return row.cells.size() > table.header.size();
  };

  if (const auto row = std::ranges::find_if(table.rows, is_wider); row != table.rows.end()) {
    table.fail(
        row->line,
        fmt::format("this row has {} cells, but the header on line {} has {}: put "
                    "a cell that holds the separator in quotes, or give every column a heading",
                    row->cells.size(), table.header_line, table.header.size()));
  }
  std::vector<std::string> names;
  for (const std::string& name : table.header) {
    if (!name.empty()) names.push_back(lower(name));
  }
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    table.fail(table.header_line, "two columns are called " + excerpt(*twice) + ": rename one");
  }
}

// R writes 100000 as 1e+05, and NumPy writes every digit. A spreadsheet keeps six of them.
bool is_rounded_integer(std::string_view cell) {
  const std::string_view digits =
      take_while(cell, [](char c) { return is_digit(c) || c == '.' || c == ','; });
  const bool from_spreadsheet = take(cell, "E+");
  if (digits.empty() || !(from_spreadsheet || take(cell, "e+"))) return false;
  const std::int64_t exponent = parse_integer(cell).value_or(0);
  return exponent >= std::ranges::count_if(digits, is_digit) && (from_spreadsheet || exponent > 10);
}

}  // namespace

std::optional<double> cell_number(std::string_view cell, bool decimal_comma, bool whole) {
  return whole && may_group_thousands(cell) ? std::nullopt : parse_number(cell, decimal_comma);
}

std::string not_this_number(std::string_view cell, bool decimal_comma, bool whole) {
  if (cell.empty()) return "but is missing";
  if (cell_number(cell, decimal_comma, whole) || !may_group_thousands(cell))
    return "not " + excerpt(cell);
  return fmt::format(
      "not {}, whose mark may be decimal or may group thousands: write it as {}{} or as {}0",
      excerpt(cell), cell.substr(0, cell.size() - 4), cell.substr(cell.size() - 3), cell);
}

bool is_total(std::string_view name) {
  const std::string words = caseless(name.substr(0, name.find(':')));
  return words.ends_with(" total") || words.starts_with("total (") ||
         is_one_of(words, {"total", "totals", "subtotal", "sum", "mean", "average", "overall",
                           "gesamt", "insgesamt", "summe", "totaal", "totale", "somme", "suma"});
}

std::optional<std::string> spreadsheet_error(std::string_view cell) {
  const bool is_error = cell.starts_with('#') &&
                        is_one_of(cell, {"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!"});
  if (!is_error) return std::nullopt;
  return excerpt(cell) + " is a spreadsheet's error: put the agent's name there";
}

std::optional<std::string> lost_name(std::string_view cell) {
  for (const std::string_view mark : {"NA", "<NA>", "N/A", "NaN", "nan", "NULL"}) {
    if (cell != mark) continue;
    return excerpt(cell) +
           " stands for a missing name: fill it in or remove the row, or put it in quotes if it is "
           "a name";
  }
  if (!is_rounded_integer(cell)) return std::nullopt;
  return excerpt(cell) +
         " is a long id that a spreadsheet or R has rounded: export the ids again, as text";
}

bool is_index_name(std::string_view name) {
  return name.empty() || name.starts_with("Unnamed: 0") || name == "...1";
}

bool suggests_row_numbers(std::string_view name) {
  std::string word = lower(name);
  std::erase_if(word, [](char c) { return c == ' ' || c == '_' || c == '.' || c == '-'; });
  return is_index_name(name) || name == "X" ||
         is_one_of(word,
                   {"index", "idx", "level0", "row", "rowid", "rowname", "rownames", "no", "nr"});
}

std::optional<std::size_t> Table::find(std::string_view name) const {
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (is_one_of(header[i], {name})) return i;
  }
  return std::nullopt;
}

std::size_t Table::column(std::string_view name) const {
  if (const auto found = find(name)) return *found;
  fail(header_line, fmt::format("there is no column '{}': the header has {}", name,
                                excerpt(fmt::to_string(fmt::join(header, ", ")))));
}

double Table::number(const Row& row, std::size_t column, bool whole) const {
  if (const auto value = cell_number(row.cell(column), decimal_comma[column], whole)) return *value;
  fail(row.line, fmt::format("{} must be a number without thousands separators, {}", header[column],
                             not_this_number(row.cell(column), decimal_comma[column], whole)));
}

std::string Table::name(const Row& row, std::size_t column) const {
  if (row.cell(column).empty()) fail(row.line, header[column] + " is empty: give every row one");
  const auto problem = lost_name(row.cells[column]);
  if (problem && !row.quoted[column]) fail(row.line, *problem);
  return canonical(row.cells[column]);
}

void Table::fail(std::uint64_t line, const std::string& problem) const {
  throw InputError(fmt::format("{}:{}: {}", file, line, problem));
}

Table read_table(const InputFile& file, Headings expected) {
  Sample sample = sample_records(file);
  std::string_view rest = file.text();
  std::string_view comment;
  while (take_comment(rest, comment)) continue;
  std::erase_if(sample.records, [&](const Record& record) { return record.place < rest.data(); });
  if (sample.records.empty())
    file.fail(file.end(), "the file is empty: it needs a header and rows");
  Record last_comment;
  const bool commented = take_record(comment, sample.separator, last_comment) &&
                         is_commented_header(last_comment, sample, expected);
  const Record& header = commented ? last_comment : find_header(sample, expected);
  Table table{.file = file.name(),
              .header_line = file.line_of(header.place),
              .header = checked_cells(header, file)};
  if (!commented) {
    const auto below = std::span(sample.records).subspan(&header - sample.records.data() + 1);
    if (lacks_index_name(header, below, sample.separator))
      table.header.emplace(table.header.begin());
    rest = {header.place, file.end()};
  }
  for (Record record; take_record(rest, sample.separator, record);) {
    if (record.cells == header.cells) continue;
    if (record.width == 1 && table.header.size() > 1 && sample.separator != blanks)
      file.fail(record.place,
                "this line is not a row of the table: remove it, or start it with # and a space");
    table.rows.push_back({file.line_of(record.place), checked_cells(record, file)});
    for (std::size_t c = 0; c < record.cells.size(); ++c)
      table.rows.back().quoted.push_back(record.is_quoted(c));
  }
  check_header(table);
  table.decimal_comma = find_decimal_commas(table, sample.separator);
  return table;
}

Table read_table(const std::filesystem::path& file, Headings expected) {
  return read_table(InputFile(file), expected);
}

}  // namespace credence

// Reads a CSV-like file with a header, as spreadsheets, R and pandas save it.
#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include "core/input_file.hpp"
#include "core/scan.hpp"

namespace credence {

struct Table {
  struct Row {
    std::uint64_t line;
    std::vector<std::string> cells;  // without the empty ones at the end
    std::vector<bool> quoted;        // by cell

    std::string_view cell(std::size_t column) const {
      return column < cells.size() ? cells[column] : std::string_view();
    }
  };

  std::string file;
  std::uint64_t header_line = 0;
  std::vector<std::string> header;  // the index column of R or pandas has an empty name
  std::vector<Row> rows;            // none is empty, or wider than the header
  std::vector<bool> decimal_comma;  // by column, for `parse_number`

  /// The column with this name, in any letter case.
  std::optional<std::size_t> find(std::string_view name) const;
  /// The same, but an InputError lists the columns if there is none.
  std::size_t column(std::string_view name) const;
  /// An InputError names the file, line and column unless the cell holds a finite number.
  double number(const Row& row, std::size_t column, bool whole) const;
  /// The same unless the cell holds a name, which is given in its `canonical` form.
  std::string name(const Row& row, std::size_t column) const;
  /// Throws the InputError "FILE:LINE: PROBLEM".
  [[noreturn]] void fail(std::uint64_t line, const std::string& problem) const;
};

/// The header is the first row that has one of the `expected` names, or else the first that is as
/// wide as most. Rows above it are a title. It may also be the last comment above the rows.
Table read_table(const InputFile& file, std::initializer_list<std::string_view> expected = {});
Table read_table(const std::filesystem::path& file,
                 std::initializer_list<std::string_view> expected = {});

/// The number in a cell of a table. Among `whole` numbers, neither 4.000 nor 4,000 is taken for 4.
std::optional<double> cell_number(std::string_view cell, bool decimal_comma, bool whole);
/// The end of a message on a cell that is not the number wanted: "not 'x'", and any advice.
std::string not_this_number(std::string_view cell, bool decimal_comma, bool whole);

/// Whether a spreadsheet would so name a row that sums up the others.
bool is_total(std::string_view name);

/// What is wrong with a cell without quotes where a name should be, if a program has put NA or
/// 1.23457E+11 in the name's place.
std::optional<std::string> lost_name(std::string_view cell);
/// The same for #N/A and the like, which are no names even in quotes.
std::optional<std::string> spreadsheet_error(std::string_view cell);

/// Whether R or pandas would head its index column so.
bool is_index_name(std::string_view name);
/// Whether a first column with this heading may well number the rows.
bool suggests_row_numbers(std::string_view name);

}  // namespace credence

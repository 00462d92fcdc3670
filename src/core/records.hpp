// Splits CSV-like text into cells, and finds out what separates them.
#pragma once

#include <forward_list>
#include <span>
#include <vector>

#include "core/input_file.hpp"

namespace credence {

/// The separator that stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

/// One row. Its cells are trimmed and unquoted, and empty ones at the end are left off.
struct Record {
  const char* place = nullptr;
  std::vector<std::string_view> cells;
  std::size_t width = 0;                     // with the empty cells at the end
  bool bad_quotes = false;                   // a quote is not closed, or text follows it
  std::forward_list<std::string> unescaped;  // holds the cells that are not as in the file

  std::string_view cell(std::size_t index) const {
    return index < cells.size() ? cells[index] : std::string_view();
  }
  /// Whether it starts with # or %, as a comment does but also some names.
  bool is_marked() const { return *place == '#' || *place == '%'; }
  bool is_quoted(std::size_t index) const;
  void check_quotes(const InputFile& file) const;
};

/// Takes the next record from `text`, passing over empty rows and sure comments: those whose mark
/// is followed by a blank. False at the end of the text.
bool take_record(std::string_view& text, char separator, Record& record);

/// Takes the next key and value from a cell that holds a dictionary, as NetworkX's {'weight': 2}.
bool take_entry(std::string_view& dictionary, std::string_view& key, std::string_view& value);

/// Takes the next line if it starts with # or %, and gives it without these.
bool take_comment(std::string_view& text, std::string_view& comment);

/// Whether it starts with the apostrophe by which `csv_text` keeps a spreadsheet from seeing a
/// formula. A quoted cell is read without it.
bool is_guarded_formula(std::string_view cell);

/// The beginning of a file, split by the separator that suits it best.
struct Sample {
  char separator = blanks;
  std::vector<Record> records;
};

Sample sample_records(const InputFile& file);

/// Whether the row has a word in a column where those below have numbers, as only a header does.
bool heads_numbers(const Record& row, std::span<const Record> below);

/// Whether no two rows have the same first cell.
bool have_own_first_cells(std::span<const Record> rows);

/// Whether the header has one cell fewer than most rows.
bool is_one_short(const Record& header, std::span<const Record> rows);

/// Whether a table's rows start with R's row names, which write.table gives no heading.
bool lacks_index_name(const Record& header, std::span<const Record> rows, char separator);

/// The most common number of cells; of several, the largest.
std::size_t usual_width(std::span<const Record> records);

}  // namespace credence

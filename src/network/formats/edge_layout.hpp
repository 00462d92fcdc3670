// What the first lines of an edge list say about the rest: its header, columns and direction.
#pragma once

#include "core/records.hpp"
#include "network/formats/listing.hpp"

namespace credence {

struct EdgeLayout {
  char separator = blanks;
  bool decimal_comma = false;
  std::string_view body;                // the text below any title and header
  std::vector<std::string> header;      // empty if there is none
  std::vector<std::string> header_row;  // as it stands in the file, unless that is in a comment
  std::size_t width = 2;                // cells in a row
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
  std::optional<std::size_t> type;  // Gephi's column of "Directed" and "Undirected"

  Listing::Direction direction = Listing::Direction::unstated;
  bool konect = false;
  bool two_sets = false;  // sources and targets are numbered apart
  std::uint64_t promised_edges = 0;
  const char* promise = nullptr;  // the comment that says how many edges there are

  std::vector<std::string> remarks;
  std::vector<std::string> unused;
};

EdgeLayout find_layout(const InputFile& file, const FileOptions& options);

/// The columns that a header calls source and target, or the like.
std::optional<std::pair<std::size_t, std::size_t>> named_ends(
    std::span<const std::string_view> cells);

inline bool has_integer_ends(const Record& row) {
  return integer_name(row.cell(0)) && integer_name(row.cell(1));
}

/// Whether the cells are 0, 1, 2, ..., as pandas heads columns that have no names.
bool is_counting(std::span<const std::string_view> cells, std::int64_t from = 0);

/// Whether a first column with this heading may well tell the edges apart, and be no end of them.
bool suggests_edge_ids(std::string_view heading);

/// What stands first in the rows below a header that may be one cell short.
enum class FirstColumn { headed, row_names, unclear };
FirstColumn first_column(const Record& header, std::span<const Record> rows, char separator);

/// Sets the columns of the source and the target, or refuses rows that leave them in doubt.
void find_ends(std::span<const Record> rows, const InputFile& file, const FileOptions& options,
               EdgeLayout& layout);

/// Refuses the first records of a file if they are those of an adjacency matrix.
void refuse_matrix(std::span<const Record> records, const InputFile& file);

struct Heading {
  std::size_t skipped = 0;  // rows of title and header
  bool has_header = false;  // whether the last of them is one
};

/// Tells the title and header from the edges, in the first rows of a file.
Heading find_heading(std::span<const Record> rows, std::optional<bool> stated, char separator);

/// Takes the next key and value from a dictionary that NetworkX wrote, as {'weight': 2}.
bool take_entry(std::string_view& dictionary, std::string_view& key, std::string_view& value);

}  // namespace credence

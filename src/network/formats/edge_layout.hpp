// Where the edges of an edge list are, and what its columns hold.
#pragma once

#include "core/records.hpp"
#include "network/formats/listing.hpp"

namespace credence {

/// What the comments of SNAP and KONECT say about the edges below them.
struct Preamble {
  Listing::Direction direction = Listing::Direction::unstated;
  std::uint64_t edges = 0;
  const char* counts = nullptr;  // the comment that says how many there are
  bool konect = false;
  std::string weights;                   // KONECT's word for its third column
  bool two_sets = false;                 // sources and targets are numbered apart
  std::array<std::int64_t, 2> agents{};  // how many there are at each end
  std::string_view last_comment;
  std::string_view body;  // the text below the comments that say any of this
};

Preamble read_preamble(const InputFile& file);

/// Leaves the edges of KONECT's "dynamic" list that were last added (+1) and not removed (-1).
void keep_final_edges(Listing& listing);

struct EdgeLayout {
  /// What the first row is taken for. Once all names are known, they must bear a presumption out.
  enum class Top { settled, presumed_header, presumed_edge };

  Preamble preamble;
  char separator = blanks;
  std::string_view body;                // the text below any title and header
  std::vector<std::string> header;      // empty if there is none
  std::vector<std::string> header_row;  // as it stands in the file, unless that is in a comment
  Top top = Top::settled;
  std::size_t width = 2;    // cells in a row
  bool ends_named = false;  // by the keys, the header or the format
  bool ragged = false;      // rows may have any width
  bool listeners_first = false;

  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight, time, relation;
  std::optional<std::size_t> type;  // Gephi's column of "Directed" and "Undirected"
  /// The unused columns that might hold 0 where there is no tie.
  std::vector<std::size_t> possible_ties;

  std::vector<std::string> remarks;
  std::vector<std::string> unused;
};

EdgeLayout find_layout(const InputFile& file, const FileOptions& options);

/// Refuses a table whose ends are in doubt, and offers the columns `a` and `b` for them.
[[noreturn]] void ask_for_ends(const InputFile& file, const char* place, const std::string& doubt,
                               std::size_t a, std::size_t b);

}  // namespace credence

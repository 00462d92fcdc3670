// The pass over the rows of an edge list.
#pragma once

#include "network/formats/edge_layout.hpp"
#include "network/numbering.hpp"

namespace credence {

/// What an unused column says, were it to tell whether there is a tie.
struct TieColumn {
  void see(std::string_view cell);

  std::uint64_t noughts = 0, ayes = 0;
  bool is_yes_or_no = true;  // a gap counts as no
};

/// What one rank has found in its share of the rows.
struct EdgeRows {
  EdgeRows(const InputFile& file, const EdgeLayout& layout, bool named)
      : named(named), weights(file, layout.separator), ties(layout.width) {}

  bool named;  // ids are any text, and `pairs` holds their numbers in `names`
  PairIndexer<std::string, std::string_view> names;
  std::vector<IdPair> pairs;
  Listing listing;  // with the values of the edges
  TableWeights weights;
  Relations relations;
  std::vector<TieColumn> ties;  // by column, of the `possible_ties`
  std::uint64_t marked = 0;     // rows that start as comments do
};

/// Reads the rows that start in `range`. False if they cannot be read apart from the others, or if
/// one has a name where integers were expected.
bool scan_rows(std::string_view range, const InputFile& file, const FileOptions& options,
               const EdgeLayout& layout, EdgeRows& found);

}  // namespace credence

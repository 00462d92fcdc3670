// Tells an adjacency matrix from an edge list. Its rows would pass for edges between agents like 0
// and 1.
#include <algorithm>
#include <cmath>

#include "core/table.hpp"
#include "network/formats/edge_layout.hpp"

namespace credence {
namespace {

using Records = std::span<const Record>;

// Only the first rows of a larger matrix are sampled.
constexpr std::size_t large_matrix = 100;

std::optional<double> matrix_entry(std::string_view cell) {
  if (is_missing(cell) || is_one_of(cell, {"-", ".", "false"})) return 0;
  if (is_one_of(cell, {"true"})) return 1;
  const auto value = parse_number(cell);
  return value ? value : parse_number(cell, true);
}

bool are_entries(Records rows, std::size_t labels) {
  return std::ranges::all_of(rows, [&](const Record& row) {
    return row.cells.size() < labels ||
           std::all_of(row.cells.begin() + labels, row.cells.end(),
                       [](std::string_view cell) { return matrix_entry(cell).has_value(); });
  });
}

bool is_square(Records rows, std::size_t size) {
  return rows.size() == size || (rows.size() >= large_matrix && rows.size() < size);
}

// Whether the rows start with the names that head the columns. R leaves out the corner.
bool has_matching_labels(const Record& top, Records rows) {
  const bool cornered = !is_one_short(top, rows);
  if (top.cells.size() < 2 || (cornered && parse_number(top.cells[0]))) return false;
  const auto labels = std::span(top.cells).subspan(cornered ? 1 : 0);
  const auto is_label = [&](const Record& row) {
    return std::ranges::count(labels, row.cell(0)) > 0;
  };
  return labels.size() >= (parse_number(labels.back()) ? 3 : 2) && is_square(rows, labels.size()) &&
         have_own_first_cells(rows) && std::ranges::all_of(rows, is_label) && are_entries(rows, 1);
}

// Whether the numbers after `labels` columns are more like a matrix than like edges with values.
bool is_grid_of_entries(Records rows, std::size_t labels) {
  const std::size_t width = usual_width(rows);
  if (rows.size() < 2 || width < labels + 2 || !are_entries(rows, labels)) return false;
  if (labels > 0 && !have_own_first_cells(rows)) return false;
  const std::size_t size = width - labels;
  const auto at = [&](std::size_t r, std::size_t c) {
    return matrix_entry(rows[r].cell(labels + c)).value_or(0);
  };
  bool shares = true, hollow = true, mirrored = true, fractions = false;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    for (std::size_t c = 0; c < size; ++c) {
      shares = shares && at(r, c) >= 0 && at(r, c) <= 1;
      mirrored = mirrored && (c >= rows.size() || at(r, c) == (r == c ? at(0, 0) : at(c, r)));
    }
    hollow = hollow && at(r, r) == 0;
    fractions = fractions || at(r, 0) != std::trunc(at(r, 0));
  }
  if (!is_square(rows, size)) return shares && size > 3;  // of two sets of agents, or cut off
  if (size == 2) return shares && fractions;
  return shares || hollow || mirrored || fractions || size > 4;
}

}  // namespace

void refuse_matrix(Records records, const InputFile& file) {
  const std::size_t width = usual_width(records);
  const auto is_title = [&](const Record& row) {
    return row.cells.size() + 1 < width || row.cells.size() < 2;
  };
  const Records all(std::ranges::find_if_not(records, is_title), records.end());
  if (all.size() < 2) return;
  const Record& top = all[0];
  const Records below = all.subspan(1);
  const bool headed = width > 4 || !are_entries(all.first(1), 1) || top.cells[0].empty() ||
                      is_counting(top.cells) || is_counting(top.cells, 1);
  const auto is_grid = [](Records rows) {
    return is_grid_of_entries(rows, 0) || is_grid_of_entries(rows, 1);
  };
  if (!has_matching_labels(top, below) && !is_grid(all) && !(headed && is_grid(below))) return;
  file.fail(top.place,
            "this looks like an adjacency matrix: save it as Matrix Market or with one edge a line "
            "(or set network.source = 1 and network.target = 2 if it is an edge list)");
}

}  // namespace credence

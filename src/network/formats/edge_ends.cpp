// Which columns of an edge list hold the ends. Unless a header or the keys say, they are the first
// two, but for row numbers in front. The two ends are of one kind, and names recur between them.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <credence/errors.hpp>
#include <set>

#include "core/table.hpp"
#include "network/formats/edge_layout.hpp"

namespace credence {
namespace {

using Records = std::span<const Record>;

// So many rows that each have a source of their own are rare, except in a chain.
constexpr std::size_t telling_rows = 10;

class Columns {
 public:
  enum class Kind { integers, numbers, text };

  explicit Columns(Records rows) : rows_(rows) {}

  Kind kind(std::size_t c) const {
    const auto all = [&](auto parses) {
      return std::ranges::all_of(
          rows_, [&](const Record& row) { return is_missing(row.cell(c)) || parses(row.cell(c)); });
    };
    if (all([](std::string_view cell) { return integer_name(cell); })) return Kind::integers;
    const auto number = [](std::string_view cell) {
      return parse_number(cell, true) || parse_number(cell);
    };
    return all(number) ? Kind::numbers : Kind::text;
  }
  bool integers(std::size_t c) const { return kind(c) == Kind::integers; }
  bool text(std::size_t c) const { return kind(c) == Kind::text; }

  /// Whether some cell of one column also stands in the other.
  bool share(std::size_t a, std::size_t b) const {
    const auto seen = values(a);
    return std::ranges::any_of(rows_,
                               [&](const Record& row) { return seen.contains(row.cell(b)); });
  }

  std::set<std::string_view> values(std::size_t c) const {
    std::set<std::string_view> seen;
    for (const Record& row : rows_) {
      if (!is_missing(row.cell(c))) seen.insert(row.cell(c));
    }
    return seen;
  }

  /// Whether each row's `b` is the next row's `a`, or the other way round, as along a path.
  bool chain(std::size_t a, std::size_t b) const {
    return each_step([&](auto& row, auto& next) { return row.cell(b) == next.cell(a); }) ||
           each_step([&](auto& row, auto& next) { return row.cell(a) == next.cell(b); });
  }

  bool ascend(std::size_t c) const {
    return integers(c) && each_step([&](auto& row, auto& next) {
             return integer_name(row.cell(c)) < integer_name(next.cell(c));
           });
  }

  /// Whether it is 0, 1, 2, ... or 1, 2, 3, ...
  bool count(std::size_t c) const {
    if (!ascend(c)) return false;
    const std::int64_t first = integer_name(rows_.front().cell(c)).value_or(-1);
    return (first == 0 || first == 1) &&
           integer_name(rows_.back().cell(c)) == first + std::ssize(rows_) - 1;
  }

 private:
  template <class Holds>
  bool each_step(Holds holds) const {
    return rows_.size() > 1 && std::ranges::adjacent_find(rows_, std::not_fn(holds)) == rows_.end();
  }

  Records rows_;
};

std::size_t keyed_column(std::string_view key, const std::string& wanted, const InputFile& file,
                         const EdgeLayout& layout) {
  if (const auto number = parse_integer(wanted); number > 0 && number <= std::int64_t(layout.width))
    return *number - 1;
  for (std::size_t c = 0; c < layout.header.size(); ++c) {
    if (is_one_of(layout.header[c], {wanted})) return c;
  }
  throw InputError(fmt::format(
      "{}: network.{} is {}, but the file has {} columns{}", file.name(), key, excerpt(wanted),
      layout.width, layout.header.empty() ? " and no header" : ": " + list_names(layout.header)));
}

// The columns that nothing marks as something else.
std::vector<std::size_t> free_columns(const FileOptions& options, const EdgeLayout& layout) {
  std::vector<std::size_t> columns;
  for (std::size_t c = 0; c < layout.width; ++c) {
    const bool headed = c < layout.header.size();
    if (headed && (is_index_name(layout.header[c]) || is_weight(layout.header[c], options) ||
                   is_one_of(layout.header[c], {"weight", "type"})))
      continue;
    if (c < 2 || parse_integer(options.weight_column) != c + 1) columns.push_back(c);
  }
  return columns;
}

// Whether column `a` only tells the rows apart, and the ends are `b` and `c`.
bool numbers_the_rows(Records rows, std::string_view heading, std::size_t a, std::size_t b,
                      std::size_t c) {
  const Columns columns(rows);
  if (columns.kind(b) != columns.kind(c) || (columns.text(b) && columns.share(a, b))) return false;
  if (is_one_of(heading, {"index"})) return true;
  // "id" may also head the sources, as in id,friend,year.
  if (columns.values(a).size() < rows.size() || !(columns.share(b, c) || columns.count(a)))
    return false;
  if (!heading.empty() && suggests_edge_ids(heading)) return true;
  // R puts row names in quotes, and no other numbers.
  return columns.integers(a) &&
         (columns.text(b) || (rows[0].is_quoted(a) && !rows[0].is_quoted(b)));
}

// Whether three columns of integers could as well be row numbers and two ends.
bool may_number_the_rows(Records rows, std::size_t a, std::size_t b, std::size_t c) {
  const Columns columns(rows);
  const auto is_loop = [&](const Record& row) { return row.cell(a) == row.cell(b); };
  return columns.ascend(a) && columns.integers(b) && columns.integers(c) &&
         columns.values(c).size() > 1 &&
         ((rows.size() >= telling_rows && !columns.chain(a, b)) ||
          (columns.count(a) && columns.share(b, c) && std::ranges::any_of(rows, is_loop)));
}

// Whether names recur in a later column, and not between the two that are taken for the ends.
bool has_likelier_ends(Records rows, std::span<const std::size_t> free) {
  const Columns columns(rows);
  return !columns.share(free[0], free[1]) &&
         std::ranges::any_of(free.subspan(2), [&](std::size_t c) {
           return columns.text(c) && (columns.share(c, free[0]) || columns.share(c, free[1]));
         });
}

// NetworkX puts no quotes round a name that holds the separator: Ann Lee Bo Kim {}.
void refuse_split_names(Records rows, const InputFile& file, const EdgeLayout& layout) {
  const Columns columns(rows);
  const auto is_dictionary = [](std::string_view cell) {
    return cell == "{}" || cell.starts_with("{'");
  };
  const auto is_word = [](std::string_view cell) {
    return !is_missing(cell) &&
           (std::isalpha(std::uint8_t(cell[0])) != 0 || std::uint8_t(cell[0]) > 127);
  };
  const std::size_t known = std::max({layout.header.size(), layout.source + 1, layout.target + 1});
  for (const Record& row : rows) {
    if (row.cells.size() <= known || row.is_quoted(0) || has_integer_ends(row)) continue;
    const std::size_t word =
        std::find_if(row.cells.begin() + known, row.cells.end(), is_word) - row.cells.begin();
    const bool late_dictionary = row.cells.size() > known + 1 && is_dictionary(row.cells.back());
    // A word after the ends is a label if it is never a name, and the names recur.
    const bool stray_word =
        layout.separator == blanks && word < row.cells.size() &&
        (!columns.share(layout.source, layout.target) || columns.share(word, layout.source) ||
         columns.share(word, layout.target));
    if (!late_dictionary && !stray_word) continue;
    file.fail(
        row.place,
        "it is unclear where the names on this line end: put those that hold the separator in "
        "quotes, or save the file with tabs. If each name is one cell, set network.source and "
        "network.target to the numbers of their columns");
  }
}

void guess_ends(Records rows, const InputFile& file, const FileOptions& options,
                EdgeLayout& layout) {
  std::vector<std::size_t> free = free_columns(options, layout);
  const bool indexed = !layout.header.empty() && is_index_name(layout.header[0]);
  const auto heading = [&](std::size_t c) {
    return c < layout.header.size() ? layout.header[c] : "";
  };
  const bool numbered =
      free.size() > 2 && numbers_the_rows(rows, heading(free[0]), free[0], free[1], free[2]);
  if (numbered) free.erase(free.begin());
  if (free.size() < 2) return;
  layout.source = free[0];
  layout.target = free[1];
  refuse_split_names(rows, file, layout);
  if (free.size() == 2) return;
  if (has_likelier_ends(rows, free) ||
      (!indexed && !numbered && may_number_the_rows(rows, free[0], free[1], free[2]))) {
    file.fail(
        rows[0].place,
        "it is unclear which columns hold the ends of the edges: call them source and target in "
        "a header, or set network.source and network.target to their names or numbers");
  }
}

// Below a short header, whether integers that differ in every row are row names.
FirstColumn first_integers(const Record& header, Records rows, char separator) {
  const Columns columns(rows);
  const auto [s, t] = named_ends(header.cells).value_or(std::pair<std::size_t, std::size_t>(0, 1));
  const bool plain = columns.kind(s) == columns.kind(t);
  const bool shifted = columns.kind(s + 1) == columns.kind(t + 1);
  const bool telling = rows.size() >= telling_rows;
  if (shifted && !plain) return FirstColumn::row_names;
  if (columns.chain(s, t))
    return shifted && columns.share(s + 1, t + 1) ? FirstColumn::unclear : FirstColumn::headed;
  if (!shifted) return plain && !telling ? FirstColumn::headed : FirstColumn::unclear;
  // The last two cells could be the halves of a weight like 0,5.
  const std::size_t last = header.cells.size();
  const bool split =
      separator == ',' && last > 2 && columns.integers(last - 1) && columns.integers(last);
  return telling || (columns.share(s + 1, t + 1) && !split) ? FirstColumn::row_names
                                                            : FirstColumn::unclear;
}

}  // namespace

FirstColumn first_column(const Record& header, Records rows, char separator) {
  if (!is_one_short(header, rows)) return FirstColumn::headed;
  const Columns columns(rows);
  if (columns.text(0) && columns.share(0, 1)) return FirstColumn::headed;
  if (header.is_quoted(0) && lacks_index_name(header, rows, separator))
    return FirstColumn::row_names;
  if (!have_own_first_cells(rows)) return FirstColumn::headed;
  if (columns.integers(0)) return first_integers(header, rows, separator);
  return columns.share(1, 2) ? FirstColumn::row_names : FirstColumn::headed;
}

void find_ends(Records rows, const InputFile& file, const FileOptions& options,
               EdgeLayout& layout) {
  const std::vector<std::string_view> header(layout.header.begin(), layout.header.end());
  if (!options.source_column.empty()) {
    layout.source = keyed_column("source", options.source_column, file, layout);
    layout.target = keyed_column("target", options.target_column, file, layout);
    if (layout.source != layout.target) return;
    throw InputError(file.name() + ": network.source and network.target must be two columns");
  }
  if (const auto ends = named_ends(header)) {
    std::tie(layout.source, layout.target) = *ends;
    refuse_split_names(rows, file, layout);
  } else if (!layout.konect) {
    guess_ends(rows, file, options, layout);
  }
}

}  // namespace credence

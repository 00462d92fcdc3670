// Whether an edge list starts with a header. Nothing marks one, and names can be any text, so this
// goes by the words and by how the row differs from those below it.
#include <algorithm>
#include <cctype>

#include "core/table.hpp"
#include "network/formats/edge_layout.hpp"

namespace credence {
namespace {

using Records = std::span<const Record>;
constexpr std::size_t most_title_rows = 10;

// "source", of "Source", "source_id" or "SourceNodeId".
std::string role_of(std::string_view cell) {
  std::string word;
  for (const unsigned char letter : cell) {
    if (std::isalnum(letter) != 0 || letter > 127) word += char(std::tolower(letter));
  }
  for (const std::string_view suffix : {"id", "name", "node", "vertex"}) {
    if (word.ends_with(suffix)) word.resize(word.size() - suffix.size());
  }
  return word.starts_with("node") ? word.substr(4) : word;
}

bool is_words(const Record& row) {
  return !parse_number(row.cell(0), true) && !parse_number(row.cell(1), true);
}

// Whether it starts like node1,node2 or user_a,user_b, and no agent below is called alike.
bool is_numbered_pair(const Record& row, Records below) {
  const std::size_t first = row.cell(0).empty() ? 1 : 0;
  const std::string_view a = row.cell(first);
  const std::string_view b = row.cell(first + 1);
  if (a.size() < 2 || a.size() != b.size()) return false;
  const std::string_view stem = a.substr(0, a.size() - 1);
  const bool numbered =
      (a.back() == '1' && b.back() == '2' && !is_digit(stem.back())) ||
      (a.back() == 'A' && b.back() == 'B' && std::islower(std::uint8_t(stem.back())) != 0) ||
      (is_one_of(a.substr(a.size() - 2), {"_a", " a"}) && is_one_of(b.substr(stem.size()), {"b"}));
  return numbered && b.starts_with(stem) && !below.empty() &&
         std::ranges::none_of(below, [&](const Record& other) {
           return other.cell(first).starts_with(stem) || other.cell(first + 1).starts_with(stem);
         });
}

// Whether it starts like u,v or i,j, above longer names.
bool is_letter_pair(const Record& row, Records below) {
  const auto has_letter = [](const Record& other) {
    return other.cell(0).size() == 1 || other.cell(1).size() == 1;
  };
  return row.cell(0).size() == 1 &&
         is_one_of(std::string(row.cell(0)).append(row.cell(1)), {"uv", "ij"}) && !below.empty() &&
         std::ranges::none_of(below, has_letter);
}

// Whether it is pandas' 0,1 above names, where it cannot be an edge.
bool is_counting_above_names(const Record& row, Records below) {
  const auto is_apart = [](const Record& other) {
    return !has_integer_ends(other) && !is_one_of(other.cell(0), {"0", "1"}) &&
           !is_one_of(other.cell(1), {"0", "1"});
  };
  return is_counting(row.cells) && !below.empty() && std::ranges::all_of(below, is_apart);
}

bool looks_like_header(const Record& row, Records below) {
  // Two letters, as in "no" or "X", could well be a name.
  const bool indexed = row.cells.size() > 2 &&
                       (row.cell(0).empty() || is_one_of(row.cell(0), {"id"}) ||
                        (row.cell(0).size() > 2 && suggests_edge_ids(row.cell(0)))) &&
                       (!parse_number(row.cell(1)) || (row.cell(1) == "0" && row.cell(2) == "1"));
  if (indexed || is_counting_above_names(row, below) || is_numbered_pair(row, below) ||
      is_letter_pair(row, below))
    return true;
  const auto is_number = [](std::string_view cell) {
    return parse_number(cell) || parse_number(cell, true);
  };
  if (std::ranges::any_of(row.cells, is_number)) return false;
  // One number where an end should be may just be a name.
  for (std::size_t column = below.size() > 1 ? 0 : 2; column < row.cells.size(); ++column) {
    if (column > 1 && is_one_of(row.cells[column], {"weight"})) return true;
    const auto has_number = [&](const Record& other) { return is_number(other.cell(column)); };
    if (!is_missing(row.cells[column]) && !below.empty() &&
        std::ranges::all_of(below, has_number)) {
      return true;
    }
  }
  return false;
}

// Words above integer ids are no edges. The last such row is a header if its width fits.
std::optional<Heading> above_integers(Records rows, std::size_t width) {
  const std::size_t first = std::ranges::find_if(rows, has_integer_ends) - rows.begin();
  if (first == 0 || first > most_title_rows || first == rows.size() ||
      !std::ranges::all_of(rows.subspan(first), has_integer_ends)) {
    return std::nullopt;
  }
  const auto could_be_edge = [&](const Record& row) { return row.cells.size() == width; };
  if (std::ranges::count_if(rows.first(first - 1), could_be_edge) > 1) return std::nullopt;
  const Record& last = rows[first - 1];
  const std::size_t cells = last.cells.size();
  if (cells > 1 && (cells == width || (cells + 1 == width && *last.place == '"'))) {
    return is_words(last) ? std::optional(Heading{first, true}) : std::nullopt;
  }
  const auto is_title = [](const Record& row) { return !parse_number(row.cell(0), true); };
  return std::ranges::all_of(rows.first(first), is_title) ? std::optional(Heading{first})
                                                          : std::nullopt;
}

// Whether the row is a header that leaves out one column, as R does that of its row names.
bool is_short_header(const Record& row, Records below, bool stated, char separator) {
  if (row.cells.size() < 2 || !is_one_short(row, below)) return false;
  if (!is_words(row) && !is_counting(row.cells)) return false;
  const auto is_number = [](std::string_view cell) { return parse_number(cell).has_value(); };
  if (stated && std::ranges::any_of(below[0].cells, is_number)) return true;
  const FirstColumn first = first_column(row, below, separator);
  return first == FirstColumn::row_names || (first == FirstColumn::unclear && is_words(row));
}

}  // namespace

bool is_counting(std::span<const std::string_view> cells, std::int64_t from) {
  return cells.size() > 1 && std::ranges::all_of(cells, [&](std::string_view cell) {
           return parse_integer(cell) == from++;
         });
}

bool suggests_edge_ids(std::string_view heading) {
  return suggests_row_numbers(heading) || is_one_of(heading, {"id"}) ||
         is_one_of(role_of(heading), {"edge", "link", "tie"});
}

std::optional<std::pair<std::size_t, std::size_t>> named_ends(
    std::span<const std::string_view> cells) {
  const auto column = [&](std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words) {
      const auto found = std::ranges::find(cells, word, role_of);
      if (found != cells.end()) return std::size_t(found - cells.begin());
    }
    return cells.size();
  };
  const auto source =
      column({"source", "from", "src", "sender", "origin", "ego", "follower", "citing"});
  const auto target = column({"target", "to", "dst", "tgt", "trg", "dest", "destination",
                              "receiver", "recipient", "alter", "followee", "followed", "cited"});
  if (source == cells.size() || target == cells.size()) return std::nullopt;
  return std::pair(source, target);
}

Heading find_heading(Records rows, std::optional<bool> stated, char separator) {
  if (stated == false || rows.empty()) return {};
  const std::size_t width = usual_width(rows);
  bool only_titles = true;
  for (std::size_t i = 0; i < std::min(rows.size(), most_title_rows); ++i) {
    if (has_integer_ends(rows[i])) break;
    // "from to" further down could be an edge between two words.
    const auto ends = named_ends(rows[i].cells);
    if (ends && (only_titles || role_of(rows[i].cells[ends->first]) == "source") &&
        (separator != blanks || rows[i].cells.size() <= width || i + 1 == rows.size())) {
      return {i + 1, true};
    }
    only_titles = only_titles && (rows[i].cells.size() != width || separator != blanks) &&
                  (rows[i].cells.size() < width || i < 2 || separator == blanks);
  }
  const auto is_wide = [&](const Record& row) { return row.cells.size() >= width; };
  const std::size_t first = std::ranges::find_if(rows, is_wide) - rows.begin();
  if (first > 0 &&
      is_short_header(rows[first - 1], rows.subspan(first), stated.has_value(), separator))
    return {first, true};
  if (const auto heading = above_integers(rows, width);
      heading && (!stated || heading->has_header)) {
    return *heading;
  }
  if (stated || looks_like_header(rows[first], rows.subspan(first + 1))) return {first + 1, true};
  const auto is_title = [&](const Record& row) {
    return separator != blanks && row.cells.size() == 1 && !parse_number(row.cells[0]);
  };
  return {std::size_t(std::ranges::find_if_not(rows.first(first), is_title) - rows.begin())};
}

}  // namespace credence

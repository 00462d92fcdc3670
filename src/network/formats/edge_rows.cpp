#include "network/formats/edge_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/table.hpp"

namespace credence {
namespace {

// `take_plain_integer` looks this far ahead, for two ids.
constexpr std::ptrdiff_t lookahead = 64;
// The memory of a record's text is given back after each such piece, to make room for its times.
constexpr std::ptrdiff_t piece = 1 << 23;

// Reads up to 18 digits without a leading zero, the first eight of them at once. It leaves `next`
// at a digit if there are more.
inline bool take_plain_integer(const char*& next, std::int64_t& value) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, next, sizeof bytes);
  bytes ^= 0x3030303030303030;
  int digits = std::countr_zero((bytes | (bytes + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0) / 8;
  if (digits == 0 || (*next == '0' && digits > 1)) return false;
  bytes <<= 64 - 8 * digits;
  bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FF;
  bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFF;
  value = std::int64_t((bytes * 10000 + (bytes >> 32)) & 0xFFFFFFFF);
  if (digits == 8) {
    for (; digits < 18 && is_digit(next[digits]); ++digits)
      value = 10 * value + (next[digits] - '0');
  }
  next += digits;
  return true;
}

// Whether a cell would say that there is no tie.
bool is_nought(std::string_view cell) {
  return cell.starts_with('0') ? cell.find_first_not_of("0.,") == std::string_view::npos
                               : cell.size() > 1 && is_one_of(cell, {"false", "no"});
}

class EdgeScanner {
 public:
  EdgeScanner(const InputFile& file, const FileOptions& options, const EdgeLayout& layout,
              EdgeRows& found)
      : file_(file),
        options_(options),
        layout_(layout),
        preamble_(layout.preamble),
        found_(found),
        dynamic_(preamble_.weights == "dynamic") {}

  bool scan(std::string_view range) {
    reserve_big(found_.pairs, estimate_rows(range));
    if (layout_.time) reserve_big(found_.listing.times, found_.pairs.capacity());
    const char* const end = range.data() + range.size();
    std::string_view rest(range.data(), file_.end());
    for (Record row;;) {
      if (!found_.named) rest = {scan_plain_rows(rest.data(), end), file_.end()};
      if (!take_record(rest, layout_.separator, row) || row.place >= end) return true;
      if (!found_.named && layout_.separator == '\t') allow_spaces(row);
      refuse_spreadsheet_errors(row);
      if (!is_passed_over(row) && !read_row(row)) return false;
      if (rest.data() > end) return false;
    }
  }

 private:
  // A little more than there are, if the lines at the end are at most twice as long as the rest.
  static std::size_t estimate_rows(std::string_view range) {
    const std::string_view last =
        range.substr(range.size() - std::min<std::size_t>(range.size(), 4096));
    const auto lines = std::max(std::ranges::count(last, '\n'), std::ranges::count(last, '\r'));
    return std::min(range.size() / 4, (range.size() / 4096 + 1) * lines * 5 / 4);
  }

  // The quick way through rows of bare integers and words. Stops before any other row.
  const char* scan_plain_rows(const char* row, const char* end) {
    if (file_.end() - row <= lookahead || std::max(layout_.source, layout_.target) >= layout_.width)
      return row;
    const bool only_ends = layout_.width == 2 && layout_.source == 0 && layout_.target == 1 &&
                           !layout_.weight && !dynamic_;
    for (end = std::min(end, file_.end() - lookahead); row < end;) {
      const char* stop = row + std::min(end - row, piece);
      if (only_ends) row = scan_pairs(row, stop);
      while (row < stop && take_plain_row(row)) continue;
      if (row < stop) break;
      if (layout_.time) file_.release_before(row);
    }
    return row;
  }

  // The quickest way, for rows that have two integers and nothing else.
  const char* scan_pairs(const char* row, const char* end) {
    const char separator = layout_.separator;
    const char other = separator == blanks ? '\t' : separator;
    while (row < end) {
      const char* next = row;
      IdPair pair{};
      if (!take_plain_integer(next, pair.source) || (*next != separator && *next != other)) break;
      if (!take_plain_integer(++next, pair.target)) break;
      if (*next != '\n' && (*next != '\r' || *++next != '\n')) break;
      found_.pairs.push_back(pair);
      row = next + 1;
    }
    return row;
  }

  bool take_plain_row(const char*& row) {
    const auto is_plain = [](char c) { return c >= '-' ? c != ';' && c < '|' : c == '+'; };
    std::string_view rest(row, file_.end());
    IdPair pair{};
    plain_.cells.resize(layout_.width);
    for (std::size_t c = 0; c < layout_.width; ++c) {
      if (c > 0 && (layout_.separator == blanks ? take_while(rest, is_blank).empty()
                                                : !take(rest, {&layout_.separator, 1})))
        return false;
      if (c == layout_.source || c == layout_.target) {
        const char* next = rest.data();
        if (std::ssize(rest) < lookahead ||
            !take_plain_integer(next, c == layout_.source ? pair.source : pair.target))
          return false;
        rest = {next, file_.end()};
      } else {
        plain_.cells[c] = take(rest, "{}") ? "{}" : take_while(rest, is_plain);
        if (plain_.cells[c].empty()) return false;
      }
    }
    take_while(rest, is_blank);
    if (!take(rest, "\r\n") && !take(rest, "\n") && !take(rest, "\r")) return false;
    plain_.place = std::exchange(row, rest.data());
    found_.pairs.push_back(pair);
    read_values(plain_);
    return true;
  }

  // Between integers, a space here and there does for a tab.
  void allow_spaces(Record& row) const {
    if (row.cell(0).find(' ') == std::string_view::npos &&
        row.cell(1).find(' ') == std::string_view::npos)
      return;
    std::string_view text(row.place, file_.end());
    Record spaced;
    if (take_record(text, blanks, spaced) && spaced.cells.size() == layout_.width)
      row = std::move(spaced);
  }

  // They would pass for a comment or a name.
  void refuse_spreadsheet_errors(const Record& row) const {
    for (const std::string_view id : {row.cell(layout_.source), row.cell(layout_.target)}) {
      if (const auto problem = spreadsheet_error(id)) file_.fail(row.place, *problem);
    }
  }

  void refuse_lost_names(const Record& row) const {
    for (const std::size_t column : {layout_.source, layout_.target}) {
      const auto problem = lost_name(row.cells[column]);
      if (problem && !row.is_quoted(column)) file_.fail(row.place, *problem);
    }
  }

  // A comment, or the header again where files were joined. Among names, "#a #b" is an edge.
  bool is_passed_over(const Record& row) const {
    if (!row.is_marked())
      return !row.bad_quotes && std::ranges::equal(row.cells, layout_.header_row) &&
             !is_number(row.cell(1));
    const bool in_table = layout_.separator != blanks && !layout_.header_row.empty();
    return !(found_.named || (in_table && row.cells.size() == layout_.width)) || preamble_.konect ||
           row.bad_quotes ||
           (layout_.separator == blanks ? row.cells.size() != layout_.width : row.cells.size() < 2);
  }

  bool read_row(const Record& row) {
    check_shape(row);
    refuse_lost_names(row);
    if (!add_ends(row.cells[layout_.source], row.cells[layout_.target], row.place)) return false;
    if (row.is_marked()) ++found_.marked;
    read_values(row);
    return true;
  }

  void check_shape(const Record& row) const {
    row.check_quotes(file_);
    if (row.cell(layout_.source).empty() || row.cell(layout_.target).empty()) {
      file_.fail(row.place,
                 "an edge needs a source and a target, and this line lacks one. Agents without "
                 "edges go into agents.file, or into a file with network.format = \"adjacency\"");
    }
    const std::size_t cells = row.cells.size();
    if (cells == layout_.width || layout_.ragged ||
        (cells < layout_.width && !layout_.header.empty() && layout_.separator != blanks))
      return;
    ask_for_ends(file_, row.place,
                 fmt::format("this line has {} cells where others have {}; a name that holds the "
                             "separator needs quotes",
                             cells, layout_.width),
                 layout_.source, layout_.target);
  }

  // What the row says about the edge that has just been added.
  void read_values(const Record& row) {
    const std::size_t edge = found_.pairs.size() - 1;
    if (dynamic_) return read_change(row);
    if (const auto weight = weight_of(row))
      set_value(found_.listing.weights, edge, found_.weights.read(*weight, row.place), 1.0);
    if (layout_.time) read_time(row, *layout_.time);
    if (layout_.relation) found_.relations.begin(edge, row.cell(*layout_.relation));
    if (layout_.type) {
      const std::string_view type = row.cell(*layout_.type);
      if (!is_one_of(type, {"directed", "undirected", "mutual"}))
        file_.fail(row.place, "the type must be Directed or Undirected, not " + excerpt(type));
      found_.listing.mutual.push_back(!is_one_of(type, {"directed"}));
    }
    for (const std::size_t c : layout_.possible_ties) found_.ties[c].see(row.cell(c));
  }

  void read_time(const Record& row, std::size_t column) {
    found_.listing.times.push_back(times_.read(row.cell(column), file_, row.place));
    if (row.cell(column + 1).find(':') == 2 && row.cell(column).size() == 10)
      file_.fail(row.place,
                 "the date and the time of day must be one cell, as 2024-02-29T13:05:00");
  }

  // A row of KONECT's "dynamic" list adds an edge or removes it, perhaps at a stated time.
  void read_change(const Record& row) {
    const double change = parse_number(row.cell(2)).value_or(0);
    if (std::abs(change) != 1)
      file_.fail(row.place, "a dynamic network has +1 or -1 in its third column");
    if (layout_.time)
      file_.fail(row.place,
                 "network.time is for contacts, not for edges that are added and removed");
    found_.listing.weights.push_back(change);
    found_.listing.times.push_back(
        row.cell(3).empty() ? 0 : times_.read(row.cell(3), file_, row.place));
  }

  bool add_ends(std::string_view source, std::string_view target, const char* place) {
    if (!found_.named) {
      const auto first = integer_name(source);
      const auto second = integer_name(target);
      if (first && second) found_.pairs.push_back({*first, *second});
      return first && second;
    }
    file_.check_text(place, source);
    file_.check_text(place, target);
    if (preamble_.two_sets) {
      found_.names.add("L" + std::string(source), "R" + std::string(target), found_.pairs);
    } else {
      found_.names.add(source, target, found_.pairs);
    }
    return true;
  }

  std::optional<std::string_view> weight_of(const Record& row) const {
    std::string_view dictionary = row.cell(2);
    // KONECT's "positive" counts repeats, and may leave out a count of 1.
    if (dictionary.empty() && preamble_.weights == "positive") return std::nullopt;
    if (layout_.weight) return row.cell(*layout_.weight);
    if (!dictionary.starts_with("{'")) return std::nullopt;
    if (!dictionary.ends_with('}')) file_.fail(row.place, "the attributes lack their closing }");
    for (std::string_view key, value; take_entry(dictionary, key, value);) {
      if (is_weight(key, options_)) return value;
    }
    return std::nullopt;
  }

  const InputFile& file_;
  const FileOptions& options_;
  const EdgeLayout& layout_;
  const Preamble& preamble_;
  EdgeRows& found_;
  bool dynamic_;
  Record plain_;  // the cells of the last plain row, but for its ends
  TimeReader times_;
};

}  // namespace

void TieColumn::see(std::string_view cell) {
  if (is_nought(cell)) {
    ++noughts;
  } else if (is_yes_or_no) {
    const bool is_aye = is_one_of(cell, {"1", "1.0", "true", "t", "yes", "y"});
    ayes += is_aye ? 1 : 0;
    is_yes_or_no = is_aye || is_missing(cell) || is_one_of(cell, {"f", "n"});
  }
}

bool scan_rows(std::string_view range, const InputFile& file, const FileOptions& options,
               const EdgeLayout& layout, EdgeRows& found) {
  return EdgeScanner(file, options, layout, found).scan(range);
}

}  // namespace credence

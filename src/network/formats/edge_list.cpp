// Edge lists: SNAP, KONECT, CSV, TSV and NetworkX's.
//
// Ids are first taken for integers, and each rank reads a range of the bytes. If that meets a name
// or a cell that runs into another rank's range, every rank starts again and reads it all.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <exception>

#include "core/scan.hpp"
#include "core/table.hpp"
#include "core/text.hpp"
#include "network/formats/edge_layout.hpp"
#include "network/formats/numbering.hpp"

namespace credence {
namespace {

// `take_plain_integer` looks this far ahead, for two ids.
constexpr std::ptrdiff_t lookahead = 64;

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

class EdgeScanner {
 public:
  EdgeScanner(const InputFile& file, const FileOptions& options, const EdgeLayout& layout,
              bool named)
      : file_(file), options_(options), layout_(layout), named_(named) {}

  /// Reads the rows that start in `range`. False if they cannot be read apart from the others.
  bool scan(std::string_view range) {
    reserve_big(pairs_, estimate_rows(range));
    const char* const end = range.data() + range.size();
    const bool plain = !named_ && layout_.source == 0 && layout_.target == 1 && !layout_.type;
    std::string_view rest(range.data(), file_.end());
    for (Record row;;) {
      if (plain) rest = {scan_plain_rows(rest.data(), end), file_.end()};
      if (!take_record(rest, layout_.separator, row) || row.place >= end) return true;
      if (!named_ && layout_.separator == '\t') allow_spaces(row);
      refuse_spreadsheet_errors(row);
      if (!is_passed_over(row) && !read_row(row)) return false;
      if (rest.data() > end) return false;
    }
  }

  Listing finish(const Ranks& ranks) && {
    listing_.readers = ranks;
    listing_.remarks = layout_.remarks;
    listing_.unused = layout_.unused;
    check_totals(ranks.sum(pairs_.size()), ranks.any(!listing_.weights.empty()));
    listing_.direction = layout_.direction;
    if (layout_.type) listing_.direction = stated_direction(ranks.any(any_directed_));
    if (marked_rows_ > 0) {
      listing_.remarks.push_back(counted(marked_rows_, "line") +
                                 " starting with # or % read as edges");
    }
    if (named_) {
      name_agents();
    } else {
      number_agents(std::move(pairs_), file_, listing_);
    }
    return std::move(listing_);
  }

 private:
  // A little more than there are, if the lines at the end are at most twice as long as the rest.
  static std::size_t estimate_rows(std::string_view range) {
    const std::string_view last =
        range.substr(range.size() - std::min<std::size_t>(range.size(), 4096));
    const auto lines = std::max(std::ranges::count(last, '\n'), std::ranges::count(last, '\r'));
    return std::min(range.size() / 4, (range.size() / 4096 + 1) * lines * 5 / 4);
  }

  // The quick way through rows of bare integers and numbers. Stops before any other row.
  const char* scan_plain_rows(const char* row, const char* end) {
    const char separator = layout_.separator;
    const char other = separator == blanks ? '\t' : separator;
    if (file_.end() - row <= lookahead) return row;
    for (end = std::min(end, file_.end() - lookahead); row < end;) {
      const char* next = row;
      IdPair pair{};
      if (!take_plain_integer(next, pair.source) || (*next != separator && *next != other)) break;
      if (!take_plain_integer(++next, pair.target)) break;
      if ((*next != '\n' || layout_.weight) && !take_plain_cells(next)) break;
      pairs_.push_back(pair);
      row = next + 1;
    }
    return row;
  }

  // Moves `next` from the end of a row's ids to the last letter of its line end.
  bool take_plain_cells(const char*& next) {
    const auto is_numeric = [](char c) {
      return is_digit(c) || c == '.' || c == '-' || c == '+' || c == 'e';
    };
    std::string_view rest(next, file_.end());
    std::string_view weight;
    for (std::size_t column = 2; column < layout_.width; ++column) {
      if (layout_.separator == blanks ? take_while(rest, is_blank).empty()
                                      : !take(rest, {&layout_.separator, 1})) {
        return false;
      }
      const std::string_view cell = take(rest, "{}") ? "" : take_while(rest, is_numeric);
      if (column == layout_.weight) weight = cell;
    }
    take_while(rest, is_blank);
    if (!take(rest, "\r\n") && !take(rest, "\n") && !take(rest, "\r")) return false;
    if (layout_.weight) {
      if (weight.empty()) return false;
      listing_.set_weight(pairs_.size(), parse_weight(weight, file_, next, layout_.decimal_comma));
    }
    next = rest.data() - 1;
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
      if (id.starts_with('#') &&
          is_one_of(id, {"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!"})) {
        file_.fail(row.place,
                   excerpt(id) + " is a spreadsheet's error: put the agent's name there");
      }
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
             !has_integer_ends(row);
    const bool in_table = layout_.separator != blanks && !layout_.header_row.empty();
    return !(named_ || (in_table && row.cells.size() == layout_.width)) || layout_.konect ||
           row.bad_quotes ||
           (layout_.separator == blanks ? row.cells.size() != layout_.width : row.cells.size() < 2);
  }

  bool read_row(const Record& row) {
    check_shape(row);
    refuse_lost_names(row);
    const std::size_t edge = pairs_.size();
    if (!add_ends(row.cells[layout_.source], row.cells[layout_.target], row.place)) return false;
    if (row.is_marked()) ++marked_rows_;
    if (const auto weight = weight_of(row)) {
      listing_.set_weight(edge, parse_weight(*weight, file_, row.place, layout_.decimal_comma));
    }
    if (layout_.type) {
      const std::string_view type = row.cell(*layout_.type);
      if (!is_one_of(type, {"directed", "undirected", "mutual"})) {
        file_.fail(row.place, "the type must be Directed or Undirected, not " + excerpt(type));
      }
      const bool directed = is_one_of(type, {"directed"});
      any_directed_ = any_directed_ || directed;
      if (!directed) listing_.set_mutual(edge);
    }

    return true;
  }

  void check_shape(const Record& row) const {
    row.check_quotes(file_);
    if (row.cell(layout_.source).empty() || row.cell(layout_.target).empty()) {
      file_.fail(row.place, "an edge needs a source and a target, and this line lacks one");
    }
    const std::size_t cells = row.cells.size();
    // Some of NetworkX's edges may have a weight where most have none.
    const bool optional_third = cells == 3 && layout_.header.empty() && layout_.width == 2 &&
                                (parse_number(row.cells[2]) || row.cells[2].starts_with('{'));
    const bool may_be_short =
        layout_.separator != blanks || layout_.width == 3 || !layout_.header.empty();
    if (cells == layout_.width || (cells < layout_.width && may_be_short) || optional_third ||
        layout_.konect)
      return;
    file_.fail(row.place,
               fmt::format("this line has {} cells where others have {}: write one edge a line, "
                           "and put a name that holds the separator in quotes",
                           cells, layout_.width));
  }

  bool add_ends(std::string_view source, std::string_view target, const char* place) {
    if (!named_) {
      const auto first = integer_name(source);
      const auto second = integer_name(target);
      if (first && second) pairs_.push_back({*first, *second});
      return first && second;
    }
    file_.check_text(place, source);
    file_.check_text(place, target);
    if (layout_.two_sets) {
      names_.add("L" + std::string(source), "R" + std::string(target), pairs_);
    } else {
      names_.add(source, target, pairs_);
    }
    return true;
  }

  std::optional<std::string_view> weight_of(const Record& row) const {
    std::string_view dictionary = row.cell(2);
    if (layout_.weight) return row.cell(*layout_.weight);
    if (!dictionary.starts_with("{'")) return std::nullopt;
    if (!dictionary.ends_with('}')) file_.fail(row.place, "the attributes lack their closing }");
    for (std::string_view key, value; take_entry(dictionary, key, value);) {
      if (is_weight(key, options_)) return value;
    }
    return std::nullopt;
  }

  void check_totals(std::uint64_t edges, bool weighted) const {
    if (edges < layout_.promised_edges) {
      file_.fail(layout_.promise,
                 fmt::format("this line promises {}, but the file ends after {}: get a whole copy, "
                             "or remove the line if you shortened the file",
                             counted(layout_.promised_edges, "edge"), fmt::group_digits(edges)));
    }
    if (edges > 0 && !weighted && !options_.weight_column.empty()) {
      refuse_weight_name(file_, options_, layout_.unused);
    }
  }

  void name_agents() {
    const auto names = names_.flush(pairs_);
    std::vector<Agent> numbers;
    listing_.names = order_names(names, numbers);
    listing_.agents = names.size();
    reserve_big(listing_.edges, pairs_.size());
    for (const auto& [source, target] : pairs_)
      listing_.edges.push_back({numbers[source], numbers[target]});
    remark_on_slips(names, listing_.remarks);
    if (!layout_.two_sets) return;
    listing_.remarks.emplace_back("the two sets of ids are named L1, L2, ... and R1, R2, ...");
    AgentColumn side{
        .name = "side", .file = file_.name(), .lines = std::vector<std::uint32_t>(names.size())};
    for (Agent a = 0; a < names.size(); ++a)
      side.cells.emplace_back(listing_.names.text(a)[0] == 'L' ? "left" : "right");
    listing_.attributes.push_back(std::move(side));
  }

  const InputFile& file_;
  const FileOptions& options_;
  const EdgeLayout& layout_;
  bool named_;  // ids are any text, and `pairs_` holds their numbers in `names_`
  PairIndexer<std::string, std::string_view> names_;
  std::vector<IdPair> pairs_;
  Listing listing_;
  bool any_directed_ = false;
  std::uint64_t marked_rows_ = 0;
};

// This rank's share of the bytes, moved on to whole lines.
std::string_view share_of_lines(std::string_view text, const Ranks& ranks) {
  const auto line_start = [&](std::size_t offset) {
    std::string_view rest = text.substr(offset);
    if (offset > 0) take_line(rest);
    return rest.data();
  };
  const Block bytes = Block::share(text.size(), ranks);
  return {line_start(bytes.first), line_start(bytes.last)};
}

std::optional<Listing> read_integer_ids(const InputFile& file, const FileOptions& options,
                                        const EdgeLayout& layout, const Ranks& ranks) {
  EdgeScanner scanner(file, options, layout, false);
  bool readable = true;
  // A rank that began inside a quoted cell sees faults where there are none, so these must wait.
  std::exception_ptr failure;
  try {
    readable = scanner.scan(share_of_lines(layout.body, ranks));
  } catch (...) {
    failure = std::current_exception();
  }
  if (ranks.any(!readable)) return std::nullopt;
  ranks.agree([&] {
    if (failure) std::rethrow_exception(failure);
  });
  Listing listing = std::move(scanner).finish(ranks);
  if (listing.agents == 0) return std::nullopt;  // every name may start with #
  return listing;
}

}  // namespace

Listing read_edge_list(const InputFile& file, const FileOptions& options, const Ranks& ranks) {
  const EdgeLayout layout = find_layout(file, options);
  if (!layout.two_sets) {
    if (auto listing = read_integer_ids(file, options, layout, ranks)) return std::move(*listing);
  }
  // With one reader, a cell that spans lines is no obstacle.
  if (!layout.two_sets && ranks.size() > 1) return read_edge_list(file, options, Ranks());
  EdgeScanner scanner(file, options, layout, true);
  scanner.scan(layout.body);
  return std::move(scanner).finish(Ranks());
}

}  // namespace credence

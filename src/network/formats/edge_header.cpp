#include "network/formats/edge_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <credence/errors.hpp>

#include "core/table.hpp"
#include "core/text.hpp"

namespace credence {
namespace {

using Top = EdgeLayout::Top;

constexpr std::size_t most_title_rows = 10;

const Words source_words{"source", "from", "src", "sender", "origin", "ego", "follower", "citing"};
const Words target_words{"target",   "to",          "dst",       "tgt",       "trg",
                         "dest",     "destination", "receiver",  "recipient", "alter",
                         "followee", "followed",    "following", "cited"};

std::optional<Ends> headed_ends(const std::vector<std::string_view>& cells, Words sources,
                                Words targets) {
  const auto column = [&](Words words) {
    auto found = cells.end();
    for (const std::string_view word : words) {
      if (found == cells.end()) found = std::ranges::find(cells, word, role_of);
    }
    return std::size_t(found - cells.begin());
  };
  const Ends ends{column(sources), column(targets)};
  return std::max(ends.first, ends.second) < cells.size() ? std::optional(ends) : std::nullopt;
}

bool has_integer_ends(const Record& row) {
  return integer_name(row.cell(0)) && integer_name(row.cell(1));
}

class HeaderFinder {
 public:
  HeaderFinder(Records rows, const InputFile& file, const FileOptions& options, EdgeLayout& layout)
      : rows_(rows), file_(file), options_(options), layout_(layout) {}

  Records rows_below() && {
    find();
    return rows_;
  }

 private:
  bool keyed() const { return !options_.source_column.empty(); }
  bool keyed_by_name() const { return keyed() && !parse_integer(options_.source_column); }

  // Whether the row names the ends, or has a heading that a key asks for.
  bool names_columns(const Record& row, bool by_letters) const {
    const auto is_keyed = [&](std::string_view cell) {
      return !cell.empty() && !parse_integer(cell) &&
             is_one_of(cell,
                       {options_.source_column, options_.weight_column, options_.time_column});
    };
    return std::ranges::any_of(row.cells, is_keyed) || named_ends(row.cells, by_letters);
  }

  // The header is the row that names the ends, or else the last comment if that does, or else the
  // first row if it has words above numbers. Rows above it are a title.
  void find() {
    const std::size_t width = usual_width(rows_);
    const Records first = rows_.first(std::min(rows_.size(), most_title_rows));
    const Records top(first.begin(), std::ranges::find_if(first, has_integer_ends));
    const auto named = std::ranges::find_if(top, [&](const Record& row) {
      const bool is_sentence = layout_.separator == blanks && row.cells.size() > width;
      return names_columns(row, false) && !is_sentence;
    });
    Record comment;
    std::string_view after = layout_.preamble.last_comment;
    const bool commented = !options_.header && take_record(after, layout_.separator, comment) &&
                           (comment.width == width || comment.width == rows_[0].width) &&
                           names_columns(comment, true);
    // Below the comments that Credence writes, every row is an edge, whatever its names are.
    const bool written = commented && comment.cell(0) == "source" &&
                         layout_.preamble.direction != Listing::Direction::unstated;
    if (named != top.end() && !written) {
      if (named != top.begin() && !options_.header) layout_.top = Top::presumed_header;
      skip_titles(named - top.begin());
      return take_header();
    }
    if (commented) {
      layout_.header.assign(comment.cells.begin(), comment.cells.end());
      layout_.body = {after.data(), file_.end()};
      return;
    }
    skip_titles(count_titles(top, width));
    if (options_.header || keyed_by_name()) return take_header();
    presume_first_row();
  }

  // A title is one cell of a spreadsheet's row, or words of another width above integer ids.
  std::size_t count_titles(Records top, std::size_t width) const {
    const bool above_integers = top.size() < rows_.size() &&
                                std::ranges::all_of(rows_.subspan(top.size()), has_integer_ends);
    const auto is_title = [&](const Record& row) {
      if (is_number(row.cell(0)) || &row == &rows_.back()) return false;
      if (row.cells.size() == 1 && layout_.separator != blanks) return true;
      if (&row == &top.back() && (options_.header || row.is_quoted(0))) return false;
      const bool fits =
          layout_.separator == blanks ? row.width == width : row.cells.size() >= width;
      return above_integers && (options_.header || !fits);
    };
    return std::ranges::find_if_not(top, is_title) - top.begin();
  }

  void presume_first_row() {
    const Record& row = rows_[0];
    const Records below = rows_.subspan(1);
    const bool of_words = !is_number(row.cell(0)) && !is_number(row.cell(1));
    const bool of_pandas = layout_.separator != blanks && row.cell(0) == "0" && row.cell(1) == "1";
    const bool indexed = row.cells.size() > 2 && is_index_name(row.cell(0));
    if (indexed || (of_words && heads_numbers(row, below))) {
      layout_.top = Top::presumed_header;
      layout_.remarks.push_back(
          fmt::format("line {} taken for a header", file_.line_of(row.place)));
      take_header();
    } else if (of_pandas && row.cell(2) == "2" && !below.empty()) {
      ask_for_header(file_, row.place);
    } else if (of_pandas || (of_words && std::ranges::none_of(row.cells, is_number))) {
      layout_.top = Top::presumed_edge;
      if (of_pandas) layout_.remarks.emplace_back("0,1 read as an edge, not as pandas' header");
    }
  }

  void skip_titles(std::size_t count) {
    if (count == 0) return;
    rows_ = rows_.subspan(count);
    layout_.body = {rows_[0].place, file_.end()};
    layout_.remarks.push_back(counted(count, "title line") + " skipped");
  }

  void take_header() {
    Record header;
    layout_.body = {rows_[0].place, file_.end()};
    take_record(layout_.body, layout_.separator, header);
    layout_.header.assign(header.cells.begin(), header.cells.end());
    layout_.header_row = layout_.header;
    layout_.header.resize(header.width);
    rows_ = rows_.subspan(1);
    if (!is_one_short(header, rows_)) return;
    // R gives its column of row names no heading.
    if (keyed() && !keyed_by_name()) {
      if (options_.source_column == "1" || options_.target_column == "1") return;
    } else if (!starts_with_row_numbers(rows_, true)) {
      ask_for_ends(file_, rows_[0].place,
                   "the rows have one cell more than the header, as with row numbers, or a decimal "
                   "comma outside quotes",
                   1, 2);
    }
    layout_.header.emplace(layout_.header.begin());
    layout_.remarks.emplace_back("column 1 taken for row names");
  }

  Records rows_;
  const InputFile& file_;
  const FileOptions& options_;
  EdgeLayout& layout_;
};

}  // namespace

Records find_header(Records rows, const InputFile& file, const FileOptions& options,
                    EdgeLayout& layout) {
  return HeaderFinder(rows, file, options, layout).rows_below();
}

std::optional<Ends> named_ends(const std::vector<std::string_view>& cells, bool by_letters) {
  const auto ends = headed_ends(cells, source_words, target_words);
  return ends || !by_letters ? ends : headed_ends(cells, {"i", "u"}, {"j", "v"});
}

bool starts_with_row_numbers(Records rows, bool or_quoted) {
  return have_own_first_cells(rows) && std::ranges::all_of(rows, [&](const Record& row) {
           return parse_integer(row.cell(0)) &&
                  (!is_number(row.cell(1)) || (or_quoted && row.is_quoted(0)));
         });
}

void ask_for_header(const InputFile& file, const char* place) {
  ask(file, place, "it is unclear whether the file starts with a header",
      {{"network.header=true", "it does"}, {"network.header=false", "every row is of agents"}});
}

std::string role_of(std::string_view heading) {
  std::string word = lower(heading);
  std::erase_if(word,
                [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; });
  for (const std::string_view ending :
       {"pmid", "id", "doi", "name", "screen", "handle", "login", "node", "vertex", "user",
        "account", "author", "paper", "article", "patent"}) {
    if (word.ends_with(ending) && word != ending) word.resize(word.size() - ending.size());
  }
  return word.starts_with("node") && word != "node" ? word.substr(4) : word;
}

std::string numbered_stem(std::string_view heading) {
  const std::size_t end = heading.find_last_not_of("0123456789 _.#") + 1;
  return end > 0 && is_digit(heading.back()) ? lower(heading.substr(0, end)) : "";
}

std::size_t keyed_column(std::string_view key, const std::string& wanted,
                         const std::vector<std::string>& header, std::size_t width,
                         const InputFile& file) {
  if (const auto number = parse_integer(wanted); number > 0 && number <= std::int64_t(width))
    return *number - 1;
  for (std::size_t c = 0; c < header.size(); ++c) {
    if (is_one_of(header[c], {wanted})) return c;
  }
  throw InputError(fmt::format("{}: network.{} is {}, but the file has {} columns{}", file.name(),
                               key, excerpt(wanted), width,
                               header.empty() ? " and no header" : ": " + list_names(header)));
}

}  // namespace credence

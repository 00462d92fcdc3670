// The ends of an edge list's edges are the columns that the keys, the header or the format name.
// Failing that they are the first two that hold nothing else, if there are no more, or if only
// those two draw on the same names. Any other table is refused with the keys to set.
#include "network/formats/edge_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <credence/errors.hpp>

#include "core/overlap.hpp"
#include "core/table.hpp"
#include "core/text.hpp"

namespace credence {
namespace {

using Records = std::span<const Record>;
using Words = std::initializer_list<std::string_view>;
using Ends = std::pair<std::size_t, std::size_t>;
using Top = EdgeLayout::Top;

const Words source_words{"source", "from", "src", "sender", "origin", "ego", "follower", "citing"};
const Words target_words{"target",   "to",          "dst",       "tgt",       "trg",
                         "dest",     "destination", "receiver",  "recipient", "alter",
                         "followee", "followed",    "following", "cited"};
// Information flows against these: to a follower, and from a paper that is cited.
const Words listener_words{"follower", "citing", "citer", "fan", "subscriber"};
const Words speaker_words{"followee", "followed", "following", "follows", "cited", "cites"};
const Words time_words{"time", "timestamp", "t", "date", "datetime", "year"};
const Words weight_words{"weight", "count", "value", "score", "strength"};

constexpr std::size_t most_title_rows = 10, most_compared_columns = 64;
constexpr double same_names = 1.0 / 3;  // the `overlap` of two columns that draw on the same names

template <class Cells>
std::optional<Ends> headed_ends(const Cells& cells, Words sources, Words targets) {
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

// Single letters name the ends only in a row that is known to be a header.
template <class Cells>
std::optional<Ends> named_ends(const Cells& cells, bool by_letters) {
  const auto ends = headed_ends(cells, source_words, target_words);
  return ends || !by_letters ? ends : headed_ends(cells, {"i", "u"}, {"j", "v"});
}

bool has_integer_ends(const Record& row) {
  return integer_name(row.cell(0)) && integer_name(row.cell(1));
}

class LayoutFinder {
 public:
  LayoutFinder(const InputFile& file, const FileOptions& options)
      : file_(file), options_(options), sample_(sample_records(file)) {
    if (!std::ranges::all_of(sample_.records, &Record::is_marked))
      std::erase_if(sample_.records, std::mem_fn(&Record::is_marked));
    rows_ = sample_.records;
    layout_.preamble = read_preamble(file);
    layout_.separator = sample_.separator;
    layout_.body = layout_.preamble.body;
  }

  EdgeLayout find() && {
    if (rows_.empty()) return std::move(layout_);
    if (!layout_.preamble.konect && options_.header != false) find_header();
    const bool by_header = !layout_.header.empty();
    layout_.width =
        std::max<std::size_t>(by_header ? layout_.header.size() : usual_width(rows_), 2);
    find_values();
    find_ends();
    // Cells beyond the header may be the rest of a weight with a decimal comma.
    layout_.ragged = layout_.preamble.konect || (keyed() && !(by_header && layout_.weight));
    list_unused();
    return std::move(layout_);
  }

 private:
  bool keyed() const { return !options_.source_column.empty(); }
  bool keyed_by_name() const { return keyed() && !parse_integer(options_.source_column); }
  std::string heading(std::size_t c) const {
    return c < layout_.header.size() ? layout_.header[c] : "";
  }
  std::string role(std::size_t c) const { return role_of(heading(c)); }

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
  void find_header() {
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
    } else if (!starts_with_row_numbers(true)) {
      ask_for_ends(file_, rows_[0].place,
                   "the rows have one cell more than the header, as with row numbers, or a decimal "
                   "comma outside quotes",
                   1, 2);
    }
    layout_.header.emplace(layout_.header.begin());
    layout_.remarks.emplace_back("column 1 taken for row names");
  }

  // Whole numbers, each once, that stand before names or in quotes.
  bool starts_with_row_numbers(bool or_quoted) const {
    return have_own_first_cells(rows_) && std::ranges::all_of(rows_, [&](const Record& row) {
             return parse_integer(row.cell(0)) &&
                    (!is_number(row.cell(1)) || (or_quoted && row.is_quoted(0)));
           });
  }

  std::size_t column(std::string_view key, const std::string& wanted) const {
    return keyed_column(key, wanted, layout_.header, std::max(layout_.width, usual_width(rows_)),
                        file_);
  }

  std::optional<std::size_t> column_headed(Words words) const {
    const auto fits = [&](const std::string& cell) { return is_one_of(cell, words); };
    const auto found = std::ranges::find_if(layout_.header, fits);
    if (found == layout_.header.end()) return std::nullopt;
    if (std::count_if(found, layout_.header.end(), fits) > 1)
      file_.fail(layout_.body.data() - 1,
                 "two columns are called " + excerpt(*found) + ": rename one");
    return found - layout_.header.begin();
  }

  void find_values() {
    if (const std::string& wanted = options_.weight_column; parse_integer(wanted)) {
      layout_.weight = column("weight", wanted);
    } else if (options_.use_weights) {
      layout_.weight = column_headed({wanted.empty() ? "weight" : std::string_view(wanted)});
      if (wanted.empty() && !is_one_of(layout_.preamble.weights, {"", "unweighted"}))
        layout_.weight = 2;
    }
    if (!options_.time_column.empty()) layout_.time = column("time", options_.time_column);
    layout_.relation = column_headed({"relation", "layer"});
    const auto type = column_headed({"type"});
    const auto tells_direction = [&](const Record& row) {
      return type && is_one_of(row.cell(*type), {"directed", "undirected", "mutual"});
    };
    if (std::ranges::any_of(rows_, tells_direction)) {
      layout_.type = type;
    } else if (!layout_.relation && !options_.relation.empty()) {
      layout_.relation = type ? type : column_headed({"relationship"});
    }
  }

  bool has_known_use(std::size_t c) const {
    return c == layout_.weight || c == layout_.time || c == layout_.type || c == layout_.relation;
  }

  bool is_index(std::size_t c) const {
    return c < layout_.header.size() &&
           (is_index_name(heading(c)) || is_one_of(role(c), {"index", "edge"}));
  }

  void find_ends() {
    auto ends = layout_.preamble.konect ? Ends{0, 1} : named_ends(layout_.header, true);
    if (keyed())
      ends = {column("source", options_.source_column), column("target", options_.target_column)};
    // As SocioPatterns has them: t i j.
    if (!ends && layout_.header.empty() && layout_.time == 0) ends = {1, 2};
    layout_.ends_named = ends.has_value();
    std::tie(layout_.source, layout_.target) = ends ? *ends : first_free_columns();
    if (layout_.source == layout_.target)
      throw InputError(file_.name() + ": network.source and network.target must be two columns");
    if (has_known_use(layout_.source) || has_known_use(layout_.target))
      throw InputError(file_.name() + ": the weights or times need another column than the ends");
    layout_.listeners_first = !keyed() && (is_one_of(role(layout_.source), listener_words) ||
                                           is_one_of(role(layout_.target), speaker_words));
  }

  Ends first_free_columns() const {
    const char* place = rows_.empty() ? file_.end() : rows_[0].place;
    std::vector<std::size_t> free;
    for (std::size_t c = 0; c < std::min(layout_.width, most_compared_columns); ++c) {
      if (is_one_of(role(c), {"source", "target", "from", "to"}))
        ask_for_ends(file_, place, "the header names only one end of the edges", 0, 1);
      const bool of_values = is_one_of(role(c), time_words) || is_one_of(role(c), weight_words);
      if (!has_known_use(c) && !is_index(c) && !of_values) free.push_back(c);
    }
    if (free.size() < 2) ask_for_ends(file_, place, "only one column may hold agents", 0, 1);
    const bool numbered = free.size() > 2 && free[0] == 0 && starts_with_row_numbers(false);
    if (numbered) {
      free.erase(free.begin());
    } else {
      // Neither fractions nor dictionaries are names. One in the first rows spares a look at all.
      const auto holds_values = [&](std::size_t c) {
        return std::ranges::any_of(rows_, [c](const Record& row) { return is_value(row.cell(c)); });
      };
      free.erase(std::remove_if(free.begin() + 2, free.end(), holds_values), free.end());
    }
    if (numbered || free.size() > 2) confirm_first_two(free, numbered, place);
    return {free[0], free[1]};
  }

  static bool is_value(std::string_view cell) {
    return cell.starts_with('{') ||
           (!std::ranges::all_of(cell, is_digit) && !parse_integer(cell) && is_number(cell));
  }

  // The one test over the data. It takes in every row, so that their order cannot matter.
  void confirm_first_two(const std::vector<std::size_t>& free, bool numbered,
                         const char* place) const {
    std::vector<ValueSample> values(free.size());
    std::vector<bool> has_names(free.size()), has_values(free.size());
    std::string_view rest = layout_.body;
    for (Record row; take_record(rest, layout_.separator, row);) {
      for (std::size_t i = 0; i < free.size() && !row.is_marked(); ++i) {
        const std::string_view cell = row.cell(free[i]);
        if (cell.empty()) continue;
        values[i].add(cell);
        has_names[i] = true;
        if (i > 1 && is_value(cell)) has_values[i] = true;
      }
    }
    std::vector<std::size_t> rivals;
    for (std::size_t i = 0; i < free.size(); ++i) {
      values[i].compact();
      if (i < 2 || (has_names[i] && !has_values[i])) rivals.push_back(i);
    }
    if (rivals.size() == 2 && !numbered) return;
    std::vector<Ends> alike;
    for (const std::size_t b : rivals) {
      for (const std::size_t a : rivals) {
        if (a < b && overlap(values[a], values[b]) >= same_names)
          alike.emplace_back(free[a], free[b]);
      }
    }
    const std::string stem = numbered_stem(heading(free[1]));
    const bool nominations = !stem.empty() && stem != numbered_stem(heading(free[0]));
    if (alike == std::vector<Ends>{{free[0], free[1]}} && !nominations) return;
    const auto [a, b] = alike.empty() ? Ends{free[0], free[1]} : alike[0];
    ask_for_ends(file_, place, "it is unclear which columns hold the two ends of an edge", a, b);
  }

  void list_unused() {
    std::set<std::string_view> keys;
    const auto is_dictionary = [](const Record& row) { return row.cell(2).starts_with('{'); };
    const bool dictionaries = std::ranges::any_of(rows_, is_dictionary);
    for (const Record& row : rows_) {
      std::string_view dictionary = is_dictionary(row) ? row.cell(2) : "";
      for (std::string_view key, value; take_entry(dictionary, key, value);) {
        if (!is_weight(key, options_) && keys.insert(key).second) layout_.unused.emplace_back(key);
      }
    }
    const bool weights_open = options_.use_weights && options_.weight_column.empty() &&
                              !layout_.weight && !layout_.preamble.konect;
    for (std::size_t c = 0; c < layout_.width; ++c) {
      if (c == layout_.source || c == layout_.target || has_known_use(c) ||
          (dictionaries && c == 2) || (c == 0 && is_index(c)) ||
          (c > 1 && layout_.preamble.weights == "dynamic"))
        continue;
      const auto is_empty = [c](const Record& row) { return row.cell(c).empty(); };
      if (heading(c).empty() && std::ranges::all_of(rows_, is_empty)) continue;
      layout_.unused.push_back(heading(c).empty() ? fmt::format("column {}", c + 1) : heading(c));
      if (weights_open && c > std::min(layout_.source, layout_.target) &&
          !is_one_of(role(c), time_words) && !is_one_of(heading(c), {"id", "key"}))
        layout_.possible_ties.push_back(c);
    }
    if (layout_.weight && !options_.weight_column.empty())
      layout_.remarks.push_back(fmt::format("weights from column {}", *layout_.weight + 1));
  }

  const InputFile& file_;
  const FileOptions& options_;
  Sample sample_;
  Records rows_;  // the first ones below any title and header
  EdgeLayout layout_;
};

}  // namespace

EdgeLayout find_layout(const InputFile& file, const FileOptions& options) {
  return LayoutFinder(file, options).find();
}

void ask_for_ends(const InputFile& file, const char* place, const std::string& doubt, std::size_t a,
                  std::size_t b) {
  ask(file, place, doubt,
      {{fmt::format("network.source={} --set network.target={}", a + 1, b + 1),
        fmt::format("columns {} and {} hold the ends (or give two others)", a + 1, b + 1)},
       {"network.format=adjacency", "each row has an agent and then its neighbours"},
       {"network.format=matrix", "it is an adjacency matrix"}});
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
       {"id", "name", "node", "vertex", "user", "paper", "patent"}) {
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

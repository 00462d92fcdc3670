// The ends of an edge list's edges are the columns that the keys, the header or the format name.
// Failing that they are the first two that hold nothing else, if there are no more, or if only
// those two draw on the same names. Any other table is refused with the keys to set.
#include "network/formats/edge_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <credence/errors.hpp>

#include "core/overlap.hpp"
#include "core/table.hpp"
#include "network/formats/edge_header.hpp"

namespace credence {
namespace {

// Information flows against these: to a follower, and from a paper that is cited.
const Words listener_words{"follower",   "citing",    "citer",     "fan",
                           "subscriber", "followers", "retweeter", "listener"};
const Words speaker_words{"followee", "followed",  "following", "follows", "cited",
                          "cites",    "followees", "retweeted", "speaker"};
const Words time_words{"time", "timestamp", "t", "date", "datetime", "year"};
const Words weight_words{"weight", "count", "value", "score", "strength"};

constexpr std::size_t most_compared_columns = 64;
constexpr double same_names = 1.0 / 3;  // the `overlap` of two columns that draw on the same names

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
    if (!layout_.preamble.konect && options_.header != false)
      rows_ = find_header(rows_, file_, options_, layout_);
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
  std::string heading(std::size_t c) const {
    return c < layout_.header.size() ? layout_.header[c] : "";
  }
  std::string role(std::size_t c) const { return role_of(heading(c)); }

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
    auto ends = layout_.preamble.konect
                    ? Ends{0, 1}
                    : named_ends({layout_.header.begin(), layout_.header.end()}, true);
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
    const bool numbered = free.size() > 2 && free[0] == 0 && starts_with_row_numbers(rows_, false);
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
           (!std::ranges::all_of(cell, is_digit) && !integer_name(cell) && is_number(cell));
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

}  // namespace credence

#include "core/records.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "core/scan.hpp"

namespace credence {
namespace {

constexpr std::size_t sampled_records = 200;

std::string_view take_quoted(std::string_view& text, Record& record) {
  std::size_t close = text.find('"', 1);
  while (close != std::string_view::npos && text.substr(close).starts_with("\"\"")) {
    close = text.find('"', close + 2);
  }
  if (close == std::string_view::npos) {
    record.bad_quotes = true;
    return take_while(text, [](char letter) { return !is_line_end(letter); });
  }
  std::string_view cell = text.substr(1, close - 1);
  text.remove_prefix(close + 1);

  if (is_guarded_formula(cell)) cell.remove_prefix(1);
  if (cell.find('"') == std::string_view::npos) return cell;
  std::string& plain = record.unescaped.emplace_front();
  for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) plain += cell[i];
  return plain;
}

// As NetworkX writes the nodes of a grid: (0, 1).
bool starts_tuple(std::string_view text) {
  if (!text.starts_with('(')) return false;
  text = text.substr(0, 100);
  const std::string_view line = take_line(text);
  return line.find(", ") < line.find(')') && line.find(')') != std::string_view::npos;
}

// The quick way: the length of a cell of letters and digits alone, or 0 for any other.
std::size_t bare_length(std::string_view text, char separator) {
  const auto bare = take_while(text, [](char c) { return c >= '-' && c <= 'z' && c != ';'; });
  return text.empty() || text[0] == separator || is_line_end(text[0]) ? bare.size() : 0;
}

void split(std::string_view& text, char separator, Record& record) {
  const auto is_padding = [=](char c) { return is_blank(c) && (c != '\t' || separator != '\t'); };
  const auto in_line = [](char c) { return !is_line_end(c); };
  const auto in_cell = [=](char c) {
    return c != separator && !is_line_end(c) && (c != '\t' || separator != blanks);
  };
  for (bool more = true; more;) {
    take_while(text, is_padding);
    const bool late = record.cells.size() >= 2;
    if (late && separator == blanks && text.starts_with('#')) break;
    if (const std::size_t length = bare_length(text, separator); length > 0) {
      record.cells.emplace_back(text.data(), length);
      text.remove_prefix(length);
    } else if (text.starts_with('"')) {
      record.cells.push_back(take_quoted(text, record));
      if (!trim(take_while(text, in_cell)).empty()) record.bad_quotes = true;
    } else if (late && text.starts_with("{'")) {  // NetworkX's dictionary of attributes
      record.cells.push_back(trim(take_while(text, in_line)));
    } else if (starts_tuple(text)) {
      int depth = 0;
      record.cells.push_back(trim(take_while(text, [&](char c) {
        depth += c == '(' ? 1 : c == ')' ? -1 : 0;
        return in_cell(c) || (depth > 0 && (c == ',' || c == ' '));
      })));
    } else {
      record.cells.push_back(trim(take_while(text, in_cell)));
    }
    more = !text.empty() && in_line(text[0]);
    if (more) text.remove_prefix(1);
  }
  take_line(text);
  record.width = record.cells.size();
  while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
  if (separator == blanks) record.width = record.cells.size();
}

bool is_comment_mark(char letter) { return letter == '#' || letter == '%'; }

bool is_sure_comment(std::string_view line, char separator) {
  if (take_while(line, is_comment_mark).empty()) return false;
  return line.empty() || (is_space(line[0]) && (line[0] != '\t' || separator != '\t'));
}

std::vector<Record> first_records(std::string_view text, char separator) {
  std::vector<Record> records;
  for (Record record; records.size() < sampled_records && take_record(text, separator, record);) {
    records.push_back(std::exchange(record, {}));
    if (records.back().bad_quotes) break;
  }
  return records;
}

bool is_spreadsheet(const InputFile& file) { return is_one_of(file.extension(), {".csv", ".tsv"}); }

// Whether blanks part the line, and another separator only happens to occur in it, as in
// "1 2 0,5", "a b 0,5" or "a b {'x': 1, 'y': 2}".
bool is_parted_by_blanks(const Record& record, char separator, const InputFile& file) {
  std::string_view rest(record.place, file.end());
  std::string_view line = take_line(rest);
  const std::string_view first = take_word(line);
  const std::string_view second = take_word(line);
  const std::string_view third = take_word(line);
  if (*record.place != '"' && record.cell(0).find(" {'") != std::string_view::npos) return true;
  if (record.cell(0) == first && (record.cell(1) == second || separator != '\t')) return false;

  if (separator == ',' && is_spreadsheet(file)) return false;
  if (separator == ',' && record.cells.size() == 2 && parse_number(third, true)) return true;
  return parse_integer(first) && parse_integer(second);
}

// The share of records that speak against a separator. A title does not.
double doubt(const Sample& sample, const InputFile& file) {
  std::size_t fits = 0;
  std::size_t misses = 0;
  for (const Record& record : sample.records) {
    if (record.width > 1 && !record.bad_quotes &&
        (fits > 0 || sample.separator == blanks ||
         !is_parted_by_blanks(record, sample.separator, file))) {
      const bool no_blanks = std::ranges::none_of(record.cells, [](std::string_view cell) {
        return cell.find(' ') != std::string_view::npos;
      });
      const bool below_title = is_spreadsheet(file) ? sample.separator != blanks : no_blanks;
      if (fits++ == 0 && misses < 10 && below_title) misses = 0;
    } else if (!record.is_marked()) {
      ++misses;
    }
  }
  return fits == 0 ? 1 : double(misses) / double(fits + misses);
}

// The lower the better. Of separators that part every row, the right one has names recur from the
// first column in the second, leaves no quotes in cells, and gives rows of one width. Blanks are a
// last resort.
using Score = std::tuple<double, std::ptrdiff_t, std::ptrdiff_t, std::ptrdiff_t>;

Score judge(const Sample& sample, const InputFile& file) {
  const std::size_t width = usual_width(sample.records);
  std::set<std::string_view> firsts;
  for (const Record& record : sample.records) firsts.insert(record.cell(0));
  const auto recurring = std::ranges::count_if(sample.records, [&](const Record& record) {
    return !record.cell(1).empty() && firsts.contains(record.cell(1));
  });
  const auto regular = std::ranges::count_if(sample.records, [&](const Record& record) {
    return width > 1 && record.cells.size() == width;
  });
  const auto with_quotes = std::ranges::count_if(sample.records, [](const Record& record) {
    return std::ranges::any_of(record.cells,
                               [](std::string_view cell) { return cell.find('"') != cell.npos; });
  });
  if (sample.separator != blanks) return {doubt(sample, file), -recurring, with_quotes, -regular};
  const bool plausible =
      width <= 3 && regular == std::ssize(sample.records) && !is_spreadsheet(file);
  return {doubt(sample, file), plausible ? -recurring : 0, with_quotes, 0};
}

// Whether two cells after the first could be the halves of 0,5.
bool may_hold_split_number(const Record& row) {
  const auto are_halves = [](std::string_view whole, std::string_view fraction) {
    return parse_integer(whole) && !fraction.empty() && std::ranges::all_of(fraction, is_digit);
  };
  return !row.cells.empty() &&
         std::adjacent_find(row.cells.begin() + 1, row.cells.end(), are_halves) != row.cells.end();
}

}  // namespace

bool is_guarded_formula(std::string_view cell) {
  return !take_while(cell, [](char letter) { return letter == '\''; }).empty() &&
         cell.substr(0, 1).find_first_of("=+-@\t\r") == 0;
}

bool Record::is_quoted(std::size_t index) const {
  const std::string_view text = cell(index);
  if (text.empty()) return false;
  // Only a cell with a quote inside may lie outside the file's text.
  return text.find('"') != std::string_view::npos ||
         (text.data() > place && *(text.data() - 1) == '"');
}

void Record::check_quotes(const InputFile& file) const {
  if (!bad_quotes) return;
  file.fail(place,
            "a quote is not closed where its cell ends: put the whole cell in quotes, and double "
            "any quote inside it");
}

bool take_record(std::string_view& text, char separator, Record& record) {
  record.cells.clear();
  record.unescaped.clear();
  record.bad_quotes = false;
  while (record.cells.empty() && !record.bad_quotes) {
    take_while(text, [=](char c) { return is_space(c) && (c != '\t' || separator != '\t'); });
    if (text.empty()) return false;
    record.place = text.data();
    if (is_sure_comment(text, separator)) {
      take_line(text);
    } else {
      split(text, separator, record);
    }
  }
  return true;
}

bool take_entry(std::string_view& dictionary, std::string_view& key, std::string_view& value) {
  take_while(dictionary, [](char letter) { return letter != '\''; });
  if (!take(dictionary, "'")) return false;
  key = take_while(dictionary, [](char letter) { return letter != '\''; });
  if (!take(dictionary, "':")) return false;
  int depth = 0;
  char quote = 0;
  bool escaped = false;
  value = trim(take_while(dictionary, [&](char letter) {
    if (quote != 0) {
      if (letter == quote && !escaped) quote = 0;
      escaped = letter == '\\' && !escaped;
      return true;
    }
    if (letter == '\'' || letter == '"') quote = letter;
    if (letter == '(' || letter == '[' || letter == '{') ++depth;
    if (letter == ')' || letter == ']' || letter == '}') --depth;
    return depth > 0 || (depth == 0 && letter != ',');
  }));
  // np.float64(0.5), or '0.5'.
  const std::size_t open = value.starts_with("np.")  ? value.find('(')
                           : value.starts_with('\'') ? 0
                                                     : value.size();
  if (open < value.size() && open + 2 <= value.size())
    value = value.substr(open + 1, value.size() - open - 2);
  return true;
}

bool take_comment(std::string_view& text, std::string_view& comment) {
  std::string_view rest = text;
  take_while(rest, is_space);
  if (take_while(rest, is_comment_mark).empty()) return false;
  comment = take_line(rest);
  text = rest;
  return true;
}

Sample sample_records(const InputFile& file) {
  Sample best;
  Score least{2, 0, 0, 0};
  for (const char separator : {'\t', ';', ',', '|', blanks}) {
    Sample sample{.separator = separator, .records = first_records(file.text(), separator)};
    const Score score = judge(sample, file);
    if (score >= least) continue;
    least = score;
    best = std::move(sample);
  }
  return best;
}

bool heads_numbers(const Record& row, std::span<const Record> below) {
  for (std::size_t c = 0; c < row.cells.size(); ++c) {
    const auto has_number = [c](const Record& other) { return is_number(other.cell(c)); };
    const auto has_word = [&](const Record& other) {
      return !has_number(other) && !is_missing(other.cell(c));
    };
    if (has_word(row) && std::ranges::any_of(below, has_number) &&
        std::ranges::none_of(below, has_word))
      return true;
  }
  return false;
}

bool have_own_first_cells(std::span<const Record> rows) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(rows,
                             [&](const Record& row) { return seen.insert(row.cell(0)).second; });
}

bool is_one_short(const Record& header, std::span<const Record> rows) {
  return header.width == header.cells.size() && header.cells.size() + 1 == usual_width(rows);
}

bool lacks_index_name(const Record& header, std::span<const Record> rows, char separator) {
  const auto all = [&](auto holds) { return std::ranges::all_of(rows, holds); };
  if (!is_one_short(header, rows)) return false;
  if (header.is_quoted(0)) return all([](const Record& row) { return row.is_quoted(0); });
  // Otherwise the extra cell could be the second word of a name, or the rest of a number.
  return header.cells.size() > 1 && have_own_first_cells(rows) &&
         (all([](const Record& row) { return parse_integer(row.cell(0)).has_value(); }) ||
          all([](const Record& row) { return parse_number(row.cell(1)).has_value(); })) &&
         !(separator == ',' && all(may_hold_split_number));
}

std::size_t usual_width(std::span<const Record> records) {
  std::map<std::size_t, std::size_t> counts;
  std::pair<std::size_t, std::size_t> best;
  for (const Record& record : records) {
    best = std::max(best, {++counts[record.cells.size()], record.cells.size()});
  }
  return best.second;
}

}  // namespace credence

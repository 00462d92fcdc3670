// UCINET's DL: a few statements on size, layout and labels, and then one or more matrices or lists.
#include <fmt/format.h>

#include <algorithm>

#include "core/scan.hpp"
#include "core/text.hpp"
#include "network/formats/draft.hpp"

namespace credence {
namespace {

class DlReader {
 public:
  DlReader(const InputFile& file, const FileOptions& options)
      : file_(file), rest_(file.text()), draft_(file, options) {}

  Listing read() && {
    if (!is_one_of(take_token(rest_, " ,=:"), {"dl"})) fail("a UCINET file starts with DL");
    while (read_statement()) continue;
    declare_agents();
    const bool half = format_.ends_with("half");
    for (std::int64_t matrix = 0; matrix < matrices_; ++matrix) {
      if (trim(rest_).empty() && (matrix > 0 || format_.find("list") == std::string::npos))
        fail("the file is cut off before a matrix");
      draft_.begin_relation(std::to_string(matrix + 1),
                            matrix < std::ssize(relations_) ? relations_[matrix] : "");
      half || format_ == "fullmatrix" ? read_entries() : read_lists();
    }
    if (!take_token(rest_).empty()) fail("there is more data than N and NM promise");
    label_agents();
    Listing listing = std::move(draft_).finish(!half && !two_mode_, {"label"});
    if (!half && !two_mode_) fold_if_symmetric(listing);
    return listing;
  }

 private:
  // The rows or the columns.
  struct Side {
    std::int64_t count = 0;
    bool embedded = false;  // whether their labels stand in the data
    std::vector<std::string_view> labels;
    NameIndex index;  // of the labels, without their case
  };

  [[noreturn]] void fail(const std::string& problem) const { file_.fail(rest_.data(), problem); }

  std::string_view take_token(std::string_view& text, std::string_view signs = " ,") const {
    const auto parts = [&](char c) {
      return is_space(c) || signs.find(c) != std::string_view::npos;
    };
    take_while(text, parts);
    if (!take(text, "\"")) return take_while(text, std::not_fn(parts));
    const std::string_view label =
        take_while(text, [](char c) { return c != '"' && !is_line_end(c); });
    if (!take(text, "\"")) file_.fail(text.data(), "a quote is not closed");
    return label;
  }

  bool take_keyword(std::initializer_list<std::string_view> words) {
    std::string_view ahead = rest_;
    if (!is_one_of(take_token(ahead, " ,=:"), words)) return false;
    take_while(ahead, [](char c) { return is_blank(c) || c == '=' || c == ':'; });
    rest_ = ahead;
    return true;
  }

  std::int64_t take_count() {
    const auto count = parse_integer(take_token(rest_));
    if (!count || *count < 1 || *count > most_agents)
      fail("expected a count from 1 to 2,000,000,000");
    return *count;
  }

  std::vector<std::string_view> take_labels(std::int64_t count) {
    std::vector<std::string_view> labels;
    while (std::ssize(labels) < count || labels.empty()) {
      labels.push_back(take_token(rest_, " ,="));
      if (count == 0 || rest_.empty() || is_one_of(labels.back(), {"data:"}))
        fail("the labels must follow their count, and be as many");
    }
    return labels;
  }

  // False once the data begins.
  bool read_statement() {
    if (take_keyword({"data"})) return false;
    if (take_keyword({"n"})) {
      rows_.count = columns_.count = take_count();
    } else if (take_keyword({"nr"})) {
      rows_.count = take_count();
    } else if (take_keyword({"nc"})) {
      columns_.count = take_count();
      two_mode_ = true;
    } else if (take_keyword({"nm"})) {
      matrices_ = take_count();
    } else if (take_keyword({"format"})) {
      read_format();
    } else if (take_keyword({"diagonal", "diag"})) {
      diagonal_ = !take_keyword({"absent", "no"});
      take_keyword({"present", "yes"});
    } else if (take_keyword({"matrix", "level"}) && take_keyword({"labels"})) {
      relations_ = take_labels(matrices_);
    } else {
      read_labels();
    }
    return true;
  }

  void read_format() {
    for (const auto& [name, abbreviation] : {std::pair{"fullmatrix", "fm"},
                                             {"upperhalf", "uh"},
                                             {"lowerhalf", "lh"},
                                             {"edgelist1", "el1"},
                                             {"edgelist2", "el2"},
                                             {"nodelist1", "nl1"},
                                             {"nodelist2", "nl2"}}) {
      if (!take_keyword({name, abbreviation})) continue;
      format_ = name;
      return;
    }
    fail("the format must be fullmatrix, upperhalf, lowerhalf, edgelist1 or 2, or nodelist1 or 2");
  }

  void read_labels() {
    const bool of_rows = take_keyword({"row"});
    const bool of_columns = take_keyword({"column", "col"});
    if (!take_keyword({"labels"}))
      fail("expected N, NR, NC, NM, FORMAT, DIAGONAL, LABELS or DATA, not " +
           excerpt(take_token(rest_)));
    const bool embedded = take_keyword({"embedded"});
    const auto labels = embedded ? std::vector<std::string_view>()
                                 : take_labels((of_columns ? columns_ : rows_).count);
    for (Side* side : {&rows_, &columns_}) {
      if (side == &rows_ ? of_columns : of_rows) continue;
      side->embedded = side->embedded || embedded;
      if (!embedded) side->labels = labels;
    }
  }

  void declare_agents() {
    if (rows_.count == 0 || columns_.count == 0) fail("N, or NR and NC, must come before the data");
    const bool labelled_apart =
        !rows_.labels.empty() && !columns_.labels.empty() && rows_.labels != columns_.labels;
    const bool labelled_alike = !rows_.labels.empty() && rows_.labels == columns_.labels;
    two_mode_ =
        rows_.count != columns_.count || format_.ends_with('2') || (two_mode_ && !labelled_alike);
    if (!two_mode_ && labelled_apart)
      fail("the rows and the columns need the same labels, or NR and NC");
    if (!two_mode_ && rows_.labels.empty()) rows_.labels = columns_.labels;
    draft_.number_agents(rows_.count + (two_mode_ ? columns_.count : 0), 1, rest_.data());
    if (two_mode_) draft_.remarks().emplace_back("rows and columns read as two sets of agents");
    for (Side* side : {&rows_, &columns_}) {
      for (const std::string_view label : side->labels) side->index.add(lower(label));
    }
  }

  // The agent whom a word in the data stands for: by its label if those are embedded, else by
  // number.
  Agent agent(std::string_view word, bool of_columns) {
    Side& side = of_columns && two_mode_ ? columns_ : rows_;
    std::int64_t place = parse_integer(word).value_or(0);
    if ((of_columns ? columns_ : rows_).embedded && !word.empty()) {
      place = side.index.add(lower(word)) + 1;
      if (place > std::ssize(side.labels)) side.labels.push_back(word);
    }
    if (place < 1 || place > side.count)
      file_.fail(word.data(), fmt::format("expected one of {}, not {}",
                                          counted(side.count, "agent"), excerpt(word)));
    return place - 1 + (&side == &columns_ ? rows_.count : 0);
  }

  void read_entries() {
    std::vector<Agent> targets(columns_.count);
    std::iota(targets.begin(), targets.end(), two_mode_ ? rows_.count : 0);
    if (columns_.embedded)
      std::ranges::generate(targets, [&] { return agent(take_token(rest_), true); });
    for (std::int64_t row = 0; row < rows_.count; ++row) {
      const Agent source = rows_.embedded ? agent(take_token(rest_), false) : row;
      const std::int64_t last =
          format_ == "lowerhalf" ? std::min(row + 1, columns_.count) : columns_.count;
      for (std::int64_t column = format_ == "upperhalf" ? row : 0; column < last; ++column) {
        if (row == column && !diagonal_) continue;
        const std::string_view value = take_token(rest_);
        if (value.empty()) fail("the file is cut off within a matrix");
        if (!is_one_of(value, {"na", "."})) draft_.add_entry(source, targets[column], value);
      }
    }
  }

  // Up to a line with "!", which ends a matrix.
  void read_lists() {
    while (take_while(rest_, is_space), !rest_.empty() && !take(rest_, "!")) {
      std::string_view line = take_line(rest_);
      const Agent source = agent(take_token(line), false);
      if (format_.starts_with("node")) {
        for (std::string_view word; word = take_token(line), !word.empty();)
          draft_.add_edge(source, agent(word, true));
        continue;
      }
      const Agent target = agent(take_token(line), true);
      const std::string_view value = take_token(line);
      value.empty() ? void(draft_.add_edge(source, target))
                    : draft_.add_entry(source, target, value);
      if (!take_token(line).empty())
        file_.fail(line.data(), "an edge has two ends and at most one value");
    }
  }

  // Embedded labels leave those who have no edges without one.
  void label_agents() {
    if (rows_.labels.empty() && columns_.labels.empty()) return;
    std::size_t unnamed = 0;
    for (Agent a = 0; a < draft_.agents(); ++a) {
      const auto& labels = a < rows_.count ? rows_.labels : columns_.labels;
      const std::size_t place = a < rows_.count ? a : a - rows_.count;
      draft_.describe_agent(
          a, "label",
          place < labels.size() ? std::string(labels[place]) : fmt::format("unnamed{}", ++unnamed),
          rest_.data());
    }
  }

  const InputFile& file_;
  std::string_view rest_;
  Draft draft_;
  Side rows_, columns_;
  bool two_mode_ = false;
  bool diagonal_ = true;
  std::string format_ = "fullmatrix";
  std::int64_t matrices_ = 1;
  std::vector<std::string_view> relations_;
};

}  // namespace

Listing read_ucinet(const InputFile& file, const FileOptions& options) {
  return DlReader(file, options).read();
}

}  // namespace credence

// Matrix Market. The entry in row i and column j is an edge from agent i to agent j.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/scan.hpp"
#include "network/formats/draft.hpp"

namespace credence {
namespace {

struct Banner {
  bool sparse;
  bool has_values;
  bool symmetric;
};

Banner read_banner(std::string_view line, const InputFile& file) {
  const auto expect = [&](std::initializer_list<std::string_view> words) {
    const std::string_view word = take_word(line);
    if (is_one_of(word, words)) return is_one_of(word, {*words.begin()});
    file.fail(line.data(),
              fmt::format("expected {}, not {}: a network in Matrix Market starts like "
                          "%%MatrixMarket matrix coordinate pattern symmetric",
                          fmt::join(words.begin(), words.end(), " or "), excerpt(word)));
  };
  expect({"%%MatrixMarket", "%MatrixMarket"});
  expect({"matrix"});
  return {.sparse = expect({"coordinate", "array"}),
          .has_values = !expect({"pattern", "real", "integer", "double", "unsigned-integer"}),
          .symmetric = expect({"symmetric", "general"})};
}

// Empty at the end of the file.
std::string_view take_data_line(std::string_view& text) {
  while (take_while(text, is_space), text.starts_with('%')) take_line(text);
  return take_line(text);
}

void expect_line_end(std::string_view line, const InputFile& file) {
  if (trim(line).empty()) return;
  file.fail(line.data(), "the line goes on with " + excerpt(trim(line)) +
                             ", for which the kind of matrix in the first line has no place");
}

}  // namespace

Listing read_matrix_market(const InputFile& file, const FileOptions& options) {
  std::string_view rest = trim(file.text());
  const Banner banner = read_banner(take_line(rest), file);
  std::string_view sizes = take_data_line(rest);
  const auto take_size = [&] {
    const auto size = parse_integer(take_word(sizes));
    if (size >= 0) return *size;
    file.fail(sizes.data(), "expected the numbers of rows, columns and entries");
  };
  const std::int64_t rows = take_size();
  if (take_size() != rows) {
    file.fail(sizes.data(), "the matrix must be square, with a row and a column for each agent");
  }
  Draft draft(file, options);
  draft.number_agents(rows, 1, sizes.data());
  const std::int64_t entries = banner.sparse      ? take_size()
                               : banner.symmetric ? rows * (rows + 1) / 2
                                                  : rows * rows;
  expect_line_end(sizes, file);

  Edge next{};  // a full matrix is listed column by column
  for (std::int64_t entry = 0; entry < entries; ++entry) {
    std::string_view line = take_data_line(rest);
    if (line.empty()) {
      file.fail(line.data(),
                fmt::format("the file is cut off after {} of the {} entries that line {} promises",
                            entry, entries, file.line_of(sizes.data())));
    }
    if (banner.sparse) {
      const Agent source = draft.numbered(take_word(line));
      const auto edge = draft.add_edge(source, draft.numbered(take_word(line)));
      if (banner.has_values) draft.weigh_edge(edge, take_word(line));
    } else {
      draft.add_entry(next.source, next.target, take_word(line));
      if (++next.source == rows) next = {banner.symmetric ? next.target + 1 : 0, next.target + 1};
    }
    expect_line_end(line, file);
  }
  if (const std::string_view line = take_data_line(rest); !line.empty()) {
    file.fail(line.data(), fmt::format("there are more entries than the {} that line {} promises",
                                       entries, file.line_of(sizes.data())));
  }
  return std::move(draft).finish(!banner.symmetric);
}

}  // namespace credence

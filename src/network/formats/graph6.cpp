// graph6 and its relatives sparse6 and digraph6: a graph on each line, six bits to a letter.
#include <algorithm>
#include <bit>

#include "core/scan.hpp"
#include "network/formats/draft.hpp"

namespace credence {
namespace {

class Bits {
 public:
  explicit Bits(std::string_view letters) : letters_(letters) {}

  std::uint64_t left() const { return 6 * letters_.size() - used_; }
  /// Zeros once none are left.
  std::uint64_t take(int count) {
    std::uint64_t value = 0;
    for (; count > 0; --count) {
      value *= 2;
      if (left() == 0) continue;
      value += (letters_[used_ / 6] - '?') >> (5 - used_ % 6) & 1;
      ++used_;
    }
    return value;
  }

 private:
  std::string_view letters_;
  std::uint64_t used_ = 0;
};

struct Line {
  const char* place;
  bool sparse;
  bool directed;
  std::uint64_t agents;
  Bits bits;
};

// Empty at the end of the file.
std::string_view take_graph(std::string_view& text) {
  take_while(text, is_space);
  for (const char* header : {">>graph6<<", ">>sparse6<<", ">>digraph6<<"}) take(text, header);
  take_while(text, is_space);
  return trim(take_line(text));
}

Line open_graph(std::string_view text, const InputFile& file) {
  const bool sparse = take(text, ":");
  const bool directed = !sparse && take(text, "&");
  if (text.empty() ||
      !std::ranges::all_of(text, [](char letter) { return letter >= '?' && letter <= '~'; })) {
    file.fail(text.data(), "this is not graph6, whose lines have only the letters from ? to ~");
  }
  const int size_bits = take(text, "~~") ? 36 : take(text, "~") ? 18 : 6;
  Bits bits(text);
  const bool has_size = bits.left() >= std::uint64_t(size_bits);
  const std::uint64_t agents = bits.take(size_bits);
  const std::uint64_t pairs = directed ? agents * agents : agents * (agents - 1) / 2;
  if (!has_size || agents > most_agents || (!sparse && bits.left() != (pairs + 5) / 6 * 6)) {
    file.fail(text.data(),
              "the line is cut off or damaged: its length does not fit its number of agents");
  }
  return {text.data(), sparse, directed, agents, bits};
}

void read_dense(Line& line, Draft& draft) {
  for (Agent i = 0; i < line.agents; ++i) {
    for (Agent j = 0; j < (line.directed ? line.agents : i); ++j) {
      if (line.bits.take(1) == 1) draft.add_edge(i, j);
    }
  }
}

void read_sparse(Line& line, Draft& draft) {
  const int width = std::max<int>(std::bit_width(line.agents - 1), 1);
  for (std::uint64_t current = 0; line.bits.left() > std::uint64_t(width);) {
    current += line.bits.take(1);
    const std::uint64_t other = line.bits.take(width);
    if (current >= line.agents || other >= line.agents) break;  // the padding
    if (other > current) {
      current = other;
    } else {
      draft.add_edge(other, current);
    }
  }
}

}  // namespace

Listing read_graph6(const InputFile& file, const FileOptions& options) {
  std::optional<Line> chosen;
  std::int64_t count = 0;
  for (std::string_view rest = file.text(), text; text = take_graph(rest), !text.empty();) {
    const Line line = open_graph(text, file);
    if (count++ == options.index) chosen = line;
  }
  Draft draft(file, options);
  if (count > 0) choose_graph(count, options, draft.remarks());
  if (!chosen || chosen->agents == 0) return Listing();
  draft.number_agents(chosen->agents, 0, chosen->place);
  (chosen->sparse ? read_sparse : read_dense)(*chosen, draft);
  return std::move(draft).finish(chosen->directed);
}

}  // namespace credence

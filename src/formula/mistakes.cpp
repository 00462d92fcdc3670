// How a mistake in a formula is shown.
#include <fmt/format.h>

#include <algorithm>
#include <credence/errors.hpp>

#include "formula/builder.hpp"

namespace credence::formula {
namespace {

bool starts_character(char byte) { return (std::uint8_t(byte) & 0xC0) != 0x80; }

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

// The line of `text` that holds `place`, cut to fit a terminal, with a mark under the place.
std::string marked(std::string_view text, std::string_view place) {
  constexpr std::size_t margin = 60;
  const std::size_t at = place.data() - text.data();
  const std::size_t line = text.substr(0, at).rfind('\n') + 1;
  const std::size_t line_end = std::min(text.find('\n', at), text.size());
  std::size_t first = at - std::min(at - line, margin), last = std::min(line_end, at + margin);
  while (first < at && !starts_character(text[first])) ++first;
  while (last < line_end && !starts_character(text[last])) ++last;

  const std::string lead = first > line ? "..." : "";
  std::string shown = lead + std::string(text.substr(first, last - first));
  std::ranges::replace_if(
      shown, [](char byte) { return std::uint8_t(byte) < ' '; }, ' ');
  const std::string gap(lead.size() + width_of(text.substr(first, at - first)), ' ');
  const std::string mark(std::max<std::size_t>(1, width_of(place.substr(0, last - at))), '^');
  return fmt::format("    {}{}\n    {}{}", shown, last < line_end ? "..." : "", gap, mark);
}

// What other languages, and typeset equations, write differently.
constexpr std::pair<std::string_view, std::string_view> habits[]{
    {"**", "a power is written ^"},
    {"=<", "write <="},
    {"=>", "write >="},
    {"=", "a comparison is written ==, and a formula has no left side"},
    {"&", "write 'and'"},
    {"|", "write 'or', or abs(...) for a size"},
    {"!", "write 'not'"},
    {"%", "the remainder of a / b is a - b * floor(a / b)"},
    {"?", "write if(condition, a, b)"},
    {"if ", "write if(condition, a, b)"},
    {"[", "only round brackets group"},
    {"{", "only round brackets group"},
    {"−", "this is not the plain minus sign -"},
    {"–", "this is not the plain minus sign -"},
    {"×", "write *"},
    {"·", "write *"},
    {"≤", "write <="},
    {"≥", "write >="},
    {"²", "write ^2"},
    {"‘", "write a plain quote '"},
    {"“", "write a plain quote '"},
};

}  // namespace

void Builder::fail(std::string_view place, const std::string& problem) const {
  throw InputError(fmt::format("{}\n{}", problem, marked(text_, place)));
}

void Builder::fail_to_find(std::string_view place, std::string_view expected) const {
  const std::string_view rest = text_.substr(place.data() - text_.data());
  if (rest.empty()) {
    const std::size_t end = text_.find_last_not_of(" \t\r\n") + 1;
    fail(text_.substr(end, 0), fmt::format("expected {}, but the formula ends", expected));
  }
  for (const auto& [written, advice] : habits) {
    if (rest.starts_with(written)) fail(rest.substr(0, written.size()), std::string(advice));
  }
  fail(rest.substr(0, 1), fmt::format("expected {} here", expected));
}

}  // namespace credence::formula

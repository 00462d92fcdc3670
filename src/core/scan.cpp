#include "core/scan.hpp"

#include <strings.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cmath>

#include "core/text.hpp"

namespace credence {
namespace {

namespace utf = boost::locale::utf;

template <class Number>
std::optional<Number> parse_all(std::string_view text) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// As 12,345 is if `mark` is the comma.
bool may_group_thousands(std::string_view text, char mark) {
  take(text, "-");
  const std::string_view whole = take_while(text, is_digit);
  return !whole.empty() && whole.size() <= 3 && whole[0] != '0' && take(text, {&mark, 1}) &&
         take_while(text, is_digit).size() == 3 && text.empty();
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  const auto line = take_while(text, [](char letter) { return !is_line_end(letter); });
  take(text, "\r");
  take(text, "\n");
  return line;
}

std::string_view take_word(std::string_view& text) {
  take_while(text, is_space);
  return take_while(text, [](char letter) { return !is_space(letter); });
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  while (!take_while(text, is_space).empty() || take(text, no_break_space)) continue;
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_space(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return word.size() == text.size() &&
           (word.empty() || strncasecmp(word.data(), text.data(), word.size()) == 0);
  });
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_all<std::int64_t>(text);
}

std::optional<double> parse_number(std::string_view text, bool decimal_comma) {
  text = trim(text);
  if (!text.starts_with("+-")) take(text, "+");
  if (may_group_thousands(text, decimal_comma ? '.' : ',')) return std::nullopt;
  std::string with_point;
  if (const auto comma = text.find(','); comma != std::string_view::npos) {
    with_point = text;
    with_point[comma] = '.';
    text = with_point;
  }
  const auto value = parse_all<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

char32_t take_letter(std::string_view& text) {
  auto next = text.begin();
  const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
  text = {next, text.end()};
  return letter == utf::illegal || letter == utf::incomplete ? 0 : letter;
}

bool is_utf8(std::string_view text) {
  take_while(text, [](unsigned char letter) { return letter > 0 && letter < 128; });
  while (!text.empty()) {
    if (take_letter(text) == 0) return false;
  }
  return true;
}

void append_utf8(std::string& text, char32_t letter) {
  utf::utf_traits<char>::encode(letter, std::back_inserter(text));
}

std::string plain_spelling(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  std::string plain;
  while (!name.empty()) {
    char32_t letter = take_letter(name);
    if (letter > 0xFF00 && letter < 0xFF5F) letter -= 0xFEE0;  // full-width ASCII
    if (letter >= 0x300 && letter < 0x370 && !plain.empty()) {
      plain.back() = '?';
    } else if (letter != ' ' && letter != 0xA0) {
      append_utf8(plain, letter >= 0xC0 && letter < 0x250 ? '?' : letter);
    }
  }
  return lower(plain);
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(
      shown,
      [ascii = !is_utf8(shown)](unsigned char letter) {
        return letter < ' ' || (ascii && letter > 127);
      },
      '?');
  return "'" + shown + (length < text.size() ? "...'" : "'");
}

}  // namespace credence

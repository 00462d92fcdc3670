// Lines, words and numbers, taken from the front of a text.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace credence {

constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
constexpr bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }
constexpr bool is_space(char letter) { return is_blank(letter) || is_line_end(letter); }
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Removes and returns the letters at the front that satisfy `wanted`.
template <class Wanted>
std::string_view take_while(std::string_view& text, Wanted wanted) {
  std::size_t length = 0;
  while (length < text.size() && wanted(text[length])) ++length;
  const std::string_view taken(text.data(), length);
  text.remove_prefix(length);
  return taken;
}

/// Removes `prefix` if the text starts with it.
inline bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// The next line, without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);
/// The next run of letters that are not white space; empty if there is none.
std::string_view take_word(std::string_view& text);
std::string_view trim(std::string_view text);

/// Whether the text is one of `words`, in any letter case.
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words);

/// Whether the cell is empty, or is how R, pandas or a spreadsheet writes a missing value.
bool is_missing(std::string_view cell);

/// Decimal digits, perhaps after a minus.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// A finite number, with a decimal point or comma. "1,234" could be either of two numbers, and is
/// read only with `decimal_comma`; "1.234" only without.
std::optional<double> parse_number(std::string_view text, bool decimal_comma = false);

/// Whether it is a number, whichever of the point and the comma is decimal.
bool is_number(std::string_view text);
/// Whether it is like 12,345 or 12.345, whose mark may be decimal or may group thousands.
bool may_group_thousands(std::string_view text);

/// What the numbers of one column show about its decimal mark, in whatever order they come.
struct DecimalMarks {
  bool point = false;  // some number is like 0.5
  bool comma = false;
  std::string_view doubtful_point;  // the first like 1.234
  std::string_view doubtful_comma;

  void see(std::string_view cell);
  /// The `decimal_comma` of `parse_number`. Semicolons between cells make commas likely.
  bool has_decimal_comma(bool commas_likely) const { return comma || (commas_likely && !point); }
};

/// The seconds since 1970 of an ISO 8601 date, such as 2024-02-29 or 2024-02-29T13:05:00+01:00.
/// Without a zone it is in UTC.
std::optional<double> parse_date(std::string_view text);

/// Valid UTF-8 without a zero byte.
bool is_utf8(std::string_view text);
void append_utf8(std::string& text, char32_t letter);
/// The first letter of a text that is not empty; 0 if it is not UTF-8.
char32_t take_letter(std::string_view& text);

/// Trimmed, and with its accents composed, so that texts which look the same are equal.
std::string canonical(std::string_view text);
/// The same without capitals, in any alphabet, and without a final stop.
std::string caseless(std::string_view text);
/// Without capitals, accents, spaces or a final stop.
std::string plain_spelling(std::string_view name);

/// A user's text for a message: in quotes, on one line, and cut short if it is long.
std::string excerpt(std::string_view text);

}  // namespace credence

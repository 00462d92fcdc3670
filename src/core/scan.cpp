#include "core/scan.hpp"

#include <strings.h>
#include <utf8proc.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <chrono>
#include <cmath>
#include <memory>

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

// A field of a date: so many digits, up to `most`. Negative if they are not there.
int take_field(std::string_view& text, std::size_t digits, int most) {
  const std::string_view field = text.substr(0, digits);
  text.remove_prefix(field.size());
  const int value = field.size() == digits ? parse_all<int>(field).value_or(-1) : -1;
  return value <= most ? value : -1;
}

// The seconds of 13, 13:05 or 13:05:00.25.
std::optional<double> take_clock(std::string_view& text) {
  const int hours = take_field(text, 2, 24);
  take(text, ":");
  const int minutes = !text.empty() && is_digit(text[0]) ? take_field(text, 2, 59) : 0;
  const auto in_seconds = [](char letter) { return is_digit(letter) || letter == '.'; };
  const double seconds =
      take(text, ":") ? parse_all<double>(take_while(text, in_seconds)).value_or(-1) : 0;
  if (hours < 0 || minutes < 0 || seconds < 0 || seconds >= 61) return std::nullopt;
  return 3600 * hours + 60 * minutes + seconds;
}

// Text that is not UTF-8 stays as it is.
std::string normalized(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &mapped, utf8proc_option_t(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  return size < 0 ? std::string(text) : std::string(mapped, mapped + size);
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

bool is_missing(std::string_view cell) {
  return cell == "NA" || is_one_of(cell, {"", "nan", "n/a", "#n/a", "null"});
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

bool is_number(std::string_view text) { return parse_number(text) || parse_number(text, true); }

bool may_group_thousands(std::string_view text) {
  return may_group_thousands(text, '.') || may_group_thousands(text, ',');
}

void DecimalMarks::see(std::string_view cell) {
  const auto mark = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
  if (mark == cell.end()) return;
  bool& sure = *mark == '.' ? point : comma;
  std::string_view& doubtful = *mark == '.' ? doubtful_point : doubtful_comma;
  if (sure && cell.end() - mark != 4 && is_digit(cell.back())) return;  // nothing new
  if (!may_group_thousands(trim(cell), *mark)) {
    sure = sure || is_number(cell);
  } else if (doubtful.empty()) {
    doubtful = cell;
  }
}

std::optional<double> parse_date(std::string_view text) {
  namespace chrono = std::chrono;
  const int year = take_field(text, 4, 9999);
  const int month = take(text, "-") ? take_field(text, 2, 12) : -1;
  const int day = take(text, "-") ? take_field(text, 2, 31) : -1;
  if (year < 0 || month < 0 || day < 0) return std::nullopt;
  const chrono::year_month_day date = chrono::year(year) / month / day;
  const auto clock = take(text, "T") || take(text, " ") ? take_clock(text) : 0.0;
  take(text, " ");
  const int sign = take(text, "+") ? 1 : take(text, "-") ? -1 : 0;
  const auto zone = sign != 0 ? take_clock(text) : 0.0;
  if (!date.ok() || !clock || !zone || !is_one_of(text, {"", "Z", "UTC"})) return std::nullopt;
  return 86400.0 * chrono::sys_days(date).time_since_epoch().count() + *clock - sign * *zone;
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

std::string canonical(std::string_view text) { return normalized(trim(text), 0); }

std::string caseless(std::string_view text) {
  std::string folded = normalized(trim(text), UTF8PROC_CASEFOLD | UTF8PROC_COMPAT);
  if (folded.size() > 1 && folded.ends_with('.')) folded.pop_back();
  return folded;
}

std::string plain_spelling(std::string_view name) {
  std::string plain = normalized(caseless(name), UTF8PROC_STRIPMARK);
  std::erase(plain, ' ');
  return plain;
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

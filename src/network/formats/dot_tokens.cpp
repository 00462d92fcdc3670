#include "network/formats/dot_tokens.hpp"

#include <fmt/format.h>

#include <cctype>

#include "core/scan.hpp"

namespace credence {
namespace {

bool is_letter(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter > 127;
}

}  // namespace

void DotTokens::skip_space() {
  while (take_while(rest_, is_space), at("#") || at("//") || at("/*")) {
    if (!at("/*")) {
      take_line(rest_);
    } else if (const std::size_t end = rest_.find("*/", 2); end != std::string_view::npos) {
      rest_.remove_prefix(end + 2);
    } else {
      file_.fail(place(), "the file is cut off: this comment has no closing */");
    }
  }
}

bool DotTokens::take_sign(std::string_view sign) {
  if (!take(rest_, sign)) return false;
  skip_space();
  return true;
}

bool DotTokens::take_keyword(std::string_view keyword) {
  std::string_view ahead = rest_.substr(0, keyword.size() + 1);
  const std::string_view word = take_while(ahead, is_letter);
  return is_one_of(word, {keyword}) && take_sign(word);
}

void DotTokens::expect(std::string_view sign) {
  if (!take_sign(sign)) fail_expecting(sign);
}

std::string DotTokens::take_id() {
  if (at("\"")) return take_quoted();
  if (at("<")) return take_html();
  std::string_view ahead = rest_;
  take(ahead, "-");
  const std::string_view word = take_while(ahead, is_letter);
  if (word.empty()) fail_expecting("a name");
  const bool exponent =
      word.ends_with('e') && is_digit(word[0]) && ahead.size() > 1 && is_digit(ahead[1]);
  if (exponent && (take(ahead, "-") || take(ahead, "+"))) take_while(ahead, is_digit);
  std::string id(place(), ahead.data());
  take_sign(id);
  return id;
}

std::string DotTokens::take_quoted() {
  std::string text;
  do {
    const char* start = place();
    if (!take(rest_, "\"")) fail_expecting("a quoted text");
    while (!take_sign("\"")) {
      if (at_end()) file_.fail(start, "the file is cut off: this quote is not closed");
      if (take(rest_, "\\\r\n") || take(rest_, "\\\n")) continue;
      if (at("\\\"")) rest_.remove_prefix(1);
      const std::size_t length = at("\\\\") ? 2 : 1;
      text += rest_.substr(0, length);
      rest_.remove_prefix(length);
    }
  } while (take_sign("+"));
  return text;
}

std::string DotTokens::take_html() {
  std::size_t depth = 0;
  const std::string_view text = take_while(rest_, [&](char letter) {
    depth += letter == '<' ? 1 : letter == '>' ? -1 : 0;
    return depth > 0;
  });
  if (!take_sign(">")) file_.fail(text.data(), "the file is cut off: this < has no closing >");
  return std::string(text.substr(1));
}

void DotTokens::fail_expecting(std::string_view wanted) const {
  std::string_view ahead = rest_;
  file_.fail(place(), at_end()
                          ? fmt::format("the file is cut off: expected {}", wanted)
                          : fmt::format("expected {}, not {}", wanted, excerpt(take_word(ahead))));
}

}  // namespace credence

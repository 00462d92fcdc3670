// The words and signs of Graphviz's DOT language.
#pragma once

#include "core/input_file.hpp"

namespace credence {

class DotTokens {
 public:
  explicit DotTokens(const InputFile& file) : file_(file), rest_(file.text()) { skip_space(); }

  /// Where the next token starts.
  const char* place() const { return rest_.data(); }
  bool at_end() const { return rest_.empty(); }
  bool at(std::string_view sign) const { return rest_.starts_with(sign); }

  /// Each of these takes the next token if it is the one asked for.
  bool take_sign(std::string_view sign);
  bool take_keyword(std::string_view keyword);

  void expect(std::string_view sign);
  /// A name, numeral, quoted text or HTML text.
  std::string take_id();

  [[noreturn]] void fail_expecting(std::string_view wanted) const;

 private:
  void skip_space();
  std::string take_quoted();
  std::string take_html();

  const InputFile& file_;
  std::string_view rest_;
};

}  // namespace credence

// What the parts of a formula mean. The grammar reports them in postfix order, as views of the
// text.
#pragma once

#include "formula/parse.hpp"

namespace credence::formula {

class Builder {
 public:
  Builder(std::string_view text, const Scope& scope, Graph& graph)
      : text_(text), scope_(scope), graph_(graph) {}

  void number(std::string_view digits);
  void quoted(std::string_view with_quotes);
  void name(std::string_view word);
  void source_name(std::string_view whole);
  /// `whole` starts with the operator, and ends with its last argument.
  void prefix(std::string_view whole);
  void infix(std::string_view whole);
  void open_call(std::string_view function);
  void close_call(std::string_view whole);
  /// Into and out of a level of nesting.
  void descend(std::string_view place);
  void ascend() { --depth_; }
  Value result();

  /// `place` is a part of the text, or empty at its end.
  [[noreturn]] void fail(std::string_view place, const std::string& problem) const;
  [[noreturn]] void fail_to_find(std::string_view place, std::string_view expected) const;

 private:
  struct Term {
    Value value;
    std::string_view place;
    bool is_group = false;
  };
  struct Call {
    std::string_view function;
    std::size_t first_term;
  };

  Term pop();
  Value pop_number();
  Value look_up(std::string_view word) const;
  void refuse_if_barred(std::string_view word) const;
  void require_link(std::string_view place) const;
  Level level() const { return open_aggregates_ > 0 ? Level::link : scope_.level; }
  Value combine(std::string_view sign, Value a, Value b);
  Value call(std::string_view function, const std::vector<Value>& arguments);

  std::string_view text_;
  const Scope& scope_;
  Graph& graph_;
  std::vector<Term> terms_;
  std::vector<Call> calls_;
  std::size_t depth_ = 0, open_aggregates_ = 0;
  std::uint32_t draws_ = 0;
};

bool is_function(std::string_view word);

}  // namespace credence::formula

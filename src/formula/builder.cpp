#include "formula/builder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "core/text.hpp"

namespace credence::formula {
namespace {

template <class Meaning>
using Words = std::map<std::string_view, Meaning>;

const Words<Op> operators{{"+", Op::add},    {"-", Op::subtract}, {"*", Op::multiply},
                          {"/", Op::divide}, {"^", Op::power},    {"<=", Op::at_most},
                          {"==", Op::equal}};
const Words<Op> plain_functions{{"abs", Op::abs}, {"floor", Op::floor}, {"sqrt", Op::sqrt},
                                {"exp", Op::exp}, {"log", Op::log},     {"if", Op::select}};
const Words<Aggregate> aggregates{{"sum", Aggregate::sum},
                                  {"least", Aggregate::least},
                                  {"most", Aggregate::most},
                                  {"median", Aggregate::median},
                                  {"pooled", Aggregate::pooled}};
// `min` and `max` take two or more.
const Words<std::size_t> argument_counts{
    {"abs", 1}, {"floor", 1}, {"sqrt", 1},   {"exp", 1},    {"log", 1},     {"logit", 1},
    {"if", 3},  {"min", 2},   {"max", 2},    {"normal", 0}, {"uniform", 0}, {"logistic", 1},
    {"sum", 1}, {"least", 1}, {"median", 1}, {"most", 1},   {"pooled", 1}};

template <class Map>
std::vector<std::string> words_of(const Map& map) {
  std::vector<std::string> words;
  words.reserve(map.size());
  for (const auto& entry : map) words.emplace_back(entry.first);
  return words;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known,
                       std::string_view plural) {
  const std::string close = nearest(word, known);
  return close.empty() ? fmt::format("the {} are {}", plural, fmt::join(known, ", "))
                       : fmt::format("did you mean '{}'?", close);
}

std::string_view sign_of(std::string_view whole) {
  if (whole.starts_with("and")) return whole.substr(0, 3);
  return whole.substr(0, whole.starts_with("or") || whole[1] == '=' ? 2 : 1);
}

}  // namespace

bool is_function(std::string_view word) { return argument_counts.contains(word); }

void Builder::descend(std::string_view place) {
  if (++depth_ <= deepest_nesting) return;
  fail(place, fmt::format("a formula may nest at most {} levels deep", deepest_nesting));
}

void Builder::number(std::string_view digits) {
  double value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
    fail(digits, "this number is too large or too small to hold");
  }
  terms_.push_back({graph_.constant(value), digits});
}

void Builder::quoted(std::string_view with_quotes) {
  const std::string_view word = with_quotes.substr(1, with_quotes.size() - 2);
  const auto found = std::ranges::find(scope_.groups, word);
  if (found == scope_.groups.end()) {
    fail(with_quotes, fmt::format("no exclusive group has this name; {}",
                                  suggestion(word, scope_.groups, "groups")));
  }
  terms_.push_back({graph_.constant(double(found - scope_.groups.begin())), with_quotes, true});
}

void Builder::refuse_if_barred(std::string_view word) const {
  const auto found = scope_.barred.find(std::string(word));
  if (found != scope_.barred.end()) fail(word, fmt::format("'{}' {}", word, found->second));
}

Value Builder::look_up(std::string_view word) const {
  refuse_if_barred(word);
  const auto found = scope_.names.find(std::string(word));
  if (found != scope_.names.end()) return found->second;
  if (is_function(word)) fail(word, fmt::format("'{0}' is a function; write {0}(...)", word));
  if (word == "source") fail(word, "'source' needs a name after it, as in source.mean");
  std::vector<std::string> known = words_of(scope_.names);
  std::erase_if(known, [&](const std::string& name) { return scope_.barred.contains(name); });
  fail(word, fmt::format("'{}' is not a known name; {}", word, suggestion(word, known, "names")));
}

void Builder::require_link(std::string_view place) const {
  if (level() == Level::link) return;
  fail(place, fmt::format("'{}' belongs to a link, but this formula is for an agent; it can stand "
                          "only inside sum, least, most, median or pooled",
                          place));
}

void Builder::name(std::string_view word) {
  const Value value = look_up(word);
  if (graph_[value].level == Level::link) require_link(word);
  terms_.push_back({value, word, word == "group"});
}

void Builder::source_name(std::string_view whole) {
  const std::string_view word = whole.substr(whole.find('.') + 1);
  const Value value = look_up(word);
  if (graph_[value].level == Level::link) {
    fail(whole, fmt::format("'{0}' belongs to the link, and not to its source; write {0}", word));
  }
  require_link(whole);
  terms_.push_back({graph_.source(value), whole, word == "group"});
}

Builder::Term Builder::pop() {
  const Term term = terms_.back();
  terms_.pop_back();
  return term;
}

Value Builder::pop_number() {
  const Term term = pop();
  if (term.is_group) {
    fail(term.place,
         "a group is not a number; it can only be compared with another, as in group == 'rest' or "
         "source.group != group");
  }
  return term.value;
}

Value Builder::result() { return pop_number(); }

void Builder::prefix(std::string_view whole) {
  Value value = pop_number();
  if (whole[0] == '-') value = graph_.apply(Op::multiply, {value, graph_.constant(-1)});
  if (whole.starts_with("not")) value = graph_.negation(value);
  terms_.push_back({value, whole});
}

void Builder::infix(std::string_view whole) {
  const std::string_view sign = sign_of(whole);
  const bool of_groups =
      (sign == "==" || sign == "!=") && terms_.back().is_group && terms_.end()[-2].is_group;
  const Value b = of_groups ? pop().value : pop_number();
  const Value a = of_groups ? pop().value : pop_number();
  if (!of_groups) return terms_.push_back({combine(sign, a, b), whole});
  // Groups are whole numbers, which need no allowance for rounding.
  const Value same = graph_.negation(combine("-", a, b));
  terms_.push_back({sign == "==" ? same : graph_.negation(same), whole});
}

Value Builder::combine(std::string_view sign, Value a, Value b) {
  if (sign == ">=") return combine("<=", b, a);
  if (sign == ">") return graph_.negation(combine("<=", a, b));
  if (sign == "<") return graph_.negation(combine("<=", b, a));
  if (sign == "!=") return graph_.negation(combine("==", a, b));
  if (sign == "and") return graph_.apply(Op::multiply, {graph_.truth(a), graph_.truth(b)});
  if (sign == "or") return graph_.apply(Op::max, {graph_.truth(a), graph_.truth(b)});
  return graph_.apply(operators.at(sign), {a, b});
}

void Builder::open_call(std::string_view function) {
  if (!is_function(function)) {
    const std::string hint = function == "mean" ? "the mean over an agent's messages is pooled(...)"
                             : scope_.names.contains(std::string(function))
                                 ? "to multiply, write *"
                                 : suggestion(function, words_of(argument_counts), "functions");
    fail(function, fmt::format("'{}' is not a function; {}", function, hint));
  }
  refuse_if_barred(function);
  calls_.push_back({function, terms_.size()});
  open_aggregates_ += aggregates.count(function);
}

void Builder::close_call(std::string_view whole) {
  const auto [function, first_term] = calls_.back();
  calls_.pop_back();
  std::vector<Value> arguments(terms_.size() - first_term);
  const std::size_t wanted = argument_counts.at(function);
  const bool takes_more = function == "min" || function == "max";
  if (arguments.size() < wanted || (arguments.size() > wanted && !takes_more)) {
    const char* hint = takes_more ? "; over an agent's messages, use least or most" : "";
    fail(function,
         fmt::format("'{}' takes {}{}, but has {}{}", function, takes_more ? "at least " : "",
                     counted(wanted, "argument"), arguments.size(), hint));
  }
  for (std::size_t k = arguments.size(); k-- > 0;) arguments[k] = pop_number();
  open_aggregates_ -= aggregates.count(function);
  terms_.push_back({call(function, arguments), whole});
}

Value Builder::call(std::string_view function, const std::vector<Value>& arguments) {
  if (arguments.empty()) {
    const auto kind = function == "uniform" ? Node::Kind::uniform : Node::Kind::normal;
    return graph_.draw(kind, scope_.key, draws_++, level());
  }
  if (plain_functions.contains(function)) {
    return graph_.apply(plain_functions.at(function), arguments);
  }
  Value x = arguments[0];
  if (aggregates.contains(function)) return graph_.aggregate(aggregates.at(function), x);
  const Value one = graph_.constant(1);
  if (function == "logit") return call("log", {combine("/", x, combine("-", one, x))});
  if (function == "logistic") {
    const Value odds_against = call("exp", {combine("*", x, graph_.constant(-1))});
    return combine("/", one, combine("+", one, odds_against));
  }
  for (std::size_t k = 1; k < arguments.size(); ++k) {
    x = graph_.apply(function == "min" ? Op::min : Op::max, {x, arguments[k]});
  }
  return x;
}

}  // namespace credence::formula

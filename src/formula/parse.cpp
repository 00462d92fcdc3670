// The grammar. It never backtracks over a part that it has reported to the builder.
#include "formula/parse.hpp"

#include <fmt/format.h>

#include <boost/spirit/home/x3/auxiliary.hpp>
#include <boost/spirit/home/x3/char.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/directive/raw.hpp>
#include <boost/spirit/home/x3/directive/with.hpp>
#include <boost/spirit/home/x3/nonterminal.hpp>
#include <boost/spirit/home/x3/operator.hpp>
#include <boost/spirit/home/x3/string.hpp>
#include <credence/errors.hpp>

#include "formula/builder.hpp"

namespace credence::formula {
namespace grammar {

namespace x3 = boost::spirit::x3;
using x3::lit;

/// Calls the builder with the text that `part` matches.
template <class Part, class Report>
auto reported(const Part& part, Report report) {
  return x3::raw[part][([report](auto& context) {
    const auto matched = x3::_attr(context);
    std::invoke(report, x3::get<Builder>(context),
                std::string_view(matched.begin(), matched.end()));
  })];
}

template <class Part>
auto required(const Part& part, const char* description = "a number, a name or '('") {
  return part | reported(x3::eps, [description](Builder& builder, std::string_view place) {
           builder.fail_to_find(place, description);
         });
}

/// Every recursion passes through here.
template <class Part>
auto nested(const Part& part) {
  return reported(x3::eps, &Builder::descend) >> required(part) >>
         reported(x3::eps, [](Builder& builder, std::string_view) { builder.ascend(); });
}

// Spirit's classes of characters, such as `alpha`, assert that their input is ASCII.
const auto blank = *(lit(' ') | '\t' | '\r' | '\n');
const auto digits = +x3::char_('0', '9');
const auto letter = x3::char_('a', 'z') | x3::char_('A', 'Z') | '_';
const auto identifier = letter >> *(letter | digits);

auto keyword(const char* text) { return lit(text) >> !(letter | digits); }

template <class Sign, class Argument>
auto infix(const Sign& sign, const Argument& argument) {
  return reported(sign >> blank >> required(argument), &Builder::infix);
}

template <class Sign, class Argument>
auto prefix(const Sign& sign, const Argument& argument) {
  return reported(sign >> blank >> nested(argument), &Builder::prefix);
}

const x3::rule<class Word> word;
const x3::rule<class Call> call;
const x3::rule<class Atom> atom;
const x3::rule<class Factor> factor;
const x3::rule<class Product> product;
const x3::rule<class Sum> sum;
const x3::rule<class Condition> condition;
const x3::rule<class Conjunction> conjunction;
const x3::rule<class Expression> expression;

const auto number = ((digits >> -('.' >> -digits)) | ('.' >> digits)) >>
                    -((lit('e') | 'E') >> -(lit('+') | '-') >> digits);
const auto quoted = ('\'' >> *(x3::char_ - '\'') >> required(lit('\''), "a closing quote")) |
                    ('"' >> *(x3::char_ - '"') >> required(lit('"'), "a closing quote"));
const auto of_source = "source." >> required(identifier, "a name");
const auto closing = required(lit(')'), "an operator or ')'");
const auto relation = lit("<=") | ">=" | "==" | "!=" | '<' | '>';

void refuse_chain(Builder& builder, std::string_view place) {
  builder.fail(place, "comparisons do not chain; write a < b and b < c");
}

const auto word_def = !(keyword("and") | keyword("or") | keyword("not")) >> identifier;
const auto call_def = &(word >> blank >> '(') >> reported(word, &Builder::open_call) >> blank >>
                      '(' >> blank >> (&lit(')') | nested(expression) % (',' >> blank)) >> closing;
const auto atom_def =
    (reported(number, &Builder::number) | reported(quoted, &Builder::quoted) |
     ('(' >> blank >> nested(expression) >> closing) | reported(of_source, &Builder::source_name) |
     reported(call, &Builder::close_call) | reported(word, &Builder::name)) >>
    blank;
const auto factor_def = prefix(lit('-') | '+', factor) | (atom >> -infix(lit('^'), nested(factor)));
const auto product_def = factor >> *infix(('*' >> !lit('*')) | '/', factor);
const auto sum_def = product >> *infix(lit('+') | '-', product);
const auto condition_def = prefix(keyword("not"), condition) |
                           (sum >> -(infix(relation, sum) >> -reported(relation, refuse_chain)));
const auto conjunction_def = condition >> *infix(keyword("and"), condition);
const auto expression_def = conjunction >> *infix(keyword("or"), conjunction);

BOOST_SPIRIT_DEFINE(word, call, atom, factor, product, sum, condition, conjunction, expression)

const auto whole = blank >> required(expression) >> required(x3::eoi, "an operator");

}  // namespace grammar

Value parse(std::string_view text, const Scope& scope, Graph& graph) {
  if (text.size() > longest_formula) {
    throw InputError(fmt::format("it has {} characters, and a formula may have at most {}",
                                 text.size(), longest_formula));
  }
  Builder builder(text, scope, graph);
  grammar::x3::parse(text.begin(), text.end(), grammar::x3::with<Builder>(builder)[grammar::whole]);
  return builder.result();
}

bool can_be_name(std::string_view word) {
  return grammar::x3::parse(word.begin(), word.end(), grammar::word >> grammar::x3::eoi) &&
         !is_function(word) && word != "source";
}

}  // namespace credence::formula

// The language of formulas: its meaning, its mistakes, and what is left for each link to do.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <credence/errors.hpp>
#include <credence/random.hpp>

#include "formula_tools.hpp"

namespace credence::formula {
namespace {

using testing::HasSubstr;

double value_of(const std::string& text) {
  Sandbox box;
  const Value value = box.read(text);
  EXPECT_EQ(box.graph[value].kind, Node::Kind::constant) << text;
  return box.graph[value].number();
}

std::string mistake_in(const std::string& text, Level level = Level::agent) {
  try {
    Sandbox(level).read(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "none";
}

void expect_values(const std::vector<std::pair<std::string, double>>& cases) {
  for (const auto& [text, expected] : cases) EXPECT_EQ(value_of(text), expected) << text;
}

TEST(Formula, OperatorsBindAsInMathematics) {
  expect_values({{"1 + 2 * 3", 7},
                 {"(1 + 2) * 3", 9},
                 {"-3^2", -9},
                 {"2^3^2", 512},
                 {"2^-2", 0.25},
                 {"8 / 4 / 2", 1},
                 {"8 - 4 - 2", 2},
                 {"2 * -3", -6},
                 {"- -2", 2},
                 {"+.5 + 5. + 1e1 + 25E-2", 15.75},
                 {"1 + 1 == 2", 1},
                 {"1 or 1 and 0", 1},
                 {"not 1 == 2", 1},
                 {"not 0 and 0", 0},
                 {"2 and -3", 1},
                 {"not not 7", 1},
                 {"\n 1 +\r\n\t2 ", 3},
                 {"(1 < 2) + (2 < 3)", 2}});
}

TEST(Formula, FunctionsHaveTheirValues) {
  expect_values({{"min(3, 1, 2)", 1},
                 {"max (1, 3)", 3},
                 {"abs(-2)", 2},
                 {"floor(-0.5)", -1},
                 {"sqrt(9)", 3},
                 {"exp(0)", 1},
                 {"log(1)", 0},
                 {"logit(0.5)", 0},
                 {"logistic(0)", 0.5},
                 {"if(2, 3, 4)", 3},
                 {"if(0, 3, 4)", 4},
                 {"log(0)", -infinity},
                 {"logit(1)", infinity},
                 {"exp(1000)", infinity},
                 {"logistic(-1000)", 0},
                 {"logistic(1000)", 1},
                 {"0^0", 1},
                 {"0^1.5", 0},
                 {"0^-1.5", infinity},
                 {"(-1)^101", -1},
                 {"1^(1/0)", 1},
                 {"0.5^(1/0)", 0}});
}

TEST(Formula, ValuesThatAreEqualButForRoundingTie) {
  expect_values({{"0.1 + 0.2 == 0.3", 1},
                 {"0.1 + 0.2 <= 0.3", 1},
                 {"0.3 >= 0.1 + 0.2", 1},
                 {"0.1 + 0.2 > 0.3", 0},
                 {"0.3 < 0.1 + 0.2", 0},
                 {"0.1 + 0.2 != 0.3", 0},
                 {"1 + 1e-11 > 1", 1},
                 {"1e-300 > 0", 1},
                 {"1/0 > 1e308", 1},
                 {"1/0 == 1/0", 1},
                 {"-1/0 == -1/0", 1},
                 {"1 <= -1/0", 0}});
  const double edges[]{0, 1, 1 + 1e-12, 1 + 2e-12, -1, -1 - 1e-12, infinity, -infinity, 1e308};
  for (const double a : edges) {
    for (const double b : edges) EXPECT_EQ(calculate(Op::at_most, a, b), math::at_most(a, b));
  }
}

TEST(Formula, NaNSpreadsExceptFromTheOtherBranch) {
  for (const char* text :
       {"X < 1", "1 >= X",    "X == X",    "X != 1",     "0 and X",   "1 or X",
        "not X", "min(X, 1)", "min(1, X)", "max(X, 1)",  "max(1, X)", "if(X, 1, 1)",
        "X^0",   "1^X",       "exp(X)",    "log(X)",     "floor(X)",  "logistic(X)",
        "0 * X", "log(-1)",   "sqrt(-1)",  "(-8)^(1/3)", "logit(2)"}) {
    std::string with_nan;
    for (const char letter : std::string_view(text)) {
      with_nan += letter == 'X' ? "(0/0)" : std::string(1, letter);
    }
    EXPECT_TRUE(std::isnan(value_of(with_nan))) << text;
  }
  expect_values({{"if(1, 2, 0/0)", 2}, {"if(0, log(-1), 2)", 2}});
}

TEST(Formula, PowersAgreeWithTheCLibrary) {
  Stream stream({1, Purpose::extension}, 0, 0);
  for (int i = 0; i < 5000; ++i) {
    const double x = 20 * stream.uniform(), y = 200 * stream.uniform() - 100, n = std::floor(y);
    EXPECT_NEAR(calculate(Op::power, x, y) / std::pow(x, y), 1, 3e-13) << x << '^' << y;
    EXPECT_NEAR(calculate(Op::power, -x, n) / std::pow(-x, n), 1, 3e-13) << -x << '^' << n;
  }
  for (int n = -largest_product; n <= largest_product; ++n) {
    EXPECT_EQ(calculate(Op::power, 1.1, n), value_of(fmt::format("1.1^{}", n))) << n;
  }
}

TEST(Formula, AMistakeIsMarked) {
  EXPECT_EQ(mistake_in("1 + source.maen", Level::link),
            "'maen' is not a known name; did you mean 'mean'?\n"
            "    1 + source.maen\n"
            "               ^^^^");
  EXPECT_EQ(mistake_in("mean *\n\t(sd −\n1)"),
            "this is not the plain minus sign -\n"
            "     (sd −\n"
            "         ^");
  EXPECT_EQ(mistake_in("(1 + \n"),
            "expected a number, a name or '(', but the formula ends\n"
            "    (1 + \n"
            "        ^");
}

TEST(Formula, AMistakeIsNamed) {
  const std::pair<const char*, const char*> cases[]{
      {"", "but the formula ends"},
      {"2 mean", "expected an operator here"},
      {"(1", "expected an operator or ')'"},
      {"1)", "expected an operator here"},
      {"mean ** 2", "a power is written ^"},
      {"mean = 1", "a comparison is written =="},
      {"1 && 1", "write 'and'"},
      {"1 if 2 else 3", "write if(condition, a, b)"},
      {"0 < mean < 1", "do not chain"},
      {"1e999", "too large"},
      {"xyzzy", "the names are group, mean, sd, step, weight"},
      {"sqr(2)", "did you mean 'sqrt'"},
      {"mean(source.mean)", "pooled(...)"},
      {"sd(1)", "to multiply, write *"},
      {"uniform", "write uniform(...)"},
      {"uniform(0, 1)", "takes 0 arguments, but has 2"},
      {"if(1, 2)", "takes 3 arguments, but has 2"},
      {"max(1)", "use least or most"},
      {"min(1, )", "expected a number"},
      {"source.mean", "only inside sum"},
      {"sum(1) + weight", "'weight' belongs to a link"},
      {"sum(source.weight)", "not to its source"},
      {"sum(source)", "as in source.mean"},
      {"sum(source.)", "expected a name here"},
      {"choice", "'choice' is known only in a bandit"},
      {"group", "a group is not a number"},
      {"group == 1", "a group is not a number"},
      {"group < 'rest'", "a group is not a number"},
      {"mean == 'rest'", "a group is not a number"},
      {"group == 'zealot'", "did you mean 'zealots'"},
      {"group == 'rest", "a closing quote"}};
  for (const auto& [text, problem] : cases) EXPECT_THAT(mistake_in(text), HasSubstr(problem));
  EXPECT_EQ(mistake_in("(group) != \"zealots\" and source.group == group", Level::link), "none");
}

TEST(Formula, LengthAndNestingHaveLimits) {
  const auto brackets = [](std::size_t n) {
    return std::string(n, '(') + "1" + std::string(n, ')');
  };
  EXPECT_EQ(value_of(brackets(deepest_nesting)), 1);
  EXPECT_THAT(mistake_in(brackets(deepest_nesting + 1)), HasSubstr("at most 50 levels"));
  EXPECT_THAT(mistake_in(std::string(3000, '-') + "1"), HasSubstr("at most 50 levels"));
  std::string longest = "1 ";
  while (longest.size() < longest_formula) longest += "+1";
  EXPECT_EQ(value_of(longest), 2000);
  EXPECT_THAT(mistake_in(longest + " "), HasSubstr("at most 4000"));
}

TEST(Formula, NamesMustBeReadable) {
  for (const char* word : {"a", "reach_2", "Order", "nota"}) EXPECT_TRUE(can_be_name(word)) << word;
  for (const char* word : {"", "2a", "a-b", "a b", "or", "exp", "source", "α"}) {
    EXPECT_FALSE(can_be_name(word)) << word;
  }
}

TEST(Formula, ALinkDoesOnlyWhatDependsOnBothEnds) {
  Sandbox box(Level::link);
  const Plan plan = box.plan(box.read("exp(mean * (2 + 3)) - log(source.sd^2 + step)"));
  EXPECT_EQ(plan.channels.size(), 1);
  EXPECT_EQ(plan.rounds[0].of_agents.writes.size(), 1);
  EXPECT_EQ(plan.rounds[0].of_links.code.size(), 3);  // load, subtract, store
}

TEST(Formula, WhatIsWrittenTwiceIsWorkedOutOnceExceptForDraws) {
  Sandbox box;
  const Plan plan = box.plan(box.read("sum(source.mean > 0.5) / (1 + sum(source.mean > .5))"));
  EXPECT_EQ(plan.rounds[0].of_channels.size(), 1);
  EXPECT_TRUE(plan.rounds[0].of_links.code.empty());
  EXPECT_EQ(box.plan(box.read("uniform() - uniform()")).rounds[0].of_agents.reads.size(), 2);
}

std::string random_formula(Stream& stream, int depth, bool on_link) {
  const auto pick = [&](const std::vector<std::string>& words) {
    return words[stream.below(words.size())];
  };
  const auto part = [&](bool link) { return random_formula(stream, depth - 1, link); };
  if (depth == 0) {
    return on_link && stream.below(2) == 0 ? pick({"source.mean", "source.sd", "weight"})
                                           : pick({"mean", "sd", "step", "2", "0.5", "uniform()"});
  }
  const std::uint64_t shape = stream.below(8);
  if (shape == 0) return "sum(" + part(true) + ")";
  const std::string a = part(on_link);
  if (shape == 1) return pick({"abs", "floor", "exp", "logistic", "-"}) + "(" + a + ")";
  const std::string b = stream.below(4) == 0 ? a : part(on_link);
  if (shape == 2) return fmt::format("if({}, {}, {})", a, b, part(on_link));
  if (shape == 3) return fmt::format("{}({}, {})", pick({"min", "max"}), a, b);
  return fmt::format("({} {} {})", a, pick({"+", "-", "*", "/", "^", "<", ">=", "==", "or"}), b);
}

TEST(Formula, ThePlanGivesTheBitsOfAPlainEvaluation) {
  Stream stream({2, Purpose::extension}, 0, 0);
  for (int i = 0; i < 400; ++i) {
    Sandbox box(i % 2 == 0 ? Level::agent : Level::link);
    const std::string text = random_formula(stream, i % 5, i % 2 == 1);
    const Value value = box.read(text);
    EXPECT_TRUE(same_numbers(box.by_plan(value), box.plainly(value))) << text;
  }
}

}  // namespace
}  // namespace credence::formula

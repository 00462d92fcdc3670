#include "formula/graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace credence::formula {

using Kind = Node::Kind;

double Node::number() const { return std::bit_cast<double>(bits); }

Value Graph::add(Node node) {
  const auto [place, is_new] = known_.emplace(node, nodes_.size());
  if (is_new) nodes_.push_back(std::move(node));
  return place->second;
}

Value Graph::constant(double number) {
  return add({.kind = Kind::constant,
              .level = Level::constant,
              .bits = std::bit_cast<std::uint64_t>(number)});
}

Value Graph::input(const std::string& name, Level level) {
  return add({.kind = Kind::input, .level = level, .name = name});
}

Value Graph::draw(Kind kind, const std::string& key, std::uint32_t index, Level level) {
  return add({.kind = kind, .level = level, .name = key, .index = index});
}

Value Graph::sent(Value of_agent) {
  return add({.kind = Kind::source, .level = Level::link, .arguments = {of_agent}});
}

Value Graph::source(Value of_agent) {
  return nodes_[of_agent].level < Level::agent ? of_agent : sent(of_agent);
}

// Even a constant is sent, since nothing adds up faster than plain messages.
Value Graph::aggregate(Aggregate aggregate, Value of_link) {
  if (nodes_[of_link].level < Level::agent) of_link = sent(of_link);
  return add({.kind = Kind::aggregate,
              .level = Level::agent,
              .aggregate = aggregate,
              .arguments = {of_link}});
}

Value Graph::apply(Op op, std::vector<Value> arguments) {
  Level level = Level::constant;
  for (const Value argument : arguments) level = std::max(level, nodes_[argument].level);
  const auto is_constant = [&](std::size_t k) {
    return nodes_[arguments[k]].kind == Kind::constant;
  };
  const auto number = [&](std::size_t k) {
    return k < arguments.size() ? nodes_[arguments[k]].number() : 0;
  };

  if (op == Op::power && is_constant(1)) {
    const double exponent = number(1);
    if (exponent == 0.5) return apply(Op::sqrt, {arguments[0]});
    if (exponent != 0 && exponent == std::floor(exponent) &&
        std::abs(exponent) <= largest_product) {
      return whole_power(arguments[0], int(exponent));
    }
  }
  if (level == Level::constant) return constant(calculate(op, number(0), number(1), number(2)));
  if (op == Op::select && is_constant(0)) {
    return arguments[std::isnan(number(0)) ? 0 : number(0) != 0 ? 1 : 2];
  }
  if (op == Op::select && is_negation(arguments[0])) {
    return apply(op, {nodes_[arguments[0]].arguments[0], arguments[2], arguments[1]});
  }
  if (op == Op::multiply && arguments[0] == arguments[1]) return apply(Op::square, {arguments[0]});

  const bool of_source_alone = std::ranges::all_of(arguments, [&](Value argument) {
    return nodes_[argument].kind == Kind::source || nodes_[argument].level < Level::agent;
  });
  if (level == Level::link && of_source_alone) {
    for (Value& argument : arguments) {
      if (nodes_[argument].kind == Kind::source) argument = nodes_[argument].arguments[0];
    }
    return source(apply(op, arguments));
  }
  return add({.kind = Kind::operation, .level = level, .op = op, .arguments = arguments});
}

Value Graph::whole_power(Value base, int exponent) {
  if (exponent < 0) return apply(Op::divide, {constant(1), whole_power(base, -exponent)});
  for (; exponent % 2 == 0; exponent /= 2) base = apply(Op::square, {base});
  Value result = base;
  while ((exponent /= 2) > 0) {
    base = apply(Op::square, {base});
    if (exponent % 2 == 1) result = apply(Op::multiply, {result, base});
  }
  return result;
}

bool Graph::is_negation(Value value) const {
  const Node& node = nodes_[value];
  const auto is = [&](std::size_t k, double number) {
    const Node& argument = nodes_[node.arguments[k]];
    return argument.kind == Kind::constant && argument.number() == number;
  };
  return node.kind == Kind::operation && node.op == Op::select && is(1, 0) && is(2, 1);
}

// Whether the value can only be 0, 1 or NaN.
bool Graph::is_flag(Value value) const {
  const Node& node = nodes_[value];
  if (node.kind == Kind::source) return is_flag(node.arguments[0]);
  if (node.kind == Kind::constant) return node.bits == 0 || node.number() == 1;
  if (node.kind != Kind::operation) return false;
  if (node.op == Op::at_most || node.op == Op::equal) return true;
  if (node.op == Op::subtract) {
    return nodes_[node.arguments[0]].number() == 1 && is_flag(node.arguments[1]);
  }
  if (node.op == Op::select) return is_flag(node.arguments[1]) && is_flag(node.arguments[2]);
  return (node.op == Op::multiply || node.op == Op::max) && is_flag(node.arguments[0]) &&
         is_flag(node.arguments[1]);
}

Value Graph::truth(Value value) {
  return is_flag(value) ? value : apply(Op::select, {value, constant(1), constant(0)});
}

Value Graph::negation(Value value) {
  if (is_flag(value)) return apply(Op::subtract, {constant(1), value});
  return apply(Op::select, {value, constant(0), constant(1)});
}

std::vector<Value> Graph::needed_for(std::span<const Value> results) const {
  std::vector<bool> is_needed(size());
  for (const Value result : results) is_needed[result] = true;
  std::vector<Value> needed;
  for (Value value = size(); value-- > 0;) {
    if (!is_needed[value]) continue;
    needed.push_back(value);
    for (const Value argument : nodes_[value].arguments) is_needed[argument] = true;
  }
  std::ranges::reverse(needed);
  return needed;
}

}  // namespace credence::formula

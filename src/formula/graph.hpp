// Formulas as a graph of values, which is simplified while it is built.
//
// A value that is asked for twice is made once, one of constants is calculated at once, and one of
// a link's source alone becomes a value that the source works out and sends.
#pragma once

#include <compare>
#include <map>
#include <string>

#include "formula/machine.hpp"

namespace credence::formula {

/// A node of a graph. Its arguments have lower numbers.
using Value = std::uint32_t;

/// What a value may differ by. Each level includes those before it.
enum class Level : std::uint8_t { constant, replicate, agent, link };

enum class Aggregate : std::uint8_t { sum, least, most, median, pooled };

struct Node {
  enum class Kind : std::uint8_t {
    constant,
    input,  // a column that the caller supplies
    uniform,
    normal,
    source,     // its argument, as the source of a link has it
    aggregate,  // of its argument, over the messages that an agent hears
    operation,
  };

  Kind kind;
  Level level;
  Op op = Op::load;
  Aggregate aggregate = Aggregate::sum;
  std::vector<Value> arguments;
  std::uint64_t bits = 0;   // of a constant
  std::string name;         // of an input; for a draw, the key of its formula
  std::uint32_t index = 0;  // of a draw, among those of its formula

  double number() const;
  auto operator<=>(const Node&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

class Graph {
 public:
  const Node& operator[](Value value) const { return nodes_[value]; }
  std::size_t size() const { return nodes_.size(); }

  Value constant(double number);
  Value input(const std::string& name, Level level);
  Value draw(Node::Kind kind, const std::string& key, std::uint32_t index, Level level);
  Value source(Value of_agent);
  Value aggregate(Aggregate aggregate, Value of_link);
  /// The first argument takes the place of the machine's register.
  Value apply(Op op, std::vector<Value> arguments);

  /// From now on, whoever asks for `value` gets `other`.
  void substitute(Value value, Value other) { known_[nodes_[value]] = other; }

  /// 1 where `value` is not 0.
  Value truth(Value value);
  /// 1 where `value` is 0.
  Value negation(Value value);

  /// The nodes that `results` are made from, themselves included, in ascending order.
  std::vector<Value> needed_for(std::span<const Value> results) const;

 private:
  Value add(Node node);
  Value sent(Value of_agent);
  Value whole_power(Value base, int exponent);
  bool is_negation(Value value) const;
  bool is_flag(Value value) const;

  std::vector<Node> nodes_;
  std::map<Node, Value> known_;
};

}  // namespace credence::formula

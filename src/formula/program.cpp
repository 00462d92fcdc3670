#include "formula/program.hpp"

#include <algorithm>
#include <optional>

namespace credence::formula {
namespace {

// The operation that gives the same result with its two arguments exchanged.
std::optional<Op> mirrored(Op op) {
  if (op == Op::subtract) return Op::subtract_from;
  if (op == Op::divide) return Op::divide_into;
  if (op == Op::at_most) return Op::at_least;
  if (op == Op::add || op == Op::multiply || op == Op::equal) return op;
  return {};  // even min and max, which tell 0 from -0 by their order
}

// Keeps a chain of operations in the register, and stores only what is needed again.
class CodeWriter {
 public:
  CodeWriter(const Graph& graph, const std::function<bool(Value)>& given, Program& program)
      : graph_(graph), given_(given), program_(program), uses_(graph.size()) {
    for (const Value result : program.writes) count_use(result);
    for (std::uint32_t k = 0; k < program.writes.size(); ++k) {
      bring(program.writes[k]);
      program.code.push_back({Op::store, k});
    }
  }

 private:
  bool is_calculated(Value value) const {
    return graph_[value].kind == Node::Kind::operation && !given_(value);
  }
  bool in_memory(Value value) const { return !is_calculated(value) || operands_.contains(value); }

  void count_use(Value value) {
    if (uses_[value]++ > 0 || !is_calculated(value)) return;
    for (const Value argument : graph_[value].arguments) count_use(argument);
  }

  std::uint32_t add_slot(Value value, Program::Slot slot) {
    program_.slots.push_back(slot);
    return operands_[value] = program_.writes.size() + program_.slots.size() - 1;
  }

  // Puts the value into memory, which may overwrite the register.
  std::uint32_t operand(Value value) {
    if (!in_memory(value)) bring(value);
    if (operands_.contains(value)) return operands_[value];
    if (is_calculated(value)) return keep(value);
    const Node& node = graph_[value];
    if (node.kind == Node::Kind::constant) return add_slot(value, {Space::constant, node.number()});
    program_.reads.push_back(value);
    return add_slot(value, {Space::item});
  }

  std::uint32_t keep(Value value) {
    program_.code.push_back({Op::store, add_slot(value, {Space::work})});
    return program_.code.back().a;
  }

  // Puts the value into the register.
  void bring(Value value) {
    if (held_ == value) return;
    if (in_memory(value)) {
      program_.code.push_back({Op::load, operand(value)});
    } else {
      write_operation(graph_[value].op, graph_[value].arguments);
      if (uses_[value] > 1) keep(value);
    }
    held_ = value;
  }

  void write_operation(Op op, std::vector<Value> arguments) {
    if (mirrored(op) && in_memory(arguments[0]) && !in_memory(arguments[1])) {
      std::swap(arguments[0], arguments[1]);
      op = *mirrored(op);
    }
    Instruction instruction{op};
    if (arguments.size() > 1) instruction.a = operand(arguments[1]);
    if (arguments.size() > 2) instruction.b = operand(arguments[2]);
    bring(arguments[0]);
    program_.code.push_back(instruction);
  }

  const Graph& graph_;
  const std::function<bool(Value)>& given_;
  Program& program_;
  std::vector<std::uint32_t> uses_;
  std::map<Value, std::uint32_t> operands_;
  std::optional<Value> held_;
};

}  // namespace

Program::Program(const Graph& graph, std::vector<Value> results,
                 const std::function<bool(Value)>& given)
    : writes(std::move(results)) {
  const CodeWriter writer(graph, given, *this);
}

Machine::Machine(const Program& program)
    : program_(&program), operands_(program.writes.size()), blocks_(program.slots.size()) {
  for (std::size_t k = 0; k < blocks_.size(); ++k) {
    const auto [space, constant] = program.slots[k];
    if (space == Space::item) read_operands_.push_back(operands_.size());
    blocks_[k].numbers.fill(constant);
    operands_.push_back({blocks_[k].numbers.data(), space});
  }
}

}  // namespace credence::formula

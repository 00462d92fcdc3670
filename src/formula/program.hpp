// Code for the machine, which works out some values of a graph from others.
#pragma once

#include <functional>

#include "formula/graph.hpp"

namespace credence::formula {

struct Program {
  Program() = default;
  /// Reads the values that are `given`, and all that are neither constants nor operations.
  Program(const Graph& graph, std::vector<Value> results, const std::function<bool(Value)>& given);

  std::vector<Value> reads, writes;

  /// Its operands are the writes, and then the `slots`.
  std::vector<Instruction> code;
  struct Slot {
    Space space;  // `item` for any read, until it is bound
    double constant = 0;
  };
  std::vector<Slot> slots;
};

/// A program with its columns.
class Machine {
 public:
  explicit Machine(const Program& program);
  Machine(Machine&&) = default;

  const Program& program() const { return *program_; }
  /// Says where `reads[k]` lies.
  void read(std::size_t k, const double* column, Space space = Space::item) {
    operands_[read_operands_[k]] = {const_cast<double*>(column), space};
  }
  /// Says where `writes[k]` goes, one number for each item. That column must not also be read.
  void write(std::size_t k, double* column) { operands_[k].data = column; }
  void run(const Packs& packs) const {
    if (!program_->code.empty()) execute(program_->code, operands_.data(), packs);
  }
  /// As `formula::pool`, for a program with one result, which is then not written.
  bool pool(const Packs& packs, const Pool& sums, double limit) const {
    const std::span<const Instruction> code = program_->code;
    return formula::pool(code.first(code.size() - 1), operands_.data(), packs, sums, limit);
  }

 private:
  struct alignas(64) Block {
    std::array<double, block_size> numbers;
  };

  const Program* program_;
  std::vector<Operand> operands_;
  std::vector<std::size_t> read_operands_;
  std::vector<Block> blocks_;  // constants and partial results
};

}  // namespace credence::formula

// A tile of agents: the unit that worlds, beliefs and rules work on.
//
// A tile is up to about a thousand agents, perhaps of several replicates, in no particular order.
// Each quantity is a column with one number for each of them, so a formula is a loop over `size()`.
#pragma once

#include <cmath>
#include <credence/random.hpp>
#include <credence/vectorize.hpp>
#include <string>
#include <vector>

namespace credence {

class Family;

/// Several columns: `columns[c][i]` is number c of agent i.
struct Columns {
  double* data = nullptr;
  std::size_t stride = 0;
  std::size_t count = 0;

  double* operator[](std::size_t column) const { return data + column * stride; }
  Columns slice(std::size_t first, std::size_t columns) const {
    return {(*this)[first], stride, columns};
  }
  /// The same columns, starting at another agent.
  Columns from(std::size_t agent) const { return {data + agent, stride, count}; }
};

/// All that an agent's random draws may depend on, besides the seed and the step.
struct AgentId {
  std::uint32_t number;
  std::uint32_t replicate;
  std::uint32_t group;  // 0 is `rest`
};

/// A column that is fixed for a whole replicate. From `Setup::parameter`.
struct Parameter {
  std::size_t column = 0;
};

/// A column to keep anything in from step to step, checkpoints included. From `Setup::memory`.
struct Memory {
  std::size_t column = 0;
};

/// What was seen in experiments. Both columns add up over experiments.
struct Evidence {
  const double* total = nullptr;  // heads, events, or the sum of the samples
  const double* size = nullptr;   // flips, exposure or samples; 0 without an experiment

  std::array<double, 2> at(std::size_t i) const { return {total[i], size[i]}; }
};

/// Heads and flips in one column. It adds up in half the time, exactly while flips < `limit`.
struct PackedEvidence {
  static constexpr double limit = 0x1p26, per_flip = 2 * limit;
  const double* both = nullptr;

  std::array<double, 2> at(std::size_t i) const {
    const double flips = std::floor(both[i] / per_flip);
    return {both[i] - flips * per_flip, flips};
  }
};

/// The storage behind the tiles of a batch. Only the engine needs it.
class Cells {
 public:
  struct ParameterColumn {
    const double* values;
    bool varies;  // if not, one tile's worth serves all tiles
  };

  const Family* family = nullptr;
  std::uint32_t step = 0;
  Columns state;  // for each arm: the belief, then the memories
  std::size_t belief_columns = 0;
  std::size_t columns_per_arm = 0;
  std::vector<ParameterColumn> parameters;
  std::vector<Evidence> evidence;  // by arm, of the tile that is speaking
  const std::uint32_t* numbers = nullptr;
  const std::uint32_t* replicates = nullptr;  // the same in every tile
  const std::uint8_t* groups = nullptr;       // null without groups
  const double* judged_means = nullptr;       // about the best arm, while they still hold
  double* new_means = nullptr;
  Columns free_scratch;

  virtual void grow_scratch(std::size_t columns) = 0;
  virtual RandomWords shared_block(std::size_t first, std::size_t size, std::uint32_t steps) = 0;
  virtual void fail(std::size_t cell, const std::string& problem) = 0;

 protected:
  ~Cells() = default;
};

/// In a bandit, a tile shows the beliefs about one arm.
class Agents {
 public:
  Agents(Cells& cells, std::size_t first, std::size_t size, std::size_t arm = 0)
      : cells_(&cells), first_(first), size_(size), arm_(arm) {}

  std::size_t size() const { return size_; }
  std::uint32_t step() const { return cells_->step; }
  Agents arm(std::size_t arm) const { return {*cells_, first_, size_, arm}; }
  AgentId id(std::size_t i) const {
    return {cells_->numbers[first_ + i], cells_->replicates[i],
            cells_->groups == nullptr ? 0U : cells_->groups[first_ + i]};
  }

  /// Calls `body(i)` for each agent, on vectors if it can. Capture by value.
  template <class Body>
  void each(const Body& body) const {
    vectorize(size_, body);
  }
  void fill(double* column, double value) const;
  void copy(const double* from, double* to) const;
  void copy(Columns from, Columns to) const;

  const double* operator[](Parameter parameter) const {
    const auto& column = cells_->parameters[parameter.column];
    return column.varies ? column.values + first_ : column.values;
  }
  double* operator[](Memory memory) const {
    return belief()[cells_->belief_columns + memory.column];
  }
  /// Columns to work in, until the rule or world returns. They start with arbitrary values.
  Columns scratch(std::size_t count = 1) const {
    Columns& free = cells_->free_scratch;
    if (free.count < count) cells_->grow_scratch(count);
    const Columns taken = free.slice(0, count);
    free = free.slice(count, free.count - count);
    return taken;
  }
  /// A scratch column that starts at 0.
  double* zeros() const {
    double* column = scratch()[0];
    fill(column, 0);
    return column;
  }

  const Family& family() const { return *cells_->family; }
  /// The numbers that the family holds a belief in.
  Columns belief() const {
    return cells_->state.from(first_).slice(arm_ * cells_->columns_per_arm, cells_->belief_columns);
  }
  /// This step's own observation. Only while sending.
  const Evidence& evidence() const { return cells_->evidence[arm_]; }

  /// The means about the best arm, if the outcome was just judged from them; else null.
  const double* judged_means() const {
    return cells_->judged_means == nullptr ? nullptr : cells_->judged_means + first_;
  }

  /// Where the built-in rules that only move means may leave them, for the next step to set as it
  /// learns, in one pass over the beliefs. Null for all other rules.
  double* new_means() const {
    return cells_->new_means == nullptr ? nullptr : cells_->new_means + first_;
  }

  /// Agent i's own draws for this step.
  Stream stream(std::size_t i, const RandomKey& key) const {
    return {key, cells_->replicates[i], cells_->numbers[first_ + i], step()};
  }
  /// The same for the whole tile.
  DrawSites sites(const RandomKey& key) const {
    return {key, cells_->replicates, cells_->numbers + first_, step(), size_};
  }
  /// The first `uniform()` of every agent's stream, several times faster.
  const double* uniforms(const RandomKey& key) const;
  /// The observation's random block, which this many consecutive steps share.
  RandomWords shared_block(std::uint32_t steps) const {
    return cells_->shared_block(first_, size_, steps);
  }

  /// Ends the run with "agent NAME PROBLEM at step ...", but returns, so that no rank is left
  /// waiting.
  void fail(std::size_t i, const std::string& problem) const { cells_->fail(first_ + i, problem); }

 private:
  Cells* cells_;
  std::size_t first_, size_, arm_;
};

}  // namespace credence

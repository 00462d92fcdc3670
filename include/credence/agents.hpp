// A tile of agents: the unit that worlds, beliefs, choices and rules work on.
//
// A tile is up to about a thousand agents, perhaps of several replicates, in no particular order.
// Each quantity is a column with one number for each of them, so a formula is a loop over `size()`.
#pragma once

#include <cmath>
#include <credence/field.hpp>
#include <credence/random.hpp>
#include <credence/vectorize.hpp>
#include <string>
#include <vector>

namespace credence {

class Family;
class Storage;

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

/// What was seen in experiments. Both columns add up over experiments.
struct Evidence {
  const double* total = nullptr;  // heads, events, or the sum of the samples
  const double* size = nullptr;   // flips, exposure or samples; 0 without an experiment

  std::array<double, 2> at(std::size_t i) const { return {total[i], size[i]}; }
};

/// In a bandit, a tile shows the beliefs about one arm.
class Agents {
 public:
  Agents(Storage& storage, std::size_t first, std::size_t size, std::size_t arm = 0)
      : storage_(&storage), first_(first), size_(size), arm_(arm) {}

  std::size_t size() const { return size_; }
  std::uint32_t step() const;
  AgentId id(std::size_t i) const;
  /// The arm that the tile shows, and the same agents showing another.
  std::size_t arm() const { return arm_; }
  Agents arm(std::size_t arm) const { return {*storage_, first_, size_, arm}; }

  /// Calls `body(i)` for each agent, on vectors if it can. Capture by value.
  template <class Body>
  void each(const Body& body) const {
    vectorize(size_, body);
  }
  void fill(double* column, double value) const;
  void fill(double* column, StartValue value) const;
  void copy(const double* from, double* to) const;
  void copy(Columns from, Columns to) const;

  const double* operator[](Parameter parameter) const;
  double* operator[](Memory memory) const { return (*this)[memory.field][0]; }
  /// The columns of a field of links are indexed by `Message::link`.
  Columns operator[](Field field) const;
  /// Columns to work in, until the rule or world returns. They start with arbitrary values.
  Columns scratch(std::size_t count = 1) const;
  /// A scratch column that starts at 0.
  double* zeros() const;

  const Family& family() const;
  /// The numbers that the family holds a belief in.
  Columns belief() const;
  /// This step's own observation. Only while sending.
  const Evidence& evidence() const;

  /// Agent i's own draws for this step.
  Stream stream(std::size_t i, const RandomKey& key) const;
  /// The first `uniform()` of every agent's stream, several times faster.
  const double* uniforms(const RandomKey& key) const;

  /// Fails the agent's replicate with "agent NAME PROBLEM at step ...". It returns, and the other
  /// replicates go on.
  void fail(std::size_t i, const std::string& problem) const;

 private:
  friend Storage;

  Storage* storage_;
  std::size_t first_, size_, arm_;
};

}  // namespace credence

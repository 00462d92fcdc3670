// A world: what agents observe when they experiment.
#pragma once

#include <credence/likelihood.hpp>
#include <credence/setup.hpp>
#include <span>

namespace credence {

/// A subclass reads its keys from a `Setup&` in its constructor, and sets the members below.
class World {
 public:
  virtual ~World() = default;

  /// How agents read what they see. It need not be how the world really works.
  Likelihood likelihood;
  double truth = 0;
  /// Flips, exposure or samples. An agent with 0 does not experiment.
  Parameter size;
  /// Agents hold one belief for each arm, and `truth` is about the best one.
  std::size_t arms = 1;
  std::size_t best_arm = 0;
  /// If the evidence is whole numbers of heads and flips: the most flips in an experiment.
  double most_flips = infinity;

  /// Runs this step's experiments, and points each arm's evidence at the results.
  virtual void observe(const Agents& agents, std::span<Evidence> by_arm) const = 0;
  /// A short cut to a column of `PackedEvidence` for each arm. Returns false if there is none.
  virtual bool observe_packed(const Agents& /*agents*/, Columns /*by_arm*/) const { return false; }
};

using WorldFactory = std::function<std::unique_ptr<World>(Setup&)>;

/// Makes `world.kind = name` available.
void add_world(const std::string& name, WorldFactory make);

template <class Type>
void add_world(const std::string& name) {
  add_world(name, [](Setup& setup) { return std::make_unique<Type>(setup); });
}

}  // namespace credence

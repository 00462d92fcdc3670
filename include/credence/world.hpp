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

  /// A bandit gives the truth about each of its arms in place of `truth`. Agents hold a belief
  /// about each, and choose among them and a `known` payoff, if there is one.
  std::vector<double> payoffs;
  double known = -infinity;

  bool is_bandit() const { return !payoffs.empty(); }
  std::size_t arms() const { return is_bandit() ? payoffs.size() : 1; }

  /// Runs this step's experiments, and points each arm's evidence at the results. A bandit finds
  /// what each agent has chosen in `Setup::choices`.
  virtual void observe(const Agents& agents, std::span<Evidence> by_arm) const = 0;
};

using WorldFactory = std::function<std::unique_ptr<World>(Setup&)>;

/// Makes `world.kind = name` available.
void add_world(const std::string& name, WorldFactory make);

template <class Type>
void add_world(const std::string& name) {
  add_world(name, [](Setup& setup) { return std::make_unique<Type>(setup); });
}

}  // namespace credence

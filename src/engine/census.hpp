// The figures and the outcomes of a batch's populations at one step.
#pragma once

#include "engine/population.hpp"
#include "engine/state.hpp"

namespace credence {

/// A number about a population of a replicate.
struct Figure {
  std::string name, meaning;
  /// It is recorded at every recorded step, and otherwise only at the last.
  bool is_series = true;
};

/// Those that a model has, in the order of `Census::figures`.
std::vector<Figure> figures_of(const Model& model);

class Census {
 public:
  /// Collective, like `take` and `conclude`.
  Census(State& state, const Plan& plan);

  std::size_t populations() const { return populations_.size(); }

  /// Works out the series of every population, and fails the replicates whose beliefs are no longer
  /// numbers.
  void take();
  /// After `take`: works out the other figures too, for the lanes that end.
  void conclude(std::span<const std::size_t> lanes);
  /// A column by lane for each figure. NaN for an empty population, whose outcome is `none`.
  Columns figures(std::size_t population) {
    return figures_.columns().slice(population * figure_count_, figure_count_);
  }

  /// Collective. Runs `Model::swaying` on the roles that are set, and says by lane whether anyone
  /// is.
  std::vector<bool> find_swayed();

 private:
  Columns survey(const Population& population, const double* values, bool signs, ColumnStore& into);
  void add_up(const Population& population, const double* values, Columns extent);
  double average(std::size_t moment, std::size_t lane, double agents);
  void describe_means(std::size_t population);
  void describe_world();
  void describe_standings(std::size_t population);
  void describe_measures(std::size_t population);
  void fail_non_finite();
  void assign_camps(const Population& population, std::span<const std::size_t> lanes);
  void count_clusters(const Population& population, std::size_t lane, Tally& tally);

  State& state_;
  const Plan& plan_;
  const Layout& layout_;
  const Model& model_;
  std::size_t width_, figure_count_;
  std::vector<Population> populations_;
  ColumnStore figures_, extent_, frame_;
  std::vector<ColumnStore> standings_;  // their extent, by population
  std::vector<std::uint64_t> sums_;
  BigVector<double> gathered_;
};

/// Collective. Gives each of the 8 lanes of a single replicate their largest value, on any rank.
void merge_largest(const Layout& layout, Columns largest);
/// Raises each lane's `largest` to that of a tile's values. It may overwrite those of filler.
void raise_to_tile(const Layout& layout, const Agents& agents, double* values, double* largest);

}  // namespace credence

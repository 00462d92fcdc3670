// The truth of a replicate, which errors and verdicts are measured against.
#pragma once

#include <credence/family.hpp>
#include <credence/world.hpp>

#include "model/stage.hpp"

namespace credence {

class Nature;

class Truth {
 public:
  /// The columns of its field. Hypotheses go by the numbers of `Grid::convictions`.
  enum Column : std::size_t {
    value,         // in a bandit, of the best arm
    best_arm,      // the first, if several tie
    best_payoff,   // of any option, the known one included
    nearest_low,   // the hypothesis of a grid that is nearest to `value`,
    nearest_high,  // or the two if it lies midway
    first_arm      // followed by the other arms
  };

  explicit Truth(Setup& setup);

  /// What the columns hold if the arms, or the world's only quantity, have these values.
  static std::vector<double> columns_for(const std::vector<double>& arms, double known,
                                         const std::vector<double>& hypotheses);

  Field field() const { return field_; }
  /// At step 0.
  double first_value() const { return first_value_; }
  /// Whether it is a hypothesis of the grid at every step.
  bool is_on_grid() const { return is_on_grid_; }

  /// The key that makes it move during a run; empty if it stays.
  const std::string& mover() const { return mover_; }
  bool moves() const { return !mover_.empty(); }
  /// The fields that say where the world is, and the stages that move them on by a step.
  std::vector<Field> path;
  Stages moving;
  /// The one of them that holds a place in `world.states`, if the world switches.
  std::optional<Field> state;
  /// Brings `field` up to date with the path.
  Stages finding;

  /// Writes 1 where `chosen` is a best option, -1 where it is another, and 0 where it is none.
  void mark_choices(const Agents& agents, const double* chosen, const double* known,
                    double* marks) const;

  /// Calls `write(agents, column)` for as many arms as it takes to fill `out` with each agent's
  /// value for the best arm.
  template <class Write>
  void about_best_arm(const Agents& agents, double* out, Write write) const {
    const Columns truth = agents[field_];
    write(agents.arm(0), out);
    double* other = agents.scratch()[0];
    for (std::size_t a = 1; a < truth.count - first_arm; ++a) {
      const auto is_best = [best = truth[best_arm], arm = double(a)](std::size_t i) {
        return best[i] == arm;
      };
      if (!vectorize_any(agents.size(), is_best)) continue;
      write(agents.arm(a), other);
      agents.each([=](std::size_t i) { out[i] = math::select(is_best(i), other[i], out[i]); });
    }
  }

  void means(const Agents& agents, double* means) const {
    about_best_arm(agents, means,
                   [](const Agents& of_arm, double* out) { of_arm.family().means(of_arm, out); });
  }

 private:
  void follow(Setup& setup, const Nature& nature);

  Field field_;
  double first_value_;
  bool is_on_grid_;
  std::string mover_;
};

}  // namespace credence

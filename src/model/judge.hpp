// Who is right, and which verdict a population has earned.
//
// A verdict needs a question with a yes-or-no answer. Where neither the model nor the user gives
// one, nobody is judged.
#pragma once

#include <credence/choice.hpp>
#include <credence/rule.hpp>

#include "model/stages/choosing.hpp"
#include "model/truth.hpp"

namespace credence {

class Grid;

enum class Outcome : std::int8_t { none = -1, undecided, correct, wrong, polarized };

/// What is known about one population of one replicate at its last step.
struct Tally {
  double agents = 0, right = 0, astray = 0;
  bool astray_alike = false;  // all have the same negative standing
  bool swayed = false;        // under a polarizing rule: someone right still sways someone astray
  /// The effective number of clusters, and that at half the resolution. NaN if not measured.
  double clusters = std::nan(""), finer_clusters = std::nan("");
};

class Judge {
 public:
  enum class By { nobody, credence, choice, tolerance };

  /// Outside a bandit, `choice` is null and `known` is not used.
  Judge(Setup& setup, const Truth& truth, const Rule& rule, const Choice* choice,
        const KnownOption& known);

  By by() const { return by_; }
  /// As the result file has it.
  std::string name() const {
    return std::array{"", "credence", "choice", "tolerance"}[std::size_t(by_)];
  }
  /// Whether an agent needs a high credence in the truth to be right, in a bandit or outside.
  bool asks_for_credence() const { return threshold_.has_value(); }
  double threshold() const { return threshold_.value_or(1); }
  /// Whether `polarized` means that the rule has cut agents off from each other.
  bool asks_who_is_cut_off() const { return cuts_off_; }
  /// Means this close are in one cluster. Empty if clusters are not measured.
  std::optional<double> resolution() const { return resolution_; }

  /// Writes each agent's *standing*: 1 if it is right, 0 if not, and a negative number if it has
  /// settled on something wrong, which is the same for agents who are wrong alike. Returns a column
  /// that is positive for the agents who may experiment in the next step.
  const double* assess(const Agents& agents, double* standings) const;
  /// Writes 1 for the agents whose credence in the truth is above `threshold`, as `assess` does.
  void assess_credence(const Agents& agents, double threshold, double* standings) const;

  Outcome outcome(const Tally& tally) const;
  bool gives_verdicts() const { return by_ != By::nobody || resolution_; }
  /// The verdicts that `outcome` can give.
  std::vector<std::string> verdicts() const;
  /// A sentence for the summary.
  std::string criterion() const;

 private:
  void read_criterion(Setup& setup);
  void read_resolution(Setup& setup, const Rule& rule);
  const double* assess_choices(const Agents& agents, double* standings) const;
  void compare_options(const Agents& agents, double* preferences, double* settles) const;

  const World& world_;
  const Grid* grid_;
  const Choice* choice_;
  Truth truth_;
  KnownOption known_;
  By by_ = By::nobody;
  bool cuts_off_ = false;
  std::optional<double> threshold_, resolution_;
  double tolerance_ = 0;
  Parameter tolerances_;
};

}  // namespace credence

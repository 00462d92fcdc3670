// What an inference file asks: a world, a prior, data sets and queries.
#pragma once

#include "model/hypotheses.hpp"

namespace credence::infer {

/// What one observation is.
struct Experiment {
  Likelihood likelihood;
  double size = 1;  // flips, exposure or samples

  bool is(Likelihood::Kind kind) const { return likelihood.kind == kind; }
  bool counts() const { return !is(Likelihood::Kind::normal); }
  /// "bias", "rate" or "mean".
  std::string parameter() const {
    return is(Likelihood::Kind::coin) ? "bias" : counts() ? "rate" : "mean";
  }
  /// What `size` is called, as a key of [world] and as a column of data.
  std::string size_name() const {
    return is(Likelihood::Kind::coin) ? "flips" : counts() ? "exposure" : "samples";
  }
  Range size_range() const {
    return is(Likelihood::Kind::poisson) ? Range{1e-30, 1e30} : Range::counts(1, 1e9);
  }
};

struct DataSet {
  std::string name;
  std::vector<double> observations;
  std::vector<double> sizes;  // of each: its flips, exposure or samples
};

struct Problem {
  std::uint64_t seed = 1;
  Experiment experiment;
  /// The prior, unless hypotheses are listed.
  std::optional<Density> density;
  std::vector<double> hypotheses;
  std::vector<double> log_weights;  // of the hypotheses
  std::vector<DataSet> data;
  std::vector<double> below;
  bool pairs = true;
  /// What the user should know about how the data was read.
  std::vector<std::string> notes;
};

Problem read_problem(Settings& settings);

/// Adds the data sets of [data] to `problem` in the order written, each observation checked
/// against its world and prior.
void read_data(Settings& settings, Problem& problem);

/// Adds up the evidence of observations without losing digits, however many there are.
class EvidenceSum {
 public:
  void add(const Vector2& evidence) {
    for (std::size_t i = 0; i < 2; ++i) {
      const double sum = sum_[i] + evidence[i], added = sum - sum_[i];
      lost_[i] += (sum_[i] - (sum - added)) + (evidence[i] - added);
      sum_[i] = sum;
    }
  }
  Vector2 total() const { return {sum_[0] + lost_[0], sum_[1] + lost_[1]}; }

 private:
  Vector2 sum_{}, lost_{};
};

}  // namespace credence::infer

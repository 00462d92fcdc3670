// Reads how the replicates of a result ended. The result may be unfinished, and of any format
// version: what differs between versions ends here.
#pragma once

#include <array>
#include <credence/settings.hpp>
#include <functional>
#include <limits>
#include <optional>

#include "store/hdf5.hpp"

namespace credence {

class StoredResult {
 public:
  /// The codes of the variable `outcome`.
  enum Verdict : std::int8_t { no_verdict = -1, undecided, correct, wrong, polarized };
  static constexpr std::array verdict_names{"undecided", "correct", "wrong", "polarized"};

  /// A figure that a replicate has at its last step, and the values that it can take.
  struct Measure {
    std::string name;
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();
  };
  static const std::vector<Measure>& own_measures();

  /// An axis of the sweep, or a key that one sets.
  struct Axis {
    std::string name;
    std::vector<Setting::Value> labels;  // by condition
  };

  struct Condition {
    std::string stop_at;          // as in the file; empty if it never stops
    std::array<bool, 4> gives{};  // by verdict
    bool leads_with_verdicts = false;
    bool ends_unevenly = false;    // so that its last states say nothing
    bool ends_at_verdict = false;  // so that its last beliefs mostly show the threshold
    std::int64_t last_event = 0;
    /// The replicates before the first unfinished one. Later ones may be done only for being quick.
    std::uint64_t done = 0;
  };

  struct Ending {
    std::uint64_t condition, replicate;
    bool failed;
    bool has_agents;  // a group may be empty
    Verdict verdict;
    std::int64_t last_step;
    std::span<const double> measures;  // NaN unless the replicate can be compared by them
    std::span<const double> metrics;
  };

  /// With a `group`, verdicts and measures are that group's.
  StoredResult(const std::filesystem::path& path, const std::optional<std::string>& group);

  /// In order of condition and replicate, those that are done. Reads `metrics` if asked to.
  void for_each_ending(const std::function<void(const Ending&)>& visit,
                       bool with_metrics = false) const;

  /// Whether every replicate that is done ended with the mean belief that it began with.
  bool keeps_priors(std::uint64_t condition) const;

  bool has_moving_truth() const { return file_.has("truth_by_step"); }

  bool partial = false;
  bool is_group = false;
  /// The unfinished file of another run that is to replace this result, if there is one.
  std::optional<std::filesystem::path> successor;
  std::string started;
  std::uint64_t replicates = 0;
  std::int64_t steps = 0;
  std::vector<Axis> axes;
  std::vector<Condition> conditions;
  std::vector<std::string> criteria;  // by condition
  std::vector<Measure> measures;      // Credence's own, and then the user's
  std::vector<std::string> metrics;

 private:
  h5::File open(const std::filesystem::path& path);
  void choose_group(const std::string& group);
  void read_conditions();
  void read_version_1_conditions();

  std::optional<std::filesystem::path> checkpoint_;
  h5::File file_;
  bool is_version_1_;
  std::string home_;  // of the verdicts and measures: "" or "groups/NAME/"
};

}  // namespace credence

// Runs a study from C++, as `credence run` does.
#pragma once

#include <chrono>
#include <credence/math.hpp>
#include <credence/parallel/communicator.hpp>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace credence {

/// The run file says what to compute. The rest says how, and never changes a result.
struct RunOptions {
  enum class Existing { refuse, resume, overwrite };
  enum class Split { automatic, replicates, network };
  enum class Partition { automatic, block, metis };

  std::filesystem::path run_file;
  std::vector<std::string> assignments;  // KEY=VALUE, as for --set
  std::filesystem::path output;          // by default, the run file's stem with .h5
  std::filesystem::path start_from;      // a result whose work is reused, as for --from
  Existing existing = Existing::refuse;
  Split split = Split::automatic;
  Partition partition = Partition::automatic;
  bool dry_run = false;
  double checkpoint_every = 600;  // seconds
  double time_limit = infinity;   // seconds from `launched`
  std::chrono::steady_clock::time_point launched = std::chrono::steady_clock::now();
  std::string command;  // for the result's provenance

  /// Called on rank 0 with each note for the user, and with the plan of the run.
  std::function<void(const std::string&)> note = [](const std::string&) {};
  std::function<void(const std::string&)> plan = [](const std::string&) {};
  /// Called on rank 0 with the cause of each of the first few replicates that fail.
  std::function<void(const std::string&)> failure = [](const std::string&) {};
  /// Called on rank 0 about twice a second, with the share of the work that is done.
  std::function<void(double)> progress = [](double) {};
  /// Asked often on every rank. If it is true on any, the job writes a checkpoint and stops.
  std::function<bool()> stop_requested = [] { return false; };

  std::filesystem::path output_path() const {
    return output.empty() ? run_file.filename().replace_extension(".h5") : output;
  }
};

enum class RunStatus {
  finished,
  finished_with_failures,  // the result is whole, and marks some replicates as failed
  stopped,                 // early, and can be resumed
  checked,                 // a dry run
};

/// Collective. An InputError or a JobError is thrown on every rank.
RunStatus run_study(const RunOptions& options, const Communicator& ranks);

}  // namespace credence

// `credence run`: a job, with signals, progress and a summary around it.
#include <fmt/format.h>

#include <credence/errors.hpp>
#include <csignal>
#include <future>
#include <optional>
#include <thread>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "core/text.hpp"
#include "parallel/launch.hpp"
#include "parallel/session.hpp"
#include "study/job.hpp"
#include "study/work_files.hpp"

namespace credence {
namespace {

constexpr int some_replicates_failed = 3;
constexpr int can_be_resumed = 75;  // EX_TEMPFAIL
volatile std::sig_atomic_t signalled = 0;

/// Ends the process soon after the time limit, unless it is called off. Set-up cannot be
/// interrupted in any other way, and until the first round of work is done there is nothing to
/// save.
class Deadline {
 public:
  explicit Deadline(const RunOptions& options) {
    constexpr double grace = 0.5, never = 1e8;  // seconds; within the grace the job ends by itself
    if (options.time_limit > never || options.dry_run || !Ranks::world().is_root()) return;
    const auto end = options.launched + std::chrono::duration<double>(options.time_limit + grace);
    watcher_ = std::thread([end, called_off = call_off_.get_future()] {
      if (called_off.wait_until(end) == std::future_status::ready) return;
      print_note(std::string("error: ") + no_progress_message);
      std::_Exit(1);
    });
  }
  ~Deadline() {
    call_off_.set_value();
    if (watcher_.joinable()) watcher_.join();
  }
  Deadline(const Deadline&) = delete;

 private:
  std::promise<void> call_off_;
  std::thread watcher_;
};

RunStatus run_with_display(const RunArguments& arguments) {
  RunOptions options = arguments.options;
  const bool quiet = arguments.quiet;
  const bool is_on_own_machine = std::getenv("SLURM_JOB_ID") == nullptr;
  const bool chose_ranks = arguments.ranks > 0 || MpiSession::launched();
  const int cores = usable_cores();
  if (is_on_own_machine && int(arguments.ranks) > cores && !quiet && Ranks::world().is_root()) {
    print_note(
        fmt::format("there are more ranks than the {}, which is slower", counted(cores, "core")));
  }
  ProgressDisplay display(is_on_own_machine && !chose_ranks ? cores : 1);
  std::optional<Deadline> deadline(options);
  options.stop_requested = [] { return signalled != 0; };
  options.progress = [&, reports = 0](double share) mutable {
    if (++reports > 1) deadline.reset();  // the first comes before any work
    if (!quiet) display.show(share);
  };
  options.note = options.plan = [&](const std::string& note) {
    display.clear();
    if (!quiet) print_note(note);
  };
  options.failure = [&](const std::string& cause) {
    display.clear();
    print_note(cause);
  };
  if (options.dry_run) options.plan = [](const std::string& plan) { fmt::print("{}\n", plan); };
  return run_job(options, Ranks::world());
}

// Under --ranks N this process is one of the N. Otherwise a launcher may have started others.
void require_ranks(unsigned wanted) {
  if (wanted == 0) return MpiSession::require_joined_tasks();
  const int size = Ranks::world().size();
  if (size == int(wanted)) return;
  throw InputError(fmt::format(
      "--ranks is {}, but the job has {}; use either --ranks or a launcher such as mpirun", wanted,
      counted(size, "rank")));
}

}  // namespace

void catch_stop_signals() {
  on_stop_signals([](int) { signalled = 1; });
  // A closed log and a limit on file size then show as failed writes, and do not kill.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int launch_run(const RunArguments& arguments, std::span<char*> words) {
  hand_down_terminal();
  const int status = launch_ranks(arguments.ranks, words);
  if (status != 0 || !has_passed_on_a_stop()) return status;
  // After a signal, MPICH's launcher may lose the status of its ranks.
  return exists(WorkFiles(arguments.options.output_path()).checkpoint) ? can_be_resumed : 0;
}

int run_command(const RunArguments& arguments) {
  require_ranks(arguments.ranks);
  const RunOptions& options = arguments.options;
  const RunStatus status = run_with_display(arguments);
  Ranks::world().on_root([&] {
    if (status == RunStatus::finished || status == RunStatus::finished_with_failures) {
      summary_command({.result = options.output_path(), .most_rows = 60});
    } else if (status == RunStatus::stopped) {
      print_note("stopped at a checkpoint; continue with --resume");
    }
  });
  if (status == RunStatus::finished_with_failures) return some_replicates_failed;
  return status == RunStatus::stopped ? can_be_resumed : 0;
}

}  // namespace credence

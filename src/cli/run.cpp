// `credence run`: a job, with signals, progress and a summary around it.
#include <fmt/format.h>

#include <csignal>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "study/job.hpp"

namespace credence {
namespace {

constexpr int can_be_resumed = 75;  // EX_TEMPFAIL
volatile std::sig_atomic_t signalled = 0;

RunStatus run_with_display(RunOptions options, bool quiet) {
  ProgressDisplay display;
  options.stop_requested = [] { return signalled != 0; };
  if (!quiet) {
    options.note = options.plan = print_note;
    options.progress = [&](double share) { display.show(share); };
  }
  if (options.dry_run) options.plan = [](const std::string& plan) { fmt::print("{}\n", plan); };
  return run_job(options, Ranks::world());
}

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    struct sigaction action {};
    action.sa_handler = [](int) { signalled = 1; };
    // A second Ctrl-C ends the job at once.
    action.sa_flags = SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0);
    sigaction(signal, &action, nullptr);
  }
}

int run_command(const RunOptions& options, bool quiet) {
  const RunStatus status = run_with_display(options, quiet);
  Ranks::world().on_root([&] {
    if (status == RunStatus::finished) {
      summary_command({.result = options.output_path(), .most_rows = 60});
    } else if (status == RunStatus::stopped) {
      print_note("stopped at a checkpoint; continue with --resume");
    }
  });
  return status == RunStatus::stopped ? can_be_resumed : 0;
}

}  // namespace credence

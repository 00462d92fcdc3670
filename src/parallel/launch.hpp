// Starts the ranks of a job, for users who would rather not meet mpirun.
#pragma once

#include <span>

namespace credence {

/// Calls `handler` for SIGUSR1, SIGTERM, the first Ctrl-C, and SIGHUP unless under nohup.
void on_stop_signals(void (*handler)(int));

/// How many physical cores this process may run on.
int usable_cores();

/// Runs this program with `arguments` on so many ranks, under the launcher of its own MPI, and
/// returns their exit status. Those signals reach them as SIGUSR1, which launchers pass on and
/// then wait. MPI must not have been started.
int launch_ranks(unsigned ranks, std::span<char*> arguments);

/// Whether `launch_ranks` has passed on such a signal.
bool has_passed_on_a_stop();

/// Whether `launch_ranks` started this process, whatever marks the launcher has left on it.
bool was_launched_by_us();

}  // namespace credence

#include "parallel/launch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <mpi.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <vector>

namespace credence {
namespace {

constexpr const char* our_mark = "CREDENCE_LAUNCHED";
volatile std::sig_atomic_t launcher_process = 0, passed_on_a_stop = 0;

std::vector<std::string> launcher_command(unsigned ranks) {
  const auto program = std::filesystem::read_symlink("/proc/self/exe");
  const auto bundled = program.parent_path() / "credence-mpiexec";  // in the wheel
  const std::string launcher = exists(bundled) ? bundled.string() : CREDENCE_MPIEXEC;
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5
  // It would hold output back until a line ends, which a progress bar never does.
  return {launcher, "--output", ":raw", "-n", std::to_string(ranks), program};
#else
  return {launcher, "-n", std::to_string(ranks), program};
#endif
}

// Has Open MPI treat the ranks as any other processes: it would refuse root, as in a container,
// and more ranks than cores; it would bind two jobs to the same cores; and it would comment on
// an exit status at length, after a pause.
void ease_open_mpi() {
  setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 0);
  setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 0);
  setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", 0);
  setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe", 0);
  setenv("OMPI_MCA_hwloc_base_binding_policy", "none", 0);
  setenv("PRTE_MCA_hwloc_default_binding_policy", "none", 0);
  setenv("OMPI_MCA_orte_execute_quiet", "1", 0);
  setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", 0);
}

[[noreturn]] void give_up(const std::string& launcher) {
  fmt::print(stderr, "credence: error: --ranks cannot start {}: {}\n", launcher,
             std::strerror(errno));
  std::_Exit(1);
}

[[noreturn]] void become(std::vector<std::string> command) {
  setpgid(0, 0);  // out of reach of Ctrl-C, which a launcher answers by killing the ranks
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  execv(words[0], words.data());
  give_up(command[0]);
}

void handle_signal(int signal, void (*handler)(int), int flags = 0) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | flags;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void on_stop_signals(void (*handler)(int)) {
  handle_signal(SIGUSR1, handler);
  handle_signal(SIGTERM, handler);
  handle_signal(SIGINT, handler, int(SA_RESETHAND));
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) handle_signal(SIGHUP, handler);
}

int usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  std::set<std::string> cores;  // each by the list of its hardware threads
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    std::string threads = std::to_string(cpu);
    std::ifstream(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >>
        threads;
    cores.insert(threads);
  }
  return int(cores.size());
}

int launch_ranks(unsigned ranks, std::span<char*> arguments) {
  std::vector<std::string> command = launcher_command(ranks);
  command.insert(command.end(), arguments.begin(), arguments.end());
  ease_open_mpi();
  setenv(our_mark, "1", 1);
  launcher_process = fork();
  if (launcher_process < 0) give_up(command[0]);
  if (launcher_process == 0) become(std::move(command));
  on_stop_signals([](int) {
    passed_on_a_stop = 1;
    kill(launcher_process, SIGUSR1);
  });
  int status = 0;
  waitpid(launcher_process, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool has_passed_on_a_stop() { return passed_on_a_stop != 0; }

bool was_launched_by_us() { return std::getenv(our_mark) != nullptr; }

}  // namespace credence

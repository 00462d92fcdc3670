#include "parallel/session.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <credence/errors.hpp>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace credence {
namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

// Open MPI's, or that of MPICH and its kin.
bool is_under_mpirun() { return is_set("OMPI_COMM_WORLD_SIZE") || is_set("MPI_LOCALNRANKS"); }

long count_in(const char* name) {
  return is_set(name) ? std::strtol(std::getenv(name), nullptr, 10) : 0;
}

// How many copies of this command srun has started. Under mpirun the tasks are its daemons, and
// with --pty a person types at one of them.
long srun_tasks() {
  return is_under_mpirun() || is_set("SLURM_PTY_PORT") ? 1 : count_in("SLURM_STEP_NUM_TASKS");
}

void prepare_to_run_alone() {
  // With any of these MPI looks for a launcher, and aborts if it finds none or one that is spent.
  for (const char* name : {"SLURM_NODELIST", "PMIX_NAMESPACE", "PMIX_RANK", "PMI_FD", "PMI_PORT",
                           "PMI_RANK", "PMI_SIZE"}) {
    unsetenv(name);
  }
  // Open MPI would still start a helper daemon.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
  // Such jobs would all share one scratch folder, which each removes from under the others.
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
}

long mpirun_ranks() { return std::max(count_in("OMPI_COMM_WORLD_SIZE"), count_in("PMI_SIZE")); }

bool is_on_one_host() {
  const long here = std::max(count_in("OMPI_COMM_WORLD_LOCAL_SIZE"), count_in("MPI_LOCALNRANKS"));
  return here > 0 && here == mpirun_ranks();
}

}  // namespace

MpiSession::MpiSession() {
  if (!launched()) prepare_to_run_alone();
  // On one host there is no need to spend 0.2 s on probing for interconnects.
  if (!launched() || is_on_one_host()) {
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("UCX_TLS", "self,sm", 0);  // for MPICH
  }
  // Prefer ROMIO to OMPIO, whose semaphores and lock files outlive a kill and can hang the next
  // job.
  setenv("OMPI_MCA_io_ompio_priority", "1", 0);
  MPI_Init(nullptr, nullptr);
  MPI_Comm failures = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &failures);
  failures_ = MPI_Comm_c2f(failures);
}

MpiSession::~MpiSession() { MPI_Finalize(); }

bool MpiSession::launched() {
  if (is_under_mpirun()) return true;
  if (is_set("SLURM_STEP_ID") && srun_tasks() <= 1) return false;
  return is_set("PMIX_RANK") || is_set("PMI_RANK");
}

void MpiSession::require_joined_tasks() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size < srun_tasks()) {
    throw InputError(
        fmt::format("srun started {} tasks, but MPI has not joined them, so each would run the "
                    "whole study; use "
                    "mpirun, or srun --mpi=pmix (or another of srun --mpi=list). If each has a "
                    "study of its own, add --ranks 1",
                    srun_tasks()));
  }
  if (size < mpirun_ranks()) {
    throw InputError(
        fmt::format("the launcher belongs to another MPI than this program, so each of its {0} "
                    "processes would run the whole study; use credence run --ranks {0}",
                    mpirun_ranks()));
  }
}

void MpiSession::report_failure(const std::string& message, int status) const {
  using namespace std::chrono_literals;
  MPI_Comm failures = MPI_Comm_f2c(failures_);
  int rank = 0, size = 0, all_failed = 0;
  MPI_Comm_rank(failures, &rank);
  MPI_Comm_size(failures, &size);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(failures, &request);
  // Staggered, so that of several failed ranks the first aborts before the others speak.
  const auto deadline = std::chrono::steady_clock::now() + 3s + 1s * std::min(rank, 8);
  while (std::chrono::steady_clock::now() < deadline) {
    MPI_Test(&request, &all_failed, MPI_STATUS_IGNORE);
    if (all_failed) break;
    std::this_thread::sleep_for(1ms);
  }
  if (!all_failed) {
    std::fprintf(stderr, "%s (on rank %d)\n", message.c_str(), rank);
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  if (rank == 0) std::fprintf(stderr, "%s\n", message.c_str());
}

}  // namespace credence

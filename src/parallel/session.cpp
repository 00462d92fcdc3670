#include "parallel/session.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace credence {
namespace {

bool is_on_one_host() {
  const char *all = std::getenv("OMPI_COMM_WORLD_SIZE"),
             *here = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  return all != nullptr && here != nullptr && std::string_view(all) == here;
}

}  // namespace

MpiSession::MpiSession() {
  if (!launched()) {
    // Alone, Open MPI would still start a helper daemon.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    // Such jobs would all share one scratch folder, which each removes from under the others.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  }
  // On one host there is no need to spend 0.2 s on probing for interconnects.
  if (!launched() || is_on_one_host()) setenv("OMPI_MCA_pml", "ob1", 0);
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
  constexpr std::array marks{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID"};
  return std::ranges::any_of(marks, [](const char* name) { return std::getenv(name) != nullptr; });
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

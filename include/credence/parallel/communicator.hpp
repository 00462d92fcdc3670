#pragma once

#include <mpi.h>

namespace credence {

/// A private copy of a caller's communicator, so that Credence's messages never meet the caller's.
class Communicator {
 public:
  /// Collective. Implicit, so that an MPI_Comm can be passed to `run_study` as it is.
  Communicator(MPI_Comm ranks) { MPI_Comm_dup(ranks, &copy_); }
  ~Communicator() { MPI_Comm_free(&copy_); }
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  int handle() const { return MPI_Comm_c2f(copy_); }

 private:
  MPI_Comm copy_ = MPI_COMM_NULL;
};

}  // namespace credence

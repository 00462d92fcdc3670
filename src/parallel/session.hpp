// MPI's lifetime in the command-line program.
#pragma once

#include <string>

namespace credence {

class MpiSession {
 public:
  MpiSession();
  ~MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;

  /// Whether mpirun, srun or the like started this process as a rank. One that runs inside a shell
  /// or a notebook that srun started is on its own.
  static bool launched();
  /// Throws an InputError if a launcher started several processes, and MPI has not joined them.
  static void require_joined_tasks();

  /// Prints `message` once for the whole job. If the other ranks have not failed too, they may be
  /// waiting for this one, so the job is aborted with `status`.
  void report_failure(const std::string& message, int status) const;

 private:
  int failures_;  // a communicator on which nothing else is ever sent
};

}  // namespace credence

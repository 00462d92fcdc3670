// Studies run from C++: the even ranks run a run file with seed 1, and the odd ranks with seed 2.
#include <mpi.h>

#include <credence/credence.hpp>
#include <iostream>

int run(const char* run_file, const std::string& seed, MPI_Comm ranks) {
  credence::RunOptions options;
  options.run_file = run_file;
  options.assignments = {"seed=" + seed};
  options.output = "seed-" + seed + ".h5";
  try {
    credence::run_study(options, ranks);
    return 0;
  } catch (const std::runtime_error& error) {  // an InputError or a JobError, on all of `ranks`
    int rank = 0;
    MPI_Comm_rank(ranks, &rank);
    if (rank == 0) std::cerr << error.what() << '\n';
    return 1;
  }
}

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: two_studies RUN.toml\n";
    return 2;
  }
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  const int status = run(argv[1], std::to_string(1 + rank % 2), half);
  MPI_Comm_free(&half);
  MPI_Finalize();
  return status;
}

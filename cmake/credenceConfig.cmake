# Read by find_package(credence), which then offers the target credence::credence.
include(CMakeFindDependencyMacro)
set(MPI_CXX_SKIP_MPICXX ON)
find_dependency(MPI COMPONENTS CXX)
include(${CMAKE_CURRENT_LIST_DIR}/mpi_last.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/credenceTargets.cmake)

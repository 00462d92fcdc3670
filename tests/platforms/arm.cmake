# Cross-compiles for 64-bit Arm, against the Debian packages that `./dev arm` unpacks.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
cmake_path(SET CMAKE_SYSROOT NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/arm/root)
# The cross-compiler has a C library too, of another revision, and their headers must not mix.
set(CMAKE_CXX_FLAGS_INIT "-isystem ${CMAKE_SYSROOT}/usr/include/aarch64-linux-gnu -Wno-psabi")
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)

# MPI and HDF5 are usually found by running their compilers' wrappers, which are Arm programs here.
set(libraries ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu)
foreach(language C CXX)
  set(MPI_${language}_LIB_NAMES mpi CACHE STRING "")
  set(MPI_${language}_HEADER_DIR ${libraries}/openmpi/include CACHE PATH "")
endforeach()
set(MPI_mpi_LIBRARY ${libraries}/openmpi/lib/libmpi.so CACHE FILEPATH "")
set(MPI_SKIP_COMPILER_WRAPPER ON)
set(CMAKE_DISABLE_FIND_PACKAGE_PkgConfig ON)  # it would describe the host's MPI
set(HDF5_ROOT ${libraries}/hdf5/openmpi)
# The link libz.so is absolute, and so leads out of the folder.
file(GLOB zlib ${libraries}/libz.so.1 ${CMAKE_SYSROOT}/lib/aarch64-linux-gnu/libz.so.1)
set(ZLIB_LIBRARY ${zlib})

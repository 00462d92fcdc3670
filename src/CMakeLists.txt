set(MPI_CXX_SKIP_MPICXX ON)
set(HDF5_PREFER_PARALLEL ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(HDF5 REQUIRED COMPONENTS C HL)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "Credence needs HDF5 built with MPI; found a serial one: ${HDF5_INCLUDE_DIRS}")
endif()
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
find_package(pugixml REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_path(METIS_INCLUDE metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
find_path(UTF8PROC_INCLUDE utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/mpi_last.cmake)  # after HDF5, which may find MPI again

# What the library's own sources, and the unit tests, are compiled against.
add_library(credence_internals INTERFACE)
target_include_directories(credence_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(credence_internals SYSTEM INTERFACE
  ${METIS_INCLUDE} ${UTF8PROC_INCLUDE} ${HDF5_INCLUDE_DIRS})
# The kernels keep vectors in structs and arrays, which needs a size that the compiler knows. So
# Arm uses NEON, and none of Highway's scalable targets.
target_compile_definitions(credence_internals INTERFACE CREDENCE_VERSION="${PROJECT_VERSION}"
  CREDENCE_MPIEXEC="${MPIEXEC_EXECUTABLE}"
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_link_libraries(credence_internals INTERFACE
  ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES} ${METIS_LIBRARY} ${UTF8PROC_LIBRARY} Boost::headers ZLIB::ZLIB
  fmt::fmt hwy::hwy tomlplusplus::tomlplusplus CLI11::CLI11 pugixml::pugixml
  nlohmann_json::nlohmann_json Eigen3::Eigen)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
add_library(credence SHARED ${sources})
add_library(credence::credence ALIAS credence)
target_include_directories(credence PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(credence PUBLIC cxx_std_20)
# A fused multiply-add would make results depend on the processor. The rest lets the compiler
# vectorise plain loops, and changes no value. Users' rules need the same flags.
target_compile_options(credence
  PUBLIC -ffp-contract=off -fno-math-errno -fno-trapping-math
  PRIVATE -fno-semantic-interposition)
if(CREDENCE_SANITIZE)
  target_compile_options(credence PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  target_link_options(credence PUBLIC -fsanitize=address,undefined)
endif()
target_link_libraries(credence PUBLIC MPI::MPI_CXX PRIVATE credence_internals)
set_target_properties(credence PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} UNITY_BUILD_MODE GROUP)

# With CMAKE_UNITY_BUILD each folder is one translation unit, so file-local names must differ within
# a folder. Highway's kernels include themselves once for each instruction set, and stay apart.
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  file(STRINGS ${source} is_kernel REGEX "hwy/foreach_target.h")
  if(NOT is_kernel)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endif()
endforeach()

add_executable(credence_program main.cpp)
set_target_properties(credence_program PROPERTIES OUTPUT_NAME credence)
target_link_libraries(credence_program PRIVATE credence)

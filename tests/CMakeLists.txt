find_package(GTest REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(unit_tests PRIVATE -O1)
target_link_libraries(unit_tests PRIVATE credence credence_internals GTest::gmock)

# Never built here. It gives these files compile commands, for clang-tidy and for editors.
file(GLOB other_sources CONFIGURE_DEPENDS fuzz/*.cpp extension/*.cpp
  ${PROJECT_SOURCE_DIR}/docs/example/*.cpp)
add_library(linted_only OBJECT EXCLUDE_FROM_ALL ${other_sources})
set_target_properties(linted_only PROPERTIES UNITY_BUILD OFF)
target_link_libraries(linted_only PRIVATE credence credence_internals)

add_test(NAME unit COMMAND unit_tests)
add_test(NAME unit_on_3_ranks COMMAND ${MPIEXEC_EXECUTABLE} -n 3 --oversubscribe --allow-run-as-root
  --mca mpi_yield_when_idle 1 $<TARGET_FILE:unit_tests> --gtest_filter=Distributed*)
set_tests_properties(unit unit_on_3_ranks PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests;SKIPPED")

# One test for each pytest file, so that `ctest -j` runs them side by side. If some of a file's
# tests cannot run here, ctest closes by listing it as skipped.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${suite})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m pytest -q -rfEs -p no:cacheprovider ${name}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "CREDENCE=$<TARGET_FILE:credence_program>;CREDENCE_SKIP_STATUS=77")
endforeach()

# Open MPI never frees much of what it allocates.
if(CREDENCE_SANITIZE)
  get_directory_property(tests TESTS)
  set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endif()

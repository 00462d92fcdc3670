find_package(GTest REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_compile_options(unit_tests PRIVATE -O1)
target_link_libraries(unit_tests PRIVATE credence credence_internals GTest::gmock)
add_test(NAME unit COMMAND unit_tests)

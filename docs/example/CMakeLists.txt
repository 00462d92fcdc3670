# A project of its own, built against an installed Credence. See ../extending.md.
cmake_minimum_required(VERSION 3.22)
project(credence_example LANGUAGES CXX)

# A rule's loops are compiled here, and run several times slower without optimisation.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(credence 0.2 REQUIRED)

foreach(program median my_average optimist faulty two_studies)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE credence::credence)
endforeach()

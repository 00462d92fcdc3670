# Built by test_extension.py, against an installed Credence.
cmake_minimum_required(VERSION 3.22)
project(credence_mistakes LANGUAGES CXX)

find_package(credence REQUIRED)

add_executable(mistakes mistakes.cpp)
target_link_libraries(mistakes PRIVATE credence::credence)

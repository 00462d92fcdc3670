// The commands of the program. Each file holds one; only main.cpp knows the argument parser.
#pragma once

#include <credence/study.hpp>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "parallel/ranks.hpp"

namespace credence {

struct RunArguments {
  RunOptions options;
  bool quiet = false;
  std::uint32_t ranks = 0;  // if --ranks is given
};

struct SummaryArguments {
  std::filesystem::path result;
  bool json = false;
  bool csv = false;
  bool replicates = false;
  std::optional<std::string> group;
  std::size_t most_rows = SIZE_MAX;  // of the table
};

struct NetworkArguments {
  std::filesystem::path input;  // a network file, a run file, or empty
  std::vector<std::string> assignments;
  std::uint32_t condition = 0;
  std::uint32_t replicate = 0;
  bool json = false;
  std::filesystem::path output;
  bool overwrite = false;
};

struct InferArguments {
  std::filesystem::path input;
  std::vector<std::string> assignments;
  bool json = false;
  std::filesystem::path output;
  bool overwrite = false;
};

/// Collective. Returns the exit status.
int run_command(const RunArguments& arguments);
/// Starts the ranks that --ranks asks for, each with these `words`.
int launch_run(const RunArguments& arguments, std::span<char*> words);
/// From now on SIGUSR1, SIGTERM and SIGINT make `run_command` write a checkpoint and return.
void catch_stop_signals();

// These run on one rank.
void summary_command(const SummaryArguments& arguments);
void network_command(const NetworkArguments& arguments);
void infer_command(const InferArguments& arguments);

/// A line for the user on standard error.
void print_note(const std::string& note);

}  // namespace credence

// Arguments in, exit status out.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <credence/errors.hpp>
#include <credence/main.hpp>

#include "cli/commands.hpp"
#include "parallel/session.hpp"

namespace credence {
namespace {

void add_set(CLI::App& command, std::vector<std::string>& assignments) {
  command.add_option("--set", assignments, "Override a key of the file")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

CLI::App* add_network(CLI::App& app, NetworkArguments& arguments) {
  CLI::App* command = app.add_subcommand("network", "Measure or convert a network");
  command->add_option("FILE", arguments.input, "A network file, or a run file");
  add_set(*command, arguments.assignments);
  command->add_option("--condition", arguments.condition, "Which condition of a sweep, from 0");
  command->add_option("--replicate", arguments.replicate, "Whose random network, from 0");
  command->add_flag("--json", arguments.json, "Print JSON");
  command->add_option("-o,--output", arguments.output, "Write it in the format of this name");
  return command;
}

CLI::App* add_infer(CLI::App& app, InferArguments& arguments) {
  CLI::App* command = app.add_subcommand("infer", "Infer a bias, rate or mean from your own data");
  command->add_option("INFER.toml", arguments.input, "The inference file")->required();
  add_set(*command, arguments.assignments);
  command->add_flag("--json", arguments.json, "Print JSON");
  command->add_option("-o,--output", arguments.output, "Write the draws, for ArviZ");
  command->add_flag("--overwrite", arguments.overwrite, "Replace that file");
  return command;
}

int execute(int argc, char** argv) {
  CLI::App app("Simulates learning on networks.", "credence");
  NetworkArguments network;
  InferArguments infer;
  add_network(app, network)->callback([&] {
    Ranks::world().on_root([&] { network_command(network); });
  });
  add_infer(app, infer)->callback([&] { Ranks::world().on_root([&] { infer_command(infer); }); });
  try {
    app.parse(argc, argv);
  } catch (const CLI::Error& request) {
    return app.exit(request);
  }
  return 0;
}

}  // namespace

void print_note(const std::string& note) { fmt::print(stderr, "credence: {}\n", note); }

int main(int argc, char** argv) {
  const MpiSession mpi;
  const auto fail = [&](const std::string& message, int status) {
    mpi.report_failure("credence: error: " + message, status);
    return status;
  };
  try {
    return execute(argc, argv);
  } catch (const InputError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}

}  // namespace credence

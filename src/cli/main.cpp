// Arguments in, exit status out.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <credence/errors.hpp>
#include <credence/main.hpp>
#include <credence/settings.hpp>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "core/instruction_set.hpp"
#include "parallel/launch.hpp"
#include "parallel/session.hpp"

namespace credence {
namespace {

void add_set(CLI::App& command, std::vector<std::string>& assignments) {
  command.add_option("--set", assignments, "Override a key of the file")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

constexpr auto examples = R"(
Examples:
  credence run study.toml
  credence run study.toml --ranks 8 --set network.agents=1e6 -o large.h5
  mpirun -n 64 credence run study.toml --resume --time-limit 55m
  credence run study.toml --set replicates=2000 --from study.h5 -o more.h5
  credence summary study.h5 --csv
  credence network karate.gml --json
  credence infer hockey.toml

Exit status: 0 done; 2 the input is wrong; 3 done, but some replicates failed; 75 stopped early, and
can be resumed; 1 anything else.)";

double parse_duration(const std::string& flag, const std::string& text) {
  const std::map<std::string_view, double> units{
      {"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  double count = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  if (count > 0 && units.contains(end)) return count * units.at(end);
  throw InputError(
      fmt::format("{} needs a duration such as 0.5s, 10m or 2h, not '{}'", flag, text));
}

void add_duration(CLI::App& command, const std::string& flag, double& seconds,
                  const std::string& help) {
  const auto read = [flag, &seconds](const std::string& text) {
    seconds = parse_duration(flag, text);
  };
  command.add_option_function<std::string>(flag, read, help)->type_name("DURATION");
}

// In decimal: the parser's own reading would take 010 for 8.
void add_count(CLI::App& command, const std::string& flag, std::uint32_t& count,
               const std::string& help, const Range& range = Range::counts(0, UINT32_MAX)) {
  const auto read = [flag, range, &count](const std::string& text) {
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, count);
    if (error == std::errc() && end == last && range.contains(count)) return;
    throw InputError(fmt::format("{} needs {}, not '{}'", flag, range.describe(), text));
  };
  command.add_option_function<std::string>(flag, read, help)->type_name("N");
}

// `names` are in the order of the enumeration.
template <class Choice>
void add_choice(CLI::App& command, const std::string& flag, Choice& choice,
                const std::vector<std::string>& names, const std::string& help) {
  const auto read = [names, &choice](const std::string& name) {
    choice = Choice(std::ranges::find(names, name) - names.begin());
  };
  command.add_option_function<std::string>(flag, read, help)
      ->check(CLI::IsMember(names))
      ->type_name("");
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  RunOptions& options = arguments.options;
  using Existing = RunOptions::Existing;
  CLI::App* command = app.add_subcommand("run", "Run a study, alone or under mpirun");
  command->add_option("RUN.toml", options.run_file, "The run file")->required();
  command->add_option("-o,--output", options.output, "The result; by default RUN.h5");
  add_set(*command, options.assignments);
  add_count(*command, "--ranks", arguments.ranks, "Start so many ranks, one for each core to use",
            Range::counts(1, 4096));
  command->add_option("--from", options.start_from, "Reuse what an earlier result has computed");
  CLI::Option* resume = command->add_flag_callback(
      "--resume", [&] { options.existing = Existing::resume; },
      "Continue from a checkpoint, if any");
  command
      ->add_flag_callback(
          "--overwrite", [&] { options.existing = Existing::overwrite; },
          "Replace the result, and discard unfinished work")
      ->excludes(resume);
  command->add_flag("--dry-run", options.dry_run, "Check everything, and print the plan");
  command->add_flag("-q,--quiet", arguments.quiet, "Show no notes and no progress");
  add_duration(*command, "--checkpoint-every", options.checkpoint_every, "10m by default");
  add_duration(*command, "--time-limit", options.time_limit, "Checkpoint and exit 75 by then");
  add_choice(*command, "--split", options.split, {"auto", "replicates", "network"},
             "What the ranks divide among them");
  add_choice(*command, "--partition", options.partition, {"auto", "block", "metis"},
             "How a network is divided");
  return command;
}

CLI::App* add_summary(CLI::App& app, SummaryArguments& arguments) {
  CLI::App* command = app.add_subcommand("summary", "Print the outcomes of each condition");
  command->add_option("OUT.h5", arguments.result, "A result, finished or not")->required();
  CLI::Option* json = command->add_flag("--json", arguments.json, "Print JSON");
  CLI::Option* csv = command->add_flag("--csv", arguments.csv, "Print CSV")->excludes(json);
  command->add_flag("--replicates", arguments.replicates, "A row for each replicate")->needs(csv);
  command->add_option("--group", arguments.group, "Describe one group")->type_name("NAME");
  return command;
}

CLI::App* add_network(CLI::App& app, NetworkArguments& arguments) {
  CLI::App* command = app.add_subcommand("network", "Measure or convert a network");
  command->add_option("FILE", arguments.input, "A network file, or a run file");
  add_set(*command, arguments.assignments);
  add_count(*command, "--condition", arguments.condition, "Which condition of a sweep, from 0");
  add_count(*command, "--replicate", arguments.replicate, "Whose random network, from 0");
  command->add_flag("--json", arguments.json, "Print JSON");
  command->add_option("-o,--output", arguments.output, "Write it in the format of this name");
  command->add_flag("--overwrite", arguments.overwrite, "Replace that file");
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

// As a shell would read it back.
std::string command_line(std::span<char*> words) {
  std::vector<std::string> quoted;
  for (const std::string word : words) {
    const auto plain = [](unsigned char c) {
      return std::isalnum(c) || std::strchr("_-+=./:,", c);
    };
    const bool is_plain = !word.empty() && std::ranges::all_of(word, plain);
    quoted.push_back(is_plain ? word : "'" + boost::replace_all_copy(word, "'", "'\\''") + "'");
  }
  return fmt::to_string(fmt::join(quoted, " "));
}

// A run with --ranks. This is needed before MPI starts, and faults are reported after it has.
std::optional<RunArguments> run_to_launch(std::span<char*> words) {
  if (MpiSession::launched() || was_launched_by_us()) return {};
  RunArguments run;
  try {
    CLI::App app;
    add_run(app, run);
    app.parse(int(words.size()), words.data());
  } catch (const std::exception&) {
    return {};
  }
  return run.ranks > 1 ? std::optional(run) : std::nullopt;
}

int execute(std::span<char*> words, RunArguments& run) {
  CLI::App app("Simulates learning on networks.", "credence");
  app.set_version_flag("--version", "credence " CREDENCE_VERSION);
  app.footer(examples)->require_subcommand(1);
  const Ranks ranks = Ranks::world();
  int status = 0;
  SummaryArguments summary;
  NetworkArguments network;
  InferArguments infer;
  const auto on_root = [&](auto command, const auto& arguments) {
    return [&ranks, command, &arguments] { ranks.on_root([&] { command(arguments); }); };
  };
  run.options.command = command_line(words);
  add_run(app, run)->callback([&] { status = run_command(run); });
  add_summary(app, summary)->callback(on_root(summary_command, summary));
  add_network(app, network)->callback(on_root(network_command, network));
  add_infer(app, infer)->callback(on_root(infer_command, infer));
  try {
    app.parse(int(words.size()), words.data());
  } catch (const CLI::Success& request) {
    if (ranks.is_root()) app.exit(request);
  } catch (const CLI::ParseError& error) {
    const bool has_command = !app.get_subcommands().empty();
    throw InputError(fmt::format(
        "{}; see credence --help",
        has_command ? error.what()
                    : "the command must be run, summary, network or infer (a report is made by "
                      "python -m credence report)"));
  }
  if (!std::cout.flush() || std::fflush(stdout) != 0)
    throw JobError("cannot write to standard output");
  return status;
}

}  // namespace

// It never throws, since a full log is no reason to end a run.
void print_note(const std::string& note) { std::fprintf(stderr, "credence: %s\n", note.c_str()); }

int main(int argc, char** argv) {
  RunArguments run;  // its clock starts now
  const std::span<char*> words(argv, argc);
  if (const auto asked = run_to_launch(words)) return launch_run(*asked, words.subspan(1));
  // Before MPI starts, which takes long enough for a scheduler's signal to arrive.
  if (argc > 1 && std::string_view(argv[1]) == "run") catch_stop_signals();
  const MpiSession mpi;
  const auto fail = [&](const std::string& message, int status) {
    mpi.report_failure("credence: error: " + message, status);
    return status;
  };
  try {
    instruction_set();  // applies CREDENCE_ISA before any kernel runs
    return execute(words, run);
  } catch (const InputError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}

}  // namespace credence

// `credence network`: measures a network, and saves it in another format.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <credence/errors.hpp>

#include "cli/commands.hpp"
#include "core/output_path.hpp"
#include "core/text.hpp"
#include "model/roster.hpp"
#include "network/measures.hpp"
#include "network/source.hpp"
#include "network/write.hpp"
#include "settings/paths.hpp"
#include "settings/run_file.hpp"

namespace credence {
namespace {

bool is_run_file(const std::filesystem::path& input) {
  return lower(input.extension().string()) == ".toml";
}

// A network file stands for a run file that names it.
RunFile read_keys(const NetworkArguments& arguments) {
  if (is_run_file(arguments.input)) return RunFile::read(arguments.input, arguments.assignments);
  const Origin origin{"command line", {}, Origin::Level::command_line};
  Setting::Table keys;
  if (!arguments.input.empty()) {
    keys.fields.push_back({"network.file", "file", origin, arguments.input.string()});
  }
  return {{{}, {}, origin, keys}, origin.place, arguments.assignments};
}

std::unique_ptr<NetworkSource> open_source(Settings& settings, NetworkContext& context) {
  const std::int64_t seed = settings.get("seed", std::int64_t{1}).count(0, INT64_MAX);
  const Setting* self_weight = settings.find("social.self_weight");
  const bool keep_loops =
      self_weight != nullptr && self_weight->is_text() && lower(self_weight->text()) == "network";
  return open_network(settings, seed, keep_loops, context);
}

Traits traits_of(Settings& settings, const NetworkSource& source) {
  AgentTable listed;
  const auto find = [&](const Setting& name) -> const AgentColumn& {
    if (const Setting* file = settings.find("agents.file")) {
      listed = read_agent_table(file->file(), source.names());
    }
    return Roster{source.agents(), &source.names(), {&listed, &source.attributes()}}.column(name);
  };
  return read_traits(settings, source.names(), find);
}

Settings chosen_condition(const NetworkArguments& arguments, NetworkContext& context) {
  RunFile run = read_keys(arguments);
  const auto read = [&](Settings& settings) {
    traits_of(settings, *open_source(settings, context));
  };
  run.check(read, read, print_note, is_run_file(arguments.input) ? "network." : "");
  if (arguments.condition >= run.conditions()) {
    throw InputError(fmt::format("--condition must be from 0 to {}, not {}", run.conditions() - 1,
                                 arguments.condition));
  }
  return run.settings(arguments.condition);
}

void guard(const NetworkArguments& arguments) {
  const std::filesystem::path& input = arguments.input;
  auto inputs = files_named_by(is_run_file(input) ? input : "", arguments.assignments);
  inputs.push_back(input);
  guard_output(arguments.output, inputs);
  if (is_run_file(arguments.output)) {
    throw InputError(
        fmt::format("-o {} is the name of a run file; end it in .txt, .csv, .graphml or .gml",
                    arguments.output.string()));
  }
  if (!arguments.overwrite) refuse_existing(arguments.output);
}

void save(const std::filesystem::path& output, const Network& network,
          const NetworkSource& source) {
  constexpr Agent most_complete = 20'000;  // which is gigabytes of text already
  if (!network.has_rows() && network.agents() > most_complete) {
    throw InputError(
        fmt::format("-o cannot list the edges of a complete network of {}; the limit is {}",
                    counted(network.agents(), "agent"), counted(most_complete, "agent")));
  }
  const std::string note = write_network(output, network, source.names(), source.attributes());
  if (!note.empty()) print_note(note);
}

// As JSON spells it, with all digits or with six.
std::string spell(const Measures& measures, std::size_t index, bool in_full) {
  const double value = measures.values[index];
  const std::string_view name = measure_names[index].name;
  if (std::isnan(value)) return "null";
  if (name == "directed" || name == "weighted") return value == 0 ? "false" : "true";
  if (value == std::floor(value)) return fmt::format("{:.0f}", value);
  return in_full ? fmt::to_string(value) : fmt::format("{:.6g}", value);
}

void print_json(const Measures& measures) {
  std::vector<std::string> estimated;
  fmt::print("{{\n");
  for (std::size_t m = 0; m < measure_names.size(); ++m) {
    fmt::print("  \"{}\": {},\n", measure_names[m].name, spell(measures, m, true));
    if (measures.estimated[m]) estimated.push_back(fmt::format("\"{}\"", measure_names[m].name));
  }
  fmt::print("  \"estimated\": [{}]\n}}\n", fmt::join(estimated, ", "));
}

void print_table(const Measures& measures) {
  for (std::size_t m = 0; m < measure_names.size(); ++m) {
    fmt::print("{:<20} {:>12}  {}{}\n", measure_names[m].name, spell(measures, m, false),
               measure_names[m].meaning, measures.estimated[m] ? " (estimated)" : "");
  }
}

}  // namespace

void network_command(const NetworkArguments& arguments) {
  if (!arguments.output.empty()) guard(arguments);
  NetworkContext context{.note = print_note};
  Settings settings = chosen_condition(arguments, context);
  const auto source = open_source(settings, context);
  const Network network = source->whole(arguments.replicate);
  if (!arguments.output.empty()) save(arguments.output, network, *source);
  (arguments.json ? print_json : print_table)(measure(network, traits_of(settings, *source)));
}

}  // namespace credence

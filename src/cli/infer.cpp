// credence infer
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <credence/errors.hpp>

#include "cli/commands.hpp"
#include "core/output_path.hpp"
#include "infer/report.hpp"
#include "settings/paths.hpp"
#include "settings/run_file.hpp"

namespace credence {
namespace {

infer::Problem read_checked(RunFile& file, const std::filesystem::path& path) {
  if (!file.axes().empty()) {
    throw InputError(fmt::format(
        "{}: an inference has no [sweep]; remove it, and vary keys with --set", path.string()));
  }
  infer::Problem problem;
  file.check([&](Settings& settings) { problem = infer::read_problem(settings); },
             [](Settings& settings) { infer::read_problem(settings); }, print_note);
  return problem;
}

}  // namespace

void infer_command(const InferArguments& arguments) {
  std::optional<DrawsFile> output;
  if (!arguments.output.empty()) {
    guard_output(arguments.output, files_named_by(arguments.input, arguments.assignments));
    output.emplace(arguments.output);
    if (!arguments.overwrite) refuse_existing(arguments.output);
  }
  RunFile file = RunFile::read(arguments.input, arguments.assignments);
  infer::Problem problem = read_checked(file, arguments.input);
  for (const std::string& note : problem.notes) print_note(note);

  const infer::Inference inference = infer::run_inference(std::move(problem));
  const std::string json = arguments.json || output ? infer::json_report(inference) : "";
  fmt::print("{}", arguments.json ? json + '\n' : infer::text_report(inference));
  std::fflush(stdout);
  if (output) output->write(infer::inference_data(inference, file.filled_in(), json));
  if (!inference.failures.empty()) {
    throw JobError(fmt::format("these results failed their checks and cannot be trusted\n  {}",
                               fmt::join(inference.failures, "\n  ")));
  }
}

}  // namespace credence

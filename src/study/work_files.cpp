#include "study/work_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/split.hpp>
#include <credence/errors.hpp>

#include "settings/paths.hpp"
#include "settings/run_file.hpp"
#include "settings/toml.hpp"
#include "store/checkpoint.hpp"
#include "store/disk.hpp"

namespace credence {
namespace {

namespace fs = std::filesystem;

std::map<std::string, std::string> values_by_key(const std::string& settings) {
  std::map<std::string, std::string> values;
  std::vector<std::string> axes;
  for (const Setting& setting : flatten(parse_toml(settings, "settings", {}))) {
    // A study may move to another folder. What its files hold is compared apart.
    values[setting.key] = is_path(setting)
                              ? toml_string(fs::path(setting.text()).filename().string())
                              : setting.toml();
    if (setting.key.starts_with("sweep.")) axes.push_back(setting.name);
  }
  if (axes.size() > 1) values["the order of [sweep]"] = fmt::to_string(fmt::join(axes, ", "));
  return values;
}

// The first key or input file that differs from what a file was made with; empty if none does.
std::string difference(const h5::File& file, const std::string& settings,
                       const std::string& inputs) {
  auto then = values_by_key(file.text("settings")), now = values_by_key(settings);
  for (const auto& [key, value] : then) now.try_emplace(key, "not set");
  std::string presence;  // a changed value says more than the keys that come and go with it
  for (const auto& [key, value] : now) {
    const std::string& old = then.try_emplace(key, "not set").first->second;
    if (old == value) continue;
    std::string text = fmt::format("{} was {:.80} and is now {:.80}", key, old, value);
    if (old != "not set" && value != "not set") return text;
    if (presence.empty()) presence = text;
  }
  if (!presence.empty()) return presence;
  const std::string inputs_then = file.text("inputs");
  std::vector<std::string> lines;
  boost::split(lines, inputs, [](char letter) { return letter == '\n'; });
  for (const std::string& line : lines) {
    if (inputs_then.find(line + '\n') != std::string::npos || line.empty()) continue;
    return fmt::format("the file {} has changed",
                       line.substr(line.find(' ', line.find(' ') + 1) + 1));
  }
  return {};
}

void require_same_study(const fs::path& path, const std::string& settings,
                        const std::string& inputs) {
  std::string differs;
  try {
    differs = difference(h5::File::read(path), settings, inputs);
  } catch (const JobError& error) {
    throw JobError(
        fmt::format("{} is damaged, or no result of Credence ({}); start afresh with "
                    "--overwrite, or name another output with -o",
                    path.string(), error.what()));
  }
  if (differs.empty()) return;
  throw InputError(
      fmt::format("cannot resume {}: {}. Undo that, name another output with -o, or "
                  "start afresh with --overwrite",
                  path.string(), differs));
}

}  // namespace

WorkFiles::WorkFiles(const fs::path& output)
    : result(follow_links(output)),
      partial(result.string() + ".partial"),
      checkpoint(result.string() + ".checkpoint") {}

void WorkFiles::guard(const std::vector<fs::path>& inputs) const {
  guard_output(result, inputs, {partial, checkpoint});
}

void WorkFiles::refuse_to_replace() const {
  if (exists(partial) || exists(checkpoint)) {
    throw InputError(
        fmt::format("there is unfinished work in {}.*; continue it with --resume, or discard it "
                    "with --overwrite",
                    result.string()));
  }
  refuse_existing(result);
}

WorkFiles::Start WorkFiles::decide(RunOptions::Existing existing, const std::string& settings,
                                   const std::string& inputs) const {
  if (existing != RunOptions::Existing::resume) return Start::afresh;
  // A checkpoint beside a result and no partial file is left by a kill just after the last rename.
  if (exists(checkpoint) && (exists(partial) || !exists(result))) {
    Checkpoint::read(checkpoint).verify_layout(checkpoint, partial);
    require_same_study(partial, settings, inputs);
    return Start::from_checkpoint;
  }
  if (!exists(result)) return Start::afresh;
  require_same_study(result, settings, inputs);
  return Start::already_done;
}

double WorkFiles::unfinished_bytes() const {
  const auto size = [](const fs::path& path) { return exists(path) ? double(file_size(path)) : 0; };
  return size(partial) + size(checkpoint);
}

void WorkFiles::remove_unfinished() const {
  remove(checkpoint);
  remove(partial);
  remove_drafts_of(checkpoint);
}

}  // namespace credence

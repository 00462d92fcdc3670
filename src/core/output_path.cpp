#include "core/output_path.hpp"

#include <fmt/format.h>

#include <credence/errors.hpp>

namespace credence {
namespace {

namespace fs = std::filesystem;

// An output is written under its own name with up to this much added, and then renamed.
constexpr std::size_t longest_suffix = 24;

fs::file_status status_of(const fs::path& path) {
  std::error_code error;
  const fs::file_status found = status(path, error);
  if (status_known(found)) return found;
  throw InputError(fmt::format("cannot use the name {}: {}", path.string(), error.message()));
}

void require_room_for_suffix(const fs::path& file) {
  std::error_code error;
  if (status_known(fs::status(file.string() + std::string(longest_suffix, '_'), error))) return;
  throw InputError(fmt::format(
      "the name {} is too long, since its work files add up to {} characters; shorten it",
      file.string(), longest_suffix));
}

void require_replaceable(const fs::path& file, const std::vector<fs::path>& inputs) {
  const fs::file_status found = status_of(file);
  if (!exists(found)) return;
  if (!is_regular_file(found)) {
    throw InputError(
        fmt::format("the output {} is a folder or a device; name a file", file.string()));
  }
  for (const fs::path& input : inputs) {
    if (std::error_code absent; !equivalent(file, input, absent)) continue;
    throw InputError(fmt::format(
        "the output would replace {}, which is an input; name another with -o", input.string()));
  }
}

}  // namespace

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

fs::path follow_links(fs::path path) {
  status_of(path);  // refuses a loop
  while (is_symlink(path)) path = path.parent_path() / read_symlink(path);
  return path;
}

void guard_output(const fs::path& output, const std::vector<fs::path>& inputs,
                  const std::vector<fs::path>& work_files) {
  const fs::path file = follow_links(output);
  require_replaceable(file, inputs);
  if (!is_directory(status_of(folder_of(file)))) {
    throw InputError(fmt::format("there is no folder {}", folder_of(file).string()));
  }
  require_room_for_suffix(file);
  for (const fs::path& work_file : work_files) require_replaceable(work_file, inputs);
}

void refuse_existing(const fs::path& output) {
  if (!exists(output)) return;
  throw InputError(fmt::format("{} exists; replace it with --overwrite, or name another with -o",
                               output.string()));
}

}  // namespace credence

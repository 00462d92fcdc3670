// The one guard on the name that a user gives with -o, for every command that writes a file.
#pragma once

#include <filesystem>
#include <vector>

namespace credence {

/// The folder that holds `file`, which is "." for a bare name.
std::filesystem::path folder_of(const std::filesystem::path& file);

/// The file that a symbolic link leads to, whether or not it exists yet. Any other path is itself.
std::filesystem::path follow_links(std::filesystem::path path);

/// Throws an InputError unless `output` can be the name of a file, and neither it nor any of its
/// `work_files` is one of `inputs` under any name.
void guard_output(const std::filesystem::path& output,
                  const std::vector<std::filesystem::path>& inputs,
                  const std::vector<std::filesystem::path>& work_files = {});

/// Throws an InputError if `output` exists. For a command without --overwrite.
void refuse_existing(const std::filesystem::path& output);

}  // namespace credence

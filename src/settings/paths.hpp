// The files that a run file names.
#pragma once

#include <credence/settings.hpp>

namespace credence {

/// Whether this is the text of a key such as `network.file`.
bool is_path(const Setting& setting);

/// Every file that a command may read: the run file, unless that is empty, and each text in it, in
/// its designs or in the KEY=VALUE `assignments`, taken as a path. Most of those name no file.
/// Going by values and not by keys finds the files of a user's own rule too.
std::vector<std::filesystem::path> files_named_by(const std::filesystem::path& run_file,
                                                  const std::vector<std::string>& assignments);

/// A path from --set starts at the working folder, and in a run file it would start at that file.
/// Such paths are made absolute.
Setting with_lasting_paths(Setting setting);

}  // namespace credence

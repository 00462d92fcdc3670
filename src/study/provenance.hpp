// What a result was made from, and how that differs from a run file of today.
#pragma once

#include "settings/run_file.hpp"
#include "store/hdf5.hpp"

namespace credence {

struct Provenance {
  /// After the file's `check`. `contents` describes the files that it names.
  static Provenance of(const RunFile& file, const std::map<std::string, std::string>& contents);
  static Provenance of(const h5::File& result);

  std::int64_t version = 0;  // of the format
  std::string settings;      // the run file with its defaults
  std::string stated = {};   // the keys that are no defaults, one on a line; unknown in version 1
  std::string inputs = {};   // a line for each file: its checksum, size and name
};

using KeyFilter = std::function<bool(const std::string&)>;

/// In words, the first few keys and files that differ; empty if none does. A default that changed
/// is named only if nothing that the user wrote did.
std::string describe_changes(const Provenance& then, const Provenance& now,
                             const KeyFilter& is_ignored = {});

}  // namespace credence

// The file of `credence infer`: netCDF-4 groups, as ArviZ's InferenceData has them.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "store/disk.hpp"

namespace credence {

struct InferenceData {
  struct Variable {
    std::string name, long_name;
    std::vector<std::string> dimensions;
    std::vector<double> values;  // the last dimension varies fastest
    bool whole = false;
  };
  struct Group {
    std::string name;
    /// The size of each dimension besides `data_set`, which every group has.
    std::map<std::string, std::size_t> dimensions;
    std::vector<Variable> variables;
  };

  std::map<std::string, std::string> attributes;
  std::vector<std::string> data_sets;
  std::vector<Group> groups;
};

/// Claims a path before the work is done, so that a refusal comes at once.
class DrawsFile {
 public:
  /// `path` has passed `guard_output`.
  explicit DrawsFile(const std::filesystem::path& path);

  /// Any old file stays until the new one is complete.
  void write(const InferenceData& data) const;

 private:
  std::filesystem::path path_;
  JobLock lock_;
};

}  // namespace credence

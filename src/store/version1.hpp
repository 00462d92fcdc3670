// How unfinished results of format version 1 differ from today's.
#pragma once

#include "store/old_result.hpp"

namespace credence {

/// What `ResultPlan::regions` was for this file, which its checkpoint's checksum covers. `plan` is
/// that of the same run file today.
std::vector<Region> regions_of_version_1(OldResult& old, const ResultPlan& plan,
                                         std::uint64_t condition, Interval replicates,
                                         std::uint64_t step);

/// Version 1 judged every agent, by a default tolerance if need be.
inline bool is_verdict_of_version_1(const std::string& path) {
  return path.ends_with("outcome") || path.ends_with("share_right");
}

}  // namespace credence

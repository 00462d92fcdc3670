// One job of a run, for the command line and for `run_study`.
#pragma once

#include <credence/study.hpp>

#include "parallel/ranks.hpp"

namespace credence {

inline constexpr const char* no_progress_message =
    "the time limit ran out before the first step; raise --time-limit";

/// `run_study`, on ranks that nothing else uses.
RunStatus run_job(const RunOptions& options, const Ranks& ranks);

}  // namespace credence

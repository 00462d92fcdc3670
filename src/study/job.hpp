#pragma once

#include <credence/study.hpp>

#include "parallel/ranks.hpp"

namespace credence {

/// `run_study`, on ranks that nothing else uses.
RunStatus run_job(const RunOptions& options, const Ranks& ranks);

}  // namespace credence

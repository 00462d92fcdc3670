// Decides, for each replicate of a study, how much of it an old result can stand for.
#pragma once

#include "store/checkpoint.hpp"
#include "store/old_result.hpp"
#include "study/study.hpp"

namespace credence {

struct ReusePlan {
  std::vector<Carried> carried;
  Progress progress;  // what is left, with the offsets of the states in the old work
  std::vector<std::string> notes;
};

/// `left` is what the old run has not done. It does not communicate.
ReusePlan plan_reuse(Study& study, OldResult& old, const Progress& left, const std::string& name);

}  // namespace credence

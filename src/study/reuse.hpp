// Starts a run from the work of an earlier one: a result under --from, or unfinished work of format
// version 1.
//
// What the old work holds is copied into the new result, and the first checkpoint counts it as
// done. From then on the run is like any other, and needs the old files no more. Only what a fresh
// run would repeat bit for bit is taken.
#pragma once

#include "study/replicate_factory.hpp"
#include "study/reuse_planner.hpp"

namespace credence {

struct OldWork {
  std::filesystem::path result;
  std::filesystem::path checkpoint = {};  // if it is unfinished
};

class Reuse {
 public:
  /// Collective. Works out what can be reused, and changes no file.
  Reuse(Study& study, const OldWork& work);

  /// On rank 0: how much is reused, and then a line for each reason why the rest is not.
  const std::vector<std::string>& notes() const { return plan_.notes; }
  /// Of the states that the first checkpoint will hold.
  double state_bytes() const;

  /// Collective. Fills a result that has just been laid out, and writes its first checkpoint. The
  /// old work may have been moved meanwhile.
  void carry_over(const OldWork& work, const std::filesystem::path& result, Checkpoint& checkpoint,
                  const std::filesystem::path& checkpoint_file, ReplicateFactory& factory) const;

 private:
  const Study& study_;
  ReusePlan plan_;
};

}  // namespace credence

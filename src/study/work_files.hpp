// A result and the files beside it, and what a new job may do with those that exist.
//
// OUT.h5.partial is the result while it is being written, and OUT.h5.checkpoint says how much of it
// counts. Without a checkpoint there is nothing to resume. OUT.h5 appears by a rename, when whole.
#pragma once

#include <credence/study.hpp>

namespace credence {

class WorkFiles {
 public:
  explicit WorkFiles(std::filesystem::path output);

  const std::filesystem::path result, partial, checkpoint;

  enum class Start { afresh, from_checkpoint, already_done };
  /// Refuses whatever would lose or mix work. `settings` and `inputs` are the study's texts.
  Start decide(RunOptions::Existing existing, const std::string& settings,
               const std::string& inputs) const;
  /// The part of `decide` that needs no study, so that it can come before any slow reading.
  void refuse_to_replace(RunOptions::Existing existing) const;
  /// Refuses an input file that the job would write over.
  void protect(const std::filesystem::path& input) const;

  /// What `remove_unfinished` would free.
  double unfinished_bytes() const;
  void remove_unfinished() const;
};

}  // namespace credence

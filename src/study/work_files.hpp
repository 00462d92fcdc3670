// A result and the files beside it, and what a new job may do with those that exist.
//
// OUT.h5.partial is the result while it is being written, and OUT.h5.checkpoint says how much of it
// counts. Without a checkpoint there is nothing to resume. OUT.h5 appears by a rename, when whole.
#pragma once

#include <credence/study.hpp>

namespace credence {

class WorkFiles {
 public:
  /// If `output` is a symbolic link, all of them are beside its target.
  explicit WorkFiles(const std::filesystem::path& output);

  const std::filesystem::path result, partial, checkpoint;

  enum class Start { afresh, from_checkpoint, already_done };
  /// Refuses whatever would lose or mix work. `settings` and `inputs` are the study's texts.
  Start decide(RunOptions::Existing existing, const std::string& settings,
               const std::string& inputs) const;
  /// Refuses names that cannot be used, or that are among the job's `inputs`.
  void guard(const std::vector<std::filesystem::path>& inputs) const;
  /// For a job with neither --resume nor --overwrite. It needs no study, so it can come before any
  /// slow reading.
  void refuse_to_replace() const;

  /// What `remove_unfinished` would free.
  double unfinished_bytes() const;
  void remove_unfinished() const;
};

}  // namespace credence

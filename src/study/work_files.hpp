// A result and the files beside it, and what a new job may do with those that exist.
//
// OUT.h5.partial is the result while it is being written, and OUT.h5.checkpoint says how much of it
// counts. Without a checkpoint there is nothing to resume. OUT.h5 appears by a rename, when whole.
//
// Work of format version 1 is never written to. It is renamed to OUT.h5.v1.partial and
// OUT.h5.v1.checkpoint, a new run starts from it, and it stays until that run is finished.
#pragma once

#include <credence/study.hpp>

#include "study/reuse.hpp"

namespace credence {

class WorkFiles {
 public:
  /// If `output` is a symbolic link, all of them are beside its target.
  explicit WorkFiles(const std::filesystem::path& output);

  const std::filesystem::path result, partial, checkpoint;
  const OldWork aside;  // the names for work of version 1

  enum class Start { afresh, from_checkpoint, from_version_1, already_done };
  /// Refuses whatever would lose or mix work.
  Start decide(RunOptions::Existing existing, const Provenance& study) const;
  /// Refuses names that cannot be used, or that are among the job's `inputs`.
  void guard(const std::vector<std::filesystem::path>& inputs) const;
  /// For a job with neither --resume nor --overwrite. It needs no study, so it can come before any
  /// slow reading.
  void refuse_to_replace() const;

  /// Where work of version 1 is now, whether all, some or none of it has been set aside.
  OldWork version_1() const;
  /// Frees the usual names for a new run.
  void set_aside_version_1() const;

  /// What `remove_unfinished` would free.
  double unfinished_bytes() const;
  void remove_unfinished() const;
};

}  // namespace credence

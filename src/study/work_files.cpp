#include "study/work_files.hpp"

#include <fmt/format.h>

#include <credence/errors.hpp>

#include "store/disk.hpp"

namespace credence {
namespace {

namespace fs = std::filesystem;

void require_same_study(const fs::path& path, const Provenance& study, const std::string& advice) {
  std::string changes;
  try {
    changes = describe_changes(Provenance::of(h5::File::read(path)), study);
  } catch (const JobError& error) {
    throw JobError(
        fmt::format("{} is damaged, or no result of Credence ({}); start afresh with "
                    "--overwrite, or name another output with -o",
                    path.string(), error.what()));
  }
  if (changes.empty()) return;
  throw InputError(fmt::format("cannot resume {}: {}. {}, or start afresh with --overwrite",
                               path.string(), changes, advice));
}

}  // namespace

WorkFiles::WorkFiles(const fs::path& output)
    : result(follow_links(output)),
      partial(result.string() + ".partial"),
      checkpoint(result.string() + ".checkpoint"),
      aside{result.string() + ".v1.partial", result.string() + ".v1.checkpoint"} {}

void WorkFiles::guard(const std::vector<fs::path>& inputs) const {
  guard_output(result, inputs, {partial, checkpoint, aside.result, aside.checkpoint});
}

void WorkFiles::refuse_to_replace() const {
  if (exists(partial) || exists(checkpoint) || exists(aside.checkpoint)) {
    throw InputError(
        fmt::format("there is unfinished work in {}.*; continue it with --resume, or discard it "
                    "with --overwrite",
                    result.string()));
  }
  refuse_existing(result);
}

WorkFiles::Start WorkFiles::decide(RunOptions::Existing existing, const Provenance& study) const {
  if (existing != RunOptions::Existing::resume) return Start::afresh;
  const bool has_migrated = exists(checkpoint) && exists(aside.checkpoint);
  const OldWork work = has_migrated ? OldWork{partial, checkpoint} : version_1();
  // A checkpoint beside a result and no partial file is left by a kill just after the last rename.
  if (exists(work.checkpoint) && (exists(work.result) || !exists(result))) {
    const Checkpoint last = Checkpoint::read(work.checkpoint);
    last.verify_layout(work.checkpoint, work.result);
    const std::string way_out =
        last.version == 1 ? "If this version refuses the old keys, finish it with Credence 0.1.0. "
                          : "";
    require_same_study(work.result, study,
                       "Undo that to finish the run, which --from can then extend. " + way_out +
                           "Otherwise name another output with -o");
    return last.version == 1 ? Start::from_version_1 : Start::from_checkpoint;
  }
  if (!exists(result)) return Start::afresh;
  require_same_study(
      result, study,
      fmt::format(
          "To reuse its work, give --from {} and name another output with -o. Otherwise undo that",
          result.string()));
  return Start::already_done;
}

OldWork WorkFiles::version_1() const {
  return {exists(aside.result) ? aside.result : partial,
          exists(aside.checkpoint) ? aside.checkpoint : checkpoint};
}

void WorkFiles::set_aside_version_1() const {
  if (!exists(aside.result)) publish(partial, aside.result);
  if (!exists(aside.checkpoint)) publish(checkpoint, aside.checkpoint);
}

double WorkFiles::unfinished_bytes() const {
  const auto size = [](const fs::path& path) { return exists(path) ? double(file_size(path)) : 0; };
  return size(partial) + size(checkpoint);
}

// In an order that leaves no checkpoint with another run's partial file.
void WorkFiles::remove_unfinished() const {
  for (const fs::path& path : {checkpoint, aside.checkpoint, aside.result, partial}) remove(path);
  remove_drafts_of(checkpoint);
}

}  // namespace credence

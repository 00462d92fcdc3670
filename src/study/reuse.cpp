#include "study/reuse.hpp"

#include <fmt/format.h>

#include <credence/errors.hpp>

namespace credence {
namespace {

[[noreturn]] void refuse_unfinished(const std::filesystem::path& path) {
  throw InputError(
      fmt::format("--from {} is unfinished; first finish it with --resume", path.string()));
}

OldResult open_old_result(const std::filesystem::path& path) {
  if (!exists(path)) {
    if (std::filesystem::exists(path.string() + ".checkpoint")) refuse_unfinished(path);
    throw InputError(fmt::format("--from names {}, and there is no such file", path.string()));
  }
  try {
    return OldResult(path);
  } catch (const JobError& error) {
    throw InputError(fmt::format("--from {} is damaged, or no result of `credence run` ({})",
                                 path.string(), error.what()));
  }
}

}  // namespace

Reuse::Reuse(Study& study, const OldWork& work) : study_(study) {
  const Ranks& ranks = study.ranks();
  ranks.on_root([&] {
    OldResult old = open_old_result(work.result);
    Progress left;
    if (!work.checkpoint.empty()) {
      left = Checkpoint::read(work.checkpoint).progress;
    } else if (old.file().number("seconds") == 0) {  // the last job of a run fills that in
      refuse_unfinished(work.result);
    }
    plan_ = plan_reuse(study, old, left, work.result.string());
  });
  ranks.broadcast(plan_.carried);
  ranks.broadcast(plan_.progress.unstarted);
  ranks.broadcast(plan_.progress.suspended);
}

double Reuse::state_bytes() const {
  double values = 0;
  for (const Suspended& one : plan_.progress.suspended) values += double(one.size);
  return 8 * values;
}

void Reuse::carry_over(const OldWork& work, const std::filesystem::path& result,
                       Checkpoint& checkpoint, const std::filesystem::path& checkpoint_file,
                       ReplicateFactory& factory) const {
  const Ranks& ranks = study_.ranks();
  Writer writer(result, ranks);
  ranks.agree([&] {
    OldResult old(work.result);
    copy_values(old, plan_.carried, study_.plan(), ranks, writer);
  });
  NetworkRecorder networks(study_.plan(), writer);
  for (const Carried& some : plan_.carried) {
    const std::uint64_t last = std::min(some.replicates.last, study_.plan().trajectories);
    for (std::uint64_t replicate = some.replicates.first; replicate < last; ++replicate) {
      factory.list_networks(some.condition, replicate, networks, ranks.is_root());
    }
  }
  writer.close();
  checkpoint.result_checksum = ranks.sum(writer.take_checksum());
  checkpoint.progress = plan_.progress;
  checkpoint.state_values = line_up(checkpoint.progress.suspended);
  checkpoint.write(checkpoint_file, ranks, [&](Writer& out) {
    ranks.agree([&] {
      const h5::Dataset states = work.checkpoint.empty()
                                     ? h5::File::read(work.result).dataset(ResultPlan::state_values)
                                     : h5::File::read(work.checkpoint).dataset("state");
      copy_states(states, plan_.progress.suspended, checkpoint.progress.suspended, ranks, out);
    });
  });
}

}  // namespace credence

// One job, from the run file to the finished result or a checkpoint.
//
// Work goes in rounds of half a second. Between rounds the ranks agree on errors, signals and the
// clock, so none is ever left waiting.
#include "study/job.hpp"

#include <fmt/format.h>

#include <credence/errors.hpp>
#include <random>

#include "core/text.hpp"
#include "parallel/session.hpp"
#include "settings/paths.hpp"
#include "store/disk.hpp"
#include "store/version1.hpp"
#include "study/work_files.hpp"
#include "study/worker.hpp"

namespace credence {
namespace {

constexpr double round_seconds = 0.5;
constexpr double slow_disk = 100e6;  // bytes a second, assumed until a checkpoint has been timed

// mpirun takes over two seconds to wind up a job that exits 75. A very short limit cannot spare
// them.
double seconds_to_exit(double time_limit) {
  return std::clamp(time_limit - 2, 0.1, MpiSession::launched() ? 3.0 : 0.25);
}

class Job {
 public:
  Job(const RunOptions& options, const WorkFiles& files, const Ranks& ranks)
      : options_(options),
        ranks_(ranks),
        files_(files),
        study_(options, ranks),
        factory_(study_, options.note) {}

  RunStatus run() {
    if (ranks_.is_root()) options_.plan(describe(study_, options_.dry_run));
    if (options_.dry_run) {
      const std::optional<Reuse> reuse = plan_reuse_from_option();
      ranks_.on_root([&] { require_room(reuse, files_.unfinished_bytes()); });
      return RunStatus::checked;
    }
    const WorkFiles::Start start = decide();
    if (start == WorkFiles::Start::already_done) {
      ranks_.on_root([&] { leave_finished(); });
      return status_of_result();
    }
    if (start == WorkFiles::Start::afresh) begin();
    if (start == WorkFiles::Start::from_checkpoint) resume();
    if (start == WorkFiles::Start::from_version_1) migrate();
    try {
      if (!work()) return RunStatus::stopped;
    } catch (const InputError&) {  // the input has to change, so an empty start is only in the way
      if (ranks_.is_root() && !has_saved_work_) files_.remove_unfinished();
      throw;
    }
    ranks_.on_root([&] { finish(); });
    return status_of_result();
  }

 private:
  double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - options_.launched)
        .count();
  }

  WorkFiles::Start decide() const {
    std::uint64_t start = 0;
    ranks_.on_root(
        [&] { start = std::uint64_t(files_.decide(options_.existing, study_.provenance())); });
    return WorkFiles::Start(ranks_.sum(start));
  }

  void leave_finished() const {
    const bool is_old = h5::File::read(files_.result).number("format_version") == 1;
    options_.note(
        files_.result.string() + " is already complete" +
        (is_old ? ", with the verdicts of version 0.1.0; --overwrite gives today's" : ""));
    files_.remove_unfinished();
  }

  // A checkpoint and its successor exist together for a moment.
  void require_room(const std::optional<Reuse>& reuse, double freed) const {
    const double checkpoint = study_.checkpoint_bytes() + (reuse ? reuse->state_bytes() : 0);
    const double needed = study_.plan().bytes() + 2 * checkpoint;
    const double room = double(space(folder_of(files_.result)).available) + freed;
    if (needed <= room) return;
    throw InputError(fmt::format(
        "the result and its checkpoints need about {}, and the disk of {} has {} free; to shrink "
        "them, {}",
        format_bytes(needed), files_.result.string(), format_bytes(room),
        std::ranges::max(study_.plan().sizes()).second));
  }

  std::optional<Reuse> plan_reuse_of(const OldWork& old) {
    Reuse reuse(study_, old);
    for (const std::string& note : reuse.notes()) options_.note(note);
    return reuse;
  }

  std::optional<Reuse> plan_reuse_from_option() {
    if (options_.start_from.empty()) return {};
    return plan_reuse_of({options_.start_from});
  }

  // The plan has estimates until now.
  void measure() {
    factory_.count_edges();
    factory_.measure_states();
  }

  void begin() {
    const std::optional<Reuse> reuse = plan_reuse_from_option();
    ranks_.on_root([&] { require_room(reuse, files_.unfinished_bytes()); });
    measure();
    ranks_.on_root([&] { files_.remove_unfinished(); });
    lay_out_work(reuse, {options_.start_from});
  }

  void verify_version_1(const OldWork& old) {
    Checkpoint last;
    std::unique_ptr<OldResult> result;
    ranks_.agree([&] {
      last = Checkpoint::read(old.checkpoint);
      result = std::make_unique<OldResult>(old.result);
    });
    const auto regions =
        std::bind_front(regions_of_version_1, std::ref(*result), std::cref(study_.plan()));
    last.verify(old.checkpoint, old.result, study_.plan(), regions, ranks_);
    earlier_seconds_ = last.seconds;
  }

  void migrate() {
    const OldWork old = files_.version_1();
    measure();
    verify_version_1(old);
    const std::optional<Reuse> reuse = plan_reuse_of(old);
    ranks_.on_root([&] {
      require_room(reuse, 0);
      files_.set_aside_version_1();
      remove_drafts_of(files_.checkpoint);
      options_.note(
          fmt::format("the work of version 0.1.0 stays in {}.v1.* until this run is finished",
                      files_.result.string()));
    });
    has_saved_work_ = true;
    lay_out_work(reuse, files_.aside);
  }

  // Makes the partial result and its first checkpoint.
  void lay_out_work(const std::optional<Reuse>& reuse, const OldWork& old) {
    const ResultPlan& plan = study_.plan();
    ranks_.on_root([&] {
      create_reserved(files_.partial, plan.bytes(), [&](const h5::File& file) {
        lay_out_result(file, plan);
        file.set("run", std::int64_t{std::random_device{}()});
        stamp(file, 0);
      });
      sync_to_disk(files_.partial);
      checkpoint_ = Checkpoint::first(files_.partial, plan);
      checkpoint_.seconds = earlier_seconds_;
      if (!reuse) checkpoint_.write(files_.checkpoint, Ranks(), {});
    });
    if (reuse)
      return reuse->carry_over(old, files_.partial, checkpoint_, files_.checkpoint, factory_);
    ranks_.broadcast(checkpoint_.progress.unstarted);
  }

  void resume() {
    ranks_.agree([&] { checkpoint_ = Checkpoint::read(files_.checkpoint); });
    measure();
    const auto regions = std::bind_front(&ResultPlan::regions, &study_.plan());
    checkpoint_.verify(files_.checkpoint, files_.partial, study_.plan(), regions, ranks_);
    ranks_.on_root([&] {
      remove_drafts_of(files_.checkpoint);
      reserve(files_.partial, double(file_size(files_.partial)));  // a copy may be sparse again
      checkpoint_.require_room(files_.checkpoint, study_.checkpoint_bytes());
    });
    earlier_seconds_ = checkpoint_.seconds;
    has_saved_work_ = true;
    if (ranks_.is_root()) options_.note("resuming from " + files_.checkpoint.string());
  }

  // Returns whether the study is done.
  bool work() {
    if (ranks_.any(elapsed() >= options_.time_limit)) {
      throw JobError(no_progress_message);
    }
    Writer writer(files_.partial, ranks_);
    Worker worker(study_, factory_, checkpoint_.progress, files_.checkpoint, writer);
    double save_at = elapsed() + options_.checkpoint_every;
    if (ranks_.is_root()) options_.progress(share_done(worker));
    while (true) {
      const double round_end = std::min(elapsed() + round_seconds, save_at);
      const auto must_stop = [&] {
        return options_.stop_requested() ||
               elapsed() + reserve_time(worker, writer) >= options_.time_limit;
      };
      const bool more = worker.work([&] { return elapsed() >= round_end || must_stop(); });
      report_failures(worker);
      if (ranks_.is_root()) options_.progress(more ? share_done(worker) : 1);
      const bool stopping = more && ranks_.any(must_stop());
      if (stopping || (more && ranks_.any(elapsed() >= save_at))) {
        save(worker);
        save_at = elapsed() + options_.checkpoint_every;
      }
      if (more && !stopping) continue;
      writer.close();
      if (more && ranks_.is_root()) {
        options_.note(fmt::format("saved {} of state in {:.3f} s",
                                  format_bytes(8 * double(checkpoint_.state_values)),
                                  save_seconds_));
      }
      return !more;
    }
  }

  void report_failures(Worker& worker) {
    if (failures_to_report_ == 0) return;
    for (const std::string& cause : worker.take_failures(failures_to_report_)) {
      --failures_to_report_;
      if (ranks_.is_root()) options_.failure(cause);
    }
  }

  // From the file, since the failures may have been in an earlier job.
  RunStatus status_of_result() const {
    bool any_failed = false;
    ranks_.on_root([&] {
      const h5::File file = h5::File::read(files_.result);
      if (!file.has("failed")) return;  // as in format version 1
      const h5::Dataset failed = file.dataset("failed");
      for (const h5::Box& piece : h5::pieces_of(failed.extent(), 1 << 20)) {
        any_failed |= std::ranges::count(failed.read<std::int64_t>(piece), 1) > 0;
      }
    });
    return ranks_.any(any_failed) ? RunStatus::finished_with_failures : RunStatus::finished;
  }

  double share_done(const Worker& worker) const {
    const ResultPlan& plan = study_.plan();
    double per_step = 0;
    for (std::size_t c = 0; c < plan.conditions.size(); ++c) {
      per_step += study_.demand(c).seconds_per_step;
    }
    const double steps = double(plan.replicates) * std::max(1.0, double(plan.schedule.steps));
    return std::clamp(1 - worker.work_left() / (per_step * steps), 0.0, 1.0);
  }

  // What to keep back from the time limit for one more stride, the last checkpoint and the exit.
  double reserve_time(const Worker& worker, const Writer& writer) const {
    const double unsynced = writer.unsynced_bytes() * ranks_.size() / slow_disk;
    return worker.longest_silence() + 1.5 * save_seconds_ + unsynced +
           seconds_to_exit(options_.time_limit);
  }

  void save(Worker& worker) {
    const double began = elapsed();
    checkpoint_.seconds = earlier_seconds_ + began;
    try {
      worker.save(checkpoint_);
    } catch (const JobError& error) {
      throw JobError(
          fmt::format("{}. The last checkpoint is intact: once that is mended, run again "
                      "with --resume",
                      error.what()));
    }
    has_saved_work_ = true;
    save_seconds_ = elapsed() - began;
  }

  // The attributes that only the last job knows.
  void stamp(const h5::File& file, double seconds) const {
    file.set("ranks", std::int64_t{ranks_.size()});
    file.set("seconds", seconds);
  }

  void finish() const {
    h5::File file = h5::File::update(files_.partial);
    stamp(file, earlier_seconds_ + elapsed());
    file.close();
    publish(files_.partial, files_.result);
    files_.remove_unfinished();
  }

  const RunOptions& options_;
  Ranks ranks_;
  const WorkFiles& files_;
  Study study_;
  ReplicateFactory factory_;
  Checkpoint checkpoint_;
  bool has_saved_work_ = false;
  std::size_t failures_to_report_ = 5;
  double earlier_seconds_ = 0;
  double save_seconds_ = study_.checkpoint_bytes() / slow_disk;
};

}  // namespace

RunStatus run_job(const RunOptions& options, const Ranks& ranks) {
  std::unique_ptr<WorkFiles> files;
  ranks.agree([&] { files = std::make_unique<WorkFiles>(options.output_path()); });
  std::optional<JobLock> lock;
  ranks.on_root([&] {
    std::vector<std::filesystem::path> inputs =
        files_named_by(options.run_file, options.assignments);
    if (!options.start_from.empty()) inputs.push_back(options.start_from);
    files->guard(inputs);
    if (options.dry_run) return;
    lock.emplace(files->result);
    if (options.existing == RunOptions::Existing::refuse) files->refuse_to_replace();
  });
  return Job(options, *files, ranks).run();
}

RunStatus run_study(const RunOptions& options, const Communicator& ranks) {
  return run_job(options, Ranks(ranks.handle()));
}

}  // namespace credence

// The sink that streams a run to the result file.
#pragma once

#include "engine/run.hpp"
#include "study/homophily_record.hpp"
#include "study/network_record.hpp"
#include "study/series_record.hpp"
#include "study/state_record.hpp"
#include "study/trajectory_record.hpp"

namespace credence {

class Recorder final : public Sink {
 public:
  /// Collective over the replicates' team. The causes of their failures go to `failures`.
  Recorder(const ResultPlan& plan, const std::vector<Replicate>& replicates,
           std::uint64_t first_record, Writer& writer, std::vector<std::string>& failures);

  std::vector<Field> recorded_fields() const override { return trajectories_.fields(); }
  void record(Batch& batch, std::span<const std::size_t> lanes) override;
  void finish(Batch& batch, std::span<const std::size_t> lanes,
              std::span<const std::uint32_t> last_steps) override;
  void reach_limit(Batch& batch, std::span<const std::size_t> lanes) override;
  void fail(const Replicate& replicate, const Failure& failure) override;

  /// Collective. From an event on, the replicates have these models and shards.
  void follow(const std::vector<Replicate>& replicates);
  /// Hands everything so far to the writer.
  void flush();

 private:
  void record_last_network(Batch& batch, std::size_t lane);

  bool is_sweep_;
  NetworkRecorder last_networks_;
  std::unique_ptr<SeriesRecorder> series_;  // only on the first rank of a team
  TrajectoryRecorder trajectories_;
  std::optional<StateRecorder> states_;
  std::optional<HomophilyRecorder> homophily_;
  std::vector<std::string>& failures_;
};

}  // namespace credence

#include "study/recorder.hpp"

#include <fmt/format.h>

#include "engine/rewirer.hpp"

namespace credence {

Recorder::Recorder(const ResultPlan& plan, const std::vector<Replicate>& replicates,
                   std::uint64_t first_record, Writer& writer, std::vector<std::string>& failures)
    : is_sweep_(plan.conditions.size() > 1),
      last_networks_(plan, writer),
      trajectories_(plan, replicates, first_record, writer),
      failures_(failures) {
  if (plan.metrics) homophily_.emplace(writer);
  if (plan.keeps_states) states_.emplace(plan, writer);
  if (!replicates[0].shard->ranks().is_root()) return;
  series_ = std::make_unique<SeriesRecorder>(plan, replicates, first_record, writer);
}

void Recorder::record(Batch& batch, std::span<const std::size_t> lanes) {
  trajectories_.add_record(batch, lanes);
  if (homophily_ && batch.step() == 0) homophily_->record_first(batch, lanes);
  if (!series_) return;
  for (const std::size_t lane : lanes) {
    series_->update(batch.layout().replicate(lane).index, batch.census(), lane);
  }
  series_->add_record();
}

void Recorder::finish(Batch& batch, std::span<const std::size_t> lanes,
                      std::span<const std::uint32_t> last_steps) {
  for (const std::size_t lane : lanes) record_last_network(batch, lane);
  if (homophily_) homophily_->record_last(batch, lanes);
  trajectories_.finish(batch, lanes);
  for (std::size_t k = 0; states_ && k < lanes.size(); ++k) states_->finish(batch, lanes[k]);
  for (std::size_t k = 0; series_ && k < lanes.size(); ++k) {
    series_->finish(batch.layout().replicate(lanes[k]).index, batch.census(), lanes[k],
                    last_steps[k]);
  }
}

void Recorder::reach_limit(Batch& batch, std::span<const std::size_t> lanes) {
  if (!states_) return;
  for (const std::size_t lane : lanes) states_->reach_limit(batch.layout().replicate(lane));
}

void Recorder::fail(const Replicate& replicate, const Failure& failure) {
  if (states_) states_->fail(replicate);
  if (homophily_) homophily_->fail(replicate, failure);
  trajectories_.fail(replicate.index);
  if (!series_) return;
  last_networks_.record_last(replicate, nullptr);
  series_->fail(replicate.index, failure.step);
  failures_.push_back(
      fmt::format("{} at step {} of replicate {}{}", failure.what, failure.step, replicate.number,
                  is_sweep_ ? fmt::format(" in condition {}", replicate.condition) : ""));
}

void Recorder::record_last_network(Batch& batch, std::size_t lane) {
  const Replicate& replicate = batch.layout().replicate(lane);
  if (!last_networks_.wants_last(replicate)) return;
  const Network network = current_network(batch.layout(), batch.state(), lane);
  if (batch.layout().ranks().is_root()) last_networks_.record_last(replicate, &network);
}

void Recorder::follow(const std::vector<Replicate>& replicates) {
  trajectories_.follow(replicates);
  if (series_) series_->follow(*replicates[0].model);
}

void Recorder::flush() {
  if (series_) series_->flush();
  trajectories_.flush();
}

}  // namespace credence

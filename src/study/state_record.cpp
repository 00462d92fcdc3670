#include "study/state_record.hpp"

#include "study/saved_state.hpp"

namespace credence {

void StateRecorder::finish(Batch& batch, std::size_t lane) {
  const Replicate& one = batch.layout().replicate(lane);
  const Interval room = plan_.states_of(one.condition, {one.number, one.number + 1});
  const std::uint64_t size = state_size(*one.model, one.shard->network(), one.shard->ranks());
  const bool goes_on = at_limit_.contains(one.index) && size <= room.size();
  if (goes_on) write_state(batch, lane, ResultPlan::state_values, room.first, writer_);
  close(one, goes_on ? size : 0);
}

void StateRecorder::close(const Replicate& replicate, std::uint64_t size) {
  if (!replicate.shard->ranks().is_root()) return;
  const Interval condition{replicate.condition, replicate.condition + 1};
  const Interval number{replicate.number, replicate.number + 1};
  const Interval room = plan_.states_of(replicate.condition, number);
  for (const h5::Box& piece : h5::pieces_of({{room.first + size, room.last}}, 1 << 20)) {
    writer_.write<double>({ResultPlan::state_values, piece},
                          std::vector(h5::volume(piece), std::nan("")));
  }
  writer_.write<double>({ResultPlan::state_sizes, {condition, number}}, std::array{double(size)});
}

}  // namespace credence

// Stores the last states of some replicates, under `output.state`, so that another run can go on
// from them. A replicate that stops or fails would take no further step, and has none.
#pragma once

#include "engine/batch.hpp"
#include "store/writer.hpp"

namespace credence {

class StateRecorder {
 public:
  StateRecorder(const ResultPlan& plan, Writer& writer) : plan_(plan), writer_(writer) {}

  void reach_limit(const Replicate& replicate) { at_limit_.insert(replicate.index); }
  /// Collective over the replicate's team.
  void finish(Batch& batch, std::size_t lane);
  void fail(const Replicate& replicate) { close(replicate, 0); }

 private:
  /// Writes the size of the state, and blanks the rest of its room.
  void close(const Replicate& replicate, std::uint64_t size);

  const ResultPlan& plan_;
  Writer& writer_;
  std::set<std::size_t> at_limit_;
};

}  // namespace credence

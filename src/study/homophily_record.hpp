// How alike the beliefs of linked agents are, at the start and at the end of each replicate.
#pragma once

#include "engine/batch.hpp"
#include "store/writer.hpp"

namespace credence {

class HomophilyRecorder {
 public:
  explicit HomophilyRecorder(Writer& writer) : writer_(writer) {}

  /// Collective, and after a census.
  void record_first(Batch& batch, std::span<const std::size_t> lanes);
  void record_last(Batch& batch, std::span<const std::size_t> lanes);
  void fail(const Replicate& replicate, const Failure& failure);

 private:
  void write(const Replicate& replicate, const char* name, double value);

  Writer& writer_;
};

}  // namespace credence

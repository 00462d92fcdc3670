// Puts all the work that is left, in the ranks' hands and in the queue, into a checkpoint.
#pragma once

#include "engine/batch.hpp"
#include "study/task_queue.hpp"

namespace credence {

/// What one rank has taken from the queue and not finished.
struct WorkInHand {
  Batch* batch;  // null between batches
  const std::vector<ReplicateRange>& unstarted;
  /// False if another rank lists the same work, as on a split network.
  bool is_listed_here;
};

/// Collective. Fills in the progress and writes `file`, where the queue then finds its states.
void save_work(Checkpoint& checkpoint, const std::filesystem::path& file, const Ranks& ranks,
               const WorkInHand& in_hand, TaskQueue& queue);

}  // namespace credence

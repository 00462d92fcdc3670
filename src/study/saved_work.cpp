#include "study/saved_work.hpp"

#include "study/saved_state.hpp"

namespace credence {

void save_work(Checkpoint& checkpoint, const std::filesystem::path& file, const Ranks& ranks,
               const WorkInHand& in_hand, TaskQueue& queue) {
  std::vector<Suspended> running;
  if (in_hand.batch) running = list_suspended(*in_hand.batch);
  const auto listed = [&]<class List>(const List& own) {
    return in_hand.is_listed_here ? own : List();
  };
  Progress& progress = checkpoint.progress;
  progress = {ranks.concatenate(listed(in_hand.unstarted)), ranks.concatenate(listed(running))};
  const std::size_t below = ranks.sum_below(listed(running).size());
  const std::size_t all_running = progress.suspended.size();
  queue.list(progress);
  const std::span<const Suspended> places = progress.suspended, moved = places.subspan(all_running);
  const std::vector<Suspended> waiting(moved.begin(), moved.end());
  checkpoint.state_values = line_up(progress.suspended);
  checkpoint.write(file, ranks, [&](Writer& out) {
    const std::size_t first = in_hand.is_listed_here ? below : 0;
    if (in_hand.batch) write_state(*in_hand.batch, places.subspan(first, running.size()), out);
    // Replicates that an earlier job suspended, and that still wait, move to the new file.
    if (waiting.empty()) return;
    ranks.agree(
        [&] { copy_states(h5::File::read(file).dataset("state"), waiting, moved, ranks, out); });
  });
  queue.relocate(moved);
}

}  // namespace credence

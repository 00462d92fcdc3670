#include "study/saved_work.hpp"

#include "study/saved_state.hpp"

namespace credence {
namespace {

// Replicates that an earlier job suspended, and that still wait, move to the new file.
void carry_over(const std::filesystem::path& file, std::span<const Suspended> from,
                std::span<const Suspended> to, const Ranks& ranks, Writer& out) {
  if (from.empty()) return;
  const h5::File old = h5::File::read(file);
  for (std::size_t i = 0; i < from.size(); ++i) {
    const Block share = Block::share(from[i].size, ranks);
    const Block values{from[i].offset + share.first, from[i].offset + share.last};
    write_state_values(out, to[i].offset + share.first, read_state_values(old, values));
  }
}

}  // namespace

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
  checkpoint.state_values = 0;
  for (Suspended& one : progress.suspended) {
    one.offset = checkpoint.state_values;
    checkpoint.state_values += one.size;
  }
  checkpoint.write(file, ranks, [&](Writer& out) {
    const std::size_t first = in_hand.is_listed_here ? below : 0;
    if (in_hand.batch) write_state(*in_hand.batch, places.subspan(first, running.size()), out);
    ranks.agree([&] { carry_over(file, waiting, moved, ranks, out); });
  });
  queue.relocate(moved);
}

}  // namespace credence

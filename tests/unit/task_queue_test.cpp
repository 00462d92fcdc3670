#include "study/task_queue.hpp"

#include <gmock/gmock.h>

#include <random>

#include "small_study.hpp"

namespace credence {
namespace {

class Tasks : public testing::Test {
 protected:
  static constexpr std::uint64_t replicates = 700;
  static constexpr int ranks = 3;

  void count(const std::vector<ReplicateRange>& ranges) {
    for (const auto& [condition, some] : ranges) {
      for (std::uint64_t r = some.first; r < some.last; ++r) ++times_[condition * replicates + r];
    }
  }

  SmallStudy small_{
      "steps = 1000\nreplicates = 700\nworld.bias = 0.6\nnetwork.kind = 'cycle'\n"
      "[sweep]\n'network.agents' = [10, 300]"};
  TaskQueue queue_{small_.study(), {{{0, {0, replicates}}, {1, {0, replicates}}}}, ranks};
  std::vector<int> times_ = std::vector<int>(2 * replicates);
};

TEST_F(Tasks, TheCostliestComeFirst) {
  EXPECT_EQ(queue_.tasks().front().first_condition, 1);
  EXPECT_EQ(queue_.tasks().back().first_condition, 0);
}

TEST_F(Tasks, RanksOfAnySpeedRunEachReplicateOnce) {
  std::mt19937 random(1);
  while (!queue_.empty()) {
    std::vector<std::uint64_t> taken(ranks);
    for (int turn = 0; turn < ranks; ++turn) {
      for (auto wish = random() % 4; wish > 0 && queue_.dealt(turn, taken[turn]); --wish) {
        count(queue_.dealt(turn, taken[turn]++)->unstarted);
      }
    }
    queue_.remove(taken);
  }
  EXPECT_THAT(times_, testing::Each(1));
}

TEST_F(Tasks, ACheckpointListsAllThatWasNotTaken) {
  for (const Task& task : queue_.remove({2, 0, 1})) count(task.unstarted);
  Progress progress;
  queue_.list(progress);
  count(progress.unstarted);
  EXPECT_THAT(times_, testing::Each(1));
}

}  // namespace
}  // namespace credence

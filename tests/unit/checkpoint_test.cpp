#include "store/checkpoint.hpp"

#include <credence/errors.hpp>

#include "small_study.hpp"

namespace credence {
namespace {

// Of 2 conditions with 10 replicates each.
Progress some_progress() {
  return {.unstarted = {{0, {6, 10}}, {1, {0, 10}}}, .suspended = {{0, 4, 17, 0, 0}}};
}

TEST(Checkpoint, WhatIsNeitherUnstartedNorSuspendedIsFinished) {
  const std::vector<ReplicateRange> finished = some_progress().finished(2, 10);
  ASSERT_EQ(finished.size(), 2);
  EXPECT_EQ(finished[0].replicates, (Interval{0, 4}));
  EXPECT_EQ(finished[1].replicates, (Interval{5, 6}));
}

TEST(Checkpoint, ReadsAsItWasWrittenUnlessItIsCutShort) {
  const ScratchFile file("run.checkpoint");
  Checkpoint written{.run = 42, .seconds = 1.5, .progress = some_progress()};
  written.write(file.path, Ranks::world(), [](Writer&) {});

  const Checkpoint read = Checkpoint::read(file.path);
  EXPECT_EQ(read.run, 42);
  EXPECT_EQ(read.seconds, 1.5);
  ASSERT_EQ(read.progress.unstarted.size(), 2);
  EXPECT_EQ(read.progress.unstarted[0].replicates, (Interval{6, 10}));
  ASSERT_EQ(read.progress.suspended.size(), 1);
  EXPECT_EQ(read.progress.suspended[0].step, 17);

  std::filesystem::resize_file(file.path, std::filesystem::file_size(file.path) / 2);
  EXPECT_THROW(Checkpoint::read(file.path), JobError);
}

}  // namespace
}  // namespace credence

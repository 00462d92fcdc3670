// Which stages the planner keeps, and which short cuts it picks. A lost short cut changes no
// result, so only these tests would notice.
#include "small_study.hpp"

namespace credence {
namespace {

std::string planned_step(const std::string& model) {
  SmallStudy study("steps = 9\nreplicates = 8\nnetwork.agents = 6\n" + model);
  return describe(study.start({0, 8})->plan().step);
}

const std::string coins = "world.bias = 0.6\n";
const std::string two_arms = "world = { kind = 'bandit', arms = [0.6, 0.5] }\n";
const std::string cycle = "network.kind = 'cycle'\n";

TEST(Plan, KeepsOnlyTheStagesThatAWantedFieldNeeds) {
  const Field a{0}, b{1}, c{2};
  const Stages stages = {{.name = "first", .writes = {a}},
                         {.name = "idle", .reads = {a}, .writes = {b}},
                         {.name = "last", .reads = {a}, .writes = {c}}};
  EXPECT_EQ(describe({{needed_stages(stages, {c})}}), "first, last");
  EXPECT_EQ(describe({{needed_stages(stages, {a})}}), "first");
}

TEST(Plan, AveragingLearnsAndTellsInOneLoop) {
  EXPECT_EQ(planned_step(coins + cycle), "observe, learn and tell | pool means, adopt means");
}

TEST(Plan, TheClassicBanditSendsPackedCountsWithoutAColumnOfChoices) {
  EXPECT_EQ(planned_step(two_arms + cycle + "social.rule = 'evidence'"),
            "choose between two | absorb packed");
}

TEST(Plan, AnImpartialRuleRunsOnceOnACompleteNetwork) {
  EXPECT_EQ(planned_step(coins + "network.kind = 'complete'\nsocial.rule = 'linear'"),
            "observe, learn, send | absorb once");
}

}  // namespace
}  // namespace credence

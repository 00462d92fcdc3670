// What a user's world may count on.
#include <gtest/gtest.h>
#include <unistd.h>

#include <credence/credence.hpp>
#include <fstream>

namespace credence {
namespace {

// Agents see their own means as a share of heads.
class Mirror final : public World {
 public:
  Mirror(Setup& setup, std::vector<double>& log) : log_(log) {
    size = setup.parameter(AgentValue::constant(1));
  }

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override {
    double* means = agents.scratch()[0];
    agents.family().means(agents, means);
    log_.insert(log_.end(), means, means + agents.size());
    by_arm[0] = {means, agents[size]};
  }

 private:
  std::vector<double>& log_;
};

TEST(World, SeesPooledBeliefsWhateverIsRecorded) {
  static std::vector<double> log;
  add_world("mirror", [](credence::Setup& setup) { return std::make_unique<Mirror>(setup, log); });
  const std::string stem = testing::TempDir() + "mirror" + std::to_string(getpid());
  std::ofstream(stem + ".toml")
      << "steps = 9\nworld.kind = 'mirror'\nbelief.alpha.uniform = [1, 9]\n"
         "network = { kind = 'cycle', agents = 8 }\n";
  const auto seen_with = [&](const std::string& every) {
    run_study({.run_file = stem + ".toml", .assignments = {every}, .output = stem + ".h5"},
              MPI_COMM_SELF);
    std::filesystem::remove(stem + ".h5");
    return std::exchange(log, {});
  };
  const std::vector<double> stepwise = seen_with("output.every=1");
  EXPECT_EQ(stepwise.size(), 9 * 8);
  EXPECT_EQ(seen_with("output.every=0"), stepwise);
  std::filesystem::remove(stem + ".toml");
}

}  // namespace
}  // namespace credence

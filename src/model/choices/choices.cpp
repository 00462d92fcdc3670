#include "model/choices/choices.hpp"

#include <credence/world.hpp>

#include "model/promises.hpp"

namespace credence {
namespace {

class HighestMean final : public Choice, public Greedy {
 public:
  void appraise(const Agents& agents, Columns values) const override {
    for (std::size_t arm = 0; arm + 1 < values.count; ++arm) {
      agents.family().means(agents.arm(arm), values[arm]);
    }
  }
};

class Thompson final : public Choice {
 public:
  explicit Thompson(Setup& setup) {
    for (std::size_t arm = 0; arm < setup.world->arms(); ++arm) {
      keys_.emplace_back(setup.seed, Purpose::thompson, arm);
    }
  }

  void appraise(const Agents& agents, Columns values) const override {
    for (std::size_t arm = 0; arm < keys_.size(); ++arm) {
      agents.family().sample(agents.arm(arm), keys_[arm], values[arm]);
    }
  }

 private:
  std::vector<RandomKey> keys_;
};

}  // namespace

std::unique_ptr<Choice> make_greedy(Setup& /*setup*/) { return std::make_unique<HighestMean>(); }

std::unique_ptr<Choice> make_epsilon_greedy(Setup& setup) {
  std::unique_ptr<Choice> choice = make_greedy(setup);
  choice->exploration = setup.parameter("choice.epsilon", Range::probability());
  return choice;
}

std::unique_ptr<Choice> make_thompson(Setup& setup) { return std::make_unique<Thompson>(setup); }

}  // namespace credence

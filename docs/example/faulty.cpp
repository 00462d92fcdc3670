// The world `faulty`: instruments with normal errors, which now and then read too high.
#include <credence/credence.hpp>

using namespace credence;

class Faulty final : public World {
 public:
  explicit Faulty(Setup& setup)
      : key_(setup.seed, Purpose::extension, "faulty"),
        fault_rate_(setup.parameter("world.fault_rate", Range::probability(), 0.1)),
        offset_(setup.settings.get("world.offset", 10.0).number()) {
    truth = setup.settings.get("world.mean").number();
    // Agents know the sd, but take every reading at face value.
    likelihood.kind = Likelihood::Kind::normal;
    likelihood.sd = setup.settings.get("world.sd").number(Range::positive());
    size = setup.parameter(AgentValue::constant(1));  // one sample a step
  }

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override {
    double* readings = agents.scratch()[0];
    for (std::size_t i = 0; i < agents.size(); ++i) {
      Stream stream = agents.stream(i, key_);
      readings[i] = truth + likelihood.sd * stream.normal();
      if (stream.uniform() < agents[fault_rate_][i]) readings[i] += offset_;
    }
    by_arm[0] = {.total = readings, .size = agents[size]};
  }

 private:
  RandomKey key_;
  Parameter fault_rate_;
  double offset_;
};

int main(int argc, char** argv) {
  add_world<Faulty>("faulty");
  return credence::main(argc, argv);
}

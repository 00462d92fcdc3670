// The choice rule `optimist`: an agent values an arm at the best that it has ever expected of it.
#include <credence/credence.hpp>

using namespace credence;

class Optimist final : public Choice {
 public:
  explicit Optimist(Setup& setup) : hope_(setup.memory("hope", "the highest mean so far")) {}

  void appraise(const Agents& agents, Columns values) const override {
    for (std::size_t arm = 0; arm + 1 < values.count; ++arm) {
      double *value = values[arm], *hope = agents.arm(arm)[hope_];
      agents.family().means(agents.arm(arm), value);
      agents.each([=](std::size_t i) { value[i] = hope[i] = math::max(hope[i], value[i]); });
    }
  }

 private:
  Memory hope_;
};

int main(int argc, char** argv) {
  add_choice<Optimist>("optimist");
  return credence::main(argc, argv);
}

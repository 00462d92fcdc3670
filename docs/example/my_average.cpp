// The rule `my-average`: the built-in `average` written again, to show the fast way to listen.
#include <credence/credence.hpp>

using namespace credence;

class MyAverage final : public Rule {
 public:
  explicit MyAverage(Setup& setup) {
    setup.require_family({"beta", "gamma", "normal"}, "\"linear\"");
    sends = Sends::mean;  // in place of a `send`
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    agents.family().set_means(agents, inbox.weighted_sum()[0]);
  }
};

int main(int argc, char** argv) {
  add_rule<MyAverage>("my-average");
  return credence::main(argc, argv);
}

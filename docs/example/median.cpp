// The rule `median`: an agent moves toward the median of its own mean and its sources' means.
#include <algorithm>
#include <credence/credence.hpp>

using namespace credence;

class Median final : public Rule {
 public:
  explicit Median(Setup& setup)
      : openness_(setup.parameter("social.openness", Range::probability(), 1)) {
    setup.require_family({"beta", "gamma", "normal"}, "\"linear\"");
  }

  void send(const Agents& agents, Columns message) const override {
    agents.family().means(agents, message[0]);
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const double* own = inbox.own()[0];
    const double* openness = agents[openness_];
    double* means = agents.scratch()[0];
    std::vector<double> heard;
    for (std::size_t i = 0; i < agents.size(); ++i) {
      heard.clear();
      inbox.of(i, [&](const Message& message) { heard.push_back(message[0]); });
      std::ranges::sort(heard);
      const double median = (heard[(heard.size() - 1) / 2] + heard[heard.size() / 2]) / 2;
      means[i] = openness[i] * median + (1 - openness[i]) * own[i];
    }
    agents.family().set_means(agents, means);
  }

 private:
  Parameter openness_;
};

int main(int argc, char** argv) {
  add_rule<Median>("median");
  return credence::main(argc, argv);
}

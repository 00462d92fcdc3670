// Rules with the mistakes that a user can make, under `run_study` with each network split.
// Every rank prints how its call ended.
#include <mpi.h>

#include <credence/credence.hpp>
#include <iostream>

using namespace credence;

namespace {

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

// The rule `evidence`, whose author forgot that evidence needs two channels.
class OneChannel final : public Rule {
 public:
  explicit OneChannel(Setup& /*setup*/) {
    sends = Sends::evidence;
    pools_evidence = true;
    acts_alone = true;
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const auto sums = inbox.sum();
    agents.family().learn(agents, {.total = sums[0], .size = sums[1]});
  }
};

// The rule `average`, which throws on rank 1 alone, in the function that `social.fails_in` names.
class Unreliable final : public Rule {
 public:
  explicit Unreliable(Setup& setup)
      : fails_in_(setup.settings.get("social.fails_in").choice({"start", "send", "absorb"})) {}

  void start(const Agents& /*agents*/) const override { enter("start"); }

  void send(const Agents& agents, Columns message) const override {
    if (agents.step() == 3) enter("send");
    agents.family().means(agents, message[0]);
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    if (agents.step() == 3) enter("absorb");
    agents.family().set_means(agents, inbox.weighted_sum()[0]);
  }

 private:
  void enter(const std::string& function) const {
    if (function == fails_in_ && own_rank() == 1) throw JobError("lost its table in " + function);
  }

  std::string fails_in_;
};

std::string ending_of(const char* run_file) {
  RunOptions options;
  options.run_file = run_file;
  options.split = RunOptions::Split::network;
  try {
    run_study(options, MPI_COMM_WORLD);
    return "finished";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  add_rule<OneChannel>("one-channel");
  add_rule<Unreliable>("unreliable");
  std::cout << ending_of(argv[1]) + '\n';
  MPI_Finalize();
}

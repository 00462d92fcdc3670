// The layout, the inbox and the census, in each way that links can lie in memory.
#include <gmock/gmock.h>

#include "small_study.hpp"

namespace credence {
namespace {

struct Shape {
  std::string name, network;
  std::uint64_t replicates;
  bool side_by_side;
};

class Engine : public testing::TestWithParam<Shape> {
 protected:
  Engine() { batch_->advance(3, true); }

  const Layout& layout() const { return batch_->layout(); }

  /// Calls `check(inbox, i, cell)` for every agent of every replicate.
  template <class Check>
  void for_each_listener(Check check) {
    State& state = batch_->state();
    state.for_each_tile([&](std::size_t first, std::size_t size) {
      for (std::size_t i = 0; i < size && first + i < layout().real_cells(); ++i) {
        const Agents agents = state.tile(first, size);
        check(agents, Inbox(agents, layout().model().pooling->messages), i, first + i);
      }
    });
  }

  SmallStudy study_{
      "steps = 9\nreplicates = 11\nworld.bias = 0.6\nbelief.alpha.uniform = [1, 9]\n" +
      GetParam().network};
  std::unique_ptr<Batch> batch_ = study_.start({0, GetParam().replicates});
};

const std::string hubs = "network = { kind = 'barabasi-albert', agents = 37, links = 2";
const std::string everyone = "network = { kind = 'complete', agents = 13 }\n";

std::string random_network(int agents) {
  return "network = { kind = 'erdos-renyi', degree = 4, agents = " + std::to_string(agents) + " }";
}

INSTANTIATE_TEST_SUITE_P(
    Layouts, Engine,
    testing::Values(Shape{"One", hubs + " }", 1, false},
                    Shape{"SideBySide", hubs + ", redraw = false }", 11, true},
                    Shape{"Redrawn", hubs + " }", 11, false},
                    Shape{"Permuted", random_network(100), 11, false},
                    Shape{"PermutedInFull", random_network(127), 11, false},
                    Shape{"SelfWeight", hubs + " }\nsocial.self_weight.uniform = [0, 1]", 3, false},
                    Shape{"OneComplete", everyone, 1, false},
                    Shape{"Complete", everyone + "social.self_weight = 0.3", 11, true}),
    [](const auto& info) { return info.param.name; });

TEST_P(Engine, ReplicatesOfOneNetworkSitSideBySide) {
  EXPECT_EQ(layout().wiring(0).side_by_side, GetParam().side_by_side);
  EXPECT_GE(layout().lanes(), GetParam().replicates);
  EXPECT_EQ(layout().cells() % 8, 0);
}

TEST_P(Engine, EachAgentHearsItselfAndItsSourcesInOrder) {
  for_each_listener([&](const Agents& agents, const Inbox& inbox, std::size_t i, std::size_t cell) {
    std::vector<Agent> senders;
    double weight = 0;
    inbox.of(i, [&](const Message& message) {
      senders.push_back(inbox.sender(message));
      EXPECT_EQ(message.own, senders.back() == agents.id(i).number);
      weight += message.weight;
    });
    const Network& network = layout().replicate(layout().lane_of(cell)).shard->network();
    EXPECT_EQ(senders, neighbourhood(network, agents.id(i).number));
    EXPECT_NEAR(weight, 1, 1e-14);
  });
}

TEST_P(Engine, EveryWayOfListeningGivesTheSameSum) {
  for_each_listener([&](const Agents& agents, const Inbox& inbox, std::size_t i, std::size_t) {
    double plain = 0, weighted = 0;
    inbox.of(i, [&](const Message& message) {
      plain += message[0];
      weighted += message.weight * message[0];
    });
    double* folded = agents.zeros();
    inbox.fold<1>({folded}, [](std::size_t, const Message& message, auto& total) {
      total[0] += message.weight * message[0];
    });
    EXPECT_EQ(folded[i], weighted);
    EXPECT_NEAR(inbox.weighted_sum()[0][i], weighted, 1e-14);
    EXPECT_NEAR(inbox.sum()[0][i], plain, 1e-13);
  });
}

TEST_P(Engine, TheCensusAgreesWithPlainSums) {
  batch_->census().take();
  const std::vector<Figure> figures = figures_of(layout().model());
  for (std::size_t lane = 0; lane < GetParam().replicates; ++lane) {
    const auto figure = [&](const std::string& name) {
      const auto column = std::ranges::find(figures, name, &Figure::name) - figures.begin();
      return batch_->census().figures(0)[column][lane];
    };
    const std::vector<double> means = by_agent(*batch_, "mean", lane);
    const auto agents = double(means.size());
    const double mean = std::reduce(means.begin(), means.end()) / agents;
    double error = 0, variance = 0;
    for (const double own : means) {
      error += std::abs(own - 0.6) / agents;
      variance += (own - mean) * (own - mean) / agents;
    }
    EXPECT_NEAR(figure("error"), error, 1e-14);
    EXPECT_NEAR(figure("spread"), std::sqrt(variance), 1e-13);
  }
}

TEST_P(Engine, AReplicateHasTheSameBitsAloneAndInStretchesOfAnyLength) {
  const std::uint64_t last = GetParam().replicates - 1;
  const std::unique_ptr<Batch> alone = study_.start({last, last + 1});
  for (int step = 0; step < 9; ++step) alone->advance(1, true);
  batch_->advance(6, true);
  EXPECT_EQ(by_agent(*batch_, "mean", last), by_agent(*alone, "mean"));
}

TEST_P(Engine, SavedStateGoesOnInAnotherBatch) {
  const std::unique_ptr<Batch> other = study_.start({0, 1});
  other->restart(batch_->step());
  other->load(0, batch_->save(0));
  other->advance(6, true);
  batch_->advance(6, true);
  EXPECT_EQ(other->save(0), batch_->save(0));
}

}  // namespace
}  // namespace credence

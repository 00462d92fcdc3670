// Properties of the generated networks. Their statistics are tested against NetworkX, in Python.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <credence/random.hpp>
#include <set>

#include "network/edge_set.hpp"
#include "network/kinds/trials.hpp"
#include "network/source.hpp"
#include "settings/run_file.hpp"
#include "settings/toml.hpp"

namespace credence {
namespace {

std::unique_ptr<NetworkSource> open(const std::string& keys, std::uint64_t seed = 1,
                                    NetworkContext context = {}) {
  const Setting document = parse_toml("network = { " + keys + " }", "test", {});
  Settings settings = RunFile(document, "test", {}).settings(0);
  return open_network(settings, seed, false, context);
}

std::vector<Edge> arcs_into(const Network& any, Interval agents) {
  const Network network = any.with_rows();
  std::vector<Edge> arcs;
  for (Agent agent = agents.first; agent < agents.last; ++agent) {
    for (const Agent source : network.sources(agent)) arcs.push_back({source, agent});
  }
  return arcs;
}

std::vector<Edge> arcs_of(const Network& network) { return arcs_into(network, network.held()); }

// Kinds whose number of edges is fixed, from the sparsest to the densest that `agents` allows.
std::vector<std::string> exact_kinds(Agent agents) {
  std::vector<std::string> all;
  const auto add = [&](const char* kind, const std::string& keys = "") {
    all.push_back(fmt::format("kind = '{}', agents = {}{}", kind, agents, keys));
  };
  for (const char* kind : {"empty", "complete", "path", "cycle", "star", "wheel"}) add(kind);
  for (Agent degree = 0; degree < agents; ++degree) {
    const std::string key = fmt::format(", degree = {}", degree);
    if (degree > 0) add("barabasi-albert", fmt::format(", links = {}", degree));
    if (agents * degree % 2 == 0) add("regular", key);
    if (degree % 2 != 0) continue;
    add("ring", key);
    add("watts-strogatz", key + ", rewire = 0.3");
    add("watts-strogatz", key + ", rewire = 1");
  }
  for (const int rows : {1, 2, 3}) {
    for (const bool wrap : {false, true}) {
      all.push_back(
          fmt::format("kind = 'lattice', rows = {}, columns = {}, wrap = {}", rows, agents, wrap));
    }
  }
  return all;
}

// The builder would merge a repeat and set a loop aside, so either would show as a missing arc.
TEST(Generators, MakeExactlyThePromisedEdges) {
  for (const Agent agents : {1, 2, 3, 4, 5, 6, 9, 10, 17, 40}) {
    for (const std::string& keys : exact_kinds(agents)) {
      for (const char* shuffle : {"", ", shuffle = true"}) {
        const auto source = open(keys + shuffle);
        for (std::uint32_t replicate = 0; replicate < 3; ++replicate) {
          const Network network = source->whole(replicate);
          ASSERT_EQ(network.arcs(), source->arcs()) << keys << shuffle;
          ASSERT_EQ(network.is_complete(), source->is_complete()) << keys << shuffle;
        }
      }
    }
  }
}

TEST(Generators, GiveEveryAgentItsShare) {
  for (const Agent count : {1, 3, 20, 38}) {
    const auto draw = [&](const char* kind, const char* key) {
      return open(fmt::format("kind = '{}', agents = 40, {} = {}", kind, key, count))->whole(0);
    };
    const Network regular = draw("regular", "degree"), grown = draw("barabasi-albert", "links");
    for (Agent agent = 0; agent < 40; ++agent) {
      EXPECT_EQ(regular.degree(agent), count);
      const auto earlier =
          std::ranges::count_if(grown.sources(agent), [&](Agent s) { return s < agent; });
      EXPECT_EQ(earlier, agent > count ? count : std::min<Agent>(agent, 1));
    }
  }
}

TEST(Generators, DependOnSeedAndReplicateAlone) {
  for (const std::string keys : {"kind = 'erdos-renyi', agents = 60, degree = 4, connected = true",
                                 "kind = 'watts-strogatz', agents = 60, degree = 4, rewire = 0.5",
                                 "kind = 'barabasi-albert', agents = 60, links = 2",
                                 "kind = 'regular', agents = 60, degree = 3",
                                 "kind = 'blocks', sizes = [30, 30], inside = 0.3, between = 0.1",
                                 "kind = 'cycle', agents = 60, shuffle = true"}) {
    const auto source = open(keys), fixed = open(keys + ", redraw = false");
    EXPECT_TRUE(source->redraws() && !fixed->redraws()) << keys;
    EXPECT_EQ(arcs_of(source->whole(7)), arcs_of(open(keys)->whole(7))) << keys;
    EXPECT_NE(arcs_of(source->whole(7)), arcs_of(source->whole(0))) << keys;
    EXPECT_NE(arcs_of(source->whole(7)), arcs_of(open(keys, 2)->whole(7))) << keys;
    EXPECT_EQ(arcs_of(fixed->whole(7)), arcs_of(source->whole(0))) << keys;
  }
}

// Users' results rest on these draws, on every machine and in every version.
TEST(Generators, KeepTheirDraws) {
  const std::pair<const char*, std::uint64_t> pinned[] = {
      {"kind = 'erdos-renyi', agents = 1000, degree = 6", 1478279864},
      {"kind = 'watts-strogatz', agents = 1000, degree = 6, rewire = 0.3", 1872284400},
      {"kind = 'barabasi-albert', agents = 1000, links = 3", 687667248},
      {"kind = 'regular', agents = 1000, degree = 5", 1252896410},
      {"kind = 'ring', agents = 1000, degree = 4, shuffle = true", 1006900094}};
  for (const auto& [keys, expected] : pinned) {
    std::uint64_t sum = 0;
    for (const auto [source, target] : arcs_of(open(keys)->whole(3))) sum += source * target;
    EXPECT_EQ(sum, expected) << keys;
  }
}

TEST(Trials, OneLineHasTheSuccessesOfManyRows) {
  for (const double probability : {0.0, 1e-300, 0.001, 0.06, 0.9, 1.0}) {
    const LongStream stream({1, Purpose::network}, 0, 0);
    const Chance chance(probability);
    Trials trials(stream);
    std::vector<std::int32_t> by_row;
    for (Agent first = 0; first < 50'000; first += 50) {
      trials.for_each_success({first, first + 50}, chance,
                              [&](Agent toss) { by_row.push_back(std::int32_t(toss)); });
    }
    EXPECT_EQ(Trials::successes(stream, 50'000, chance), by_row) << probability;
  }
}

TEST(NetworkSource, IdentityTellsNetworksApart) {
  const std::string random = "kind = 'erdos-renyi', agents = 30, degree = 4";
  const std::string cycle = "kind = 'cycle', agents = 30", shuffled = cycle + ", shuffle = true";
  const std::vector<std::pair<std::string, int>> different{{random, 1},
                                                           {random, 2},
                                                           {random + ".5", 1},
                                                           {random + ", redraw = false", 1},
                                                           {random + ", connected = true", 1},
                                                           {random + ", directed = true", 1},
                                                           {cycle, 1},
                                                           {cycle + "0", 1},
                                                           {shuffled, 1},
                                                           {shuffled, 2}};
  const NetworkContext shared;
  std::set<std::string> identities;
  for (int round = 0; round < 2; ++round) {
    for (const auto& [keys, seed] : different) {
      const auto source = open(keys, seed, shared);
      identities.insert(source->identity());
      EXPECT_EQ(arcs_of(source->whole(0)), arcs_of(open(keys, seed)->whole(0))) << keys;
    }
  }
  EXPECT_EQ(identities.size(), different.size());
  EXPECT_EQ(open(cycle, 1)->identity(), open(cycle + ", degree = 8", 2)->identity());
}

TEST(EdgeSet, AgreesWithAnOrderedSet) {
  // With many agents it is a hash set, and with few a matrix.
  for (const auto& [agents, directed] :
       {std::pair(30, false), {30, true}, {999, false}, {999, true}}) {
    Stream stream({1, Purpose::extension}, 0, 0);
    EdgeSet set(agents, 6, directed);
    std::set<std::pair<Agent, Agent>> expected;
    for (int i = 0; i < 50'000; ++i) {
      const Agent a = stream.below(30), b = (a + 1 + stream.below(29)) % 30;
      const auto key = directed || a < b ? std::pair(a, b) : std::pair(b, a);
      ASSERT_EQ(set.insert({a, b}), expected.insert(key).second);
      if (expected.size() < 6) continue;
      const auto leaving = std::next(expected.begin(), int(stream.below(6)));
      set.erase({leaving->first, leaving->second});
      ASSERT_FALSE(set.contains({leaving->first, leaving->second}));
      expected.erase(leaving);
      for (const auto& [source, target] : expected) ASSERT_TRUE(set.contains({source, target}));
    }
  }
}

// Dense small networks make the ranks' choices collide all the time.
TEST(DistributedGenerators, PartsEqualTheWhole) {
  std::vector<std::string> all{
      "kind = 'watts-strogatz', agents = 20000, degree = 10, rewire = 0.7",
      "kind = 'watts-strogatz', agents = 50, degree = 4, rewire = 0.5, redraw = false",
      "kind = 'barabasi-albert', agents = 20000, links = 12",
      "kind = 'erdos-renyi', agents = 2, probability = 0.5",
      "kind = 'erdos-renyi', agents = 3000, degree = 8",
      "kind = 'erdos-renyi', agents = 3000, degree = 8, directed = true",
      "kind = 'blocks', sizes = [1, 400, 7, 92], inside = 0.2, between = 0.01"};
  for (const Agent agents : {1, 2, 7, 16})
    std::ranges::copy(exact_kinds(agents), back_inserter(all));
  const Ranks ranks = Ranks::world();
  for (const std::string& keys : all) {
    const auto source = open(keys);
    EXPECT_NE(source->has_parts(),
              keys.starts_with("kind = 'complete'") || keys.starts_with("kind = 'regular'"));
    for (std::uint32_t replicate = 0; replicate < 3 && source->has_parts(); ++replicate) {
      const Network part = source->part(replicate, ranks);
      EXPECT_EQ(part.held(), Interval::share(source->agents(), ranks));
      EXPECT_TRUE(arcs_of(part) == arcs_into(source->whole(replicate), part.held())) << keys;
    }
  }
}

}  // namespace
}  // namespace credence

// Random networks: built, written and read back, and read on several ranks.
#include <map>
#include <random>

#include "network_file.hpp"

namespace credence::file_tests {
namespace {

EdgeList random_edges(std::mt19937_64& random, Agent agents, std::size_t count) {
  EdgeList list{agents, random() % 2 == 0};
  const bool weighted = random() % 2 == 0;
  for (std::size_t e = 0; e < count; ++e) {
    list.edges.push_back({Agent(random() % agents), Agent(random() % (random() % agents + 1))});
    if (weighted) list.weights.push_back(double(random() % 64 + 1) / 8);
  }
  return list;
}

using Arcs = std::map<std::pair<Agent, Agent>, double>;

Arcs arcs_of(const Network& network, Interval block) {
  Arcs arcs;
  for (Agent agent = block.first; agent < block.last; ++agent) {
    EXPECT_TRUE(std::ranges::is_sorted(network.sources(agent)));
    if (network.loop(agent) > 0) arcs[{agent, agent}] = network.loop(agent);
    for (std::size_t i = 0; i < network.degree(agent); ++i) {
      arcs[{agent, network.sources(agent)[i]}] +=
          network.weighted() ? network.weights(agent)[i] : 1;
    }
  }
  return arcs;
}

TEST(BuildNetwork, AgreesWithAMap) {
  std::mt19937_64 random(1);
  for (const auto& [agents, count] : {std::pair{1, 3},
                                      {2, 0},
                                      {7, 40},
                                      {300, 900},
                                      {64, 40'000},
                                      {9'000, 40'000},
                                      {300'000, 500}}) {
    for (int trial = 0; trial < 4; ++trial) {
      const EdgeList list = random_edges(random, agents, count);
      const Interval held = Interval::share(agents, trial / 2, trial + 1);
      Arcs expected;
      for (std::size_t e = 0; e < list.edges.size(); ++e) {
        const auto [a, b] = list.edges[e];
        for (const auto& arc : list.directed ? std::set{std::pair(b, a)}
                                             : std::set{std::pair(b, a), std::pair(a, b)}) {
          if (held.contains(arc.first))
            expected[arc] = list.weights.empty() ? 1 : expected[arc] + list.weights[e];
        }
      }
      EXPECT_TRUE(arcs_of(build_network(list, held), held) == expected) << agents << " " << trial;
    }
  }
}

TEST(Writers, RoundTripAwkwardNames) {
  const std::vector<std::string> pieces{
      "a", "7", "0",     " ", ",",  ";",    "\t",     "\n", "\"", "'",  "#",  "%",     "=",
      "-", "é", "&amp;", "<", "{'", "from", "Target", "|",  ".",  "\\", "NA", "1E+11", "2 1 "};
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 500; ++trial) {
    std::set<std::string> distinct;
    for (const std::size_t count = 2 + random() % 5; distinct.size() < count;) {
      std::string name;
      for (std::size_t length = 1 + random() % 3; length > 0; --length)
        name += pieces[random() % pieces.size()];
      distinct.insert(name);
    }
    std::vector<Agent> numbers;
    const Names names = order_names(std::vector(distinct.begin(), distinct.end()), numbers);
    EdgeList list = random_edges(random, distinct.size(), 2 + random() % 12);
    list.edges[0] = {0, 1};
    if (!list.weights.empty()) list.weights[0] = 100.1;
    const NetworkFile original{build_network(list), names};
    const Arcs arcs = arcs_of(original.network, original.network.held());
    if (arcs.size() < 3) continue;  // the one weight would be dropped
    for (const auto& [name, write] : {std::pair{"a.txt", &write_edge_list},
                                      {"a.csv", &write_csv},
                                      {"a.tsv", &write_tsv},
                                      {"a.graphml", &write_graphml},
                                      {"a.gml", &write_gml}}) {
      std::string text;
      const std::string lost =
          write({original.network, names, {}, [&](std::string_view part) { text += part; }});
      if (lost.empty()) {
        expect_read({{name,
                      text,
                      show(original),
                      {.reverse = false, .keep_loops = true, .spelling = "exact"}}});
      } else {
        EXPECT_THAT(lost, HasSubstr("an edge list leaves out"));
      }
    }
  }
}

TEST(Writers, SayWhatAnEdgeListLoses) {
  const NetworkFile file = read("a.dot", "graph { 1 -- 1.0; 2 }");
  EXPECT_THAT(write_csv({file.network, file.names, {}, [](std::string_view) {}}),
              HasSubstr("1 agent without edges and the difference between names like 1 and 1.0"));
}

// What is read from these rows, or "refused".
std::string outcome(const std::string& top, const std::vector<std::string>& rows,
                    const FileOptions& options) {
  std::string shown = "refused";
  refusal([&] {
    shown = show(read("a.txt", fmt::format("{}{}\n", top, fmt::join(rows, "\n")), options));
  });
  return shown;
}

// Some tables are longer than the rows that are sampled, and start sorted, as real ones do.
TEST(Tables, AreTheSameInAnyOrderOfRows) {
  const std::vector<std::pair<std::string, std::string>> layouts{
      {"", "{a} {b}"},
      {"", "{a} {b} {small}"},
      {"", "{row} {a} {b}"},
      {"", "{time}\t{a}\t{b}"},
      {"", "{a} {b} {time}"},
      {"", "{row},p{a},p{b}"},
      {"", "p{a},p{b},{small}"},
      {"", "{a},{b},{late}"},
      {"", "{a} {b} {late}"},
      {"", "{a};{b};{fraction}"},
      {"id,boss,n\n", "{row},{b},{time}"},
      {"x,y,z\n", "{a},{b},{late}"},
      {"from;to;weight\n", "{a};{b};{fraction}"},
      {"ego,alter,tie\n", "p{a},p{b},{tie}"},
      {"% sym dynamic\n", "{a} {b} {sign} {small}"}};
  std::mt19937_64 random(4);
  int readable = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const auto& [top, layout] = layouts[trial % layouts.size()];
    const int count = trial % 4 == 0 ? 400 : 3 + random() % 30, agents = 3 + random() % count;
    std::vector<std::string> rows;
    for (int row = 0; row < count; ++row) {
      const bool late = 4 * row >= 3 * count;
      rows.push_back(
          fmt::format(fmt::runtime(layout), fmt::arg("row", row + 1),
                      fmt::arg("a", 2 + row * agents / count), fmt::arg("b", 2 + random() % agents),
                      fmt::arg("small", 1 + random() % 3), fmt::arg("time", 1000 + 20 * (row / 2)),
                      fmt::arg("late", late ? std::to_string(2 + random() % agents) : ""),
                      fmt::arg("fraction", late ? "0.5" : "1.250"), fmt::arg("tie", late ? 0 : 1),
                      fmt::arg("sign", late ? -1 : 1)));
    }
    const FileOptions options{.format = trial % 7 == 0 ? "adjacency" : "", .directed = true};
    const std::string sorted = outcome(top, rows, options);
    readable += sorted == "refused" ? 0 : 1;
    for (int order = 0; order < 4; ++order) {
      std::ranges::reverse(rows);
      if (order > 0) std::ranges::shuffle(rows, random);
      ASSERT_EQ(outcome(top, rows, options), sorted) << top << layout << ", trial " << trial;
    }
  }
  EXPECT_GT(readable, 100);
}

// Meant for several ranks as well: tests/test_network_files.py starts it under mpirun.
TEST(EdgeListInParts, IsTheSameOnAnyRanks) {
  const Ranks world = Ranks::world();
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 60; ++trial) {
    const bool large = trial < 4;  // enough for the ranks to divide a file that all keep whole
    const EdgeList list =
        random_edges(random, large ? 5000 : 1 + random() % 40, large ? 40'000 : 1 + random() % 90);
    const std::int64_t spacing = std::array<std::int64_t, 3>{1, -3, 1'000'000'007}[trial % 3];
    const char* line_end = std::array{"\n", "\r\n", "\r", "\n\n"}[random() % 4];
    std::string text =
        std::string(list.weights.empty() ? "from,to,note" : "from,to,weight") + line_end;
    for (std::size_t e = 0; e < list.edges.size(); ++e) {
      const std::string third = !list.weights.empty() ? fmt::to_string(list.weights[e] / 3)
                                : trial % 7 == 6      ? "\"x\n5,6\ny\""
                                                      : "0";
      text += fmt::format("{},{},{}{}", list.edges[e].source * spacing,
                          list.edges[e].target * spacing, third, line_end);
    }
    const FileOptions options{.directed = list.directed,
                              .use_weights = !list.weights.empty(),
                              .keep_loops = trial % 4 < 2};
    const NetworkFile alone = read("a.csv", text, options);
    for (const bool in_parts : {false, true}) {
      const NetworkFile file = read("a.csv", text, options, world, in_parts);
      const Interval held = file.network.held();
      EXPECT_TRUE(in_parts
                      ? trial % 7 == 6 || held == Interval::share(alone.network.agents(), world)
                      : file.network.is_whole());
      EXPECT_EQ(file.note, alone.note);
      EXPECT_EQ(file.network.weighted(), alone.network.weighted());
      EXPECT_TRUE(arcs_of(file.network, held) == arcs_of(alone.network, held)) << trial;
      for (Agent a = held.first; a < held.last; ++a)
        EXPECT_EQ(file.names.text(a), alone.names.text(a));
      EXPECT_TRUE(world.any(!file.names.is_elsewhere("123456")));
    }
    const std::string damaged = fmt::format("{0}1,2,3,4\n{0}5\n", text);
    const std::string error = refusal([&] { read("a.csv", damaged, options); });
    EXPECT_THAT(error, HasSubstr("4 cells"));
    EXPECT_EQ(refusal([&] { read("a.csv", damaged, options, world, true); }), error);
  }
  EXPECT_EQ(
      read("out.a", "% sym unweighted\n% 2 9 9\n1 2\n2 7\n", {}, world, true).network.agents(), 9);
}

}  // namespace
}  // namespace credence::file_tests

// Records of contacts: which links each step has.
#include <map>
#include <random>

#include "core/scan.hpp"
#include "network_file.hpp"

namespace credence::file_tests {
namespace {

FileOptions timed(const std::string& time, double window) {
  return {.time_column = time, .window = window};
}

// "a>b b>a | | b>c" for three steps.
std::string show_steps(const NetworkFile& file) {
  std::string shown;
  for (std::uint64_t step = 1; step <= file.contacts->steps(); ++step) {
    if (step > 1) shown += "| ";
    for (const auto [source, target] : file.contacts->at(step).arcs)
      shown += file.names.text(source) + ">" + file.names.text(target) + " ";
  }
  return std::string(trim(shown));
}

TEST(Contacts, AgreeWithAMap) {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 40; ++trial) {
    const bool directed = trial % 2 == 0, weighted = trial % 4 < 2;
    const int window = 1 + random() % 30;
    std::map<std::uint64_t, std::map<std::pair<Agent, Agent>, double>> expected;
    std::string text = "t,i,j,weight\n";
    for (int row = 0; row < 300; ++row) {
      const Agent a = row % 9, b = random() % 9;
      const int time = row == 100 ? -7 : random() % 500, weight = 1 + random() % 4;
      text += fmt::format("{},{},{},{}\n", time, a, b, weight);
      auto& arcs = expected[(time + 7) / window + 1];
      if (a != b) arcs[{b, a}] += weight;
      if (a != b && !directed) arcs[{a, b}] += weight;
    }
    const NetworkFile file = read("a", text,
                                  {.directed = directed,
                                   .use_weights = weighted,
                                   .time_column = "t",
                                   .window = double(window),
                                   .repeat = true});
    const ContactRecord& record = *file.contacts;
    ASSERT_EQ(record.steps(), expected.rbegin()->first);
    for (std::uint64_t step = 1; step <= record.steps(); ++step) {
      const auto [arcs, weights] = record.at(step + record.steps() * (trial % 3));
      ASSERT_EQ(arcs.size(), expected[step].size());
      ASSERT_EQ(weights.size(), weighted ? arcs.size() : 0);
      for (std::size_t i = 0; const auto& [ends, weight] : expected[step]) {
        EXPECT_EQ(std::pair(arcs[i].target, arcs[i].source), ends);
        EXPECT_EQ(weighted ? weights[i] : weight, weight);
        ++i;
      }
    }
    EXPECT_EQ(show(file), show(read("a", text, {.directed = directed, .use_weights = weighted})));
  }
}

TEST(Contacts, ComeFromColumnsAndAttributes) {
  const std::string nodes = "<node id='1'/><node id='2'/><node id='3'/>";
  for (const Case& c : std::vector<Case>{
           {"a.dat", "20\t1\t2\tA\tB\n39\t2\t1\tB\tA\n60\t2\t3\tB\tB\n", "", timed("1", 20)},
           {"a", "3 2 0.3\n1 2 0.1\n", "", timed("3", 0.1)},
           {"a", "% sym unweighted\n1 2 1 7\n2 3 1 9\n", "", timed("4", 1)},
           {"a.csv", "When,a,b\n2024-02-28,1,2\n2024-03-01 00:00:00,2,3\n", "",
            timed("when", 86400)},
           {"a.gml",
            "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 1 target 2 day 1 ] "
            "edge [ source 2 target 3 day 3 ] ]",
            "", timed("day", 1)},
           {"a.graphml",
            "<graphml><graph>" + nodes +
                "<edge source='1' target='2'><data key='t'>1</data></edge><edge source='2' "
                "target='3'><data key='t'>3</data></edge></graph></graphml>",
            "", timed("t", 1)},
           {"a.gexf",
            "<gexf><graph>" + nodes +
                "<edge source='1' target='2' start='1'/><edge source='2' target='3' "
                "start='3'/></graph></gexf>",
            "", timed("start", 1)},
           {"a.dot", "graph { 1 -- 2 [t=1] 2 -- 3 [t=3] }", "", timed("t", 1)},
       }) {
    const NetworkFile file = read(c.name, c.text, c.options);
    EXPECT_EQ(show_steps(file), "2>1 1>2 | | 3>2 2>3") << c.text;
    EXPECT_THAT(file.note, HasSubstr("in 3 steps"));
    EXPECT_TRUE(file.contacts->at(4).arcs.empty());
  }
  FileOptions options = timed("t", 1);
  options.reverse = options.largest_component = true;
  EXPECT_EQ(show_steps(read("a", "t i j\n1 8 9\n2 1 2\n3 2 3\n", options)), "| 2>1 | 3>2");
}

TEST(Contacts, AreRefusedWithoutTheirTimes) {
  expect_refused({
      {"a", "from,to,t\n1,2,5\n2,3,\n", "a:3: the times must all be numbers", timed("t", 1)},
      {"a", "from,to,t\n1,2,2020\n2,3,2020-01-01\n", "a:3: the times must", timed("t", 1)},
      {"a", "from,to,t\n1,2,01/02/2020\n", "but this one is '01/02/2020'", timed("t", 1)},
      {"a", "2020-01-01 10:00 1 2\n", "must be one cell", timed("1", 1)},
      {"a", "1 2 0\n2 3 1e15\n", "raise network.window", timed("3", 1)},
      {"a.dot", "graph { 1 -- 2 [t=1] 2 -- 3 }", "which 1 of 2 edges lack", timed("t", 1)},
  });
}

TEST(Dates, AreSecondsSince1970) {
  EXPECT_EQ(parse_date("1970-01-02"), 86400);
  EXPECT_EQ(parse_date("2001-09-09T01:46:40Z"), 1e9);
  EXPECT_EQ(parse_date("2001-09-09 03:46:40.5+02:00"), 1e9 + 0.5);
  EXPECT_EQ(parse_date("2001-09-08T20:16-0530"), 1e9 - 40);
  for (const char* text : {"2023-02-29", "2024-1-5", "2024-01-05T25:00", "2024-01-05 noon", ""})
    EXPECT_FALSE(parse_date(text)) << text;
}

}  // namespace
}  // namespace credence::file_tests

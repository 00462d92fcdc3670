// Agent tables: their header, their names, and the agents that they add.
#include "network_file.hpp"

namespace credence::file_tests {
namespace {

TEST(AgentTables, FindTheirHeaderAndNames) {
  const Names names(std::vector<std::string>{"Ann", "Bo, Jr"});
  const auto table = [&](const std::string& text) {
    return read_agent_table(InputFile("t.csv", text), names);
  };
  for (const char* text : {
           "who,alpha\nAnn,0.5\n\"Bo, Jr\",2\n",
           "Priors\r\r;alpha;Name\r0;2;Bo, Jr\r;;\r1;0,5;Ann",
           "\"\",\"who\",\"alpha\"\n\"1\",\"Ann\",0.5\n\"2\",\"Bo, Jr\",2\n",
           "name,alpha\n7,Ann,0.5\n3,\"Bo, Jr\",2\n",
           "# Priors\n# name, alpha\nAnn,0.5\n\"Bo, Jr\",2\n",
           "#who,alpha\nAnn,0.5\n\"Bo, Jr\",2\n",
           "# name, then prior\nwho,alpha\n\"Ann \",0.5\n\"Bo, Jr\",2\n",
           "who\talpha\n2\tAnn\t0.5\n5\tBo, Jr\t2\n",
           "\"alpha\"\n\"Ann\" 0.5\n\"Bo, Jr\" 2\n",
       }) {
    const AgentTable columns = table(text);
    ASSERT_EQ(columns.size(), 1) << text;
    EXPECT_EQ(columns[0].name, "alpha");
    EXPECT_EQ(columns[0].number(0, Range::any(), names), 0.5);
    EXPECT_TRUE(columns[0].equals(1, Setting{.value = std::int64_t{2}}));
  }
  EXPECT_THAT(refusal([&] { table("name,alpha\nAn,1\n"); }),
              HasSubstr("t.csv:2: the network has no agent 'An'"));
  EXPECT_THAT(refusal([&] { table("name,alpha\nAnn,1\nAnn,2\n"); }),
              HasSubstr("t.csv:3: agent 'Ann' has a row on line 2"));
  EXPECT_THAT(refusal([&] { table("Ann,1\n"); }), HasSubstr("t.csv:1: the table needs a header"));
  EXPECT_THAT(refusal([&] { table("name,alpha\nAnn,1,5\n"); }),
              HasSubstr("t.csv:2: this row has 3 cells"));
  EXPECT_THAT(
      refusal([&] { table("name,alpha\nAnn,-1\n")[0].number(0, Range::positive(), names); }),
      HasSubstr("t.csv:2: alpha of agent 'Ann' must be"));
}

TEST(AgentTables, TellIntegerNamesFromRowNumbers) {
  const auto alphas = [](const std::string& text, std::int64_t first = 0) {
    const Names names(std::vector<std::int64_t>{first, first + 1, first + 2});
    std::string cells;
    const std::string error = refusal([&] {
      for (const AgentColumn& column : read_agent_table(InputFile("t.csv", text), names)) {
        if (column.name == "alpha") cells = fmt::to_string(fmt::join(column.cells, " "));
      }
    });
    return cells.empty() ? error : cells;
  };
  for (const char* text : {
           ",person,alpha\n0,2,30\n1,0,10\n2,1,20\n",
           ",alpha,agent_id\n0,30,2\n1,10,0\n2,20,1\n",
           "index,who,alpha\n0,2,30\n1,0,10\n2,1,20\n",
           ",Unnamed: 0,alpha,ID\n0,0,30,2\n1,1,10,0\n2,2,20,1\n",
           "\"\",\"key\",\"alpha\"\n\"1\",2,30\n\"2\",0,10\n\"3\",1,20\n",
           "id alpha\n4 2 30\n7 0 10\n9 1 20\n",
           ",alpha,beta\n2,30,1\n0,10,1\n1,20,1\n",
           ",key,alpha\n0,0,10\n1,1,20\n2,2,30\n",
           "key,alpha,rank\n2,30,0\n0,10,2\n1,20,1\n",
           "# index, name, alpha\n2,Cy,30\n0,Ann,10\n1,Bo,20\n",
           ",name,alpha\n2,Cy,30\n0,Ann,10\n1,Bo,20\n",
       }) {
    EXPECT_EQ(alphas(text), "10 20 30") << text;
  }
  EXPECT_EQ(alphas(",key,alpha\n0,13,30\n1,11,10\n2,12,20\n", 11), "10 20 30");
  EXPECT_THAT(alphas(",key,alpha\n0,2,30\n1,0,10\n2,1,20\n"), HasSubstr("columns 1 and 2 could"));
  EXPECT_THAT(alphas(",key,alpha\n0,2,30\n1,0,10\n2,9,20\n"), HasSubstr("columns 1 and 2 could"));
  EXPECT_THAT(alphas("id,agent,alpha\n0,2,30\n1,0,10\n2,1,20\n"),
              HasSubstr("columns 1 and 2 could"));
  EXPECT_THAT(alphas(",id,alpha\n0,7,30\n1,8,10\n2,9,20\n"), HasSubstr("no agent '7'"));
  EXPECT_THAT(alphas("id,alpha\n0,1,5\n1,2,5\n"), HasSubstr("this row has 3 cells"));
}

TEST(AgentTables, MatchTextsThatLookTheSame) {
  const Names names(std::vector<std::string>{"Bo ", "Zo\u00EB"});
  const auto role = read_agent_table(
      InputFile("t.csv", "name,role\nZoe\u0308,\u00C9l\u00E8ve\nBo,Senior\n"), names)[0];
  EXPECT_TRUE(role.equals(0, Setting{.value = "senior"}));
  EXPECT_TRUE(role.equals(1, Setting{.value = "e\u0301l\u00E8ve"}));
  EXPECT_FALSE(role.equals(1, Setting{.value = "eleve"}));
}

TEST(AgentTables, TakeNoThousandForOne) {
  const Names names(2);
  const auto first = [&](const std::string& text, const Range& range = {}) {
    double value = 0;
    const std::string error = refusal([&] {
      value = read_agent_table(InputFile("t.csv", text), names)[0].number(0, range, names);
    });
    return value > 0 ? fmt::to_string(value) : error;
  };
  EXPECT_THAT(first("id;n\n0;4.000\n1;30\n"), HasSubstr("write it as 4000"));
  EXPECT_THAT(first("id,n\n0,4.000\n1,30\n", Range::counts(0, 1e6)), HasSubstr("write it as 4000"));
  EXPECT_EQ(first("id;n\n0;4.125\n1;0.5\n"), "4.125");
  EXPECT_EQ(first("id;n\n0;4,125\n1;30\n"), "4.125");
}

TEST(AgentTables, AddAgentsOnlyIfTheyHaveAllTheOthers) {
  const auto added = [](const std::string& rows) {
    std::vector<std::string> found;
    const Names names(std::vector<std::string>{"Ann", "Bo"});
    const std::string error =
        refusal([&] { found = agents_added_by(InputFile("t.csv", "name,x\n" + rows), names); });
    return found.empty() ? error : fmt::to_string(fmt::join(found, " "));
  };
  EXPECT_EQ(added("Di,1\nAnn,1\nBo,2\nCy,3\nEd,1\n"), "Cy Di Ed");
  EXPECT_THAT(added("Ann,1\nBob,2\n"),
              HasSubstr("no agent 'Bob', and the table has no row for 'Bo'"));
  EXPECT_THAT(added("Ann,1\nBo,2\nann,3\n"), HasSubstr("t.csv:4: agent 'ann' has a row on line 2"));
  EXPECT_THAT(added("Ann,1\nBo,2\nTotal,3\n"), HasSubstr("t.csv:4: the network has no agent"));
  EXPECT_THAT(added("Ann,1\nBo,2\nFrom the survey,\n"),
              HasSubstr("t.csv:4: the network has no agent"));
}

}  // namespace
}  // namespace credence::file_tests

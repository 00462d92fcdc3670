// Which cells of an edge list are its ends, and which files only look like edge lists.
#include "network_file.hpp"

namespace credence::file_tests {
namespace {

const FileOptions arrows{.directed = true};

TEST(EdgeColumns, PassOverRowNumbers) {
  for (const char* text : {
           "\"V1\" \"V2\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n",
           "\"who\",\"whom\"\n\"7\",\"a\",\"b\"\n\"3\",\"b\",\"c\"\n",
           "V1 V2\n1 a b\n2 b c\n",
           "from to\n4 a b\n9 b c\n",
           "from,to\n0,a,b\n1,b,c\n",
           "0,a,b\n1,b,c\n",
           "\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n",
           "key,who,whom\n17,a,b\n4,b,c\n",
           ",Unnamed: 0,who,whom\n0,0,a,b\n1,1,b,c\n",
           ",0,1\n0,a,b\n1,b,c\n",
       }) {
    expect_read({{"a.txt", text, "a-b b-c"}});
  }
  expect_read({
      {"a", "\"V1\" \"V2\"\n\"1\" 5 6\n\"2\" 6 7\n", "5-6 6-7"},
      {"a", "edge_id,a,b\n1,5,6\n2,6,7\n", "5-6 6-7"},
      {"a", "from,to,weight\n3,a,b,2\n8,b,c,4\n", "a-b:2 b-c:4"},
  });
}

TEST(EdgeColumns, AreThoseThatNothingElseExplains) {
  expect_read({
      {"a", "1 2 0.5\n1 3 0.7\n", "1-2 1-3"},
      {"a", "from,to,\n1,5,6\n2,6,7\n", "1-5 2-6"},
      {"a", "a,b,,\nb,c,,\n", "a-b b-c"},
      {"a", "My network\n1 2 5\n2 3 6\n", "1-2 2-3"},
      {"a", "id,boss,team\na,b,x\nb,c,x\n", "a-b b-c", {.header = true}},
      {"a", "id,boss,year\n1,5,2001\n2,5,2003\n3,1,2004\n", "1-3 1-5 2-5"},
      {"a", "t,i,j\n20,101,102\n40,101,102\n40,103,104\n", "101-102 103-104"},
      {"a", "# t i j\n1 1 2\n2 3 1\n", "1-2 1-3"},
      {"a", "a b friend\nb c foe\n", "a-b b-c"},
      {"a", "1 2 3\n2 3 4\n", "1-2:3 2-3:4", {.weight_column = "3"}},
      {"a.csv", "0,1\n1,2\n", "0-1 1-2"},
      {"a.csv", "0,1\n0,1\n1,2\n", "0-1 1-2", {.header = true}},
  });
}

TEST(EdgeColumns, LetFollowersListen) {
  for (const char* header : {"follower,followee", "Citing_ID,Cited_ID", "user,follows",
                             "followers,followees", "citing_doi,cited_doi",
                             "follower_screen_name,followee_screen_name", "retweeter,retweeted"}) {
    const std::string text = header + std::string("\n1,9\n2,9\n");
    expect_read({
        {"a", text, "9>1 9>2", arrows},
        {"a", text, "9>1 9>2", {.reverse = true}},
        {"a", text, "1>9 2>9", {.directed = true, .reverse = false}},
        {"a", text, "1>9 2>9", {.directed = true, .source_column = "1", .target_column = "2"}},
    });
  }
  expect_read({
      {"a", "followee,follower\nstar,ann\n", "star>ann", arrows},
      {"a", "user,follower\n9,1\n", "9>1", arrows},
  });
}

TEST(EdgeColumns, PickARelation) {
  const std::string text = "from,to,relation\na,b,likes\nb,c,Hates\na,c,likes\n";
  expect_refused({{"a", text, "--set network.relation='likes'"}});
  expect_read({
      {"a", text, "b-c a", {.relation = "hates"}},
      {"a", text, "a-b a-c b-c", {.relation = "all"}},
      {"a", "from,to,type\n1,2,x\n2,3,y\n", "1-2 3", {.relation = "x"}},
  });
}

TEST(EdgeColumns, FollowTheKeys) {
  const FileOptions last_two{.source_column = "2", .target_column = "3"};
  const FileOptions named{.directed = true, .source_column = "Whom", .target_column = "who"};
  expect_read({
      {"a", "Mon,a,b\nMon,b,c\n", "a-b b-c", last_two},
      {"a", "from to\n1 5 6\n2 7 8\n", "5-6 7-8", last_two},
      {"a", "from to\n1 5 6\n2 7 8\n", "1-5 2-7", {.source_column = "1", .target_column = "2"}},
      {"a.edges",
       "1\t2\tshare\t#x\t#y\n2\t3\tshare\t#x\n3\t1\tshare\t#y\n",
       "1-2 1-3 2-3",
       {.source_column = "1", .target_column = "2"}},
      {"a", "day,who,whom\nMon,a,b\n", "b>a", named},
      {"a", "# day who whom\nMon a b\n", "b>a", named},
      {"a.sif",
       "a pp b\n",
       "a-b",
       {.format = "edgelist", .source_column = "1", .target_column = "3"}},
  });
  expect_refused({
      {"a", "x,y\na,b\n", "network.source is 'Whom', but the file has 2 columns: 'x', 'y'", named},
      {"a", "a,b\n", "network.target is '3'", last_two},
      {"a", "a,b\n", "must be two columns", {.source_column = "1", .target_column = "1"}},
  });
}

TEST(EdgeColumns, AreAskedForWhereInDoubt) {
  for (const char* text : {
           "from to\n1 5 6\n2 7 8\n",
           "source target\n1 2 0.5\n2 3 0.7\n",
           "0,0,1\n1,0,2\n2,0,3\n3,2,3\n",
           "2.0e+01 1.0e+00 2.0e+00\n4.0e+01 2.0e+00 1.0e+00\n",
           "Mon,a,b\nMon,b,c\n",
           "a\tlikes\tb\nb\tlikes\tc\n",
           "20 101 102 A B\n40 101 102 A B\n40 103 104 C B\n60 101 103 A C\n",
           "target,weight\nBo,1.5\nCy,2.25\n",
           "target,calls\n1,5\n2,7\n",
           "Bo,1.5\nCy,2.25\n",
           "name,age\nBo,15\nCy,22\n",
           "id,friend1,friend2\n1,2,3\n2,1,4\n3,4,1\n4,1,2\n",
           "id,friend1,friend2\n1,2,9\n2,1,\n3,4,\n4,3,\n",
           "1 2 3 4\n2 3\n3 4\n",
           ("# agent, number of sources, sources\n"
            "0,2,1,2,0.5,0.5\n1,2,0,2,0.5,0.5\n2,2,0,3,0.5,0.5\n"),
           "Ann Lee Bo Kim {}\nBo Kim Cy Poe {}\n",
           "Ann Lee Bo Kim\nAnn Lee Cy Poe\n",
           "Agent 1 Agent 2 0.5\nAgent 2 Agent 3 1.5\n",
           "New York Boston\nNew York Chicago\nBoston Chicago\n",
           "source target\nAnn Lee Bo Kim\nBo Kim Cy Poe\n",
           "Lee, Ann,Kim, Bo,{}\n",
           "0.5,0.5\n0.2,0.8\n",
           "0,1,0\n1,0,1\n0,1,0\n",
           "a,b,c\n0,3,0\n2,0,1\n0,4,0\n",
           "a,0,1,0\nb,1,0,1\nc,0,1,0\n",
           "0,1,0,1\n1,0,0,1\n",
       }) {
    expect_refused({{"a.txt", text, "--set network.source="}});
  }
  EXPECT_THAT(
      refusal([] { read("a", "20\t1\t2\n40\t2\t1\n"); }),
      HasSubstr("The file starts\n    20 1 2\n    40 2 1\nAdd one of these, or put its keys in "
                "the run file:\n    --set network.source=2 --set network.target=3 "));
}

TEST(EdgeColumns, AskAboutAHeaderAndAboutZeros) {
  for (const char* text : {"Student,Friend\nann,bob\nbob,cy\n", "0,1\na,b\nb,c\n", "0,1\n5,6\n",
                           "0,1,2\n1,6,0.5\n6,7,1.0\n", "to,be\nfrom,to\nbe,to\n"}) {
    expect_refused({{"a.csv", text, "--set network.header=true"}});
  }
  const std::string ties = "ego,alter,asks\n1,2,1\n1,3,0\n2,1,1\n2,3,0\n";
  expect_refused({
      {"a", ties, "--set network.weight=3"},
      {"a", "ego,alter,asks\na,b,TRUE\na,c,FALSE\n", "--set network.weight=3"},
      {"a", "i,j,s\n1,2,5\n1,3,1\n1,4,2\n2,3,1\n2,4,1\n3,4,6\n", "--set network.weight=3"},
  });
  expect_read({
      {"a", ties, "2>1 1>2 3", {.directed = true, .weight_column = "asks"}},
      {"a", "ego,alter,asks\na,b,TRUE\na,c,no\n", "a-b c", {.weight_column = "3"}},
      {"a", ties, "1-2 1-3 2-3", {.use_weights = false}},
  });
}

TEST(EdgeColumns, AskAboutAnyColumnOfYesAndNo) {
  const auto table = [](const char* yes, const char* no) {
    std::string text = fmt::format("from,to,friend\n1,2,{}\n", no);
    for (int row = 0; row < 20; ++row) text += fmt::format("2,3,{}\n", yes);
    return text;
  };
  for (const auto& [yes, no] : {std::pair{"1", "0"}, {"Y", "N"}, {"T", "F"}}) {
    expect_refused({{"a", table(yes, no), "--set network.weight=3"}});
    expect_read({{"a", table(yes, no), "2-3 1", {.weight_column = "3"}}});
  }
  expect_refused({{"a", table("1", ""), "in 1 row"}, {"a", table("1", "NA"), "in 1 row"}});
  expect_read({{"a", table("M", "F"), "1-2 2-3"}, {"a", table("7", ""), "1-2 2-3"}});
}

TEST(EdgeColumns, HoldOneAgentInEachCell) {
  const std::string mail = "from,to\nann,bo;cy\nbo,ann\ncy,ann\n";
  expect_refused({
      {"a.csv", mail, "'bo;cy' looks like several agents"},
      {"a.csv", "id,friends\n1,2 3\n2,1\n3,1\n", "'2 3' looks like several agents"},
      {"a.csv", "ego,alter\n1,\"2, 3\"\n2,1\n3,1\n", "'2, 3' looks like several agents"},
  });
  expect_read({
      {"a.csv", mail, "ann-bo ann-bo;cy ann-cy", {.source_column = "1", .target_column = "2"}},
      {"a.csv", "from,to\n\"Lee,Ann\",Lee\n", "Lee-Lee,Ann"},
  });
}

TEST(EdgeColumns, HoldNoLostNames) {
  expect_refused({
      {"a.csv", "from,to\n1,2\n2,NA\n", "a.csv:3: 'NA' stands for a missing name"},
      {"a", "\"a\" \"b\"\nNA \"b\"\n", "a:2: 'NA' stands for a missing name"},
      {"a", "1.0 2.0\n2.0 nan\n", "a:2: 'nan' stands for a missing name"},
      {"a.csv", "1,2\n1.23457E+11,2\n", "a.csv:2: '1.23457E+11' is a long id"},
      {"a.csv", "1;2\n2;1,23457E+17\n", "a.csv:2: '1,23457E+17' is a long id"},
      {"a", "1 1.23456789012346e+17\n", "is a long id"},
  });
  expect_read({
      {"a.csv", "from,to\n\"NA\",Nan\n", "NA-Nan"},
      {"a", "1e+05 1.234567890120000000e+11\n", "100000-123456789012"},
  });
}

}  // namespace
}  // namespace credence::file_tests

// Which cells of an edge list are its ends, and which files only look like edge lists.
#include "network_file.hpp"

namespace credence::file_tests {
namespace {

// Twelve lines, made from the row's number and the ends of the edges 5-20, 5-21, ...
std::string star_rows(fmt::format_string<int, int, int> pattern) {
  std::string text;
  for (int row = 0; row < 12; ++row) text += fmt::format(pattern, 3 * row, 5, 20 + row);
  return text;
}

TEST(EdgeColumns, PassOverRowNumbers) {
  for (const char* text : {
           "\"V1\" \"V2\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n",
           "\"who\",\"whom\"\n\"7\",\"a\",\"b\"\n\"3\",\"b\",\"c\"\n",
           "V1 V2\n1 a b\n2 b c\n",
           "from to\n4 a b\n9 b c\n",
           "from,to\n0,a,b\n1,b,c\n",
           "from\tto\nr1\ta\tb\nr2\tb\tc\n",
           "0,1\n0,a,b\n1,b,c\n",
           "0,a,b\n1,b,c\n",
           "\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n",
           "id,who,whom\ne1,a,b\ne2,b,c\n",
           "key,who,whom\n17,a,b\n4,b,c\n",
           ",Unnamed: 0,who,whom\n0,0,a,b\n1,1,b,c\n",
           "0,1\na,b\nb,c\n",
           "0,1,2\na,b,7\nb,c,8\n",
       }) {
    expect_read({{"a.txt", text, "a-b b-c"}});
  }
  for (const char* text : {
           "\"V1\" \"V2\"\n\"1\" 5 6\n\"2\" 6 7\n",
           "\"1\" 5 6\n\"2\" 6 7\n",
           "V1 V2\n1 5 6\n2 6 7\n",
           "from,to\n8,5,6\n2,6,7\n",
           "edge_id,a,b\n1,5,6\n2,6,7\n",
           "\"\",\"X\",\"a\",\"b\"\n\"1\",1,5,6\n\"2\",2,6,7\n",
       }) {
    expect_read({{"a.txt", text, "5-6 6-7"}});
  }
  expect_read({
      {"a", "from,to,weight\n3,a,b,2\n8,b,c,4\n", "a-b:2 b-c:4"},
      {"a", "from to weight\n3 5 6 0.5\n8 6 7 2\n", "5-6:0.5 6-7:2"},
      {"a", "from,to\n" + star_rows("{},{},{}\n"), show(read("a", star_rows("{1} {2}\n")))},
  });
}

TEST(EdgeColumns, KeepAFirstColumnOfSources) {
  expect_read({
      {"a", "source target\n1 2 0.5\n2 3 0.7\n", "1-2 2-3"},
      {"a", "source target\n1 2 50\n2 3 70\n", "1-2 2-3"},
      {"a", "from,to,\n1,5,6\n2,6,7\n", "1-5 2-6"},
      {"a", "\"from\",\"to\"\n\"a\",\"b\",1\n\"b\",\"c\",2\n", "a-b b-c"},
      {"a", "who whom\na b 1\na c 2\n", "a-b a-c", {.header = true}},
      {"a", "My network\n1 2 5\n2 3 6\n", "1-2 2-3"},
      {"a", "id,boss,team\na,b,x\nb,c,x\n", "a-b b-c"},
      {"a", "id,friend,year\n1,2,1999\n1,3,2001\n", "1-2 1-3"},
      {"a", "a b friend\nb c foe\n", "a-b b-c"},
      {"a.csv", "0,1\n1,2\n", "0-1 1-2"},
      {"a.csv", "0,1\n0,1\n1,2\n", "0-1 1-2", {.header = true}},
  });
  EXPECT_THAT(read("a.csv", "0,1\n5,6\n").note, HasSubstr("network.header = true"));
}

TEST(EdgeColumns, FollowTheKeys) {
  const FileOptions last_two{.source_column = "2", .target_column = "3"};
  const FileOptions named{.directed = true, .source_column = "Whom", .target_column = "who"};
  expect_read({
      {"a", "Mon,a,b\nMon,b,c\n", "a-b b-c", last_two},
      {"a", "from to\n1 5 6\n2 7 8\n", "5-6 7-8", last_two},
      {"a", "from to\n1 5 6\n2 7 8\n", "1-5 2-7", {.source_column = "1", .target_column = "2"}},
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

TEST(EdgeColumns, AreRefusedWhereInDoubt) {
  for (const std::string& text : std::vector<std::string>{
           "from to\n1 5 6\n2 7 8\n",
           star_rows("{},{},{}\n"),
           "0,0,1\n1,0,2\n2,0,3\n3,2,3\n",
           "Mon,a,b\nMon,b,c\n",
           "a\tlikes\tb\nb\tlikes\tc\n",
           "Ann Lee Bo Kim {}\nBo Kim Cy Poe {}\n",
           "Ann Lee Bo Kim {'weight': 1, 'x': 2}\nAnn Lee Cy Poe {'weight': 2, 'x': 2}\n",
           "Ann Lee Bo Kim\nAnn Lee Cy Poe\n",
           "Agent 1 Agent 2 0.5\nAgent 2 Agent 3 1.5\n",
           "New York Boston\nNew York Chicago\nBoston Chicago\n",
           "source target\nAnn Lee Bo Kim\nBo Kim Cy Poe\n",
           "Lee, Ann,Kim, Bo,{}\n",
       }) {
    expect_refused({{"a.txt", text, "network.source and network.target"}});
  }
  expect_refused({{"a.csv", "0,1,2\n5,6,0.5\n6,7,1.0\n", "network.header = false or true"}});
}

TEST(EdgeColumns, AreNotThoseOfAMatrix) {
  for (const char* text : {
           "0.5,0.5\n0.2,0.8\n",
           "0,5;0,5\n0,2;0,8\n",
           "2,1,3\n1,2,4\n3,4,2\n",
           "0,1,2\n0,1,0\n1,0,1\n0,1,0\n",
           "a,b,c\n0,3,0\n2,0,1\n0,4,0\n",
           "a,0,1,0\nb,1,0,1\nc,0,1,0\n",
           ",a,b\na,3,1\nb,2,5\n",
           "Trust\nname,a,b,c\na,7,2,3\nb,4,5,6\nc,1,8,9\n",
           ",a,b,c\na,,1,\nb,1,,1\nc,,1,\n",
           ",1,2,3\n1,5,2,3\n2,4,5,6\n3,1,8,9\n",
           "\"a\" \"b\" \"c\"\n\"a\" 7 2 3\n\"b\" 4 5 6\n\"c\" 1 8 9\n",
           "\"V1\" \"V2\" \"V3\"\n\"1\" NA 1 0\n\"2\" 1 NA 1\n\"3\" 0 1 NA\n",
           "9,4,7,2,5\n0,1,0,0,0\n1,0,3,0,0\n0,3,0,1,0\n0,0,1,0,1\n0,0,0,1,0\n",
           "0,1,0,1\n1,0,0,1\n",
       }) {
    for (const auto header : {std::optional<bool>(), std::optional(true)})
      expect_refused({{"a.csv", text, "looks like an adjacency matrix", {.header = header}}});
  }
  expect_read({
      {"a", "0 1\n1 0\n", "0-1"},
      {"a", "1 2\n2 3\n1 3\n", "1-2 1-3 2-3"},
      {"a", "1 2 3\n2 3 1\n3 1 2\n", "1-2 1-3 2-3"},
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

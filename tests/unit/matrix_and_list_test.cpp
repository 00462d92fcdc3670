// Adjacency matrices, adjacency lists and UCINET's DL.
#include "network_file.hpp"

namespace credence::file_tests {
namespace {

const FileOptions as_matrix{.format = "matrix", .reverse = false};

TEST(Matrices, AreReadWithOrWithoutNames) {
  for (const char* text : {
           "\"\",\"a\",\"b\",\"c\"\n\"a\",0,1,0\n\"b\",0,0,1\n\"c\",1,1,0\n",
           "\"a\" \"b\" \"c\"\n\"a\" NA 1 0\n\"b\" 0 NA 1\n\"c\" 1 1 NA\n",
           "Who tells whom\n\nname;a;b;c;\nc;1;1;-;\na;-;1;0;\nb;0;-;1;\n",
           ",c,a,b\na,,,1\nb,1,,\nc,,1,1\n",
           "a,b,c\n0,1,0\n0,0,1\n1,1,0\n",
           "a\tFALSE\tTRUE\tFALSE\nb\tFALSE\tFALSE\tTRUE\nc\tTRUE\tTRUE\tFALSE\n",
           ",V1,V2,V3\na,0,1,0\nb,0,0,1\nc,1,1,0\n",
           ",a,b,c\n0,0,1,0\n1,0,0,1\n2,1,1,0\n",
       }) {
    expect_read({{"a.csv", text, "c>a a>b c>b b>c", as_matrix}});
  }
  for (const char* text : {
           "0 1 0\n0 0 1\n1 1 0\n",
           "0.0e+00,1.0e+00,0.0e+00\n0,0,1\n1,1,0\n",
           ",1,2,3\n1,0,1,0\n2,0,0,1\n3,1,1,0\n",
           "\"\",\"X1\",\"X2\",\"X3\"\n\"1\",0,1,0\n\"2\",0,0,1\n\"3\",1,1,0\n",
       }) {
    expect_read({{"a.csv", text, "3>1 1>2 3>2 2>3", as_matrix}});
  }
  expect_read({
      {"a.csv", ",a,b,c\na,0,2,0\nb,2,0,3\nc,0,3,0\n", "a-b:2 b-c:3"},
      {"a", "# source target weight\na b 1\nb 2 3\n1 2 4\n", "1-2:4 2-b:3 a-b:1"},
      {"a.csv", ",Ann.Lee,Bo\nAnn Lee,0,1\nBo,1,0\n", "Ann Lee-Bo", as_matrix},
      {"a.csv", "0;0,5\n2;0\n", "2>1:0.5 1>2:2", {.format = "matrix", .reverse = true}},
      {"a.csv", "0,0,0\n1,0,0\n0,0,0\n", "1-2 3", {.format = "matrix", .directed = false}},
  });
}

TEST(Matrices, AreRefusedWithTheCause) {
  expect_refused({
      {"a.csv", "0,1\n0,0\n", "--set network.reverse=true", {.format = "matrix"}},
      {"a.csv", ",a,b\na,0,1\nb,0,0\n", "--set network.reverse=true"},
      {"a.csv", ",x,y\na,0,1\nb,1,0\n", "the rows are 'a', 'b' and the columns 'x', 'y'",
       as_matrix},
      {"a.csv", ",1,0\n0,,1\n1,1,\n", "--set network.header=false", as_matrix},
      {"a.csv", "0,1,0,1\n1,0,0,1\n", "must be square", as_matrix},
      {"a.csv", ",a,#N/A\na,0,1\n#N/A,1,0\n", "'#N/A' is a spreadsheet's error", as_matrix},
      {"a.csv", "0,1,0\n1,0\n0,1,0\n", "a.csv:2: the matrix must be square", as_matrix},
      {"a.csv", "0,1,0,0\n1,0,1,0\n0,1,0,1\n", "each agent needs one row and one column",
       as_matrix},
      {"a.csv", ",a,b,Total\na,0,1,1\nb,1,0,1\nTotal,1,1,2\n", "'Total' is no agent"},
      {"a.csv", ",a,b\na,0,-1\nb,-1,0\n", "a.csv:2: the weight '-1' is negative"},
  });
}

TEST(AdjacencyLists, GoFromEachRowsAgent) {
  const FileOptions arrows{.format = "adjacency", .directed = true};
  for (const char* text : {
           "id,friend1,friend2\n1,2,3\n2,1,\n3,,\n",
           ",id,age,Friend 1,Friend 2\n0,1,15,2,3.0\n1,2,16,1,\n2,3,15,NA,NA\n",
           "Wave 1\nfriend1;friend2;ID\n2;3;1\n1;;2\n;;3\n",
           "# made by NetworkX\n1 2 3\n2 1\n3\n",
           "3:\n2: 1\n1: 2 3\n",
       }) {
    expect_read({{"a.txt", text, "2>1 1>2 1>3", arrows}});
  }
  const std::string kinds = "name,friend1,foe1\nann,bo,cy\nbo,,ann\n";
  expect_read({
      {"a.adjlist", "a b c\nb c\nc\nd\n", "a-b a-c b-c d"},
      {"a.csv",
       kinds,
       "bo>ann ann>cy",
       {.format = "adjacency", .directed = true, .relation = "foe"}},
  });
  expect_refused({
      {"a.csv", kinds, "kinds of tie are 'friend', 'foe'", arrows},
      {"a.csv", "id,f1,f2\n1,2,0\n2,1,0\n", "a.csv:2: '0' has no row", arrows},
      {"a.csv", "id,friends\n1,\"2,3\"\n2,1\n", "a.csv:2: '2,3' has no row", arrows},
      {"a.csv", "0,2,1,2,0.5,0.5\n1,2,0,2,0.5,0.5\n", "'0.5' has no row", arrows},
      {"a.txt", "0 2 1 2\n1 1 0\n2 3 0 1 3\n3 0\n", "a count of its neighbours", arrows},
      {"a.csv", "id,f1\n1,2\n2,nobody\n", "a.csv:3: 'nobody' has no row", arrows},
      {"a.csv", "id,f1\n1,#REF!\n", "a.csv:2: '#REF!' is a spreadsheet's error", arrows},
      {"a.csv", "id,f1\n1,2\nTotal,2\n", "a.csv:3: 'Total' is no agent", arrows},
      {"a.csv", "Pupil,Best\nann,bo\n", "--set network.header=true", arrows},
  });
}

TEST(Ucinet, IsReadInEachLayout) {
  for (const char* text : {
           ("DL\nN=3\nFORMAT = FULLMATRIX DIAGONAL PRESENT\nROW LABELS:\na\nb\nc\n"
            "COLUMN LABELS:\na\nb\nc\nDATA:\n0 2 0\n2 0 3\n0 3 0\n"),
           "dl n = 3, labels embedded data:\n a b c\na 0 2 0\nb 2 0 3\nc 0 3 0\n",
           "dl n 3 format=lowerhalf diagonal=absent labels: a,b,\"c\" data: 2 0 3",
           "dl n=3 format=uh labels:\na b c\ndata:\n0 2 0\n0 3\n0\n",
           "dl n=3 format=edgelist1\nlabels embedded:\ndata:\na b 2\nB A 2\nb c 3\nc b 3\n",
       }) {
    expect_read({{"a.dl", text, "a-b:2 b-c:3"}});
  }
  const std::string two = "dl n=2 nm=2 level labels: likes hates data:\n0 1 0 0\n0 0 1 0\n";
  expect_read({
      {"a.dl", "dl n=4 format=nodelist1 data:\n1 2 3\n3\n", "1>2 1>3 4"},
      {"a.dl", "dl nr=1 nc=2 row labels: a col labels: x y data: 1 1", "a-x a-y"},
      {"a.dl", "dl nr=2 nc=2 format=edgelist2 data:\n1 1\n2 1\n", "1-3 2-3 4"},
      {"a.dl", "dl n=3 format=el1 labels embedded data:\na b\n", "a>b unnamed1"},
      {"a.dl", "dl n=2 nm=2 format=el1 data:\n1 2\n!\n2 1\n", "2>1", {.relation = "2"}},
      {"a.dl", two, "2>1", {.relation = "hates"}},
  });
  expect_refused({
      {"a.dl", two, "kinds of tie are 'likes', 'hates'"},
      {"a.dat", "DL N=2\nDATA:\n0 1\n1 0\n", "this looks like ucinet"},
      {"a.dl", "dl n=2 data:\n0 1\n1", "a.dl:3: the file is cut off"},
      {"a.dl", "dl n=2 data:\n0 1\n1 0 1", "more data than"},
      {"a.dl", "dl n=2 format=el1 data:\n1 3\n", "a.dl:2: expected one of 2 agents"},
      {"a.dl", "dl n=2000000000 data:\n", "declares more agents"},
  });
}

}  // namespace
}  // namespace credence::file_tests

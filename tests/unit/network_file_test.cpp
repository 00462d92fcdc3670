// Network files: what each way of writing one must be read as.
#include "network_file.hpp"

namespace credence::file_tests {
namespace {

TEST(EdgeList, ReadsIdsAsNames) {
  expect_read({
      {"a", "10 9\n9 -3\n", "-3-9 9-10"},
      {"a", "9223372036854775807 5\n5 -9223372036854775808",
       "-9223372036854775808-5 5-9223372036854775807"},
      {"a", "100000000000000000000 9\n9 10\n", "9-10 9-100000000000000000000"},
      {"a", "007 7\n7 10\n", "007-7 7-10"},
      {"a", "10 9\n9 x\n", "10-9 9-x"},
      {"a", "1.0 2\n2.0 3.000000000000000000e+00\n", "1-2 2-3"},
      {"a", "from to\n1.1 1.10\n", "1.1-1.10"},
      {"a", "#cats #dogs\n# a comment\n#dogs C#\n", "#cats-#dogs #dogs-C#"},
      {"a", "#comment here\n1 2 # why\n#3 4\n", "1-2"},
      {"a", "(0, 0) (0, 1) {}\n(0, 0) (1, 0) {}\n", "(0, 0)-(0, 1) (0, 0)-(1, 0)"},
      {"a", "Doe,J Roe,A\nRoe,A Poe,E\n", "Doe,J-Roe,A Poe,E-Roe,A"},
      {"a", "#Directed graph\na b\n", "a>b"},
      {"a", "from,to\n#1,2\n2,3\n", "#1-2 2-3"},
      {"a", "a,1 b\nb c\n", "a,1-b b-c"},
      {"a", "Doe, J\tZoë\nZoë\tNew York\n", "Doe, J-Zoë New York-Zoë"},
      {"a.csv", "\"a,\"\"x\"\"\",\"b\nc\"\n", "a,\"x\"-b\nc"},
      {"a.csv", "from,to\na,\"b;c\nd;e\"\n", "a-b;c\nd;e"},
      {"a", "% bip unweighted\n% 2 1 2\n1 1\n1 2 \n", "L1-R1 L1-R2 side=left/right/right"},
  });
}

TEST(EdgeList, ReadsTablesAsTheyAreSaved) {
  for (const char* text : {
           "source,target,weight\na,b,0.5\nb,c,2\n",
           "\xEF\xBB\xBFSource;Target;WEIGHT\ra;b;0,5\r;;\rb;c;2",
           "Who talks to whom, 2020\n\nweight,to,from\r\n.5, b, a\r\n2, c, b\r\n",
           ",source,target,weight\n0,a,b,0.5\n1,b,c,2\n",
           "\"from\" \"to\" \"weight\"\n\"1\" \"a\" \"b\" 0.5\n\"2\" \"b\" \"c\" 2\n",
           "sep=;\nfriend;foe;weight\na;b;0,5\nb;c;2\n",
           "# source target weight\na b 0,5\nb c 2\n",
           "source|target|weight\na|b|0.25\nsource|target|weight\nb|a|0.25\nb|c|2\na|c|0\n",
           "a b {'weight': np.float64(0.5), 'x': [1, 2]}\nb c {'x': \"it's, ok\", 'weight': 2}\n",
       }) {
    expect_read({{"a.txt", text, "a-b:0.5 b-c:2"}});
  }
  expect_read({
      {"a",
       std::string("\xFF\xFE"
                   "1\0 \0"
                   "2\0",
                   8),
       "1-2"},
      {"a", "1\t2\n2 3\n3\t4\n4\t5\n", "1-2 2-3 3-4 4-5"},
      {"a", "1 2 {}\n2 3 {'weight': 4}\n", "1-2:1 2-3:4"},
      {"a", "i j\n1 2\n", "1-2"},
      {"a", "n1 n2\nn2 n3\n", "n1-n2 n2-n3"},
      {"a", "owner,pet\nx,y\n", "x-y", {.header = true}},
      {"a", "from to\nto be\n", "be-to from-to", {.header = false}},
  });
}

TEST(EdgeList, FollowsTheRulesOfDirectionWeightsAndLoops) {
  const std::string matrix = "from to weight\n1 1 0.5\n1 2 0.5\n2 1 0.25\n2 2 0.75\n";
  expect_read({
      {"a", "# Directed graph\n2 1\n", "2>1"},
      {"a", "# Directed graph\n2 1\n", "1>2", {.reverse = true}},
      {"a", "# Directed graph\n2 1\n1 2\n", "1-2", {.directed = false}},
      {"a", "2 1\n", "2>1", {.directed = true}},
      {"a", "Source,Target,Type\n1,2,Directed\n2,3,Undirected\n", "1>2 3>2 2>3"},
      {"a", "% asym posweighted\n1 2 3 1999\n2 1 1e-8 2000\n", "2>1:1e-08 1>2:3"},
      {"a", "1 2 7\n2 3 -8\n", "1-2 2-3"},
      {"a", "2 1\n", "1>2", {.reverse = true}},
      {"a", "1 2 7\n2 3 8\n2 1 2\n", "1-2:9 2-3:8", {.weight_column = "3"}},
      {"a", "from,to,weight,Calls\n1,2,1,5\n2,3,2,6\n", "1-2:5 2-3:6", {.weight_column = "calls"}},
      {"a", "from,to,weight\n1,2,-1\n2,3,2\n", "1-2 2-3", {.use_weights = false}},
      {"a", "from,to,weight\n1,2,3\n2,3,3\n3,3,1\n4,5,0\n", "1-2 2-3 4 5"},
      {"a", "from,to,weight\n1,2,3\n2,2,3\n", "1-2 2-2", {.keep_loops = true}},
      {"a", "from,to,weight\n1,2,3\n2,2,1\n", "1-2:3 2-2:1", {.keep_loops = true}},
      {"a",
       matrix,
       "1>1:0.5 2>1:0.5 2>2:0.75 1>2:0.25",
       {.directed = true, .reverse = true, .keep_loops = true}},
      {"a", "x y\n10 9\n9 8\n", "8-9 9-10", {.largest_component = true, .header = false}},
  });
  EXPECT_THAT(refusal([&] { read("a", matrix, {.directed = true, .keep_loops = true}); }),
              HasSubstr("network.reverse = true"));
  EXPECT_EQ(read("a", "src dst time\n1 2 5\n2 1 6\n3 3 7\n").note,
            "a: 3 agents and 1 edge, undirected (assumed), unweighted; 1 loop dropped; 1 repeated "
            "edge counted once; not used: 'time'");
}

TEST(EdgeList, DoesNotTakeAMatrixOfTrustForUndirected) {
  const std::string shares = "from,to,weight\na,a,0.5\na,b,0.5\nb,a,0.25\nb,b,0.75\n";
  const std::string asks = "Set network.directed = true";
  expect_refused({
      {"a", shares, asks},
      {"a", shares, asks, {.keep_loops = true}},
      {"a", shares, asks, {.reverse = false, .keep_loops = true}},
      {"a", "from,to,weight\na,a,5\na,b,2\nb,a,2\n", asks, {.keep_loops = true}},
      {"a", "from,to,weight\na,a,0.5\na,b,0.5\nb,b,1\n", asks, {.keep_loops = true}},
  });
  expect_read({
      {"a", shares, "a>a:0.5 b>a:0.5 b>b:0.75 a>b:0.25", {.reverse = true, .keep_loops = true}},
      {"a", shares, "a-b", {.directed = false}},
      {"a", "from,to,weight\na,b,1\nb,a,1\n", "a-b"},
      {"a", "from,to,weight\na,b,1\nb,c,1\n", "a-b b-c", {.keep_loops = true}},
  });
}

TEST(EdgeList, SettlesTheDecimalMarkByAllRows) {
  expect_read({
      {"a", "from;to;weight\n1;2;1,250\n2;3;2\n", "1-2:1.25 2-3:2"},
      {"a", "from;to;weight\n1;2;1.250\n2;3;0.5\n", "1-2:1.25 2-3:0.5"},
      {"a", "from,to,weight\n1,2,1.250\n2,3,2\n", "1-2:1.25 2-3:2"},
  });
  expect_refused({
      {"a", "from;to;weight\n1;2;1.250\n2;3;2\n",
       "a:2: the weight must be a plain number, not '1.250'"},
      {"a", "from to weight\n1 2 1.250\n2 3 0,5\n", "write it as 1250 or as 1.2500"},
  });
}

TEST(EdgeList, FollowsKonect) {
  expect_read({
      {"out.a", "% sym unweighted\n% 2 5 5\n1 2\n2 3\n", "1-2 2-3 4 5"},
      {"out.a", "% sym unweighted\n% 1 2 2\n0 1\n", "0-1"},
      {"out.a", "% bip unweighted\n% 1 2 1\n2 1\n", "L2-R1 L1 side=left/left/right"},
      {"out.a", "% sym positive\n1 2 3\n2 3\n3 4 2\n", "1-2:3 2-3:1 3-4:2"},
      {"out.a", "% sym dynamic\n3 1 -1 13\n1 2 +1 10\n2 3 +1 11\n1 3 +1 12\n", "1-2 2-3"},
      {"out.a", "% asym dynamic\n1 2 -1 5\n1 2 1 6\n2 1 1 5\n2 1 -1 6\n", "1>2"},
  });
  expect_refused({{"out.a", "% sym unweighted\n% 1 2000000000 1\n1 2\n", "declares more agents"}});
}

TEST(EdgeList, AsksAboutNamesThatLookAlike) {
  const std::string text = "Ann Bo\nBo ann.\nCy Ann\n";
  expect_refused({{"a", text, "'Ann' and 'ann.' look alike"},
                  {"a", "Zo\u00EB Zoe\u0308\n", "--set network.spelling=loose"}});
  expect_read({
      {"a", text, "Ann-Bo Ann-Cy", {.spelling = "loose"}},
      {"a", text, "Ann-Bo Ann-Cy Bo-ann.", {.spelling = "exact"}},
  });
}

TEST(Formats, ReadWhatTheirSpecificationsAllow) {
  expect_read({
      {"a.graphml",
       R"(<g:graphml xmlns:g="x"><g:key id="w" for="edge" attr.name="Weight"><g:default>2</g:default></g:key>
         <g:key id="k" for="node" attr.name="age"><g:default>1</g:default></g:key>
         <g:graph edgedefault="undirected"><g:edge source="b" target="a&amp;"/><g:node id="b"><g:data key="k">5</g:data>
         <g:graph edgedefault="directed"><g:node id="c"/><g:edge source="c" target="b"><g:data key="w">3</g:data></g:edge></g:graph>
         </g:node><g:node id="a&amp;"/></g:graph></g:graphml>)",
       "b>a&:2 a&>b:2 c>b:3 age=1/5/1"},
      {"a.gexf",
       R"(<gexf><graph defaultedgetype="directed"><attributes class="node"><attribute id="0" title="age">
         <default>1</default></attribute></attributes><nodes><node id="1.0" label="B"><attvalues><attvalue for="0" value="5"/>
         </attvalues></node><node id="0.0" label="A"/></nodes><edges><edge source="0.0" target="1.0"/>
         <edge source="1.0" target="0.0" weight="2"/></edges></graph></gexf>)",
       "1>0:2 0>1:1 age=1/5 label=A/B"},
      {"a.gml",
       "Creator \"x\" graph\n[ node [ id 1 label \"Z&ouml;&#235;\" graphics [ x 1 ] ] # c\n node [ "
       "id 0 label \"\xE9\" ]"
       " edge [ value 9 target 0 source 1 ] directed 1 ]",
       "Zöë>é"},
      {"a.gml", "graph [ node [ id 1 label \"x\" ] node [ id 2 label \"x\" ] ]", "1 2 label=x/x"},
      {"a.gml", "graph [ node [ id 1 label \"x\" ] ]", "1 label=x", {.name_attribute = "id"}},
      {"a.net",
       "*vertices 4\n*Arcs :1 \"likes\"\n1 2 2 c Blue\n*Arcs\n*Edgeslist\n2 3\n*Arcs\n1 2\n",
       "1>2:3 3>2:1 2>3:1 4",
       {.relation = "all"}},
      {"a.paj",
       "*Network n\r*Vertices 2\r1 \"b c\"\r2 a\r*Matrix\r0 1\r0 0\r*Partition team.clu\r*Vertices "
       "2\r7\r8\r",
       "b c>a team=8/7"},
      {"a.net", "*Vertices 3 1\n*Matrix\n2 3\n", "1-2:2 1-3:3"},
      {"a.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n% c\n3 3 1\n2 1\n", "1-2 3"},
      {"a.mtx",
       "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n",
       "2>1 1>2",
       {.directed = true}},
      {"a.mtx", "%%MatrixMarket matrix array real general\n2 2\n0\n.5\n2\n0\n", "2>1:0.5 1>2:2"},
      {"a.mtx", "%%MatrixMarket matrix array integer symmetric\n3 3\n0\n4\n0\n0\n5\n0\n",
       "1-2:4 2-3:5"},
      {"a.graph", "% c\n4 2\n3\n\n1 4\n3\n\n", "1-3 3-4 2"},
      {"a.graph", "3 2 011\n9 2 5\n8 1 5 3 6\n7 2 6\n", "1-2:5 2-3:6 weight=9/8/7"},
      {"a.dot",
       R"(/* c */ digraph G { rankdir=LR; edge [weight=2] a:n -> {"b" + "c" d} -> e [weight=1e-3]
         subgraph s { node [age=4] f } a -> f; // c
         })",
       "a>bc:0.001 a>d:0.001 bc>e:0.001 d>e:0.001 a>f:2 age=////4"},
      {"a.gv", "strict graph { 1--2 [weight=3]; 2--1 [weight=4]; 2--3 }", "1-2:4 2-3:1"},
      {"a.g6", ">>graph6<<A_\nDQc\n", "0-2 0-4 1-3 3-4", {.index = 1}},
      {"a.g6", ":Fa@x^\n", "0-1 0-2 1-2 5-6 3 4"},
      {"a.g6", "&DI?AO?\n", "3>1 0>2 0>4 3>4"},
  });
}

TEST(Formats, ReadWhatTheirOwnToolsWrite) {
  const std::string nodes = "node [ id 1 ] node [ id 2 ] node [ id 3 ] ";
  const std::string relations =
      "*Vertices 3\n*Matrix :1 \"likes\"\n0 1 0\n0 0 1\n0 0 0\n*Arcs :2 \"dislikes\"\n1 3\n1: 3 "
      "2\n";
  expect_read({
      {"a.gml", "graph [ " + nodes + "edge [ source 1 target 2 directed 1 ] ]", "1>2 3"},
      {"a.gml",
       "graph [ " + nodes +
           "edge [ source 1 target 2 directed 0 ] edge [ source 2 target 3 ] directed 1 ]",
       "2>1 1>2 2>3"},
      {"a.dot", "digraph { subgraph s { a b } c -> subgraph s { } }", "c>a c>b"},
      {"a.dot",
       "digraph { subgraph s { subgraph t { a } } subgraph t {} -> c; subgraph s {} -> d }",
       "a>d c"},
      {"a.dot", "graph { subgraph s { edge [weight=3] } c -- d subgraph s { a -- b } }",
       "a-b:3 c-d:1"},
      {"a.dot",
       "graph { a -- b [key=x, weight=2]; b -- a [key=x, weight=3]; a -- b [key=y]; b -- c }",
       "a-b:4 b-c:1"},
      {"a.dot", "graph { edge [weight=4] a -- b [weight=\"\"]; b -- c }", "a-b:1 b-c:4"},
      {"a.mtx", "%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n", "1-2 2-3"},
      {"a.net", relations, "1>2 3>2 2>3", {.relation = "Likes"}},
      {"a.net", relations, "1>3 2", {.relation = "2"}},
  });
  expect_refused({
      {"a.net", relations, "kinds of tie are 'likes', 'dislikes'"},
      {"a.net", relations, "kinds of tie are", {.relation = "loves"}},
      {"a.net", "*Vertices 2\n*Matrix\n0 1\n0 0\n*Matrix\n0 0\n1 0\n", "kinds of tie are '1', '2'"},
  });
}

TEST(Formats, MakeTwoArrowsOfAnUndirectedEdge) {
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
           {"a", "# Undirected graph\n1 2\n"},
           {"a", "% sym unweighted\n1 2\n"},
           {"a", "Source,Target,Type\n1,2,Undirected\n"},
           {"a.graphml",
            "<graphml><graph edgedefault='undirected'><node id='1'/><node id='2'/><edge source='1' "
            "target='2'/></graph></graphml>"},
           {"a.gexf",
            "<gexf><graph><nodes><node id='1'/><node id='2'/></nodes><edges><edge source='1' "
            "target='2'/></edges></graph></gexf>"},
           {"a.gml", "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] ]"},
           {"a.net", "*Vertices 2\n*Edges\n1 2\n"},
           {"a.graph", "2 1\n2\n1\n"},
           {"a.dot", "graph { 1 -- 2 }"},
       }) {
    expect_read(
        {{name, text, "2>1 1>2", {.directed = true}}, {name, text, "1-2", {.reverse = true}}});
  }
}

TEST(Formats, TakeNamesFromIgraph) {
  const auto graphml = [](const char* first, const char* second) {
    return fmt::format(R"(<graphml><key id="v_name" for="node" attr.name="name"/><graph>
        <node id="{}"><data key="v_name">Bo</data></node>
        <node id="{}"><data key="v_name">Ann</data></node></graph></graphml>)",
                       first, second);
  };
  expect_read({
      {"a.graphml", graphml("n0", "n1"), "Ann Bo"},
      {"a.graphml", graphml("n0", "n1"), "n0 n1 name=Bo/Ann", {.name_attribute = "id"}},
      {"a.graphml", graphml("x", "y"), "x y name=Bo/Ann"},
      {"a.gml", R"(graph [ node [ id 0 name "Bo" ] node [ id 1 name "Ann" ] ])", "Ann Bo"},
      {"a.gml", R"(graph [ node [ id 0 label "x" name "Bo" ] ])", "x name=Bo"},
      {"a.dot", "graph { 0 [name=Bo]; 1 [name=Ann]; 1 -- 0 }", "Ann-Bo"},
  });
}

TEST(Formats, RefuseDamageWithItsLine) {
  const std::string banner = "%%MatrixMarket matrix coordinate pattern general\n";
  expect_refused({
      {"a", "1 2\r\n2 3\r4", "a:3: an edge needs a source and a target"},
      {"a", "1 2\n2 3\n3 4 5 6\n", "a:3: this line has 4 cells"},
      {"a", "from,to,weight\n1,2,1\n2,3,-1\n", "a:3: the weight '-1' is negative"},
      {"a", "from,to,weight\n1,2,1\n2,3,\"1,234\"\n", "a:3: the weight must be a plain number"},
      {"a", "from,to,weight\n1,2,1\n2,3,\n", "a:3: the weight is missing"},
      {"a", "from,to,calls\n1,2,1\n", "have only 'calls'", {.weight_column = "cals"}},
      {"a.csv", "from,to\na,b\n\"c,d\n", "a.csv:3: a quote is not closed"},
      {"a", "a b\nb \xE9\n", "a:2: this is not UTF-8"},
      {"a", "# Nodes: 3 Edges: 2\n1 2\n", "a:1: this line promises 2 edges"},
      {"a.csv", "0,1,0\n1,0,1\n0,1,0\n", "--set network.format=matrix"},
      {"a.csv", ",2\n2,3\n", "a.csv:1: an edge needs a source"},
      {"a.csv", "1,2\n#N/A,3\n", "a.csv:2: '#N/A' is a spreadsheet's error"},
      {"a", "from,to,weight\n1,2,1,5\n2,3,2,5\n", "a:2: the rows have one cell more"},
      {"a", "1 2 7 0.5\n2 3 8 0.5\n3 4 9\n", "a:3: this line has 3 cells"},
      {"a.tgf", "1 a\n2 b\n#\n1 2\n", ".tgf files cannot be read"},
      {"a.sif", "a pp b\n", ".sif files cannot be read"},
      {"a.lgl", "# a\nb 2\n", ".lgl files cannot be read"},
      {"a", "# nothing\n", "without any agents"},
      {"a", std::string("PK\3\4\0", 5), "a:1: this is not a text file"},
      {"a.txt", "graph [\n node [ id 1 ]\n]\n", "a.txt:1: this looks like gml"},
      {"a.txt", banner + "2 2 1\n1 2\n", "a.txt:1: this looks like matrix-market"},
      {"a.gml", "1 2\n", "a.gml:1: expected a GML key"},
      {"a.gml", "graph [\nnode [ id 1 ]\n", "a.gml:3: the file is cut off"},
      {"a.gml", "graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]",
       "a.gml:2: this edge names '2'"},
      {"a.graphml", "<graphml><graph>\n<node id='a'/>\n<node id='a'/></graph></graphml>",
       "a.graphml:3: the node 'a' is declared twice"},
      {"a.gexf", "<gexf><graph>\n<nodes>", "a.gexf:2: the XML is cut off"},
      {"a.mtx", banner + "2 2 9999999999999\n1 2\n", "a.mtx:3: the file is cut off after 1 of"},
      {"a.mtx", banner + "2 2 1\n1 3\n", "a.mtx:3: expected an agent's number from 1 to 2"},
      {"a.mtx", banner + "2000000000 2000000000 1\n1 2\n", "a.mtx:2: this declares more agents"},
      {"a.net", "*Vertices 2000000000\n*Edges\n", "a.net:1: this declares more agents"},
      {"a.net", "*Vertices 2\n1 a\n", "a.net:3: the file is cut off"},
      {"a.graph", "500000 0\n", "a.graph:1: this line promises more agents"},
      {"a.graph", "3 1\n2\n3\n\n", "a.graph:3: the neighbours of agent 2"},
      {"a.dot", "graph {\n a -> b }", "a.dot:2: a graph has edges written --"},
      {"a.dot", "graph " + std::string(1000, '{'), "nested over 100 deep"},
      {"a.g6", "A_\nDQ\n", "a.g6:2: the line is cut off"},
      {"a.g6", "A_\n", "network.index is 1", {.index = 1}},
  });
}

}  // namespace
}  // namespace credence::file_tests

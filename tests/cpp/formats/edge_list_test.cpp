// SPDX-License-Identifier: BSD-3-Clause
#include "reading.hpp"

namespace clsweep {
namespace {

std::string note_on(std::string_view content) {
  testing::internal::CaptureStderr();
  matrix_of(content);
  return testing::internal::GetCapturedStderr();
}

TEST(EdgeList, KeepsIdsAsIndicesAndSumsRepeats) {
  EXPECT_EQ(matrix_of("# Directed graph\n# Nodes: 2 Edges: 3\n3\t1\n\n# late\n1\t3\n3\t1\n"),
            (Csr{4, 4, {0, 0, 1, 1, 2}, {3, 1}, {1, 2}}));
  EXPECT_EQ(matrix_of("# Nodes: 3 Edges: 1\n0 1\n").rows, 3);
  EXPECT_EQ(matrix_of("# Nodes: 2 Edges: 0\n"), (Csr{2, 2, {0, 0, 0}, {}, {}}));
}

TEST(EdgeList, GivesAnUndirectedEdgeBothWaysOnce) {
  const Csr expected{3, 3, {0, 2, 3, 5}, {1, 2, 0, 0, 2}, {1, 1, 1, 1, 1}};
  EXPECT_EQ(matrix_of("# Undirected graph: a.txt\n0 1\n2 0\n2 2\n"), expected);
  EXPECT_EQ(matrix_of("# Undirected graph: a.txt\n0 1\n1 0\n2 0\n2 2\n"), expected);
  EXPECT_EQ(matrix_of("# Directed graph (each unordered pair is saved once)\n0 1\n").nnz(), 1);
}

TEST(EdgeList, TellsWeightsFromTimes) {
  for (const auto* weighted :
       {"0 1 -2\n1 0 .5\n", "0,1,-2,1407470400\n1,0,.5,1407470401\n", "0;1;-2\n1;0;.5\n",
        "\"from\",\"to\",\"weight\"\n\"0\",\"1\",-2\n1, 0, .5\n"}) {
    EXPECT_EQ(matrix_of(weighted).values, (std::vector{-2, 0.5})) << weighted;
  }
  for (const auto* timed : {"0 1 1082040961\n1 0 1082155839\n", "# SRC DST UNIXTS\n0 1 5\n1 0 6\n",
                            "source,target,date\n0,1,2004-04-15\n1,0,2004-04-16\n"}) {
    EXPECT_EQ(matrix_of(timed).values, (std::vector<double>{1, 1})) << timed;
  }
  EXPECT_EQ(matrix_of("# From To Weight\n0 1 1082040961\n").values.at(0), 1082040961);
}

TEST(EdgeList, FindsColumnsByTheirNames) {
  for (const auto* content :
       {",source,target,w\n5,0,1,7\n", "weight,target,source\n7,1,0\n", "col,row,value\n1,0,7\n",
        "id,u,v,weight\n5,0,1,7\n", "j,i,v\n1,0,7\n", "id,src,dst,label,weight\n9,0,1,a,7\n",
        "# ToNodeId FromNodeId Sign\n1 0 7\n", "# Format: source target\n0 1 7\n"}) {
    EXPECT_EQ(matrix_of(content), (Csr{2, 2, {0, 1, 1}, {1}, {7}})) << content;
  }
}

TEST(EdgeList, NotesWhatItAssumesOrLeavesOut) {
  EXPECT_EQ(note_on("# Directed graph\n# Nodes: 2 Edges: 1\n0 1\n"), "");
  for (const auto& [content, note] : {std::pair("0 1\n", "so the edges are directed"),
                                      {"0 1 1082040961\n", "column 3 holds times"},
                                      {"0 1 2 3\n", "column 4 is left out"},
                                      {"# Nodes: 2 Edges: 1\n0 1\n1 0\n", "states only 1 edges"}}) {
    EXPECT_NE(note_on(content).find(note), std::string::npos) << content;
  }
}

TEST(EdgeList, IsNotMadeOfAFileWithASizeLine) {
  for (const auto* content : {"2 2 2\n1 1 5\n2 2 6\n", "3 3 9\n1 1 5\n", "3 3 2\n1 2\n3 1\n",
                              "3 2\n0 1\n1 2\n", "3 1\n0 1 .5\n", "2 1\n7\n8\n"}) {
    EXPECT_NE(refusal_of([&] { matrix_of(content); }).find("looks like a size line"),
              std::string::npos)
        << content;
  }
  EXPECT_EQ(matrix_of("# Directed graph\n2 2 2\n1 1 5\n2 2 6\n").values, (std::vector{5., 8.}));
}

TEST(EdgeList, RefusesAFaultByItsLine) {
  expect_refusals({
      {"# a\n\n0 1\n1 -2\n", "m:4: found '-2', expected a node id from 0"},
      {"1 0 0\n0 1 0\n0 0 1\n", "m: found a square table of numbers"},
      {"from,to\n0,1\n1,x\n", "m:3: found 'x', expected a node id"},
      {"0 1\n0 2\n1 2 3\n", "m:3: found '3', expected the end of the line after 2 columns"},
      {"from,to,weight\n0,1,\n", "m:2: found the end of the line, expected a value"},
      {"# Directed graph\n0\n1\n", "m:2: found the end of the line, expected a node id"},
      {"0 1 1,5\n", "m:1: found '1,5', expected a value with a decimal point"},
      {"0 116374117927631468606\n",
       "m:1: found '116374117927631468606', expected a node id from 0 "
       "to 2147483646, the limit of 32-bit indices"},
      {"# Nodes: 3 Edges: 2\n0 1\n", "m: found the end of the file after 1 edges, expected the 2"},
      {"# Nodes: 3 Edges: 3000000000\n0 1\n", "m: found a matrix of 3000000000 entries"},
      {"# Nodes: 3000000000\n0 1\n", "m: found 3000000000 nodes"},
      {"# Undirected\n0 1 2\n1 0 3\n", "m: found the weight 2 from node 0 to 1 and 3 back"},
  });
}

}  // namespace
}  // namespace clsweep

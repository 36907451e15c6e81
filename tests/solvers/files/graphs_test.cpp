#include "tests/solvers/files/samples.hpp"

namespace heptad::samples {
namespace {

TEST(Metis, EveryFmtCodeGivesTheSameEdges) {
  for (const char* text : {"2 1\n2\n1\n", "2 1 0\n2\n1\n", "2 1 10\n7 2\n7 1\n", "2 1 100\n7 2\n7 1\n",
                           "2 1 110 2\n7 8 9 2\n7 8 9 1\n"}) {
    EXPECT_EQ(dense_as("g.graph", text), (Dense{{0, 1}, {1, 0}})) << text;
    EXPECT_TRUE(read_as("g.graph", text).is_pattern) << text;
  }
  for (const char* text : {"2 1 1\n2 5\n1 5\n", "2 1 011\n7 2 5\n7 1 5\n", "2 1 101\n7 2 5\n7 1 5\n",
                           "2 1 111 2\n7 8 9 2 5\n7 8 9 1 5\n"}) {
    EXPECT_EQ(dense_as("g.graph", text), (Dense{{0, 5}, {5, 0}})) << text;
    EXPECT_FALSE(read_as("g.graph", text).is_pattern) << text;
  }
}

TEST(Metis, ABlankLineIsAVertexAndACommentIsNot) {
  for (const std::string end : {"", "\n", "\n\n\n"}) {
    EXPECT_EQ(dense_as("g.graph", "4 1\n3\n\n% third\n1\n" + end),
              (Dense{{0, 0, 1, 0}, {0, 0, 0, 0}, {1, 0, 0, 0}, {0, 0, 0, 0}}));
  }
}

TEST(Metis, ALoopIsListedOnce) { EXPECT_EQ(dense_as("g.graph", "2 2\n1 2\n1\n"), (Dense{{1, 1}, {1, 0}})); }

TEST(Metis, RefusesWhatContradictsTheHeader) {
  expect_refusals("g.graph", {{"2000000000 1000000000\n2\n1\n", ":3: the file ends after 2 vertices"},
                              {"2 1\n2\n1\n1\n", ":4: found too many vertices"},
                              {"2 2\n2\n1\n", ":1: the vertices list 2 ends of edges; the header's 2"},
                              {"3 1\n2 3\n1\n1\n", ":3: found too many edges"},
                              {"2 1\n0\n1\n", ":2: found '0'; expected a neighbour"},
                              {"2 1 1\n2\n1 5\n", ":2: found nothing; expected the weight"},
                              {"2 1 2\n", ":1: found '2'; expected a METIS fmt code"},
                              {"2 1 1 2\n", ":1: found ncon 2 with fmt 001"},
                              {"3 1\n\n3\n1\n", ":3: vertex 2 lists 3, but 3 does not list 2"}});
}

TEST(Dimacs, ArcsAreDirectedAndEdgesAreNot) {
  EXPECT_EQ(dense_as("g", "p sp 2 2\na 1 2 3\nc again\na 1 2 4\n"), (Dense{{0, 7}, {0, 0}}));
  EXPECT_EQ(dense_as("g", "p col 2 1\ne 1 2\n"), (Dense{{0, 1}, {1, 0}}));
  EXPECT_EQ(dense_as("g", "p edge 2 2\ne 1 2\ne 2 1\n"), (Dense{{0, 2}, {2, 0}}));
}

TEST(Dimacs, LetterCaseChangesNothing) {
  EXPECT_EQ(dense_as("g.txt", "C A PATH\nP EDGE 3 2\nN 1 7\nE 1 2 4\nE 2 3 5\n"), path_graph);
}

TEST(Dimacs, RefusesWhatContradictsTheProblemLine) {
  expect_refusals("g.gr", {{"a 1 2 3\n", ":1: found 'a 1 2 3'; expected a DIMACS problem line"},
                           {"p max 2 1\n", ":1: found 'p max 2 1'"},
                           {"p sp 2 2000000000\na 1 2 3\n", ":2: the file ends after 1 edges"},
                           {"p sp 2 0\na 1 2 3\n", ":2: found too many edges"},
                           {"p sp 2 1\ne 1 2\n", ":2: found 'e'; expected 'a'"},
                           {"p sp 2 1\na 1 3 1\n", ":2: found '3'; expected a vertex"},
                           {"p sp 2 2\na 1 2 3\na 2 1\n", ":3: found nothing; expected a weight"},
                           {"p edge 2000000000 0\n", ":1: found 2000000000 rows"}});
}

TEST(EdgeList, KeepsIdsAndDirectionsAndSumsRepeats) {
  const MatrixFile file = read_as("g", "% gaps\n2 0\n2 0\n");
  EXPECT_TRUE(file.is_pattern);
  EXPECT_EQ(dense(file.matrix), (Dense{{0, 0, 0}, {0, 0, 0}, {2, 0, 0}}));
}

TEST(EdgeList, TakesTablesAsSpreadsheetsSaveThem) {
  for (const char* text :
       {"0, 1, 2.5\n", "sep=;\nu;v;w\n0;1;2.5\n", "0;1;2.5\n", "from node,to node,km\n0,1,2.5,\n,,,\n",
        "\"p\",\"q\",\"w\"\n\"0\",\"1\",\"2.5\"\n", "p\tq\tw\n0.0e+00\t1.0e+00\t2.5\n"}) {
    EXPECT_EQ(dense_as("g.csv", text), (Dense{{0, 2.5}, {0, 0}})) << text;
  }
}

TEST(EdgeList, RefusesWhatItWouldHaveToGuess) {
  expect_refusals("g.txt",
                  {{"# nothing\n", ":1: found no data"},
                   {"source,target\n", ":1: found one line of words"},
                   {"0 1 2,5\n", ":1: found '2,5', with a decimal comma"},
                   {"0;1;2,5\n", ":1: found '2,5', with a decimal comma"},
                   {"0,1,2,5\n", ":1: found '0,1,2,5'; expected two vertices and at most a weight"},
                   {"0 1\n1 2 3\n", ":2: found '1 2 3'; expected two vertices and no weight"},
                   {"0 1 3\n1 2\n", ":2: found nothing; expected a weight"},
                   {"Roads\nu,v\n0,1\n", ":2: found 'u'; expected a vertex, which is a number; one line"},
                   {"0 1 inf\n", ":1: found 'inf'"},
                   {"-1 0\n", ":1: found '-1'; expected a vertex"},
                   {"x 1\n0 1\n", ":1: found 'x'; expected a vertex"},
                   {"ann bo\nbo cy\n", ":2: found 'bo'; expected a vertex"},
                   {",u,v\n0,1,2\n", ":1: found ',u,v'; expected the columns source, target"},
                   {"weight,u,v\n1,0,1\n", ":1: found 'weight,u,v'"},
                   {"0,1\n#REF!,2\n", ":2: found '#REF!'; expected a vertex"},
                   {"id,source,target\n0,1,2\n", ":1: found 'id,source,target'"},
                   {"0 1\n0 2000000000\n1 0\n", ":2: found 2000000001 rows"}});
}

}  // namespace
}  // namespace heptad::samples

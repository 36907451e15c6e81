// Ten algorithms on a stored graph, and the rules that choose its structure; see docs/graphs.md. Every result
// has the same bits for every structure, back end and number of threads. Vertices count from 0.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "solvers/graph/storage.hpp"

namespace heptad::graph {

// Each is a maximum, a sum or the like, under the name that `heptad graph` prints.
struct Fact {
  const char* name;
  double value;
  bool is_vertex = false;
};

// A value for each vertex, which is infinite where there is none.
struct Column {
  const char* name;
  Buffer<double> values;
  bool holds_vertices = false;
};

struct Request {
  int source = 0;
  bool with_columns = false;  // without it, a result may lack columns that take extra work
};

struct Result {
  std::vector<Fact> facts;
  std::vector<Column> columns{};
  int passes = 1;  // how often the method must read all the arcs

  Result with(Column column) && {
    columns.push_back(std::move(column));
    return std::move(*this);
  }
};

Result bfs(const StoredGraph& stored, const Request& request);
Result distances(const StoredGraph& stored, const Request& request);
Result all_pairs(const StoredGraph& stored, const Request& request);
Result pagerank(const StoredGraph& stored, const Request& request);
Result components(const StoredGraph& stored, const Request& request);
Result forest(const StoredGraph& stored, const Request& request);
Result independent_set(const StoredGraph& stored, const Request& request);
Result colouring(const StoredGraph& stored, const Request& request);
Result spanner(const StoredGraph& stored, const Request& request);
Result triangles(const StoredGraph& stored, const Request& request);

struct Algorithm {
  const char* name;
  Result (*run)(const StoredGraph&, const Request&);
  Form form;  // that of the graph which it takes
  bool uses_weights = false;
  bool has_source = false;
};

inline constexpr std::array algorithms{Algorithm{"bfs", bfs, Form::outgoing, false, true},
                                       Algorithm{"distances", distances, Form::outgoing, true, true},
                                       Algorithm{"all_pairs", all_pairs, Form::outgoing, true},
                                       Algorithm{"pagerank", pagerank, Form::incoming},
                                       Algorithm{"components", components, Form::undirected},
                                       Algorithm{"forest", forest, Form::undirected, true},
                                       Algorithm{"independent_set", independent_set, Form::undirected},
                                       Algorithm{"colouring", colouring, Form::undirected},
                                       Algorithm{"spanner", spanner, Form::undirected, false, true},
                                       Algorithm{"triangles", triangles, Form::by_degree}};

// The vertices and arcs that all_pairs visits, at the least.
inline double work_of_all_pairs(double vertices, double arcs) { return vertices * (vertices + arcs); }

struct Choice {
  Storage storage;
  std::string reason;
};

Choice choose_storage(const Algorithm& algorithm, const Graph& graph);

// Orders the rows by a greedy colouring, so that a triangular solve has at most one level per colour.
std::vector<int> multicolour_order(Context& context, const HostCsr& matrix);

}  // namespace heptad::graph

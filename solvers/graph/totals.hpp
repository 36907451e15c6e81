// What the algorithms share: arrays with a value for each vertex, and their totals. Unlike `reduce`, the
// totals are summed in the same order on every back end.
#pragma once

#include <vector>

#include "solvers/graph/algorithms.hpp"
#include "solvers/graph/visit.hpp"

namespace heptad::graph {

// Infinite values are left out.
struct Totals {
  double count = 0;
  double sum = 0;
  double maximum = -infinity;
  double top = 0;  // the first vertex that has the maximum

  HEPTAD_KERNEL void add(const Totals& other) {
    count += other.count;
    sum += other.sum;
    if (other.maximum < maximum || (other.maximum == maximum && other.top > top)) return;
    maximum = other.maximum;
    top = other.top;
  }
};

// The values are those of several copies of the graph, one after the other.
std::vector<Totals> totals_of_copies(const Buffer<double>& values, int copies);

inline Totals totals_of(const Buffer<double>& values) { return totals_of_copies(values, 1).front(); }

template <auto value_of, class... Arguments>
HEPTAD_KERNEL void store_value(Count vertex, double* values, Arguments... arguments) {
  values[vertex] = value_of(static_cast<int>(vertex), arguments...);
}

// Returns value_of(vertex, arguments...) for every vertex.
template <auto value_of, class... Arguments>
Buffer<double> tabulate(Context& context, Count vertices, Arguments... arguments) {
  Buffer<double> values(context, vertices);
  for_each<store_value<value_of, Arguments...>>(context, vertices, values.data(), arguments...);
  return values;
}

HEPTAD_KERNEL double element(int vertex, const int* values) { return values[vertex]; }
HEPTAD_KERNEL double no_value(int /*vertex*/) { return infinity; }

// The least vertex of each vertex's component.
Buffer<int> component_roots(const StoredGraph& stored);

}  // namespace heptad::graph

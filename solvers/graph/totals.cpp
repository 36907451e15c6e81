#include "solvers/graph/totals.hpp"

namespace heptad::graph {
namespace {

HEPTAD_KERNEL void total_part(Count n, Count parts, Count vertices, const double* values, Totals* partials) {
  const double* const of_copy = values + n / parts * vertices;
  Totals partial;
  for (Count vertex = n % parts; vertex < vertices; vertex += parts) {
    const double value = of_copy[vertex];
    if (value != infinity) partial.add({1, value, value, static_cast<double>(vertex)});
  }
  partials[n] = partial;
}

}  // namespace

std::vector<Totals> totals_of_copies(const Buffer<double>& values, int copies) {
  const Count vertices = values.size() / copies;
  const auto parts = divide_up<Count>(vertices, 128);
  Buffer<Totals> partials(values.context(), copies * parts);
  for_each<total_part>(values.context(), Tasks{partials.size()}, parts, vertices, values.data(),
                       partials.data());
  const std::vector<Totals> on_host = partials.to_host();
  std::vector<Totals> totals(copies);
  for (Count n = 0; n < partials.size(); ++n) totals[n / parts].add(on_host[n]);
  return totals;
}

}  // namespace heptad::graph

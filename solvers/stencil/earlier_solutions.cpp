#include "solvers/stencil/earlier_solutions.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/runtime/exchange.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

constexpr int kept = EarlierSolutions::count;
using Weights = std::array<double, kept>;

// Returns x_i' A x_0, then x_i' b, then b' b.
HEPTAD_KERNEL Reduction<2 * kept + 1> products_with(Index c, In row_sum, Conductances g,
                                                    std::array<In, kept> x, In b) {
  const double image = row_sum[c] * x[0][c] + g.outflow(c, x[0]);
  Reduction<2 * kept + 1> products{};
  for (int i = 0; i < kept; ++i) {
    products.value[i] = x[i][c] * image;
    products.value[kept + i] = x[i][c] * b[c];
  }
  products.value.back() = b[c] * b[c];
  return products;
}

HEPTAD_KERNEL void combine_solutions(Count n, Weights a, std::array<const double*, kept> x, double* sum) {
  double value = 0;
  for (int i = 0; i < kept; ++i) value += a[i] * x[i][n];
  sum[n] = value;
}

// Solves by symmetric elimination. A solution that the newer ones span to rounding gets the weight 0.
Weights weights_for(const std::vector<double>& energies, Weights a) {
  constexpr double least_independent_share = 1e-12;
  std::array<Weights, kept> u{};
  for (int i = 0; i < kept; ++i) std::copy_n(&energies[i * kept], kept, u[i].begin());
  for (int i = 0; i < kept; ++i) {
    if (!(u[i][i] > least_independent_share * std::fabs(energies[i * kept + i]))) u[i][i] = INFINITY;
    for (int k = i + 1; k < kept; ++k) {
      const double factor = u[i][k] / u[i][i];
      for (int j = k; j < kept; ++j) u[k][j] -= factor * u[i][j];
      a[k] -= factor * a[i];
    }
  }
  for (int i = kept - 1; i >= 0; --i) {
    for (int j = i + 1; j < kept; ++j) a[i] -= u[i][j] * a[j];
    a[i] /= u[i][i];
  }
  return a;
}

}  // namespace

EarlierSolutions::EarlierSolutions(Context& context, const Stencil& matrix)
    : matrix_(matrix), energies_(std::size_t{count} * count) {
  for (Field<>& solution : solutions_) solution = Field<>(context, matrix.layout());
}

// Returns the norm of b.
double EarlierSolutions::guess(Context& context, const Field<>& b, Field<>& x) {
  std::array<In, count> views{};
  std::array<const double*, count> stored{};
  for (int i = 0; i < count; ++i) {
    views[i] = solutions_[i].in();
    stored[i] = solutions_[i].data();
  }
  fill_halo(context, matrix_.faces().partition(), solutions_[0].out());
  const auto products =
      reduce<products_with>(context, x.box(), matrix_.row_sum().in(), matrix_.faces().in(), views, b.in());
  Weights loads{};
  std::copy_n(products.value.begin(), count, energies_.begin());
  std::copy_n(products.value.begin() + count, count, loads.begin());
  for_each<combine_solutions>(context, matrix_.size(), weights_for(energies_, loads), stored, x.data());
  return std::sqrt(products.value.back());
}

// The next guess finds the energies of the new solution.
void EarlierSolutions::remember(Context& context, const Field<>& x) {
  std::ranges::rotate(solutions_, solutions_.end() - 1);
  std::copy_backward(energies_.begin(), energies_.end() - (count + 1), energies_.end());
  for_each<detail::copy_value<In, Out>>(context, x.box(), x.in(), solutions_[0].out());
  matrix_.project_on_range(context, solutions_[0].data());
}

SolveReport EarlierSolutions::solve(Context& context, StencilSolver& solver, Field<>& b, Field<>& x,
                                    const StoppingRule& rule) {
  const auto timed = context.timers().time(Phase::solve);
  const SolveReport report = solver.solve(context, b, x, rule, Guess{guess(context, b, x)});
  if (report.succeeded() && report.iterations > 0) remember(context, x);
  return report;
}

// A rejected step's solutions stay, since they are as good as any to start from.
void EarlierSolutions::checkpoint(Context& context, const Archive& archive) {
  if (archive.is_snapshot() || !archive.holds("count")) return;
  int stored = count;
  archive.number("count", stored);
  archive.list("energies", energies_);
  for (int i = 0; i < count; ++i)
    archive.field(context, std::to_string(i), matrix_.faces().partition().whole(), solutions_[i]);
}

}  // namespace heptad

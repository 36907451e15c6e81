#include <cmath>

#include "solvers/runtime/reduce.hpp"
#include "solvers/sparse/sparse_solver.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL Reduction<2> subtract_product(Count row, CsrView a, const double* b, const double* x,
                                            double* r) {
  double product = 0;
  double terms = 0;
  for (int n = a.starts[row]; n < a.starts[row + 1]; ++n) {
    product += a.values[n] * x[a.columns[n]];
    terms += std::fabs(a.values[n] * x[a.columns[n]]);
  }
  const double residual = r[row] = b[row] - product;
  return {residual * residual, terms * terms};
}

HEPTAD_KERNEL void copy_diagonal(Count n, CsrView a, double* d) {
  d[n] = a.at(static_cast<int>(n), static_cast<int>(n));
}

}  // namespace

ResidualNorms SparseOperator::residual(Context& context, const double* b, double* x, double* r) const {
  const auto squares = reduce<subtract_product>(context, size(), matrix_.in(), b, x, r);
  return {std::sqrt(squares[0]), std::sqrt(squares[1])};
}

void SparseOperator::diagonal(Context& context, double* d) const {
  for_each<copy_diagonal>(context, size(), matrix_.in(), d);
}

}  // namespace heptad

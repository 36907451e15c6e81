#include "solvers/krylov/jacobi.hpp"

#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void invert_diagonal(Index c, In excess, Conductances g, Out inverse) {
  const double diagonal = excess[c] + g.total(c);
  inverse[c] = diagonal > 0 ? 1 / diagonal : 0;
}

HEPTAD_KERNEL void scale(Count n, const double* inverse, const double* r, double* z) {
  z[n] = inverse[n] * r[n];
}

}  // namespace

void Jacobi::factor(Context& context) {
  for_each<invert_diagonal>(context, inverse_.box(), matrix_.excess().in(), matrix_.faces().in(),
                            inverse_.out());
}

void Jacobi::apply(Context& context, const double* r, double* z) {
  for_each<scale>(context, matrix_.size(), inverse_.data(), r, z);
}

}  // namespace heptad

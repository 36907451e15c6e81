#include "solvers/matrix/stencil.hpp"

#include <cmath>

#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void multiply(Index c, In excess, Conductances g, In x, Out y) {
  y[c] = excess[c] * x[c] + g.outflow(c, x);
}

HEPTAD_KERNEL Tally<2> subtract_product(Index c, In excess, Conductances g, In b, In x, Out r) {
  double terms = (excess[c] + g.total(c)) * std::fabs(x[c]);
  for (int axis = 0; axis < 3; ++axis) {
    const Index e = unit(axis);
    terms += g.lower[axis][c] * std::fabs(x[c - e]) + g.lower[axis][c + e] * std::fabs(x[c + e]);
  }
  const double residual = b[c] - excess[c] * x[c] - g.outflow(c, x);
  r[c] = residual;
  return {residual * residual, terms * terms};
}

HEPTAD_KERNEL void sum_diagonal(Index c, In excess, Conductances g, Out d) { d[c] = excess[c] + g.total(c); }

HEPTAD_KERNEL Sum value_at(Index c, Out x) { return {x[c]}; }
HEPTAD_KERNEL void subtract(Index c, double amount, Out x) { x[c] -= amount; }

}  // namespace

In Stencil::with_ghosts(Context& context, double* x) const {
  exchange_ghosts(context, faces_.box(), faces_.periodic(), layout().view(x));
  return layout().view<const double>(x);
}

void Stencil::apply(Context& context, double* x, double* y) const {
  for_each<multiply>(context, faces_.box(), excess_.in(), faces_.in(), with_ghosts(context, x),
                     layout().view(y));
}

ResidualNorms Stencil::residual(Context& context, const double* b, double* x, double* r) const {
  const auto squares = reduce<subtract_product>(context, faces_.box(), excess_.in(), faces_.in(),
                                                layout().view(b), with_ghosts(context, x), layout().view(r));
  return {std::sqrt(squares[0]), std::sqrt(squares[1])};
}

void Stencil::diagonal(Context& context, double* d) const {
  for_each<sum_diagonal>(context, faces_.box(), excess_.in(), faces_.in(), layout().view(d));
}

void Stencil::project_on_range(Context& context, double* r) const {
  if (!singular_) return;
  const double sum = reduce<value_at>(context, faces_.box(), layout().view(r))[0];
  for_each<subtract>(context, faces_.box(), sum / static_cast<double>(faces_.box().size()), layout().view(r));
}

}  // namespace heptad

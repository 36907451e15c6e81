#include "solvers/separable/compact.hpp"

#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL double second_difference(Index c, int axis, const AxisEnds& ends, In x) {
  const double own = x[c];
  const double below = c[axis] > 0 || ends.periodic ? x[c - unit(axis)] : ends.first_sign * own;
  const double above = c[axis] + 1 < ends.cells || ends.periodic ? x[c + unit(axis)] : ends.last_sign * own;
  return (below - own) + (above - own);
}

template <int axis>
HEPTAD_KERNEL void weigh_neighbours(Index c, AxisEnds ends, In x, Out y) {
  y[c] = x[c] + second_difference(c, axis, ends, x) * (1.0 / 12);
}

HEPTAD_KERNEL void set_axis_outflow(Index c, int axis, AxisEnds ends, In lower, In x, Out y) {
  y[c] = -std::max(lower[c], lower[c + unit(axis)]) * second_difference(c, axis, ends, x);
}

// M^-1 K x - K x  is  (1 - M) M^-1 K x.
HEPTAD_KERNEL void add_excess(Index c, int axis, AxisEnds ends, double sign, In compact, Out y) {
  y[c] -= sign * second_difference(c, axis, ends, compact) * (1.0 / 12);
}

HEPTAD_KERNEL Sum square_residual(Index c, In r) { return {r[c] * r[c]}; }

void fill_halo_along(Context& context, const Partition& partition, int axis, Field<>& x) {
  fill_halo(context, partition, x.out(), {.axes = {axis == 0, axis == 1, axis == 2}});
}

}  // namespace

void make_compact(const AxisStencil& stencil, std::vector<double>& eigenvalues) {
  if (stencil.size() == 1) return;
  for (double& eigenvalue : eigenvalues)
    eigenvalue /= 1 - eigenvalue * stencil.widths[0] / (12 * stencil.lower[1]);
}

double compact_weight(const std::vector<Layer>& layers) {
  return layers.size() > 1 ? 1 / (12 * layers[1].lower) : 0;
}

AxisEnds mirrors_of(const AxisStencil& stencil) {
  return {stencil.size(), stencil.lower[0] != 0, stencil.row_sum.front() > 0 ? -1.0 : 1.0,
          stencil.row_sum.back() > 0 ? -1.0 : 1.0};
}

void multiply_by_mass(Context& context, const Partition& partition, int axis, const AxisEnds& ends,
                      Field<>& x, Out y) {
  fill_halo_along(context, partition, axis, x);
  with_axis(axis,
            [&](auto along) { for_each<weigh_neighbours<along()>>(context, x.box(), ends, x.in(), y); });
}

void CompactStencil::factor(Context& context) {
  const std::array<AxisStencil, 3> stencils = stencils_through_middle(context, matrix_);
  for (int axis = 0; axis < 3; ++axis) {
    const AxisEnds& ends = ends_[axis] = mirrors_of(stencils[axis]);
    if (ends.cells == 1) continue;
    std::vector<Layer> mass(ends.cells, {-1.0 / 12, -1.0 / 12, 1});
    if (!ends.periodic) {
      mass.front() = {0, -1.0 / 12, (11 + ends.first_sign) / 12};
      mass.back() = {-1.0 / 12, 0, (11 + ends.last_sign) / 12};
    }
    const auto [first, second] = axes_across(axis);
    const std::array no_shifts{std::vector<double>(stencils[first].size()),
                               std::vector<double>(stencils[second].size())};
    masses_[axis]
        .emplace(context, lines_along(matrix_.faces().partition(), axis), no_shifts)
        .set_layers(mass);
  }
}

void CompactStencil::outflow_along(Context& context, int axis, In x, Field<>& y) const {
  for_each<set_axis_outflow>(context, y.box(), axis, ends_[axis], matrix_.faces().in().lower[axis], x,
                             y.out());
}

void CompactStencil::solve_mass(Context& context, int axis, Field<>& y) const {
  if (masses_[axis]) masses_[axis]->solve(context, y.in(), y.out());
}

void CompactStencil::correct(Context& context, double sign, const double* x, double* y) const {
  const Layout& layout = matrix_.layout();
  for (int axis = 0; axis < 3; ++axis) {
    if (!masses_[axis]) continue;
    outflow_along(context, axis, layout.view(x), part_);
    solve_mass(context, axis, part_);
    fill_halo_along(context, matrix_.faces().partition(), axis, part_);
    for_each<add_excess>(context, layout.box(), axis, ends_[axis], sign, part_.in(), layout.view(y));
  }
}

void CompactStencil::apply(Context& context, double* x, double* y) const {
  matrix_.apply(context, x, y);
  correct(context, 1, x, y);
}

ResidualNorms CompactStencil::residual(Context& context, const double* b, double* x, double* r) const {
  const double terms = matrix_.residual(context, b, x, r).terms;
  correct(context, -1, x, r);
  const Layout& layout = matrix_.layout();
  return {std::sqrt(reduce<square_residual>(context, layout.box(), layout.view<const double>(r))[0]), terms};
}

}  // namespace heptad

#include "discretization/conduction/uniform_materials.hpp"

namespace heptad::conduction {

bool UniformMaterials::describes(const Problem& problem) {
  return problem.materials.size() == 1 && !problem.grid.is_cylindrical &&
         !problem.materials.front().has_property([](const Formula& f) { return !f.is_constant(); }) &&
         BoundaryConditions::conduct_evenly(problem.grid, problem.boundaries);
}

UniformMaterials::UniformMaterials(Context& context, const Problem& problem, const State& state)
    : own_(state.geometry.box()) {
  const Material& material = problem.materials.front();
  const double heat_capacity = material.density() * material.specific_heat();
  const Grid& grid = problem.grid;
  const auto width = [&](int axis, int n) { return grid.axes[axis].width(n); };

  for (int axis = 0; axis < 3; ++axis) {
    const int cells = grid.axes[axis].cells();
    const double diffusivity = material.conductivity[axis]() / heat_capacity;
    const bool is_periodic = wraps(grid.box(), grid.periodic(), axis);
    std::vector<Pair> rates(cells);
    std::vector<Factor> factors(cells);
    for (int n = 0; n < cells; ++n) {
      const double own = width(axis, n);
      const auto rate_to = [&](int other) {
        if (!is_periodic && (other < 0 || other == cells)) return 0.0;
        return diffusivity / (own * 0.5 * (own + width(axis, (other + cells) % cells)));
      };
      rates[n] = {rate_to(n - 1), rate_to(n + 1)};
      const double factor = (axis == 0 ? heat_capacity : 1) * own;
      factors[n] = {factor, 1 / factor};
    }
    rates_[axis] = Buffer<Pair>(context, rates);
    factors_[axis] = Buffer<Factor>(context, factors);
  }

  for (int side = 0; side < side_count; ++side) {
    const Field<>& conductance = state.walls_now.sides[side].conductance;
    if (conductance.box().size() == 0 || context.is_dry_run()) continue;
    const Index c = conductance.box().lo;
    wall_rates_[side] =
        conductance.to_host().front() / (heat_capacity * width(0, c.i) * width(1, c.j) * width(2, c.k));
  }
}

std::vector<Row<>> UniformMaterials::bands(int axis, double shift) const {
  std::vector<Row<>> rows;
  for (const auto [lower, upper] : rates_[axis].to_host())
    rows.push_back({-lower, shift + lower + upper, -upper, 0});
  rows.front().diagonal += wall_rates_[2 * axis];
  rows.back().diagonal += wall_rates_[2 * axis + 1];
  return {rows.begin() + own_.lo[axis], rows.begin() + own_.hi[axis]};
}

}  // namespace heptad::conduction

// Pieces of wave problems, for tests to put together.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "discretization/acoustics/model.hpp"
#include "solvers/runtime/readback.hpp"
#include "tests/backends.hpp"

namespace heptad::acoustics {

inline constexpr std::array both_schemes{Scheme::leapfrog, Scheme::adi};

inline const char* name_of(Scheme scheme) { return scheme_names[static_cast<std::size_t>(scheme)]; }

// The box spans 0 to 1 along each axis that has cells.
inline Problem unit_box(Scheme scheme, Index cells, double stretch = 1) {
  Problem problem;
  problem.scheme = scheme;
  for (int axis = 0; axis < 3; ++axis) {
    if (cells[axis] > 0)
      problem.grid.axes[axis] = {stretched_faces({0, 1}, cells[axis], std::array{0.3}, stretch), false, true};
  }
  return problem;
}

inline Index cube(int cells, int dimensions) {
  return {cells, dimensions > 1 ? cells : 0, dimensions > 2 ? cells : 0};
}

inline void add_region(Problem& problem, const std::string& where, std::optional<Formula> speed,
                       std::optional<Formula> density = std::nullopt) {
  problem.regions.push_back({{{}, Formula::parse(where)}, std::move(speed), std::move(density)});
}

inline void absorb_all_round(Problem& problem, int cells = 20) {
  for (int side = 0; side < side_count; ++side) {
    if (problem.grid.axes[side / 2].given) problem.sides[side] = {SideKind::absorbing, cells};
  }
}

inline void march(WaveModel& model, double from, double to, int steps) {
  const double dt = (to - from) / steps;
  for (int n = 0; n < steps; ++n) model.enqueue_step(from + n * dt, dt);
  model.finish_step();
}

inline std::vector<double> pressure_of(const WaveModel& model) { return model.fields().front().values; }

inline std::vector<double> final_pressure(Context& context, const Problem& problem, double end, int steps) {
  WaveModel model(context, std::make_shared<Problem>(problem));
  march(model, 0, end, steps);
  return pressure_of(model);
}

inline double energy_of(Context& context, const WaveModel& model) {
  Readback<double> energy(context, 1, 1);
  model.measure_energy(energy.begin());
  return energy.take()[0];
}

inline std::vector<double> at_centres(const Grid& grid, const Formula& formula, double t = 0) {
  std::vector<double> values(grid.cells());
  for (unsigned n = 0; n < values.size(); ++n) {
    const Index c = grid.box().cell(n);
    values[n] = formula({grid.axes[0].centre(c.i), grid.axes[1].centre(c.j), grid.axes[2].centre(c.k)}, t);
  }
  return values;
}

// If `b` is empty, the result is the largest magnitude in `a`.
inline double largest_difference(const std::vector<double>& a, const std::vector<double>& b = {}) {
  double largest = 0;
  for (std::size_t n = 0; n < a.size(); ++n) {
    const double difference = std::fabs(a[n] - (b.empty() ? 0 : b[n]));
    if (std::isnan(difference)) return difference;
    largest = std::max(largest, difference);
  }
  return largest;
}

}  // namespace heptad::acoustics

#include "discretization/conduction/compact_stepper.hpp"

#include <fmt/format.h>

#include "discretization/conduction/flows.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

// The sources as the scheme takes them: at points if they are smooth, and otherwise by their means in cells.
struct SourceSamples {
  Metric x;
  In heat;  // without data if nothing is heated
  View<const Label> labels;
  const Sources::Density* densities;
  std::array<bool, side_count> is_insulated;
  std::array<int, 3> cells;
  bool is_smooth;

  // The source at a point of the cell, times the cell's volume.
  [[gnu::noinline]] HEPTAD_KERNEL double at(Index c, const Point& point) const {
    if (!is_smooth) return or_zero(heat, c);
    const Sources::Density& density = densities[labels[c]];
    if (density.value.program.array != nullptr) return heat[c];
    return density.support.contains(c) ? density.scale * density.value(point, 0) * x.volume(c) : 0;
  }

  // What the midpoint rule misses of the source beside a side of the grid.
  HEPTAD_KERNEL double missed_at(Index c, int side) const {
    const int axis = axis_of(side);
    if (c[axis] != (is_lower(side) ? 0 : cells[axis] - 1)) return 0;
    return (3 * at(c, x.face_centre(c, side)) - 4 * at(c, x.centre(c)) + at(c, x.face_centre(c, side ^ 1))) /
           24;
  }
};

// Returns how far Simpson's rule lies from a cell's heat, the sizes of its terms of second order, and what
// the scheme would lose. The terms of the axes count apart, since they cancel for a harmonic source.
HEPTAD_KERNEL Reduction<3> misfit_of_samples(Index c, const SourceSamples& sources,
                                             std::array<bool, 3> is_periodic) {
  const double centre = sources.at(c, sources.x.centre(c));
  double simpson = centre;
  double terms = 0;
  double sampled = centre;
  for (int axis = 0; axis < 3; ++axis) {
    double term = 0;
    for (const int side : {2 * axis, 2 * axis + 1}) {
      term += (sources.at(c, sources.x.face_centre(c, side)) - centre) / 6;
      if (!is_periodic[axis]) sampled += sources.missed_at(c, side);
    }
    simpson += term;
    terms += std::fabs(term);
  }
  const double heat = sources.heat[c];
  return {std::fabs(simpson - heat), terms, sampled - heat};
}

HEPTAD_KERNEL void set_sampled_source(Index c, const SourceSamples& sources, Out heat) {
  heat[c] = sources.at(c, sources.x.centre(c));
}

// The slope at an insulated side brings in just the heat that the samples miss.
HEPTAD_KERNEL void add_slope(Index c, int side, const SourceSamples& sources, Out outflow) {
  outflow[c] -= sources.missed_at(c, side);
}

// The second derivative of a held value along its side. It is 0 at a jump or a kink, where differences over
// two distances disagree.
HEPTAD_KERNEL double bend_along(const SurfaceView& surface, const Wall& wall, int axis) {
  const auto over = [&](double distance) {
    const Point step = distance * normal_of(2 * axis);
    const auto value = [&](const Point& at) {
      return surface.sample(surface.conditions[wall.boundary].outside, wall.cell, at);
    };
    const Point at = surface.centre(wall);
    return (value(at - step) - 2 * value(at) + value(at + step)) / (distance * distance);
  };
  const double width = surface.materials.x.width(wall.cell, axis);
  const double near = over(width / 4);
  return std::fabs(over(width / 2) - near) <= 0.25 * std::fabs(near) ? near : 0;
}

HEPTAD_KERNEL bool is_held(const SurfaceView& surface, const Wall& wall) {
  return surface.conditions[wall.boundary].kind == BoundaryKind::temperature;
}

// The correction of a held value enters as an inflow, so that the wall keeps its true temperature.
HEPTAD_KERNEL void correct_held_value(Count n, const SurfaceView& surface, const SourceSamples& sources,
                                      Exchange* exchanges) {
  const Wall& wall = surface.wall(n);
  if (!is_held(surface, wall)) return;
  double heat = sources.at(wall.cell, surface.centre(wall));
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != axis_of(wall.side) && sources.cells[axis] > 1)
      heat += sources.x.volume(wall.cell) * surface.materials.conductivity(wall.cell, axis, 0) *
              bend_along(surface, wall, axis);
  }
  exchanges[n].inflow = -heat / 12;
}

// Makes a wall's exchange give the scheme's own flow, so that the flows balance the whole source.
HEPTAD_KERNEL void complete_wall_flow(Count n, int axis, const SurfaceView& surface,
                                      const SourceSamples& sources, In outflow, Exchange* exchanges) {
  const Wall& wall = surface.wall(n);
  if (is_held(surface, wall) && axis_of(wall.side) == axis)
    exchanges[n].inflow -= outflow[wall.cell] / 6 + sources.missed_at(wall.cell, wall.side);
}

HEPTAD_KERNEL void add_times(Index c, double factor, In x, Out y) { y[c] += factor * x[c]; }

std::array<bool, side_count> held_sides(const Problem& problem) {
  std::array<bool, side_count> held{};
  for (const Boundary& boundary : problem.boundaries) {
    for (const int side : boundary.sides) held[side] = held[side] || boundary.has_outside();
  }
  return held;
}

// Samples would lose or misplace the heat of a source that has edges, or is narrower than a few cells.
SourceSamples samples_of(Context& context, const State& state, const Problem& problem) {
  const Sources& given = state.sources;
  SourceSamples sources{state.geometry.in(),
                        given.heat().in(),
                        given.cells().labels(),
                        given.densities(),
                        {},
                        {},
                        static_cast<bool>(given.heat())};
  const std::array<bool, side_count> held = held_sides(problem);
  std::array<bool, 3> is_periodic{};
  for (int side = 0; side < side_count; ++side) {
    const Axis& axis = problem.grid.axes[axis_of(side)];
    sources.cells[axis_of(side)] = axis.cells();
    is_periodic[axis_of(side)] = axis.periodic;
    sources.is_insulated[side] = !held[side] && !axis.periodic;
  }
  if (!sources.is_smooth) return sources;
  const auto [of_simpson, terms, lost] =
      reduce<misfit_of_samples>(context, state.geometry.box(), sources, is_periodic).value;
  sources.is_smooth = of_simpson + std::fabs(lost) <= 0.05 * terms + 1e-12 * given.supply().gross;
  return sources;
}

// Returns the input, if any, that holds the solution to order 2.
const char* cause_of_order_2(const Problem& problem, const State& state, const SourceSamples& sources) {
  const auto is_array = [](const Formula& formula) { return formula.array() != nullptr; };
  if (std::ranges::any_of(problem.boundaries, is_array, &Boundary::value)) return "a held value is an array";
  if (std::ranges::any_of(problem.regions, [&](const Region& region) {
        return is_array(region.source.value_or(0)) || is_array(region.profile.value_or(0));
      }))
    return "a source is an array";
  if (state.sources.heat() && !sources.is_smooth)
    return "a source has an edge, a peak narrower than a few cells, or no value on a face";
  return nullptr;
}

const char* obstacle_to_order_4(const Problem& problem) {
  const auto is_uniform = [](const Axis& axis) {
    for (int n = 0; n < axis.cells(); ++n) {
      if (std::fabs(axis.width(n) - axis.mean_width()) > 1e-9 * axis.mean_width()) return false;
    }
    return true;
  };
  const auto is_held_or_insulated = [](const Boundary& boundary) {
    return boundary.kind == BoundaryKind::temperature ||
           (!boundary.has_outside() && boundary.value.is_constant() && boundary.value() == 0);
  };
  if (problem.scheme) return "a steady case, without `time`";
  if (problem.is_nonlinear()) return "a linear case";
  if (problem.reacts()) return "a case without `decay`, `supply` or `uptake`";
  if (problem.shows_materials() ||
      !std::ranges::all_of(problem.materials[0].conductivity, &Formula::is_constant))
    return "one material of constant conductivity, without voids";
  if (problem.grid.is_cylindrical || !std::ranges::all_of(problem.grid.axes, is_uniform))
    return "a Cartesian grid with equal cells along each axis";
  if (!std::ranges::all_of(problem.boundaries, is_held_or_insulated) ||
      !BoundaryConditions::conduct_evenly(problem.grid, problem.boundaries))
    return "each whole side to be held by one boundary, insulated or periodic";
  const std::array<bool, side_count> held = held_sides(problem);
  for (int side = 0; side < side_count; ++side) {
    const int cells = problem.grid.axes[axis_of(side)].cells();
    if (cells < 3 && (held[side] || cells > 1)) return "at least 3 cells along each axis that conducts";
  }
  return nullptr;
}

}  // namespace

void require_compact_problem(const Problem& problem) {
  if (const char* const need = obstacle_to_order_4(problem))
    problem.order_location.refuse(fmt::format("order 4 needs {}; leave `order` out", need));
}

CompactStepper::CompactStepper(Context& context, const Problem& problem, const State& state, int solves_ahead)
    : problem_(problem),
      stencil_(context, problem, state, solves_ahead),
      outflow_(context, state.geometry.box()) {
  stencil_.stats().order = problem.solver.order;
}

SolverStats CompactStepper::plan(const Problem& problem, const Partition& partition, Backend backend) {
  SolverStats stats = ImplicitStepper::plan(problem, partition, backend);
  stats.order = problem.solver.order;
  return stats;
}

std::optional<std::string> CompactStepper::begin(Context& context, const Step& step) {
  State& state = step.state;
  StencilSystem& system = stencil_.system();
  const Box& box = system.x.box();
  const Count walls = state.materials.wall_count();
  const SourceSamples sources = samples_of(context, state, problem_);
  stencil_.factor(context, step);

  // The operator takes held values and slopes as 0, so the walls add their true ones.
  const auto find_outflow = [&](int axis) {
    system.solver().compact().outflow_along(context, axis, state.temperature.in(), outflow_);
    add_wall_heat(context, state, step.walls, axis, -1, {}, outflow_.out());
    for (const int side : {2 * axis, 2 * axis + 1}) {
      if (sources.is_insulated[side])
        for_each<add_slope>(context, state.geometry.clip(problem_.grid.cells_on(side)), side, sources,
                            outflow_.out());
    }
    system.solver().compact().solve_mass(context, axis, outflow_);
  };
  for_each<correct_held_value>(context, walls, step.surface(), sources, step.walls.exchanges.data());
  for_each<set_sampled_source>(context, box, sources, system.rhs.out());
  for (int axis = 0; axis < 3; ++axis) {
    find_outflow(axis);
    for_each<add_times>(context, box, -1.0, outflow_.in(), system.rhs.out());
  }
  system.matrix.project_on_range(context, system.rhs.data());
  auto warning = stencil_.judge(system.solver().solve(context, system.rhs, system.x, problem_.stopping));
  for_each<add_times>(context, box, 1.0, system.x.in(), state.temperature.out());
  state.share_temperature(context);

  for (int axis = 0; axis < 3; ++axis) {
    find_outflow(axis);
    for_each<complete_wall_flow>(context, walls, axis, step.surface(), sources, outflow_.in(),
                                 step.walls.exchanges.data());
  }
  outflow_.clear();
  outcome_.wall_heat = wall_heat_after(context, step, state.temperature.in(), outflow_.in());
  const char* const cause = cause_of_order_2(problem_, state, sources);
  if (cause == nullptr) return warning;
  stencil_.stats().order = 2;
  return warning.value_or(fmt::format("the solution is only of order 2, since {}", cause));
}

}  // namespace heptad::conduction

#include "discretization/conduction/skipped_loads.hpp"

#include <algorithm>

#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

struct Passage {
  Breaks breaks;
  In start;
  In end;
  In storage;

  // A value outside the load's range counts for nothing.
  template <class LoadAt>
  HEPTAD_KERNEL double error(Index c, const MaterialsView& materials, const LoadAt& load) const {
    const double from = start[c];
    const double to = end[c];
    if (breaks.next(from, to) == to) return 0;
    const auto simpson = [&](double middle, double length) {
      return length * (load(middle - 0.5 * length) + 4 * load(middle) + load(middle + 0.5 * length)) / 6;
    };
    double missed = -simpson(0.5 * (from + to), to - from);
    breaks.visit_pieces(from, to, [&](double middle, double length) { missed += simpson(middle, length); });
    // A sliver of a cell passes its error on to its neighbours.
    const double share = materials.volume(c) / materials.x.volume(c);
    return std::fmax(std::fabs(missed / (to - from)) * share / storage[c], 0.0);
  }
};

HEPTAD_KERNEL Reduction<0, 1> skipped_in_cell(Index c, const MaterialsView& materials, const Passage& passage,
                                              const NonlinearSources::OwnTerm& term, double t) {
  const double weight = term.weight.data != nullptr ? term.weight[c] : materials.volume(c);
  if (weight == 0) return {0};
  return {passage.error(
      c, materials, [&](double value) { return weight * term.factor(materials.x.centre(c), t, &value); })};
}

HEPTAD_KERNEL Reduction<0, 1> skipped_on_wall(Count n, const SurfaceView& surface, const Passage& passage) {
  const Wall& wall = surface.wall(n);
  if (surface.conditions[wall.boundary].kind == BoundaryKind::temperature || !surface.is_surface(wall))
    return {0};
  const double area = surface.area(wall);
  const double input = input_to(surface, wall) / area;
  const double outside = outside_of(surface, wall);
  return {passage.error(wall.cell, surface.materials, [&](double value) {
    return area *
           (supplied_flux(surface, wall, input, value) + film_flux(surface, wall, outside, value)).value;
  })};
}

}  // namespace

SkippedLoads::SkippedLoads(Context& context, const Problem& problem) {
  std::set<double> breaks;
  const auto add = [&](const Formula& load) {
    if (load.fields() == std::vector{problem.number}) add_breaks(load, breaks);
  };
  for (const Region& region : problem.regions) {
    for (const FieldTerm& term : region.terms) add(term.factor);
  }
  for (const Boundary& boundary : problem.boundaries) {
    for (const Formula* load : {&boundary.h, &boundary.input_factor, &boundary.input_rest}) add(*load);
    if (boundary.radiation) add(boundary.radiation->emissivity);
  }
  if (problem.reaction) add(*problem.reaction);
  if (!breaks.empty()) breaks_ = Buffer<double>(context, std::vector(breaks.begin(), breaks.end()));
}

double SkippedLoads::error(Context& context, const Step& stage, In start, In storage) const {
  if (breaks_.size() == 0) return 0;
  const State& state = stage.state;
  const Passage passage{
      {breaks_.data(), static_cast<int>(breaks_.size())}, start, state.temperature.in(), storage};
  double error = 0;
  for (const NonlinearSources::OwnTerm& term : state.nonlinear_sources.own_terms())
    error += reduce<skipped_in_cell>(context, state.geometry.box(), state.materials.in(), passage, term,
                                     stage.walls.time)[0];
  if (state.materials.problem().is_species) return error;
  return error +
         std::max(reduce<skipped_on_wall>(context, state.materials.wall_count(), stage.surface(), passage)[0],
                  0.0);
}

}  // namespace heptad::conduction

#include "discretization/heat/regions.hpp"

#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void sample(Index c, Coordinates x, Part part, Program value, Out field) {
  if (part.labels[c] == part.label) field[c] = value(x.centre(c), 0);
}

}  // namespace

void paint_regions(Context& context, const Geometry& geometry, const std::vector<Region>& regions,
                   const std::function<Label(std::size_t)>& label_for, Field<Label>& labels) {
  for (std::size_t n = 0; n < regions.size(); ++n) {
    const Region& region = regions[n];
    const Label label = label_for(n);
    if (label == no_part) continue;
    if (!paint(context, geometry, geometry.grid().cells_within(region.bounds), region.where, label, labels)) {
      region.origin.refuse("holds the centre of no cell; move or widen the region, or refine the grid there");
    }
  }
}

Field<> initial_temperature(Context& context, const Geometry& geometry, const HeatProblem& problem) {
  const auto& regions = problem.regions;
  Field<Label> labels(context, geometry.box());
  paint_regions(
      context, geometry, regions, [&](std::size_t n) { return regions[n].initial ? label_of(n) : no_part; },
      labels);

  Field<> temperature(context, geometry.box());
  ProgramStore store;
  const auto fill = [&](const Part& part, const Formula& value) {
    const Program program = store.add(context, value);
    require(context, geometry, part, value, program, Range::finite, 0);
    for_each<sample>(context, part.box, geometry.in(), part, program, temperature.out());
  };

  const Part rest{geometry.box(), labels.in(), no_part};
  if (problem.initial) {
    fill(rest, *problem.initial);
  } else if (const auto place = problem.scheme ? locate(context, geometry, rest) : std::nullopt) {
    problem.initial_origin.refuse(
        "the cell at " + *place +
        " has no initial temperature; give `initial` for the whole case, or in a region that holds it");
  }
  for (std::size_t n = 0; n < regions.size(); ++n) {
    if (const auto& value = regions[n].initial) {
      fill({geometry.grid().cells_within(regions[n].bounds), labels.in(), label_of(n)}, *value);
    }
  }
  context.synchronize();
  return temperature;
}

}  // namespace heptad

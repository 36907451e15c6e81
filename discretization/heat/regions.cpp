#include "discretization/heat/regions.hpp"

namespace heptad {

void paint_regions(Context& context, const Geometry& geometry, const std::vector<Region>& regions,
                   const std::function<Label(std::size_t)>& label_for, Field<Label>& labels) {
  for (std::size_t n = 0; n < regions.size(); ++n) {
    const Region& region = regions[n];
    const Label label = label_for(n);
    if (label != no_part)
      paint_region(context, geometry, region.bounds, region.where, region.origin, label, labels);
  }
}

Field<> initial_temperature(Context& context, const Geometry& geometry, const Medium& medium,
                            const HeatProblem& problem) {
  const auto& regions = problem.regions;
  Field<Label> labels(context, geometry.box());
  paint_regions(
      context, geometry, regions, [&](std::size_t n) { return regions[n].initial ? label_of(n) : no_part; },
      labels);
  medium.mask(context, label_of(regions.size()), labels);

  Field<> temperature(context, geometry.box());
  const auto fill = [&](const Part& part, const Formula& value) {
    sample(context, geometry, part, value, Range::finite, temperature.out());
  };

  const Part rest{geometry.box(), labels.in(), no_part};
  if (problem.initial) {
    fill(rest, *problem.initial);
  } else if (const auto place = problem.scheme ? locate(context, geometry, rest) : std::nullopt) {
    problem.initial_origin.refuse("the cell at " + *place + " has no initial " + problem.field +
                                  "; give `initial` for the whole case, or in a region that holds it");
  }
  for (std::size_t n = 0; n < regions.size(); ++n) {
    if (const auto& value = regions[n].initial) {
      fill({geometry.grid().cells_within(regions[n].bounds), labels.in(), label_of(n)}, *value);
    }
  }
  return temperature;
}

}  // namespace heptad

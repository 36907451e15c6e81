// What the choice of a step, and the prediction of its error, need to know of all cells. Times to cross a
// cell leave out fluids that the sources' waves hardly enter, such as air above the sea.
#pragma once

#include "discretization/acoustics/medium.hpp"

namespace heptad::acoustics {

struct MediumStatistics {
  double explicit_limit;    // the longest step at which the explicit schemes are sure to be stable
  Point crossing_rates;     // the most cells that a wave crosses in unit time, along each axis
  double longest_crossing;  // the longest time that a wave takes to cross a cell
  Point mean_crossings;     // along each axis, a mean of that time which has the mean error of dispersion
  Interval speeds;
  double mean_loss;
  double contrast;  // the reflection coefficient of the highest and the lowest impedance

  // With R the reflection coefficient between cells and T their crossing time, the largest R T^3 and R^4 T^2.
  double jump_error;
  double strong_jump_error;
  double dip_error;  // where the density jumps along two axes, the mean of R R T
  double wall_area;  // that of obstacles, weighted by how much each wall errs
};

MediumStatistics statistics_of_medium(Context& context, const Medium& medium);

}  // namespace heptad::acoustics

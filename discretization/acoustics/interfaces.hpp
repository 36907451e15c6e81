// Means over cells place an interface correctly, but blur it, which weakens an echo by up to a tenth at ten
// points per wavelength. Here each part of a cell is shared among that cell and its neighbours with the
// weights of interpolation over five cells, so that the grid's values have the interface's moments. That
// limits the medium to the band of the grid (compare Mittet, 2017). Lower orders in space keep the means.
#pragma once

#include "discretization/acoustics/composition.hpp"
#include "discretization/acoustics/padded_domain.hpp"

namespace heptad::acoustics {

// Takes the values of one Average in the whole cells of the padded domain, which are 0 where there is no
// fluid. Those of the mixed cells are multiplied by `unit`. Smooth variations stay as they are.
void sharpen_interfaces(Context& context, const PaddedDomain& domain, const std::vector<MixedCell>& mixed,
                        In densities, Average average, double unit, Field<>& values);

}  // namespace heptad::acoustics

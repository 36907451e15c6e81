// Obstacles on cut cells, to second order. At a rigid wall a cell keeps its share of fluid, and a face its
// open share. At a free surface the cells whose centres lie beyond it hold a pressure of 0, which is taken to
// lie where the surface crosses the line between two centres (Gibou et al., 2002). Either way, the coupling
// across a face is multiplied by an aperture. The fluid that a rigid plate along the axes cuts off within a
// cell joins the cell on its own side, whose share and apertures along the plate then exceed 1.
//
// Wide differences must not reach through a wall, so a face whose aperture differs from the next one's blocks
// them. What they would have carried across each face is given to the two cells beside it, as an extra
// coupling.
#pragma once

#include "discretization/acoustics/composition.hpp"
#include "discretization/acoustics/padded_domain.hpp"

namespace heptad::acoustics {

// The fields are on the padded domain, and only the grid's cells and their lower faces are set.
struct Obstacles {
  Field<> shares;  // of each cell that is fluid; 0 if the cell takes no part, and 1 beside a free surface
  std::array<Field<>, 3> apertures;
};

// Refuses a free sheet that lies between the centres of cells.
Obstacles find_obstacles(Context& context, const PaddedDomain& domain, const Geometry& geometry,
                         const Layering& owners);

}  // namespace heptad::acoustics

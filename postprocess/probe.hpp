// The temperature at points. A point lies in the octant of a cell between its centre and one of its corners,
// and is interpolated from that octant's eight nodes. A node between cells takes the value at which their
// heat flows balance, and a node on a wall takes the surface's, so kinks at materials and gradients at walls
// are kept.
#pragma once

#include <array>
#include <vector>

#include "discretization/heat/body.hpp"

namespace heptad {

struct Octant {
  Point point;
  Point corner;
  Point toward_corner;  // from 0 at the centre to 1
  Index cell;
  Index neighbour;           // along each axis; the cell's own index at a wall
  std::array<int, 3> walls;  // the side reached along each axis, or no_side
};

class Probes {
 public:
  Probes(Context& context, const Grid& grid, const std::vector<Point>& points);

  // Leaves a value per point in the back end's memory.
  void sample(Context& context, const Body& body, double t, double* values) const;

 private:
  Buffer<Octant> octants_;
};

}  // namespace heptad

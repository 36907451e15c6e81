// The cells that stand for a point: Lagrange's interpolation between centres along each axis, continued
// beyond the walls by images. A receiver is the weighted sum over them, and a source is spread with the same
// weights, so the two may change places.
#pragma once

#include <array>

#include "discretization/wave/room.hpp"

namespace heptad::wave {

struct Footprint {
  struct Along {
    int count;
    std::array<int, highest_order> cells;
    std::array<double, highest_order> weights;
  };
  struct Share {
    Index cell;
    double weight;
  };

  std::array<Along, 3> axes;
  Index home;  // the cell that holds the point

  HEPTAD_KERNEL int size() const { return axes[0].count * axes[1].count * axes[2].count; }

  // A cell and its image are two shares.
  HEPTAD_KERNEL Share operator[](int n) const {
    Share share{{}, 1};
    for (int axis = 0; axis < 3; ++axis) {
      const Along& along = axes[axis];
      share = {share.cell.with(axis, along.cells[n % along.count]),
               share.weight * along.weights[n % along.count]};
      n /= along.count;
    }
    return share;
  }
};

// For a point within the grid.
Footprint footprint_of(const Room& room, const Point& point);

}  // namespace heptad::wave

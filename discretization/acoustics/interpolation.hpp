// Lagrange interpolation between cell centres along each axis, continued beyond walls by images. Its
// coordinate is the integral of density, in which pressure has no kink at an interface. Receivers and sources
// use the same weights, which preserves reciprocity. Near an obstacle a stencil is narrower, and beside it
// the weights are those of a fitted quadratic.
#pragma once

#include <array>
#include <vector>

#include "discretization/acoustics/medium.hpp"

namespace heptad::acoustics {

struct InterpolationStencil {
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

  // Weights that are no product of those along the axes, for a stencil of up to four cells along each.
  bool is_fitted = false;
  std::array<float, 64> fitted{};

  HEPTAD_KERNEL int size() const { return axes[0].count * axes[1].count * axes[2].count; }

  // A cell and its mirror image appear as separate entries.
  HEPTAD_KERNEL Share operator[](int n) const {
    Share share{{}, is_fitted ? fitted[n] : 1.0};
    for (int axis = 0; axis < 3; ++axis) {
      const Along& along = axes[axis];
      share = {share.cell.with(axis, along.cells[n % along.count]),
               share.weight * along.weights[n % along.count]};
      n /= along.count;
    }
    return share;
  }

  // The same stencil for the n-th shot of a batch.
  InterpolationStencil in_batch(const PaddedDomain& domain, int n) const {
    InterpolationStencil moved = *this;
    if (n > 0) moved.axes[domain.batch_axis().value()].cells[0] = n;
    return moved;
  }
};

// The most cells along an axis. Two would lose 1 % of the amplitude at twenty cells per wavelength.
inline int interpolation_width(int order) { return std::max(order, 4); }

// Returns the cells around a point, with the weights of a quadratic that is fitted to those on its side of
// the walls, and to 0 on free surfaces. A point that no fluid is near gets no weight. All ranks must call
// this.
std::vector<InterpolationStencil> fitted_stencils(Context& context, const Medium& medium,
                                                  const std::vector<Point>& points);

// The points must lie within the grid. Every rank gets all the stencils.
std::vector<InterpolationStencil> interpolation_stencils(Context& context, const Medium& medium,
                                                         const std::vector<Point>& points);

}  // namespace heptad::acoustics

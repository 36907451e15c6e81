// A sparse matrix that is really a symmetric 7-point stencil on a box, with x running fastest. Couplings may
// be absent, as around a hole, but none may wrap around a side.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "solvers/matrix/csr.hpp"
#include "solvers/matrix/stencil.hpp"

namespace heptad {

struct GridMatrix {
  Box box;
  std::vector<double> diagonal;
  std::array<std::vector<double>, 3> lower;  // the negated entry toward the lower neighbour, as in a Stencil

  std::array<int, 3> strides() const { return {1, box.extent(0), box.extent(0) * box.extent(1)}; }

  // Whether all ILU0 pivots are safely positive, and a Stencil would lose no diagonal to rounding.
  bool has_positive_pivots() const;
};

std::optional<GridMatrix> recognise_grid(const HostCsr& matrix);

// Returns the only grid that a valid square matrix could be of, by its distances from the diagonal, which
// must be 1, nx and nx * ny.
std::optional<Box> grid_of_pattern(Context& context, const CsrView& matrix);

// Copies a matrix into a stencil with as many cells, and reads nothing outside its arrays. Returns its
// largest diagonal entry over its smallest. Returns nothing unless it is a valid and symmetric matrix of that
// grid, with a positive diagonal that the stencil does not lose to rounding.
std::optional<double> gather_stencil(Context& context, const CsrView& matrix, int entries,
                                     FaceCoefficients& faces, Stencil& stencil);

}  // namespace heptad

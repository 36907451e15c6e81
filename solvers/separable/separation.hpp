// Splits a stencil into one for each axis, where that is possible. With l the axis of the lines, and a and b
// the two across it,
//   A = Wa Wb Kl + Pa Wb Ka + Pb Wa Kb,
// where W holds the widths, K the 1D stencils, and P is diagonal along l. So the medium may be layered in l.
#pragma once

#include <array>

#include "heptad/errors.hpp"
#include "solvers/matrix/stencil.hpp"
#include "solvers/separable/modes.hpp"

namespace heptad {

struct Separation {
  int line_axis = 0;
  std::array<AxisStencil, 3> stencils;
  std::array<std::vector<double>, 3> layers;  // P; 0 for the axis of the lines
};

struct NotSeparable : InputError {
  using InputError::InputError;
};

// Separates with the line axis that leaves the cheapest transforms, or throws NotSeparable. Unless `insist`
// is set, the transforms must also be cheap enough to beat multigrid.
Separation separate(Context& context, const Stencil& matrix, bool insist);

bool is_worth_separating(Context& context, const Stencil& matrix);

// Separates a stencil of at most two dimensions into as few lines as possible, side by side along an axis
// that is not periodic. Throws NotSeparable.
Separation separate_plane(Context& context, const Stencil& matrix);

// Returns the longer of the two axes across the lines.
int row_axis_of(const Separation& separation);

// Returns the 1D stencils through the middle cell, whether or not the stencil is separable.
std::array<AxisStencil, 3> stencils_through_middle(Context& context, const Stencil& matrix);

}  // namespace heptad

// The terms of R and K (see stepper.hpp) as passes over fields, for the steppers that do not fuse them.
#pragma once

#include "discretization/conduction/stepper.hpp"
#include "solvers/base/reduction.hpp"

namespace heptad::conduction {

// Sets `heat` to R(T) without the walls: conduction, sources, reactions and advection.
void set_to_heat_within(Context& context, const State& state, const FaceCoefficients& faces, Out heat);
void add_reaction_loss(Context& context, const State& state, Out row_sum);

inline constexpr int all_axes = -1;

// These add the terms of the walls that face along an axis, or of all. A temperature view without data counts
// as 0.
void add_wall_conductance(Context& context, const Step& step, int axis, Out row_sum);
void add_wall_heat(Context& context, const State& state, const BoundaryFaces& walls, int axis, double weight,
                   In temperature, Out heat);

// Sums the heat that enters at `temperature + rise` through those walls.
void sum_wall_heat(Context& context, const Step& step, int axis, In temperature, In rise, Sum* sum);
double wall_heat_after(Context& context, const Step& step, In temperature, In rise);

// Adds `weight` times a boundary's heat flow to `sum` on the back end. If `is_first`, the sum starts from 0.
// If a `rise` is given, the flow is that at the temperature plus the rise.
void add_boundary_flow(Context& context, const State& state, const SurfaceView& surface, int boundary,
                       double weight, bool is_first, double* sum, In rise = {});

}  // namespace heptad::conduction

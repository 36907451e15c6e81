// Newton's method for a steady state whose conductivity varies too steeply with the temperature to be lagged.
// The Jacobian acts by a difference of two residuals, and BiCGStab inverts it, with the lagged matrix as its
// preconditioner. A correction x changes Kirchhoff's potential, the integral of k dT, by k x. Conduction
// within a material is linear in that potential, so a jump of k does not slow the iteration.
#pragma once

#include <functional>

#include "discretization/conduction/implicit_stepper.hpp"

namespace heptad::conduction {

// `assemble` must set the stepper's lagged system at the present temperature, and return whether all
// properties are in range. The iteration ends at a correction of `tolerance` times the range of the field. If
// it fails, the temperature is left as it was.
void solve_by_newton(Context& context, State& state, ImplicitStepper& stepper, const Step& step,
                     const std::function<bool()>& assemble, double tolerance);

}  // namespace heptad::conduction

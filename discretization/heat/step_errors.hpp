// Finds steps that are stable but wrong. What is much faster than the step should have died away, yet a split
// scheme can leave it frozen, and a second-order one flips its sign in every step. Either way it stays in the
// temperature, so a look at one step shows what all before it have left.
//
// With Tm = T + theta dT, and D the diagonal of shift C + K, a cell's errors are estimated by one Jacobi
// step:
//   of splitting,  |R(Tm) - C dT / dt| / (theta D);   of ringing,  |R(T + dT) - R(Tm)| / D,  where K
//   outweighs C.
#pragma once

#include "discretization/heat/stepper.hpp"

namespace heptad {

// The largest in any cell.
struct StepErrors {
  double splitting;
  double ringing;
};

// Once the step has been queued. `start` is the temperature before it.
StepErrors estimate_errors(Context& context, const Step& step, In start);

}  // namespace heptad

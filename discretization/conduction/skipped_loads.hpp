// A step samples a load at a few values of the field, so it could pass over a peak between them, and its
// error estimate would see nothing. This compares such samples with the load's true mean over the values
// passed.
#pragma once

#include "discretization/conduction/stepper.hpp"

namespace heptad::conduction {

class SkippedLoads {
 public:
  SkippedLoads(Context& context, const Problem& problem);

  // The largest change of the field that a stage from `start` may have missed. `storage` is the heat per unit
  // time that raises each cell by 1 within the stage.
  double error(Context& context, const Step& stage, In start, In storage) const;

 private:
  Buffer<double> breaks_;  // of all sources, fluxes and films
};

}  // namespace heptad::conduction

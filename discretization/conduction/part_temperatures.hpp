// The temperatures of one material's parts of cut cells. The fit of probe_fit.hpp gives the value at a part's
// centroid wherever the node of its cell does not stand for it: if the node lies in another material, at a
// slanted interface of high contrast, and at a thin slanted insulator.
#pragma once

#include "discretization/conduction/probe.hpp"

namespace heptad::conduction {

struct FittedPoint {
  Index cell;
  Subrange terms;
};

class PartTemperatures {
 public:
  // All ranks must construct it together.
  PartTemperatures(Context& context, const State& state, Label material);

  // Returns values in the back end's memory: one for each part of the network, and then one for each point on
  // the surface of a thin insulator, or of a material that holds no node, whose extremes the nodes would
  // miss.
  const double* sample(Context& context);
  Count size() const { return size_; }

 private:
  const State* state_;
  Count size_ = 0;
  Buffer<FittedPoint> points_;
  Buffer<FitTerm> terms_;
  Buffer<double> values_;
};

}  // namespace heptad::conduction

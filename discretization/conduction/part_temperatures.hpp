// The temperatures of one material's parts of cut cells. A part has that of its cell's node, with three
// exceptions, in which the fit of probe_fit.hpp gives the value at its centroid: at a slanted interface of
// high contrast, where the node continues the conductor, at a thin slanted insulator, and in a material that
// is too thin to hold any node.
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

  bool holds_no_node() const { return holds_no_node_; }

  // Returns values in the back end's memory: one for each part of the network, and then one for each point on
  // the surface of a material that holds no node.
  const double* sample(Context& context);
  Count size() const { return size_; }

 private:
  const State* state_;
  bool holds_no_node_ = false;
  Count size_ = 0;
  Buffer<FittedPoint> points_;
  Buffer<FitTerm> terms_;
  Buffer<double> values_;
};

}  // namespace heptad::conduction

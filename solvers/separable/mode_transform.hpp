// Takes values on a box into the modes of a stencil along one axis, and back. Between the two, dividing by
// the eigenvalues would solve K x = b on every line.
#pragma once

#include <memory>

#include "solvers/runtime/field.hpp"
#include "solvers/separable/modes.hpp"

namespace heptad {

class ModeTransform {
 public:
  ModeTransform() = default;
  ModeTransform(const ModeTransform&) = delete;
  ModeTransform& operator=(const ModeTransform&) = delete;
  virtual ~ModeTransform() = default;

  virtual const std::vector<double>& eigenvalues() const = 0;

  // The two views must not overlap.
  virtual void forward(Context& context, In values, Out modes) = 0;
  virtual void backward(Context& context, In modes, Out values) = 0;
};

// Of a box that begins at 0. By FFT where the stencil allows it and the axis is long enough to gain, and
// otherwise by a dense product.
std::unique_ptr<ModeTransform> make_mode_transform(Context& context, const Box& box, int axis,
                                                   const AxisStencil& stencil);

}  // namespace heptad

// A batch's figures at today's spots: from the polynomial through the six nearest nodes along each axis, and
// for theta from the prices of the last three steps.
#pragma once

#include <vector>

#include "discretization/options/operator.hpp"

namespace heptad::option {

class Readout {
 public:
  static constexpr int points = 6;
  static constexpr int times = 3;

  Readout(Context& context, Members members);

  // The values this many steps before today's.
  void take(Context& context, int steps_before, const Field<>& value);

  // Waits for the back end.
  std::vector<Figures> figures() const;

 private:
  Members members_;
  Box patch_;
  Buffer<Index> corners_;
  Buffer<double> patches_;  // [time][member][z][y][x]
};

}  // namespace heptad::option

// Puts into words why a nonlinear solve has failed: the time, the place, the temperature and the formula.
#pragma once

#include <string>

#include "discretization/conduction/stepper.hpp"

namespace heptad::conduction {

struct Setback {
  const Step& step;
  Index cell;
  bool is_invalid;  // whether a value there is no number; otherwise the iteration has not settled there
  bool has_grown;   // whether a source rises with its own field
};

// Every rank must call this, and gets the same text.
std::string diagnose(Context& context, const Setback& setback);

}  // namespace heptad::conduction

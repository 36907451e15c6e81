// Denoising by mean curvature, as plain data. The clean image u of a noisy image f minimises the integral of
//   weight |div N(grad u)| + (u - f)^2 / 2,   N(p) = p / sqrt(1 + |p|^2).
// Gradients are forward differences, which are 0 across the sides, and div is their negative transpose.
#pragma once

#include <memory>

#include "discretization/model/any_problem.hpp"

namespace heptad::denoise {

inline constexpr std::array field_names{"image", "noisy"};
inline constexpr std::array result_names{"objective", "initial_objective"};

struct Problem {
  Grid grid;  // uniform, along x and y
  Formula image;
  double weight = 0;
  int iterations = 0;
};

std::shared_ptr<AnyProblem> as_any(Problem problem);

}  // namespace heptad::denoise

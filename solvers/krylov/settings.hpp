// What a caller may ask of an iterative solve.
#pragma once

#include <array>
#include <cstdint>

namespace heptad {

enum class PreconditionerKind : std::uint8_t { automatic, none, jacobi, ilu0 };

inline constexpr std::array preconditioner_names{"auto", "none", "jacobi", "ilu0"};

struct StoppingRule {
  double tolerance = 1e-8;  // of the residual's 2-norm, relative to that of the right-hand side
  int max_iterations = 20000;
};

}  // namespace heptad

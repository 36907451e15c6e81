// A dense solve by cuBLAS, for benchmarks. It needs a GPU, and throws a MachineError if cuBLAS is missing.
#pragma once

#include <functional>

#include "solvers/runtime/context.hpp"

namespace heptad {

// Returns a function that solves L U x = b in place, given dense factors. L has a unit diagonal.
std::function<void(double* x)> make_cublas_substitution(Context& context, int size, const double* by_columns);

// The result factors the blocks in place, and replaces the vectors by the solutions.
std::function<void()> make_cublas_batch_solve(Context& context, int size, int count, float* blocks,
                                              float* vectors);

}  // namespace heptad

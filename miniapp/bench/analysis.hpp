// What the analysis phase of sparse triangular solves costs, against the solves themselves.
#pragma once

#include "miniapp/bench/bench.hpp"

namespace heptad {

// Every method on one square matrix. `allowed` is the relative error beyond which a result is wrong.
void compare_methods(Context& context, const NamedMatrix& given, int iterations, double allowed,
                     BenchReport& report);

// A few methods on cubes up to so many cells a side.
void sweep_sizes(Context& context, int largest, BenchReport& report);

// Dense triangular solves against sparse ones, on small cubes.
void find_dense_limit(Context& context, BenchReport& report);

}  // namespace heptad

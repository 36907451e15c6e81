// The three ways in which a run fails. Each has its own exit status.
#pragma once

#include <stdexcept>

namespace heptad {

struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// No convergence, a breakdown, unbounded growth or a value that is not finite.
struct NumericalError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A lack of memory, or a failure of the disk or the GPU.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace heptad

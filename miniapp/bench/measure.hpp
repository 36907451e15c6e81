// Timing by the back end's own clock.
#pragma once

#include <array>
#include <functional>

#include "solvers/runtime/context.hpp"

namespace heptad {

struct PhaseTimes {
  std::array<double, phase_names.size()> ms{};
  double total_ms = 0;

  double operator[](Phase phase) const { return ms[static_cast<std::size_t>(phase)]; }
};

// The repeat with the median time, after a warm-up: of nine, or of fewer once they have taken a second.
// `prepare` is not timed.
PhaseTimes median_phases(
    Context& context, const std::function<void()>& work, const std::function<void()>& prepare = [] {});

inline double median_ms(
    Context& context, const std::function<void()>& work, const std::function<void()>& prepare = [] {}) {
  return median_phases(context, work, prepare).total_ms;
}

// Read plus written, by a large copy.
double copy_bytes_per_ms(Context& context);

// Refuses a benchmark that would not fit, before it allocates.
void require_memory(const Context& context, double backend_bytes, double host_bytes);

// The three line solves of an ADI step on a cube, with bands already stored in the layouts that cuSPARSE
// wants. Only in a build with CUDA.
double cusparse_line_solves_ms(Context& context, int size);

}  // namespace heptad

// Benchmarks of the code that `heptad run` uses, each row beside a peer in the same process and checked for
// error.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "solvers/runtime/context.hpp"

namespace heptad {

struct BenchRow {
  std::string name;
  double ms = 0;
  std::string peer;  // empty if there is none
  std::optional<double> peer_ms;
  std::optional<double> floor_ms;  // the bytes that must move, at the measured copy rate
  double error = 0;                // relative, against an independent result
  double error_allowed = 0;
};

// With a size, the rows for a cube of that many cells a side; without, the standard rows of the back end.
std::vector<BenchRow> bench_ilu(Context& context, std::optional<int> size);
std::vector<BenchRow> bench_adi(Context& context, std::optional<int> size);

// The median over repeats, after a warm-up, by the back end's own clock. `prepare` is not timed.
double median_ms(
    Context& context, int repeats, const std::function<void()>& work,
    const std::function<void()>& prepare = [] {});

// Read plus written, by a large copy.
double copy_bytes_per_ms(Context& context);

// Refuses a benchmark that would not fit, before it allocates.
void require_memory(const Context& context, double backend_bytes, double host_bytes);

}  // namespace heptad

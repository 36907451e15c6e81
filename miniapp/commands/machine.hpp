// What a command needs of the machine: a back end that works, and places for its files.
#pragma once

#include <omp.h>

#include <cstddef>
#include <filesystem>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "miniapp/cli/console.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {

struct Case;
struct RunPlan;

// Returns one back end for all ranks: by default the GPU, or else the CPU with a note that says why. Throws a
// MachineError if a GPU is requested and none can be used.
Backend choose_backend(std::optional<Backend> requested, Console& console, const Communicator& comm = {});

// As above, but by default a case that the CPU would finish sooner runs there, and CUDA is never started.
Backend choose_backend(std::optional<Backend> requested, Console& console, const Case& the_case);

// A case on the CPU gets no more threads than help, unless OMP_NUM_THREADS names their number.
int threads_for(const Context& context, const Case& the_case);

// Sets the number of OpenMP threads until the end of the scope.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) { omp_set_num_threads(threads); }
  ~ThreadLimit() { omp_set_num_threads(before_); }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  int before_ = omp_get_max_threads();
};

// The disk that holds a folder, which need not exist. A disk that does not tell its size counts as unlimited.
struct Disk {
  explicit Disk(const std::filesystem::path& folder);

  // Says what is wrong and what helps, if the output of a case takes more than `room`.
  std::optional<std::string> shortage(const Case& the_case, const RunPlan& plan, double needed,
                                      double room) const;

  std::filesystem::path place;  // the nearest folder that exists
  double capacity = std::numeric_limits<double>::infinity();
  double available = capacity;
};

bool is_standard_output(const std::filesystem::path& file);

// Refuses an output file whose folder does not exist, or that is also one of `others`.
void require_writable(const std::filesystem::path& file, std::string_view option,
                      const std::vector<std::optional<std::filesystem::path>>& others);

}  // namespace heptad

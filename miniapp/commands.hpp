// The program's commands, each in the file of its name. They throw what keeps them from finishing.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "miniapp/console.hpp"
#include "miniapp/exit_status.hpp"
#include "miniapp/stopwatch.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {

struct CaseOptions {
  std::optional<Backend> backend;  // none: the GPU if there is one
  std::vector<std::string> overrides;
};

// Without a folder, the output goes to out/<case name>.
ExitStatus run_command(const std::filesystem::path& file,
                       const std::optional<std::filesystem::path>& chosen_folder, const CaseOptions& options,
                       Console& console, const Stopwatch& since_launch);

ExitStatus check_command(const std::filesystem::path& file, const CaseOptions& options, Console& console);

// Each path is a case file, or a folder with case files anywhere below it.
ExitStatus verify_command(const std::vector<std::filesystem::path>& paths, const CaseOptions& options,
                          Console& console);

struct BenchOptions {
  std::string suite;
  std::optional<Backend> backend;
  std::optional<int> grid;  // cells along each side of a cube; none: the suite's standard sizes
  bool json = false;
};

// What `suite` may be.
std::vector<std::string> bench_suites();

ExitStatus bench_command(const BenchOptions& options, Console& console);

}  // namespace heptad

// The options and entry point of each command. A command throws an error that keeps it from finishing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "miniapp/cli/console.hpp"
#include "miniapp/driver/exit_status.hpp"
#include "miniapp/driver/stopwatch.hpp"
#include "solvers/parallel/communicator.hpp"
#include "solvers/sparse/sparse_options.hpp"
#include "solvers/sparse/structured_solver.hpp"

namespace heptad {

using OptionalPath = std::optional<std::filesystem::path>;

struct CaseOptions {
  std::optional<Backend> backend;  // none: the GPU if there is one
  std::vector<std::string> overrides;
};

struct RunOptions : CaseOptions {
  std::filesystem::path file;
  OptionalPath folder;  // none: out/<case name>
  OptionalPath export_matrix;
  OptionalPath export_rhs;
  bool restart = false;
  bool overwrite = false;
  bool catches_signals = true;
};

ExitStatus run_command(const RunOptions& options, Console& console, const Stopwatch& since_launch,
                       const Communicator& comm);

ExitStatus check_command(const std::filesystem::path& file, const CaseOptions& options, Console& console,
                         const Communicator& comm);

// Each path is a case file, or a folder with case files anywhere below it.
ExitStatus verify_command(const std::vector<std::filesystem::path>& paths, const CaseOptions& options,
                          Console& console, const Communicator& comm);

enum class Refined : std::uint8_t { both, space, time };

struct ConvergeOptions : CaseOptions {
  std::filesystem::path file;
  int levels = 3;
  Refined refined = Refined::both;
  bool json = false;
};

ExitStatus converge_command(const ConvergeOptions& options, Console& console, const Communicator& comm);

struct SolveOptions {
  std::filesystem::path matrix;
  OptionalPath rhs;  // none: A times ones
  OptionalPath solution;
  std::optional<Backend> backend;
  SparseOptions solver;
  std::optional<StructuredMethod> structured;  // instead of the solver's method
  StructuredOptions structure;
  StoppingRule stopping;
  bool json = false;
};

ExitStatus solve_command(const SolveOptions& options, Console& console, const Stopwatch& since_launch);

struct EigenOptions {
  std::filesystem::path matrix;
  OptionalPath mass;
  std::optional<int> block;
  std::optional<int> count;
  double near = 0;
  double compression = 0;
  std::optional<Backend> backend;
  bool json = false;
};

ExitStatus eigen_command(const EigenOptions& options, Console& console);

struct QuadraticOptions {
  std::array<std::filesystem::path, 3> matrices;
  OptionalPath solution;
  std::optional<Backend> backend;
  bool json = false;
};

ExitStatus quadratic_command(const QuadraticOptions& options, Console& console);

struct InspectOptions {
  std::filesystem::path matrix;
  std::optional<Backend> backend;
  bool json = false;
};

ExitStatus inspect_command(const InspectOptions& options, Console& console);

struct GraphOptions {
  std::size_t algorithm = 0;  // its place in graph::algorithms
  std::filesystem::path file;
  std::optional<int> source;           // as the file numbers it; none: the first vertex
  std::optional<std::size_t> storage;  // its place in graph::storage_names; none: as the rules choose
  OptionalPath values;
  std::optional<Backend> backend;
  bool json = false;
};

ExitStatus graph_command(const GraphOptions& options, Console& console);

struct BenchOptions {
  std::string suite;
  OptionalPath matrix;
  OptionalPath svg;
  OptionalPath folder;  // the folder of report.html
  std::optional<Backend> backend;
  std::optional<int> grid;  // cells along each side of a cube; none: the suite's standard sizes
  std::optional<int> iterations;
  bool sweep = false;
  bool dense = false;
  bool json = false;
};

std::vector<std::string> bench_suites();

ExitStatus bench_command(const BenchOptions& options, Console& console);

}  // namespace heptad

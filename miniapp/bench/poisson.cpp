// Times each stencil solver to a residual of 1e-8, and the tortuosity of a scanned electrode.
#include <fmt/format.h>
#include <omp.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <sstream>

#include "discretization/models/scan/model.hpp"
#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/cube_system.hpp"
#include "miniapp/bench/measure.hpp"
#include "miniapp/bench/peers.hpp"
#include "miniapp/driver/case.hpp"
#include "solvers/stencil/stencil_solver.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

constexpr double jump = 1e4;
constexpr double allowed_difference = 1e-6;

struct TimedSolve {
  double ms = 0;
  double setup_ms = 0;
  int iterations = 0;
  double sum = 0;  // the sum of the solution, by which methods are compared
};

constexpr SolverOptions pcg_with(PreconditionerKind kind) { return {GridMethod::pcg, kind}; }
constexpr SolverOptions multigrid_options = pcg_with(PreconditionerKind::multigrid);
constexpr SolverOptions direct_options{GridMethod::direct};

double sum_of(const Field<>& x) {
  const std::vector<double> values = x.to_host();
  return std::reduce(values.begin(), values.end());
}

TimedSolve time_solver(Context& context, CubeSystem& system, const SolverOptions& requested) {
  StencilSolver solver(system.matrix, requested);
  solver.factor(context);
  SolveReport solve;
  const auto work = [&] {
    solver.analyse(context);
    solver.factor(context);
    solve = solver.solve(context, system.b, system.x, {});
  };
  const PhaseTimes times = median_phases(context, work, [] {}, 300);
  return {times.total_ms, times.total_ms - times[Phase::solve], solve.iterations,
          solve.succeeded() ? sum_of(system.x) : std::numeric_limits<double>::quiet_NaN()};
}

// hypre runs with as many MPI ranks as heptad has threads.
std::optional<TimedSolve> time_hypre(const UnitCube& cube) {
  const std::optional<fs::path> program = find_peer("heptad_hypre");
  const int ranks = omp_get_max_threads();
  if (!program || cube.n < ranks) return std::nullopt;
  // The path reaches the shell as a variable, whatever it holds.
  setenv("HEPTAD_HYPRE", program->c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  const std::string command =
      fmt::format(R"(mpirun --allow-run-as-root --oversubscribe --bind-to none --mca oob_tcp_if_include lo )"
                  R"(--mca pml ob1 --mca btl self,vader -np {} "$HEPTAD_HYPRE" {} {} 2>/dev/null </dev/null)",
                  ranks, cube.n, cube.jump);
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"),
                                                   pclose);  // NOLINT(cert-env33-c)
  std::array<char, 200> line{};
  if (!pipe || std::fgets(line.data(), line.size(), pipe.get()) == nullptr) return std::nullopt;
  TimedSolve timed;
  std::istringstream words(line.data());
  return words >> timed.ms >> timed.iterations >> timed.sum ? std::optional(timed) : std::nullopt;
}

class PoissonComparison {
 public:
  PoissonComparison(Context& context, BenchReport& report) : context_(context), report_(report) {}

  void add_cube(const UnitCube& cube) {
    const bool is_uniform = cube.jump == 1;
    CubeSystem system(context_, cube);
    const TimedSolve reference = time_solver(context_, system, pcg_with(PreconditionerKind::ilu0));
    const auto add = [&](const char* method, const TimedSolve& timed) {
      const double difference = std::fabs(timed.sum / reference.sum - 1);
      report_.judge(fmt::format("{} on {}^3", method, cube.n), difference, allowed_difference);
      table_.rows.push_back({is_uniform ? "Poisson" : "jumps", static_cast<double>(cube.n), method,
                             static_cast<double>(timed.iterations),
                             cell_of(timed.setup_ms > 0 ? std::optional(timed.setup_ms) : std::nullopt),
                             timed.ms, difference});
      return difference;
    };

    if (is_uniform) add("direct", time_solver(context_, system, direct_options));
    const TimedSolve multigrid = time_solver(context_, system, multigrid_options);
    BenchRow row;
    row.name = fmt::format("poisson.{}.{}", is_uniform ? "multigrid" : "jumps", cube.n);
    row.ms = multigrid.ms;
    row.error = add("multigrid", multigrid);
    add("ilu0", reference);
    add("jacobi", time_solver(context_, system, pcg_with(PreconditionerKind::jacobi)));
    if (const std::optional<TimedSolve> hypre = context_.on_gpu() ? std::nullopt : time_hypre(cube)) {
      row.peer = "hypre PFMG-PCG";
      row.peer_ms = hypre->ms;
      add("hypre PFMG-PCG", *hypre);
    }
    report_.rows.push_back(row);
  }

  BenchTable table() const { return table_; }

 private:
  Context& context_;
  BenchReport& report_;
  BenchTable table_{"poisson",
                    "Set-up and solve to 1e-8",
                    {{"problem", "problem"},
                     {"side", "side", "{:.0f}"},
                     {"method", "method"},
                     {"iterations", "iterations", "{:.0f}"},
                     {"setup_ms", "set-up ms", "{:.3g}"},
                     {"ms", "ms", "{:.4g}"},
                     {"difference", "against ilu0", "{:.1e}"}}};
};

BenchTable growth_table(Context& context, int largest) {
  BenchTable table{
      "poisson_growth",
      "Multigrid as the grid grows",
      {{"side", "side", "{:.0f}"}, {"iterations", "iterations", "{:.0f}"}, {"ms", "ms", "{:.4g}"}}};
  for (int n = std::max(largest / 8, 1); n <= largest; n *= 2) {
    CubeSystem system(context, {n});
    const TimedSolve timed = time_solver(context, system, multigrid_options);
    table.rows.push_back({static_cast<double>(n), static_cast<double>(timed.iterations), timed.ms});
  }
  return table;
}

// `auto` chooses a preconditioner from timings like these. They omit the set-up, which time steps reuse.
BenchTable stiffness_table(Context& context, int n) {
  BenchTable table{"poisson_stiffness",
                   fmt::format("A time step on {}^3 with jumps of 10, in ms without set-up", n),
                   {{"stiffness", "stiffness", "{:g}"}}};
  const std::array kinds{PreconditionerKind::jacobi, PreconditionerKind::ilu0, PreconditionerKind::multigrid};
  for (const PreconditionerKind kind : kinds)
    table.columns.push_back({name_of(kind), name_of(kind), "{:.3g}"});
  for (const double stiffness : {0.1, 1.0, 10.0, 100.0, 1000.0}) {
    CubeSystem system(context, {n, 10, 6 / stiffness});
    auto& row = table.rows.emplace_back(1, stiffness);
    for (const PreconditionerKind kind : kinds) {
      const TimedSolve timed = time_solver(context, system, pcg_with(kind));
      row.emplace_back(timed.ms - timed.setup_ms);
    }
  }
  return table;
}

// The time runs from the voxels in host memory to the tortuosity, and includes every allocation.
std::optional<BenchRow> time_electrode(Context& context) {
  const char* const given = std::getenv("HEPTAD_REFERENCE");  // NOLINT(concurrency-mt-unsafe)
  const fs::path folder = fs::path(given != nullptr ? given : "../shared/reference") / "heat";
  if (std::error_code absent; !fs::exists(folder / "electrode_256.h5", absent)) return std::nullopt;
  const Case electrode = parse_case(
      "{model: effective_conductivity, voxels: {file: electrode_256.h5}, conductivity: {0: 1}, axes: z, "
      "solver: {tolerance: 1e-3}}",
      folder / "electrode.yaml");
  constexpr double published = 2.0772;
  BenchRow row;
  row.name = "poisson.electrode.256";
  row.ms = median_ms(context, [&] {
    scan::ScanModel model(context, data_of<scan::Problem>(*electrode.problem));
    model.solve();
    row.error = std::fabs(model.properties().along[2].tortuosity / published - 1);
  });
  return row;
}

}  // namespace

void bench_poisson(Context& context, const BenchRequest& request, BenchReport& report) {
  const int n = request.grid.value_or(context.on_gpu() ? 256 : 128);
  const int largest = request.grid.value_or(context.on_gpu() ? 512 : 256);
  require_memory(context, 170 * std::pow(largest + 2, 3), 10 * std::pow(largest + 2, 3));
  PoissonComparison comparison(context, report);
  if (!request.grid) comparison.add_cube({95});
  comparison.add_cube({n});
  comparison.add_cube({n, jump});

  BenchTable table = comparison.table();
  if (const auto row = request.grid ? std::nullopt : time_electrode(context)) {
    report.add(*row, 5e-4);
  } else if (!request.grid) {
    table.notes.emplace_back(
        "No electrode: HEPTAD_REFERENCE names no folder that holds heat/electrode_256.h5.");
  }
  report.tables.push_back(std::move(table));
  bench_separable(context, n, report);
  report.tables.push_back(growth_table(context, largest));
  report.tables.push_back(stiffness_table(context, std::min(n, context.on_gpu() ? 128 : 64)));
}

}  // namespace heptad

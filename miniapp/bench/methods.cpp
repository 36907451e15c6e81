// Times every way of ordering the triangular solves, on one matrix.
#include <fmt/format.h>

#include <numeric>

#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/bench_solver.hpp"
#include "postprocess/graphics/chart.hpp"
#include "solvers/base/phrases.hpp"
#include "solvers/graph/algorithms.hpp"
#include "solvers/matrix/structure.hpp"
#include "solvers/sparse/levels.hpp"
#include "solvers/testing/random_stencil.hpp"

namespace heptad {
namespace {

struct Method {
  std::string name;
  SparseOptions options;
  Backend backend;

  bool is_jacobi() const { return options.preconditioner == PreconditionerKind::jacobi; }
  bool is_grid() const { return options.factor.triangular == TriangularMethod::grid; }
  bool is_natural_ilu() const { return !is_jacobi() && !options.multicolour; }
};

struct Result {
  Method method;
  Timing timing;
  double error = 0;
  double shift = 0;
  std::optional<double> levels;
  std::optional<double> iterations;  // to the default tolerance

  double set_up_ms() const { return timing.analysis_ms + timing.factor_ms; }
  double whole_ms() const { return set_up_ms() + iterations.value_or(INFINITY) * timing.iteration_ms; }
};

std::vector<Method> methods_of(Backend backend, bool is_grid) {
  using enum TriangularMethod;
  std::vector<Method> methods;
  const auto add = [&](const std::string& name, TriangularMethod method) -> SparseOptions& {
    return methods.emplace_back(Method{name, ilu0_by(method), backend}).options;
  };
  const auto add_own = [&](const std::string& prefix, std::vector<TriangularMethod> list) {
    if (is_grid) list.push_back(grid);
    for (const TriangularMethod method : list) add(prefix + name_of(method), method);
  };
  const bool gpu = backend == Backend::cuda;
  if (gpu) {
    add("cuSPARSE, combined", cusparse);
    add("cuSPARSE, split", cusparse).factor.cusparse_split = true;
    add("cuSPARSE, factor by levels", cusparse).factor.cusparse_levels = true;
  }
  const std::string prefix = gpu ? "" : "CPU ";
  if (!gpu) add("CPU sequential", sequential);
  add_own(prefix, {levels, sync_free, sync_free_sorted});
  add(prefix + "multicolour", levels).multicolour = true;
  add(prefix + "Jacobi", automatic).preconditioner = PreconditionerKind::jacobi;
  backend = Backend::cpu;
  if (gpu) add_own("CPU ", {sequential, levels});
  return methods;
}

// Computes M^-1 b by the textbook code.
std::vector<double> reference_application(Context& context, const HostCsr& matrix,
                                          const std::vector<double>& b, const Result& result) {
  std::vector<double> z(b.size());
  if (result.method.is_jacobi()) {
    for (int row = 0; row < matrix.rows(); ++row) z[row] = b[row] / *entry(matrix, row, row);
    return z;
  }
  std::vector<int> order(b.size());
  std::iota(order.begin(), order.end(), 0);
  if (result.method.options.multicolour) order = graph::multicolour_order(context, matrix);
  const HostCsr ordered = permuted(matrix, order);
  PlainCsrPcg plain(ordered);
  plain.factor(result.shift);
  std::vector<double> values(b.size());
  for (std::size_t n = 0; n < b.size(); ++n) values[n] = b[order[n]];
  plain.apply(values, values);
  for (std::size_t n = 0; n < b.size(); ++n) z[order[n]] = values[n];
  return z;
}

class Comparison {
 public:
  Comparison(const HostCsr& matrix, int iterations)
      : matrix_(matrix), iterations_(iterations), b_(matrix.rows()) {
    std::mt19937_64 random(3);
    matrix.multiply(random_values(matrix.rows(), -1, 1, random), b_);
  }

  Result measure(Context& context, const Method& method) {
    context.timers().reset();
    SparseBenchSolver candidate(context, matrix_, b_, method.options);
    const double ordering_ms = 1e3 * context.timers().seconds(Phase::analysis);
    Result result{method, time_solver(context, candidate, iterations_), 0, 0, {}, {}};
    result.timing.analysis_ms += ordering_ms;

    SparseSolver& solver = candidate.solver();
    result.method.options.method = solver.options().method;
    if (solver.incomplete_factor() != nullptr) result.shift = solver.incomplete_factor()->shift();
    if (!method.is_jacobi()) result.levels = count_levels(context, solver.matrix(), Triangle::lower);

    // All natural orders give one preconditioner, so they share a count of iterations and a reference.
    Shared own;
    Shared& shared = method.is_natural_ilu() ? natural_ : own;
    if (shared.applied.empty()) {
      shared.applied = reference_application(context, matrix_, b_, result);
      const SolveReport solve = solver.solve(context, {});
      if (solve.succeeded()) shared.iterations = solve.iterations;
    }
    result.iterations = shared.iterations;
    result.error = relative_error(result.timing.applied, shared.applied);
    result.timing.applied = result.timing.solved = std::vector<double>();
    return result;
  }

 private:
  struct Shared {
    std::vector<double> applied;
    std::optional<double> iterations;
  };

  const HostCsr& matrix_;
  int iterations_;
  std::vector<double> b_;
  Shared natural_;
};

// Returns the iteration from which a method has taken less time than its rival for the same progress. The
// progress of a solve is assumed to be the same in each iteration.
BenchTable::Cell overtakes(const Result& method, const Result& rival) {
  if (&method == &rival || !method.iterations || !rival.iterations) return {};
  const double gain =
      rival.timing.iteration_ms * *rival.iterations / *method.iterations - method.timing.iteration_ms;
  if (gain <= 0) return "never";
  return std::max(1.0, std::ceil((method.set_up_ms() - rival.set_up_ms()) / gain));
}

BenchTable table_of(const NamedMatrix& given, const std::vector<Result>& results, int iterations) {
  BenchTable table{
      "analysis",
      fmt::format("Analysis against solves for {}: {}, {} entries; times in ms", given.name,
                  count_text(given.matrix.rows(), "row"), fmt::group_digits(given.matrix.entries())),
      {{"method", "method"},
       {"levels", "levels"},
       {"rows_per_level", "rows/level", "{:.0f}"},
       {"analysis_ms", "analysis", "{:.3f}"},
       {"factorization_ms", "factor", "{:.3f}"},
       {"solve_ms", "solve", "{:.3f}"},
       {"analysis_over_solve", "ratio", "{:.1f}"},
       {"iteration_ms", "iteration", "{:.3f}"},
       {"analysis_percent", "share", "{:.1f}%"},
       {"iterations", "needed"},
       {"overtakes_jacobi", "> Jacobi"},
       {"overtakes_cpu", "> CPU"},
       {"error", "error", "{:.0e}"}}};
  const Result& jacobi = *std::ranges::find_if(results, [](const Result& r) { return r.method.is_jacobi(); });
  // The grid method is compared with the CPU's grid method, and any other with the CPU's best general one.
  const auto cpu_rival = [&](bool on_grid) -> const Result& {
    return *std::ranges::min_element(results, {}, [&](const Result& r) {
      return std::pair(
          r.method.backend != Backend::cpu || r.method.is_jacobi() || r.method.is_grid() != on_grid,
          r.whole_ms());
    });
  };
  for (const Result& r : results) {
    const Timing& t = r.timing;
    table.rows.push_back(
        {r.method.name, cell_of(r.levels), r.levels ? cell_of(given.matrix.rows() / *r.levels) : cell_of({}),
         t.analysis_ms, t.factor_ms, t.apply_ms, t.analysis_ms / t.apply_ms, t.iteration_ms,
         100 * t.analysis_ms / (r.set_up_ms() + iterations * t.iteration_ms), cell_of(r.iterations),
         overtakes(r, jacobi),
         r.method.backend == Backend::cpu ? cell_of({}) : overtakes(r, cpu_rival(r.method.is_grid())),
         r.error});
    if (r.shift > 0)
      table.notes.push_back(fmt::format("{} has its diagonal shifted by {:g}.", r.method.name, r.shift));
  }
  table.rows.push_back({"quoted: csrsv, GTX 550 Ti", {}, {}, 210.0, {}, 35.0, 6.0, {}, 37.5});
  table.notes.insert(
      table.notes.end(),
      {"solve: with L and then U; grid also enters and leaves its layout, which its iterations do not.",
       fmt::format(
           "ratio: analysis over solve. needed: iterations of {} to 1e-8 for a random x, if it converged.",
           name_of(jacobi.method.options.method)),
       fmt::format("share: of analysis in set-up and {}.", count_text(iterations, "iteration")),
       fmt::format(
           "> Jacobi, > CPU: the iteration from which it is ahead of Jacobi, and of {} (grid: of CPU grid).",
           cpu_rival(false).method.name),
       "The quoted row is not measured here: 860,000 rows, 210 ms of analysis and 350 ms for 10 solves."});
  if (jacobi.method.backend == Backend::cpu)
    table.notes.emplace_back("No GPU is in use, so these are the CPU's rows only.");
  return table;
}

std::string chart_of(const std::string& title, const std::vector<Result>& results, int iterations) {
  std::vector<std::string> labels;
  std::vector<ChartSeries> parts{
      {"analysis", {}}, {"factorisation", {}}, {count_text(iterations, "iteration"), {}}};
  for (const Result& r : results) {
    labels.push_back(r.method.name);
    parts[0].values.push_back(r.timing.analysis_ms);
    parts[1].values.push_back(r.timing.factor_ms);
    parts[2].values.push_back(iterations * r.timing.iteration_ms);
  }
  return stacked_bars_svg(title, "ms", labels, parts);
}

}  // namespace

void compare_methods(Context& context, const NamedMatrix& given, int iterations, double allowed,
                     BenchReport& report) {
  const std::optional<GridMatrix> grid = recognise_grid(given.matrix);
  Context host(Backend::cpu);
  Comparison comparison(given.matrix, iterations);
  std::vector<Result> results;
  for (const Method& method : methods_of(context.backend(), grid && grid->has_positive_pivots())) {
    results.push_back(comparison.measure(method.backend == Backend::cpu ? host : context, method));
    report.judge(method.name, results.back().error, allowed);
  }
  report.tables.push_back(table_of(given, results, iterations));
  report.svg = chart_of(fmt::format("A short solve of {} on {}", given.name, context.device_name()), results,
                        iterations);
}

}  // namespace heptad

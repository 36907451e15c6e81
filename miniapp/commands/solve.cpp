// heptad solve: A x = b for a matrix in a file.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "heptad/errors.hpp"
#include "miniapp/commands/commands.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/commands/matrix_input.hpp"
#include "miniapp/driver/descriptions.hpp"
#include "solvers/base/phrases.hpp"
#include "solvers/sparse/sparse_solver.hpp"

namespace heptad {
namespace {

using Json = nlohmann::ordered_json;

struct Attempt {
  SparseOptions used;
  std::optional<StructuredMethod> structured;
  int block = 1;
  Count fallbacks = 0;
  std::optional<SolveReport> report;
  double shift = 0;
  std::vector<double> x;
  std::vector<std::string> warnings;
  std::optional<std::string> error;

  const char* method() const { return structured ? name_of(*structured) : name_of(used.method); }
};

// If every row sums to zero, A times ones is rounding noise that may have no solution, so b is set to 0.
std::vector<double> times_ones(const HostCsr& matrix, Console& console) {
  std::vector<double> b(matrix.rows());
  matrix.multiply(std::vector<double>(matrix.cols, 1), b);
  for (int row = 0; row < matrix.rows(); ++row) {
    double terms = 0;
    for (int n = matrix.starts[row]; n < matrix.starts[row + 1]; ++n) terms += std::fabs(matrix.values[n]);
    if (std::fabs(b[row]) > 4 * std::numeric_limits<double>::epsilon() * terms) return b;
  }
  console.warn("every row sums to zero, so b, which is A times ones, is 0; give --rhs");
  return std::vector<double>(b.size());
}

Attempt attempt_solve(Context& context, const HostCsr& matrix, const std::vector<double>& b,
                      const SparseOptions& options, const StoppingRule& rule) {
  Attempt attempt;
  attempt.used = options;
  attempt.used.preconditioner = resolved(options.preconditioner);
  try {
    SparseSolver solver(context, matrix, options);
    attempt.used = solver.options();
    solver.load(b);
    solver.analyse(context);
    solver.factor(context);
    if (const IncompleteFactor* factor = solver.incomplete_factor();
        factor != nullptr && factor->failed_row()) {
      attempt.shift = factor->shift();
      attempt.warnings.push_back(
          fmt::format("the pivot of row {}{} is {}, so the factors are those of A + {:g} diag(A); the system "
                      "solved is still A x = b",
                      *factor->failed_row() + 1, options.multicolour ? " in the new order" : "",
                      attempt.used.factor.positive_pivots ? "not positive" : "zero", attempt.shift));
    }
    attempt.report = solver.solve(context, rule);
    attempt.x = solver.solution();
    if (attempt.report->status == SolveStatus::stalled)
      attempt.warnings.push_back(stall_warning(*attempt.report, rule));
    if (!attempt.report->succeeded()) attempt.error = failure_of(*attempt.report, rule, attempt.used.method);
  } catch (const NumericalError& error) {
    attempt.error = error.what();
  }
  return attempt;
}

// An option that the method would ignore is refused.
void require_options_of_method(const SolveOptions& options) {
  const SparseOptions& solver = options.solver;
  const bool is_reduction = options.structured == StructuredMethod::block_cr;
  const bool is_batch = options.structured && is_batched(*options.structured);
  if (options.structure.block && !is_reduction && !is_batch)
    throw InputError("--block goes with --method block_cr, ldlt, householder or eigen");
  if (options.structure.compression > 0 && !is_reduction)
    throw InputError("--compression goes with --method block_cr");
  if (options.structure.is_single && !is_batch)
    throw InputError("--precision single goes with --method ldlt or householder");
  if (options.structured && (solver.preconditioner != PreconditionerKind::automatic || solver.multicolour ||
                             solver.format || solver.factor.triangular != TriangularMethod::automatic))
    throw InputError(
        fmt::format("--method {} takes no --preconditioner, --triangular, --ordering or --storage",
                    name_of(*options.structured)));
}

Attempt attempt_structured(Context& context, const HostCsr& matrix, const std::vector<double>& b,
                           const SolveOptions& options) {
  Attempt attempt;
  attempt.used.preconditioner = PreconditionerKind::none;
  attempt.used.format = Format::csr;
  attempt.structured = options.structured;
  attempt.block = options.structure.block.value_or(1);
  try {
    StructuredSolution found =
        solve_structured(context, matrix, b, *options.structured, options.structure, options.stopping);
    attempt.report = found.report;
    attempt.x = std::move(found.x);
    attempt.block = found.block;
    attempt.fallbacks = found.fallbacks;
    if (found.report.status == SolveStatus::stalled)
      attempt.warnings.push_back(stall_warning(found.report, options.stopping));
  } catch (const NumericalError& error) {
    attempt.error = error.what();
  }
  return attempt;
}

// A positive diagonal does not prove a matrix definite. If `auto` chose CG and it breaks down, BiCGStab runs.
Attempt solve_system(Context& context, const HostCsr& matrix, const std::vector<double>& b,
                     const SolveOptions& options) {
  if (options.structured) return attempt_structured(context, matrix, b, options);
  Attempt first = attempt_solve(context, matrix, b, options.solver, options.stopping);
  const bool guessed =
      options.solver.method == KrylovMethod::automatic && first.used.method == KrylovMethod::pcg;
  if (!guessed || !first.error || (first.report && first.report->status != SolveStatus::broke_down))
    return first;
  SparseOptions general = options.solver;
  general.method = KrylovMethod::bicgstab;
  Attempt second = attempt_solve(context, matrix, b, general, options.stopping);
  second.warnings.insert(
      second.warnings.begin(),
      "pcg broke down, as it does where a matrix is not positive definite, and gave way to bicgstab");
  return second;
}

Json as_json(const MatrixInput& input, const Attempt& attempt, const Summary& times) {
  const SparseOptions& used = attempt.used;
  Json timings{{"reading", input.seconds}};
  for (std::size_t n = 0; n < phase_names.size(); ++n) timings[phase_names[n]] = times.phase_seconds[n];
  timings["total"] = times.total_seconds;
  Json json{
      {"status", attempt.error ? "failed" : "done"},
      {"backend", name_of(times.backend)},
      {"rows", input.matrix().rows()},
      {"entries", input.matrix().entries()},
      {"method", attempt.method()},
      {"preconditioner", name_of(used.preconditioner)},
      {"triangular", is_factorisation(used.preconditioner) ? Json(name_of(used.factor.triangular)) : Json()},
      {"ordering", used.multicolour ? "multicolour" : "natural"},
      {"storage", used.format ? Json(name_of(*used.format)) : Json()},
      {"iterations", attempt.report ? attempt.report->iterations : 0},
      {"residual", attempt.report ? Json(attempt.report->residual) : Json()},
      {"solution_sum", attempt.error ? Json() : Json(sum_of(attempt.x))},
      {"block", attempt.block},
      {"fallbacks", attempt.fallbacks},
      {"shift", attempt.shift},
      {"megabytes_per_second", input.megabytes_per_second()},
      {"timings", timings},
      {"warnings", attempt.warnings}};
  if (attempt.error) json["error"] = *attempt.error;
  return json;
}

std::string as_text(const MatrixInput& input, const Attempt& attempt, const Summary& times) {
  const SparseOptions& used = attempt.used;
  std::vector<TableRow> rows{
      {"file", input.reading_phrase()},
      {"matrix", fmt::format("{}, stored as {}", input.size_phrase(), name_of(*used.format))},
      {"solver", solve_phrase({attempt.method(), name_of(used.preconditioner), "", attempt.report->iterations,
                               attempt.report->residual})}};
  if (is_factorisation(used.preconditioner)) {
    rows.push_back({"factors", fmt::format("solved by {}, in {} order", name_of(used.factor.triangular),
                                           used.multicolour ? "multicolour" : "natural")});
  }
  if (attempt.block > 1)
    rows.push_back(
        {"blocks", fmt::format("of {} rows{}", attempt.block,
                               attempt.fallbacks > 0
                                   ? fmt::format(", of which {} had to be diagonalised", attempt.fallbacks)
                                   : "")});
  rows.push_back({"device", times.device});
  return fmt::format("{}\n{}\n{}", input.path.string(), table_text(rows, "<<"), phases_table(times));
}

}  // namespace

ExitStatus solve_command(const SolveOptions& options, Console& console, const Stopwatch& since_launch) {
  require_options_of_method(options);
  // A solution on standard output takes the place of the report.
  if (options.solution && !options.json && is_standard_output(*options.solution)) {
    console.be_quiet();
  } else if (options.solution) {
    require_writable(*options.solution, "--solution", {options.matrix, options.rhs});
  }
  const MatrixInput input(options.matrix);
  input.require_real("solve");
  input.require_square("solve");
  const std::vector<double> b = options.rhs ? read_vector_file(*options.rhs, input.matrix().rows())
                                            : times_ones(input.matrix(), console);
  if (input.file.is_pattern) console.warn("the file has no values, so each entry counts as 1");
  if (!options.rhs && !input.file.rhs.empty())
    console.note("the file's own right-hand side is not used; b is A times ones");

  Context context(choose_backend(options.backend, console));
  Timers& timers = context.timers();
  timers.add(Phase::startup, since_launch.seconds());
  Attempt attempt = solve_system(context, input.matrix(), b, options);
  const TriangularMethod requested = options.solver.factor.triangular;
  if (!is_factorisation(options.solver.preconditioner)) {
    if (requested != TriangularMethod::automatic || options.solver.multicolour)
      attempt.warnings.emplace_back("--triangular and --ordering matter only to ilu0 and ic0");
  } else if (const auto warning = substitution_warning(requested, attempt.used.factor.triangular)) {
    attempt.warnings.push_back(*warning);
  }
  for (const std::string& warning : attempt.warnings) console.warn(warning);
  if (attempt.error) console.error(fmt::format("{}: {}", input.path.string(), *attempt.error));
  if (options.solution && !attempt.error) {
    const auto timed = timers.time(Phase::output);
    write_vector_file(*options.solution, attempt.x);
  }

  Summary times;
  times.backend = context.backend();
  times.device = context.device_name();
  times.take_timings(timers, since_launch.seconds());
  if (options.json) console.print(as_json(input, attempt, times).dump(2) + '\n');
  if (!options.json && !attempt.error) console.print(as_text(input, attempt, times));
  return attempt.error ? ExitStatus::numerics_failed : ExitStatus::done;
}

}  // namespace heptad

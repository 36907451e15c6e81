#include "solvers/krylov/refinement.hpp"

#include "solvers/krylov/bicgstab.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

// Sets x to 0, and so r to b.
double norm_at_zero(Context& context, const Operator& matrix, const double* b, double* x, double* r) {
  context.fill(x, 0, matrix.size() * sizeof(double));
  return matrix.residual(context, b, x, r).residual;
}

double rounding_in(const ResidualNorms& norms) {
  return std::numeric_limits<double>::epsilon() * norms.terms;
}

}  // namespace

SolveReport solve_refined(Context& context, const Operator& matrix, Preconditioner& factors, double* b,
                          double* x, const StoppingRule& rule) {
  constexpr int most_iterations = 100;
  const auto timed = context.timers().time(Phase::solve);
  Buffer<double> r(context, matrix.size());
  const double norm_of_b = norm_at_zero(context, matrix, b, x, r.data());
  factors.apply(context, b, x);
  const ResidualNorms first = matrix.residual(context, b, x, r.data());
  if (norm_of_b > 0 && std::max(first.residual, rounding_in(first)) < rule.tolerance * norm_of_b)
    return {SolveStatus::converged, 0, first.residual / norm_of_b};
  Bicgstab iteration(context, matrix, &factors);
  return Krylov(context, matrix, iteration)
      .solve(context, b, x, {rule.tolerance, std::min(rule.max_iterations, most_iterations)},
             Guess{norm_of_b});
}

// The residual of an unsymmetric matrix may rise for a while before it falls.
SolveReport solve_by_splitting(Context& context, const Operator& matrix, Preconditioner& part,
                               const double* b, double* x, const StoppingRule& rule) {
  constexpr double most_growth = 1e4;
  const auto timed = context.timers().time(Phase::solve);
  Buffer<double> r(context, matrix.size());
  const double norm_of_b = norm_at_zero(context, matrix, b, x, r.data());
  SolveReport report{SolveStatus::converged, 0, norm_of_b == 0 ? 0.0 : 1.0};
  for (double least = 1; !(report.residual <= rule.tolerance); least = std::min(least, report.residual)) {
    if (report.iterations == rule.max_iterations)
      return {SolveStatus::out_of_iterations, report.iterations, report.residual};
    part.apply(context, r.data(), r.data());
    for_each<add_to_solution>(context, matrix.size(), r.data(), x);
    const ResidualNorms now = matrix.residual(context, b, x, r.data());
    report = {SolveStatus::converged, report.iterations + 1, now.residual / norm_of_b};
    if (!(report.residual < most_growth * least && rounding_in(now) < 0.01 * norm_of_b))
      return {SolveStatus::broke_down, report.iterations, report.residual};
    if (report.residual > rule.tolerance && report.residual >= least && now.residual <= 4 * rounding_in(now))
      return {SolveStatus::stalled, report.iterations, report.residual};
  }
  return report;
}

}  // namespace heptad

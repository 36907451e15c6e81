#include "solvers/krylov/krylov.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "solvers/base/phrases.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();
constexpr double unknown = std::numeric_limits<double>::infinity();

// Squares of numbers up to this binary exponent neither overflow nor underflow.
constexpr int safe_exponent = 200;

HEPTAD_KERNEL Reduction<1, 1> begin_at_zero(Count n, const double* b, double* x, double* r) {
  const double value = b[n];
  x[n] = 0;
  r[n] = value;
  return {value * value, std::fabs(value)};
}

HEPTAD_KERNEL void shift_exponent(Count n, int shift, double* x) { x[n] = std::ldexp(x[n], shift); }

// Unlike a copy, this kernel starts early and needs no staging.
HEPTAD_KERNEL void set_scalars(Count /*n*/, KrylovScalars from, KrylovScalars* to) { *to = from; }

// Returns most of the iterations still needed at the rate so far, but no more than have been done.
int iterations_to_queue(const KrylovScalars& start, const KrylovScalars& now) {
  // A residual of exactly 0 has no rate.
  if (!now.running()) return 0;
  const double gained = std::log(start.residual_squared / now.residual_squared);
  const double missing = std::log(now.residual_squared / now.target_squared);
  const double share = gained > missing ? missing / gained : 1;
  return 1 + static_cast<int>(0.8 * share * now.iterations);
}

// The rate of convergence is reviewed after this many iterations, and whenever they have doubled.
constexpr int first_review = 8;

// Whether the rate since the last review leaves enough iterations to repay a costlier preconditioner. The
// first rate is the least certain, so it must leave more.
bool is_slow(const KrylovScalars& before, const KrylovScalars& now) {
  const int many = now.iterations <= first_review ? 32 : 16;
  const double gained = std::log(before.residual_squared / now.residual_squared);
  const double missing = std::log(now.residual_squared / now.target_squared);
  return missing * (now.iterations - before.iterations) > gained * many;
}

// The iteration's own residual differs from the true one by rounding alone. After an iteration or two from a
// good guess, the size of that rounding is known, and a loose tolerance lies far above it.
bool needs_no_check(ResidualNorms first, const KrylovScalars& end, int iterations, double norm_of_b) {
  const double residual = std::sqrt(end.residual_squared);
  return iterations <= 2 && end.residual_squared <= end.target_squared && first.residual < 0.1 * norm_of_b &&
         1e6 * epsilon * first.terms < residual;
}

}  // namespace

std::string stall_warning(const SolveReport& report, const StoppingRule& rule) {
  return fmt::format(
      "the true relative residual stalled at {:.3g}, above the tolerance {:g}: rounding allows no better",
      report.residual, rule.tolerance);
}

std::string failure_of(const SolveReport& report, const StoppingRule& rule, KrylovMethod method) {
  const std::string state = fmt::format("after {} the true relative residual is {:.3g}",
                                        count_text(report.iterations, "iteration"), report.residual);
  if (report.status == SolveStatus::broke_down) {
    return fmt::format(
        "{} broke down: {}; the matrix may be singular, or {}", name_of(method), state,
        method == KrylovMethod::pcg ? "indefinite, which bicgstab can solve" : "need another preconditioner");
  }
  return fmt::format("the solver did not converge: {}, above the tolerance {:g}; {}", state, rule.tolerance,
                     report.residual < 1 ? "allow more iterations, or raise the tolerance"
                                         : "the matrix may be singular, or need another preconditioner");
}

KrylovScalars Krylov::iterate(Context& context, const KrylovScalars& start, int iterations_before,
                              double norm_of_b) {
  constexpr int longest_queue = 128;
  // A solve is likely to be as long as the last, unless that was so short that one iteration more matters.
  const int expected_iterations = iterations_before == 0 && last_iterations_ > 2 ? last_iterations_ : 1;
  for_each<set_scalars>(context, Count{1}, start, scalars_.data());
  iteration_.start(context, scalars_.data());
  KrylovScalars now = start;
  const bool runs_ahead = context.on_gpu() && !context.comm().is_parallel();
  KrylovScalars reviewed = start;
  for (int queue = expected_iterations; now.running(); queue = iterations_to_queue(start, now)) {
    const int review = std::max(first_review, 2 * reviewed.iterations);
    queue = runs_ahead
                ? std::min({queue, longest_queue, std::min(now.iterations_allowed, review) - now.iterations})
                : 1;
    for (int n = 0; n < queue; ++n) iteration_.iterate(context, scalars_.data());
    now = fetch(context, scalars_.data());
    history_.add({iterations_before + now.iterations, std::sqrt(now.residual_squared) / norm_of_b});
    if (now.iterations < review || !now.running()) continue;
    now.needs_restart = is_slow(std::exchange(reviewed, now), now) && iteration_.strengthen(context);
  }
  return now;
}

SolveReport Krylov::solve(Context& context, double* b, double* x, const StoppingRule& rule,
                          std::optional<Guess> guess) {
  const SolveReport first = solve_once(context, b, x, rule, guess);
  if (first.status != SolveStatus::broke_down || !iteration_.become_robust()) return first;
  SolveReport second = solve_once(context, b, x, {rule.tolerance, rule.max_iterations - first.iterations});
  second.iterations += first.iterations;
  // A singular system fails twice, and the first status describes the cause better.
  if (!second.succeeded()) second.status = first.status;
  return second;
}

SolveReport Krylov::solve_once(Context& context, double* b, double* x, const StoppingRule& rule,
                               std::optional<Guess> guess) {
  const Count n = matrix_.size();
  history_.clear();
  if (!guess || !guess->resumes) iteration_.begin_solve();
  if (guess && std::abs(std::logb(guess->norm_of_b)) <= safe_exponent) {
    const ResidualNorms first = matrix_.residual(context, b, x, iteration_.residual());
    if (first.residual < guess->norm_of_b) return refine(context, b, guess->norm_of_b, first, x, rule);
  }
  const auto [squares, largest] = reduce<begin_at_zero>(context, n, b, x, iteration_.residual()).value;
  if (std::isnan(squares) || std::isinf(largest)) return {SolveStatus::broke_down, 0, 1};
  if (largest == 0) return {};

  // Squares of a long-decayed field would underflow, so b is scaled by a power of two, which is exact.
  const int exponent = std::ilogb(largest);
  if (std::abs(exponent) <= safe_exponent)
    return refine(context, b, std::sqrt(squares), {std::sqrt(squares), unknown}, x, rule);
  for_each<shift_exponent>(context, n, -exponent, b);
  const double norm = std::sqrt(reduce<begin_at_zero>(context, n, b, x, iteration_.residual())[0]);
  const SolveReport report = refine(context, b, norm, {norm, unknown}, x, rule);
  for_each<shift_exponent>(context, n, exponent, b);
  for_each<shift_exponent>(context, n, exponent, x);
  return report;
}

// `first` measures the residual of x, which the iteration already holds.
SolveReport Krylov::refine(Context& context, const double* b, double norm_of_b, ResidualNorms first,
                           double* x, const StoppingRule& rule) {
  double* const r = iteration_.residual();
  double norm = first.residual;
  double least = norm;
  int fruitless = 0;  // consecutive restarts without progress
  double target = std::max(rule.tolerance, epsilon) * norm_of_b;
  history_.add({0, norm / norm_of_b});
  for (int iterations = 0;;) {
    matrix_.project_on_range(context, r);
    const KrylovScalars start{.residual_squared = norm * norm,
                              .target_squared = target * target,
                              .ceiling_squared = std::pow(norm / epsilon, 2),
                              .scale = 1 / norm,
                              .iterations_allowed = rule.max_iterations - iterations};
    const KrylovScalars end = iterate(context, start, iterations, norm_of_b);
    last_iterations_ = iterations += end.iterations;
    iteration_.add_correction(context, x);

    if (needs_no_check(first, end, iterations, norm_of_b))
      return {SolveStatus::converged, iterations, std::sqrt(end.residual_squared) / norm_of_b};

    const ResidualNorms now = matrix_.residual(context, b, x, r);
    const double relative = now.residual / norm_of_b;
    history_.add({iterations, relative});
    const double rounding = epsilon * now.terms;
    const bool spent = iterations >= rule.max_iterations;
    const bool stuck = end.broke_down || end.iterations == 0;
    // A singular system lets x grow until the residual is all rounding, which may happen to be small.
    const bool meaningful = !(std::isfinite(rounding) && rounding > 0.25 * norm_of_b);
    if (meaningful && relative <= rule.tolerance) return {SolveStatus::converged, iterations, relative};
    if (meaningful && now.residual <= 4 * rounding && relative < 0.01 &&
        (now.residual <= rounding || spent || stuck || now.residual > 0.5 * norm)) {
      return {SolveStatus::stalled, iterations, relative};
    }
    if (spent) return {SolveStatus::out_of_iterations, iterations, relative};
    fruitless = now.residual < least ? 0 : fruitless + 1;
    least = std::min(least, now.residual);
    if (stuck || fruitless > 4 || !(relative * epsilon < 1))
      return {SolveStatus::broke_down, iterations, relative};
    norm = now.residual;
    target = std::min(std::max(0.5 * rule.tolerance * norm_of_b, 0.01 * rounding), 0.5 * norm);
  }
}

}  // namespace heptad

// Solves A x = b by a Krylov iteration. The iteration's residual drifts from the true one, so it only
// proposes a stop: b - A x decides, and the iteration restarts from that residual if necessary. The one
// exception is an iteration or two from a good guess, after which the drift is known to be negligible.
#pragma once

#include <cstdint>
#include <optional>

#include "solvers/base/decimated_history.hpp"
#include "solvers/krylov/iteration.hpp"
#include "solvers/krylov/settings.hpp"
#include "solvers/matrix/operator.hpp"
#include "solvers/runtime/buffer.hpp"

namespace heptad {

enum class SolveStatus : std::uint8_t {
  converged,
  stalled,  // above the tolerance, but as low as rounding allows: a success that deserves a warning
  out_of_iterations,
  broke_down,  // CG: not positive definite; BiCGStab: restarts do not help; either: overflow or NaN
};

struct [[nodiscard]] SolveReport {
  SolveStatus status = SolveStatus::converged;
  int iterations = 0;
  double residual = 0;  // || b - A x || / || b ||

  bool succeeded() const { return status == SolveStatus::converged || status == SolveStatus::stalled; }
};

// Says that x holds a guess. Whoever made it has passed over b, and so spares the solver that.
struct Guess {
  double norm_of_b;
  bool resumes = false;  // x is the last solve's result, which is to be refined
};

std::string stall_warning(const SolveReport& report, const StoppingRule& rule);

// Says why a solve of a user's own matrix has not succeeded.
std::string failure_of(const SolveReport& report, const StoppingRule& rule, KrylovMethod method);

class Krylov {
 public:
  Krylov(Context& context, const Operator& matrix, KrylovIteration& iteration)
      : matrix_(matrix), iteration_(iteration), scalars_(context, 1) {}

  // The ghosts and padding of b must be 0. The solve may rescale b, and restores it before returning.
  // It starts from x = 0, unless there is a guess that can be used.
  SolveReport solve(Context& context, double* b, double* x, const StoppingRule& rule,
                    std::optional<Guess> guess = {});

  // Returns the last solve's residuals, iterated and true, sampled whenever the host read them.
  std::span<const ResidualSample> residual_history() const { return history_.items(); }

 private:
  SolveReport solve_once(Context& context, double* b, double* x, const StoppingRule& rule,
                         std::optional<Guess> guess = {});
  SolveReport refine(Context& context, const double* b, double norm_of_b, ResidualNorms first, double* x,
                     const StoppingRule& rule);
  KrylovScalars iterate(Context& context, const KrylovScalars& start, int iterations_before,
                        double norm_of_b);

  const Operator& matrix_;
  KrylovIteration& iteration_;
  Buffer<KrylovScalars> scalars_;
  int last_iterations_ = 0;
  DecimatedHistory<ResidualSample, 128> history_;
};

}  // namespace heptad

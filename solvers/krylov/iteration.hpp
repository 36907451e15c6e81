// A Krylov iteration solves A e = r, starting from e = 0. For preconditioned conjugate gradients it is
//   rho = r . M^-1 r,   p = M^-1 r + (rho / previous rho) p,   alpha = rho / p . A p,
//   e += alpha p,   r -= alpha A p.
#pragma once

#include "solvers/base/box.hpp"
#include "solvers/base/reduction.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {

// The scalars live on the back end, where the last block of each reduction updates them, so that the host can
// queue iterations ahead. Iterations queued after the stop change nothing.
struct KrylovScalars {
  double residual_squared = 0;
  double target_squared = 0;
  double ceiling_squared = 0;  // above this residual, rounding has swamped the right-hand side
  double scale = 1;            // brings the first residual to 1, for work in single precision
  int iterations_allowed = 0;
  int iterations = 0;
  double rho = 0;
  double alpha = 0;
  double beta = 0;
  double omega = 0;
  double half_step_squared = 0;  // the squared residual between the two halves of a BiCGStab iteration
  bool broke_down = false;
  bool needs_restart = false;

  HEPTAD_KERNEL bool running() const {
    return !broke_down && !needs_restart && residual_squared > target_squared &&
           iterations < iterations_allowed;
  }

  HEPTAD_KERNEL void set_rho(double next) {
    beta = running() && iterations > 0 ? next / rho : 0;
    rho = next;
  }

  // The curvature is p . A p, which is positive if the matrix is positive definite.
  HEPTAD_KERNEL void set_curvature(double curvature) {
    if (running() && !(curvature > 0)) broke_down = true;
    alpha = running() ? rho / curvature : 0;
  }

  HEPTAD_KERNEL void end_iteration(double next_residual_squared) {
    if (!running()) return;
    residual_squared = next_residual_squared;
    ++iterations;
    needs_restart = residual_squared > ceiling_squared;
  }
};

template <void (KrylovScalars::*update)(double)>
struct Then {
  KrylovScalars* scalars;
  HEPTAD_KERNEL void operator()(Sum total) const { (scalars->*update)(total[0]); }
};

HEPTAD_KERNEL void add_to_solution(Count n, const double* e, double* x) { x[n] += e[n]; }

// An iteration owns its work vectors, in any layout. Vectors passed to it have the Operator's layout.
class KrylovIteration {
 public:
  KrylovIteration() = default;
  KrylovIteration(const KrylovIteration&) = delete;
  KrylovIteration& operator=(const KrylovIteration&) = delete;
  virtual ~KrylovIteration() = default;

  // The caller writes r here before `start`. The iterations may overwrite it with anything.
  virtual double* residual() = 0;

  virtual void start(Context& context, KrylovScalars* scalars) = 0;
  virtual void iterate(Context& context, KrylovScalars* scalars) = 0;

  // Switches to a variant that breaks down less easily. Returns false if no such variant is left.
  virtual bool become_robust() { return false; }

  // `strengthen` is called if a solve is slow. It returns whether it has switched to a costlier
  // preconditioner, and the iteration then restarts. Each solve begins with the cheaper one, unless it
  // resumes the last, so that none depends on those before.
  virtual void begin_solve() {}
  virtual bool strengthen(Context& /*context*/) { return false; }

  // x += e
  virtual void add_correction(Context& context, double* x) = 0;
};

}  // namespace heptad

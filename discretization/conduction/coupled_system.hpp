// The Jacobian of several fields that act on each other within each cell, or of one that feeds itself:
//   A_i x_i - (sum over j of J_ij x_j) = b_i.
// A_i is the symmetric stencil of field i, and includes the negative part of J_ii. BiCGStab solves the whole.
// Its preconditioner solves each A_i roughly, and then each cell's own block, which undoes stiff reactions.
#pragma once

#include <vector>

#include "discretization/conduction/implicit_stepper.hpp"
#include "solvers/krylov/bicgstab.hpp"

namespace heptad::conduction {

// The derivative of a field's gain with respect to a field. Both are numbered by their place in the system.
struct Coupling {
  int row;
  int column;
  In slope;

  HEPTAD_KERNEL double at(Index c) const { return row == column ? std::max(slope[c], 0.0) : slope[c]; }
};

class CoupledSystem final : public Operator, public Preconditioner {
 public:
  CoupledSystem(Context& context, std::vector<ImplicitStepper*> steppers,
                const std::vector<Coupling>& couplings);

  // Takes each right-hand side from its stepper's system, and leaves the solution there. The stencils must be
  // factored.
  SolveReport solve(Context& context, const StoppingRule& rule);

  Count size() const override { return std::ssize(steppers_) * layout_.size(); }
  void apply(Context& context, double* x, double* y) const override;
  ResidualNorms residual(Context& context, const double* b, double* x, double* r) const override;
  void diagonal(Context& context, double* d) const override;
  void project_on_range(Context& /*context*/, double* /*r*/) const override {}

  void factor(Context& /*context*/) override {}
  void apply(Context& context, const double* r, double* z) override;

 private:
  template <class T>
  T* block(T* vector, std::size_t n) const {
    return vector + n * layout_.size();
  }
  void copy_block(Context& context, double* to, const double* from) const;

  std::vector<ImplicitStepper*> steppers_;
  Layout layout_;
  Buffer<Coupling> couplings_;
  Buffer<double> b_;
  Buffer<double> x_;
  Buffer<double> diagonal_;
  Buffer<double> rest_;
  Bicgstab iteration_;
  Krylov krylov_;
};

}  // namespace heptad::conduction

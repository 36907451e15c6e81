// The multigrid preconditioner, and a conjugate gradient iteration that shares its single-precision vectors.
#pragma once

#include <optional>

#include "solvers/krylov/iteration.hpp"
#include "solvers/krylov/preconditioner.hpp"
#include "solvers/multigrid/cycle.hpp"

namespace heptad {

// M^-1 is one cycle, up to a constant factor.
class Multigrid final : public Preconditioner {
 public:
  explicit Multigrid(const Stencil& matrix) : matrix_(matrix) {}

  static std::size_t bytes(const Box& box) { return multigrid::Hierarchy::bytes(box); }

  // Chooses the levels, and allocates them unless they are the same as before.
  void analyse(Context& context) override;
  void factor(Context& context) override;
  void checkpoint(Context& context, const Archive& archive) override;
  void apply(Context& context, const double* r, double* z) override;

  const multigrid::Level& finest() const { return hierarchy_->levels().front(); }
  const std::vector<multigrid::Level>& levels() const { return hierarchy_->levels(); }
  const std::vector<multigrid::Flags>& lines() const { return cycle_->lines(); }
  void cycle(Context& context, float* spare, bool relaxes_inclusions = false) {
    (relaxes_inclusions ? cycle_with_inclusions_ : cycle_)->run(context, spare);
  }

  // Returns whether the matrix has inclusions, which are sought once for each `factor`.
  bool find_inclusions(Context& context);

 private:
  void follow(Context& context, std::vector<multigrid::Coarsening> plan);

  const Stencil& matrix_;
  std::optional<multigrid::Hierarchy> hierarchy_;
  std::optional<multigrid::Cycle> cycle_;
  std::optional<multigrid::Cycle> cycle_with_inclusions_;
  bool has_sought_inclusions_ = false;
};

// The direction p is stored in single precision. A p, the correction and the residual are doubles, so that
// the residual matches the correction to double precision.
class MultigridCg final : public KrylovIteration {
 public:
  MultigridCg(Context& context, const Stencil& matrix, Multigrid& multigrid);

  static std::size_t bytes(const Box& box) {
    return Layout(box).size() * (3 * sizeof(double) + sizeof(float));
  }

  double* residual() override { return r_.data(); }
  void start(Context& context, KrylovScalars* scalars) override;
  void iterate(Context& context, KrylovScalars* scalars) override;
  void begin_solve() override { relaxes_inclusions_ = false; }
  bool strengthen(Context& context) override;
  void add_correction(Context& context, double* x) override;

 private:
  const Stencil& matrix_;
  Multigrid& multigrid_;
  Field<> e_;
  Field<> r_;
  Field<> q_;
  Field<float> p_;
  bool relaxes_inclusions_ = false;
};

}  // namespace heptad

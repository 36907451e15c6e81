// A fast direct solver for separable stencils: transforms along two axes leave tridiagonal lines along the
// third. If the stencil is singular, b must sum to 0, and the solution has an arbitrary constant.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "solvers/fft/transform.hpp"
#include "solvers/krylov/iteration.hpp"
#include "solvers/krylov/preconditioner.hpp"
#include "solvers/krylov/settings.hpp"
#include "solvers/separable/mode_lines.hpp"
#include "solvers/separable/mode_transform.hpp"
#include "solvers/separable/separation.hpp"

namespace heptad {

class DirectSolver final : public Preconditioner {
 public:
  // The solver needs one vector, and two per FFT. Ranks add transposes, messages and distributed lines.
  static int vector_count(const Partition& partition) { return partition.is_distributed() ? 12 : 5; }

  // At order 4 it inverts the CompactStencil of the matrix. Slow transforms need the method `direct`.
  DirectSolver(const Stencil& matrix, const SolverOptions& options) : matrix_(matrix), options_(options) {}

  // Throws NotSeparable. The modes of an axis are recomputed only if its stencil has changed.
  void factor(Context& context) override;
  void checkpoint(Context& context, const Archive& archive) override;
  void apply(Context& context, const double* r, double* z) override;

 private:
  struct Across {
    int axis = 0;
    AxisStencil stencil;
    std::unique_ptr<ModeTransform> transform;  // null for an axis of one cell, or if `planes_` serves
  };

  void adopt(Across& across, int axis, const AxisStencil& stencil);
  bool suits_planes(const Context& context) const;
  void prepare_planes(Context& context);
  void prepare_axes(Context& context);
  void prepare_lines(Context& context, const LineSet& set, std::array<std::vector<double>, 2> eigenvalues);
  void solve_by_axes(Context& context, const double* r, double* z, double* spare);
  void solve_by_planes(Context& context, In r, Out z);

  const Stencil& matrix_;
  SolverOptions options_;
  bool is_prepared_ = false;  // whether the transforms and the lines are those of `across_`
  int line_axis_ = 0;
  std::array<Across, 2> across_;
  AxisEnds line_ends_{};
  std::optional<ModeLines> lines_;
  Field<> between_;

  // One two-dimensional FFT of each plane may replace both transforms. The real and the imaginary part of a
  // frequency then each have a line.
  std::unique_ptr<Transform> planes_;
  Buffer<Complex> spectrum_;
};

// Refinement is the iteration of a direct solver: e = M^-1 r in one step. If the true residual is too large,
// the restart amounts to iterative refinement.
class Refinement final : public KrylovIteration {
 public:
  static constexpr int vector_count = 2;

  Refinement(Context& context, const Operator& matrix, Preconditioner& inverse)
      : inverse_(inverse), e_(context, matrix.size()), r_(context, matrix.size()) {}

  double* residual() override { return r_.data(); }
  void start(Context& context, KrylovScalars* scalars) override;
  void iterate(Context& context, KrylovScalars* scalars) override;
  void add_correction(Context& context, double* x) override;

 private:
  Preconditioner& inverse_;
  Buffer<double> e_;
  Buffer<double> r_;
};

}  // namespace heptad

// A 7-point system with its vectors and solver. It records each solve, and explains failures to the user.
#pragma once

#include "discretization/model/model.hpp"
#include "solvers/stencil/stencil_solver.hpp"

namespace heptad {

// Describes the solver as far as it is known before there is a matrix. Open choices read "auto".
SolverStats planned_solver(const SolverOptions& requested, Backend backend);

class StencilSystem {
 public:
  // The solver allocates only once it has seen the matrix, so a dry run counts an estimate instead. It
  // assumes the direct method if the choice is open and the matrix is likely to be separable.
  StencilSystem(Context& context, const Partition& partition, const SolverOptions& requested,
                SourceLocation location, Reuse reuse = Reuse::once, bool is_likely_separable = false);

  // Call it whenever the matrix has changed. Refuses a method that cannot solve the matrix.
  void factor(Context& context);

  // Forgets the solver's choice and frees its memory, for a matrix of another kind.
  void reset_solver() { solver_.emplace(matrix, requested_, reuse_); }

  // Whether solves take several iterations. A real run knows that after `factor`, and a dry run guesses.
  bool iterates() const;

  StencilSolver& solver() { return *solver_; }

  // Adds a solve to the statistics, and then throws if it failed.
  void record(const SolveReport& solve, const StoppingRule& rule, SolverStats& stats) const;

  // A restored solver must be factored. A snapshot leaves the solver alone.
  void checkpoint(Context& context, const Archive& archive, SolverStats& stats);

  FaceCoefficients faces;
  Stencil matrix;
  Field<> rhs;
  Field<> x;

 private:
  SolverOptions requested_;
  Reuse reuse_;
  SourceLocation location_;
  std::optional<StencilSolver> solver_;
  Buffer<std::byte> solver_estimate_;
  std::optional<SolverOptions> likely_choice_;  // only in a dry run
};

}  // namespace heptad

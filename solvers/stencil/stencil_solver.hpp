// Solves a stencil directly or by PCG, with the iteration that suits the preconditioner. Phases are timed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>

#include "solvers/krylov/krylov.hpp"
#include "solvers/krylov/preconditioner.hpp"
#include "solvers/matrix/stencil.hpp"
#include "solvers/separable/compact.hpp"

namespace heptad {

// No member is `automatic`. The direct methods have preconditioner `none`, and ignore `triangular`.
struct SolverChoice : SolverOptions {
  std::string reason;  // a clause, such as "the problem is separable"; empty if the user chose
};

// Throws an InputError if the method asked for cannot solve the matrix: NotSeparable, for the direct one.
SolverChoice choose_solver(Context& context, const Stencil& matrix, const SolverOptions& requested,
                           Reuse reuse = Reuse::once);

// Whether `auto` would factor a matrix completely, if that is neither separable nor dominated by its
// diagonal.
bool is_cholesky_likely(const Box& whole, const SolverOptions& requested, Reuse reuse);

// Tells whether the options leave the preconditioner open: they name neither it nor a triangular method.
bool is_left_open(const SolverOptions& requested);

inline bool is_line(const Box& box) {
  return box.size() == std::max({box.extent(0), box.extent(1), box.extent(2)});
}

// ILU0 needs more memory than multigrid, and cannot share a grid of one line among threads.
bool ilu0_may_be_chosen(const Box& box);

TriangularMethod stencil_method(TriangularMethod requested, Backend backend);

class StencilSolver {
 public:
  StencilSolver(const Stencil& matrix, const SolverOptions& requested, Reuse reuse = Reuse::once)
      : matrix_(matrix), requested_(requested), reuse_(reuse) {}

  // Estimates the most memory that any likely choice of solver takes.
  static std::size_t bytes(const Partition& partition, const SolverOptions& requested, Backend backend);

  // Call `factor` whenever the matrix changes. The first call chooses the solver, and may throw NotSeparable.
  void factor(Context& context);
  void analyse(Context& context);

  // Chooses the preconditioner anew, if that was left open, once the row sums have changed. `factor` must
  // follow.
  void reconsider(Context& context);

  // Saves or restores the choice and all else derived from earlier matrices, since choosing anew would change
  // the last bits of a restart. Call `factor` after restoring.
  void checkpoint(Context& context, const Archive& archive);

  const SolverChoice& choice() const { return choice_; }       // valid after `factor`
  const CompactStencil& compact() const { return *compact_; }  // likewise, at order 4

  SolveReport solve(Context& context, Field<>& b, Field<>& x, const StoppingRule& rule,
                    std::optional<Guess> guess = {});
  std::span<const ResidualSample> residual_history() const { return krylov_->residual_history(); }

  // This needs a direct method. It forms no residual, and so does not wait for the back end.
  void solve_unchecked(Context& context, const Field<>& b, Field<>& x);

 private:
  void choose(Context& context, const SolverOptions& requested);
  void build(Context& context);

  const Stencil& matrix_;
  SolverOptions requested_;
  Reuse reuse_;
  SolverChoice choice_;
  std::unique_ptr<CompactStencil> compact_;
  std::unique_ptr<Preconditioner> preconditioner_;
  std::unique_ptr<KrylovIteration> iteration_;
  std::unique_ptr<Krylov> krylov_;
};

}  // namespace heptad

// Chooses the solver of a stencil, from the requested options and the matrix's values.
#include <limits>

#include "solvers/runtime/reduce.hpp"
#include "solvers/sparse/cholesky.hpp"
#include "solvers/sparse/incomplete_factor.hpp"
#include "solvers/stencil/stencil_solver.hpp"

namespace heptad {
namespace {

// A cell's stiffness is its conductance over its row sum: 6 theta D dt / h^2 in a time step. Up to these
// limits, the simpler preconditioners are faster than multigrid.
constexpr double stiffness_for_jacobi = 0.25;
constexpr double stiffness_for_ilu0 = 3;

// Limits of `cholesky_size`. Up to the first, factoring takes about as long as a solve by multigrid. Up to
// the second, the triangular solves are still the faster. Beyond the third, factoring would take minutes.
constexpr double size_for_quick_factor = 1 << 18;
constexpr double size_for_quick_solve = 1 << 21;
constexpr double largest_size = 1 << 27;

// Beyond this ratio of diagonals, the factor loses the weakest couplings to rounding.
constexpr double range_for_cholesky = 1e10;

// Beyond this, threads and GPUs outrun the one thread of the triangular solves.
constexpr Count cells_for_cholesky = 1 << 15;

// Floats can hold this ratio of diagonals, with a margin for the sums and quotients of a cycle.
constexpr double range_for_multigrid = 1e20;

// The maxima over active cells give the largest stiffness, the largest diagonal and minus the smallest.
HEPTAD_KERNEL Reduction<0, 3> extremes(Index c, In row_sum, Conductances g) {
  const double conductance = g.total(c);
  const double diagonal = row_sum[c] + conductance;
  const double stiffness = conductance / row_sum[c];
  const bool active = diagonal > 0;
  return {active ? stiffness : 0, diagonal, active ? -diagonal : -std::numeric_limits<double>::infinity()};
}

}  // namespace

bool is_left_open(const SolverOptions& requested) {
  return requested.preconditioner == PreconditionerKind::automatic &&
         requested.triangular == TriangularMethod::automatic;
}

bool ilu0_may_be_chosen(const Box& box) { return box.size() <= 1 << 24 && !is_line(box); }

bool is_cholesky_likely(const Box& whole, const SolverOptions& requested, Reuse reuse) {
  return requested.method == GridMethod::automatic && is_left_open(requested) && reuse != Reuse::once &&
         whole.size() <= cells_for_cholesky &&
         cholesky_size(whole) <= (reuse == Reuse::many_times ? size_for_quick_solve : size_for_quick_factor);
}

TriangularMethod stencil_method(TriangularMethod requested, Backend backend) {
  return requests_grid(requested) ? TriangularMethod::grid : general_method(requested, backend);
}

SolverChoice choose_solver(Context& context, const Stencil& matrix, const SolverOptions& requested,
                           Reuse reuse) {
  const Box whole = matrix.faces().partition().whole();
  const TriangularMethod triangular = stencil_method(requested.triangular, context.backend());
  const auto direct = [&](const char* reason) {
    return SolverChoice{{GridMethod::direct, PreconditionerKind::none, triangular}, reason};
  };
  const auto pcg = [&](PreconditionerKind kind, const char* reason) {
    return SolverChoice{{GridMethod::pcg, kind, triangular}, reason};
  };

  if (requested.method == GridMethod::pscr)
    return {{GridMethod::pscr, PreconditionerKind::none, triangular}, ""};
  if (requested.method == GridMethod::direct) {
    separate(context, matrix, true);
    return direct("");
  }
  if (requested.preconditioner == PreconditionerKind::cholesky && cholesky_size(whole) > largest_size) {
    throw InputError(
        "the grid is too large for the preconditioner cholesky, which takes up to 512^2 or 42^3 cells; use "
        "auto");
  }
  if (!is_left_open(requested)) return pcg(resolved(requested.preconditioner), "");
  if (requested.method == GridMethod::automatic && is_worth_separating(context, matrix))
    return direct("the problem is separable");

  const Box& box = matrix.faces().box();
  const auto [stiffness, largest, least_negated] =
      reduce<extremes>(context, box, matrix.row_sum().in(), matrix.faces().in()).value;
  const bool may_factor =
      is_cholesky_likely(whole, requested, reuse) && largest <= -least_negated * range_for_cholesky;
  const char* const is_small = "the grid is small, and its matrix is solved repeatedly";
  if (may_factor && cholesky_size(whole) <= size_for_quick_factor)
    return pcg(PreconditionerKind::cholesky, is_small);
  if (stiffness <= stiffness_for_jacobi)
    return pcg(PreconditionerKind::jacobi, "the diagonal dominates, as it does in a short time step");
  if (stiffness <= stiffness_for_ilu0 && ilu0_may_be_chosen(whole))
    return pcg(PreconditionerKind::ilu0, "each step diffuses across only a few cells");
  if (may_factor) return pcg(PreconditionerKind::cholesky, is_small);
  if (largest > -least_negated * range_for_multigrid)
    return pcg(PreconditionerKind::ilu0, "the coefficients are too unequal for multigrid's single precision");
  return pcg(PreconditionerKind::multigrid,
             "the problem is steady or its steps are long, where ilu0 would need many more iterations");
}

}  // namespace heptad

// The options of the linear solvers, with the names that users give them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace heptad {

enum class KrylovMethod : std::uint8_t { automatic, pcg, bicgstab };

inline constexpr std::array krylov_names{"auto", "pcg", "bicgstab"};

enum class GridMethod : std::uint8_t { automatic, pcg, direct, pscr };

inline constexpr std::array grid_method_names{"auto", "pcg", "direct", "pscr"};

inline bool is_direct(GridMethod method) {
  return method == GridMethod::direct || method == GridMethod::pscr;
}

// On a grid, IC0 and ILU0 are identical. Multigrid and Cholesky are available only on a grid, and the three
// central bands only for a general matrix.
enum class PreconditionerKind : std::uint8_t {
  automatic,
  none,
  jacobi,
  ilu0,
  ic0,
  multigrid,
  cholesky,
  tridiagonal
};

inline constexpr std::array general_preconditioners{
    PreconditionerKind::automatic, PreconditionerKind::none, PreconditionerKind::jacobi,
    PreconditionerKind::ilu0,      PreconditionerKind::ic0,  PreconditionerKind::tridiagonal};
inline constexpr std::array grid_preconditioner_names{"auto", "none",      "jacobi",  "ilu0",
                                                      "ic0",  "multigrid", "cholesky"};

// A TriangularMethod schedules the triangular solves of an incomplete factorisation.
enum class TriangularMethod : std::uint8_t {
  automatic,
  grid,              // levels are known from the grid
  sequential,        // row by row, on one CPU thread
  levels,            // levels are found by analysis, with a barrier after each
  sync_free,         // no analysis: each row waits for the rows that it depends on
  sync_free_sorted,  // sync_free with the rows sorted by level
  cusparse,
};

inline constexpr std::array triangular_names{
    "auto", "grid", "sequential", "levels", "sync_free", "sync_free_sorted", "cusparse"};

inline const char* name_of(KrylovMethod method) { return krylov_names[static_cast<std::size_t>(method)]; }
inline const char* name_of(GridMethod method) { return grid_method_names[static_cast<std::size_t>(method)]; }
inline const char* name_of(PreconditionerKind kind) {
  return kind == PreconditionerKind::tridiagonal ? "tridiagonal"
                                                 : grid_preconditioner_names[static_cast<std::size_t>(kind)];
}
inline const char* name_of(TriangularMethod method) {
  return triangular_names[static_cast<std::size_t>(method)];
}

inline PreconditionerKind resolved(PreconditionerKind kind) {
  return kind == PreconditionerKind::automatic ? PreconditionerKind::ilu0 : kind;
}

inline bool is_factorisation(PreconditionerKind kind) {
  return resolved(kind) == PreconditionerKind::ilu0 || kind == PreconditionerKind::ic0;
}

inline bool requests_grid(TriangularMethod method) {
  return method == TriangularMethod::automatic || method == TriangularMethod::grid;
}

inline std::optional<std::string> substitution_warning(TriangularMethod requested, TriangularMethod used) {
  if (requested == used || requested == TriangularMethod::automatic) return std::nullopt;
  const char* need = requested == TriangularMethod::cusparse ? "a GPU" : "the CPU back end";
  if (requested == TriangularMethod::grid)
    need = "a symmetric, evenly scaled 7-point grid with positive pivots";
  return std::string("the triangular method ") + name_of(requested) + " needs " + need + ", so " +
         name_of(used) + " is used";
}

// How often a matrix is solved before it changes, which decides what a factorisation may cost.
enum class Reuse : std::uint8_t { once, a_few_times, many_times };

struct SolverOptions {
  GridMethod method = GridMethod::automatic;
  PreconditionerKind preconditioner = PreconditionerKind::automatic;
  TriangularMethod triangular = TriangularMethod::automatic;
  int order = 2;          // 4 solves with the CompactStencil of the matrix
  int radix = 4;          // of pscr
  double host_share = 0;  // of the direct method's lines, which the CPU solves beside the back end
};

struct ResidualSample {
  int iterations = 0;
  double residual = 0;  // relative to the right-hand side
};

struct StoppingRule {
  double tolerance = 1e-8;  // bounds the residual's 2-norm, relative to the right-hand side's
  int max_iterations = 20000;
};

}  // namespace heptad

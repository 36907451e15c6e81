// heptad's solvers on the caller's own arrays, in host or GPU memory. Link with heptad::solvers.
//
// Every fault is thrown as one of the types of heptad/errors.hpp. A solver owns its work space, and keeps no
// pointer to the caller's arrays. Only one thread may use a solver at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "heptad/errors.hpp"

struct CUstream_st;

namespace heptad {

enum class Memory : std::uint8_t { host, cuda };

// Where the arrays lie, which is also where the work is done: on OpenMP's threads, or on the current GPU.
struct Place {
  Memory memory = Memory::host;
  CUstream_st* stream = nullptr;  // a cudaStream_t, on which all work is queued
  std::function<void()> poll{};  // if it is set, a solve calls it often, and it may throw to cancel the solve
};

// An array of any rank in C order, seen as [outer][length][inner]. The lines run along the middle axis.
struct LineShape {
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;
};

// Solves  lower[i] x[i - 1] + diagonal[i] x[i] + upper[i] x[i + 1] = rhs[i]  on every line. The first `lower`
// and the last `upper` of a line are ignored. If any row is not diagonally dominant, all lines are solved
// with partial pivoting, which is several times slower.
class TridiagonalSolver {
 public:
  // The shape must have fewer than 2^31 elements.
  TridiagonalSolver(const Place& place, const LineShape& shape);
  ~TridiagonalSolver();
  TridiagonalSolver(TridiagonalSolver&& other) noexcept;
  TridiagonalSolver& operator=(TridiagonalSolver&& other) noexcept;

  void set_stream(CUstream_st* stream);

  // All five arrays have the solver's shape, and x may overlap no other. The arithmetic is in double
  // precision. The call returns once x is complete. A pivot that vanishes is a NumericalError.
  void solve(const double* lower, const double* diagonal, const double* upper, const double* rhs, double* x);
  void solve(const float* lower, const float* diagonal, const float* upper, const float* rhs, float* x);

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

// A square matrix in compressed rows, counted from 0. The columns of each row must increase.
struct CsrMatrix {
  int rows = 0;
  int entries = 0;
  const int* row_starts = nullptr;  // rows + 1 of them
  const int* columns = nullptr;
  const double* values = nullptr;
};

// Multigrid takes only a symmetric 7-point matrix.
enum class Preconditioning : std::uint8_t { ilu0, multigrid, jacobi, none };

struct Stopping {
  double tolerance = 1e-8;  // of ||b - A x|| / ||b||; with 0, running out of iterations is no error
  int max_iterations = 20000;
  bool starts_from_x = false;  // whether x holds a guess
};

struct Convergence {
  int iterations = 0;
  double residual = 0;     // ||b - A x|| / ||b||
  bool converged = false;  // false if the tolerance lies below the rounding errors
  std::string method{};    // "pcg" or "bicgstab"
  bool uses_grid = false;  // whether the matrix was solved as a 7-point grid
};

// Solves A x = b by conjugate gradients if A is symmetric and positive definite, and otherwise by BiCGStab. A
// symmetric 3-, 5- or 7-point matrix of a grid in natural order is recognised, and its ILU0 needs no
// analysis.
class LinearSolver {
 public:
  // Analyses and factors the matrix.
  LinearSolver(const Place& place, const CsrMatrix& matrix,
               Preconditioning preconditioning = Preconditioning::ilu0);
  ~LinearSolver();
  LinearSolver(LinearSolver&& other) noexcept;
  LinearSolver& operator=(LinearSolver&& other) noexcept;

  void set_stream(CUstream_st* stream);

  // Takes new values. The analysis and the work space are kept, unless the pattern has changed too.
  void refactor(const CsrMatrix& matrix);

  // A solve that does not converge is a NumericalError. On a GPU, x is complete in the stream's order.
  Convergence solve(const double* b, double* x, const Stopping& stopping = {});

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

}  // namespace heptad

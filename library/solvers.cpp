#include "heptad/solvers.hpp"

#include <fmt/format.h>

#include <limits>

#include "solvers/ilu/ilu0.hpp"
#include "solvers/lines/any_lines.hpp"
#include "solvers/matrix/stencil_csr.hpp"
#include "solvers/sparse/csr_checks.hpp"
#include "solvers/sparse/sparse_solver.hpp"
#include "solvers/stencil/stencil_solver.hpp"

namespace heptad {
namespace {

Backend backend_for(Memory memory) {
  if (memory == Memory::host) return Backend::cpu;
  if (const auto obstacle = why_no_gpu()) throw MachineError("arrays on a GPU cannot be used: " + *obstacle);
  return Backend::cuda;
}

// A context on the caller's stream and GPU.
class CallersContext : public Context {
 public:
  explicit CallersContext(const Place& place)
      : Context(backend_for(place.memory), {}, device::Stream{}), gpu_(on_gpu() ? device::current() : 0) {
    move_to(place.stream);
    set_poll(place.poll);
  }

  void require_array(const void* array, const char* name) const {
    if (array == nullptr) throw InputError(fmt::format("{} is a null pointer", name));
    if (on_gpu() && (device::current() != gpu_ || device::holder_of(array) != gpu_))
      throw InputError(fmt::format(
          "{} must lie on GPU {}, on which the solver was made, and that GPU must be current", name, gpu_));
  }

 private:
  int gpu_;
};

LineSet lines_of(const LineShape& shape) {
  const auto [outer, length, inner] = shape;
  if (std::min({outer, length, inner}) < 1 ||
      static_cast<double>(outer) * static_cast<double>(length) * static_cast<double>(inner) >
          std::numeric_limits<int>::max())
    throw InputError(
        fmt::format("the lines have the shape {} x {} x {}; expected 1 to 2^31 - 1 elements in all", outer,
                    length, inner));
  if (inner == 1) return {box_of(static_cast<int>(length), static_cast<int>(outer)), 0};
  return {box_of(static_cast<int>(inner), static_cast<int>(length), static_cast<int>(outer)), 1};
}

PreconditionerKind kind_of(Preconditioning preconditioning) {
  return std::array{PreconditionerKind::ilu0, PreconditionerKind::multigrid, PreconditionerKind::jacobi,
                    PreconditionerKind::none}
      .at(static_cast<std::size_t>(preconditioning));
}

// A 7-point matrix, with its solver and vectors.
struct GridSystem {
  GridSystem(Context& context, const Box& box, PreconditionerKind kind)
      : faces(context, box, Periodicity{}),
        matrix(context, faces),
        solver(matrix, {GridMethod::pcg, kind}),
        b(context, box),
        x(context, box) {}

  SolveReport solve(Context& context, const double* rhs, double* solution, const StoppingRule& rule,
                    std::optional<Guess> guess) {
    const Layout plain = Layout::plain(b.box());
    copy_cells(context, b.box(), plain.view(rhs), b.out());
    if (guess) copy_cells(context, b.box(), plain.view<const double>(solution), x.out());
    const SolveReport report = solver.solve(context, b, x, rule, guess);
    if (report.status != SolveStatus::broke_down) copy_cells(context, b.box(), x.in(), plain.view(solution));
    return report;
  }

  FaceCoefficients faces;
  Stencil matrix;
  StencilSolver solver;
  Field<> b;
  Field<> x;
};

}  // namespace

class TridiagonalSolver::Work {
 public:
  Work(const Place& place, const LineSet& set)
      : context(place), size_(set.box.size()), lines_(context, set) {}

  template <class T>
  void solve(const LineArrays<T>& arrays) {
    context.require_array(arrays.x, "x");
    for (const T* array : arrays.given) {
      context.require_array(array, "a band or the right-hand side");
      if (std::less()(array, arrays.x + size_) && std::less<const T*>()(arrays.x, array + size_))
        throw InputError("x overlaps a band or the right-hand side; give it an array of its own");
    }
    lines_.solve(context, arrays);
  }

  CallersContext context;

 private:
  Count size_;
  AnyLines lines_;
};

TridiagonalSolver::TridiagonalSolver(const Place& place, const LineShape& shape)
    : work_(std::make_unique<Work>(place, lines_of(shape))) {}
TridiagonalSolver::~TridiagonalSolver() = default;
TridiagonalSolver::TridiagonalSolver(TridiagonalSolver&& other) noexcept = default;
TridiagonalSolver& TridiagonalSolver::operator=(TridiagonalSolver&& other) noexcept = default;

void TridiagonalSolver::set_stream(CUstream_st* stream) { work_->context.move_to(stream); }

void TridiagonalSolver::solve(const double* lower, const double* diagonal, const double* upper,
                              const double* rhs, double* x) {
  work_->solve<double>({{lower, diagonal, upper, rhs}, x});
}

void TridiagonalSolver::solve(const float* lower, const float* diagonal, const float* upper, const float* rhs,
                              float* x) {
  work_->solve<float>({{lower, diagonal, upper, rhs}, x});
}

// At most one of `grid_` and `general_` exists, and neither after a failure to factor.
class LinearSolver::Work {
 public:
  Work(const Place& place, PreconditionerKind kind) : context(place), kind_(kind) {}

  void refactor(const CsrMatrix& matrix) try {
    if (matrix.rows < 1 || matrix.entries < 1)
      throw InputError(fmt::format("the matrix has {} rows and {} entries; expected at least one of each",
                                   matrix.rows, matrix.entries));
    for (const void* array : std::array<const void*, 3>{matrix.row_starts, matrix.columns, matrix.values})
      context.require_array(array, "an array of the matrix");
    const CsrView view{matrix.rows, matrix.row_starts, matrix.columns, matrix.values};
    if (std::exchange(rows_, matrix.rows) != matrix.rows || std::exchange(was_indefinite_, false)) clear();
    const double spread = factor(view, matrix.entries);
    uneven_ = std::isfinite(spread) && spread > 1e6 ? std::optional(Csr(context, view, matrix.entries))
                                                    : std::nullopt;
  } catch (...) {
    clear();
    throw;
  }

  Convergence solve(const double* b, double* x, const Stopping& stopping) {
    if (!grid_ && !general_)
      throw InputError("the solver has no matrix, since the last one was refused; refactor it");
    if (!(stopping.tolerance >= 0 && stopping.tolerance < 1) || stopping.max_iterations < 1)
      throw InputError(
          fmt::format("found the tolerance {} and {} iterations at most; expected a tolerance from 0 to "
                      "below 1, and at least one iteration",
                      stopping.tolerance, stopping.max_iterations));
    context.require_array(b, "b");
    context.require_array(x, "x");
    if (b == x) throw InputError("x is the array of b; give it one of its own");
    std::optional<Guess> guess;
    if (stopping.starts_from_x) {
      finite_norm(context, x, rows_, "the guess");
      guess = {finite_norm(context, b, rows_, "b")};
    }
    const StoppingRule rule{stopping.tolerance, stopping.max_iterations};
    SolveReport report = solve_once(b, x, rule, guess);
    if (uneven_ && rule.tolerance > 0) refine(b, x, rule, report);
    return {report.iterations, report.residual, report.status == SolveStatus::converged, name_of(method()),
            grid_ != nullptr};
  }

  CallersContext context;

 private:
  KrylovMethod method() const { return grid_ ? KrylovMethod::pcg : general_->options().method; }

  void clear() {
    grid_.reset();
    general_.reset();
  }

  SolveReport solve_once(const double* b, double* x, const StoppingRule& rule, std::optional<Guess> guess) {
    SolveReport report =
        grid_ ? grid_->solve(context, b, x, rule, guess) : general_->solve(context, b, x, rule, guess);
    if (report.status == SolveStatus::broke_down) {
      finite_norm(context, b, rows_, "b");
      if (method() == KrylovMethod::pcg) {
        give_up_definiteness();
        report = general_->solve(context, b, x, rule, guess);
      }
    }
    if (!report.succeeded() && (rule.tolerance > 0 || report.status != SolveStatus::out_of_iterations))
      throw NumericalError(failure_of(report, rule, method()));
    return report;
  }

  // A few huge rows, such as those of a penalty on a boundary, hide the residual of all the others. So the
  // rows must also meet the tolerance once each is divided by its diagonal.
  void refine(const double* b, double* x, const StoppingRule& rule, SolveReport& report) {
    constexpr int most_refinements = 8;
    Buffer<double> residual(context, rows_);
    Buffer<double> correction(context, rows_);
    for (int n = 0;; ++n) {
      const double scaled = scaled_residual(context, uneven_->in(), b, x, residual.data());
      if (scaled <= rule.tolerance) return;
      if (n == most_refinements) {
        report = {SolveStatus::stalled, report.iterations, scaled};
        return;
      }
      const StoppingRule part{std::clamp(0.5 * rule.tolerance / scaled, 1e-12, 1e-2), rule.max_iterations};
      report.iterations += solve_once(residual.data(), correction.data(), part, {}).iterations;
      add_to(context, x, correction.data(), rows_);
    }
  }

  // Returns the spread of the diagonal.
  double factor(const CsrView& matrix, int entries) {
    if (const std::optional<double> spread = grid_ ? factor_grid(matrix, entries) : std::nullopt)
      return *spread;
    const Diagonal diagonal = require_valid(context, matrix, entries);
    if (diagonal.zero_row && kind_ != PreconditionerKind::none)
      throw NumericalError(
          fmt::format("row {} of the matrix has no diagonal entry, which {} needs; reorder the rows, or use "
                      "the preconditioner none",
                      *diagonal.zero_row, name_of(kind_)));
    if (!general_ || !factor_general(matrix, entries, diagonal)) analyse(matrix, entries, diagonal);
    return diagonal.spread;
  }

  void analyse(const CsrView& matrix, int entries, const Diagonal& diagonal) {
    clear();
    const std::optional<Box> box = grid_of_pattern(context, matrix);
    if (box && diagonal.is_positive && (is_line(*box) || Ilu0::fits(context, *box))) {
      grid_ = std::make_unique<GridSystem>(context, *box, kind_);
      if (factor_grid(matrix, entries)) return;
      grid_.reset();
    }
    if (kind_ == PreconditionerKind::multigrid)
      throw InputError(
          "multigrid needs the symmetric 7-point matrix of a grid in natural order, with a positive "
          "diagonal; use ilu0");
    const bool may_be_definite = diagonal.is_positive && is_symmetric(context, matrix);
    analyse_general(Csr(context, matrix, entries),
                    may_be_definite ? KrylovMethod::pcg : KrylovMethod::bicgstab);
  }

  void analyse_general(Csr matrix, KrylovMethod method) {
    clear();
    auto solver = std::make_unique<SparseSolver>(
        context, std::move(matrix), method,
        kind_ == PreconditionerKind::multigrid ? PreconditionerKind::ilu0 : kind_);
    solver->analyse(context);
    solver->factor(context);
    general_ = std::move(solver);
  }

  // These two return nothing, or false, if the matrix does not suit the last analysis.
  std::optional<double> factor_grid(const CsrView& matrix, int entries) {
    const std::optional<double> spread =
        gather_stencil(context, matrix, entries, grid_->faces, grid_->matrix);
    if (spread) grid_->solver.factor(context);
    return spread;
  }

  bool factor_general(const CsrView& matrix, int entries, const Diagonal& diagonal) {
    if (entries != general_->matrix().entries() || !has_pattern_of(context, matrix, general_->matrix()))
      return false;
    if (method() == KrylovMethod::pcg && !(diagonal.is_positive && is_symmetric(context, matrix)))
      return false;
    general_->set_values(context, matrix.values);
    general_->factor(context);
    return true;
  }

  // Symmetry and a positive diagonal do not prove a matrix definite.
  void give_up_definiteness() {
    was_indefinite_ = true;
    analyse_general(grid_ ? csr_of(context, grid_->matrix)
                          : Csr(context, general_->matrix().in(), general_->matrix().entries()),
                    KrylovMethod::bicgstab);
  }

  PreconditionerKind kind_;
  int rows_ = 0;
  bool was_indefinite_ = false;
  std::optional<Csr> uneven_;  // a copy of the matrix, if its rows differ much in size
  std::unique_ptr<GridSystem> grid_;
  std::unique_ptr<SparseSolver> general_;
};

LinearSolver::LinearSolver(const Place& place, const CsrMatrix& matrix, Preconditioning preconditioning)
    : work_(std::make_unique<Work>(place, kind_of(preconditioning))) {
  refactor(matrix);
}
LinearSolver::~LinearSolver() = default;
LinearSolver::LinearSolver(LinearSolver&& other) noexcept = default;
LinearSolver& LinearSolver::operator=(LinearSolver&& other) noexcept = default;

void LinearSolver::set_stream(CUstream_st* stream) { work_->context.move_to(stream); }
void LinearSolver::refactor(const CsrMatrix& matrix) { work_->refactor(matrix); }
Convergence LinearSolver::solve(const double* b, double* x, const Stopping& stopping) {
  return work_->solve(b, x, stopping);
}

}  // namespace heptad

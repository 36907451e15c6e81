#include "solvers/sparse/sparse_solver.hpp"

#include <fmt/format.h>

#include "heptad/errors.hpp"
#include "solvers/graph/algorithms.hpp"
#include "solvers/ilu/eisenstat_cg.hpp"
#include "solvers/krylov/bicgstab.hpp"
#include "solvers/krylov/plain_cg.hpp"
#include "solvers/matrix/structure.hpp"
#include "solvers/sparse/line_preconditioner.hpp"
#include "solvers/spmv/format_selector.hpp"

namespace heptad {
namespace {

// Call this before any reordering, so that the error has the user's row numbers.
void require_diagonal(const HostCsr& matrix, PreconditionerKind kind) {
  if (kind == PreconditionerKind::none) return;
  for (int row = 0; row < matrix.rows(); ++row) {
    const std::optional<double> value = entry(matrix, row, row);
    if (value && (*value != 0 || kind != PreconditionerKind::jacobi)) continue;
    throw NumericalError(fmt::format(
        "row {} has {}, which {} needs; reorder the rows, or solve with no preconditioner", row + 1,
        value ? "zero in place of a diagonal entry" : "no diagonal entry", name_of(kind)));
  }
}

bool has_positive_diagonal(const HostCsr& matrix) {
  for (int row = 0; row < matrix.rows(); ++row) {
    if (entry(matrix, row, row).value_or(0) <= 0) return false;
  }
  return true;
}

SparseOptions resolved(SparseOptions options, const HostCsr& matrix) {
  options.preconditioner = resolved(options.preconditioner);
  const bool cholesky = options.factor.cholesky = options.preconditioner == PreconditionerKind::ic0;
  const auto asymmetry = first_asymmetry(matrix, cholesky);
  const bool symmetric = !asymmetry;
  if (asymmetry && (cholesky || options.method == KrylovMethod::pcg)) {
    throw InputError(
        fmt::format("{0} needs a symmetric matrix, but entry ({1}, {2}) has no equal at ({2}, {1}); use {3}",
                    cholesky ? "ic0" : "pcg", asymmetry->first + 1, asymmetry->second + 1,
                    cholesky ? "ilu0" : "bicgstab"));
  }
  require_diagonal(matrix, options.preconditioner);
  if (options.method == KrylovMethod::automatic) {
    options.method = symmetric && has_positive_diagonal(matrix) ? KrylovMethod::pcg : KrylovMethod::bicgstab;
  }
  options.factor.positive_pivots = options.method == KrylovMethod::pcg;
  return options;
}

}  // namespace

SparseSolver::SparseSolver(Context& context, const HostCsr& matrix, const SparseOptions& options) {
  const auto timed = context.timers().time(Phase::assembly);
  options_ = resolved(options, matrix);
  if (!options.multicolour) {
    set_up(context, matrix);
    return;
  }
  HostCsr reordered;
  {
    const auto ordering = context.timers().time(Phase::analysis);
    order_ = graph::multicolour_order(context, matrix);
    reordered = permuted(matrix, order_);
  }
  set_up(context, reordered);
}

SparseSolver::SparseSolver(Context& context, Csr matrix, KrylovMethod method,
                           PreconditionerKind preconditioner)
    : options_{method,
               preconditioner,
               {.triangular = general_method(TriangularMethod::automatic, context.backend()),
                .positive_pivots = method == KrylovMethod::pcg},
               false,
               Format::csr},
      matrix_(std::move(matrix)),
      operator_(
          std::make_unique<SparseOperator>(matrix_, make_csr(context, matrix_.starts.to_host(), matrix_))) {
  set_up_iteration(context);
}

void SparseSolver::set_values(Context& context, const double* values) {
  context.copy(matrix_.values.data(), values, matrix_.entries() * sizeof(double));
}

void SparseSolver::set_up(Context& context, const HostCsr& matrix) {
  const FormatSelector selector(matrix);
  const bool factors = is_factorisation(options_.preconditioner);
  TriangularMethod& triangular = options_.factor.triangular;
  const bool on_grid = factors && requests_grid(triangular) && selector.grid() &&
                       Ilu0::fits(context, selector.grid()->box) && selector.grid()->has_positive_pivots();
  triangular = on_grid ? TriangularMethod::grid : general_method(triangular, context.backend());

  matrix_ = Csr(context, matrix);
  if (!options_.format && triangular == TriangularMethod::cusparse) {
    options_.format = Format::csr;
    operator_ = std::make_unique<SparseOperator>(matrix_, make_cusparse_product(context, matrix_));
  } else {
    if (!options_.format) options_.format = selector.choose(context.backend()).format;
    operator_ =
        std::make_unique<SparseOperator>(matrix_, selector.convert(context, *options_.format, matrix_));
  }

  if (on_grid) set_up_grid(context, selector.grid()->box);
  set_up_iteration(context);
}

void SparseSolver::set_up_iteration(Context& context) {
  b_ = Buffer<double>(context, matrix_.rows());
  x_ = Buffer<double>(context, matrix_.rows());
  if (!preconditioner_ && is_factorisation(options_.preconditioner)) {
    preconditioner_ = make_incomplete_factor(context, matrix_, options_.factor);
  } else if (options_.preconditioner == PreconditionerKind::jacobi) {
    preconditioner_ = std::make_unique<Jacobi>(context, *operator_);
  } else if (options_.preconditioner == PreconditionerKind::tridiagonal) {
    preconditioner_ = std::make_unique<LinePreconditioner>(context, matrix_);
  }
  if (options_.method == KrylovMethod::bicgstab) {
    iteration_ = std::make_unique<Bicgstab>(context, *operator_, preconditioner_.get());
  } else if (!iteration_) {
    iteration_ = std::make_unique<PlainCg>(context, *operator_, preconditioner_.get());
  }
  krylov_ = std::make_unique<Krylov>(context, *operator_, *iteration_);
}

void SparseSolver::set_up_grid(Context& context, const Box& box) {
  faces_ = std::make_unique<FaceCoefficients>(context, box, Periodicity{});
  stencil_ = std::make_unique<Stencil>(context, *faces_);
  // The grid has been recognised, with a symmetry that allows for the digits of a file.
  gather_stencil(context, matrix_.in(), matrix_.entries(), *faces_, *stencil_);
  auto ilu = std::make_unique<Ilu0>(context, *stencil_, Layout::plain(box));
  if (options_.method == KrylovMethod::pcg) iteration_ = std::make_unique<EisenstatCg>(context, *ilu);
  preconditioner_ = std::move(ilu);
}

void SparseSolver::analyse(Context& context) {
  const auto timed = context.timers().time(Phase::analysis);
  if (preconditioner_) preconditioner_->analyse(context);
}

void SparseSolver::factor(Context& context) {
  const auto timed = context.timers().time(Phase::factorization);
  if (preconditioner_) preconditioner_->factor(context);
}

void SparseSolver::load(std::span<const double> b) {
  std::vector<double> ordered(b.begin(), b.end());
  for (std::size_t n = 0; n < order_.size(); ++n) ordered[n] = b[order_[n]];
  b_.upload(ordered);
}

void SparseSolver::precondition(Context& context) {
  if (preconditioner_) return preconditioner_->apply(context, b_.data(), x_.data());
  context.copy(x_.data(), b_.data(), x_.size() * sizeof(double));
}

SolveReport SparseSolver::solve(Context& context, const StoppingRule& rule) {
  const auto timed = context.timers().time(Phase::solve);
  return krylov_->solve(context, b_.data(), x_.data(), rule);
}

SolveReport SparseSolver::solve(Context& context, const double* b, double* x, const StoppingRule& rule,
                                std::optional<Guess> guess) {
  const std::size_t bytes = b_.size() * sizeof(double);
  context.copy(b_.data(), b, bytes);
  if (guess) context.copy(x_.data(), x, bytes);
  const SolveReport report = krylov_->solve(context, b_.data(), x_.data(), rule, guess);
  if (report.status != SolveStatus::broke_down) context.copy(x, x_.data(), bytes);
  return report;
}

std::vector<double> SparseSolver::solution() const {
  const std::vector<double> ordered = x_.to_host();
  std::vector<double> x = ordered;
  for (std::size_t n = 0; n < order_.size(); ++n) x[order_[n]] = ordered[n];
  return x;
}

}  // namespace heptad

#include "solvers/stencil/stencil_solver.hpp"

#include "solvers/ilu/eisenstat_cg.hpp"
#include "solvers/ilu/ilu0.hpp"
#include "solvers/krylov/plain_cg.hpp"
#include "solvers/matrix/stencil_csr.hpp"
#include "solvers/multigrid/multigrid.hpp"
#include "solvers/separable/direct_solver.hpp"
#include "solvers/separable/pscr.hpp"
#include "solvers/sparse/cholesky.hpp"
#include "solvers/sparse/incomplete_factor.hpp"

namespace heptad {
namespace {

// Eisenstat's form needs every coupling in the factor, which omits periodic wraps and rank boundaries.
bool fuses(const Partition& partition) {
  return !partition.is_distributed() && !partition.wraps(0) && !partition.wraps(1) && !partition.wraps(2);
}

// On one line ILU0 drops nothing, and a GPU's tile would hold 63 lines of padding.
bool factors_completely(const Partition& partition, const SolverOptions& options, Backend backend) {
  return options.preconditioner == PreconditionerKind::cholesky ||
         (backend == Backend::cuda && is_line(partition.whole()) && !is_left_open(options) &&
          is_factorisation(options.preconditioner) && requests_grid(options.triangular));
}

// GeneralFactor factors a stencil as a general sparse matrix, ignoring its grid.
class GeneralFactor final : public Preconditioner {
 public:
  // This bound covers cuSPARSE, which needs the most memory.
  static constexpr std::size_t bytes_per_cell = 480;

  GeneralFactor(Context& context, const Stencil& stencil, const FactorOptions& options)
      : stencil_(stencil),
        matrix_(csr_of(context, stencil)),
        factor_(make_incomplete_factor(context, matrix_, options)),
        r_(context, matrix_.rows()),
        z_(context, matrix_.rows()) {}

  void analyse(Context& context) override { factor_->analyse(context); }

  void factor(Context& context) override {
    {
      const auto timed = context.timers().time(Phase::assembly);
      copy_values(context, stencil_, matrix_);
    }
    factor_->factor(context);
  }

  void apply(Context& context, const double* r, double* z) override {
    const Layout& field = stencil_.layout();
    const Layout plain = Layout::plain(field.box());
    copy_cells(context, field.box(), field.view(r), plain.view(r_.data()));
    factor_->apply(context, r_.data(), z_.data());
    copy_cells(context, field.box(), plain.view<const double>(z_.data()), field.view(z));
  }

 private:
  const Stencil& stencil_;
  Csr matrix_;
  std::unique_ptr<IncompleteFactor> factor_;
  Buffer<double> r_;
  Buffer<double> z_;
};

}  // namespace

void StencilSolver::build(Context& context) {
  krylov_.reset();
  iteration_.reset();
  preconditioner_.reset();
  const PreconditionerKind kind = choice_.preconditioner;
  if (requested_.order == 4) compact_ = std::make_unique<CompactStencil>(context, matrix_);
  const Operator& matrix = compact_ ? static_cast<const Operator&>(*compact_) : matrix_;
  if (choice_.method == GridMethod::direct) {
    preconditioner_ = std::make_unique<DirectSolver>(matrix_, requested_);
  } else if (choice_.method == GridMethod::pscr) {
    preconditioner_ = std::make_unique<PscrSolver>(matrix_, requested_.radix);
  } else if (kind == PreconditionerKind::multigrid) {
    auto cycle = std::make_unique<Multigrid>(matrix_);
    if (!compact_) iteration_ = std::make_unique<MultigridCg>(context, matrix_, *cycle);
    preconditioner_ = std::move(cycle);
  } else if (factors_completely(matrix_.faces().partition(), choice_, context.backend())) {
    preconditioner_ = std::make_unique<Cholesky>(matrix_);
  } else if (is_factorisation(kind) && requests_grid(requested_.triangular)) {
    auto ilu = std::make_unique<Ilu0>(context, matrix_);
    if (fuses(matrix_.faces().partition()) && !compact_)
      iteration_ = std::make_unique<EisenstatCg>(context, *ilu);
    preconditioner_ = std::move(ilu);
  } else if (is_factorisation(kind)) {
    const FactorOptions options{.triangular = requested_.triangular,
                                .cholesky = kind == PreconditionerKind::ic0,
                                .positive_pivots = true};
    preconditioner_ = std::make_unique<GeneralFactor>(context, matrix_, options);
  } else if (kind == PreconditionerKind::jacobi) {
    preconditioner_ = std::make_unique<Jacobi>(context, matrix_);
  }
  // PSCR inverts only the stencil, so it preconditions the compact scheme.
  if (choice_.method == GridMethod::direct || (choice_.method == GridMethod::pscr && !compact_))
    iteration_ = std::make_unique<Refinement>(context, matrix, *preconditioner_);
  if (!iteration_) iteration_ = std::make_unique<PlainCg>(context, matrix, preconditioner_.get());
  krylov_ = std::make_unique<Krylov>(context, matrix, *iteration_);
}

std::size_t StencilSolver::bytes(const Partition& partition, const SolverOptions& requested,
                                 Backend backend) {
  const Box& box = partition.own();
  const std::size_t vector = Layout(box).size() * sizeof(double);
  const std::size_t plain = PlainCg::vector_count * vector;
  const std::size_t multigrid = Multigrid::bytes(box) + MultigridCg::bytes(box);
  const PreconditionerKind kind = requested.preconditioner;
  if (requested.order == 4) {
    SolverOptions of_the_stencil = requested;
    of_the_stencil.order = 2;
    return bytes(partition, of_the_stencil, backend) + 3 * vector;
  }
  if (requested.method == GridMethod::pscr)
    return Refinement::vector_count * vector + PscrSolver::bytes(partition, requested.radix, backend);
  if (requested.method == GridMethod::direct)
    return (Refinement::vector_count + DirectSolver::vector_count(partition)) * vector;
  if (kind == PreconditionerKind::multigrid) return multigrid;
  if (factors_completely(partition, requested, backend))
    return plain + (backend == Backend::cpu ? Cholesky::bytes(partition.whole()) : 0);
  if (!is_factorisation(kind)) return plain + (kind == PreconditionerKind::jacobi ? vector : 0);
  if (!requests_grid(requested.triangular)) return plain + GeneralFactor::bytes_per_cell * box.size();
  if (is_left_open(requested) && !ilu0_may_be_chosen(partition.whole())) return multigrid;
  return Ilu0::bytes(box, backend) + (fuses(partition) ? EisenstatCg::bytes(box, backend) : plain);
}

void StencilSolver::analyse(Context& context) {
  const auto timed = context.timers().time(Phase::analysis);
  if (preconditioner_) preconditioner_->analyse(context);
}

void StencilSolver::choose(Context& context, const SolverOptions& requested) {
  {
    const auto timed = context.timers().time(Phase::analysis);
    choice_ = choose_solver(context, matrix_, requested, reuse_);
  }
  build(context);
  analyse(context);
}

void StencilSolver::reconsider(Context& context) {
  if (!krylov_ || is_direct(choice_.method) || !is_left_open(requested_) ||
      choice_.preconditioner == PreconditionerKind::cholesky || choice_.reason.ends_with(" failed"))
    return;
  const SolverOptions iterative{.method = GridMethod::pcg};
  if (choose_solver(context, matrix_, iterative).preconditioner != choice_.preconditioner)
    choose(context, iterative);
}

void StencilSolver::factor(Context& context) {
  if (!krylov_) choose(context, requested_);
  const auto timed = context.timers().time(Phase::factorization);
  try {
    if (preconditioner_) preconditioner_->factor(context);
  } catch (const NotSeparable&) {
    // The matrix was separable when the solver was chosen, but is no longer.
    if (is_direct(requested_.method)) throw;
    choose(context, {.method = GridMethod::pcg});
    preconditioner_->factor(context);
  }
  if (compact_) compact_->factor(context);
}

void StencilSolver::checkpoint(Context& context, const Archive& archive) {
  // A general triangular method leaves nothing to choose.
  bool has_chosen = krylov_ && requests_grid(requested_.triangular);
  archive.number("has_chosen", has_chosen);
  if (!has_chosen) return;
  archive.number("method", choice_.method);
  archive.number("preconditioner", choice_.preconditioner);
  archive.text("reason", choice_.reason);
  if (archive.restores()) {
    choice_.triangular = TriangularMethod::grid;
    build(context);
    analyse(context);
  }
  if (preconditioner_) preconditioner_->checkpoint(context, archive);
}

SolveReport StencilSolver::solve(Context& context, Field<>& b, Field<>& x, const StoppingRule& rule,
                                 std::optional<Guess> guess) {
  const auto timed = context.timers().time(Phase::solve);
  // Rounding can defeat the direct methods, and multigrid's single precision, on a nearly singular matrix.
  constexpr int patience = 2000;
  const bool is_multigrid = choice_.preconditioner == PreconditionerKind::multigrid;
  const bool has_fallback =
      is_direct(choice_.method)
          ? !is_direct(requested_.method)
          : is_left_open(requested_) &&
                (is_multigrid || choice_.preconditioner == PreconditionerKind::cholesky);
  const int allowed = has_fallback ? std::min(rule.max_iterations, patience) : rule.max_iterations;
  const SolveReport report = krylov_->solve(context, b.data(), x.data(), {rule.tolerance, allowed}, guess);
  if (report.succeeded() || !has_fallback || report.iterations == 0 ||
      report.iterations >= rule.max_iterations)
    return report;

  const std::string loser = is_direct(choice_.method) ? "the direct method" : name_of(choice_.preconditioner);
  choose(context, {GridMethod::pcg, is_multigrid ? PreconditionerKind::ilu0 : PreconditionerKind::multigrid});
  choice_.reason = loser + " failed";
  factor(context);
  SolveReport again = solve(context, b, x, {rule.tolerance, rule.max_iterations - report.iterations});
  again.iterations += report.iterations;
  return again;
}

void StencilSolver::solve_unchecked(Context& context, const Field<>& b, Field<>& x) {
  const auto timed = context.timers().time(Phase::solve);
  preconditioner_->apply(context, b.data(), x.data());
}

}  // namespace heptad

#include "discretization/conduction/coupled_system.hpp"

#include "solvers/matrix/stencil_csr.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

// A vector holds the fields one after another.
struct Blocks {
  const Coupling* couplings;
  int coupling_count;
  int count;
  Count size;
  Out first;  // any view of the layout

  HEPTAD_KERNEL Count at(int field, Index c) const {
    return field * size + first.offset + c.j * first.row + c.k * first.plane + c.i;
  }
};

// Adds `sign` times J x. Returns the squares of the result, and of the terms that cancel in it.
HEPTAD_KERNEL Reduction<2> add_couplings(Index c, Blocks blocks, double sign, const double* x, double* y) {
  Reduction<2> squares{};
  for (int n = 0; n < blocks.coupling_count; ++n) {
    const Coupling& coupling = blocks.couplings[n];
    const double term = coupling.at(c) * x[blocks.at(coupling.column, c)];
    y[blocks.at(coupling.row, c)] += sign * term;
    squares.value[1] += term * term;
  }
  for (int n = 0; n < blocks.count; ++n) squares.value[0] += y[blocks.at(n, c)] * y[blocks.at(n, c)];
  return squares;
}

HEPTAD_KERNEL void subtract_couplings(Index c, Blocks blocks, const double* x, double* y) {
  add_couplings(c, blocks, -1, x, y);
}

// Solves the cell's own block by elimination with partial pivoting. A singular block changes nothing.
HEPTAD_KERNEL void relax_block(Count cell, Box box, Blocks blocks, const double* diagonal, const double* r,
                               double* z) {
  const Index c = box.cell(static_cast<unsigned>(cell));
  const int n = blocks.count;
  std::array<std::array<double, most_coupled_fields + 1>, most_coupled_fields> a;  // NOLINT(*-member-init)
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) a[i][j] = i == j ? diagonal[blocks.at(i, c)] : 0;
    a[i][n] = r[blocks.at(i, c)];
  }
  for (int m = 0; m < blocks.coupling_count; ++m)
    a[blocks.couplings[m].row][blocks.couplings[m].column] -= blocks.couplings[m].at(c);
  for (int i = 0; i < n; ++i) {
    int best = i;
    for (int k = i + 1; k < n; ++k) best = std::fabs(a[k][i]) > std::fabs(a[best][i]) ? k : best;
    if (a[best][i] == 0) return;
    for (int j = i; j <= n; ++j) std::swap(a[i][j], a[best][j]);
    for (int k = 0; k < n; ++k) {
      const double factor = k == i ? 0 : a[k][i] / a[i][i];
      for (int j = i + 1; j <= n; ++j) a[k][j] -= factor * a[i][j];
    }
  }
  for (int i = 0; i < n; ++i) z[blocks.at(i, c)] += a[i][n] / a[i][i];
}

Blocks blocks_of(const Buffer<Coupling>& couplings, std::size_t count, const Layout& layout) {
  return {couplings.data(), static_cast<int>(couplings.size()), static_cast<int>(count), layout.size(),
          layout.view<double>(nullptr)};
}

}  // namespace

CoupledSystem::CoupledSystem(Context& context, std::vector<ImplicitStepper*> steppers,
                             const std::vector<Coupling>& couplings)
    : steppers_(std::move(steppers)),
      layout_(steppers_.front()->system().x.layout()),
      couplings_(context, couplings),
      b_(context, size()),
      x_(context, size()),
      diagonal_(context, size()),
      rest_(context, size()),
      iteration_(context, *this, this),
      krylov_(context, *this, iteration_) {}

void CoupledSystem::copy_block(Context& context, double* to, const double* from) const {
  copy_cells(context, layout_.box(), layout_.view(from), layout_.view(to));
}

SolveReport CoupledSystem::solve(Context& context, const StoppingRule& rule) {
  const auto timed = context.timers().time(Phase::solve);
  for (std::size_t n = 0; n < steppers_.size(); ++n)
    copy_block(context, block(b_.data(), n), steppers_[n]->system().rhs.data());
  diagonal(context, diagonal_.data());
  const SolveReport report = krylov_.solve(context, b_.data(), x_.data(), rule);
  for (std::size_t n = 0; n < steppers_.size(); ++n) {
    copy_block(context, steppers_[n]->system().rhs.data(), block(b_.data(), n));
    copy_block(context, steppers_[n]->system().x.data(), block(x_.data(), n));
  }
  return report;
}

void CoupledSystem::apply(Context& context, double* x, double* y) const {
  for (std::size_t n = 0; n < steppers_.size(); ++n)
    steppers_[n]->system().matrix.apply(context, block(x, n), block(y, n));
  for_each<subtract_couplings>(context, layout_.box(), blocks_of(couplings_, steppers_.size(), layout_), x,
                               y);
}

ResidualNorms CoupledSystem::residual(Context& context, const double* b, double* x, double* r) const {
  double terms = 0;
  for (std::size_t n = 0; n < steppers_.size(); ++n)
    terms += steppers_[n]->system().matrix.residual(context, block(b, n), block(x, n), block(r, n)).terms;
  const auto squares = reduce<add_couplings>(context, layout_.box(),
                                             blocks_of(couplings_, steppers_.size(), layout_), 1.0, x, r);
  return {std::sqrt(squares[0]), terms + std::sqrt(squares[1])};
}

// This is the diagonal of the stencils alone.
void CoupledSystem::diagonal(Context& context, double* d) const {
  for (std::size_t n = 0; n < steppers_.size(); ++n)
    steppers_[n]->system().matrix.diagonal(context, block(d, n));
}

void CoupledSystem::apply(Context& context, const double* r, double* z) {
  for (std::size_t n = 0; n < steppers_.size(); ++n) {
    StencilSystem& system = steppers_[n]->system();
    copy_block(context, system.rhs.data(), block(r, n));
    std::ignore = steppers_[n]->solve_system(context, 1e-4);
    copy_block(context, block(z, n), system.x.data());
  }
  residual(context, r, z, rest_.data());
  for_each<relax_block>(context, Tasks{layout_.box().size()}, layout_.box(),
                        blocks_of(couplings_, steppers_.size(), layout_), diagonal_.data(), rest_.data(), z);
}

}  // namespace heptad::conduction

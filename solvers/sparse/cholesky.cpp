#include "solvers/sparse/cholesky.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace heptad {
namespace {

// The product of one stored row or column with x. Four sums hide the latency of the additions, which makes
// the triangular solves twice as fast as Eigen's own.
template <class Matrix>
double product_of(const Matrix& matrix, int line, const std::vector<double>& x) {
  const double* values = matrix.valuePtr();
  const int* indices = matrix.innerIndexPtr();
  const int end = matrix.outerIndexPtr()[line + 1];
  int k = matrix.outerIndexPtr()[line];
  std::array<double, 4> sums{};
  for (; k + 4 <= end; k += 4) {
    for (int m = 0; m < 4; ++m) sums[m] += values[k + m] * x[indices[k + m]];
  }
  for (; k < end; ++k) sums[0] += values[k] * x[indices[k]];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace

struct Cholesky::Factor {
  Eigen::SparseMatrix<double> lower;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> ldlt;
  Eigen::SparseMatrix<double, Eigen::RowMajor> rows;  // of L, which `ldlt` holds by columns
  Eigen::VectorXd inverse_pivots;
  std::vector<double> permuted;

  // A pivot of 0 leaves the factor unfinished. The result is then not finite, so the iteration breaks down.
  void solve_in_place(std::vector<double>& x) {
    if (ldlt.info() != Eigen::Success) {
      std::ranges::fill(x, NAN);
      return;
    }
    const auto& columns = ldlt.matrixL().nestedExpression();
    const auto& places = ldlt.permutationP().indices();
    const auto size = static_cast<int>(x.size());
    for (int n = 0; n < size; ++n) permuted[places[n]] = x[n];
    for (int n = 0; n < size; ++n) permuted[n] -= product_of(rows, n, permuted);
    for (int n = size - 1; n >= 0; --n)
      permuted[n] = inverse_pivots[n] * permuted[n] - product_of(columns, n, permuted);
    for (int n = 0; n < size; ++n) x[n] = permuted[places[n]];
  }
};

double cholesky_size(const Box& whole) {
  const auto cells = static_cast<double>(whole.size());
  return cells * cells / std::max({whole.extent(0), whole.extent(1), whole.extent(2)});
}

Cholesky::Cholesky(const Stencil& matrix)
    : matrix_(matrix), stored_(matrix.size()), values_(matrix.faces().partition().whole().size()) {}

Cholesky::~Cholesky() = default;

std::size_t Cholesky::bytes(const Box& whole) {
  const auto cells = static_cast<double>(whole.size());
  return static_cast<std::size_t>(cells * (250 + 24 * std::pow(cholesky_size(whole) / cells, 0.8)));
}

void Cholesky::gather(Context& context, In field, std::vector<double>& whole) {
  const Box& own = matrix_.faces().box();
  const Box all = matrix_.faces().partition().whole();
  context.download(stored_.data(), field.data, stored_.size() * sizeof(double));
  field.data = stored_.data();
  if (context.comm().is_parallel()) std::ranges::fill(whole, 0);
  for (unsigned n = 0; n < own.size(); n += own.extent(0))
    std::copy_n(&field[own.cell(n)], own.extent(0), &whole[all.number(own.cell(n))]);
  context.comm().allreduce_sum(whole);
}

// The pattern holds closed faces too, so that it never changes and is ordered once.
void Cholesky::factor(Context& context) {
  const Partition& partition = matrix_.faces().partition();
  const Box all = partition.whole();
  const auto size = static_cast<int>(all.size());
  std::vector<double> diagonal(size);
  gather(context, matrix_.row_sum().in(), diagonal);
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(4 * diagonal.size());
  for (int axis = 0; axis < 3; ++axis) {
    if (all.extent(axis) == 1) continue;
    gather(context, matrix_.faces().in().lower[axis], values_);
    for (int n = 0; n < size; ++n) {
      const Index c = all.cell(n);
      if (c[axis] == all.lo[axis] && !partition.wraps(axis)) continue;
      const auto m =
          static_cast<int>(all.number(c.with(axis, (c[axis] > all.lo[axis] ? c[axis] : all.hi[axis]) - 1)));
      entries.emplace_back(std::max(n, m), std::min(n, m), -values_[n]);
      diagonal[n] += values_[n];
      diagonal[m] += values_[n];
    }
  }
  constexpr double raised = 1 + 8 * std::numeric_limits<double>::epsilon();
  for (int n = 0; n < size; ++n) entries.emplace_back(n, n, diagonal[n] > 0 ? raised * diagonal[n] : 1);

  const bool is_first = !factor_;
  if (is_first) factor_ = std::make_unique<Factor>();
  factor_->lower.resize(size, size);
  factor_->lower.setFromTriplets(entries.begin(), entries.end());
  if (is_first) factor_->ldlt.analyzePattern(factor_->lower);
  factor_->ldlt.factorize(factor_->lower);
  if (factor_->ldlt.info() != Eigen::Success) return;
  factor_->rows = factor_->ldlt.matrixL().nestedExpression();
  factor_->inverse_pivots = factor_->ldlt.vectorD().cwiseInverse();
  factor_->permuted.resize(size);
}

void Cholesky::apply(Context& context, const double* r, double* z) {
  const Box& own = matrix_.faces().box();
  const Box all = matrix_.faces().partition().whole();
  gather(context, matrix_.layout().view(r), values_);
  factor_->solve_in_place(values_);
  const Out to = matrix_.layout().view(stored_.data());
  for (unsigned n = 0; n < own.size(); n += own.extent(0))
    std::copy_n(&values_[all.number(own.cell(n))], own.extent(0), &to[own.cell(n)]);
  context.copy(z, stored_.data(), stored_.size() * sizeof(double));
}

}  // namespace heptad

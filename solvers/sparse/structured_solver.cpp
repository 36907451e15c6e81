#include "solvers/sparse/structured_solver.hpp"

#include <fmt/format.h>

#include <numeric>

#include "heptad/errors.hpp"
#include "solvers/base/phrases.hpp"
#include "solvers/blocks/block_reduction.hpp"
#include "solvers/blocks/small_systems.hpp"
#include "solvers/krylov/refinement.hpp"
#include "solvers/matrix/bands.hpp"
#include "solvers/matrix/structure.hpp"
#include "solvers/sparse/line_preconditioner.hpp"
#include "solvers/sparse/sparse_solver.hpp"

namespace heptad {
namespace {

// Single precision cannot reach the usual tolerance.
constexpr double tolerance_of_single = 1e-4;

// The blocks of a block diagonal matrix, by rows. The last is padded with the identity.
class Batch {
 public:
  Batch(const HostCsr& matrix, const std::vector<double>& b, int size)
      : matrix_(matrix), b_(b), size_(size) {}

  Count count() const { return divide_up(matrix_.rows(), size_); }

  // Returns the blocks that have failed.
  template <class T>
  std::vector<Count> solve(Context& context, SmallMethod method, double tolerance,
                           std::vector<double>& x) const {
    std::vector<Count> all(count());
    std::iota(all.begin(), all.end(), 0);
    require_bytes(context, static_cast<double>(count() * sizeof(T)) * size_ * (size_ + 3));
    const Buffer<T> blocks(context, gathered<T>(all));
    std::vector<T> padded = converted<T>(b_);
    padded.resize(count() * size_);
    const Buffer<T> rhs(context, padded);
    Buffer<T> solution(context, rhs.size());
    Buffer<int> verdicts(context, count());
    {
      const auto timed = context.timers().time(Phase::solve);
      solve_small_systems<T>(
          context, method,
          {size_, count(), blocks.data(), rhs.data(), solution.data(), tolerance, verdicts.data()});
    }
    std::copy_n(solution.to_host().begin(), x.size(), x.begin());
    const std::vector<int> found = verdicts.to_host();
    std::erase_if(all, [&](Count n) { return found[n] == 0; });
    if (method == SmallMethod::householder || all.empty()) return all;
    const Count first = all.front() * size_;
    throw NumericalError(
        fmt::format("{}, and ldlt does not pivot; use --method householder",
                    found[all.front()] > 0
                        ? fmt::format("row {} has a zero pivot", first + found[all.front()])
                        : fmt::format("the block that begins at row {} has too small a pivot", first + 1)));
  }

  // Solves the chosen blocks by their eigenvectors, in double precision.
  void diagonalise(Context& context, std::span<const Count> chosen, std::vector<double>& x) const {
    constexpr std::size_t most_at_once = 16384;
    const auto timed = context.timers().time(Phase::solve);
    for (std::size_t done = 0; done < chosen.size(); done += most_at_once) {
      const auto some = chosen.subspan(done, std::min(most_at_once, chosen.size() - done));
      std::vector<double> vectors = gathered<double>(some);
      const std::vector<double> values = context.on_gpu() ? diagonalise_on_gpu(context, size_, vectors)
                                                          : diagonalise_on_host(size_, vectors);
      for (std::size_t n = 0; n < some.size(); ++n)
        expand(some[n] * size_, std::span(values).subspan(n * size_, size_), &vectors[n * size_ * size_], x);
    }
  }

 private:
  template <class T>
  std::vector<T> gathered(std::span<const Count> chosen) const {
    std::vector<T> blocks = host_vector<T>(chosen.size() * size_ * size_);
#pragma omp parallel for schedule(static) if (blocks.size() > 100000)
    for (Count place = 0; place < std::ssize(chosen) * size_; ++place) {
      const Count first = chosen[place / size_] * size_;
      const Count row = first + place % size_;
      if (row >= matrix_.rows()) {
        blocks[place * size_ + row - first] = 1;
        continue;
      }
      for (int n = matrix_.starts[row]; n < matrix_.starts[row + 1]; ++n) {
        if (matrix_.values[n] != 0)
          blocks[place * size_ + matrix_.columns[n] - first] = static_cast<T>(matrix_.values[n]);
      }
    }
    return blocks;
  }

  // x = Q Lambda^-1 Q' b
  void expand(Count first, std::span<const double> values, const double* vectors,
              std::vector<double>& x) const {
    const auto rows = static_cast<int>(std::min<Count>(size_, matrix_.rows() - first));
    const double largest = std::max(std::fabs(values.front()), std::fabs(values.back()));
    std::fill_n(&x[first], rows, 0);
    for (int k = 0; k < size_; ++k, vectors += size_) {
      if (!(std::fabs(values[k]) > 1e-14 * largest))
        throw NumericalError(fmt::format("the block that begins at row {} is singular", first + 1));
      const double along = std::inner_product(vectors, vectors + rows, &b_[first], 0.0) / values[k];
      for (int i = 0; i < rows; ++i) x[first + i] += along * vectors[i];
    }
  }

  const HostCsr& matrix_;
  const std::vector<double>& b_;
  int size_;
};

int checked_batch_block(const HostCsr& matrix, StructuredMethod method, std::optional<int> given) {
  const std::optional<int> block = given ? given : diagonal_block(matrix, largest_small_system);
  if (!block || *block > largest_small_system)
    throw InputError(fmt::format("{} takes a block diagonal matrix, with blocks of up to {} rows",
                                 name_of(method), largest_small_system));
  if (const auto beyond = entry_beyond_blocks(matrix, *block, 0))
    throw InputError(
        fmt::format("--block: entry ({}, {}) lies outside the diagonal blocks of {}; leave the option out to "
                    "have their size found",
                    beyond->first + 1, beyond->second + 1, count_text(*block, "row")));
  if (const auto asymmetry = first_asymmetry(matrix, false))
    throw InputError(fmt::format(
        "{0} needs a symmetric matrix, but entry ({1}, {2}) has no equal at ({2}, {1}); use block_cr",
        name_of(method), asymmetry->first + 1, asymmetry->second + 1));
  return *block;
}

double relative_residual(const HostCsr& matrix, const std::vector<double>& b, const std::vector<double>& x) {
  std::vector<double> product(b.size());
  matrix.multiply(x, product);
  std::array<long double, 2> squares{};
  for (std::size_t n = 0; n < b.size(); ++n) {
    const long double own = b[n];
    squares = {squares[0] + (own - product[n]) * (own - product[n]), squares[1] + own * own};
  }
  return squares[1] > 0 ? static_cast<double>(std::sqrt(squares[0] / squares[1])) : 0;
}

// Ruiz's scaling of rows and columns alike, by powers of two, until each row's largest entry is about 1.
// Returns the factors.
std::vector<double> equilibrate(HostCsr& matrix) {
  constexpr int most_passes = 12;
  std::vector<double> factors(matrix.rows(), 1);
  std::vector<double> changes(matrix.rows());
  for (int pass = 0; pass < most_passes; ++pass) {
#pragma omp parallel for schedule(static) if (matrix.entries() > 100000)
    for (int row = 0; row < matrix.rows(); ++row) {
      double largest = 0;
      for (int n = matrix.starts[row]; n < matrix.starts[row + 1]; ++n)
        largest = std::max(largest, std::fabs(matrix.values[n]));
      changes[row] = largest > 0 ? std::ldexp(1, -std::ilogb(largest) / 2) : 1;
      factors[row] *= changes[row];
    }
    if (std::ranges::count(changes, 1.0) == matrix.rows()) break;
#pragma omp parallel for schedule(static) if (matrix.entries() > 100000)
    for (int row = 0; row < matrix.rows(); ++row) {
      for (int n = matrix.starts[row]; n < matrix.starts[row + 1]; ++n)
        matrix.values[n] *= changes[row] * changes[matrix.columns[n]];
    }
  }
  return factors;
}

StructuredSolution solve_batch(Context& context, const HostCsr& matrix, const std::vector<double>& b,
                               StructuredMethod method, const StructuredOptions& options,
                               const StoppingRule& rule) {
  StructuredSolution found{.x = std::vector<double>(b.size()),
                           .block = checked_batch_block(matrix, method, options.block)};
  const auto timed = context.timers().time(Phase::assembly);
  HostCsr scaled = matrix;
  const std::vector<double> factors = equilibrate(scaled);
  std::vector<double> rhs = b;
  std::ranges::transform(b, factors, rhs.begin(), std::multiplies());
  const Batch batch(scaled, rhs, found.block);
  const double tolerance = std::max(rule.tolerance, options.is_single ? tolerance_of_single : 1e-13);
  std::vector<Count> left(batch.count());
  std::iota(left.begin(), left.end(), 0);
  if (method != StructuredMethod::eigen) {
    const SmallMethod first = method == StructuredMethod::ldlt ? SmallMethod::ldlt : SmallMethod::householder;
    left = options.is_single ? batch.solve<float>(context, first, tolerance, found.x)
                             : batch.solve<double>(context, first, tolerance, found.x);
    found.fallbacks = std::ssize(left);
  }
  batch.diagonalise(context, left, found.x);
  if (!(relative_residual(scaled, rhs, found.x) < 0.01))
    throw NumericalError("the blocks are singular, or beyond the range of this precision");
  std::ranges::transform(found.x, factors, found.x.begin(), std::multiplies());
  found.report.residual = relative_residual(matrix, b, found.x);
  if (found.report.residual > (options.is_single ? 10 * tolerance : rule.tolerance))
    found.report.status = SolveStatus::stalled;
  return found;
}

std::string failure_of(const SolveReport& report, const StoppingRule& rule, StructuredMethod method) {
  const std::string state = fmt::format("after {} the true relative residual is {:.3g}",
                                        count_text(report.iterations, "iteration"), report.residual);
  if (method != StructuredMethod::splitting)
    return fmt::format(
        "the matrix is singular, or one of its diagonal blocks becomes so in the reduction: {}; no pivoting "
        "passes between blocks, so try a larger --block, or no --method",
        state);
  if (report.status == SolveStatus::broke_down)
    return fmt::format(
        "splitting diverges: {}; the three central bands do not outweigh the rest, so try --preconditioner "
        "tridiagonal, with no --method",
        state);
  return failure_of(report, rule, KrylovMethod::bicgstab);
}

}  // namespace

int checked_block(std::span<const HostCsr* const> matrices, std::optional<int> given) {
  int block = given.value_or(1);
  for (const HostCsr* matrix : matrices) block = given ? block : std::max(block, tridiagonal_block(*matrix));
  for (std::size_t n = 0; n < matrices.size();) {
    const auto beyond = entry_beyond_blocks(*matrices[n], block, 1);
    if (beyond && given)
      throw InputError(
          fmt::format("--block: with blocks of {}, entry ({}, {}) lies outside the three central bands of "
                      "blocks; {} would do, or leave the option out",
                      count_text(block, "row"), beyond->first + 1, beyond->second + 1,
                      checked_block(matrices, std::nullopt)));
    block += beyond ? 1 : 0;
    n = beyond ? 0 : n + 1;
  }
  return std::min(block, matrices.front()->rows());
}

StructuredSolution solve_structured(Context& context, const HostCsr& matrix, const std::vector<double>& b,
                                    StructuredMethod method, const StructuredOptions& options,
                                    const StoppingRule& rule) {
  if (is_batched(method)) return solve_batch(context, matrix, b, method, options, rule);
  const auto timed = context.timers().time(Phase::assembly);
  StructuredSolution found;
  if (method == StructuredMethod::block_cr) found.block = checked_block(std::array{&matrix}, options.block);
  const std::optional<int> stride = method == StructuredMethod::lines ? stride_of(matrix) : 1;
  if (!stride)
    throw InputError(
        "lines takes a matrix with only the bands -k, 0 and k; heptad inspect names the structure that this "
        "one has");

  const Csr stored(context, matrix);
  const SparseOperator product(stored, make_csr(context, matrix.starts, stored));
  std::unique_ptr<Preconditioner> factors;
  if (found.block > largest_line_block) {
    HostRows<double> rows = HostRows<double>::of(matrix);
    factors = std::make_unique<BlockReduction<double>>(context, std::move(rows),
                                                       BlockLayout{found.block, options.compression});
  } else {
    factors = std::make_unique<LinePreconditioner>(context, stored, found.block, *stride);
  }
  factors->factor(context);
  Buffer<double> rhs(context, b);
  Buffer<double> x(context, rhs.size());
  found.report = method == StructuredMethod::splitting
                     ? solve_by_splitting(context, product, *factors, rhs.data(), x.data(), rule)
                     : solve_refined(context, product, *factors, rhs.data(), x.data(), rule);
  if (!found.report.succeeded()) throw NumericalError(failure_of(found.report, rule, method));
  found.x = x.to_host();
  return found;
}

std::optional<NamedStructure> structure_of(const HostCsr& matrix) {
  constexpr int fewest_planes = 4;
  const std::optional<int> small = diagonal_block(matrix, std::min(largest_small_system, matrix.rows() / 2));
  if (small > 1 && is_symmetric(matrix))
    return NamedStructure{"block diagonal", fmt::format("--method householder --block {}", *small)};
  if (const std::optional<int> stride = stride_of(matrix))
    return NamedStructure{*stride == 1 ? "tridiagonal" : fmt::format("tridiagonal with stride {}", *stride),
                          "--method lines"};
  const int block = tridiagonal_block(matrix);
  if (block > largest_line_block && is_quasi_tridiagonal(matrix))
    return NamedStructure{"quasi-tridiagonal", "--method splitting"};
  if (block > matrix.rows() / fewest_planes) return std::nullopt;
  return NamedStructure{"block tridiagonal", fmt::format("--method block_cr --block {}", block)};
}

}  // namespace heptad

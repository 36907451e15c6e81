// A square sparse matrix of doubles or complex numbers, in compressed rows. Entries come in any order, and
// repeated ones add.
#pragma once

#include <span>
#include <vector>

#include "solvers/base/complex.hpp"
#include "solvers/blocks/dense_algebra.hpp"
#include "solvers/matrix/host_csr.hpp"
#include "solvers/matrix/operator.hpp"
#include "solvers/runtime/buffer.hpp"

namespace heptad {

template <class T>
struct HostRows {
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<T> values;

  // `imaginary` is empty, or has a value for each entry.
  static HostRows of(const HostCsr& matrix, std::span<const double> imaginary = {});
  static HostRows identity(int rows);

  int rows() const { return static_cast<int>(starts.size()) - 1; }

  // These append to the last row, and begin the next.
  void add(int column, T value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { starts.push_back(static_cast<int>(columns.size())); }

  HostRows transposed() const;
  HostRows plus(T factor, const HostRows& other) const;
  double sum_of_moduli(int row) const;

  // Multiplies each row and each column by its factor.
  void scale(const std::vector<double>& factors);
};

template <class T>
struct RowsView {
  const int* starts;
  const int* columns;
  const T* values;

  // The product of a row with x, over the columns from `first` to before `end`. x begins at `first`.
  template <class V>
  HEPTAD_KERNEL V times(Count row, const V* x, Count first = 0, Count end = max_cells,
                        Count stride = 1) const {
    V sum{};
    for (int n = starts[row]; n < starts[row + 1]; ++n) {
      if (columns[n] >= first && columns[n] < end)
        sum = multiply_add(values[n], x[(columns[n] - first) * stride], sum);
    }
    return sum;
  }
};

// Adds row i of the j-th diagonal block, counted from the row `first`, to a dense block.
template <class T>
HEPTAD_KERNEL void fill_diagonal_row(Index c, RowsView<T> matrix, int size, Count first, Strided<T> blocks) {
  const Count start = first + Count{c.j} * size;
  for (int n = matrix.starts[start + c.i]; n < matrix.starts[start + c.i + 1]; ++n) {
    const Count column = matrix.columns[n] - start;
    if (column < 0 || column >= size) continue;
    T& entry = blocks[c.j][Count{c.i} * size + column];
    entry = entry + matrix.values[n];
  }
}

// As an Operator, it takes each V as one double or two.
template <class T, class V = T>
class SparseRows final : public Operator {
 public:
  SparseRows(Context& context, const HostRows<T>& host)
      : starts_(context, host.starts), columns_(context, host.columns), values_(context, host.values) {}

  Count rows() const { return starts_.size() - 1; }
  RowsView<T> in() const { return {starts_.data(), columns_.data(), values_.data()}; }

  Count size() const override { return rows() * (std::is_same_v<V, double> ? 1 : 2); }
  void apply(Context& context, double* x, double* y) const override;
  ResidualNorms residual(Context& context, const double* b, double* x, double* r) const override;
  void diagonal(Context& context, double* d) const override;
  void project_on_range(Context& /*context*/, double* /*r*/) const override {}

 private:
  Buffer<int> starts_;
  Buffer<int> columns_;
  Buffer<T> values_;
};

inline double* as_doubles(Complex* values) { return reinterpret_cast<double*>(values); }

}  // namespace heptad

#include "solvers/blocks/sparse_rows.hpp"

#include "solvers/matrix/transpose.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

template <class T, class V>
HEPTAD_KERNEL void multiply_sparse_row(Count row, RowsView<T> matrix, const V* x, V* y) {
  y[row] = matrix.times(row, x);
}

template <class T, class V>
HEPTAD_KERNEL Reduction<2> residual_of_sparse_row(Count row, RowsView<T> matrix, const V* b, const V* x,
                                                  V* r) {
  double terms = 0;
  for (int n = matrix.starts[row]; n < matrix.starts[row + 1]; ++n)
    terms += rough_modulus(matrix.values[n] * x[matrix.columns[n]]);
  r[row] = b[row] - matrix.times(row, x);
  return {squared_modulus(r[row]), terms * terms};
}

// Both parts of a complex row have the real part of its diagonal entry.
template <class T, class V>
HEPTAD_KERNEL void diagonal_of_sparse_row(Count row, RowsView<T> matrix, double* d) {
  constexpr int parts = std::is_same_v<V, double> ? 1 : 2;
  const V one{1};
  const V entry = matrix.times(row, &one, row, row + 1);
  for (int part = 0; part < parts; ++part) d[row * parts + part] = Complex{entry}.re;
}

}  // namespace

template <class T>
HostRows<T> HostRows<T>::of(const HostCsr& matrix, std::span<const double> imaginary) {
  HostRows rows{matrix.starts, matrix.columns, std::vector<T>(matrix.values.size())};
  for (std::size_t n = 0; n < rows.values.size(); ++n) {
    rows.values[n] = T{matrix.values[n]};
    if constexpr (std::is_same_v<T, Complex>) rows.values[n].im = imaginary.empty() ? 0 : imaginary[n];
  }
  return rows;
}

template <class T>
HostRows<T> HostRows<T>::identity(int rows) {
  HostRows matrix;
  for (int row = 0; row < rows; ++row) {
    matrix.add(row, T{1});
    matrix.end_row();
  }
  return matrix;
}

template <class T>
HostRows<T> HostRows<T>::transposed() const {
  HostRows turned{{}, {}, values};
  transpose_rows(*this, rows(), turned, [&](int from, int to) { turned.values[to] = values[from]; });
  return turned;
}

template <class T>
HostRows<T> HostRows<T>::plus(T factor, const HostRows& other) const {
  HostRows sum;
  for (int row = 0; row < rows(); ++row) {
    for (int n = starts[row]; n < starts[row + 1]; ++n) sum.add(columns[n], values[n]);
    for (int n = other.starts[row]; n < other.starts[row + 1]; ++n)
      sum.add(other.columns[n], factor * other.values[n]);
    sum.end_row();
  }
  return sum;
}

template <class T>
double HostRows<T>::sum_of_moduli(int row) const {
  double sum = 0;
  for (int n = starts[row]; n < starts[row + 1]; ++n) sum += rough_modulus(values[n]);
  return sum;
}

template <class T>
void HostRows<T>::scale(const std::vector<double>& factors) {
  for (int row = 0; row < rows(); ++row) {
    for (int n = starts[row]; n < starts[row + 1]; ++n)
      values[n] = factors[row] * factors[columns[n]] * values[n];
  }
}

template <class T, class V>
void SparseRows<T, V>::apply(Context& context, double* x, double* y) const {
  for_each<multiply_sparse_row<T, V>>(context, rows(), in(), reinterpret_cast<const V*>(x),
                                      reinterpret_cast<V*>(y));
}

template <class T, class V>
ResidualNorms SparseRows<T, V>::residual(Context& context, const double* b, double* x, double* r) const {
  const auto squares =
      reduce<residual_of_sparse_row<T, V>>(context, rows(), in(), reinterpret_cast<const V*>(b),
                                           reinterpret_cast<const V*>(x), reinterpret_cast<V*>(r));
  return {std::sqrt(squares[0]), std::sqrt(squares[1])};
}

template <class T, class V>
void SparseRows<T, V>::diagonal(Context& context, double* d) const {
  for_each<diagonal_of_sparse_row<T, V>>(context, rows(), in(), d);
}

template struct HostRows<double>;
template struct HostRows<Complex>;
template class SparseRows<double>;
template class SparseRows<double, Complex>;
template class SparseRows<Complex>;

}  // namespace heptad

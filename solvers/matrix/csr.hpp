// A sparse matrix in compressed rows, in the memory of a back end. A row's columns increase.
#pragma once

#include "solvers/matrix/host_csr.hpp"
#include "solvers/runtime/buffer.hpp"

namespace heptad {

// The first index in [first, last) that holds `value` or more, or else `last`.
HEPTAD_KERNEL int lower_bound(const int* sorted, int first, int last, int value) {
  while (first < last) {
    const int middle = first + (last - first) / 2;
    if (sorted[middle] < value) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

struct CsrView {
  int rows;
  const int* starts;
  const int* columns;
  const double* values;

  // The index at which an entry is stored, or would be inserted.
  HEPTAD_KERNEL int place(int row, int column) const {
    return lower_bound(columns, starts[row], starts[row + 1], column);
  }
  HEPTAD_KERNEL bool holds(int row, int column, int place) const {
    return place < starts[row + 1] && columns[place] == column;
  }

  HEPTAD_KERNEL double at(int row, int column) const {
    const int n = place(row, column);
    return holds(row, column, n) ? values[n] : 0;
  }

  HEPTAD_KERNEL double times(int row, const double* x) const {
    double sum = 0;
    for (int n = starts[row]; n < starts[row + 1]; ++n) sum += values[n] * x[columns[n]];
    return sum;
  }
};

struct Csr {
  int cols = 0;
  Buffer<int> starts;
  Buffer<int> columns;
  Buffer<double> values;

  Csr() = default;
  Csr(Context& context, const HostCsr& host)
      : cols(host.cols),
        starts(context, host.starts),
        columns(context, host.columns),
        values(context, host.values) {}

  // Copies a square matrix within the back end.
  Csr(Context& context, const CsrView& other, int count)
      : cols(other.rows),
        starts(context, Count{other.rows} + 1),
        columns(context, count),
        values(context, count) {
    context.copy(starts.data(), other.starts, starts.size() * sizeof(int));
    context.copy(columns.data(), other.columns, count * sizeof(int));
    context.copy(values.data(), other.values, count * sizeof(double));
  }

  // Allocates as many entries as the last of `row_starts` says.
  Csr(Context& context, int column_count, Buffer<int> row_starts)
      : cols(column_count), starts(std::move(row_starts)) {
    int count = 0;
    context.download(&count, starts.data() + rows(), sizeof count);
    columns = Buffer<int>(context, count);
    values = Buffer<double>(context, count);
  }

  int rows() const { return static_cast<int>(starts.size()) - 1; }
  int entries() const { return static_cast<int>(columns.size()); }
  CsrView in() const { return in(values.data()); }
  CsrView in(const double* other_values) const {
    return {rows(), starts.data(), columns.data(), other_values};
  }
  HostCsr to_host() const { return {cols, starts.to_host(), columns.to_host(), values.to_host()}; }
};

}  // namespace heptad

#include "solvers/matrix/stencil_csr.hpp"

#include <limits>

#include "heptad/errors.hpp"
#include "solvers/runtime/exchange.hpp"
#include "solvers/runtime/for_each.hpp"
#include "solvers/runtime/sorter.hpp"

namespace heptad {
namespace {

struct StencilRow {
  int size = 0;
  std::array<int, 7> columns{};
  std::array<double, 7> values{};

  // Duplicates are summed, since on a periodic axis of two cells both neighbours are the same cell.
  HEPTAD_KERNEL void add(int column, double value) {
    int place = lower_bound(columns.data(), 0, size, column);
    if (place < size && columns[place] == column) {
      values[place] += value;
      return;
    }
    for (int n = size++; n > place; --n) {
      columns[n] = columns[n - 1];
      values[n] = values[n - 1];
    }
    columns[place] = column;
    values[place] = value;
  }
};

struct StencilRows {
  Box box;
  Periodicity periodic;
  In row_sum;
  Conductances g;

  HEPTAD_KERNEL StencilRow operator()(int number) const {
    const Index c = box.cell(number);
    StencilRow row;
    const double diagonal = row_sum[c] + g.total(c);
    row.add(number, diagonal == 0 ? 1 : diagonal);
    for (int axis = 0, stride = 1; axis < 3; stride *= box.extent(axis++)) {
      const int position = c[axis] - box.lo[axis];
      const int last = box.extent(axis) - 1;
      if (position > 0 || periodic[axis])
        row.add(number + (position > 0 ? -1 : last) * stride, -g.lower[axis][c]);
      if (position < last || periodic[axis])
        row.add(number + (position < last ? 1 : -last) * stride, -g.lower[axis][c + unit(axis)]);
    }
    return row;
  }
};

StencilRows rows_of(const Stencil& stencil) {
  const FaceCoefficients& faces = stencil.faces();
  const Partition& p = faces.partition();
  return {faces.box(),
          {p.wraps_within(0), p.wraps_within(1), p.wraps_within(2)},
          stencil.row_sum().in(),
          faces.in()};
}

HEPTAD_KERNEL void count_entries(Count n, StencilRows rows, int* counts) {
  counts[n] = rows(static_cast<int>(n)).size;
}

HEPTAD_KERNEL void write_entries(Count n, StencilRows rows, const int* starts, int* columns, double* values) {
  const StencilRow row = rows(static_cast<int>(n));
  for (int k = 0; k < row.size; ++k) {
    columns[starts[n] + k] = row.columns[k];
    values[starts[n] + k] = row.values[k];
  }
}

}  // namespace

Csr csr_of(Context& context, const Stencil& stencil) {
  const Count cells = stencil.faces().box().size();
  if (7 * cells > std::numeric_limits<int>::max()) {
    throw InputError("as a general sparse matrix, a grid may have at most 306 million cells");
  }
  const int rows = static_cast<int>(cells);
  Buffer<int> starts(context, rows + 1);
  for_each<count_entries>(context, cells, rows_of(stencil), starts.data());
  PrefixSum(context, rows + 1)(context, starts.data(), rows + 1);
  Csr matrix(context, rows, std::move(starts));
  copy_values(context, stencil, matrix);
  return matrix;
}

void copy_values(Context& context, const Stencil& stencil, Csr& matrix) {
  for_each<write_entries>(context, Count{matrix.rows()}, rows_of(stencil), matrix.starts.data(),
                          matrix.columns.data(), matrix.values.data());
}

void copy_cells(Context& context, const Box& box, In from, Out to) {
  for_each<detail::copy_value<In, Out>>(context, box, from, to);
}

}  // namespace heptad

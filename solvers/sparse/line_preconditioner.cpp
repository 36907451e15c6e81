#include "solvers/sparse/line_preconditioner.hpp"

#include "solvers/lines/stored.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

LineSet lines_of(int rows, int block, int stride) {
  if (stride > 1) return {box_of(stride, divide_up(rows, stride)), 1};
  return {box_of(divide_up(rows, block)), 0, false, block > 1 ? Bands::blocks : Bands::three, {}, block};
}

HEPTAD_KERNEL void gather_bands(Count row, CsrView matrix, LineSet set, double* entries) {
  const int block = set.block;
  const int stride = set.axis == 0 ? block : set.box.extent(0);
  const Count i = row % block;
  for (int n = 0; n < 3 * block; ++n) {
    const Count column = row - i + (n / block - 1) * Count{stride} + n % block;
    double entry = column == row ? 1 : 0;
    if (row < matrix.rows)
      entry = column >= 0 && column < matrix.rows ? matrix.at(static_cast<int>(row), static_cast<int>(column))
                                                  : 0;
    entries[((n / block * Count{block} + i) * block + n % block) * set.box.size() + row / block] = entry;
  }
}

HEPTAD_KERNEL void to_lines(Count row, int rows, int block, Count spacing, const double* r, double* x) {
  x[row % block * spacing + row / block] = row < rows ? r[row] : 0;
}

HEPTAD_KERNEL void from_lines(Count row, int block, Count spacing, const double* x, double* z) {
  z[row] = x[row % block * spacing + row / block];
}

}  // namespace

LinePreconditioner::LinePreconditioner(Context& context, const Csr& matrix, int block, int stride)
    : matrix_(matrix),
      set_(lines_of(matrix.rows(), block, stride)),
      solver_(context, {set_}, LineMethod::automatic),
      entries_(context, 3 * set_.box.size() * block * block) {
  if (set_.box.size() != matrix.rows() || block > 1) x_ = Buffer<double>(context, set_.box.size() * block);
}

void LinePreconditioner::factor(Context& context) {
  for_each<gather_bands>(context, set_.box.size() * set_.block, matrix_.in(), set_, entries_.data());
}

void LinePreconditioner::apply(Context& context, const double* r, double* z) {
  const Layout layout = Layout::plain(set_.box);
  const Count spacing = layout.size();
  const bool is_moved = x_.size() > 0;
  const auto band = [&](int n) { return layout.view<const double>(entries_.data() + n * spacing); };
  const In rhs = layout.view<const double>(is_moved ? x_.data() : r);
  const Out x = layout.view(is_moved ? x_.data() : z);
  if (is_moved) for_each<to_lines>(context, x_.size(), matrix_.rows(), set_.block, spacing, r, x_.data());
  set_.block > 1 ? solve_block_tridiagonal(context, solver_, set_, {band(0), rhs, x, spacing})
                 : solve_tridiagonal(context, solver_, set_, {band(0), band(1), band(2)}, rhs, x);
  if (is_moved) for_each<from_lines>(context, Count{matrix_.rows()}, set_.block, spacing, x_.data(), z);
}

}  // namespace heptad

// Lines that fit a block, read once and written once. A thread keeps a chunk of rows in registers, and
// eliminates until they depend only on the last unknowns of its own chunk and of the one before. Those last
// unknowns form a short tridiagonal system, which the block solves by PCR in shared memory.
#pragma once

#include <algorithm>

#include "solvers/lines/elimination.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {
namespace thomas_pcr {

inline constexpr int most_threads = 512;

struct Shape {
  int chunks;  // per line
  int lines;   // per block
};

template <class Lines, int axis, int rows>
__global__ void __launch_bounds__(most_threads) solve_lines(Lines lines, Shape shape, Out x) {
  extern __shared__ UnitRow exchange[];
  lines.axis = axis;  // as a constant

  // Neighbouring threads take neighbouring memory: chunks of an x line, or lines across x.
  const int thread = threadIdx.x;
  const int chunk = axis == 0 ? thread % shape.chunks : thread / shape.lines;
  const int next_chunk = axis == 0 ? 1 : shape.lines;
  const unsigned line = blockIdx.x * shape.lines + (axis == 0 ? thread / shape.chunks : thread % shape.lines);
  const Box starts = lines.box.first_layer(axis);
  const Index first = starts.cell(line) + chunk * rows * unit(axis);
  const int count = line < starts.size() ? lines.length() - chunk * rows : 0;

  Row given[rows];
#pragma unroll
  for (int n = 0; n < rows; ++n) given[n] = n < count ? lines(first + n * unit(axis)) : Row{0, 1, 0, 0};

  UnitRow row[rows];
  row[0] = normalised(given[0]);
#pragma unroll
  for (int n = 1; n < rows; ++n) row[n] = without_before(given[n], row[n - 1]);
#pragma unroll
  for (int n = rows - 3; n >= 0; --n) {
    row[n] = {row[n].a - row[n].c * row[n + 1].a, -row[n].c * row[n + 1].c,
              row[n].d - row[n].c * row[n + 1].d};
  }

  UnitRow* now = exchange + thread;
  UnitRow* other = now + blockDim.x;
  const auto publish = [&](const UnitRow& mine) {
    UnitRow* const free = other;
    other = now;
    now = free;
    *now = mine;
    __syncthreads();
  };
  const auto neighbour = [&](int distance) {
    return chunk + distance >= 0 && chunk + distance < shape.chunks ? now[distance * next_chunk] : UnitRow{};
  };

  publish(row[0]);
  UnitRow last = without_neighbours(row[rows - 1], {-1, 0, 0}, neighbour(1));
  for (int reach = 1; reach < shape.chunks; reach *= 2) {
    publish(last);
    last = without_neighbours(last, neighbour(-reach), neighbour(reach));
  }
  publish(last);

  const double before = neighbour(-1).d;
#pragma unroll
  for (int n = 0; n < rows; ++n) {
    if (n < count)
      x[first + n * unit(axis)] = n == rows - 1 ? last.d : row[n].d - row[n].a * before - row[n].c * last.d;
  }
}

template <int axis, int rows, class Lines>
void launch(Context& context, const Lines& lines, int threads_wanted, Out x) {
  const int chunks = divide_up(lines.length(), rows);
  const Shape shape{chunks, std::max(threads_wanted / chunks, 1)};
  const int threads = shape.chunks * shape.lines;
  const auto blocks =
      static_cast<unsigned>(divide_up<Count>(lines.box.first_layer(axis).size(), shape.lines));
  solve_lines<Lines, axis, rows>
      <<<blocks, threads, 2 * threads * sizeof(UnitRow), context.stream()>>>(lines, shape, x);
  device::check_launch();
}

}  // namespace thomas_pcr

template <class Lines>
void solve_by_thomas_pcr(Context& context, const Lines& lines, Out x) {
  using thomas_pcr::launch;
  using thomas_pcr::most_threads;
  // Along x, four rows are one sector of memory. Across x, the more lines a block has, the wider it reads.
  if (lines.axis == 0 && lines.length() <= 4 * most_threads) return launch<0, 4>(context, lines, 128, x);
  if (lines.axis == 0) return launch<0, 8>(context, lines, most_threads, x);
  const int threads = lines.box.size() < (1 << 20) ? most_threads / 2 : most_threads;
  lines.axis == 1 ? launch<1, 8>(context, lines, threads, x) : launch<2, 8>(context, lines, threads, x);
}

}  // namespace heptad

// The plain leapfrog step in 3D on a GPU, reading each value from memory about once. A block takes a tile of
// the x-y plane up a stretch of z. A thread has two cells side by side: their column stays in its registers,
// and their neighbours in the plane come through shared memory.
#pragma once

#include "discretization/wave/plain_leap.hpp"
#include "discretization/wave/room.hpp"

namespace heptad::wave::gpu_leap {

// Measured on an H100.
inline constexpr int pairs_across = 32;
inline constexpr int rows = 16;
inline constexpr int planes = 64;

inline constexpr int halo_pairs = ghost_layers / 2;

// A grid that leaves most threads or multiprocessors idle is small enough for the cache.
inline bool suits(const Box& box) {
  return box.extent(0) >= pairs_across && box.extent(1) >= rows && box.extent(2) >= planes / 4 &&
         box.size() >= 1 << 21;
}

// A pair of the tile or of its halo.
struct Place {
  int pair;
  int row;
};

// The rows above and below the tile, and then the pairs on either side.
template <int reach>
__device__ Place halo_place(int n) {
  if (n < 2 * reach * pairs_across) {
    const int row = n / pairs_across - reach;
    return {n % pairs_across, row < 0 ? row : rows + row};
  }
  n -= 2 * reach * pairs_across;
  const int pair = n % (2 * halo_pairs) - halo_pairs;
  return {pair < 0 ? pair : pairs_across + pair, n / (2 * halo_pairs)};
}

// In the block's first plane. Places past the ghosts read the last of them.
__device__ inline Index cell_of(Place place, const Box& box) {
  const int i = 2 * (static_cast<int>(blockIdx.x) * pairs_across + place.pair);
  const int j = static_cast<int>(blockIdx.y) * rows + place.row;
  return {min(i, (box.hi.i + ghost_layers - 1) & ~1), min(j, box.hi.j + ghost_layers - 1),
          static_cast<int>(blockIdx.z) * planes};
}

__device__ inline double2 pair_at(const double* first) { return *reinterpret_cast<const double2*>(first); }

// An odd row's last pair also writes a ghost, which is then filled anew.
template <int reach>
__global__ void __launch_bounds__(pairs_across* rows)
    leap_columns(const __grid_constant__ PlainLeap<reach> leap, Box box) {
  __shared__ double2 tiles[2][rows + 2 * reach][pairs_across + 2 * halo_pairs];
  const Place own{static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y)};
  const int thread = own.row * pairs_across + own.pair;
  const bool has_halo = thread < 2 * reach * pairs_across + 2 * halo_pairs * rows;
  const Place halo = has_halo ? halo_place<reach>(thread) : own;

  const Index c = cell_of(own, box);
  const int count = min(planes, box.hi.k - c.k);
  const Count up = leap.now.plane;
  const double* const now = &leap.now[c];
  const double* const around = &leap.now[cell_of(halo, box)];
  const double* const stiffness = &leap.stiffness[c];
  double* const before = &leap.before[c];

  // What a plane needs is asked for while the one below is computed.
  struct {
    double2 top, halo, before, stiffness;
  } next;
  const auto request = [&](int k) {
    next = {pair_at(now + (k + reach) * up), has_halo ? pair_at(around + k * up) : double2{},
            __ldcs(reinterpret_cast<const double2*>(before + k * up)),
            __ldcs(reinterpret_cast<const double2*>(stiffness + k * up))};
  };
  request(0);
  double2 column[2 * reach + 1];
  for (int m = 1; m <= 2 * reach; ++m) column[m] = pair_at(now + (m - reach - 1) * up);

#pragma unroll 1
  for (int k = 0; k < count; ++k) {
    const auto given = next;
    if (k + 1 < count) request(k + 1);
    for (int m = 0; m < 2 * reach; ++m) column[m] = column[m + 1];
    column[2 * reach] = given.top;
    const double2 centre = column[reach];

    const auto tile = [&](int pair, int row) -> double2& {
      return tiles[k % 2][row + reach][pair + halo_pairs];
    };
    tile(own.pair, own.row) = centre;
    if (has_halo) tile(halo.pair, halo.row) = given.halo;
    __syncthreads();

    double line[2 * ghost_layers + 2];
    for (int n = 0; n <= 2 * halo_pairs; ++n) {
      const double2 pair = n == halo_pairs ? centre : tile(own.pair + n - halo_pairs, own.row);
      line[2 * n] = pair.x;
      line[2 * n + 1] = pair.y;
    }
    double2 sum{};
    const auto add = [&](int axis, int m, double2 behind, double2 ahead) {
      sum.x += leap.term(axis, m, behind.x, centre.x, ahead.x);
      sum.y += leap.term(axis, m, behind.y, centre.y, ahead.y);
    };
    const auto along_x = [&](int m) { return double2{line[ghost_layers + m], line[ghost_layers + m + 1]}; };
    for (int m = 1; m <= reach; ++m) {
      add(0, m, along_x(-m), along_x(m));
      add(1, m, tile(own.pair, own.row - m), tile(own.pair, own.row + m));
      add(2, m, column[reach - m], column[reach + m]);
    }
    if (box.contains(c)) {
      __stcs(reinterpret_cast<double2*>(before + k * up),
             double2{2 * centre.x - given.before.x + given.stiffness.x * sum.x,
                     2 * centre.y - given.before.y + given.stiffness.y * sum.y});
    }
  }
}

template <int reach>
void leap_by_columns(Context& context, const Box& box, const PlainLeap<reach>& leap) {
  const dim3 blocks(divide_up(box.hi.i, 2 * pairs_across), divide_up(box.hi.j, rows),
                    divide_up(box.hi.k, planes));
  leap_columns<reach><<<blocks, dim3(pairs_across, rows), 0, context.stream()>>>(leap, box);
  device::check_launch();
}

}  // namespace heptad::wave::gpu_leap

// The leapfrog step in 3D on a GPU, reading each value from memory about once. A thread climbs a column that
// is a few cells wide along x, and keeps its neighbours along z in registers. Neighbours along x and y come
// from the block's cache, which on an H100 is as fast as shared memory.
#pragma once

#include "discretization/acoustics/leap.hpp"

namespace heptad::acoustics::gpu_leap {

// The cells of a thread along x, the threads of a block along x and y, and the cells of a column along z.
template <int width_, int columns_, int rows_, int planes_, int resident_>
struct Tiling {
  static constexpr int width = width_;
  static constexpr int columns = columns_;
  static constexpr int rows = rows_;
  static constexpr int planes = planes_;
  static constexpr int resident = resident_;  // the blocks that must fit on a multiprocessor
};

// These are tuned on an H100.
template <class Real, Couplings couplings>
using Tuned = std::conditional_t<
    std::is_same_v<Real, float>,
    std::conditional_t<couplings == Couplings::uniform, Tiling<4, 32, 8, 64, 2>, Tiling<2, 32, 8, 64, 2>>,
    std::conditional_t<couplings == Couplings::uniform, Tiling<1, 64, 8, 64, 2>, Tiling<2, 32, 4, 64, 3>>>;

// Columns would leave most threads or multiprocessors idle on other grids.
inline bool suits(const Box& box) {
  return box.extent(0) >= 32 && box.extent(1) >= 8 && box.extent(2) >= 16 && box.size() >= 1 << 21 &&
         std::max(box.extent(1), box.extent(2)) < 1 << 16;
}

// Values that one instruction loads. Rows start on multiples of four values, so packs are aligned.
template <class T, int width>
struct alignas(width * sizeof(T)) Pack {
  T values[width];

  __device__ static Pack at(const T* first) { return *reinterpret_cast<const Pack*>(first); }
};

// The packs from `reach` before a thread's own to `reach` after it, `stride` values apart.
template <class T, int width, int reach>
struct Line {
  Pack<T, width> packs[2 * reach + 1];

  __device__ void load(const T* centre, int stride, int from = -reach) {
#pragma unroll
    for (int m = from; m <= reach; ++m) packs[reach + m] = Pack<T, width>::at(centre + m * stride);
  }
  __device__ void advance(const T* last) {
#pragma unroll
    for (int m = 0; m < 2 * reach; ++m) packs[m] = packs[m + 1];
    packs[2 * reach] = Pack<T, width>::at(last);
  }

  // The value m packs from cell n, or, where the packs adjoin, m cells from it.
  __device__ T across(int n, int m) const { return packs[reach + m].values[n]; }
  __device__ T along(int n, int m) const {
    return packs[(reach * width + n + m) / width].values[(reach * width + n + m) % width];
  }
};

// The lines along x, y and z through a thread's cells.
template <class T, int width, int radius>
struct Cross {
  Line<T, width, (radius + width - 1) / width> x;
  Line<T, width, radius> y;
  Line<T, width, radius> z;

  __device__ T operator()(int axis, int n, int m) const {
    if (axis == 0) return x.along(n, m);
    return axis == 1 ? y.across(n, m) : z.across(n, m);
  }
};

// A pack at the end of a row also writes ghosts, which are filled after the step.
template <class T, class Real, int radius, Couplings couplings>
__global__ void __launch_bounds__(T::columns* T::rows, T::resident)
    leap_columns(const __grid_constant__ Leap<Real, radius, couplings> leap, Box box) {
  constexpr bool is_graded = couplings != Couplings::uniform;
  using Values = Pack<Real, T::width>;
  const Index c = box.lo + Index{static_cast<int>(blockIdx.x * T::columns + threadIdx.x) * T::width,
                                 static_cast<int>(blockIdx.y * T::rows + threadIdx.y),
                                 static_cast<int>(blockIdx.z * T::planes)};
  if (!box.contains(c)) return;
  const LeapFields<Real>& fields = leap.fields;
  const auto row = static_cast<int>(fields.u.row);
  const auto up = static_cast<int>(fields.u.plane);
  Count at = &fields.u[c] - fields.u.data;

  Cross<Real, T::width, radius> u;
  Cross<float, T::width, radius> inertia;
  Real scales[2][T::width];
  u.z.load(fields.u.data + at - up, up, 1 - radius);
  if constexpr (is_graded) {
    inertia.z.load(leap.axes[2].inertia.data + at - up, up, 1 - radius);
    for (int n = 0; n < T::width; ++n) {
      scales[0][n] = leap.axes[0].inv_jacobian[min(c.i + n, box.hi.i - 1)];
      scales[1][n] = leap.axes[1].inv_jacobian[c.j];
    }
  }

  // nvcc 13.0 has dropped the remainder of such a loop when unrolling it in part.
#pragma unroll 1
  for (int k = c.k; k < min(c.k + T::planes, box.hi.k); ++k, at += up) {
    u.z.advance(fields.u.data + at + radius * up);
    const Values before = Values::at(fields.before.data + at);
    const Values stiffness = Values::at(leap.stiffness.data + at);
    const Values now = Values::at(fields.now.data + at);
    if constexpr (is_graded) {
      inertia.z.advance(leap.axes[2].inertia.data + at + radius * up);
      inertia.x.load(leap.axes[0].inertia.data + at, T::width);
      inertia.y.load(leap.axes[1].inertia.data + at, row, 1 - radius);
    }
    u.x.load(fields.u.data + at, T::width);
    u.y.load(fields.u.data + at, row);
    // All loads are issued before the first one is waited for.
    __syncwarp();

    Values next;
#pragma unroll
    for (int n = 0; n < T::width; ++n) {
      const Real divergence = sum_to<3>([&](int a) {
        const int axis = a - 1;
        const Real sum = leap.along(
            axis, [&](int m) { return u(m == 0 ? 2 : axis, n, m); },
            [&](int m) { return inertia(axis, n, m); });
        if constexpr (is_graded)
          return sum * (axis == 2 ? leap.axes[2].inv_jacobian[k] : scales[axis % 2][n]);
        else
          return sum;
      });
      next.values[n] = leap.result(now.values[n], before.values[n], stiffness.values[n], divergence);
    }
    *reinterpret_cast<Values*>(fields.next.data + at) = next;
  }
}

template <class T, class Real, int radius, Couplings couplings>
void leap_by_columns(device::Stream stream, const Box& box, const Leap<Real, radius, couplings>& leap) {
  const dim3 blocks(divide_up(box.extent(0), T::columns * T::width), divide_up(box.extent(1), T::rows),
                    divide_up(box.extent(2), T::planes));
  leap_columns<T><<<blocks, dim3(T::columns, T::rows), 0, stream>>>(leap, box);
}

}  // namespace heptad::acoustics::gpu_leap

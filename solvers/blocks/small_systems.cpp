#include "solvers/blocks/small_systems.hpp"

#include <array>
#include <cmath>

#include "solvers/runtime/for_each.hpp"
#include "solvers/runtime/team.hpp"

namespace heptad {
namespace {

#ifdef __CUDA_ARCH__
constexpr int small_team = 32;
#else
constexpr int small_team = 1;
#endif

// A system that is padded with zeros to n rows, of which each member of the team holds some in its registers.
// A step moves them one column to the left, so that the column at work is always the first.
template <class T, int n>
class SmallSystem {
 public:
  struct alignas(16) Line : std::array<T, n> {};
  using Shared = std::array<Line, 3>;
  using Own = std::array<T, n / small_team>;
  using Saved = std::array<Own, n>;  // a vector from each step

  // NOLINTNEXTLINE(*-member-init)
  HEPTAD_KERNEL SmallSystem(int size, const T* block, const T* rhs, Shared& shared)
      : size_(size), shared_(shared) {
    each([&](int r, int i) {
      for (int j = 0; j < n; ++j) a_[r][j] = i < size && j < size ? block[j * size + i] : 0;
      b_[r] = i < size ? rhs[i] : 0;
    });
  }

  // Each reflection is I - u u'.
  HEPTAD_KERNEL void solve_by_reflections(Saved& reflectors) {
    Own diagonal{};
    Own lower{};
    for (int k = 0; k < size_; ++k) {
      Own u{};
      each([&](int r, int i) {
        u[r] = i > k ? a_[r][0] : 0;
        diagonal[r] = i == k ? a_[r][0] : diagonal[r];
      });
      publish(u, k + 1, shared_[0]);
      const T square = dot(u, u);
      const T alpha = -std::copysign(std::sqrt(square), shared_[0][0]);
      const T scale = square > 0 ? 1 / std::sqrt(square - alpha * shared_[0][0]) : 0;
      each([&](int r, int i) {
        u[r] = scale * (i == k + 1 ? u[r] - alpha : u[r]);
        lower[r] = i == k + 1 ? alpha : lower[r];
      });
      reflect_system(u, k);
      reflectors[k] = u;
    }
    reduce_in_parallel(lower, diagonal);
    for (int k = size_ - 2; k >= 0; --k) reflect(Own(reflectors[k]));
  }

  // Returns the row of the first zero pivot, counted from 1, or 0.
  HEPTAD_KERNEL int solve_by_ldlt(Saved& columns) {
    for (int k = 0; k < size_; ++k) {
      Own l{};
      each([&](int r, int i) { l[r] = i >= k ? a_[r][0] : 0; });
      publish(l, k, shared_[0]);
      publish(b_, k, shared_[1]);
      if (shared_[0][0] == 0) return k + 1;
      const T inverse = 1 / shared_[0][0];
      each([&](int r, int i) {
        l[r] = i > k ? l[r] * inverse : 0;
        each_column(k, [&](int j) { a_[r][j - 1] = a_[r][j] - l[r] * shared_[0][j]; });
        b_[r] = i == k ? b_[r] * inverse : b_[r] - l[r] * shared_[1][0];
      });
      columns[k] = l;
    }
    for (int k = size_ - 2; k >= 0; --k) {
      const T known = dot(Own(columns[k]), b_);
      each([&](int r, int i) { b_[r] -= i == k ? known : 0; });
    }
    return 0;
  }

  // Stores the solution, and returns whether it meets the tolerance.
  HEPTAD_KERNEL bool store(const T* block, const T* rhs, T tolerance, T* x) {
    publish(b_, 0, shared_[0]);
    T excess = 0;
    each([&](int r, int i) {
      if (i >= size_) return;
      T residual = rhs[i];
      for (int j = 0; j < n; ++j) residual -= j < size_ ? block[j * size_ + i] * shared_[0][j] : 0;
      excess += std::fabs(residual) - tolerance * std::fabs(rhs[i]);
      x[i] = b_[r];
    });
    return team_.total(excess) <= 0;
  }

 private:
  // Calls visit(place among the own rows, row).
  template <class Visit>
  HEPTAD_KERNEL void each(const Visit& visit) const {
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int r = 0; r < n / small_team; ++r) visit(r, r * small_team + team_.member);
  }

  // Calls visit(j) for the columns from 1 that remain at step k, and a few more, whose factors are 0.
  template <class Visit>
  HEPTAD_KERNEL void each_column(int k, const Visit& visit) const {
    constexpr int group = 8;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int first = 1; first < n; first += group) {
      if (first >= size_ - k) return;
      for (int j = first; j < first + group && j < n; ++j) visit(j);
    }
  }

  // Shows a vector to the whole team, beginning with row `first`.
  HEPTAD_KERNEL void publish(const Own& vector, int first, Line& line) const {
    team_.sync();
    each([&](int r, int i) { line[(i - first) & (n - 1)] = vector[r]; });
    team_.sync();
  }

  HEPTAD_KERNEL T dot(const Own& x, const Own& y) const {
    T sum = 0;
    each([&](int r, int /*i*/) { sum += x[r] * y[r]; });
    return team_.total(sum);
  }

  HEPTAD_KERNEL void reflect(const Own& u) {
    const T along = dot(u, b_);
    each([&](int r, int /*i*/) { b_[r] -= along * u[r]; });
  }

  // The matrix becomes  A - u w' - w u',  with  w = A u - (u' A u / 2) u.
  HEPTAD_KERNEL void reflect_system(const Own& u, int k) {
    publish(u, k + 1, shared_[0]);
    Own w{};
    each([&](int r, int i) {
      std::array<T, 2> sums{};
      each_column(k, [&](int j) { sums[j % 2] += a_[r][j] * shared_[0][j - 1]; });
      w[r] = i > k ? sums[0] + sums[1] : 0;
    });
    const T half = dot(u, w) / 2;
    reflect(u);
    each([&](int r, int /*i*/) { w[r] -= half * u[r]; });
    publish(w, k + 1, shared_[1]);
    each([&](int r, int /*i*/) {
      each_column(
          k, [&](int j) { a_[r][j - 1] = a_[r][j] - u[r] * shared_[1][j - 1] - w[r] * shared_[0][j - 1]; });
    });
  }

  HEPTAD_KERNEL void reduce_in_parallel(Own lower, Own diagonal) {
    Own upper{};
    publish(lower, 1, shared_[0]);
    each([&](int r, int i) {
      upper[r] = shared_[0][i];
      diagonal[r] = i < size_ ? diagonal[r] : 1;
    });
    for (int distance = 1;; distance *= 2) {
      each([&](int r, int /*i*/) {
        const T inverse = 1 / diagonal[r];
        lower[r] *= inverse;
        upper[r] *= inverse;
        b_[r] *= inverse;
      });
      if (distance >= size_) return;
      publish(lower, 0, shared_[0]);
      publish(upper, 0, shared_[1]);
      publish(b_, 0, shared_[2]);
      // A row that has no neighbour at this distance has no coupling to it either.
      each([&](int r, int i) {
        const int before = (i - distance) & (n - 1);
        const int after = (i + distance) & (n - 1);
        diagonal[r] = 1 - lower[r] * shared_[1][before] - upper[r] * shared_[0][after];
        b_[r] -= lower[r] * shared_[2][before] + upper[r] * shared_[2][after];
        lower[r] *= -shared_[0][before];
        upper[r] *= -shared_[1][after];
      });
    }
  }

  Team team_ = Team::of(small_team);
  int size_;
  Shared& shared_;
  std::array<std::array<T, n>, n / small_team> a_;
  Own b_;  // the right-hand side, and in the end the solution
};

template <class T, int n, SmallMethod method>
HEPTAD_KERNEL void solve_small_system(Count number, SmallSystems<T> systems) {
  using System = SmallSystem<T, n>;
#ifdef __CUDA_ARCH__
  __shared__ typename System::Shared of_warps[detail::block_threads / small_team];
  typename System::Shared& shared = of_warps[threadIdx.x / small_team];
#else
  typename System::Shared shared;  // NOLINT(*-member-init)
#endif
  const Count first = number * systems.size;
  const T* const block = systems.blocks + first * systems.size;
  System system(systems.size, block, systems.rhs + first, shared);
  typename System::Saved saved;  // NOLINT(*-member-init)
  int verdict = 0;
  if constexpr (method == SmallMethod::householder) {
    system.solve_by_reflections(saved);
  } else {
    verdict = system.solve_by_ldlt(saved);
  }
  if (verdict == 0 &&
      !system.store(block, systems.rhs + first, static_cast<T>(systems.tolerance), systems.x + first))
    verdict = -1;
  if (Team::of(small_team).member == 0) systems.verdicts[number] = verdict;
}

#ifdef __CUDACC__
// The steps wait for each other, so an SM needs as many warps as its registers can hold.
template <class T, int n, SmallMethod method>
__global__ void __launch_bounds__(detail::block_threads, std::max<int>(4096 * 4 / (sizeof(T) * n * n), 1))
    solve_in_warps(SmallSystems<T> systems) {
  follow_last_kernel();
  const Count system = (Count{blockIdx.x} * blockDim.x + threadIdx.x) / small_team;
  // Spare warps repeat the last system: after a branch, every shuffle would first gather its warp.
  solve_small_system<T, n, method>(std::min(system, systems.count - 1), systems);
}
#endif

template <class T, int n, SmallMethod method>
void solve_by([[maybe_unused]] Context& context, const SmallSystems<T>& systems) {
#ifdef __CUDACC__
  if (context.on_gpu()) {
    const auto blocks = static_cast<unsigned>(divide_up<Count>(systems.count, detail::block_threads / 32));
    return launch_kernel(context, solve_in_warps<T, n, method>, {blocks, detail::block_threads}, systems);
  }
#endif
#pragma omp parallel for if (systems.count > 256)
  for (Count system = 0; system < systems.count; ++system) solve_small_system<T, n, method>(system, systems);
}

template <class T, int n>
void solve_padded(Context& context, SmallMethod method, const SmallSystems<T>& systems) {
  method == SmallMethod::ldlt ? solve_by<T, n, SmallMethod::ldlt>(context, systems)
                              : solve_by<T, n, SmallMethod::householder>(context, systems);
}

}  // namespace

template <class T>
void solve_small_systems(Context& context, SmallMethod method, const SmallSystems<T>& systems) {
  systems.size <= 32 ? solve_padded<T, 32>(context, method, systems)
                     : solve_padded<T, largest_small_system>(context, method, systems);
}

template void solve_small_systems(Context&, SmallMethod, const SmallSystems<float>&);
template void solve_small_systems(Context&, SmallMethod, const SmallSystems<double>&);

}  // namespace heptad

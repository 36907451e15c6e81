// The elimination and substitution passes over a rank's segments of distributed lines. A GPU thread takes one
// line, and a CPU thread a bundle of lines in lockstep.
#pragma once

#include <algorithm>
#include <array>

#include "solvers/lines/distributed_lines.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::distributed_lines {

inline constexpr int cpu_width = 128;
#ifdef __CUDA_ARCH__
inline constexpr int width = 1;
#else
inline constexpr int width = cpu_width;
#endif

struct LaneRows {
  double* values;
  Count stride;

  HEPTAD_KERNEL UnitRow<> get(int lane) const {
    return {values[lane], values[stride + lane], values[2 * stride + lane]};
  }
  HEPTAD_KERNEL void set(int lane, const UnitRow<>& row) const {
    values[lane] = row.a;
    values[stride + lane] = row.c;
    values[2 * stride + lane] = row.d;
  }
};

// A bundle's lines are adjacent along x, or along y if they run along x.
template <int axis>
struct Bundle {
  static constexpr int across = axis == 0 ? 1 : 0;

  Index start;
  Count line;  // the number of the first line
  int lanes;
  int last;       // the last position along the lines
  LaneRows work;  // the rows at the first position

  HEPTAD_KERNEL Bundle(Count number, const LineJob& job) : last(job.plan.set.length() - 1) {
    const int side_by_side = job.plan.set.box.extent(across);
    const int bundles = divide_up(side_by_side, +width);
    const int skipped = static_cast<int>(number % bundles) * width;
    line = number / bundles * side_by_side + skipped;
    lanes = width == 1 ? 1 : std::min(+width, side_by_side - skipped);
    start = job.plan.start<axis>(static_cast<unsigned>(line));
    // Neighbouring GPU threads interleave their rows, and a CPU thread stores its bundle contiguously.
    auto* const values = reinterpret_cast<double*>(job.work);
    work = width == 1 ? LaneRows{values + line, job.plan.lines}
                      : LaneRows{values + 3 * line * (last + 1), lanes};
  }

  HEPTAD_KERNEL Index cell(int n, int lane) const { return start + n * unit(axis) + lane * unit(across); }
  HEPTAD_KERNEL LaneRows rows(int n) const { return {work.values + 3 * work.stride * n, work.stride}; }

  // Prefetches the data of position n, which lies too far ahead for a CPU to predict.
  template <bool result, class L>
  HEPTAD_KERNEL void prefetch_at([[maybe_unused]] const L& lines, [[maybe_unused]] int n) const {
#ifndef __CUDA_ARCH__
    if (axis == 0 || n < 0 || n > last) return;
    for (int lane = 0; lane < lanes; lane += cpu_lanes) {
      result ? lines.prefetch_result(cell(n, lane)) : lines.prefetch_row(cell(n, lane));
      for (int part = 0; part < 3; ++part) prefetch(rows(n).values[part * work.stride + lane]);
    }
#endif
  }

  // Calls visit(lane, is_special). Only special rows can be boundary rows, so the others need no branch.
  template <class Visit>
  HEPTAD_KERNEL void for_each_lane(int n, Visit visit) const {
    if (axis == 0 || n == 0 || n == last) {
      for (int lane = 0; lane < lanes; ++lane) visit(lane, true);
    } else {
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane) visit(lane, false);
    }
  }
};

template <class L>
HEPTAD_KERNEL Row<> row_of(const L& lines, const DistributedView& view, Index c, int n, bool is_special) {
  const auto given = is_special ? complete_row(lines, view.ends, c) : lines.row(c);
  if constexpr (L::constant_bands) {
    return {view.bands[n].lower, view.bands[n].diagonal, view.bands[n].upper, given};
  } else {
    return given;
  }
}

template <class L>
HEPTAD_KERNEL void eliminate(Count number, const L& lines, const LineJob& job, const DistributedView& view) {
  const Bundle<L::axis> bundle(number, job);
  std::array<double, std::size_t{6} * width> held;  // NOLINT(*-member-init)
  const LaneRows firsts{held.data(), width};
  const LaneRows latest{held.data() + 3 * width, width};
  for (int lane = 0; lane < bundle.lanes; ++lane) {
    firsts.set(lane, UnitRow<>::as_after());
    latest.set(lane, UnitRow<>::as_before());
  }
  for (int n = 0; n <= bundle.last; ++n) {
    bundle.template prefetch_at<false>(lines, n + 2);
    bundle.for_each_lane(n, [&](int lane, bool is_special) {
      const UnitRow<> row =
          without_before(row_of(lines, view, bundle.cell(n, lane), n, is_special), latest.get(lane));
      latest.set(lane, row);
      if (is_special && n == bundle.last) return;
      bundle.rows(n).set(lane, row);
      firsts.set(lane, without_after(firsts.get(lane), row));
    });
  }
  for (int lane = 0; lane < bundle.lanes; ++lane)
    view.rows[bundle.line + lane] = {firsts.get(lane), latest.get(lane)};
}

template <class L>
HEPTAD_KERNEL void substitute(Count number, const L& lines, const LineJob& job, const DistributedView& view) {
  const Bundle<L::axis> bundle(number, job);
  std::array<double, width> before;  // NOLINT(*-member-init)
  std::array<double, width> x;       // NOLINT(*-member-init)
  std::array<std::array<double, width>, LineSums::size> sums{};
  for (int lane = 0; lane < bundle.lanes; ++lane) {
    before[lane] = view.unknowns[bundle.line + lane].first;
    x[lane] = view.unknowns[bundle.line + lane].second;
  }
  for (int n = bundle.last; n >= 0; --n) {
    bundle.template prefetch_at<true>(lines, n - 2);
    bundle.for_each_lane(n, [&](int lane, bool is_special) {
      if (!is_special || n < bundle.last) x[lane] = bundle.rows(n).get(lane).value(before[lane], x[lane]);
      const Index c = bundle.cell(n, lane);
      LineSums terms{};
      is_special ? deliver(lines, view.ends, c, x[lane], terms) : store_result(lines, c, x[lane], terms);
      for (int sum = 0; sum < L::sums; ++sum) sums[sum][lane] += terms[sum];
    });
  }
  for (int lane = 0; lane < bundle.lanes; ++lane) {
    job.parts[bundle.line + lane] = {sums[0][lane], sums[1][lane], sums[2][lane]};
    job.check(bundle.line + lane, magnitude(x[lane]));
  }
}

// Passing by value tells the compiler that the kernel's stores cannot alias its arguments.
template <auto kernel, class L>
[[gnu::flatten]] void take_bundle(Count number, L lines, LineJob job, DistributedView view) {
  kernel(number, lines, job, view);
}

template <auto kernel, class L>
void for_each_bundle([[maybe_unused]] Context& context, const L& lines, const LineJob& job,
                     const DistributedView& view) {
  const LineSet& set = job.plan.set;
  if (context.on_gpu()) return for_each<kernel>(context, set.count(), lines, job, view);
  const int side_by_side = set.box.extent(Bundle<L::axis>::across);
  const Count bundles = set.count() / side_by_side * divide_up(side_by_side, cpu_width);
#pragma omp parallel for schedule(static) if (set.box.size() >= domain::threaded_size)
  for (Count number = 0; number < bundles; ++number) take_bundle<kernel>(number, lines, job, view);
}

template <class L>
void solve(Context& context, const L& lines, const LineJob& job, DistributedLines& distributed) {
  for_each_bundle<eliminate<L>>(context, lines, job, distributed.view());
  distributed.solve_reduced(context);
  for_each_bundle<substitute<L>>(context, lines, job, distributed.view());
}

}  // namespace heptad::distributed_lines

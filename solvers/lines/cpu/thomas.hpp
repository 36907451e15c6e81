// The Thomas algorithm on the CPU. Rows are formed and results stored in vectors along x, in memory order,
// and eliminated in vectors across lines, one line per lane. A bundle of lines reads many short runs, which
// hardware prefetchers cannot follow, so each group of lanes prefetches for a later one.
#pragma once

#include <array>

#include "solvers/lines/cpu/workers.hpp"
#include "solvers/lines/thomas.hpp"

namespace heptad::cpu_lines {

// Loops run in groups of a fixed size, which need no prologue.
inline constexpr int group = cpu_lanes;

// Calls ahead(n) at the start of each group, and step(n, place in its group) for every n, vectorised.
template <class Step, class Ahead>
void in_groups(int count, Step step, Ahead ahead) {
  int first = 0;
  for (; first + group <= count; first += group) {
    ahead(first);
#pragma omp simd
    for (int place = 0; place < group; ++place) step(first + place, place);
  }
  for (; first < count; ++first) step(first, 0);
}

template <class Step>
void in_groups(int count, Step step) {
  in_groups(count, step, [](int /*first*/) {});
}

template <class Equation, class C, bool may_be_periodic>
class Lanes {
 public:
  Lanes(const LineJob& job, std::byte* work, int width)
      : rows_(work, job.plan.set.length(), width),
        factors_(job.factors),
        last_(job.plan.set.length() - 1),
        width_(width),
        periodic_(may_be_periodic && job.plan.set.periodic) {
    for (int l = 0; l < width; ++l) {
      if constexpr (factored) {
        x(-1, l) = 0;
      } else {
        periodic_ ? rows_.template set<true>(-1, l, UnitRow<C>::as_before())
                  : rows_.template set<false>(-1, l, {});
      }
    }
  }

  // Eliminates row n, which for lane l is row_of(l).
  template <class RowOf, class Ahead>
  void eliminate(int n, RowOf row_of, Ahead ahead) const {
    if constexpr (factored) {
      const Factors::Down down = factors_.down[n];
      each([&](int l) { x(n, l) = down.inverse * row_of(l) - down.a * x(n - 1, l); }, ahead);
    } else if (may_be_periodic && periodic_) {
      each([&](int l) { eliminate<may_be_periodic>(n, l, row_of(l)); }, ahead);
    } else {
      each([&](int l) { eliminate<false>(n, l, row_of(l)); }, ahead);
    }
  }

  // Back-substitutes row n. Call it for every row, from the last to the first.
  void substitute(int n) const {
    if (periodic_ && n == last_) solve_around();
    if (!periodic_ && n < last_) substitute_open(n);
  }

  ValueOf<C>& x(int n, int lane) const { return rows_.d(n, lane); }

 private:
  static constexpr bool factored = is_number<Equation>;

  template <class Step, class... Ahead>
  void each(Step step, Ahead... ahead) const {
    in_groups(width_, [&](int l, int /*place*/) { step(l); }, ahead...);
  }

  template <bool periodic>
  void eliminate(int n, int l, const Row<C>& row) const {
    rows_.template set<periodic>(n, l, without_before(row, rows_.template get<periodic>(n - 1, l)));
  }

  void substitute_open(int n) const {
    if constexpr (factored) {
      each([&, c = factors_.up[n].c](int l) { x(n, l) -= c * x(n + 1, l); });
    } else {
      each([&](int l) { x(n, l) = x(n, l) - rows_.template get<false>(n, l).c * x(n + 1, l); });
    }
  }

  void solve_around() const {
    if constexpr (factored) {
      for (int n = last_ - 1; n >= 0; --n) substitute_open(n);
      each([&](int l) { x(-1, l) = x(0, l) + factors_.weight * x(last_, l); });
      for (int n = 0; n <= last_; ++n)
        each([&, z = factors_.coupling[n]](int l) { x(n, l) -= z * x(-1, l); });
    } else if constexpr (may_be_periodic) {
      const auto row = [&](int n, int l) { return rows_.template get<true>(n, l); };
      for (int n = last_ - 2; n >= 0; --n)
        each([&](int l) { rows_.template set<true>(n, l, without_after(row(n, l), row(n + 1, l))); });
      for (int l = 0; l < width_; ++l)
        x(last_, l) = last_unknown(row(last_, l), last_ > 0 ? row(0, l) : UnitRow<C>::as_after());
      for (int n = 0; n < last_; ++n)
        each([&](int l) { x(n, l) = row(n, l).value(x(last_, l), x(last_, l)); });
    }
  }

  EliminatedRows<C> rows_;
  Factors factors_;
  int last_;
  int width_;
  bool periodic_;
};

template <class L>
using LanesOf = Lanes<typename L::Equation, typename L::Coefficient, L::may_be_periodic>;

// Stores the results of `count` cells along x. The solution of cell n is x[n * stride].
template <class L, class Ahead>
void store_run(const L& lines, Index first, int count, const typename L::Value* x, Count stride,
               LineSums& sums, Ahead ahead) {
  std::array<std::array<double, group>, LineSums::size> columns{};
  const auto store = [&](int n, int place) {
    LineSums added{};
    store_result(lines, first + n * unit(0), x[n * stride], added);
    for (int sum = 0; sum < L::sums; ++sum) columns[sum][place] += added[sum];
  };
  in_groups(count, store, ahead);
  for (int sum = 0; sum < L::sums; ++sum) {
    for (const double column : columns[sum]) sums.value[sum] += column;
  }
}

template <class L>
[[gnu::flatten]] LineSums solve_interleaved(const L lines, const LineJob& job, Count bundle,
                                            std::byte* work) {
  const LineSet set = job.plan.set;
  const int last = set.length() - 1;
  const int across = set.box.extent(0);
  const int bundles_across = divide_up(across, job.plan.width);
  const int skipped = static_cast<int>(bundle % bundles_across) * job.plan.width;
  const Count first = bundle / bundles_across * across + skipped;
  const int width = std::min(job.plan.width, across - skipped);
  const Index start = set.start(first);
  const auto cell = [&](int n, int l) { return start + n * unit(L::axis) + l * unit(0); };
  const int rows_ahead = divide_up(8 * group, width);

  const LanesOf<L> lanes(job, work, width);
  for (int n = 0; n <= last; ++n) {
    const auto ahead = [&](int l) { lines.prefetch_row(cell(std::min(n + rows_ahead, last), l)); };
    if (n == 0 || n == last) {
      lanes.eliminate(n, [&](int l) { return complete_row(lines, set.box, cell(n, l)); }, ahead);
    } else {
      lanes.eliminate(n, [&](int l) { return lines.row(cell(n, l)); }, ahead);
    }
  }

  LineSums sums{};
  for (int n = last; n >= 0; --n) {
    lanes.substitute(n);
    for (int l = 0; n == last && l < width; ++l) lines.boundary_flux(cell(n, l), 1, lanes.x(n, l), sums);
    for (int l = 0; n == 0 && l < width; ++l) lines.boundary_flux(cell(n, l), 0, lanes.x(n, l), sums);
    store_run(lines, cell(n, 0), width, &lanes.x(n, 0), 1, sums,
              [&](int l) { lines.prefetch_result(cell(std::max(n - 2 * rows_ahead, 0), l)); });
  }
  for (int l = 0; l < width; ++l) job.check(first + l, magnitude(lanes.x(0, l)));
  return sums;
}

// A Slab transposes some rows of a group of contiguous lines, from vectors along them to vectors across them.
template <class L>
class Slab {
 public:
  static constexpr int rows = 32;

  void load(const L& lines, const Box& box, int lane, Index first, int count) {
    in_groups(count, [&](int n, int /*place*/) { set(n, lane, lines.row(first + n * unit(0))); });
    const auto apply_boundary = [&](int n) {
      Equation row = get(n, lane);
      lines.apply_boundary(first + n * unit(0), row);
      set(n, lane, row);
    };
    if (lines.is_interior(first)) {
      if (first.i == box.lo.i) apply_boundary(0);
      if (first.i + count == box.hi.i && box.extent(0) > 1) apply_boundary(count - 1);
    } else {
      for (int n = 0; n < count; ++n) apply_boundary(n);
    }
  }

  typename L::Equation get(int n, int lane) const {
    if constexpr (L::constant_bands) {
      return rhs_[lane][n];
    } else {
      return {bands_[0][lane][n], bands_[1][lane][n], bands_[2][lane][n], rhs_[lane][n]};
    }
  }

 private:
  using Equation = typename L::Equation;

  // GCC gathers across lanes only if their stride is not a power of two.
  template <class T>
  using ByLane = std::array<std::array<T, rows + 4>, group>;

  void set(int n, int lane, const Equation& row) {
    if constexpr (L::constant_bands) {
      rhs_[lane][n] = row;
    } else {
      bands_[0][lane][n] = row.lower;
      bands_[1][lane][n] = row.diagonal;
      bands_[2][lane][n] = row.upper;
      rhs_[lane][n] = row.rhs;
    }
  }

  alignas(64) ByLane<typename L::Value> rhs_;
  std::array<ByLane<typename L::Coefficient>, 3> bands_;
};

// Returns the start of the 64 cells to prefetch during the next eight rows. These runs go line by line
// through the next window of rows, which for short lines is the next bundle in memory.
inline Index run_ahead(const std::array<Index, 2 * group>& starts, int length, int row) {
  constexpr int run = group * group;
  constexpr int window = 8 * run;
  const int next = (row / window + 1) * window;
  const int runs_of_a_line = std::min(divide_up(length, run), 8);
  const int line = row % window / group / runs_of_a_line;
  const int part = row % window / group % runs_of_a_line;
  const int first = std::min((next < length ? next : 0) + part * run, std::max(length - run, 0));
  return starts[(next < length ? 0 : group) + line] + first * unit(0);
}

template <class L>
[[gnu::flatten]] LineSums solve_contiguous(const L lines, const LineJob& job, Count bundle, std::byte* work) {
  const LineSet set = job.plan.set;
  const int length = set.length();
  const Count first = bundle * group;
  const int width = static_cast<int>(std::min<Count>(group, set.count() - first));
  std::array<Index, 2 * group> starts;  // the first cells of this bundle's lines and the next one's
  for (int l = 0; l < 2 * group; ++l) starts[l] = job.plan.start<0>(std::min(first + l, set.count() - 1));

  const LanesOf<L> lanes(job, work, width);
  Index ahead;
  Slab<L> slab;  // NOLINT(*-member-init)
  for (int from = 0; from < length; from += Slab<L>::rows) {
    const int count = std::min(Slab<L>::rows, length - from);
    for (int l = 0; l < width; ++l) slab.load(lines, set.box, l, starts[l] + from * unit(0), count);
    for (int n = 0; n < count; ++n) {
      if (n % group == 0) ahead = run_ahead(starts, length, from + n);
      lanes.eliminate(
          from + n, [&](int l) { return slab.get(n, l); },
          [&](int /*l*/) {
            lines.prefetch_row(ahead);
            lines.prefetch_result(ahead);
            ahead.i += group;
          });
    }
  }
  for (int n = length - 1; n >= 0; --n) lanes.substitute(n);

  LineSums sums{};
  for (int l = 0; l < width; ++l) {
    lines.boundary_flux(starts[l], 0, lanes.x(0, l), sums);
    lines.boundary_flux(starts[l] + (length - 1) * unit(0), 1, lanes.x(length - 1, l), sums);
    store_run(lines, starts[l], length, &lanes.x(0, l), width, sums, [](int /*n*/) {});
    job.check(first + l, magnitude(lanes.x(0, l)));
  }
  return sums;
}

template <class L>
void solve_by_thomas(const L& lines, const LineJob& job) {
  for_each_bundle<L>(job, [&](Count bundle, std::byte* work) {
    if constexpr (L::axis == 0) {
      return solve_contiguous(lines, job, bundle, work);
    } else {
      return solve_interleaved(lines, job, bundle, work);
    }
  });
}

}  // namespace heptad::cpu_lines

// The Thomas algorithm, which with more bands is banded elimination. Lines advance in lockstep, as the lanes
// of a CPU vector or a GPU warp, and their eliminated rows are interleaved by lane.
#pragma once

#include "solvers/lines/job.hpp"

namespace heptad {

// Row -1 stands before the line. Only a periodic line stores `a`, the coupling to its last unknown.
template <class C>
class EliminatedRows {
 public:
  using Value = ValueOf<C>;

  HEPTAD_KERNEL EliminatedRows(std::byte* work, int length, Count lanes)
      : lanes_(lanes),
        d_(reinterpret_cast<Value*>(work) + lanes),
        c_(reinterpret_cast<double*>(d_ + length * lanes) + entries * lanes),
        a_(c_ + (length + 1) * entries * lanes) {}

  template <bool periodic>
  HEPTAD_KERNEL UnitRow<C> get(int n, Count lane) const {
    return {periodic ? load(a_, n, lane) : C{}, load(c_, n, lane), d(n, lane)};
  }

  template <bool periodic>
  HEPTAD_KERNEL void set(int n, Count lane, const UnitRow<C>& row) const {
    if (periodic) store(row.a, a_, n, lane);
    store(row.c, c_, n, lane);
    d(n, lane) = row.d;
  }

  // Back substitution overwrites d with the solution.
  HEPTAD_KERNEL Value& d(int n, Count lane) const { return d_[n * lanes_ + lane]; }

 private:
  static constexpr int size = block_size<C>;
  static constexpr int entries = size * size;

  // Each entry of a block is interleaved by itself.
  HEPTAD_KERNEL C load(const double* band, int n, Count lane) const {
    const double* const first = band + n * lanes_ * entries + lane;
    if constexpr (is_number<C>) {
      return *first;
    } else {
      return block_of<size>([&](int i, int j) { return first[(j * size + i) * lanes_]; });
    }
  }

  HEPTAD_KERNEL void store(const C& value, double* band, int n, Count lane) const {
    double* const first = band + n * lanes_ * entries + lane;
    if constexpr (is_number<C>) {
      *first = value;
    } else {
      for_indices<size>(
          [&](int j) { for_indices<size>([&](int i) { first[(j * size + i) * lanes_] = value[j][i]; }); });
    }
  }

  Count lanes_;
  Value* d_;
  double* c_;
  double* a_;
};

// Returns the last unknown of a periodic line, given its first row expressed in that unknown alone.
template <class C>
HEPTAD_KERNEL ValueOf<C> last_unknown(const UnitRow<C>& last, const UnitRow<C>& first) {
  return around(without_neighbours(last, UnitRow<C>::as_before(), first));
}

}  // namespace heptad

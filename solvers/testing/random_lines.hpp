// Seeded banded systems in the layouts that cuSPARSE takes. Each entry is a function of its position, so any
// back end can generate them, and the host can have any line without a copy.
#pragma once

#include <cstdint>
#include <vector>

#include "solvers/lines/line_solver.hpp"
#include "solvers/runtime/field.hpp"

namespace heptad {

// Lines of one length, stored one after another. Bands run from the lowest to the highest.
struct HostLines {
  int length = 0;
  bool periodic = false;
  std::vector<std::vector<double>> bands;
  std::vector<double> rhs;
};

// LAPACK's pivoted solve, the reference for the line solvers: dgtsv for open tridiagonal lines, else dgbsv.
// It leaves the solution in `rhs`, and may overwrite the bands. A singular line is a NumericalError.
void solve_by_lapack(HostLines& lines);

enum class LineKind : std::uint8_t {
  dominant,
  weakly_dominant,  // steady conduction between fixed ends
  convective        // central differences at cell Peclet numbers of 10 to 20: not dominant
};

struct RandomLines {
  LineSet set;  // along x or y, in a box one cell thick
  LineKind kind = LineKind::dominant;
  unsigned seed = 1;

  static LineSet contiguous(int length, int count, Bands bands = Bands::three, bool periodic = false) {
    return {box_of(length, count), 0, periodic, bands};
  }
  static LineSet interleaved(int length, int count, Bands bands = Bands::three, bool periodic = false) {
    return {box_of(count, length), 1, periodic, bands};
  }

  // Lines of blocks are described by their single rows, and so have 4 b - 1 bands, with zeros beyond the
  // blocks.
  HEPTAD_KERNEL int band_count() const {
    if (set.bands == Bands::five) return 5;
    return set.bands == Bands::seven ? 7 : 4 * set.block - 1;
  }
  HEPTAD_KERNEL int rows() const { return set.block * set.length(); }

  // Generates at most `most` of the lines on the host, spread evenly from the first to the last.
  HostLines on_host(Count most = max_cells) const;
};

class LaidOutLines {
 public:
  LaidOutLines(Context& context, const RandomLines& lines);

  const LineSet& set() const { return lines_.set; }

  // The arrays are the bands and then the right-hand side, or for blocks their entries and the right-hand
  // sides. Call `refill` after a solver overwrites them.
  double* array(int n) { return arrays_[n].data(); }
  void refill(Context& context);

  // Makes a solver for these lines, and factors their bands if they are constant.
  LineSolver make_solver(Context& context, LineMethod method) const;

  // Solves into `solution`, which `spoil_solution` fills with NaN. Call `take_rhs` before a solve in place.
  void solve(Context& context, LineSolver& solver, bool in_place = false);
  void take_rhs(Context& context);
  double* solution() { return x_.data(); }
  void spoil_solution(Context& context);

  // The largest residual of any row. Entries and right-hand sides are of order 1.
  double residual(Context& context, const double* x) const;

  // Downloads x on the lines that RandomLines::on_host selects, in the same order.
  std::vector<double> sample(Context& context, const double* x, Count most = max_cells) const;

 private:
  RandomLines lines_;
  Layout layout_;
  std::vector<Buffer<double>> arrays_;
  Buffer<double> x_;
};

}  // namespace heptad

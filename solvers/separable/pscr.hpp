// Partial solution cyclic reduction (Rossi and Toivanen, 1999) solves a separable stencil in two dimensions
// in O(N log N) operations, whatever the spacing. On level l, every radix^l-th row separates strips. The
// right-hand side of a strip is 0 except in the separators of the level below, and its solution is wanted in
// few rows, so only those rows of its modes are kept. Going up, each strip passes its right-hand side on to
// its two bounding rows. Going down, those are known, and give the separators between them.
#pragma once

#include "solvers/krylov/preconditioner.hpp"
#include "solvers/separable/mode_lines.hpp"

namespace heptad {
namespace pscr {

inline constexpr int largest_radix = 4;

// The values of a strip's mode. Those of its end rows are multiplied by the conductance to the bounding row.
struct Mode {
  std::array<double, 2> ends;
  std::array<double, largest_radix - 1> inner;
};

// The strips of a level. Each has `span - 1` rows and as many modes, except that the last may have fewer.
struct Strips {
  int rows;  // of the whole grid
  int span;
  int step;  // between the inner separators

  // A last strip without an inner separator has nothing to do.
  HEPTAD_KERNEL int count() const { return (rows - step) / span + 1; }
  HEPTAD_KERNEL int size(int strip) const { return std::min(span - 1, rows - strip * span); }
  HEPTAD_KERNEL int inner_count(int strip) const { return size(strip) / step; }
  HEPTAD_KERNEL int inner_row(int strip, int n) const { return strip * span + (n + 1) * step - 1; }
  HEPTAD_KERNEL int first_mode(int strip) const { return strip * (span - 1); }
  int mode_count() const { return first_mode(count() - 1) + size(count() - 1); }
};

struct Level {
  Strips strips;
  Buffer<Mode> modes;
  ModeLines lines;
};

// The rows of a 2D grid, whichever of its axes they run along.
template <class T>
struct Plane {
  T* first;
  Count along;
  Count across;

  HEPTAD_KERNEL T& operator()(int position, int row) const { return first[position * along + row * across]; }
};

}  // namespace pscr

class PscrSolver final : public Preconditioner {
 public:
  // Counts for lines along the longest axis. Every rank solves the whole grid.
  static std::size_t bytes(const Partition& partition, int radix, Backend backend);

  PscrSolver(const Stencil& matrix, int radix) : matrix_(matrix), radix_(radix) {}

  // Throws NotSeparable. The modes are recomputed only if the stencil across the rows has changed.
  void factor(Context& context) override;
  void checkpoint(Context& context, const Archive& archive) override;
  void apply(Context& context, const double* r, double* z) override;

  // The number of tridiagonal lines in one solve.
  Count line_count() const;

 private:
  void prepare(Context& context, const AxisStencil& along);
  void solve(Context& context, const Layout& layout, const double* r, double* z);

  const Stencil& matrix_;
  int radix_;
  int line_axis_ = 0;
  int row_axis_ = 0;
  AxisStencil across_;
  std::vector<pscr::Level> levels_;
  Buffer<double> couplings_;  // P of separation.hpp, by position along a row
  Field<> lines_;
  Field<> sums_;
  Buffer<double> whole_;  // the values of all ranks, if there are several
};

}  // namespace heptad

// The means of a separable source or flux over cells and faces. Each factor is integrated along its own axis
// alone, so a cell then costs a few products, however narrow or fast the spot is.
#pragma once

#include "discretization/geometry/cell_set.hpp"
#include "discretization/time/load.hpp"

namespace heptad::conduction {

// Along each axis, the places are the faces and the cells between them, in turn. Each place has a row with a
// value for each term of the formula at each time of its quadrature.
struct FactorTables {
  const double* values = nullptr;  // null if the load must be integrated cell by cell
  Box cells{};                     // the load is negligible outside it
  int row_length = 0;

  HEPTAD_KERNEL Count places(int axis) const { return 2 * Count{cells.extent(axis)} + 1; }
  HEPTAD_KERNEL Count size() const { return (places(0) + places(1) + places(2)) * row_length; }

  // The mean over a cell, or over its face on a side. If it is no number, the formula must be integrated
  // there.
  HEPTAD_KERNEL double mean(Index c, int side = no_side) const {
    if (values == nullptr) return interval::no_value;
    if (!cells.contains(c)) return 0;
    const auto row = [&](int axis, Count places_before) {
      const int within = side != no_side && axis_of(side) == axis ? 2 * end_of(side) : 1;
      return values + (places_before + 2 * Count{c[axis] - cells.lo[axis]} + within) * row_length;
    };
    const double* const x = row(0, 0);
    const double* const y = row(1, places(0));
    const double* const z = row(2, places(0) + places(1));
    double sum = 0;
    for (int n = 0; n < row_length; ++n) sum += x[n] * y[n] * z[n];
    return sum;
  }
};

class SeparableMeans {
 public:
  SeparableMeans(Context& context, const Grid& grid, const Formula& formula);

  // `held` is the last hold of `load` for integrals, over a period whose time is t. The tables are valid
  // until the next call.
  FactorTables tabulate(Context& context, const Geometry& geometry, const Load& load, const HeldProgram& held,
                        const Box& support, double t);

 private:
  int terms() const { return static_cast<int>(factors_.size() / 3); }

  std::vector<Formula> factors_;  // three for each term
  ProgramStore store_;
  Buffer<Program> programs_;
  Buffer<double> values_;
};

}  // namespace heptad::conduction

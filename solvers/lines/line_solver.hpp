// Solves every tridiagonal line of a box along one axis, whatever its length, open or periodic.
#pragma once

#include <cstddef>
#include <vector>

#include "solvers/lines/method.hpp"
#include "solvers/lines/rows.hpp"
#include "solvers/runtime/ghosts.hpp"

namespace heptad {

// The method that will run. `thomas_pcr` is for lines that fit a GPU's block, and otherwise counts as `auto`.
LineMethod resolved(LineMethod method, const Box& box, int axis, Backend backend);

class LineSolver {
 public:
  // Allocates the work space of all three axes.
  LineSolver(Context& context, const Box& box, const Periodicity& periodic, LineMethod method);

  static std::size_t bytes(const Box& box, const Periodicity& periodic, LineMethod method, Backend backend);

  // For StoredRows and DiffusionRows. x may be their right-hand side.
  template <class Rows>
  void solve(Context& context, const Rows& rows, int axis, Out x);

 private:
  template <class Rows>
  void solve_open(Context& context, const OpenLines<Rows>& lines, Out x);

  Box box_;
  Periodicity periodic_;
  LineMethod method_;
  std::vector<Field<>> work_;
  Field<> coupling_;  // of periodic lines
};

}  // namespace heptad

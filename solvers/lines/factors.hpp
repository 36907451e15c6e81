// Bands that all lines share are factored once. A solve is then two recurrences, with no division:
//   y(n) = inverse d(n) - a y(n - 1),   x(n) = y(n) - c x(n + 1).
// A periodic line is an open one and a correction of rank one (Sherman and Morrison):
//   x -= coupling (x(first) + weight x(last)).
#pragma once

#include <span>

#include "solvers/lines/elimination.hpp"
#include "solvers/lines/plan.hpp"
#include "solvers/runtime/buffer.hpp"

namespace heptad {

// Row n of chunk k is stored at n * chunks + k, and rows past the end of the line hold zeros. The `share_of_`
// members are a row's weights for the values just before and just after its chunk.
struct Factors {
  struct alignas(16) Down {
    double inverse;
    double a;
  };
  struct alignas(16) Up {
    double share_of_before;
    double c;
  };

  const Down* down;
  const Up* up;
  const double* share_of_after;
  const double* coupling;
  double weight;
  int reach;  // a value that is carried through this many chunks has decayed far below rounding
};

class FactoredBands {
 public:
  // Allocates nothing unless the plan's bands are constant and its lines lie within this rank.
  FactoredBands(Context& context, const LinePlan& plan);

  // The right-hand sides of the rows are not used.
  void factor(const LinePlan& plan, std::span<const Row<>> rows);

  Factors in() const {
    return {down_.data(), up_.data(), share_of_after_.data(), coupling_.data(), weight_, reach_};
  }

 private:
  Buffer<Factors::Down> down_;
  Buffer<Factors::Up> up_;
  Buffer<double> share_of_after_;
  Buffer<double> coupling_;
  double weight_ = 0;
  int reach_ = 0;
};

}  // namespace heptad

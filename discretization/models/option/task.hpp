// One solve of an option's equation: on given nodes, by given steps.
#pragma once

#include <array>
#include <vector>

#include "discretization/models/option/greeks.hpp"
#include "discretization/models/option/mesh.hpp"
#include "discretization/models/option/time_grid.hpp"

namespace heptad::option {

struct Task {
  const Problem* problem = nullptr;  // its barrier, if any, knocks out
  Nodes nodes;
  TimeGrid time_grid;

  // The cell Peclet number above which differences along each axis blend toward upwind; 0 if they never do.
  std::array<double, 3> central_limit{};
  bool keeps_surface = false;

  // Whether this end of the first axis lies on a barrier.
  bool is_on_barrier(std::size_t end) const {
    const Barrier* const barrier = problem->contract.continuous_barrier();
    return barrier != nullptr && barrier->is_hit_at(nodes[0][end]);
  }
};

// The spots' position relative to the exercise boundary, at the earliest time of American exercise.
struct Boundary {
  static constexpr int near = 17;  // within this many cells, the boundary makes the Greeks erratic
  static constexpr int far = 40;

  int cells = far;            // the distance along a price's axis, capped at `far`
  bool is_exercised = false;  // whether an American option is exercised today
};

struct Solution {
  Greeks greeks;  // vega and rho are missing where they need a shifted solve
  Boundary boundary{};
  std::vector<double> surface{};  // today's values at the nodes, [z][y][x], if they were asked for
};

}  // namespace heptad::option

// A cycle is stored as a list of passes, so that those of the small levels can run in one launch.
#pragma once

#include "solvers/multigrid/level.hpp"

namespace heptad::multigrid {

enum class Pass : std::uint8_t {
  start,              // sets z = 0, then relaxes the red cells
  relax,              // relaxes the cells of one colour
  lines,              // relaxes the lines of one colour along an axis
  inclusions,         // relaxes each inclusion as one unknown
  wrap,               // fills the periodic ghosts of z along an axis
  exchange,           // fills the ghosts of z from other ranks
  gather,             // gathers r from all ranks into the next level, a whole copy of this one
  restrict_residual,  // sums the residual into the coarser level's r, and does that level's `start`
  correct,            // adds the coarser level's z to this one's
};

struct Step {
  Pass pass;
  int level;
  int colour = 0;
  int axis = 0;
  float weight = 1;  // the relaxation factor
};

HEPTAD_KERNEL int odd_one(Index pair, const Level& level, int colour) {
  return (pair.j + pair.k + level.parity() + colour) & 1;
}

// An inactive cell is reset to 0.
HEPTAD_KERNEL float relaxed(float z, float residual, const Couplings& g, float weight) {
  const float diagonal = g.diagonal();
  const float next = z + weight * residual / diagonal;
  return diagonal > 0 ? next : 0;
}

HEPTAD_KERNEL void start(Index pair, const Level& level, float weight) {
  const int odd = odd_one(pair, level, 0);
  const Place red = level.place(pair, odd);
  level.z[red.own] = relaxed(0, level.r[red.own], level.couplings(red), weight);
  level.z[level.place(pair, 1 - odd).own] = 0;
}

HEPTAD_KERNEL void relax(Index pair, const Level& level, int colour, float weight) {
  const Place p = level.place(pair, odd_one(pair, level, colour));
  const Couplings g = level.couplings(p);
  level.z[p.own] = relaxed(level.z[p.own], level.residual(p, g), g, weight);
}

template <class Residual>
HEPTAD_KERNEL void restrict_residual(Index c, const Level& fine, const Level& coarse, float weight,
                                     Residual residual_at) {
  const Box aggregate = coarse.aggregate(c);
  float sum = 0;
  for (int n = 0; n < 8; ++n) {
    // Without a branch, all eight are fetched at once.
    const bool belongs = aggregate.contains(aggregate.lo + corner(n));
    const float residual = residual_at(fine, fine.place(belongs ? aggregate.lo + corner(n) : aggregate.lo));
    sum += belongs ? residual : 0;
  }
  const Place p = coarse.place(c);
  coarse.r[p.own] = sum;
  coarse.z[p.own] =
      relaxed(0, sum, coarse.couplings(p), (c.i + c.j + c.k + coarse.parity()) % 2 == 0 ? weight : 0);
}

struct FreshResidual {
  HEPTAD_KERNEL float operator()(const Level& level, Place p) const {
    return level.residual(p, level.couplings(p));
  }
};

HEPTAD_KERNEL void correct(Index pair, const Level& fine, const Level& coarse) {
  for (int odd = 0; odd < 2; ++odd) {
    const Index c = pair.with(0, std::min(2 * pair.i + odd, fine.box.hi.i - 1));
    fine.z[fine.place(pair, odd).own] += coarse.z[coarse.at(fine.parent(c))];
  }
}

}  // namespace heptad::multigrid

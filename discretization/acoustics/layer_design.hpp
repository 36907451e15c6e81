// The thickness and the damping of absorbing layers. A layer that attenuates a wave by exp(-A) at normal
// incidence, there and back, gives exp(-A sin(angle)) to one that grazes it. So a long side needs a large A,
// and enough cells that the damping still rises gently where steep waves are absorbed. The design depends on
// the grid and the sources' band, but not on where sources and receivers lie.
#pragma once

#include "discretization/acoustics/problem.hpp"

namespace heptad::acoustics {

struct LayerProfile {
  int margin;  // the first cells, whose stencils reach into the grid, are not damped if the couplings vary
               // there
  int cells;   // those beyond the margin
  double strength;  // A

  // sigma times the time to cross a cell, at a depth in cells.
  double damping(double depth) const;

  // The echo over the direct wave, if that travels so many cells along the side, and the distances of its
  // ends from the side add up to `across`.
  double reflection(double along, double across, double points_per_wavelength) const;
};

LayerProfile profile_of(const Problem& problem, int side, bool needs_margin);

// Gives a thickness to each absorbing side that the case leaves without one. All ranks must call it.
void choose_layers(Problem& problem, const Communicator& comm);

}  // namespace heptad::acoustics

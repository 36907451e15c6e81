// The error of the temperature at a narrow source. Around a wire, a pellet, a laser's spot or a small patch,
// the temperature goes as log r or 1 / r, down to the source's own radius. If that radius is below a cell,
// the heat and the distant field are right, but the source's own temperature is that of the grid. A thin
// heated sheet has no such peak, but each source in a row has. All ranks must call these functions together.
#pragma once

#include "discretization/conduction/load_neighbourhood.hpp"

namespace heptad::conduction {

// A source is resolved if its heat, at its peak density, would fill this share of a block of 3 cells across.
inline constexpr double resolved_fill = 0.25;

// The error of a peak may be this share of the temperature's range.
inline constexpr double tolerated_peak_error = 0.05;

// One of the loads that may be narrow. Without sources or a boundary, it is the supply and uptake of a
// species.
struct PeakLoad {
  const Sources* sources =
      nullptr;  // the state's own, or the weight of a term that depends on the temperature
  int boundary = -1;
};

std::vector<PeakLoad> loads_that_may_peak(const State& state);

// A source that is about a cell wide, or less, in two directions.
struct NarrowPeak {
  Point place;
  Box cells;  // those within one of it
  double temperature;
  double temperature_beside;  // one cell away
  double error;               // an estimate, which is negative at a sink
  double refinement;          // the factor by which it needs more cells across
  bool is_patch;              // whether it is a whole boundary, and not a spot on one
  bool passes_wrong_heat;     // whether its heat follows from its own temperature
  SourceLocation location;
};

// Examines the load's sharpest peak among some cells, or among those of them that hold a material.
std::optional<NarrowPeak> find_narrow_peak(Context& context, const State& state, const PeakLoad& load,
                                           const Box& cells, Label material = no_label);

// Returns the cell with the largest temperature times the sign.
std::optional<Index> extreme_cell(Context& context, const State& state, double sign);

// The share of some cells' volume that a material holds.
double share_of_material(Context& context, const State& state, const Box& cells, Label material);

}  // namespace heptad::conduction

// The levels of a stencil, from its own grid down to a single cell. Each is again a 7-point stencil.
//
// A coarse cell is an aggregate of up to eight fine cells. Two aggregates are coupled by the fine faces
// between them, in series with the resistance from those faces to each centre. For one material this gives
// the coarse grid's own stencil. The centre leans toward the better conductor, so jumps and inactive cells
// need no special case.
//
// With several ranks, the level that is gathered appears twice: first distributed, and then whole.
#pragma once

#include <vector>

#include "solvers/base/reduction.hpp"
#include "solvers/multigrid/coarsening.hpp"
#include "solvers/multigrid/level.hpp"

namespace heptad::multigrid {

// Returns the cell widths, with each axis scaled so that the medium is isotropic on average.
Widths isotropic_widths(Context& context, const Stencil& matrix);

class Hierarchy {
 public:
  Hierarchy(Context& context, const Stencil& matrix, std::vector<Coarsening> plan);

  static std::size_t bytes(const Box& box);

  const std::vector<Coarsening>& plan() const { return plan_; }
  const std::vector<Level>& levels() const { return levels_; }
  const std::vector<Partition>& partitions() const { return partitions_; }

  // Computes the coefficients of all levels. The matrix is scaled to fit the range of floats.
  void assemble(Context& context);

  // Flags the axes of each level that need line smoothing, being far stronger than those it coarsens.
  std::vector<Flags> strong_axes(Context& context);

 private:
  std::vector<int> list_levels();
  void merge(Context& context, std::size_t n);

  const Stencil& matrix_;
  std::vector<Coarsening> plan_;
  Buffer<Packed> coefficients_;
  Buffer<float> vectors_;
  Buffer<int> maps_;
  Buffer<Reduction<0, 1>> largest_;
  Buffer<Reduction<4>> counts_;
  std::vector<Level> levels_;
  std::vector<Partition> partitions_;
};

}  // namespace heptad::multigrid

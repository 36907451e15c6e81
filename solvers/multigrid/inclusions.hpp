// An inclusion is a small cluster of cells that conduct far better among themselves than to their
// surroundings. Point smoothing hardly moves its mean, and the coarse grids do not follow its shape. So each
// inclusion I is also relaxed as one unknown:
//   z(I) += (sum of the residuals in I) / (sum of the conductances that leave I, and of its row sums).
// An inclusion ends at the edge of a rank's block, and at a periodic side.
#pragma once

#include "solvers/multigrid/level.hpp"

namespace heptad::multigrid {

class Inclusions {
 public:
  // The most memory while they are found.
  static constexpr std::size_t bytes_per_cell = 48;

  Inclusions() = default;
  Inclusions(Context& context, const Level& level);

  // The number of cells in this rank's inclusions.
  Count cell_count() const { return cells_.size(); }

  void relax(Context& context, const Level& level);

 private:
  Buffer<int> cells_;      // cell numbers, sorted by inclusion
  Buffer<int> owners_;     // the inclusion of each of these
  Buffer<int> starts_;     // the first of these for each inclusion, and then their number
  Buffer<float> terms_;    // a term of its inclusion's sum, for each of these
  Buffer<float> leakage_;  // the denominator above, for each inclusion
  Buffer<float> sums_;     // the numerator
};

}  // namespace heptad::multigrid

// The schemes solve  p_t = K (g - div v),  where g is the volume injected per unit time and volume: the
// integral of s / rho since the start, plus the initial rate over K.
#pragma once

#include <vector>

#include "discretization/acoustics/medium.hpp"
#include "discretization/geometry/cell_set.hpp"
#include "solvers/runtime/archive.hpp"

namespace heptad::acoustics {

class Sources {
 public:
  // With `shots`, the problem's point source fires at each, in its own part of the batch.
  Sources(Context& context, const Medium& medium, Scheme scheme, const std::vector<Point>& shots = {});

  // Advances to the middle of a step of dt. Times must not decrease. The host does not wait.
  void advance_to(Context& context, double t, double dt);

  // The cells of this rank that a wave may have reached by now, if it crosses so many cells in unit time. The
  // box begins and ends on multiples of four cells along x.
  Box cells_reached(const Point& crossing_rates) const;

  // field += factor K g
  template <class Real>
  void add(Context& context, double factor, View<Real> field) const;

  void checkpoint(Context& context, const Archive& archive);

  struct SourceWeight {
    int source;
    double weight;  // over the volume, and the density at the source
  };

  // A cell, and the range of its entries in `weights_`.
  struct SourceCell {
    Index cell;
    int from;
    int to;
  };

 private:
  void spread_points(Context& context, const std::vector<Point>& shots);

  const Medium& medium_;
  bool is_fourth_order_;
  std::optional<Box> origin_;  // the cells of all sources, if all else starts at rest
  double time_ = 0;
  std::vector<double> integrals_;  // each point source's wavelet, integrated up to `time_`
  Buffer<double> strengths_;       // what the scheme takes for those, on the back end
  Buffer<SourceWeight> weights_;
  Buffer<SourceCell> cells_;
  ProgramStore store_;
  std::vector<Program> volume_sources_;
  Field<> spread_;  // K g from the volume sources and the initial rate, on the grid
};

}  // namespace heptad::acoustics

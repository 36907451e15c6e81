// The voxels of a scan, and the linear system of one axis. Its unknown x is the potential less the linear
// profile from 1 to 0. The flow equals the dissipation, the sum over faces of G (difference of potential)^2.
// The solution minimises that sum, so the flow's error is quadratic in the solution's, and never negative.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "discretization/geometry/clusters.hpp"
#include "discretization/mesh/metric.hpp"
#include "discretization/model/stencil_system.hpp"
#include "discretization/models/scan/problem.hpp"

namespace heptad::scan {

// The conductivity of every voxel, as kernels see it. Half voxels act in series, as in the heat model:
//   G = A / (d1 / k1 + d2 / k2).
struct MediumView {
  Metric x;
  Box held;
  const std::uint8_t* labels;  // null if `k` has a value for each voxel
  std::array<const double*, 3> k;

  HEPTAD_KERNEL double conductivity(Index c, int axis) const {
    const Count n = held.number(c);
    return k[axis][labels != nullptr ? Count{labels[n]} : n];
  }

  // The resistance per unit area from the centre to a face.
  HEPTAD_KERNEL double resistance(Index c, int axis) const {
    return 0.5 * x.width(c, axis) / conductivity(c, axis);
  }
};

// The means are over all voxels, weighted by volume.
struct Means {
  double porosity;
  Point conductivity;
};

class Medium {
 public:
  // The problem must outlive the medium, because the CPU reads its voxels in place.
  Medium(Context& context, const Problem& problem);

  const Geometry& geometry() const { return geometry_; }
  const Grid& grid() const { return geometry_.grid(); }
  const Partition& partition() const { return geometry_.partition(); }
  const MediumView& in() const { return view_; }

  Means means(Context& context) const;
  Buffer<Word> conducting(Context& context) const;

 private:
  Geometry geometry_;
  Buffer<std::uint8_t> labels_;
  std::array<Buffer<double>, 3> components_;
  MediumView view_;
};

class System {
 public:
  // Conductances are stored in units of `scale`, which keeps them near 1.
  System(Context& context, const Medium& medium, const Problem& problem, double scale);

  // The active voxels must be whole clusters, each joined to an end of the axis.
  void assemble(Context& context, int axis, const std::vector<Word>& active);

  StencilSystem& equations() { return system_; }
  double active_volume() const { return active_volume_; }
  double dissipation_of_profile() const { return dissipation_of_profile_; }
  double dissipation(Context& context) const;

  // Returns the potential as [z][y][x]. An inactive voxel has 1 if it is in `at_inlet`, and otherwise 0.
  Buffer<float> potential(Context& context, const std::vector<Word>& at_inlet) const;

 private:
  const Medium& medium_;
  double scale_;
  StencilSystem system_;
  Buffer<Word> active_;
  int axis_ = 0;
  Buffer<double> drops_;  // the linear profile's drop across each face along the axis
  double active_volume_ = 0;
  double dissipation_of_profile_ = 0;
};

}  // namespace heptad::scan

// The whole cells that a flow is solved in, and the boundaries around them. One field labels every cell. A
// void, and the ghost beyond a side of the grid, is an inactive cell that has the label of its boundary. So
// every boundary face lies between an active cell and an inactive one, on a side and around a void alike.
#pragma once

#include <array>
#include <vector>

#include "discretization/geometry/cell_set.hpp"
#include "discretization/geometry/patch.hpp"

namespace heptad {

struct DomainView {
  View<const Label> labels;
  Label inactive_bits;  // a cell is inactive if its label has any of them

  HEPTAD_KERNEL bool is_active(Index c) const { return (labels[c] & inactive_bits) == 0; }

  // Returns the boundary of the cell's face on that side, or -1 if it is not a boundary face.
  HEPTAD_KERNEL int boundary(Index c, int side) const {
    const Index beyond = c + outward(side);
    return is_active(c) && !is_active(beyond) ? boundary_of(labels[beyond]) : -1;
  }
};

struct Labelling {
  Label inactive_bits;
  std::vector<Label> of_boundaries;  // each boundary's label, then the default wall's
  int ghost_layers = 1;
};

class Domain {
 public:
  Domain(Context& context, const Geometry& geometry, Patches boundaries, Labelling labelling);

  // All labels start as 0. The model marks its voids and materials through `out`. Then `close` labels the
  // ghosts, and refuses a patch that holds no face.
  View<Label> out() { return labels_.out(); }
  void close(Context& context, bool has_voids);

  const Geometry& geometry() const { return geometry_; }
  const Field<Label>& labels() const { return labels_; }
  DomainView in() const { return {labels_.in(), labelling_.inactive_bits}; }
  Label label_of_boundary(std::size_t n) const { return labelling_.of_boundaries[n]; }
  double active_volume() const { return active_volume_; }

  // This test runs on the host, and takes only cells of this rank.
  bool is_active(Index c) const {
    return !has_voids_ || (labels_.layout().view(on_host_.data())[c] & labelling_.inactive_bits) == 0;
  }

 private:
  void mark_sides(Context& context);

  const Geometry& geometry_;
  Patches boundaries_;
  Labelling labelling_;
  std::array<bool, side_count> has_patch_{};
  Field<Label> labels_;
  bool has_voids_ = false;
  double active_volume_;
  std::vector<Label> on_host_;  // a copy of the labels with their ghosts, if there are voids
};

}  // namespace heptad

// The solid, divided among the regions that set one property. Each point belongs to the last of them that
// holds it.
#pragma once

#include "discretization/geometry/body.hpp"

namespace heptad {

// Successive elements of an array.
struct Subrange {
  int first = 0;
  int count = 0;

  HEPTAD_KERNEL int end() const { return first + count; }
};

// The part of a cut cell that has one region and one material.
struct Share {
  Label region;  // no_label where no region sets the property
  Label material;
  double volume;
  Point centroid;
};

struct SharedCell {
  Index index;
  Subrange shares;
};

class RegionCells {
 public:
  RegionCells() = default;
  RegionCells(Context& context, const Body& body, const RegionValues& values, bool needs_means = false);

  // A whole solid cell has the label of its region. Voids and cut cells have this one, which no region has.
  Label of_the_rest() const { return static_cast<Label>(volumes_.size()); }
  View<const Label> labels() const { return labels_.in(); }
  CellSet whole_cells_of(Label region) const { return {boxes_[region], labels_.in(), region}; }

  // Whether any rank may have cut cells.
  bool has_cut_cells() const { return has_cut_cells_; }

  // The cut cells of this rank, on the host and on the back end.
  const std::vector<SharedCell>& cut_cells() const { return cells_; }
  const std::vector<Share>& shares() const { return shares_; }
  const SharedCell* cut_cells_in() const { return cells_on_device_.data(); }
  const Share* shares_in() const { return shares_on_device_.data(); }

  // The shares are its pieces, and their regions its groups. It is idle without `needs_means`.
  PieceMeans& means() { return means_; }

  // The solid volume of a region, over all ranks.
  double volume_of(Label region) const { return region < volumes_.size() ? volumes_[region] : 0; }

  // Refuses a formula that is out of range in a region at that time.
  void require(Context& context, Label region, const Formula& formula, const Program& program, Allowed range,
               double t) const;

 private:
  void share_out(Context& context, const Body& body, const CutShapes& shapes, bool is_cut, bool needs_means);

  const Geometry* geometry_ = nullptr;
  bool has_cut_cells_ = false;
  Field<Label> labels_;
  std::vector<Box> boxes_;       // by label
  std::vector<double> volumes_;  // by label
  std::vector<SharedCell> cells_;
  std::vector<Share> shares_;
  Buffer<SharedCell> cells_on_device_;
  Buffer<Share> shares_on_device_;
  PieceMeans means_;
};

}  // namespace heptad

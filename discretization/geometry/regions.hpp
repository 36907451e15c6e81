// Regions of whole cells, for waves: a region holds the cells whose centres it holds. Each property
// of a cell comes from the last region that sets it there.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "discretization/geometry/shape.hpp"

namespace heptad {

// Marks regions on a grid while a model is set up.
class Regions {
 public:
  template <class Region>
  Regions(Context& context, const Geometry& geometry, const std::vector<Region>& regions)
      : context_(context), geometry_(geometry), has_effect_(regions.size()) {
    for (const Region& region : regions) regions_.push_back(&region);
  }

  using LabelFor = std::function<Label(std::size_t region)>;

  // Marks the regions in order, except those given no_label. Refuses a region that holds no cell.
  void mark(const LabelFor& label_for, View<Label> labels) const;

  // Labels each cell with the last region that has a value there.
  Field<Label> mark(const RegionValues& values) const;

  // Returns the cells that belong to a region in a field made by `mark`.
  CellSet cells_of(std::size_t region, const Field<Label>& labels) const;

  // Fills a field at t = 0, using the background where no region has a value.
  void fill(const RegionValues& values, const Formula& background, Allowed allowed, Out field) const;

  // These find a region whose every property is overwritten by later regions. Note each property, by its
  // labels or its formulas, then call `refuse_idle`. A region that is overwritten with its own constant still
  // has an effect.
  void note_labels(const LabelFor& label_for, View<const Label> marked);
  void note_values(const RegionValues& values);
  void refuse_idle() const;

 private:
  Box box_of_region(std::size_t n) const { return geometry_.grid().cells_within(regions_[n]->bounds); }

  Context& context_;
  const Geometry& geometry_;
  std::vector<const RegionShape*> regions_;
  std::vector<bool> has_effect_;
};

}  // namespace heptad

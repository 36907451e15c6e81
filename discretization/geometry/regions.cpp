#include "discretization/geometry/regions.hpp"

#include <map>

namespace heptad {

void Regions::mark(const LabelFor& label_for, View<Label> labels) const {
  for (std::size_t n = 0; n < regions_.size() && !context_.is_dry_run(); ++n) {
    const RegionShape& shape = *regions_[n];
    const Label label = label_for(n);
    if (label != no_label && !mark_cells(context_, geometry_, box_of_region(n), shape.where, label, labels))
      shape.location.refuse(
          "holds the centre of no cell; move or widen the region, or refine the grid there");
  }
}

Field<Label> Regions::mark(const RegionValues& values) const {
  Field<Label> labels(context_, geometry_.box());
  mark([&](std::size_t n) { return values[n] != nullptr ? label_of(n) : no_label; }, labels.out());
  return labels;
}

CellSet Regions::cells_of(std::size_t region, const Field<Label>& labels) const {
  return {box_of_region(region), labels.in(), label_of(region)};
}

void Regions::fill(const RegionValues& values, const Formula& background, Allowed allowed, Out field) const {
  const Field<Label> labels = mark(values);
  sample(context_, geometry_, {geometry_.box(), labels.in(), no_label}, background, allowed, field);
  for (std::size_t n = 0; n < values.size(); ++n) {
    if (values[n] != nullptr) sample(context_, geometry_, cells_of(n, labels), *values[n], allowed, field);
  }
}

void Regions::note_labels(const LabelFor& label_for, View<const Label> marked) {
  for (std::size_t n = 0; n < regions_.size(); ++n) {
    if (label_for(n) == no_label || has_effect_[n]) continue;
    has_effect_[n] =
        intersects(context_, geometry_, {box_of_region(n), marked, label_for(n)}, regions_[n]->where);
  }
}

// Regions with equal constants share a label.
void Regions::note_values(const RegionValues& values) {
  std::vector<Label> label_for(regions_.size(), no_label);
  std::map<double, Label> of_constants;
  Field<Label> labels;
  for (std::size_t n = 0; n < regions_.size(); ++n) {
    if (values[n] == nullptr) continue;
    label_for[n] = values[n]->is_constant()
                       ? of_constants.try_emplace((*values[n])(), label_of(n)).first->second
                       : label_of(n);
    if (!labels) labels = Field<Label>(context_, geometry_.box());
    mark_cells(context_, geometry_, box_of_region(n), regions_[n]->where, label_for[n], labels.out());
  }
  note_labels([&](std::size_t n) { return label_for[n]; }, labels.in());
}

void Regions::refuse_idle() const {
  for (std::size_t n = 0; n < regions_.size() && !context_.is_dry_run(); ++n) {
    if (!has_effect_[n]) regions_[n]->refuse_as_overwritten();
  }
}

}  // namespace heptad

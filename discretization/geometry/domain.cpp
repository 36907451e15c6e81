#include "discretization/geometry/domain.hpp"

#include "solvers/runtime/halo.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void set_label(Index c, Label label, View<Label> labels) { labels[c] = label; }

HEPTAD_KERNEL Sum volume_if_active(Index c, DomainView cells, Metric x) {
  return {cells.is_active(c) ? x.volume(c) : 0.0};
}

}  // namespace

Domain::Domain(Context& context, const Geometry& geometry, Patches boundaries, Labelling labelling)
    : geometry_(geometry),
      boundaries_(std::move(boundaries)),
      labelling_(std::move(labelling)),
      active_volume_(geometry.grid().volume()) {
  std::array<bool, 3> has_sides{};
  for (const Patch* patch : boundaries_) {
    for (const int side : patch->sides) has_patch_[side] = has_sides[axis_of(side)] = true;
  }
  labels_ = Field<Label>(context, Layout(geometry.box(), labelling_.ghost_layers, has_sides));
}

void Domain::close(Context& context, bool has_voids) {
  has_voids_ = has_voids;
  mark_sides(context);
  if (has_voids && !context.is_dry_run()) {
    active_volume_ = reduce<volume_if_active>(context, geometry_.box(), in(), geometry_.in())[0];
    on_host_ = labels_.storage_to_host();
  }
}

void Domain::mark_sides(Context& context) {
  const Grid& grid = geometry_.grid();
  const auto mark_beyond = [&](const Box& cells, int side, Label label) {
    for_each<set_label>(context, geometry_.clip(cells), label, labels_.out().from(outward(side)));
  };
  HaloRule rule{.corners = true};
  for (int side = 0; side < side_count; ++side) {
    const Axis& axis = grid.axes[axis_of(side)];
    // An axis of one cell has sides only if the case names one. Otherwise the cell is its own neighbour.
    if (axis.cells() == 1 && !has_patch_[side] && !has_patch_[side ^ 1]) {
      rule.mirrors[axis_of(side)] = {1, 1};
    } else if (!axis.periodic) {
      mark_beyond(grid.cells_on(side), side, labelling_.of_boundaries.back());
    }
  }
  for (const std::size_t n : marking_order(grid, boundaries_)) {
    const Patch& patch = *boundaries_[n];
    for (const int side : patch.sides) {
      const Box cells = patch_cells(grid, patch.bounds, side);
      if (cells.size() == 0) refuse_untouched(grid, patch.bounds, side, patch.location);
      mark_beyond(cells, side, label_of_boundary(n));
    }
  }
  fill_halo(context, geometry_.partition(), labels_.out(), rule, labelling_.ghost_layers);
}

}  // namespace heptad

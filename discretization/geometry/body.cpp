// Finds the cut cells, and has them cut. facets.cpp reads the surface from their pieces.
#include "discretization/geometry/body.hpp"

#include <numeric>

#include "discretization/geometry/resolution.hpp"
#include "solvers/runtime/halo.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void set_cut_bit(Index c, View<Label> owners) { owners[c] |= cut_bit; }

HEPTAD_KERNEL void label_by_owner(Index c, View<const Label> owners, const Label* of_owners,
                                  View<Label> labels) {
  labels[c] = of_owners[without_cut_bit(owners[c])];
}

HEPTAD_KERNEL void cut_beside_voids(Index c, View<const Label> labels, View<Label> owners) {
  bool is_beside = false;
  for (int side = 0; side < side_count; ++side) is_beside = is_beside || !is_solid(labels[c + outward(side)]);
  owners[c] |= is_beside && is_solid(labels[c]) ? cut_bit : no_label;
}

template <class T>
HEPTAD_KERNEL void set_cell(Count n, const std::pair<Index, T>* values, View<T> field) {
  field[values[n].first] = values[n].second;
}

bool lies_on_a_face(const Axis& axis, double coordinate) {
  const int n = axis.cell_at(coordinate);
  const Interval cell{axis.faces[n], axis.faces[n + 1]};
  return !axis.given || std::min(coordinate - cell.from, cell.to - coordinate) <= rounding_of(cell);
}

// A range that ends on a part's flat face misses it by the rounding of the STL. If the grid has a face there,
// so does the range.
ShapeView snapped(const Grid& grid, ShapeView shape) {
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = grid.axes[a];
    const double slack =
        2 * single_rounding * std::max({axis.length(), -axis.faces.front(), axis.faces.back()});
    for (double* end : {&shape.bounds[a].from, &shape.bounds[a].to}) {
      const int n = axis.cell_at(*end);
      for (const double face : {axis.faces[n], axis.faces[n + 1]})
        *end = std::fabs(*end - face) <= slack ? face : *end;
    }
  }
  if (!shape.is_outside) shape.reach = shape.bounds;
  return shape;
}

bool may_cut(const Grid& grid, const ShapeView& shape) {
  return shape.axes != 0 || std::ranges::any_of(std::array{0, 1, 2}, [&](int a) {
           return !lies_on_a_face(grid.axes[a], shape.bounds[a].from) ||
                  !lies_on_a_face(grid.axes[a], shape.bounds[a].to);
         });
}

}  // namespace

template <class T>
void scatter(Context& context, const std::vector<std::pair<Index, T>>& values, View<T> field) {
  if (values.empty()) return;
  const Buffer<std::pair<Index, T>> copy(context, values);
  for_each<set_cell<T>>(context, copy.size(), copy.data(), field);
  context.synchronize();
}
template void scatter(Context&, const std::vector<std::pair<Index, double>>&, View<double>);
template void scatter(Context&, const std::vector<std::pair<Index, int>>&, View<int>);
template void scatter(Context&, const std::vector<std::pair<Index, Label>>&, View<Label>);

Body::Body(Context& context, const Geometry& geometry, BodyPlan plan)
    : geometry_(geometry),
      plan_(std::move(plan)),
      patch_order_(nesting_order(geometry.grid(), plan_.patches)),
      has_voids_(!std::ranges::all_of(plan_.labels, is_solid)),
      has_parts_(std::ranges::any_of(plan_.regions,
                                     [](const RegionShape* region) { return region->part != nullptr; })),
      labels_(context, geometry.box()),
      volumes_(plan_.regions.size() + 1),
      surfaces_(volumes_.size()),
      areas_(plan_.patches.size() + 1) {
  for (std::size_t n = 0; n < plan_.regions.size(); ++n)
    shapes_.push_back(store_.add(context, geometry.grid(), *plan_.regions[n], label_of(n)));
  for (ShapeView& shape : shapes_) shape = has_parts_ ? snapped(geometry.grid(), shape) : shape;
  for (const Patch* patch : plan_.patches) {
    for (const int side : patch->sides) has_patch_[side] = true;
  }
  if (context.is_dry_run()) {
    for (const ShapeView& shape : shapes_) {
      if (label_of_owner(shape.label) == no_label || !may_cut(geometry.grid(), shape)) continue;
      is_cut_anywhere_ = true;
      planned_cut_cells_ += estimate_cut_cells(geometry, *plan_.regions[shape.label - 1], shape);
    }
    return;
  }

  Field<Label> owners = mark_owners(context);
  mark_patches(context, owners);
  fill_halo(context, geometry.partition(), owners.out(), {.corners = true});
  if (has_voids_ || is_cut_anywhere_ || std::ranges::any_of(plan_.patches, &Patch::is_on_background))
    owners_ = owners.storage_to_host();
  cut(context, list_cut_cells());
  label_cells(context, owners);
  measure_owners(context, owners);
  measure_boundaries(context.comm());
  if (is_cut_anywhere_) require_resolution(context, *this);
}

Field<Label> Body::mark_owners(Context& context) {
  Field<Label> owners(context, geometry_.box());
  std::vector<Label> of_owners{plan_.background};
  for (std::size_t n = 0; n < shapes_.size(); ++n) {
    of_owners.push_back(plan_.labels[n]);
    if (plan_.labels[n] != no_label &&
        mark_region(context, geometry_, *plan_.regions[n], shapes_[n], owners.out()))
      is_cut_anywhere_ = true;
  }
  const Buffer<Label> table(context, of_owners);
  for_each<label_by_owner>(context, geometry_.box(), owners.in(), table.data(), labels_.out());
  fill_halo(context, geometry_.partition(), labels_.out());
  context.synchronize();
  return owners;
}

// A face that a patch may cover in part makes its cell a cut one.
void Body::mark_patches(Context& context, Field<Label>& owners) {
  const Grid& grid = geometry_.grid();
  const auto mark_cut = [&](const Box& cells) {
    for_each<set_cut_bit>(context, geometry_.clip(cells), owners.out());
    is_cut_anywhere_ = true;
  };
  for (const std::size_t n : patch_order_) {
    const Patch& patch = *plan_.patches[n];
    if (patch.part_of) {
      for_each<cut_beside_voids>(context, geometry_.box(), labels_.in(), owners.out());
      is_cut_anywhere_ = true;
    }
    for (const int side : patch.sides) {
      const Box layer = geometry_.clip(grid.cells_on(side));
      side_patches_[side].resize(layer.size());
      Bounds along = patch.bounds;
      along[axis_of(side)] = {};
      const Box touched = overlap(cells_meeting(grid, along), grid.cells_on(side));
      if (patch.is_shaped()) {
        mark_cut(touched);
        continue;
      }
      visit_cells(overlap(patch_cells(grid, patch.bounds, side), layer),
                  [&](Index c) { side_patches_[side][layer.number(c)] = label_of(n); });
      for (int a = 0; a < 3; ++a) {
        if (!lies_on_a_face(grid.axes[a], along[a].from)) mark_cut(touched.first_layer(a));
        if (!lies_on_a_face(grid.axes[a], along[a].to)) mark_cut(touched.last_layer(a));
      }
    }
  }
}

void Body::add_cut_cells_of_halo() {
  const Box own = geometry_.box();
  const Box whole = geometry_.grid().box();
  const auto own_count = std::ssize(cut_cells_);
  const Box around = own.grown(0, 1).grown(1, 1).grown(2, 1);
  for (int side = 0; side < side_count; ++side) {
    if (!neighbour(is_lower(side) ? own.lo : own.hi - Index{1, 1, 1}, side)) continue;
    visit_cells(
        is_lower(side) ? around.first_layer(axis_of(side)) : around.last_layer(axis_of(side)), [&](Index c) {
          for (int a = 0; a < 3; ++a)
            c = c.with(
                a, wraps(whole, geometry_.grid().periodic(), a) ? (c[a] + whole.hi[a]) % whole.hi[a] : c[a]);
          if (whole.contains(c) && !own.contains(c) && is_cut(c)) cut_cells_.push_back(c);
        });
  }
  if (std::ssize(cut_cells_) > own_count) {
    std::ranges::sort(cut_cells_, {}, [&](Index c) { return whole.number(c); });
    cut_cells_.erase(std::ranges::unique(cut_cells_).begin(), cut_cells_.end());
  }
}

std::vector<CutTask> Body::list_cut_cells() {
  if (!is_cut_anywhere_) return {};
  const Box own = geometry_.box();
  const Box whole = geometry_.grid().box();
  const View<const Label> owners = labels_.layout().view<const Label>(owners_.data());
  visit_cells(own, [&](Index c) {
    if ((owners[c] & cut_bit) != 0) cut_cells_.push_back(c);
  });
  add_cut_cells_of_halo();
  row_starts_.resize(whole.size() / whole.extent(0) + 1);
  for (const Index c : cut_cells_) ++row_starts_[whole.number(c) / whole.extent(0) + 1];
  std::partial_sum(row_starts_.begin(), row_starts_.end(), row_starts_.begin());

  // Tasks of one kind stand together, since the threads of a warp should take the same branches.
  std::vector<CutTask> tasks;
  const auto add = [&](Index c, CutTask::Kind kind, int side) {
    tasks.push_back({c, kind, static_cast<std::uint8_t>(side)});
    return static_cast<int>(tasks.size()) - 1;
  };
  for (const Index c : cut_cells_) tasks_.push_back({add(c, CutTask::cell, 0), {}, -1, false});
  for (int side = 0; side < side_count; ++side) {
    for (std::size_t n = 0; n < cut_cells_.size(); ++n) {
      const std::optional<Index> beyond = neighbour(cut_cells_[n], side);
      const bool is_needed =
          beyond ? is_lower(side) || position_of(*beyond) == cut_cells_.size() : has_side(side);
      tasks_[n].faces[side] = is_needed ? add(cut_cells_[n], CutTask::face, side) : -1;
    }
  }
  for (std::size_t n = 0; n < cut_cells_.size() && plan_.has_interfaces; ++n) {
    tasks_[n].first_line = static_cast<int>(tasks.size());
    for (int axis = 0; axis < 3; ++axis) add(cut_cells_[n], CutTask::line, 2 * axis + 1);
  }
  return tasks;
}

// A patch that lies within another must come after it. How shaped patches nest shows only once they are cut.
void Body::cut(Context& context, const std::vector<CutTask>& tasks) {
  cut_shapes_.regions = shapes_;
  std::erase_if(cut_shapes_.regions,
                [&](const ShapeView& shape) { return label_of_owner(shape.label) == no_label; });
  if (!is_cut_anywhere_) return list_facets();
  std::vector<ShapeView> patches;
  for (const Patch* patch : plan_.patches) {
    ShapeView& view = patches.emplace_back(
        store_.add(context, geometry_.grid(), {patch->bounds, patch->where}, label_of(patches.size())));
    if (has_parts_) view = snapped(geometry_.grid(), view);
    view.places = patch->part_of ? within_grid : 0;
    for (const int side : patch->sides) view.places |= 1U << side;
  }
  for (int attempt = 0; attempt < 4; ++attempt) {
    cut_shapes_.overlay.clear();
    for (const std::size_t n : patch_order_) cut_shapes_.overlay.push_back(patches[n]);
    pieces_ = CutPieces(context, geometry_, cut_shapes_, tasks, plan_.location);
    for (CellTasks& cell : tasks_) {
      cell.is_active = std::ranges::any_of(pieces_.of_task(cell.cell), [&](const CutPiece& piece) {
        return piece.kind == CutPiece::body && is_solid(label_of_owner(piece.labels.owner));
      });
    }
    list_facets();
    if (std::ranges::none_of(plan_.patches, &Patch::is_shaped) ||
        !reorder_patches(context.comm(), *this, patch_order_))
      return;
  }
}

void Body::label_cells(Context& context, const Field<Label>& owners) {
  std::vector<std::pair<Index, Label>> labels;
  for (const Index c : cut_cells_) {
    if (!geometry_.box().contains(c)) continue;
    const auto rank_of = [&](const CutPiece& piece) {
      return std::tuple(piece.kind == CutPiece::body, is_solid(label_of_owner(piece.labels.owner)),
                        piece.size);
    };
    const Label main = label_of_owner(std::ranges::max_element(pieces_of(c), {}, rank_of)->labels.owner);
    labels.emplace_back(c, is_solid(main) ? main | cut_bit : main);
  }
  scatter(context, labels, labels_.out());
  fill_halo(context, geometry_.partition(), labels_.out(), {.corners = true});
  background_place_ = locate(context, geometry_, {geometry_.box(), owners.in(), no_label});
}

void Body::measure_owners(Context& context, const Field<Label>& owners) {
  const Grid& grid = geometry_.grid();
  Count first_in_background = grid.cells();
  for (const Index c : cut_cells_) {
    if (!geometry_.box().contains(c)) continue;
    for (const CutPiece& piece : pieces_of(c)) {
      const auto [owner, beyond] = std::pair(piece.labels.owner, piece.labels.beyond);
      if (piece.kind == CutPiece::body) volumes_[owner] += piece.size;
      if (piece.kind == CutPiece::body && owner == no_label)
        first_in_background = std::min(first_in_background, grid.box().number(c));
      if (piece.kind != CutPiece::surface || label_of_owner(owner) == label_of_owner(beyond)) continue;
      for (const Label each : {owner, beyond}) surfaces_[each] += piece.size;
    }
  }
  context.comm().allreduce_sum(volumes_);
  context.comm().allreduce_sum(surfaces_);
  first_in_background = std::ranges::min(context.comm().all(first_in_background));
  if (!background_place_ && first_in_background < grid.cells())
    background_place_ =
        grid.describe(geometry_.on_host().centre(grid.box().cell_of_grid(first_in_background)));

  volumes_[no_label] += measure(context, geometry_, {grid.box(), owners.in(), no_label});
  for (const ShapeView& shape : shapes_) {
    if (label_of_owner(shape.label) != no_label)
      volumes_[shape.label] +=
          measure(context, geometry_, {cells_meeting(grid, shape.reach), owners.in(), shape.label});
  }
}

Label Body::label_at(const Point& at) const {
  for (std::size_t n = plan_.regions.size(); n-- > 0;) {
    if (plan_.labels[n] != no_label && plan_.regions[n]->holds(at)) return plan_.labels[n];
  }
  return plan_.background;
}

double Body::solid_volume() const {
  if (!has_voids_) return geometry_.grid().volume();
  double sum = 0;
  for (std::size_t owner = 0; owner < volumes_.size(); ++owner)
    sum += is_solid(label_of_owner(owner)) ? volumes_[owner] : 0;
  return sum;
}

}  // namespace heptad

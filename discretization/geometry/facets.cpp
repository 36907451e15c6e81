// Reads a body's surface and open faces from the pieces of its cut cells, and from the labels of the others.
#include <ranges>

#include "discretization/geometry/body.hpp"
#include "solvers/runtime/domain.hpp"

namespace heptad {

// Across a periodic end, a neighbour is stored as a ghost.
Label Body::owner_at(Index c) const {
  const Box& own = geometry_.box();
  for (int axis = 0; axis < 3; ++axis) {
    if (!geometry_.grid().axes[axis].periodic) continue;
    const int cells = geometry_.grid().axes[axis].cells();
    if (c[axis] < own.lo[axis] - 1) c = c + cells * unit(axis);
    if (c[axis] > own.hi[axis]) c = c - cells * unit(axis);
  }
  return labels_.layout().view(owners_.data())[c];
}

bool Body::has_side(int side) const {
  const Axis& axis = geometry_.grid().axes[axis_of(side)];
  return !axis.periodic && (axis.given || has_patch_[side]);
}

std::optional<Index> Body::neighbour(Index c, int side) const {
  const int a = axis_of(side);
  const Axis& axis = geometry_.grid().axes[a];
  const int next = c[a] + direction_of(side);
  if (next >= 0 && next < axis.cells()) return c.with(a, next);
  if (!axis.periodic || axis.cells() == 1) return std::nullopt;
  return c.with(a, next < 0 ? axis.cells() - 1 : 0);
}

// Returns the number of cut cells if this is none of them.
std::size_t Body::position_of(Index cut_cell) const {
  const Count row = cut_cell.j + Count{geometry_.grid().axes[1].cells()} * cut_cell.k;
  const auto last = cut_cells_.begin() + row_starts_[row + 1];
  const auto found =
      std::ranges::lower_bound(cut_cells_.begin() + row_starts_[row], last, cut_cell.i, {}, &Index::i);
  return found != last && found->i == cut_cell.i ? found - cut_cells_.begin() : cut_cells_.size();
}

bool Body::is_active(Index c) const {
  if (!has_voids_) return true;
  return is_cut(c) ? tasks_[position_of(c)].is_active : is_solid(label_of_owner(owner_at(c)));
}

double Body::solid_share(Index c) const {
  if (!is_cut(c)) return truth(is_active(c));
  double volume = 0;
  for (const CutPiece& piece : pieces_of(c))
    volume += piece.kind == CutPiece::body && is_solid(label_of_owner(piece.labels.owner)) ? piece.size : 0;
  return std::min(volume / geometry_.on_host().volume(c), 1.0);
}

std::span<const CutPiece> Body::line_of(Index cut_cell, int axis) const {
  return pieces_.of_task(tasks_[position_of(cut_cell)].first_line + axis);
}

// Calls use(piece, labels) for each piece of a face of which at least one cell is cut, as seen from `c`.
template <class Use>
void Body::visit_face(Index c, int side, Use use) const {
  if (const int own = is_cut(c) ? tasks_[position_of(c)].faces[side] : -1; own >= 0) {
    for (const CutPiece& piece : pieces_.of_task(own)) use(piece, piece.labels);
    return;
  }
  for (const CutPiece& piece : pieces_.of_task(tasks_[position_of(*neighbour(c, side))].faces[side ^ 1]))
    use(piece,
        PieceLabels{piece.labels.beyond, piece.labels.owner, piece.labels.overlay, piece.labels.underneath});
}

std::vector<Opening> Body::openings(Index c, int side) const {
  const std::optional<Index> beyond = neighbour(c, side);
  if (!beyond || !is_active(c) || !is_active(*beyond)) return {};
  if (!is_cut(c) && !is_cut(*beyond))
    return {{owner_at(c), owner_at(*beyond), geometry_.on_host().face_area(c, side)}};
  std::vector<Opening> openings;
  visit_face(c, side, [&](const CutPiece& piece, const PieceLabels& labels) {
    if (is_solid(label_of_owner(labels.owner)) && is_solid(label_of_owner(labels.beyond)))
      openings.push_back({labels.owner, labels.beyond, piece.size});
  });
  return openings;
}

int Body::boundary_on_void(const PieceLabels& labels, Label void_owner) const {
  const int boundary = boundary_of(label_of_owner(void_owner));
  for (const Label patch : {labels.overlay, labels.underneath}) {
    if (patch != no_label && plan_.patches[patch - 1]->part_of == boundary) return patch - 1;
  }
  return boundary;
}

int Body::patch_on(Label patch, Label owner) const {
  const bool holds = patch != no_label && (!plan_.patches[patch - 1]->is_on_background ||
                                           label_of_owner(without_cut_bit(owner)) == plan_.background);
  return holds ? patch - 1 : static_cast<int>(plan_.patches.size());
}

void Body::add_facets_on(Index c, int side, std::vector<Facet>& facets) const {
  const int axis = axis_of(side);
  const std::optional<Index> beyond = neighbour(c, side);
  if (beyond ? !has_voids_ : !has_side(side)) return;
  const Metric x = geometry_.on_host();
  const int unnamed = static_cast<int>(plan_.patches.size());
  const auto add = [&](const Facet& facet) {
    if (facet.area > 0 && (facet.boundary != unnamed || geometry_.grid().axes[axis].given))
      facets.push_back(facet);
  };
  if (is_cut(c) || (beyond && is_cut(*beyond))) {
    visit_face(c, side, [&](const CutPiece& piece, const PieceLabels& labels) {
      if (!is_solid(label_of_owner(labels.owner)) || (beyond && is_solid(label_of_owner(labels.beyond))))
        return;
      const int on_side = patch_on(labels.overlay, labels.owner);
      Point centroid = piece.centroid;
      centroid[axis] = x.face_centre(c, side)[axis];
      add({c, side, beyond ? boundary_on_void(labels, labels.beyond) : on_side, piece.size, centroid,
           normal_of(side), &piece, true, labels.owner});
    });
  } else if (!beyond || !is_active(*beyond)) {
    add({c, side, boundary_on(c, side), x.face_area(c, side), x.face_centre(c, side), normal_of(side)});
  }
}

void Body::facets_of(Index c, std::vector<Facet>& facets, int skipped_side) const {
  facets.clear();
  if (!is_active(c)) return;
  const auto is_solid_owner = [&](Label owner) { return is_solid(label_of_owner(owner)); };
  for (int side = 0; side < side_count; ++side) {
    if (side != skipped_side) add_facets_on(c, side, facets);
  }
  if (!is_cut(c)) return;
  for (const CutPiece& piece : pieces_of(c)) {
    const auto [owner, beyond] = std::pair(piece.labels.owner, piece.labels.beyond);
    if (piece.kind != CutPiece::surface || is_solid_owner(owner) == is_solid_owner(beyond)) continue;
    const bool points_out = is_solid_owner(owner);
    facets.push_back({c, points_out ? piece.side : piece.side ^ 1,
                      boundary_on_void(piece.labels, points_out ? beyond : owner), piece.size, piece.centroid,
                      (points_out ? 1.0 : -1.0) * piece.normal, &piece, false, points_out ? owner : beyond});
  }
}

// A whole cell has facets only on a side, or beside another owner. Without voids, rows are searched at their
// ends.
void Body::list_facets() {
  const Box own = geometry_.box();
  const Box whole = geometry_.grid().box();
  const View<const Label> owners = labels_.layout().view<const Label>(owners_.data());
  const auto is_at_an_end = [&](Index c, int axis) {
    return (c[axis] == 0 && has_side(2 * axis)) || (c[axis] == whole.hi[axis] - 1 && has_side(2 * axis + 1));
  };
  const auto is_uniform_around = [&](Index c) {
    const Label owner = owners[c];
    bool is_uniform = (owner & cut_bit) == 0;
    for (int axis = 0; axis < 3; ++axis)
      is_uniform &= owners[c - unit(axis)] == owner && owners[c + unit(axis)] == owner;
    return is_uniform;
  };
  facets_.assign(count_row_blocks(own), {});
  visit_rows_in_blocks(own, [&](Index first, int block) {
    std::vector<Facet> facets;
    const bool is_on_side = is_at_an_end(first, 1) || is_at_an_end(first, 2);
    const int stride = is_on_side || has_voids_ ? 1 : std::max(own.extent(0) - 1, 1);
    for (Index c = first; c.i < own.hi.i; c.i += stride) {
      if (has_voids_ && !is_on_side && c.i > 0 && c.i < whole.hi.i - 1 && is_uniform_around(c)) continue;
      facets_of(c, facets);
      facets_[block].insert(facets_[block].end(), facets.begin(), facets.end());
    }
  });
}

void Body::visit_facets(const FacetVisitor& use, std::optional<std::size_t> block) const {
  for (std::span<const Facet> rest : block ? std::span(facets_).subspan(*block, 1) : std::span(facets_)) {
    while (!rest.empty()) {
      const auto next =
          std::ranges::find_if(rest, [&](const Facet& facet) { return facet.cell != rest.front().cell; });
      use({rest.begin(), next});
      rest = {next, rest.end()};
    }
  }
}

int Body::boundary_on(Index whole_cell, int side) const {
  const Grid& grid = geometry_.grid();
  const int unnamed = static_cast<int>(plan_.patches.size());
  if (const std::optional<Index> beyond = neighbour(whole_cell, side))
    return is_active(*beyond) ? unnamed : boundary_of(label_of_owner(owner_at(*beyond)));
  if (!has_patch_[side]) return unnamed;
  if (const Box layer = geometry_.clip(grid.cells_on(side)); layer.contains(whole_cell)) {
    const Label patch = side_patches_[side][layer.number(whole_cell)];
    return patch_on(patch, owners_.empty() ? no_label : owner_at(whole_cell));
  }
  const auto latest_first = patch_order_ | std::views::reverse;
  const auto found = std::ranges::find_if(latest_first, [&](std::size_t n) {
    const Patch& patch = *plan_.patches[n];
    return std::ranges::count(patch.sides, side) > 0 && !patch.is_shaped() &&
           patch_cells(grid, patch.bounds, side).contains(whole_cell);
  });
  return patch_on(found == latest_first.end() ? no_label : label_of(*found),
                  owners_.empty() ? no_label : owner_at(whole_cell));
}

void Body::measure_boundaries(const Communicator& comm) {
  visit_facets([&](std::span<const Facet> facets) {
    for (const Facet& facet : facets) {
      areas_[facet.boundary] += facet.area;
      const bool is_on_side =
          (facet.piece == nullptr || facet.is_on_face) && !neighbour(facet.cell, facet.side);
      if (is_on_side && facet.boundary == std::ssize(plan_.patches)) unnamed_areas_[facet.side] += facet.area;
    }
  });
  comm.allreduce_sum(areas_);
  comm.allreduce_sum(unnamed_areas_);
}

Bounds Body::bounds_of(const Facet& facet) const {
  const Metric x = geometry_.on_host();
  const Bounds face = x.face_bounds(facet.cell, facet.side);
  if (facet.piece == nullptr) return face;
  Bounds box = facet.piece->bounds(x.bounds(facet.cell));
  if (facet.is_on_face) box[axis_of(facet.side)] = face[axis_of(facet.side)];
  return box;
}

// A face's piece may have been cut as seen from the neighbour.
LoadedPiece Body::loaded_piece(const Facet& facet) const {
  const Metric x = geometry_.on_host();
  LoadedPiece piece{{facet.cell, CutTask::cell},
                    facet.piece->kind,
                    facet.piece->labels,
                    label_of(facet.boundary),
                    facet.area,
                    facet.centroid,
                    x.face_bounds(facet.cell, facet.side)};
  if (facet.is_on_face) {
    piece.task = {facet.cell, CutTask::face, static_cast<std::uint8_t>(facet.side)};
    if (piece.labels.owner != facet.owner) std::swap(piece.labels.owner, piece.labels.beyond);
    piece.box = bounds_of(facet);
    return piece;
  }
  piece = merged(x, piece, pieces_of(facet.cell));
  piece.centroid = facet.centroid;
  return piece;
}

// Seen from outside the solid, the points run anticlockwise.
std::vector<Point> Body::outline_of(const Facet& facet) const {
  const Bounds cell = geometry_.on_host().bounds(facet.cell);
  const int axis = axis_of(facet.side);
  const unsigned u = 1U << (axis + 1) % 3;
  const unsigned v = 1U << (axis + 2) % 3;
  std::vector<Point> points;
  if (facet.piece == nullptr) {
    for (const AxisSet corner : {0U, u, u | v, v})
      points.push_back(corner_of(geometry_.on_host().face_bounds(facet.cell, facet.side), corner));
  } else {
    for (const auto& steps : facet.piece->outline) {
      Point& point = points.emplace_back();
      for (int a = 0; a < 3; ++a)
        point[a] = cell[a].from + cell[a].length() * steps[a] / CutPiece::outline_steps;
      if (facet.is_on_face) point[axis] = facet.centroid[axis];
    }
    points.erase(std::ranges::unique(points).begin(), points.end());
    if (points.size() > 1 && points.front() == points.back()) points.pop_back();
  }
  if (is_lower(facet.side)) std::ranges::reverse(points);
  return points;
}

}  // namespace heptad

#include "discretization/geometry/resolution.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace heptad {
namespace {

// Where curved surfaces touch, a few cells hold a thin gap on any grid. So a fault must affect this share.
constexpr double tolerated_share = 0.1;

// Cutting finds every slanted sheet that is thicker than this share of a cell.
constexpr double thinnest_sheet = 1.0 / 12;

// How much of something is at fault, with the place of the first fault on this rank.
struct Faults {
  explicit Faults(std::size_t count) : sizes(count), widths(count), places(count) {}

  void add(std::size_t n, double size, double width, const Point& place) {
    sizes[n] += size;
    widths[n] += size * width;
    if (!places[n]) places[n] = place;
  }

  void sum(const Communicator& comm) {
    comm.allreduce_sum(sizes);
    comm.allreduce_sum(widths);
  }

  std::vector<double> sizes;
  std::vector<double> widths;  // weighted by size
  std::vector<std::optional<Point>> places;
};

const SourceLocation& location_of(const Body& body, std::size_t owner) {
  return owner == no_label ? body.plan().location : body.plan().regions[owner - 1]->location;
}

const char* void_name(const Body& body) { return body.plan().is_fluid ? "body" : "void"; }

// A cell has one unknown, so it would join two solids that face each other within it. A gap that closes
// nearby may be a point of contact, but a slot is refused however small.
void require_open_gaps(const Communicator& comm, const Body& body) {
  constexpr double cells_of_a_slot = 20;
  const Metric x = body.geometry().on_host();
  const Grid& grid = body.geometry().grid();
  const Patches& patches = body.plan().patches;
  const auto refuse = [&](std::size_t boundary, const Point& place, double width) {
    refuse_feature(
        grid, boundary < patches.size() ? patches[boundary]->location : body.plan().location,
        fmt::format("the {} at {} is about {:.2g} wide, so cells would join the {} across it",
                    void_name(body), grid.describe(place), width, body.plan().is_fluid ? "fluid" : "solid"),
        0.7 * width);
  };
  Faults bridged(patches.size() + 1);
  body.visit_facets([&](std::span<const Facet> facets) {
    const Index c = facets.front().cell;
    for (const Facet& near : facets) {
      for (const Facet& far : facets) {
        if (dot(near.normal, far.normal) > -0.7) continue;
        Point way = far.centroid - near.centroid;
        way[1] *= x.scale(near.centroid[0], 1);
        const double width = 0.5 * dot(way, near.normal - far.normal);
        const double area = std::min(near.area, far.area);
        if (!(width > 0)) continue;
        bridged.add(near.boundary, area, width, near.centroid);
        const double closing =
            length_of(near.normal + far.normal) * cells_of_a_slot * x.width(c, axis_of(near.side));
        if (width > closing && area > 0.05 * x.face_area(c, near.side))
          refuse(near.boundary, near.centroid, width);
      }
    }
  });
  bridged.sum(comm);
  for (std::size_t n = 0; n <= patches.size(); ++n) {
    if (bridged.places[n] && bridged.sizes[n] > tolerated_share * body.area_of(n))
      refuse(n, *bridged.places[n], bridged.widths[n] / bridged.sizes[n]);
  }
}

// Around a thin pipe or wire the field is logarithmic, which cells cannot follow even if none holds all of
// it.
void require_wide_voids(const Communicator& comm, const Body& body) {
  constexpr double least_radius = 0.5;  // in cells
  const Metric x = body.geometry().on_host();
  Faults curved(body.shapes().size() + 1);
  for (const Index c : body.cut_cells()) {
    if (!body.geometry().box().contains(c)) continue;
    for (const CutPiece& piece : body.pieces_of(c)) {
      const bool is_owner_solid = is_solid(body.label_of_owner(piece.labels.owner));
      if (piece.kind != CutPiece::surface ||
          is_owner_solid == is_solid(body.label_of_owner(piece.labels.beyond)))
        continue;
      const auto [from, to] = piece.extent[axis_of(piece.side)];
      if (to > from)
        curved.add(is_owner_solid ? piece.labels.beyond : piece.labels.owner, piece.size,
                   x.width(c, axis_of(piece.side)), piece.centroid);
    }
  }
  curved.sum(comm);
  for (std::size_t owner = 1; owner < curved.sizes.size(); ++owner) {
    const double radius = 2 * body.volume_of(owner) / curved.sizes[owner];
    if (!curved.places[owner] || radius >= least_radius * curved.widths[owner] / curved.sizes[owner])
      continue;
    const Grid& grid = body.geometry().grid();
    refuse_feature(grid, location_of(body, owner),
                   fmt::format("the {} at {} has a radius or width of only about {:.2g}", void_name(body),
                               grid.describe(*curved.places[owner]), radius),
                   radius);
  }
}

// Lines find a sheet however thin it is, so they search the cells that are largely unresolved.
void require_thick_sheets(Context& context, const Body& body) {
  const Geometry& geometry = body.geometry();
  const Metric x = geometry.on_host();
  const double thinnest = geometry.grid().dimensions() == 3 ? thinnest_sheet : thinnest_sheet / 16;
  const double of_a_sheet = geometry.grid().dimensions() == 3 ? 0.5 / 16 : 0.5 / 256;
  std::vector<CutTask> lines;
  std::vector<double> cells(body.shapes().size() + 1);  // the cut cells of each owner
  for (const Index c : body.cut_cells()) {
    if (!geometry.box().contains(c)) continue;
    double unresolved = 0;
    for (const CutPiece& piece : body.pieces_of(c)) {
      if (piece.kind == CutPiece::body) ++cells[piece.labels.owner];
      if (piece.kind == CutPiece::unresolved) unresolved = std::max(unresolved, piece.size / x.volume(c));
    }
    for (std::uint8_t side = 1; side < side_count && unresolved > of_a_sheet; side += 2)
      lines.push_back({c, CutTask::line, side});
  }
  const CutPieces found(context, geometry, {body.cut_shapes().regions, {}}, lines, body.plan().location);

  Faults thin(cells.size());
  for (std::size_t n = 0; n < lines.size(); ++n) {
    const std::span<const CutPiece> line = found.of_task(n);
    const int axis = axis_of(lines[n].side);
    const double cell = x.span(lines[n].index, axis).length();
    for (std::size_t m = 1; m + 1 < line.size(); ++m) {
      const auto label = [&](std::size_t at) { return body.label_of_owner(line[at].labels.owner); };
      if (line[m].size < thinnest * cell && line[m].size > 1e-7 * cell && label(m) != label(m - 1) &&
          label(m) != label(m + 1))
        thin.add(line[m].labels.owner, 1, line[m].size * x.scale(line[m].centroid[0], axis),
                 line[m].centroid);
    }
  }
  thin.sum(context.comm());
  context.comm().allreduce_sum(cells);
  for (std::size_t owner = 0; owner < cells.size(); ++owner) {
    if (!thin.places[owner] || thin.sizes[owner] <= 3 + 0.2 * tolerated_share * cells[owner]) continue;
    const double width = thin.widths[owner] / thin.sizes[owner];
    refuse_feature(geometry.grid(), location_of(body, owner),
                   fmt::format("the sheet at {} is about {:.2g} thick, and does not lie along an axis",
                               geometry.grid().describe(*thin.places[owner]), width),
                   (is_solid(body.label_of_owner(owner)) ? 4 : 0.5) * width);
  }
}

// The area of the surface by its boundary, and by the patch that lies underneath that, plus one.
std::map<std::pair<int, int>, double> overlaps_of(const Communicator& comm, const Body& body) {
  struct Overlap {
    std::pair<int, int> patches;
    double area;
  };
  const Patches& patches = body.plan().patches;
  std::map<std::pair<int, int>, double> areas;
  body.visit_facets([&](std::span<const Facet> facets) {
    for (const Facet& facet : facets) {
      if (facet.boundary == std::ssize(patches)) continue;
      const Label under = facet.piece != nullptr && facet.piece->labels.overlay == facet.boundary + 1
                              ? facet.piece->labels.underneath
                              : no_label;
      const bool competes =
          under != no_label && patches[under - 1]->part_of == patches[facet.boundary]->part_of;
      areas[{facet.boundary, competes ? under : no_label}] += facet.area;
    }
  });
  std::vector<Overlap> own;
  own.reserve(areas.size());
  for (const auto& [pair, area] : std::exchange(areas, {})) own.push_back({pair, area});
  for (const auto& [pair, area] : comm.allgatherv(own)) areas[pair] += area;
  return areas;
}

void require_nested_patches(const Communicator& comm, const Body& body) {
  const Patches& patches = body.plan().patches;
  for (const auto& [pair, area] : overlaps_of(comm, body)) {
    if (pair.second == no_label) continue;
    const Patch& upper = *patches[pair.first];
    const Patch& lower = *patches[pair.second - 1];
    const double share = area / body.area_of(pair.first);
    if ((!upper.is_shaped() && !lower.is_shaped()) || share < 0.01 || share > 0.99) continue;
    upper.location.refuse(fmt::format(
        "overlaps part of {} ({}); change their shapes, so that they lie apart or one lies within the other",
        lower.location.key, lower.location.place));
  }
}

}  // namespace

void refuse_feature(const Grid& grid, const SourceLocation& location, const std::string& feature,
                    double widest_cell) {
  std::vector<double> counts;
  for (int a = 0; a < 3; ++a) {
    const double length =
        grid.axes[a].length() * (grid.is_cylindrical && a == 1 ? grid.axes[0].faces.back() : 1);
    if (grid.axes[a].cells() > 1) counts.push_back(std::ceil(length / widest_cell));
  }
  location.refuse(
      fmt::format("{}; it needs cells no wider than {:.2g} there, which on a uniform grid is {:.0f} cells",
                  feature, widest_cell, fmt::join(counts, " x ")));
}

double largest_width(const Geometry& geometry, Index c) {
  double largest = 0;
  for (int a = 0; a < 3; ++a) {
    if (geometry.grid().axes[a].cells() > 1 || geometry.grid().cells() == 1)
      largest = std::max(largest, geometry.on_host().width(c, a));
  }
  return largest;
}

void UnresolvedVolumes::add(Index c, std::span<const CutPiece> pieces) {
  for (const CutPiece& piece : pieces) {
    if (piece.kind != CutPiece::unresolved) continue;
    volumes_[piece.labels.owner] += piece.size;
    if (!places_[piece.labels.owner]) places_[piece.labels.owner] = c;
  }
}

void UnresolvedVolumes::require_small(const Communicator& comm,
                                      const std::function<double(Label)>& volume_of) {
  comm.allreduce_sum(volumes_);
  const Geometry& geometry = body_.geometry();
  for (std::size_t owner = 1; owner < volumes_.size(); ++owner) {
    const double share = volume_of(owner) / volumes_[owner];
    if (!places_[owner] || share >= 1) continue;
    refuse_feature(geometry.grid(), location_of(body_, owner),
                   fmt::format("what later regions leave of the region at {} is too fine to be measured",
                               geometry.grid().describe(geometry.on_host().centre(*places_[owner]))),
                   std::clamp(share, 0.05, 0.5) * largest_width(geometry, *places_[owner]));
  }
}

void require_resolution(Context& context, const Body& body) {
  require_thick_sheets(context, body);
  UnresolvedVolumes unresolved(body);
  for (const Index c : body.cut_cells()) {
    if (body.geometry().box().contains(c)) unresolved.add(c, body.pieces_of(c));
  }
  unresolved.require_small(context.comm(), [&](Label owner) { return body.volume_of(owner); });
  require_open_gaps(context.comm(), body);
  require_wide_voids(context.comm(), body);
  if (std::ranges::any_of(body.plan().patches, &Patch::is_shaped))
    require_nested_patches(context.comm(), body);
}

bool reorder_patches(const Communicator& comm, const Body& body, std::vector<std::size_t>& order) {
  const auto overlaps = overlaps_of(comm, body);
  std::vector<double> areas(order.size());
  for (const auto& [pair, area] : overlaps) {
    areas[pair.first] += area;
    if (pair.second != no_label) areas[pair.second - 1] += area;
  }
  const auto is_upside_down = [&](const auto& overlap) {
    const auto [upper, under] = overlap.first;
    return under != no_label && areas[upper] > (1 + 1e-6) * areas[under - 1];
  };
  if (std::ranges::none_of(overlaps, is_upside_down)) return false;
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t n) { return areas[n]; });
  return true;
}

}  // namespace heptad

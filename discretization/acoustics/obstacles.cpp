#include "discretization/acoustics/obstacles.hpp"

#include <map>

#include "discretization/geometry/body.hpp"
#include "discretization/geometry/resolution.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::acoustics {
namespace {

enum class Matter : std::uint8_t { fluid, rigid, free };

HEPTAD_KERNEL void share_of_whole(Index c, View<const Label> owners, const Matter* matters, Out shares) {
  shares[c] = truth(matters[without_cut_bit(owners[c])] == Matter::fluid);
}

HEPTAD_KERNEL void aperture_of_whole(Index c, int axis, View<const Label> owners, const Matter* matters,
                                     Out apertures) {
  const Matter below = matters[without_cut_bit(owners[c - unit(axis)])];
  const Matter above = matters[without_cut_bit(owners[c])];
  if (below == Matter::rigid || above == Matter::rigid) return;
  apertures[c] = below == above ? truth(above == Matter::fluid) : 2;
}

// What lies on the line from a cell's centre to one of its faces.
struct HalfLine {
  double length;
  double to_free;    // the distance to the first free point; infinite if there is none
  double from_free;  // the same, from the face
  bool meets_rigid;
};

struct WallCell {
  Matter centre = Matter::fluid;  // or what the cell acts as
  double share = 1;
  bool holds_a_plate = false;  // whether a rigid wall divides its fluid
  std::array<HalfLine, side_count> lines{};
};

class WallFinder {
 public:
  WallFinder(Context& context, const Geometry& geometry, const Problem& problem, const Layering& owners);

  const std::vector<Matter>& matters() const { return matters_; }
  std::vector<std::pair<Index, double>> shares() const;
  std::vector<std::pair<Index, double>> apertures(int axis) const;

 private:
  Label label_at(Index c) const { return layout_.view(labels_.data())[c]; }
  bool is_cut(Index c) const { return (label_at(c) & cut_bit) != 0; }
  std::optional<Index> below(Index c, int axis) const;
  Index in_grid(Index c) const;
  void list_tasks(Index c);
  WallCell whole_cell(Index c) const;
  WallCell cell_at(Index c) const;
  void read_line(Index c, int axis, std::span<const CutPiece> pieces, WallCell& cell) const;
  double aperture(Index c, int axis, std::span<const CutPiece> of_face) const;

  const Geometry& geometry_;
  const Problem& problem_;
  Layout layout_;
  std::vector<Label> labels_;
  std::vector<Matter> matters_{Matter::fluid};  // by label
  std::vector<CutTask> tasks_;
  std::map<Count, std::size_t> first_tasks_;  // of each cut cell: the cell, and then its three lines
  CutPieces pieces_;
};

WallFinder::WallFinder(Context& context, const Geometry& geometry, const Problem& problem,
                       const Layering& owners)
    : geometry_(geometry), problem_(problem), layout_(owners.labels.layout()) {
  for (const Region& region : problem.regions) {
    const Matter of_wall = region.wall == SideKind::free ? Matter::free : Matter::rigid;
    matters_.push_back(region.wall ? of_wall : Matter::fluid);
  }
  if (!owners.is_cut) return;
  labels_ = owners.labels.storage_to_host();
  visit_cells(geometry.box(), [&](Index c) {
    list_tasks(c);
    for (int axis = 0; axis < 3; ++axis) {
      const std::optional<Index> other = below(c, axis);
      if (!other || (!is_cut(c) && !is_cut(*other))) continue;
      list_tasks(*other);
      tasks_.push_back({c, CutTask::face, static_cast<std::uint8_t>(2 * axis)});
    }
  });
  if (!tasks_.empty())
    pieces_ = CutPieces(context, geometry, {owners.shapes, {}}, tasks_, problem.grid_location);
}

std::optional<Index> WallFinder::below(Index c, int axis) const {
  if (c[axis] == 0 && !geometry_.partition().wraps(axis)) return std::nullopt;
  return c - unit(axis);
}

// Takes a ghost beyond a periodic end to its cell.
Index WallFinder::in_grid(Index c) const {
  for (int a = 0; a < 3; ++a) c = c[a] < 0 ? c.with(a, geometry_.grid().axes[a].cells() - 1) : c;
  return c;
}

void WallFinder::list_tasks(Index c) {
  if (!is_cut(c) ||
      !first_tasks_.try_emplace(geometry_.grid().box().number(in_grid(c)), tasks_.size()).second)
    return;
  tasks_.push_back({in_grid(c), CutTask::cell});
  for (int axis = 0; axis < 3; ++axis)
    tasks_.push_back({in_grid(c), CutTask::line, static_cast<std::uint8_t>(2 * axis + 1)});
}

WallCell WallFinder::whole_cell(Index c) const {
  const Matter matter = is_cut(c) ? Matter::fluid : matters_[label_at(c)];
  WallCell cell{matter, truth(matter == Matter::fluid)};
  const double to_free = matter == Matter::free ? 0 : std::numeric_limits<double>::infinity();
  for (int side = 0; side < side_count; ++side)
    cell.lines[side] = {0.5 * geometry_.on_host().width(in_grid(c), axis_of(side)), to_free, to_free, false};
  return cell;
}

void WallFinder::read_line(Index c, int axis, std::span<const CutPiece> pieces, WallCell& cell) const {
  const double centre = geometry_.grid().axes[axis].centre(c[axis]);
  for (const CutPiece& piece : pieces) {
    const Matter matter = matters_[piece.labels.owner];
    if (piece.kind != CutPiece::body || matter == Matter::fluid) continue;
    if (std::fabs(piece.centroid[axis] - centre) <= 0.5 * piece.size) cell.centre = matter;
    for (const int side : {2 * axis, 2 * axis + 1}) {
      HalfLine& line = cell.lines[side];
      const double middle = direction_of(side) * (piece.centroid[axis] - centre);
      if (middle + 0.5 * piece.size <= 0) continue;
      line.meets_rigid = line.meets_rigid || matter == Matter::rigid;
      if (matter != Matter::free) continue;
      line.to_free = std::min(line.to_free, std::max(middle - 0.5 * piece.size, 0.0));
      line.from_free = std::min(line.from_free, std::max(line.length - middle - 0.5 * piece.size, 0.0));
    }
  }
}

// One value cannot stand for the fluid on both sides of a plate. So such a cell belongs to the side of its
// centre, or to the obstacle.
WallCell WallFinder::cell_at(Index c) const {
  WallCell cell = whole_cell(c);
  if (!is_cut(c)) return cell;
  c = in_grid(c);
  const std::size_t first = first_tasks_.at(geometry_.grid().box().number(c));
  for (int axis = 0; axis < 3; ++axis) read_line(c, axis, pieces_.of_task(first + 1 + axis), cell);

  std::vector<std::pair<Point, Point>> walls;  // each centroid, with the normal out of the fluid
  for (const CutPiece& piece : pieces_.of_task(first)) {
    const Matter near = matters_[piece.labels.owner];
    const Matter far = matters_[piece.labels.beyond];
    if (piece.kind == CutPiece::body && near == Matter::rigid)
      cell.share -= piece.size / geometry_.on_host().volume(c);
    if (piece.kind != CutPiece::surface || (near == Matter::fluid) == (far == Matter::fluid)) continue;
    const Point normal = (near == Matter::fluid ? 1.0 : -1.0) * piece.normal;
    const auto faces_away = [&](const std::pair<Point, Point>& wall) {
      return dot(wall.second, normal) < -0.5 && dot(wall.first - piece.centroid, normal) > 0;
    };
    if (std::ranges::any_of(walls, faces_away)) {
      cell.holds_a_plate = true;
      if (near == Matter::free || far == Matter::free) cell.centre = Matter::free;
    }
    walls.emplace_back(piece.centroid, normal);
  }
  if (cell.centre == Matter::rigid && !cell.holds_a_plate) cell.centre = Matter::fluid;
  if (cell.share < 1e-6) cell.centre = Matter::rigid;
  if (cell.centre != Matter::fluid) cell.share = 0;
  return cell;
}

double WallFinder::aperture(Index c, int axis, std::span<const CutPiece> of_face) const {
  const std::array cells{cell_at(c - unit(axis)), cell_at(c)};
  const std::array lines{cells[0].lines[2 * axis + 1], cells[1].lines[2 * axis]};
  double open = 0;
  double free = 0;
  for (const CutPiece& piece : of_face) {
    const std::array sides{matters_[piece.labels.owner], matters_[piece.labels.beyond]};
    const double share = piece.kind == CutPiece::body ? piece.size / geometry_.on_host().area(c, axis) : 0;
    open += std::ranges::count(sides, Matter::rigid) == 0 ? share : 0;
    free += std::ranges::count(sides, Matter::free) > 0 ? share : 0;
  }
  const auto count = [&](Matter matter) { return std::ranges::count(cells, matter, &WallCell::centre); };
  const bool is_beside_a_plate = cells[0].holds_a_plate || cells[1].holds_a_plate;
  if (count(Matter::rigid) > 0 || count(Matter::fluid) == 0) return 0;
  if (is_beside_a_plate && (lines[0].meets_rigid || lines[1].meets_rigid)) return 0;
  if (open > 1 - 1e-9) open = 1;
  if (count(Matter::fluid) == 2) {
    if (free < 0.9) return open;
    refuse_feature(geometry_.grid(), problem_.grid_location,
                   "a free obstacle at " +
                       geometry_.grid().describe(geometry_.on_host().face_centre(c, 2 * axis)) +
                       " lies between the centres of two cells",
                   lines[0].length + lines[1].length - lines[0].to_free - lines[1].to_free);
  }
  const int wet = cells[0].centre == Matter::fluid ? 0 : 1;
  const double distance = lines[0].length + lines[1].length;
  const double to_surface = std::min(lines[wet].to_free, lines[wet].length + lines[1 - wet].from_free);
  return open / std::clamp(to_surface / distance, 0.01, 1.0);
}

std::vector<std::pair<Index, double>> WallFinder::shares() const {
  std::vector<std::pair<Index, double>> values;
  for (const CutTask& task : tasks_) {
    if (task.kind == CutTask::cell && geometry_.box().contains(task.index))
      values.emplace_back(task.index, cell_at(task.index).share);
  }
  return values;
}

std::vector<std::pair<Index, double>> WallFinder::apertures(int axis) const {
  std::vector<std::pair<Index, double>> values;
  for (std::size_t n = 0; n < tasks_.size(); ++n) {
    if (tasks_[n].kind == CutTask::face && axis_of(tasks_[n].side) == axis)
      values.emplace_back(tasks_[n].index, aperture(tasks_[n].index, axis, pieces_.of_task(n)));
  }
  return values;
}

}  // namespace

Obstacles find_obstacles(Context& context, const PaddedDomain& domain, const Geometry& geometry,
                         const Layering& owners) {
  const WallFinder finder(context, geometry, domain.problem(), owners);
  const Buffer<Matter> matters(context, finder.matters());
  Obstacles found{{context, domain.layout()}, {}};
  const Out shares = domain.on_grid(found.shares.out());
  for_each<share_of_whole>(context, geometry.box(), owners.labels.in(), matters.data(), shares);
  scatter(context, finder.shares(), shares);
  for (const int axis : domain.axes()) {
    found.apertures[axis] = Field<>(context, domain.layout());
    const Out apertures = domain.on_grid(found.apertures[axis].out());
    for_each<aperture_of_whole>(context, geometry.box(), axis, owners.labels.in(), matters.data(), apertures);
    scatter(context, finder.apertures(axis), apertures);
  }
  context.synchronize();
  return found;
}

}  // namespace heptad::acoustics

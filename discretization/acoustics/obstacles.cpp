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
  double from_rigid = std::numeric_limits<double>::infinity();  // likewise, to the first rigid point

  bool meets_rigid() const { return std::isfinite(from_rigid); }
};

struct WallCell {
  Matter centre = Matter::fluid;  // or what the cell acts as
  double share = 1;
  bool holds_a_plate = false;  // whether a rigid wall divides its fluid
  std::array<HalfLine, side_count> lines{};
  std::array<double, side_count>
      cut_off{};  // the share of fluid between each face and a plate parallel to it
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
  bool exists(Index c) const;
  Index in_grid(Index c) const;
  void list_tasks(Index c);
  WallCell whole_cell(Index c) const;
  WallCell cell_at(Index c) const;
  void read_line(Index c, int axis, std::span<const CutPiece> pieces, WallCell& cell) const;
  double aperture(Index c, int axis, std::span<const CutPiece> of_face) const;
  double handed_to(Index c, int side) const;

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
  const Box& own = geometry.box();
  visit_cells(Box{own.lo - Index{1, 1, 1}, own.hi + Index{1, 1, 1}}, [&](Index c) {
    if (exists(c)) list_tasks(c);
    for (int axis = 0; axis < 3 && own.contains(c); ++axis) {
      if (exists(c - unit(axis)) && (is_cut(c) || is_cut(c - unit(axis))))
        tasks_.push_back({c, CutTask::face, static_cast<std::uint8_t>(2 * axis)});
    }
  });
  if (!tasks_.empty())
    pieces_ = CutPieces(context, geometry, {owners.shapes, {}}, tasks_, problem.grid_location);
}

bool WallFinder::exists(Index c) const {
  const Index within = in_grid(c);
  for (int axis = 0; axis < 3; ++axis) {
    if (c[axis] != within[axis] && !geometry_.partition().wraps(axis)) return false;
  }
  return true;
}

// Takes a ghost beyond a periodic end to its cell.
Index WallFinder::in_grid(Index c) const {
  for (int a = 0; a < 3; ++a) {
    const int cells = geometry_.grid().axes[a].cells();
    if (c[a] < 0 || c[a] >= cells) c = c.with(a, c[a] < 0 ? cells - 1 : 0);
  }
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
    cell.lines[side] = {0.5 * geometry_.on_host().width(in_grid(c), axis_of(side)), to_free, to_free};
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
      const double from_face = std::max(line.length - middle - 0.5 * piece.size, 0.0);
      if (matter == Matter::rigid) {
        line.from_rigid = std::min(line.from_rigid, from_face);
        continue;
      }
      line.to_free = std::min(line.to_free, std::max(middle - 0.5 * piece.size, 0.0));
      line.from_free = std::min(line.from_free, from_face);
    }
  }
}

// Takes from a cell the fluid that a rigid plate, with that normal, parts from its centre.
void cut_off_fluid(const Point& normal, WallCell& cell) {
  for (int side = 0; side < side_count; ++side) {
    const HalfLine& line = cell.lines[side];
    if (std::fabs(normal[axis_of(side)]) < 1 - 1e-6 || !line.meets_rigid() || std::isfinite(line.to_free))
      continue;
    cell.cut_off[side] = 0.5 * line.from_rigid / line.length;
    cell.share -= cell.cut_off[side];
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
  Point across_plate{};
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
      across_plate = normal;
      if (near == Matter::free || far == Matter::free) cell.centre = Matter::free;
    }
    walls.emplace_back(piece.centroid, normal);
  }
  if (cell.centre != Matter::free) cut_off_fluid(across_plate, cell);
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
  if (is_beside_a_plate && (lines[0].meets_rigid() || lines[1].meets_rigid())) return 0;
  if (open > 1 - 1e-9) open = 1;
  if (count(Matter::fluid) == 2) {
    for (int side = 0; side < side_count; ++side)
      open -= axis_of(side) != axis ? std::min(cells[0].cut_off[side], cells[1].cut_off[side]) : 0;
    if (free < 0.9) return std::max(open, 0.0);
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

// The fluid that a plate cuts off in the cell beyond that side, as a share of this cell. An absorbing layer
// continues the last cell, which therefore takes none.
double WallFinder::handed_to(Index c, int side) const {
  const Index beyond = c + outward(side);
  if (!exists(beyond) || !is_cut(beyond)) return 0;
  if (!exists(c - outward(side)) && problem_.sides[side ^ 1].kind == SideKind::absorbing) return 0;
  const double share = cell_at(beyond).cut_off[side ^ 1];
  if (share == 0) return 0;
  const WallCell own = cell_at(c);
  if (own.centre != Matter::fluid || own.holds_a_plate) return 0;
  return share * geometry_.on_host().volume(in_grid(beyond)) / geometry_.on_host().volume(in_grid(c));
}

std::vector<std::pair<Index, double>> WallFinder::shares() const {
  std::vector<std::pair<Index, double>> values;
  if (tasks_.empty()) return values;
  visit_cells(geometry_.box(), [&](Index c) {
    double handed = 0;
    for (int side = 0; side < side_count; ++side) handed += handed_to(c, side);
    if (is_cut(c) || handed > 0) values.emplace_back(c, cell_at(c).share + handed);
  });
  return values;
}

// The tasks of the faces are in the order of the cells.
std::vector<std::pair<Index, double>> WallFinder::apertures(int axis) const {
  std::vector<std::pair<Index, double>> values;
  if (tasks_.empty()) return values;
  std::size_t task = 0;
  visit_cells(geometry_.box(), [&](Index c) {
    const Index below = c - unit(axis);
    if (!exists(below)) return;
    double handed = 0;
    for (int side = 0; side < side_count; ++side) {
      const double to_cell = axis_of(side) != axis ? handed_to(c, side) : 0;
      handed += to_cell > 0 ? std::min(to_cell, handed_to(below, side)) : 0;
    }
    if (!is_cut(c) && !is_cut(below)) {
      if (handed > 0) values.emplace_back(c, 1 + handed);
      return;
    }
    while (tasks_[task].kind != CutTask::face || axis_of(tasks_[task].side) != axis) ++task;
    const double open = aperture(c, axis, pieces_.of_task(task++));
    values.emplace_back(c, open > 0 ? open + handed : 0);
  });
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

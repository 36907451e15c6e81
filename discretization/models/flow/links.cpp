// Finds the closed faces, links and ports of a body, on the host. Lines through each cut cell show where its
// solids lie: one through its centre along each axis, and four beside that just within its faces.
#include <fmt/format.h>

#include <bitset>

#include "discretization/models/flow/staggered_grid.hpp"

namespace heptad::flow {
namespace {

// A face whose centre lies within this share of a cell from a wall is closed.
constexpr double on_the_wall = 1e-5;

// A wall counts as lying at least this share of a cell from a free face.
constexpr double nearest_wall = 0.01;

using Sides = std::bitset<side_count>;

// A stretch of a line within a solid. Its ends count in widths of the cell, from the middle.
struct Blockage {
  float from;
  float to;
  int boundary;
};

struct Hit {
  double distance;  // in widths of the cell
  int boundary;
};

// The first blockage on the way from one place of a line to another, ends included.
std::optional<Hit> first_hit(std::span<const Blockage> line, double from, double to) {
  std::optional<Hit> hit;
  for (const Blockage& blockage : line) {
    if (blockage.to < std::min(from, to) - on_the_wall || blockage.from > std::max(from, to) + on_the_wall)
      continue;
    const double distance = std::max(to > from ? blockage.from - from : from - blockage.to, 0.0);
    if (!hit || distance < hit->distance) hit = {distance, blockage.boundary};
  }
  return hit;
}

class CellLines {
 public:
  CellLines(Context& context, const Body& body, const std::vector<Boundary>& boundaries)
      : body_(body), boundaries_(boundaries), starts_{0} {
    constexpr std::size_t cells_of_a_batch = 1 << 15;
    for (std::span rest(body.cut_cells()); !rest.empty();) {
      const std::span batch = rest.first(std::min(rest.size(), cells_of_a_batch));
      add(context, batch);
      rest = rest.subspan(batch.size());
    }
    for (std::size_t owner = 0; owner <= body.shapes().size(); ++owner)
      of_whole_cells_.push_back({-0.5, 0.5, boundary_of(body.label_of_owner(owner))});
  }

  // `beside` is a side that does not lie along the axis, or no_side for the centre.
  std::span<const Blockage> along(Index c, int axis, int beside) const {
    if (!body_.is_cut(c))
      return body_.is_active(c) ? std::span<const Blockage>()
                                : std::span(&of_whole_cells_[body_.owner_of_whole(c)], 1);
    // An axis has its lines beside the four sides that follow its own two, and then the central one.
    const int place = beside == no_side ? central_line : (beside - 2 * axis + 4) % side_count;
    const std::size_t line = lines_of_a_cell * body_.position_of(c) + (5 * axis + place);
    return std::span(blockages_).subspan(starts_[line], starts_[line + 1] - starts_[line]);
  }

 private:
  static constexpr int lines_of_a_cell = 15;
  static constexpr int central_line = 4;  // among the five along an axis

  void add(Context& context, std::span<const Index> cells) {
    const Geometry& geometry = body_.geometry();
    std::vector<CutTask> tasks;
    for (const Index c : cells) {
      for (int line = 0; line < lines_of_a_cell; ++line) {
        const int beside = (2 * (line / 5) + 2 + line % 5) % side_count;
        const bool is_central =
            line % 5 == central_line || geometry.grid().axes[axis_of(beside)].cells() == 1;
        tasks.push_back({c, CutTask::line, static_cast<std::uint8_t>(2 * (line / 5) + 1),
                         static_cast<std::int8_t>(is_central ? no_side : beside)});
      }
    }
    const CutPieces pieces(context, geometry, {body_.cut_shapes().regions, {}}, tasks, body_.plan().location);
    std::array<std::vector<Blockage>, lines_of_a_cell> lines;
    for (std::size_t first = 0; first < tasks.size(); first += lines_of_a_cell) {
      for (int n = 0; n < lines_of_a_cell; ++n)
        read_line(tasks[first + n], pieces.of_task(first + n), lines[n]);
      round_openings(lines);
      for (const std::vector<Blockage>& line : lines) {
        blockages_.insert(blockages_.end(), line.begin(), line.end());
        starts_.push_back(blockages_.size());
      }
    }
  }

  void read_line(const CutTask& task, std::span<const CutPiece> pieces, std::vector<Blockage>& line) const {
    const int axis = axis_of(task.side);
    const Interval cell = body_.geometry().on_host().span(task.index, axis);
    line.clear();
    for (const CutPiece& piece : pieces) {
      const Label label = body_.label_of_owner(piece.labels.owner);
      const double middle = (piece.centroid[axis] - cell.middle()) / cell.length();
      const double half = 0.5 * piece.size / cell.length();
      if (!is_solid(label))
        line.push_back(
            {static_cast<float>(middle - half), static_cast<float>(middle + half), boundary_of(label)});
    }
  }

  // An obstacle that holds a pressure takes the whole cells whose centres it contains. A face that it closed
  // between two cells of fluid would be a wall in the stream.
  void round_openings(std::array<std::vector<Blockage>, lines_of_a_cell>& lines) const {
    const auto is_open = [&](int boundary) {
      return boundary < std::ssize(boundaries_) && boundaries_[boundary].motion == Motion::open;
    };
    const std::optional<Hit> centre = first_hit(lines[central_line], 0, 0);
    for (std::vector<Blockage>& line : lines) {
      if (!centre) std::erase_if(line, [&](const Blockage& blockage) { return is_open(blockage.boundary); });
      if (centre && is_open(centre->boundary)) line = {{-0.5, 0.5, centre->boundary}};
    }
  }

  const Body& body_;
  const std::vector<Boundary>& boundaries_;
  std::vector<Blockage> blockages_;
  std::vector<std::size_t> starts_;
  std::vector<Blockage> of_whole_cells_;  // by owner
};

// Calls `use` with each row of a box along x, on all threads.
template <class Use>
void for_each_row(const Box& box, Use use) {
  const Box rows = box.first_layer(0);
#pragma omp parallel for schedule(dynamic, 16) if (box.size() > 1 << 14)
  for (Count row = 0; row < rows.size(); ++row) use(rows.cell(static_cast<unsigned>(row)), row);
}

// Concatenates the cells and links of the rows.
WallLists joined(const std::vector<WallLists>& rows) {
  WallLists all;
  std::vector<std::size_t> starts{0};
  for (const WallLists& row : rows) {
    for (const auto [first, count] : row.links_of_cells)
      all.links_of_cells.push_back({first + static_cast<int>(starts.back()), count});
    all.cells.insert(all.cells.end(), row.cells.begin(), row.cells.end());
    starts.push_back(starts.back() + row.links.size());
  }
  all.links = host_vector<Link>(starts.back());
  for (std::size_t n = 0; n < rows.size(); ++n)
    std::ranges::copy(rows[n].links, all.links.data() + starts[n]);
  return all;
}

class WallFinder {
 public:
  WallFinder(Context& context, const Problem& problem, const Body& body, View<Flags> flags)
      : problem_(problem),
        body_(body),
        grid_(problem.grid),
        own_(body.geometry().box()),
        x_(body.geometry().on_host()),
        lines_(context, body, problem.boundaries),
        flags_(flags),
        is_near_an_obstacle_(own_.first_layer(0).size()) {
    if (problem.obstacles.empty()) return;
    std::vector<char> holds_an_obstacle(is_near_an_obstacle_.size());
    const auto is_fluid = [&](std::optional<Index> c) {
      return !c || (!body.is_cut(*c) && body.is_active(*c));
    };
    for_each_row(own_, [&](Index c, Count row) {
      bool is_clear = is_fluid(body.neighbour(c, 0)) && is_fluid(body.neighbour(c.with(0, own_.hi.i - 1), 1));
      for (; c.i < own_.hi.i && is_clear; ++c.i) is_clear = is_fluid(c);
      holds_an_obstacle[row] = is_clear ? 0 : 1;
    });
    for_each_row(own_, [&](Index c, Count row) {
      is_near_an_obstacle_[row] = lies_near(c, holds_an_obstacle) ? 1 : 0;
    });
  }

  void close_faces() {
    visit_own([&](Index c, Count /*row*/) {
      for (int a = 0; a < 3; ++a) flags_[c] |= closer_of(c, 2 * a) ? 1U << a : 0;
    });
  }

  void find_active_cells() {
    std::vector<std::vector<std::pair<Index, Flags>>> found(own_.first_layer(0).size());
    visit_own([&](Index c, Count row) {
      bool is_active = false;
      for (int side = 0; side < side_count; ++side)
        is_active = is_active || (varies(axis_of(side)) && !is_closed(c, side));
      const double share = body_.solid_share(c);
      const unsigned of_share = (share < 0.5 ? mostly_solid : 0) | (share < 1 - 1e-9 ? partly_solid : 0);
      if (!is_active || of_share != 0)
        found[row].emplace_back(c, is_active ? of_share : mostly_solid | inactive | all_closed);
    });
    for (const auto& row : found) {
      for (const auto& [c, more] : row) flags_[c] |= more;
    }
  }

  void mark_sides() {
    Box around = own_;
    for (int a = 0; a < 3; ++a) around = varies(a) ? around.grown(a, 1) : around;
    for (int side = 0; side < side_count; ++side) {
      const int a = axis_of(side);
      if (!varies(a) || body_.neighbour(is_lower(side) ? own_.lo : own_.hi - Index{1, 1, 1}, side)) continue;
      const int layer = is_lower(side) ? own_.lo[a] : own_.hi[a] - 1;
      visit_cells(around.with(a, layer, layer + 1), [&](Index c) {
        constexpr Flags beyond = all_closed | inactive | mostly_solid;
        const std::optional<Index> cell = in_grid(c);
        flags_[c + outward(side)] = beyond | (cell ? held_by(boundary_on_side(*cell, side)) : 0);
        flags_[c + 2 * outward(side)] = beyond;
      });
    }
  }

  WallLists list_walls() {
    std::vector<WallLists> rows(own_.first_layer(0).size());
    visit_own([&](Index c, Count row) {
      if ((flags_[c] & inactive) == 0) add_links(c, sides_with_links(c, row), rows[row]);
    });
    WallLists all = joined(rows);
    body_.visit_facets([&](std::span<const Facet> facets) { add_pieces(facets, all); });
    for (const Index c : all.cells) flags_[c] |= has_links;
    // A port changes only the pieces of its own cell.
    for_each_row(own_, [&](Index /*first*/, Count row) {
      for (const Index c : rows[row].cells) {
        for (int side = 0; side < side_count; ++side) add_port(c, side, all.pieces, rows[row].ports);
      }
    });
    for (const WallLists& row : rows) all.ports.insert(all.ports.end(), row.ports.begin(), row.ports.end());
    return all;
  }

 private:
  bool varies(int axis) const { return grid_.axes[axis].cells() > 1; }
  bool is_closed(Index c, int side) const {
    return (flags_[is_lower(side) ? c : c + outward(side)] >> axis_of(side) & 1U) != 0;
  }
  int unnamed() const { return static_cast<int>(problem_.boundaries.size()); }
  Motion motion_of(int boundary) const {
    return boundary == unnamed() ? Motion::given : problem_.boundaries[boundary].motion;
  }

  // An obstacle changes flags and links up to two rows away. Rows beyond this rank's block may hold one.
  bool lies_near(Index row, const std::vector<char>& holds_an_obstacle) const {
    Box around{row, row + Index{1, 1, 1}};
    for (const int a : {1, 2}) around = varies(a) ? around.grown(a, 2) : around;
    bool is_near = false;
    visit_cells(around, [&](Index other) {
      const std::optional<Index> cell = in_grid(other);
      is_near =
          is_near ||
          (cell && (!own_.contains(*cell) || holds_an_obstacle[own_.first_layer(0).number(*cell)] != 0));
    });
    return is_near;
  }

  // Away from obstacles, only the cells at the sides matter.
  template <class Use>
  void visit_own(Use use) const {
    const auto is_at_an_end = [&](Index c, int a) {
      return varies(a) && !grid_.axes[a].periodic && (c[a] == 0 || c[a] == grid_.axes[a].cells() - 1);
    };
    for_each_row(own_, [&](Index c, Count row) {
      const bool is_whole = is_near_an_obstacle_[row] != 0 || is_at_an_end(c, 1) || is_at_an_end(c, 2);
      for (; c.i < own_.hi.i; c.i += is_whole ? 1 : std::max(own_.extent(0) - 1, 1)) use(c, row);
    });
  }

  std::optional<Index> in_grid(Index c) const {
    for (int a = 0; a < 3; ++a) {
      const int cells = grid_.axes[a].cells();
      if (grid_.axes[a].periodic) c = c.with(a, (c[a] + cells) % cells);
    }
    return grid_.box().contains(c) ? std::optional(c) : std::nullopt;
  }

  Flags held_by(int boundary) const {
    if (boundary == unnamed()) return holds_velocity;
    constexpr std::array<Flags, 3> by_motion{holds_velocity, 0, holds_pressure};
    return by_motion[static_cast<int>(motion_of(boundary))] |
           (problem_.boundaries[boundary].holds_temperature ? holds_temperature : 0);
  }

  std::vector<Facet> facets_on_side(Index c, int side) const {
    std::vector<Facet> facets;
    body_.facets_of(c, facets);
    std::erase_if(facets, [&](const Facet& facet) { return !facet.is_on_face || facet.side != side; });
    return facets;
  }

  // The boundary that has most of the cell's face on a side of the grid.
  int boundary_on_side(Index c, int side) const {
    if (!body_.is_cut(c)) return body_.boundary_on(c, side);
    const std::vector<Facet> facets = facets_on_side(c, side);
    return facets.empty() ? unnamed() : std::ranges::max_element(facets, {}, &Facet::area)->boundary;
  }

  // The boundary of the solid that holds the centre of the face, as seen from within the cell.
  std::optional<int> solid_at(Index c, int side) const {
    for (int turn = 1; turn < 3; ++turn) {
      if (const auto hit = first_hit(lines_.along(c, (axis_of(side) + turn) % 3, side), 0, 0))
        return hit->boundary;
    }
    return std::nullopt;
  }

  // The boundary that closes a face, if any.
  std::optional<int> closer_of(Index c, int side) const {
    if (const std::optional<int> own = solid_at(c, side); own || !varies(axis_of(side))) return own;
    const std::optional<Index> beyond = body_.neighbour(c, side);
    return beyond ? solid_at(*beyond, side ^ 1) : boundary_on_side(c, side);
  }

  bool may_have_links(Index c) const {
    Box around{c, c + Index{1, 1, 1}};
    for (int a = 0; a < 3; ++a) around = varies(a) ? around.grown(a, 1) : around;
    bool may = false;
    visit_cells(around, [&](Index near) { may = may || (flags_[near] & all_closed) != 0; });
    for (int side = 0; side < side_count && !may; ++side) {
      const std::optional<Index> beyond = body_.neighbour(c, side);
      may = body_.is_cut(c) || (beyond && body_.is_cut(*beyond));
    }
    return may;
  }

  // Away from obstacles, links lead only to the sides of the grid.
  Sides sides_with_links(Index c, Count row) const {
    const bool may_meet_an_obstacle = is_near_an_obstacle_[row] != 0 && may_have_links(c);
    Sides sides;
    for (int side = 0; side < side_count; ++side)
      sides[side] = varies(axis_of(side)) && (may_meet_an_obstacle || !body_.neighbour(c, side));
    return sides;
  }

  // The link from the centre of a face of the cell, toward a side along the face. `stored` is the cell's
  // index in the flags. If only the next face's other half is solid, the wall lies at that face.
  std::optional<Link> link_along(Index c, Index stored, int face, int side) const {
    const int b = axis_of(side);
    const double width = x_.width(c, b);
    const auto link = [&](double distance, int boundary, bool is_on_side = false) {
      return Link{std::max(distance, nearest_wall * width),
                  static_cast<std::uint16_t>(boundary),
                  0,
                  0,
                  {},
                  is_on_side};
    };
    if (solid_at(c, face)) return std::nullopt;
    if (const auto hit = first_hit(lines_.along(c, b, face), 0, 0.5 * direction_of(side)))
      return link(hit->distance * width, hit->boundary);
    const std::optional<Index> next = body_.neighbour(c, side);
    if (!next) return link(0.5 * width, boundary_on_side(c, side), true);
    const double next_width = x_.width(*next, b);
    if (const auto hit = first_hit(lines_.along(*next, b, face), -0.5 * direction_of(side), 0))
      return link(0.5 * width + hit->distance * next_width, hit->boundary);
    if (is_closed(stored, face) || !is_closed(stored + outward(side), face)) return std::nullopt;
    return link(0.5 * (width + next_width), closer_of(*next, face).value_or(unnamed()));
  }

  // The link from the centre of a face through the cell. For the cell behind, only a wall within it is known.
  std::optional<Link> link_across(Index c, Index stored, int face, bool is_own) const {
    const double width = x_.width(c, axis_of(face));
    const double start = 0.5 * direction_of(face);
    std::optional<Hit> hit;
    if (!is_closed(stored, face)) hit = first_hit(lines_.along(c, axis_of(face), no_side), start, -start);
    if (!hit && is_own && is_closed(stored, face ^ 1)) hit = {1, closer_of(c, face ^ 1).value_or(unnamed())};
    if (!hit) return std::nullopt;
    return Link{std::clamp(hit->distance, nearest_wall, 1.0) * width,
                static_cast<std::uint16_t>(hit->boundary),
                0,
                0,
                {},
                hit->distance == 1 && !body_.neighbour(c, face ^ 1)};
  }

  void add_links_of(Index own, int a, Half half, Sides sides, std::vector<Link>& links) const {
    const bool is_behind = half == Half::behind && varies(a);
    if (half == Half::behind && is_closed(own, 2 * a)) return;
    const Index c = is_behind ? *body_.neighbour(own, 2 * a) : own;
    const Index stored = is_behind ? own - unit(a) : own;
    const int face = 2 * a + (half == Half::lower ? 0 : 1);
    for (int side = 0; side < side_count; ++side) {
      if (!sides[side] || side == face) continue;
      std::optional<Link> link =
          axis_of(side) == a ? link_across(c, stored, face, !is_behind) : link_along(c, stored, face, side);
      if (!link) continue;
      std::tie(link->component, link->side, link->half) = std::tuple(a, side, half);
      links.push_back(*link);
    }
  }

  void add_links(Index c, Sides sides, WallLists& lists) const {
    if (sides.none()) return;
    const auto first = static_cast<int>(lists.links.size());
    for (int a = 0; a < problem_.components(); ++a) {
      for (const Half half : {Half::behind, Half::lower, Half::upper})
        add_links_of(c, a, half, sides, lists.links);
    }
    if (std::ssize(lists.links) == first) return;
    lists.cells.push_back(c);
    lists.links_of_cells.push_back({first, static_cast<int>(lists.links.size()) - first});
  }

  // A slanted wall may not slip, since its closed faces form steps that would still have a drag.
  void add_pieces(std::span<const Facet> facets, WallLists& lists) const {
    const auto area_within = [](const Facet& facet) {
      return facet.piece != nullptr && !facet.is_on_face ? facet.area : 0;
    };
    const Facet& largest = *std::ranges::max_element(facets, {}, area_within);
    AxisSet parallel = area_within(largest) > 0 ? 7 : 0;
    for (const Facet& facet : facets) {
      for (int a = 0; a < 3 && area_within(facet) > 0; ++a)
        parallel &= std::fabs(facet.normal[a]) < 0.01 ? 7 : ~(1U << a);
    }
    for (const Facet& facet : facets) {
      if (facet.boundary == unnamed()) continue;
      const SurfacePiece& piece =
          lists.pieces.emplace_back(SurfacePiece{facet.cell, facet.boundary, facet.area, facet.centroid,
                                                 facet.normal, &facet == &largest ? parallel : 0});
      if (motion_of(facet.boundary) != Motion::slip || std::fabs(piece.normal[axis_of(facet.side)]) > 0.999 ||
          facet.area < 0.1 * x_.face_area(facet.cell, facet.side))
        continue;
      problem_.boundaries[facet.boundary].location.refuse(
          fmt::format("the wall is slanted at {}, but only a wall along the axes can slip; leave `slip` out, "
                      "or give a `velocity`",
                      grid_.describe(piece.centroid)));
    }
  }

  // Gives a cut face on a side of the grid to its largest opening, unless a velocity has taken it.
  void open_in_part(Port& port, std::span<SurfacePiece> pieces) const {
    if (!body_.is_cut(port.cell)) return;
    double whole = 0;
    for (const Facet& facet : facets_on_side(port.cell, port.side)) whole += facet.area;
    const bool may_open = !solid_at(port.cell, port.side) &&
                          (port.boundary == unnamed() || !problem_.boundaries[port.boundary].moves());
    std::pair<double, int> largest{};
    double open = 0;
    for (SurfacePiece& piece : pieces) {
      if (motion_of(piece.boundary) != Motion::open) continue;
      piece.share_of_face = static_cast<float>(may_open ? piece.area / whole : 0);
      open += piece.share_of_face;
      largest = std::max(largest, std::pair(piece.area, piece.boundary));
    }
    if (open < on_the_wall) return;
    std::tie(port.boundary, port.open_share) = std::pair(largest.second, open);
    for (SurfacePiece& piece : pieces) piece.open_share = static_cast<float>(open);
  }

  // The pieces of one face are successive. The largest that moves names the port, unless an opening has most
  // of the face.
  void share_side(Port& port, std::span<SurfacePiece> pieces) const {
    const auto order = [&](const SurfacePiece& piece) { return own_.number(piece.cell); };
    const bool is_open = motion_of(port.boundary) == Motion::open;
    const int axis = axis_of(port.side);
    double largest = 0;
    if (!is_open && solid_at(port.cell, port.side)) port.boundary = unnamed();
    for (const SurfacePiece& piece : std::ranges::equal_range(pieces, own_.number(port.cell), {}, order)) {
      if (piece.normal != normal_of(port.side) || piece.centroid[axis] != port.at[axis]) continue;
      if (port.pieces.count++ == 0) port.pieces.first = static_cast<int>(&piece - pieces.data());
      if (is_open || !problem_.boundaries[piece.boundary].moves() || piece.area <= largest) continue;
      std::tie(largest, port.boundary, port.at) = std::tuple(piece.area, piece.boundary, piece.centroid);
    }
    open_in_part(port, pieces.subspan(port.pieces.first, port.pieces.count));
  }

  void add_port(Index c, int side, std::span<SurfacePiece> pieces, std::vector<Port>& ports) const {
    if (!varies(axis_of(side)) || !is_closed(c, side)) return;
    Port port{c,    closer_of(c, side).value_or(unnamed()),
              side, (flags_[c + outward(side)] & inactive) == 0,
              {},   x_.face_centre(c, side)};
    if (!body_.neighbour(c, side)) share_side(port, pieces);
    if (port.boundary == unnamed()) return;
    const Boundary& boundary = problem_.boundaries[port.boundary];
    if (boundary.motion == Motion::open && port.is_inner) return;  // one face cannot open into two cells
    if (boundary.moves() || boundary.motion == Motion::open ||
        (boundary.passes_heat() && !problem_.needs_conduction))
      ports.push_back(port);
  }

  const Problem& problem_;
  const Body& body_;
  const Grid& grid_;
  Box own_;
  Metric x_;
  CellLines lines_;
  View<Flags> flags_;
  std::vector<char> is_near_an_obstacle_;  // for each row along x
};

}  // namespace

WallLists find_walls(Context& context, const Problem& problem, const Body& body, View<Flags> flags,
                     const std::function<void()>& share) {
  WallFinder finder(context, problem, body, flags);
  finder.close_faces();
  share();
  finder.mark_sides();
  finder.find_active_cells();
  share();
  finder.mark_sides();
  return finder.list_walls();
}

}  // namespace heptad::flow

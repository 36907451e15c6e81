#include <fmt/format.h>

#include "discretization/conduction/patch_edges.hpp"
#include "discretization/geometry/resolution.hpp"

namespace heptad::conduction {
namespace {

// A conductor is thin below this many cells.
constexpr double thin_conductor = 8;

template <class T>
Subrange appended_since(std::size_t first, const std::vector<T>& elements) {
  return {static_cast<int>(first), static_cast<int>(elements.size() - first)};
}

// The line from the node of one cell to that of the next along an axis. Positions count from the face between
// them.
struct Link {
  std::array<Index, 2> cells;
  int axis;
  std::array<double, 2> centres;
  std::array<double, 2> ends;
  bool is_under_coating = false;  // whether it runs within the conductor to which a node has sunk
};

class NetworkBuilder {
 public:
  NetworkBuilder(const Body& body, const Problem& problem, const Nodes& nodes, const PatchEdges& edges,
                 Network& net)
      : body_(body),
        problem_(problem),
        nodes_(nodes),
        edges_(edges),
        x_(body.geometry().on_host()),
        net_(net) {}

  // A whole cell gets no entry if all its faces are regular.
  void add_cell(Index c) {
    const Node& node = nodes_[c];
    CutCell cell{body_.is_cut(c) ? 0 : x_.volume(c),
                 {},
                 {},
                 no_label,
                 node.is_inside && node.moved == 0,
                 node.is_inside,
                 node.joins_conductor()};
    bool is_regular = !body_.is_cut(c);
    for (int side = 0; side < side_count; ++side) {
      cell.faces[side] = face_of(c, side);
      const double whole =
          body_.neighbour(c, side) && body_.is_active(*body_.neighbour(c, side)) ? x_.face_area(c, side) : 0;
      is_regular = is_regular && cell.faces[side].paths.count == 0 &&
                   std::fabs(cell.faces[side].area - whole) <= 1e-13 * whole;
    }
    if (is_regular) return;
    cell.node_material = nodes_.material_at(c);
    const std::size_t first = net_.parts.size();
    // A node does not stand for the piece of a thin coat in its cell.
    const bool holds_coat = problem_.materials.size() > 1 && holds_thin_solid(c);
    for (const CutPiece& piece : body_.pieces_of(c)) {
      if (!nodes_.is_solid_body(piece)) continue;
      const Label material = nodes_.material_of(piece.labels.owner);
      cell.volume += piece.size;
      if (node.is_mixed || holds_coat || !is_constant(material))
        net_.parts.push_back({piece.centroid, piece.size, c, material});
    }
    cell.parts = appended_since(first, net_.parts);
    net_.cells.push_back(cell);
    net_.positions.emplace_back(c, net_.cells.size());
  }

  void add_walls(std::span<const Facet> facets) {
    const Index c = facets.front().cell;
    const std::size_t first = net_.walls.size();
    for (const Facet& facet : facets) {
      if (!is_wall(facet, problem_)) continue;
      if (facet.piece == nullptr) {
        net_.walls.push_back(
            {c, -1, static_cast<Label>(facet.boundary), static_cast<std::uint8_t>(facet.side)});
        continue;
      }
      const std::size_t first_resistor = net_.resistors.size();
      nodes_.add_resistors(facet, net_.resistors);
      const std::optional<Constriction> constriction = edges_.constriction_of(facet, facets);
      if (constriction) net_.resistors.push_back(constriction->resistor);
      add_wall(c, facet.boundary, facet.side,
               {facet.area, facet.centroid, facet.normal, nodes_.foot_on(facet),
                appended_since(first_resistor, net_.resistors)});
      if (!constriction) continue;
      net_.cut_walls.back().beside = place_among_walls(facets, constriction->beside);
      net_.cut_walls.back().is_constricted = true;
      net_.cut_walls.back().spreading_time = static_cast<float>(constriction->spreading_time);
    }
    if (net_.walls.size() > first) net_.wall_cells.push_back({c, appended_since(first, net_.walls)});
  }

  void add_edge_walls(std::span<const Facet> facets) {
    const Index c = facets.front().cell;
    const std::size_t first = net_.walls.size();
    for (const EdgeWall& wall : edges_.walls_of(facets)) {
      const Facet& beside = facets[wall.beside];
      net_.resistors.push_back(wall.resistor);
      add_wall(c, wall.boundary, beside.side,
               {wall.area, wall.centroid, beside.normal, wall.foot,
                appended_since(net_.resistors.size() - 1, net_.resistors), WallKind::edge,
                static_cast<std::uint8_t>(wall.toward), place_among_walls(facets, wall.beside)});
    }
    if (net_.walls.size() > first) net_.wall_cells.push_back({c, appended_since(first, net_.walls)});
  }

  // Adds a wall for each link that ends at a temperature which varies along its boundary.
  void add_link_walls(Index c) {
    const std::size_t first = net_.walls.size();
    for (int side = 0; side < side_count && nodes_[c].moved == 0; ++side) {
      const std::optional<Index> beyond = body_.neighbour(c, side);
      if (!beyond || !body_.is_active(*beyond)) continue;
      const Node& node = nodes_[*beyond];
      if (node.moved == 0 || node.boundary == std::ssize(problem_.boundaries)) continue;
      const Boundary& boundary = problem_.boundaries[node.boundary];
      if (boundary.kind != BoundaryKind::temperature || boundary.value.axes() == 0 || is_constricted(*beyond))
        continue;
      const Link link = link_through(c, side);
      Point end{};
      end[link.axis] = link.ends[end_of(side)] - link.centres[end_of(side)];
      const Point at = node.foot + (nodes_.point_at(*beyond, end) - nodes_.point_at(*beyond, node.offset));
      const CutFace face = face_of(c, side);
      for (int n = face.paths.first; n < face.paths.end(); ++n)
        add_wall(
            c, node.boundary, side,
            {net_.paths[n].area, at, normal_of(side), node.foot, net_.paths[n].resistors, WallKind::link});
    }
    if (net_.walls.size() > first) net_.wall_cells.push_back({c, appended_since(first, net_.walls)});
  }

 private:
  bool is_constant(Label material) const {
    return !problem_.materials[material - 1].has_property([](const Formula& f) { return !f.is_constant(); });
  }

  bool holds_thin_solid(Index c) const {
    const double limit = cell_diagonal * width_across_surfaces(body_, {&c, 1});
    return std::ranges::any_of(body_.pieces_of(c), [&](const CutPiece& piece) {
      return nodes_.is_solid_body(piece) && body_.thickness_of(piece.labels.owner) < limit;
    });
  }

  // The node of such a cell does not hold its wall's temperature.
  bool is_constricted(Index cut_cell) const {
    if (!edges_.may_exist()) return false;
    std::vector<Facet> facets;
    body_.facets_of(cut_cell, facets);
    return std::ranges::any_of(
        facets, [&](const Facet& facet) { return edges_.constriction_of(facet, facets).has_value(); });
  }

  // Returns -1 for a facet that is in no boundary.
  std::int16_t place_among_walls(std::span<const Facet> facets, int place) const {
    if (facets[place].boundary == std::ssize(problem_.boundaries)) return -1;
    return static_cast<std::int16_t>(std::ranges::count_if(
        facets.first(place), [&](const Facet& facet) { return is_wall(facet, problem_); }));
  }

  void add_wall(Index c, int boundary, int side, const CutWall& wall) {
    net_.walls.push_back({c, static_cast<int>(net_.cut_walls.size()), static_cast<Label>(boundary),
                          static_cast<std::uint8_t>(side)});
    net_.cut_walls.push_back(wall);
  }

  Link link_through(Index c, int side) const {
    const int axis = axis_of(side);
    const Index beyond = *body_.neighbour(c, side);
    Link link{{is_lower(side) ? beyond : c, is_lower(side) ? c : beyond}, axis, {}, {}};
    const std::array nodes{&nodes_[link.cells[0]], &nodes_[link.cells[1]]};
    for (int n = 0; n < 2; ++n) {
      link.centres[n] = (n - 0.5) * x_.width(link.cells[n], axis);
      link.ends[n] = link.centres[n] + nodes[n]->offset[axis];
    }
    // Heat flows mainly along a conductor that is coated, so its links keep their length.
    if ((nodes[0]->sunk_into != no_label || nodes[1]->sunk_into != no_label) &&
        nodes_.material_at(c) == nodes_.material_at(beyond))
      return {link.cells, axis, link.centres, link.centres, true};
    const double whole = link.centres[1] - link.centres[0];
    for (int n = 0; n < 2; ++n) {
      const double away = 2 * n - 1;
      const double cosine = away * nodes[n]->normal[axis];
      if (nodes[1 - n]->moved > 0 || cosine < 0.05) continue;
      // A neighbour that has no stiff wall lies at least about half a cell deep.
      const double shortest = (nodes[1 - n]->has_stiff_wall ? 2e-3 : 0.8) * std::fabs(link.centres[1 - n]);
      link.ends[n] = link.centres[1 - n] + away * std::max(whole - nodes[n]->moved / cosine, shortest);
    }
    if (link.ends[1] - link.ends[0] < 1e-4 * whole) link.ends[1] = link.ends[0] + 1e-4 * whole;
    return link;
  }

  Line line_of(const Link& link) const {
    Line line;
    for (int n = 0; n < 2; ++n) {
      for (Segment segment : nodes_.line(link.cells[n], link.axis)) {
        segment.end = n == 0 ? std::min(segment.end + link.centres[0], 0.0) : segment.end + link.centres[1];
        line.push_back(segment);
      }
    }
    return line;
  }

  double conductivity(Label owner, const Point& at, int axis) const {
    return nodes_.conductivity(nodes_.material_of(owner), at, normal_of(2 * axis));
  }

  // In series, a thin conductor that passes through the face would be cut off by the insulator around it. In
  // parallel, it pulls the nodes around it to its temperature, which is the lesser error if the insulator is
  // thicker. A conductor of many cells stays in series, unless it would carry most of the heat that flows
  // along the interface. A conductor behind a thinner insulating coat always stays in series, since paths in
  // parallel would short the coat.
  bool needs_parallel_paths(const Link& link, const Line& line, std::span<const Opening> openings) const {
    const double width = width_across_surfaces(body_, link.cells);
    const bool has_slant =
        std::ranges::any_of(line, [](const Segment& segment) { return segment.slant < 1 - 1e-6; });
    const auto is_alike = [&](const Opening& opening) {
      return nodes_.material_of(opening.owner) == nodes_.material_of(openings[0].owner);
    };
    if (!has_slant && std::ranges::all_of(openings, is_alike)) return false;
    bool needs = false;
    for (const Opening& opening : openings) {
      const Point at = nodes_.sample_point(link.cells[0], opening.owner);
      const double thickness = body_.thickness_of(opening.owner);
      bool carries_heat = false;
      bool is_coated = false;
      for (const Segment& segment : line) {
        const bool has_contact =
            nodes_.has_contact(nodes_.material_of(opening.owner), nodes_.material_of(segment.owner));
        const double contrast =
            conductivity(opening.owner, at, link.axis) / conductivity(segment.owner, segment.at, link.axis);
        if (!(contrast > high_contrast)) continue;
        const double thickest =
            has_contact ? thickness : std::max(thickness, body_.thickness_of(segment.owner));
        if (has_slant && thickest < too_thin * width) refuse_layers(opening.owner, at, thickest);
        const double other = body_.thickness_of(segment.owner);
        is_coated = is_coated || other < std::min(thickness, cell_diagonal * width);
        carries_heat =
            carries_heat || (!has_contact && thickness < other &&
                             (thickness < thin_conductor * width || contrast * thickness > 2 * other));
      }
      needs = needs || (carries_heat && !is_coated);
    }
    return needs;
  }

  [[noreturn]] void refuse_layers(Label owner, const Point& at, double thickness) const {
    refuse_feature(problem_.grid,
                   owner == no_label ? problem_.regions_location : problem_.regions[owner - 1].location,
                   fmt::format("the slanted conductor at {} is insulated by a contact or a thin layer, and "
                               "at most about {:.2g} thick",
                               problem_.grid.describe(at), thickness),
                   thickness / (1.2 * too_thin));
  }

  // Beside a fluid, the film's resistance matters most, and paths in parallel would short it. So a good
  // conductor that is thick enough to hold nodes takes the links whole. Its thickness counts against the
  // largest width, since the layer of a flow needs cells along the wall too.
  bool meets_a_film(const Link& link, const Line& line, std::span<const Opening> openings) const {
    if (!problem_.holds_fluid) return false;
    std::vector<Label> owners;
    for (const Segment& segment : line) owners.push_back(segment.owner);
    for (const Opening& opening : openings) owners.insert(owners.end(), {opening.owner, opening.beyond});
    const auto is_fluid = [&](Label owner) { return nodes_.material_of(owner) == label_of(0); };
    const auto fluid = std::ranges::find_if(owners, is_fluid);
    const Point at = x_.centre(link.cells[0]);
    return fluid != owners.end() && std::ranges::any_of(owners, [&](Label owner) {
             return conductivity(owner, at, link.axis) >
                        high_contrast * conductivity(*fluid, at, link.axis) &&
                    body_.thickness_of(owner) > too_thin * largest_width(body_.geometry(), link.cells[0]);
           });
  }

  // Whether two slanted surfaces of a material face each other within the cell.
  bool holds_sheet_of(Index c, Label material) const {
    std::vector<Point> normals;
    for (const CutPiece& piece : body_.pieces_of(c)) {
      const bool is_outward = nodes_.material_of(piece.labels.owner) == material;
      if (!is_slanted_surface(piece) || is_outward == (nodes_.material_of(piece.labels.beyond) == material))
        continue;
      const Point normal = (is_outward ? 1.0 : -1.0) * piece.normal;
      if (std::ranges::any_of(normals, [&](const Point& other) { return dot(other, normal) < -0.5; }))
        return true;
      normals.push_back(normal);
    }
    return false;
  }

  // Whether the link lies within a thin slanted insulator, and its face is partly in a thick conductor. Paths
  // in parallel would join the nodes in the insulator by the conductors on both of its sides, and so short
  // it. They do not along a surface that is parallel to the link, as that of a pipe is to its axis.
  bool lies_in_thin_insulator(const Link& link, const Line& line, std::span<const Opening> openings) const {
    const Segment& own = *std::ranges::find_if(line, [&](const Segment& s) { return s.end > link.ends[0]; });
    const double limit = cell_diagonal * width_across_surfaces(body_, link.cells);
    const auto leans_across = [&](Index c) {
      return std::ranges::any_of(body_.pieces_of(c), [&](const CutPiece& piece) {
        return is_slanted_surface(piece) && std::fabs(piece.normal[link.axis]) > 1e-6;
      });
    };
    if (problem_.holds_fluid || !body_.is_cut(link.cells[0]) ||
        std::ranges::none_of(link.cells, leans_across))
      return false;
    const bool is_thin = body_.thickness_of(own.owner) < limit &&
                         std::ranges::any_of(body_.pieces_of(link.cells[0]), is_slanted_surface);
    const auto is_narrow_in = [&](Index c) { return holds_sheet_of(c, nodes_.material_of(own.owner)); };
    if (!is_thin && std::ranges::none_of(link.cells, is_narrow_in)) return false;
    const double k = conductivity(own.owner, own.at, link.axis);
    const auto conducts = [&](const Opening& opening) {
      return conductivity(opening.owner, nodes_.sample_point(link.cells[0], opening.owner), link.axis) >
             high_contrast * k;
    };
    return std::ranges::any_of(openings, conducts) &&
           std::ranges::all_of(openings, [&](const Opening& opening) {
             return !conducts(opening) || body_.thickness_of(opening.owner) > limit;
           });
  }

  // Whether both cells lie on one wall, which is not along an axis.
  bool is_slanted(const Link& link) const {
    const std::optional<Facet>& a = nodes_[link.cells[0]].wall;
    const std::optional<Facet>& b = nodes_[link.cells[1]].wall;
    return a && b && dot(a->normal, b->normal) > 0.8 && std::fabs(a->normal[axis_of(a->side)]) < 1 - 1e-9;
  }

  // Nodes that lie in different layers under one slanted coat have left the line through the centres. Heat
  // that flows along the normal meets the difference of their resistances to the wall.
  bool add_path_through_coating(const Link& link, double area) {
    if (!is_slanted(link) || (!nodes_[link.cells[0]].is_mixed && !nodes_[link.cells[1]].is_mixed))
      return false;
    const Point normal = nodes_[link.cells[0]].wall->normal;
    std::array<std::vector<Resistor>, 2> to_wall;
    for (int n = 0; n < 2; ++n) nodes_.add_resistors(*nodes_[link.cells[n]].wall, to_wall[n]);
    const double difference = nodes_.resistance(to_wall[0], normal) - nodes_.resistance(to_wall[1], normal);
    const bool shares_coating = to_wall[0].front().material == to_wall[1].front().material;
    if (!shares_coating || to_wall[0].back().material == to_wall[1].back().material || difference == 0)
      return false;
    for (Resistor& resistor : to_wall[difference > 0 ? 1 : 0]) resistor.length *= -1;
    const std::size_t first = net_.resistors.size();
    for (const std::vector<Resistor>& resistors : to_wall)
      std::ranges::copy(resistors, std::back_inserter(net_.resistors));
    net_.paths.push_back({area * std::fabs(normal[link.axis]), appended_since(first, net_.resistors)});
    return true;
  }

  // Between nodes in different materials, the last path must also pass any contact or layer that parts its
  // own material from a node's. Otherwise the edge of a chip would be shorted to its plate.
  void add_barriers(const Link& link, std::array<Label, 2> owners) {
    if (nodes_.material_at(link.cells[0]) == nodes_.material_at(link.cells[1])) return;
    for (int n = 0; n < 2; ++n) {
      const Label material = nodes_.material_of(owners[n]);
      const std::vector<Resistor> barrier = nodes_.way_to(link.cells[n], material).barrier;
      net_.resistors.insert(net_.resistors.end(), barrier.begin(), barrier.end());
      net_.paths.back().resistors.count += static_cast<int>(barrier.size());
    }
  }

  // A conductor too small to hold the node of its cell counts as the insulator around it.
  void add_paths_along_interface(const Link& link, std::span<const Opening> openings) {
    std::optional<Label> insulator;
    for (const Index c : link.cells) {
      if (const std::optional<Interface>& plane = nodes_[c].interface; plane && !plane->joins_conductor)
        insulator = plane->insulator;
    }
    for (const Opening& opening : openings) {
      const Label lower = insulator.value_or(opening.owner);
      const Label upper = insulator.value_or(opening.beyond);
      const std::size_t first = net_.resistors.size();
      nodes_.add_resistors({{0, lower, nodes_.sample_point(link.cells[0], lower), 1},
                            {Interval{}.to, upper, nodes_.sample_point(link.cells[1], upper), 1}},
                           link.ends[0], link.ends[1], net_.resistors);
      net_.paths.push_back({opening.area, appended_since(first, net_.resistors)});
    }
  }

  // The path through the insulator goes on beyond each node that has joined a conductor, until it meets the
  // plane. The conductor's share is then negative, which is safe only if the contrast cannot change.
  void add_path_across_interface(const Link& link, double area, Label insulator) {
    const std::size_t first = net_.resistors.size();
    const double between = link.ends[1] - link.ends[0];
    const Label material = nodes_.material_of(insulator);
    double length = between;
    for (int n = 0; n < 2; ++n) {
      const std::optional<Interface>& plane = nodes_[link.cells[n]].interface;
      if (!plane || nodes_.material_at(link.cells[n]) == material) continue;
      const double cosine = std::max((1 - 2 * n) * plane->normal[link.axis], 0.01);
      const double further = std::max(plane->height / cosine, 0.02 * between - length);
      const Label conductor = nodes_.material_of(plane->conductor);
      length += further;
      if (further < 0 || (is_constant(conductor) && is_constant(material)))
        net_.resistors.push_back({nodes_.sample_point(link.cells[n], plane->conductor), -further, conductor});
    }
    const Index within = link.cells[nodes_.material_at(link.cells[0]) == material ? 0 : 1];
    net_.resistors.push_back({nodes_.sample_point(within, insulator), length, material});
    net_.paths.push_back({area, appended_since(first, net_.resistors)});
  }

  // Returns false for a link that the usual rules serve.
  bool add_paths_at_interface(const Link& link, std::span<const Opening> openings, double area) {
    const std::array nodes{&nodes_[link.cells[0]], &nodes_[link.cells[1]]};
    if (!nodes[0]->interface && !nodes[1]->interface) return false;
    const std::array materials{nodes_.material_at(link.cells[0]), nodes_.material_at(link.cells[1])};
    // A cell whose surface is no plane is served only if its node lies in the other cell's insulator.
    for (int n = 0; n < 2; ++n) {
      if (nodes[n]->is_mixed && !nodes[n]->interface &&
          materials[n] != nodes_.material_of(nodes[1 - n]->interface->insulator))
        return false;
    }
    const bool spans_gap =
        nodes[0]->joins_conductor() && nodes[1]->joins_conductor() &&
        nodes[0]->interface->normal[link.axis] > 0 && nodes[1]->interface->normal[link.axis] < 0 &&
        std::ranges::none_of(
            openings,
            [&](const Opening& opening) { return nodes_.material_of(opening.owner) == materials[0]; });
    if (materials[0] == materials[1] && !spans_gap) {
      add_paths_along_interface(link, openings);
      return true;
    }
    for (const Node* node : nodes) {
      if (!node->joins_conductor()) continue;
      const Label insulator = nodes_.material_of(node->interface->insulator);
      const auto borders_it = [&](int n) {
        return materials[n] == insulator || (nodes[n]->joins_conductor() &&
                                             nodes_.material_of(nodes[n]->interface->insulator) == insulator);
      };
      if (!borders_it(0) || !borders_it(1)) continue;
      add_path_across_interface(link, area, node->interface->insulator);
      return true;
    }
    return false;
  }

  // The link from a cell with a thin conductor to one of pure insulator ends where the node has been pulled
  // to.
  bool add_path_from_sheet(const Link& link, double area) {
    const int own = nodes_[link.cells[1]].is_mixed ? 1 : 0;
    const Index c = link.cells[own];
    const Index other = link.cells[1 - own];
    if (!nodes_[c].is_mixed || nodes_[other].is_mixed) return false;
    const Point direction = normal_of(2 * link.axis + 1 - own);
    const double whole = link.centres[1] - link.centres[0];
    const double between = whole + dot(nodes_[other].offset - nodes_[c].offset, direction);
    const Label insulator = nodes_.material_at(other);
    const std::optional<Sheet> sheet =
        nodes_.sheet_facing(c, insulator, nodes_[c].offset + between * direction);
    if (!sheet) return false;
    const double further =
        (sheet->height - sheet->pulled_height()) / std::max(dot(sheet->normal, direction), 0.05);
    const std::size_t first = net_.resistors.size();
    net_.resistors.push_back(
        {nodes_.sample_point(other, sheet->insulator), std::max(between + further, 0.02 * whole), insulator});
    net_.paths.push_back({area, appended_since(first, net_.resistors)});
    return true;
  }

  CutFace face_of(Index c, int side) {
    const std::optional<Index> beyond = body_.neighbour(c, side);
    if (!beyond || !body_.is_active(*beyond)) return {};
    if (!body_.is_cut(c) && !body_.is_cut(*beyond)) return {x_.face_area(c, side), {}};
    const Link link = link_through(c, side);
    const std::vector<Opening> openings = body_.openings(link.cells[0], 2 * link.axis + 1);
    CutFace face{};
    for (const Opening& opening : openings) face.area += opening.area;
    if (openings.empty()) return face;
    const auto is_plain = [&](const Opening& opening) {
      const Label material = nodes_.material_of(opening.owner);
      return material == nodes_.material_of(opening.beyond) && is_constant(material);
    };
    if (link.ends == link.centres && !nodes_[c].is_mixed && !nodes_[*beyond].is_mixed &&
        std::ranges::all_of(openings, is_plain))
      return face;

    const std::size_t first = net_.paths.size();
    if (add_paths_at_interface(link, openings, face.area) || add_path_from_sheet(link, face.area) ||
        add_path_through_coating(link, face.area))
      return {face.area, appended_since(first, net_.paths)};
    const Line line = line_of(link);
    bool crosses = false;
    for (std::size_t n = 0; n + 1 < line.size(); ++n) {
      crosses = crosses || (line[n].end != 0 && link.ends[0] < line[n].end && line[n].end <= link.ends[1]);
    }
    const auto add_path = [&](double area, const Line& along) {
      const std::size_t first_resistor = net_.resistors.size();
      nodes_.add_resistors(along, link.ends[0], link.ends[1], net_.resistors);
      net_.paths.push_back({area, appended_since(first_resistor, net_.resistors)});
    };
    const bool leaves_line =
        link.is_under_coating || (nodes_[c].moved > 0 && nodes_[*beyond].moved > 0 && is_slanted(link));
    if (!leaves_line &&
        (meets_a_film(link, line, openings) || (crosses ? !needs_parallel_paths(link, line, openings)
                                                        : lies_in_thin_insulator(link, line, openings)))) {
      add_path(face.area, line);
    } else {
      for (const auto& [lower, upper, area] : openings) {
        add_path(area, {{0, lower, nodes_.sample_point(link.cells[0], lower), 1},
                        {Interval{}.to, upper, nodes_.sample_point(link.cells[1], upper), 1}});
        add_barriers(link, {lower, upper});
      }
    }
    face.paths = appended_since(first, net_.paths);
    return face;
  }

  const Body& body_;
  const Problem& problem_;
  const Nodes& nodes_;
  const PatchEdges& edges_;
  Metric x_;
  Network& net_;
};

// The cut cells of this rank that hold some solid, and the whole ones beside any cut cell.
std::vector<Index> cells_near_cuts(const Body& body) {
  const Box& own = body.geometry().box();
  std::vector<bool> is_listed(body.cut_cells().empty() ? 0 : own.size());
  std::vector<Index> cells;
  const auto consider = [&](std::optional<Index> c) {
    if (!c || !own.contains(*c) || is_listed[own.number(*c)]) return;
    is_listed[own.number(*c)] = true;
    if (body.is_active(*c)) cells.push_back(*c);
  };
  for (const Index c : body.cut_cells()) {
    consider(c);
    for (int side = 0; side < side_count; ++side) consider(body.neighbour(c, side));
  }
  return cells;
}

// Merges the entries of one cell, and puts the walls in the order of the cells.
void sort_walls(const Box& box, Network& net) {
  std::ranges::stable_sort(net.wall_cells, {}, [&](const WallCell& cell) { return box.number(cell.cell); });
  const std::vector<Wall> walls = std::exchange(net.walls, {});
  for (const auto& [c, range] : std::exchange(net.wall_cells, {})) {
    if (net.wall_cells.empty() || net.wall_cells.back().cell != c)
      net.wall_cells.push_back({c, appended_since(net.walls.size(), net.walls)});
    net.walls.insert(net.walls.end(), walls.begin() + range.first, walls.begin() + range.end());
    net.wall_cells.back().walls.count += range.count;
  }
}

template <class Use>
void for_each_list(Use use) {
  std::apply([&](auto... lists) { (use(lists), ...); },
             std::tuple(&Network::positions, &Network::cells, &Network::parts, &Network::paths,
                        &Network::resistors, &Network::wall_cells, &Network::walls, &Network::cut_walls));
}

// Appends a network whose places count from its own start.
void append(Network more, Network& net) {
  const auto shift = [](int& place, const auto& before) { place += static_cast<int>(before.size()); };
  for (auto& [c, position] : more.positions) shift(position, net.cells);
  for (CutCell& cell : more.cells) {
    shift(cell.parts.first, net.parts);
    for (CutFace& face : cell.faces) shift(face.paths.first, net.paths);
  }
  for (Path& path : more.paths) shift(path.resistors.first, net.resistors);
  for (WallCell& cell : more.wall_cells) shift(cell.walls.first, net.walls);
  for (Wall& wall : more.walls) {
    if (wall.cut >= 0) shift(wall.cut, net.cut_walls);
  }
  for (CutWall& wall : more.cut_walls) shift(wall.resistors.first, net.resistors);
  for_each_list(
      [&](auto list) { (net.*list).insert((net.*list).end(), (more.*list).begin(), (more.*list).end()); });
}

}  // namespace

// Threads build blocks of the surfaces, of the cells and of the edges, which are then joined in that order.
Network build_network(const Body& body, const Problem& problem) {
  const Nodes nodes(body, problem);
  const std::vector<Index> cells = cells_near_cuts(body);
  // Without voids, nodes move only among materials, where the error is of first order anyway. All walls then
  // lie on the sides, as the fused ADI step needs.
  const bool has_link_walls =
      problem.has_voids() && std::ranges::any_of(problem.boundaries, [](const Boundary& boundary) {
        return boundary.kind == BoundaryKind::temperature && boundary.value.axes() != 0;
      });
  constexpr std::size_t cells_of_a_block = 2048;
  const PatchEdges edges(body, problem, nodes);
  const std::size_t first_of_edges = body.facet_blocks() + divide_up(cells.size(), cells_of_a_block);
  std::vector<Network> blocks(first_of_edges + (edges.may_exist() ? body.facet_blocks() : 0));
  std::vector<std::exception_ptr> faults(blocks.size());
#pragma omp parallel for schedule(dynamic) if (blocks.size() > 2)
  for (std::size_t n = 0; n < blocks.size(); ++n) {
    try {
      NetworkBuilder builder(body, problem, nodes, edges, blocks[n]);
      if (n < body.facet_blocks()) {
        body.visit_facets([&](std::span<const Facet> facets) { builder.add_walls(facets); }, n);
        continue;
      }
      if (n >= first_of_edges) {
        body.visit_facets([&](std::span<const Facet> facets) { builder.add_edge_walls(facets); },
                          n - first_of_edges);
        continue;
      }
      const std::size_t first = (n - body.facet_blocks()) * cells_of_a_block;
      for (const Index c :
           std::span(cells).subspan(first, std::min(cells_of_a_block, cells.size() - first))) {
        builder.add_cell(c);
        if (has_link_walls) builder.add_link_walls(c);
      }
    } catch (...) {
      faults[n] = std::current_exception();
    }
  }
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
  Network net;
  for_each_list([&](auto list) {
    std::size_t size = 0;
    for (const Network& block : blocks) size += (block.*list).size();
    (net.*list).reserve(size);
  });
  for (Network& block : blocks) append(std::move(block), net);
  const auto is_surface = [](const CutWall& wall) { return wall.kind == WallKind::surface; };
  if (!std::ranges::all_of(net.cut_walls, is_surface)) sort_walls(body.geometry().box(), net);
  net.has_walls_beside_edges =
      std::ranges::any_of(net.cut_walls, [](const CutWall& wall) { return wall.beside >= 0; });
  return net;
}

}  // namespace heptad::conduction

#include "discretization/conduction/probe_fit.hpp"

#include "discretization/geometry/resolution.hpp"
#include "discretization/mesh/least_squares.hpp"

#include <map>
#include <numeric>

namespace heptad::conduction {
namespace {

// A flat facet may miss the true surface by this share of a cell.
constexpr double surface_tolerance = 0.08;

// What lies on the far side of the node weighs this little, so that the fit interpolates where it can.
constexpr double far_weight = 1e-3;

// A layer of more cells than this holds enough nodes for a fit to each of its surfaces.
constexpr double thickest_layer = 2;

using Vector = std::vector<double>;

}  // namespace

// The fit's coefficients times `row` should be the term's value times its weight.
struct ProbeFit::Observation {
  Vector row;
  double weight;
  std::optional<FitTerm> term;  // none for an insulated face, through which nothing flows
};

// A thin insulator between two surfaces, each of which borders another solid or a void.
struct ProbeFit::Layer {
  // A flat piece of a surface. Its normal points into the layer.
  struct Piece {
    Point at;
    Point normal;
    double contrast;  // the conductivity beyond it over the layer's, or 1 at a void
  };

  static const Piece& nearest_of(const std::vector<Piece>& pieces, const Point& point) {
    return *std::ranges::min_element(pieces, {},
                                     [&](const Piece& piece) { return length_of(piece.at - point); });
  }

  double depth_below(int surface, const Point& point) const {
    const Piece& piece = nearest_of(surfaces[surface], point);
    return dot(point - piece.at, piece.normal);
  }

  // The resistance from the first surface to the point, over that of the whole layer. The point belongs to
  // the solid beyond a given surface, or else to the layer.
  double share_at(const Point& point, std::optional<int> beyond) const {
    if (!beyond)
      return depth_below(0, point) / std::max(depth_below(0, point) + depth_below(1, point), 0.1 * thickness);
    const double inward =
        depth_below(*beyond, point) / (thickness * nearest_of(surfaces[*beyond], point).contrast);
    return *beyond == 0 ? inward : 1 - inward;
  }

  int nearer_surface(const Point& point) const {
    return depth_below(0, point) < depth_below(1, point) ? 0 : 1;
  }

  double share_at(const Point& point) const {
    const int nearer = nearer_surface(point);
    return share_at(point, depth_below(nearer, point) < 0 ? std::optional(nearer) : std::nullopt);
  }

  Label material;
  Point normal{};  // from the first surface to the second
  double thickness = 0;
  std::array<std::vector<Piece>, 2> surfaces{};
};

bool ProbeFit::reaches(Index c, const Point& point) const {
  if (!body_.is_active(c)) return false;
  const Metric x = body_.geometry().on_host();
  const Point offset = nodes_.offset_of(c, point);
  std::vector<Facet> facets;
  body_.facets_of(c, facets);
  const bool is_curved = std::ranges::any_of(facets, [](const Facet& facet) {
    if (facet.piece == nullptr) return false;
    const auto [from, to] = facet.piece->extent[axis_of(facet.side)];
    return to - from > 1e-5;
  });
  const double tolerance = is_curved ? surface_tolerance : 1e-4;
  for (int a = 0; a < 3; ++a) {
    if (std::fabs(offset[a]) > (0.5 + tolerance) * x.width(c, a)) return false;
  }
  // The nearest facet says on which side of the surface the point lies.
  const auto distance = [&](const Facet& facet) {
    const Bounds box = facet.piece->bounds(x.bounds(c));
    Point nearest = point;
    for (int a = 0; a < 3; ++a) nearest[a] = std::clamp(point[a], box[a].from, box[a].to);
    return length_of(nodes_.offset_of(c, nearest) - offset);
  };
  const auto height = [&](const Facet& facet) {
    return dot(offset - nodes_.offset_of(c, facet.centroid), facet.normal);
  };
  std::erase_if(facets, [](const Facet& facet) { return facet.piece == nullptr || facet.is_on_face; });
  if (facets.empty()) return true;
  const Facet& nearest = *std::ranges::min_element(
      facets, {}, [&](const Facet& facet) { return std::hypot(distance(facet), height(facet)); });
  return height(nearest) <= tolerance * x.width(c, axis_of(nearest.side));
}

// Each step leads away from the first cell along a new axis.
std::vector<std::pair<Index, Point>> ProbeFit::cells_joined_to(Index c) const {
  const Metric x = body_.geometry().on_host();
  std::vector<std::pair<Index, Index>> found{{c, {}}};
  std::vector<std::pair<Index, Point>> cells;
  for (std::size_t n = 0; n < found.size(); ++n) {
    const auto [cell, steps] = found[n];
    Point offset = nodes_[cell].offset;
    offset[1] *= x.scale(x.span(c, 0).middle(), 1) / x.scale(x.span(cell, 0).middle(), 1);
    for (int a = 0; a < 3; ++a)
      offset[a] += 0.5 * steps[a] * (x.width(c, a) + x.width(c.with(a, cell[a]), a));
    cells.emplace_back(cell, offset);
    for (int side = 0; side < side_count; ++side) {
      const Index next = steps + outward(side);
      if (steps[axis_of(side)] != 0 || std::ranges::count(found, next, &std::pair<Index, Index>::second) > 0)
        continue;
      if (!body_.openings(cell, side).empty()) found.emplace_back(*body_.neighbour(cell, side), next);
    }
  }
  return cells;
}

bool ProbeFit::is_smooth_around(Index c) const {
  const Label material = nodes_.material_of(nodes_.line(c, 0).front().owner);
  const Formula& k = problem_.materials[material - 1].conductivity[0];
  const Point at = nodes_.line(c, 0).front().at;
  const auto along = [&](int axis) { return nodes_.conductivity(material, at, normal_of(2 * axis)); };
  return k.array() == nullptr && !k.may_jump() && along(0) == along(1) && along(0) == along(2) &&
         std::ranges::all_of(cells_joined_to(c), [&](const auto& cell) {
           return !nodes_[cell.first].is_mixed &&
                  nodes_.material_of(nodes_.line(cell.first, 0).front().owner) == material;
         });
}

std::vector<std::pair<Facet, std::optional<int>>> ProbeFit::walls_of(Index c) const {
  std::vector<Facet> facets;
  body_.facets_of(c, facets);
  const Box whole = problem_.grid.box();
  const auto found = std::ranges::lower_bound(network_.wall_cells, whole.number(c), {},
                                              [&](const WallCell& cell) { return whole.number(cell.cell); });
  std::vector<std::pair<Facet, std::optional<int>>> walls;
  walls.reserve(facets.size());
  for (int wall = found == network_.wall_cells.end() ? 0 : found->walls.first; const Facet& facet : facets)
    walls.emplace_back(facet, is_wall(facet, problem_) ? std::optional(wall++) : std::nullopt);
  return walls;
}

// Positions count in cells from the node. A wall of fixed temperature gives a value, and any other a slope.
std::vector<ProbeFit::Observation> ProbeFit::observe_quadratic(Index c, const Point& offset,
                                                               Vector& wanted) const {
  const Metric x = body_.geometry().on_host();
  const auto in_cells = [&](const Point& way) {
    return Point{way[0] / x.width(c, 0), way[1] / x.width(c, 1), way[2] / x.width(c, 2)};
  };
  const auto place_of = [&](const Point& at) { return in_cells(at - nodes_[c].offset); };
  const auto nearness = [&](const Point& at) {
    return std::pow(0.25 + dot(in_cells(at - offset), in_cells(at - offset)), -3);
  };
  wanted = monomials(place_of(offset));
  std::vector<Observation> observations;
  for (const auto& [cell, at] : cells_joined_to(c))
    observations.push_back({monomials(place_of(at)), nearness(at), FitTerm{cell, -1, 1}});

  const Segment medium = nodes_.line(c, 0).front();
  const double k = nodes_.conductivity(nodes_.material_of(medium.owner), medium.at, normal_of(0));
  for (const auto& [facet, wall] : walls_of(c)) {
    const Point at = nodes_.offset_of(c, facet.centroid);
    const double width = 1 / length_of(in_cells(facet.normal));
    const double weight = nearness(at) * facet.area * width / x.volume(c);
    if (facet.boundary < std::ssize(problem_.boundaries) &&
        problem_.boundaries[facet.boundary].kind == BoundaryKind::temperature) {
      const Point foot = nodes_.offset_of(c, nodes_.foot_on(facet));
      observations.push_back({monomials(place_of(foot)), weight,
                              FitTerm{c, *wall, dot(foot - nodes_[c].offset, facet.normal) / k}});
    } else {
      observations.push_back({monomials(place_of(at), width * in_cells(facet.normal)), 0.1 * weight,
                              wall ? std::optional(FitTerm{c, *wall, width / k}) : std::nullopt});
    }
  }
  return observations;
}

std::vector<ProbeFit::Observation> ProbeFit::observe_plane(Index c, const Point& offset,
                                                           Vector& wanted) const {
  const Metric x = body_.geometry().on_host();
  const Point node = nodes_[c].offset;
  const std::array lines{nodes_.line(c, 0), nodes_.line(c, 1), nodes_.line(c, 2)};
  std::vector<Resistor> resistors;
  const auto resistance = [&](const Line& line, int axis, double from, double to) {
    resistors.clear();
    nodes_.add_resistors(line, from, to, resistors);
    return nodes_.resistance(resistors, normal_of(2 * axis));
  };
  const auto way_to = [&](const Point& offset) {
    return Point{resistance(lines[0], 0, node[0], offset[0]), resistance(lines[1], 1, node[1], offset[1]),
                 resistance(lines[2], 2, node[2], offset[2])};
  };
  const Point way = way_to(offset);
  wanted.assign(way.begin(), way.end());
  std::vector<Observation> observations;
  const auto observe = [&](const Point& row, const Point& toward, double share,
                           const std::optional<FitTerm>& term) {
    if (dot(row, row) > 0)
      observations.push_back({Vector(row.begin(), row.end()),
                              share * (dot(toward, offset - node) >= 0 ? 1 : far_weight) / dot(row, row),
                              term});
  };

  for (int side = 0; side < side_count; ++side) {
    const int axis = axis_of(side);
    const std::vector<Opening> openings = body_.openings(c, side);
    if (openings.empty()) continue;
    const Index beyond = *body_.neighbour(c, side);
    const Line far_line = nodes_.line(beyond, axis);
    const Point& far_node = nodes_[beyond].offset;
    Point on_face = far_node;
    on_face[axis] = 0.5 * direction_of(side) * x.width(c, axis);
    Point row = way_to(on_face);
    row[axis] +=
        resistance(far_line, axis, -0.5 * direction_of(side) * x.width(beyond, axis), far_node[axis]);
    const Segment& near = is_lower(side) ? lines[axis].front() : lines[axis].back();
    const Segment& far = is_lower(side) ? far_line.back() : far_line.front();
    const Resistor contact{x.face_centre(c, side), 1.0 * direction_of(side), nodes_.material_of(near.owner),
                           nodes_.material_of(far.owner)};
    if (nodes_.has_contact(contact.material, contact.other))
      row[axis] += nodes_.resistance({&contact, 1}, {});
    const double area = std::transform_reduce(openings.begin(), openings.end(), 0.0, std::plus{},
                                              [](const Opening& o) { return o.area; });
    observe(row, normal_of(side), area / x.face_area(c, side), FitTerm{beyond, -1, 1});
  }

  // A wall's flux times its own resistance is the rise to the wall.
  for (const auto& [facet, wall] : walls_of(c)) {
    const int axis = axis_of(facet.side);
    const Point foot = nodes_.offset_of(c, nodes_.foot_on(facet));
    const Point row = way_to(foot);
    resistors.clear();
    if (facet.piece != nullptr) nodes_.add_resistors(facet, resistors);
    const double own =
        facet.piece != nullptr ? nodes_.resistance(resistors, facet.normal) : std::fabs(row[axis]);
    const bool is_at_node = length_of(foot - node) < 1e-6 * x.width(c, axis);
    observe(is_at_node ? facet.normal : row,
            dot(foot - node, facet.normal) < 0 ? -1.0 * facet.normal : facet.normal,
            facet.area / x.volume(c) * x.width(c, axis),
            wall ? std::optional(FitTerm{c, *wall, is_at_node ? 1 : own}) : std::nullopt);
  }
  return observations;
}

std::optional<Interface> ProbeFit::interface_near(Index c) const {
  const Metric x = body_.geometry().on_host();
  std::optional<Interface> nearest = nodes_[c].interface;
  if (nearest) nearest->height -= dot(nodes_[c].offset, nearest->normal);
  if (nodes_[c].is_mixed || (body_.is_cut(c) && nodes_[c].wall)) return nearest;
  for (int side = 0; side < side_count; ++side) {
    const std::optional<Index> beyond = body_.neighbour(c, side);
    std::optional<Interface> plane = beyond ? nodes_[*beyond].interface : std::nullopt;
    if (!plane) continue;
    const double distance = 0.5 * (x.width(c, axis_of(side)) + x.width(*beyond, axis_of(side)));
    plane->height -= dot(distance * normal_of(side) + nodes_[*beyond].offset, plane->normal);
    if (!nearest || std::fabs(plane->height) < std::fabs(nearest->height)) nearest = plane;
  }
  return nearest;
}

// The features are the position, and the height above the plane of what lies in the insulator, both in cells.
// Nodes in a third material, or in a conductor that faces this one, are left out.
std::vector<ProbeFit::Observation> ProbeFit::observe_kink(Index c, const Point& offset,
                                                          const Interface& plane, Vector& wanted) const {
  const double width = largest_width(body_.geometry(), c);
  const Label conductor = nodes_.material_of(plane.conductor);
  const auto height_at = [&](const Point& at) { return plane.height + dot(at, plane.normal); };
  const auto height_of_node = [&](Index cell, const Point& at) {
    if (nodes_.material_at(cell) == conductor) return 0.0;
    return std::max(height_at(at), 0.0);
  };
  const double own_height = height_of_node(c, nodes_[c].offset);
  const auto features = [&](const Point& at, double height) {
    const Point way = (1 / width) * (at - nodes_[c].offset);
    return Vector{way[0], way[1], way[2], (height - own_height) / width};
  };
  const bool may_insulate = nodes_[c].interface || nodes_.material_at(c) != conductor;
  const double height = may_insulate ? std::max(height_at(offset), 0.0) : 0;
  wanted = features(offset, height);
  std::vector<Observation> observations;
  for (const auto& [cell, at] : cells_joined_to(c)) {
    const Label material = nodes_.material_at(cell);
    const std::optional<Interface>& own = nodes_[cell].interface;
    if (material != conductor &&
        (material != nodes_.material_of(plane.insulator) || height + own_height == 0))
      continue;
    if (material == conductor && own && dot(own->normal, plane.normal) < 0) continue;
    const Point away = (1 / width) * (at - offset);
    observations.push_back(
        {features(at, height_of_node(cell, at)), std::pow(0.25 + dot(away, away), -3), FitTerm{cell, -1, 1}});
  }
  return observations;
}

std::optional<ProbeFit::Layer> ProbeFit::layer_near(Index c, const Point& offset) const {
  if (problem_.holds_fluid) return std::nullopt;
  std::map<Label, std::vector<Layer::Piece>> pieces;
  std::optional<Layer> layer;
  double nearest = std::numeric_limits<double>::infinity();
  const auto add = [&](const CutPiece& piece, const Point& at, Label own, Label other, const Point& inward) {
    if (!is_solid(own) || own == other || (is_solid(other) && nodes_.has_contact(own, other))) return;
    const auto k = [&](Label material) { return nodes_.conductivity(material, piece.centroid, inward); };
    const double contrast = is_solid(other) ? k(other) / k(own) : 1;
    pieces[own].push_back({at, inward, contrast});
    if (contrast > high_contrast && length_of(at - offset) < nearest)
      std::tie(nearest, layer) = std::pair(length_of(at - offset), Layer{own, inward});
  };
  for (const auto& [cell, node] : cells_joined_to(c)) {
    for (const CutPiece& piece : body_.pieces_of(cell)) {
      if (!is_slanted_surface(piece)) continue;
      const Point at = node - nodes_[cell].offset + nodes_.offset_of(cell, piece.centroid);
      const Label near = nodes_.material_of(piece.labels.owner);
      const Label far = nodes_.material_of(piece.labels.beyond);
      add(piece, at, far, near, piece.normal);
      add(piece, at, near, far, -1.0 * piece.normal);
    }
  }
  if (!layer) return std::nullopt;
  for (const Layer::Piece& piece : pieces[layer->material]) {
    const double cosine = dot(piece.normal, layer->normal);
    if (std::fabs(cosine) > 0.5) layer->surfaces[cosine > 0 ? 0 : 1].push_back(piece);
  }
  if (layer->surfaces[1].empty()) return std::nullopt;
  // Surfaces that face away from each other bound a thin conductor, and give a negative thickness.
  layer->thickness = layer->depth_below(0, offset) + layer->depth_below(1, offset);
  const bool is_thin =
      layer->thickness > 0 && layer->thickness < thickest_layer * width_across_surfaces(body_, {&c, 1});
  return is_thin ? layer : std::nullopt;
}

std::optional<Label> ProbeFit::thin_layer_near(Index c, const Point& point) const {
  const std::optional<Layer> layer = layer_near(c, nodes_.offset_of(c, point));
  return layer ? std::optional(layer->material) : std::nullopt;
}

// The features are the position along the layer, in cells, and the resistance across it.
std::vector<ProbeFit::Observation> ProbeFit::observe_ramp(Index c, const Point& offset, const Layer& layer,
                                                          Vector& wanted) const {
  const double width = largest_width(body_.geometry(), c);
  const auto share_of_node = [&](Index cell, const Point& at) {
    if (nodes_.material_at(cell) == layer.material) return layer.share_at(at, std::nullopt);
    if (const std::optional<Interface>& own = nodes_[cell].interface)
      return layer.share_at(at, dot(own->normal, layer.normal) > 0 ? 0 : 1);
    return layer.share_at(at, layer.nearer_surface(at));
  };
  const double own_share = share_of_node(c, nodes_[c].offset);
  const auto features = [&](const Point& at, double share) {
    const Point way = (1 / width) * (at - nodes_[c].offset);
    const Point along = way - dot(way, layer.normal) * layer.normal;
    return Vector{along[0], along[1], along[2], share - own_share};
  };
  const auto nearness = [&](const Point& at) {
    return std::pow(0.25 + dot(at - offset, at - offset) / (width * width), -3);
  };
  wanted = features(offset, layer.share_at(offset));
  std::vector<Observation> observations;
  for (const auto& [cell, at] : cells_joined_to(c))
    observations.push_back({features(at, share_of_node(cell, at)), nearness(at), FitTerm{cell, -1, 1}});

  // A wall's flux times its own resistance is the rise to the wall.
  std::vector<Resistor> resistors;
  for (const auto& [facet, wall] : walls_of(c)) {
    if (!wall || facet.piece == nullptr || !is_slanted_surface(*facet.piece) ||
        nodes_.material_of(facet.owner) != layer.material)
      continue;
    resistors.clear();
    nodes_.add_resistors(facet, resistors);
    const Point foot = nodes_.offset_of(c, nodes_.foot_on(facet));
    observations.push_back({features(foot, dot(facet.normal, layer.normal) > 0 ? 1 : 0),
                            nearness(foot) * facet.area * width / body_.geometry().on_host().volume(c),
                            FitTerm{c, *wall, nodes_.resistance(resistors, facet.normal)}});
  }
  return observations;
}

std::vector<ProbeFit::Observation> ProbeFit::observe_around(Index c, const Point& offset,
                                                            Vector& wanted) const {
  if (is_smooth_around(c)) return observe_quadratic(c, offset, wanted);
  if (const std::optional<Layer> layer = layer_near(c, offset))
    return observe_ramp(c, offset, *layer, wanted);
  const std::optional<Interface> plane = interface_near(c);
  return plane ? observe_kink(c, offset, *plane, wanted) : observe_plane(c, offset, wanted);
}

// The normal equations are regularised: what nothing determines is 0, and curvature costs a little.
void ProbeFit::add_terms(Index c, const Point& point, std::vector<FitTerm>& terms) const {
  Vector wanted;
  const Point offset = nodes_.offset_of(c, point);
  const std::vector<Observation> observations = observe_around(c, offset, wanted);
  const std::size_t size = wanted.size();
  std::vector<Vector> equations(size, Vector(size + 1));
  for (const auto& [row, weight, term] : observations) {
    for (std::size_t n = 0; n < size * size; ++n)
      equations[n / size][n % size] += weight * row[n / size] * row[n % size];
  }
  const double trace = equations[0][0] + equations[1][1] + equations[2][2];
  if (!(trace > 0)) return;
  for (std::size_t n = 0; n < size; ++n) {
    equations[n][n] += (n < 3 ? 1e-13 : 1e-4) * trace;
    equations[n][size] = wanted[n];
  }
  const Vector dual = solve_augmented(equations);
  for (const auto& [row, weight, term] : observations) {
    if (term) terms.push_back({term->cell, term->wall, term->weight * weight * product_of(row, dual)});
  }
}

}  // namespace heptad::conduction

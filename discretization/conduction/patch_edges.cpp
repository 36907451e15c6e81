#include "discretization/conduction/patch_edges.hpp"

#include <set>

#include "discretization/geometry/resolution.hpp"

namespace heptad::conduction {
namespace {

// Two facets lie on one surface if the cosine between their normals exceeds this.
constexpr double least_cosine = 0.7;

// A film needs this firmness to be corrected, and two cells need this difference in cover to have an edge.
constexpr double least_firmness = 0.02;
constexpr double least_difference = 1e-6;

// The heat that passes an edge reaches about this deep, in widths of a cell across the edge. In a deep solid,
// these are also the conductances per length of edge, over the conductivity.
constexpr double reach_of_constriction = 1.3;
constexpr double reach_of_wall = 0.32;

// The wall's reach grows with the depth of the node, and falls with the height of its cell.
constexpr double reach_per_depth = 0.43;
constexpr double reach_per_height = 0.165;
constexpr Interval reaches{0.1, 0.7};

// A stream carries heat past a constriction, and leaves about this share of it. The share is fitted to strips
// at Peclet numbers from 0.25 to 5000.
constexpr double constriction_in_fluid = 0.25;

// The solid under a surface is sampled in layers whose depths grow by sqrt 2, down to 4 widths of a cell.
constexpr int layer_count = 24;
constexpr double deepest_layer = 4;

// The side of the grid that a point has passed, if any.
int side_passed(const Grid& grid, const Point& at) {
  for (int a = 0; a < 3; ++a) {
    if (at[a] < grid.axes[a].faces.front()) return 2 * a;
    if (at[a] > grid.axes[a].faces.back()) return 2 * a + 1;
  }
  return no_side;
}

// The rate at which a species decays, or is drawn toward a level, at t = 0.
double loss_rate(const Problem& problem, const Point& at) {
  double rate = problem.decay(at);
  for (const Region& region : problem.regions) {
    if ((region.supply || region.uptake) && region.holds(at))
      rate += region.supply.value_or(0)(at) + region.uptake.value_or(0)(at);
  }
  return std::fmax(rate, 0.0);
}

// Only a patch can end within a surface, or else a void that meets another.
bool may_have_edges(const Problem& problem) {
  std::set<int> voids;
  for (const Region& region : problem.regions) {
    if (region.boundary) voids.insert(*region.boundary);
  }
  return std::ranges::any_of(problem.boundaries, &Boundary::has_outside) &&
         (voids.size() > 1 || std::ranges::any_of(problem.boundaries, &Patch::is_limited));
}

}  // namespace

// The part of a cell's surface that is about parallel to a patch.
struct PatchEdges::Cover {
  double area = 0;
  double covered = 0;
  Bounds bounds = no_bounds;
  int beside = -1;  // the largest facet that is not wholly covered

  double share() const { return covered / area; }
};

// The solid under a facet. Its unit of length is a cell's width across the edge, scaled for anisotropy, and
// its conductances are per length of edge and over the conductivity at the surface.
struct PatchEdges::Substrate {
  using Layers = std::array<double, layer_count>;

  Resistor resistor;  // of the material at the surface, and one unit long
  double resistance;
  Layers conductivities{};  // along the surface
  Layers bottlenecks{};     // the least conductivity down to each layer, which is 0 beyond a contact
  double loss = 0;          // the conductance to a boundary behind a thin solid, or to a species' sinks

  static double bottom_of(int layer) {
    return layer < 0 ? 0 : deepest_layer * std::exp2(0.5 * (layer + 1 - layer_count));
  }

  static double conductance_of(const Layers& layers, double reach) {
    double sum = 0;
    for (int n = 0; n < layer_count; ++n) {
      const double rest = n + 1 < layer_count ? std::exp(-bottom_of(n) / reach) : 0;
      sum += layers[n] * reach * (std::exp(-bottom_of(n - 1) / reach) - rest);
    }
    return sum;
  }

  // Both err toward less correction, so that a wall shorts no insulator, and a constriction chokes no
  // conductor.
  double conductance_of_wall(double reach) const { return conductance_of(bottlenecks, reach); }
  double spreading() const { return conductance_of(conductivities, reach_of_constriction) + loss; }
};

PatchEdges::PatchEdges(const Body& body, const Problem& problem, const Nodes& nodes)
    : body_(body),
      problem_(problem),
      nodes_(nodes),
      x_(body.geometry().on_host()),
      may_exist_(may_have_edges(problem)) {}

double PatchEdges::conductivity_under(const Facet& facet, const Point& direction) const {
  return nodes_.conductivity(body_.material_under(facet), nodes_.sample_point(facet.cell, facet.owner),
                             direction);
}

double PatchEdges::firmness_of(const Facet& facet) const {
  if (facet.boundary == std::ssize(problem_.boundaries)) return 0;
  const Boundary& boundary = problem_.boundaries[facet.boundary];
  if (boundary.is_on_background) return 0;  // an inlet's temperature is carried in, and not conducted
  if (boundary.kind != BoundaryKind::convection || boundary.h.uses_fields())
    return truth(boundary.kind == BoundaryKind::temperature);
  const double k = conductivity_under(facet, facet.normal);
  return firmness_of_film(largest_film(boundary, facet.centroid) *
                          largest_width(body_.geometry(), facet.cell) / k);
}

// A weaker film leaves its facet open in part. Heat does not spread from the patch into a far poorer
// conductor, or across a contact, so a facet of those counts as covered.
double PatchEdges::share_covered(const Facet& facet, const Facet& patch, double firmness) const {
  if (nodes_.has_contact(body_.material_under(facet), body_.material_under(patch))) return 1;
  const double ratio = conductivity_under(facet, facet.normal) / conductivity_under(patch, patch.normal);
  return 1 - std::max(1 - firmness_of(facet) / firmness, 0.0) * std::min(ratio, 1.0);
}

PatchEdges::Cover PatchEdges::cover_by(const Facet& patch, double firmness,
                                       std::span<const Facet> facets) const {
  Cover cover;
  for (int n = 0; n < std::ssize(facets); ++n) {
    const Facet& facet = facets[n];
    if (dot(facet.normal, patch.normal) < least_cosine) continue;
    const double share = facet.boundary == patch.boundary ? 1 : share_covered(facet, patch, firmness);
    cover.area += facet.area;
    cover.covered += share * facet.area;
    cover.bounds = hull_of(cover.bounds, body_.bounds_of(facet));
    if (share < 1 - least_difference && (cover.beside < 0 || facet.area > facets[cover.beside].area))
      cover.beside = n;
  }
  return cover;
}

// The largest film coefficient among the boundaries that may lie where a line has left the solid.
double PatchEdges::film_behind(const Point& at) const {
  const int side = side_passed(problem_.grid, at);
  const int of_void = side == no_side ? boundary_of(body_.label_at(at)) : no_boundary;
  double largest = 0;
  for (int n = 0; n < std::ssize(problem_.boundaries); ++n) {
    const Boundary& boundary = problem_.boundaries[n];
    Bounds along = boundary.bounds;
    if (side != no_side) along[axis_of(side)] = {};
    const bool may_lie_there = n == of_void || boundary.part_of == of_void ||
                               (std::ranges::count(boundary.sides, side) > 0 && meet(along, bounds_at(at)));
    if (!may_lie_there || !boundary.has_outside()) continue;
    const bool is_known = boundary.kind == BoundaryKind::convection && !boundary.h.uses_fields();
    largest = std::fmax(largest, is_known ? largest_film(boundary, at) : Interval{}.to);
  }
  return largest;
}

// The centroid of a curved facet may lie just outside the solid, so a void ends the substrate only once that
// has begun.
PatchEdges::Substrate PatchEdges::substrate_of(const Facet& facet, const Point& across_edge,
                                               double width) const {
  const Label top = body_.material_under(facet);
  const double along = conductivity_under(facet, across_edge);
  const double across = conductivity_under(facet, facet.normal);
  const double unit = width * std::sqrt(across / along);
  Substrate substrate{{nodes_.sample_point(facet.cell, facet.owner), unit, top}, unit / across};
  const Point start = nodes_.offset_of(facet.cell, facet.centroid);
  double bottleneck = 1;
  double resistance = 0;   // per unit area, down to the layer
  double attenuation = 0;  // by the sinks above the layer
  for (int n = 0; n < layer_count; ++n) {
    const Interval depths{unit * Substrate::bottom_of(n - 1), unit * Substrate::bottom_of(n)};
    const Point at = nodes_.point_at(facet.cell, start - depths.middle() * facet.normal);
    const Label material = side_passed(problem_.grid, at) == no_side ? body_.label_at(at) : void_bit;
    const double weight =
        std::exp(-attenuation - depths.from / (reach_of_constriction * unit)) * substrate.resistance;
    if (!is_solid(material) || material == no_label) {
      if (resistance == 0) continue;
      substrate.loss += weight / (resistance + 1 / film_behind(at));
      break;
    }
    substrate.conductivities[n] = nodes_.conductivity(material, at, across_edge) / along;
    bottleneck = nodes_.has_contact(top, material) ? 0 : std::min(bottleneck, substrate.conductivities[n]);
    substrate.bottlenecks[n] = bottleneck;
    const double k = nodes_.conductivity(material, at, facet.normal);
    const double rate = loss_rate(problem_, at);
    resistance += depths.length() / k;
    substrate.loss += weight * rate * depths.length();
    attenuation += depths.length() * std::sqrt(rate / k);
  }
  return substrate;
}

// The centroids of the two parts of a surface lie half its width apart, wherever the edge is.
std::optional<Constriction> PatchEdges::constriction_of(const Facet& facet,
                                                        std::span<const Facet> facets) const {
  const auto is_alike = [&](const Facet& other) { return other.boundary == facet.boundary; };
  if (!may_exist_ || std::ranges::all_of(facets, is_alike)) return std::nullopt;
  const double firmness = firmness_of(facet);
  if (!(firmness > least_firmness)) return std::nullopt;
  const Cover cover = cover_by(facet, firmness, facets);
  if (cover.beside < 0) return std::nullopt;
  const Facet& beside = facets[cover.beside];
  Point across = nodes_.offset_of(facet.cell, beside.centroid) - nodes_.offset_of(facet.cell, facet.centroid);
  for (int a = 0; a < 3; ++a) across[a] *= truth(problem_.grid.axes[a].cells() > 1);
  const double width = 2 * length_of(across);
  if (!(width > 0)) return std::nullopt;
  // Between two materials, the cover has already allowed for the one beside the patch.
  const bool is_one_material = body_.material_under(beside) == body_.material_under(facet);
  const Substrate substrate = substrate_of(is_one_material ? beside : facet, (2 / width) * across, width);
  Resistor resistor = substrate.resistor;
  resistor.length *= (1 - cover.share()) / substrate.spreading();
  if (problem_.holds_fluid && resistor.material == label_of(0)) resistor.length *= constriction_in_fluid;
  if (!std::isfinite(resistor.length)) return std::nullopt;

  // Only flat cells resolve a heated layer that is thinner than they are wide.
  const bool resolves_early_layer = problem_.scheme && !problem_.holds_fluid &&
                                    3 * x_.width(facet.cell, axis_of(facet.side)) < substrate.resistor.length;
  const Material& material = problem_.materials[resistor.material - 1];
  const double capacity = material.density(resistor.at, 0, &material.typical_temperature) *
                          material.specific_heat(resistor.at, 0, &material.typical_temperature);
  return Constriction{{resistor, cover.beside},
                      resolves_early_layer ? capacity * substrate.resistor.length * substrate.resistance : 0};
}

// The length of the line in which a surface passes from a cell to the patch's, which lies beyond that side.
double PatchEdges::length_of_trace(const Facet& patch, int side, const Bounds& own,
                                   const Bounds& beyond) const {
  const int axis = axis_of(side);
  const Bounds cell = x_.bounds(patch.cell);
  const double face = is_lower(side) ? cell[axis].to : cell[axis].from;
  const double end = is_lower(side) ? beyond[axis].to : beyond[axis].from;
  const Point direction = cross(patch.normal, normal_of(side));
  if (std::fabs(end - face) > 1e-3 * cell[axis].length() || length_of(direction) < 1e-6) return 0;
  double length = 0;
  for (const int a : {(axis + 1) % 3, (axis + 2) % 3}) {
    const double shared = std::min(own[a].to, beyond[a].to) - std::max(own[a].from, beyond[a].from);
    if (shared < -0.1 * cell[a].length()) return 0;
    length +=
        std::fabs(direction[a]) * std::max(shared, 0.0) * x_.scale(axis == 0 ? face : patch.centroid[0], a);
  }
  return length / length_of(direction);
}

std::optional<EdgeWall> PatchEdges::wall_to(const Facet& patch, std::span<const Facet> of_patch, int side,
                                            std::span<const Facet> facets) const {
  const auto is_alike = [&](const Facet& other) { return other.boundary == patch.boundary; };
  if (std::ranges::all_of(facets, is_alike)) return std::nullopt;
  const double firmness = firmness_of(patch);
  if (!(firmness > least_firmness)) return std::nullopt;
  const Cover own = cover_by(patch, firmness, facets);
  if (own.beside < 0) return std::nullopt;
  const Cover beyond = cover_by(patch, firmness, of_patch);
  const double difference = beyond.share() - own.share();
  const double length = length_of_trace(patch, side, own.bounds, beyond.bounds);
  const Facet& beside = facets[own.beside];
  if (!(difference > least_difference && length > 0)) return std::nullopt;

  const Index c = beside.cell;
  const int axis = axis_of(side);
  const double width = 0.5 * (x_.width(c, axis) + x_.width(patch.cell, axis));
  const double depth = std::fabs(nodes_.depth_below(beside, nodes_[c].offset));
  const double height = x_.width(c, axis_of(beside.side));
  // The poorer substrate of the two sets the conductance.
  EdgeWall wall{{{}, own.beside}, 0, patch.boundary, side, patch.centroid, patch.centroid};
  double least = Interval{}.to;
  for (const Facet* facet : {&patch, &beside}) {
    const Substrate substrate = substrate_of(*facet, normal_of(side), width);
    const double reach =
        reach_of_wall + (reach_per_depth * depth - reach_per_height * height) / substrate.resistor.length;
    const double area = substrate.conductance_of_wall(std::clamp(reach, reaches.from, reaches.to)) * width *
                        length * difference * patch.area / beyond.covered;
    if (!(area / substrate.resistance < least)) continue;
    least = area / substrate.resistance;
    std::tie(wall.resistor, wall.area) = std::pair(substrate.resistor, area);
  }

  // The patch's temperature goes on beyond the edge only where its formula is smooth.
  const Formula& outside = problem_.boundaries[patch.boundary].value;
  const Point foot = nodes_.foot_on(beside);
  if (outside.axes() != 0 && std::isfinite(outside(foot)) &&
      enclose(outside, hull_of(bounds_at(foot), bounds_at(patch.centroid)), {0, 0}).switches == 0)
    wall.foot = foot;
  return wall.area > 0 ? std::optional(wall) : std::nullopt;
}

std::vector<EdgeWall> PatchEdges::walls_of(std::span<const Facet> facets) const {
  std::vector<EdgeWall> walls;
  std::vector<Facet> beyond;
  for (int side = 0; side < side_count; ++side) {
    const std::optional<Index> c = body_.neighbour(facets.front().cell, side);
    const auto may_pass = [&](const Facet& facet) { return std::fabs(facet.normal[axis_of(side)]) < 1; };
    if (!c || std::ranges::none_of(facets, may_pass)) continue;
    body_.facets_of(*c, beyond, side);
    for (const Facet& patch : beyond) {
      if (const std::optional<EdgeWall> wall = wall_to(patch, beyond, side, facets)) walls.push_back(*wall);
    }
  }
  return walls;
}

}  // namespace heptad::conduction

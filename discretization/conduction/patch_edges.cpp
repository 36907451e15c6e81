#include "discretization/conduction/patch_edges.hpp"

#include <set>

#include "discretization/geometry/resolution.hpp"

namespace heptad::conduction {
namespace {

// Two facets lie on one surface if the cosine between their normals exceeds this.
constexpr double least_cosine = 0.7;

// A weaker film has no edge, and nor has a smaller difference in cover.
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

// A stream carries heat past a constriction. This share of it is fitted to strips at Peclet numbers up to
// 5000.
constexpr double constriction_in_fluid = 0.25;

// The solid under a surface is sampled in layers whose depths grow by sqrt 2, down to 4 widths of a cell.
constexpr int layer_count = 24;
constexpr double deepest_layer = 4;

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

// The part of a cell's surface that is about parallel to a patch. A weaker film covers its area in part.
struct PatchEdges::Cover {
  double area = 0;
  double covered = 0;
  Bounds bounds = no_bounds;
  int beside = -1;  // the largest facet that is not wholly covered

  double share() const { return covered / area; }
};

// The solid under a facet. Depths count in units of `width`, which allows for anisotropy.
struct PatchEdges::Substrate {
  Resistor resistor;  // of the material at the surface, as long as `width`
  double resistance;
  std::array<double, layer_count> conductivities;  // along the surface, over that at the surface

  static double bottom_of(int layer) {
    return layer < 0 ? 0 : deepest_layer * std::exp2(0.5 * (layer + 1 - layer_count));
  }

  // The conductance per length of edge, over the conductivity at the surface. A wall must not short a poor
  // conductor, so for it no layer counts more than those above it.
  double conductance(double reach, bool is_for_wall) const {
    double sum = 0;
    double least = 1;
    for (int n = 0; n < layer_count; ++n) {
      least = std::min(least, conductivities[n]);
      const double rest = n + 1 < layer_count ? std::exp(-bottom_of(n) / reach) : 0;
      sum += (is_for_wall ? least : conductivities[n]) * reach * (std::exp(-bottom_of(n - 1) / reach) - rest);
    }
    return sum;
  }
};

PatchEdges::PatchEdges(const Body& body, const Problem& problem, const Nodes& nodes)
    : body_(body),
      problem_(problem),
      nodes_(nodes),
      x_(body.geometry().on_host()),
      may_exist_(may_have_edges(problem)) {}

double PatchEdges::firmness_of(const Facet& facet) const {
  if (facet.boundary == std::ssize(problem_.boundaries)) return 0;
  const Boundary& boundary = problem_.boundaries[facet.boundary];
  if (boundary.is_on_background) return 0;  // an inlet's temperature is carried in, and not conducted
  if (boundary.kind != BoundaryKind::convection || boundary.h.uses_fields())
    return truth(boundary.kind == BoundaryKind::temperature);
  const double k = nodes_.conductivity(body_.material_under(facet), facet.centroid, facet.normal);
  return firmness_of_film(largest_film(boundary, facet.centroid) *
                          largest_width(body_.geometry(), facet.cell) / k);
}

PatchEdges::Cover PatchEdges::cover_by(const Facet& patch, double firmness,
                                       std::span<const Facet> facets) const {
  Cover cover;
  for (int n = 0; n < std::ssize(facets); ++n) {
    const Facet& facet = facets[n];
    if (dot(facet.normal, patch.normal) < least_cosine) continue;
    const double share = facet.boundary == patch.boundary ? 1 : std::min(firmness_of(facet) / firmness, 1.0);
    cover.area += facet.area;
    cover.covered += share * facet.area;
    cover.bounds = hull_of(cover.bounds, body_.bounds_of(facet));
    if (share < 1 - least_difference && (cover.beside < 0 || facet.area > facets[cover.beside].area))
      cover.beside = n;
  }
  return cover;
}

// The centroid of a curved facet may lie just outside the solid. A contact or a void ends the substrate.
PatchEdges::Substrate PatchEdges::substrate_of(const Facet& facet, const Point& across_edge,
                                               double width) const {
  const Label top = body_.material_under(facet);
  const double along = nodes_.conductivity(top, facet.centroid, across_edge);
  const double across = nodes_.conductivity(top, facet.centroid, facet.normal);
  const double unit = width * std::sqrt(across / along);
  Substrate substrate{{facet.centroid, unit, top}, unit / across, {}};
  const Point start = nodes_.offset_of(facet.cell, facet.centroid);
  bool has_entered = false;
  for (int n = 0; n < layer_count; ++n) {
    const double depth = 0.5 * unit * (Substrate::bottom_of(n - 1) + Substrate::bottom_of(n));
    const Point at = nodes_.point_at(facet.cell, start - depth * facet.normal);
    const Label material = body_.label_at(at);
    const bool conducts = is_solid(material) && material != no_label && !nodes_.has_contact(top, material);
    if (has_entered && !conducts) break;
    has_entered = conducts;
    if (conducts) substrate.conductivities[n] = nodes_.conductivity(material, at, across_edge) / along;
  }
  return substrate;
}

// The centroids of the two parts of a surface lie half its width apart, wherever the edge is.
std::optional<EdgeTerm> PatchEdges::constriction_of(const Facet& facet, std::span<const Facet> facets) const {
  const auto is_alike = [&](const Facet& other) { return other.boundary == facet.boundary; };
  if (!may_exist_ || std::ranges::all_of(facets, is_alike)) return std::nullopt;
  const double firmness = firmness_of(facet);
  if (!(firmness > least_firmness)) return std::nullopt;
  const Cover cover = cover_by(facet, firmness, facets);
  if (cover.beside < 0) return std::nullopt;
  Point across = nodes_.offset_of(facet.cell, facets[cover.beside].centroid) -
                 nodes_.offset_of(facet.cell, facet.centroid);
  for (int a = 0; a < 3; ++a) across[a] *= truth(problem_.grid.axes[a].cells() > 1);
  const double width = 2 * length_of(across);
  if (!(width > 0)) return std::nullopt;
  Substrate substrate = substrate_of(facet, (2 / width) * across, width);
  substrate.resistor.length *= (1 - cover.share()) / substrate.conductance(reach_of_constriction, false);
  if (problem_.holds_fluid && substrate.resistor.material == label_of(0))
    substrate.resistor.length *= constriction_in_fluid;
  return std::isfinite(substrate.resistor.length) ? std::optional(EdgeTerm{substrate.resistor, cover.beside})
                                                  : std::nullopt;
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
  if (!(difference > least_difference && length > 0) ||
      nodes_.has_contact(body_.material_under(patch), body_.material_under(beside)))
    return std::nullopt;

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
    const double area = substrate.conductance(std::clamp(reach, reaches.from, reaches.to), true) * width *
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

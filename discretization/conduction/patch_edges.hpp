// The edge of a patch that has a fixed temperature or a strong film, where the same surface goes on without
// one. The flux there goes as 1 / sqrt(distance). Plain cells then act as if the edge lay up to half a cell
// away, which is an error of first order in the patch's flow. Two terms put the edge in its place:
//
// - An edge wall joins the patch to the surface of the next cell, which the patch covers less.
// - A facet that covers only a share of its cell's surface gets a constriction resistance, in proportion to
//   the rest.
//
// Both vanish for a solution that is smooth across the edge. Their constants are those with which a plane
// lattice reproduces the exact solution near a straight edge.
#pragma once

#include "discretization/conduction/nodes.hpp"

namespace heptad::conduction {

struct EdgeTerm {
  Resistor resistor;
  int beside;  // the place among the cell's facets of the largest one that lies beyond the edge
};

struct Constriction : EdgeTerm {
  double spreading_time;  // see CutWall
};

struct EdgeWall : EdgeTerm {
  double area;  // over the resistance, the wall's conductance if the patch has a fixed temperature
  int boundary;
  int toward;      // the side of the cell beyond which the patch lies
  Point centroid;  // of the patch's facet there
  Point foot;      // where the patch's temperature is taken
};

class PatchEdges {
 public:
  PatchEdges(const Body& body, const Problem& problem, const Nodes& nodes);

  bool may_exist() const { return may_exist_; }

  // These take all the facets of one cell. For its walls, the cell must be this rank's.
  std::optional<Constriction> constriction_of(const Facet& facet, std::span<const Facet> facets) const;
  std::vector<EdgeWall> walls_of(std::span<const Facet> facets) const;

 private:
  struct Cover;
  struct Substrate;

  double conductivity_under(const Facet& facet, const Point& direction) const;
  double firmness_of(const Facet& facet) const;
  double share_covered(const Facet& facet, const Facet& patch, double firmness) const;
  Cover cover_by(const Facet& patch, double firmness, std::span<const Facet> facets) const;
  double film_behind(const Point& at) const;
  Substrate substrate_of(const Facet& facet, const Point& across_edge, double width) const;
  double length_of_trace(const Facet& patch, int side, const Bounds& own, const Bounds& beyond) const;
  std::optional<EdgeWall> wall_to(const Facet& patch, std::span<const Facet> of_patch, int side,
                                  std::span<const Facet> facets) const;

  const Body& body_;
  const Problem& problem_;
  const Nodes& nodes_;
  Metric x_;
  bool may_exist_;
};

}  // namespace heptad::conduction

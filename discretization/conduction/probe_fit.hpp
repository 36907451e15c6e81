// The temperature at a point of a solid that has cut cells. Within one isotropic material, a quadratic
// through the node of the point's cell is fitted to the nodes around it and to its walls, by weighted least
// squares. Elsewhere a plane through the node of the point's cell is fitted, by least squares, to the nodes
// beyond its open faces and to the fluxes through its walls. Distances along each axis count as resistances,
// so the fit is exact for a linear field and for layers along an axis. At a slanted interface of high
// contrast, a plane with a kink at the interface is fitted to the nodes around, or with a ramp across a thin
// insulating layer.
#pragma once

#include "discretization/conduction/nodes.hpp"

namespace heptad::conduction {

// The weight of a neighbour's temperature less the cell's own, or of the flux through a wall.
struct FitTerm {
  Index cell;
  int wall;  // -1 for a neighbour
  double weight;
};

class ProbeFit {
 public:
  ProbeFit(const Body& body, const Problem& problem, const Network& network)
      : body_(body), problem_(problem), network_(network), nodes_(body, problem) {}

  // Whether the point lies in the cell's solid, or so near it that it may lie on the true surface.
  bool reaches(Index c, const Point& point) const;

  // Whether the cells around are of one isotropic material.
  bool is_smooth_around(Index c) const;

  // The material of the thin slanted insulator, if any, that passes near the point.
  std::optional<Label> thin_layer_near(Index c, const Point& point) const;

  // Appends the terms that give the temperature at the point, less that of the cell.
  void add_terms(Index c, const Point& point, std::vector<FitTerm>& terms) const;

 private:
  struct Observation;
  struct Layer;

  // A cell that open faces lead to, with the offset of its node from the centre of the first cell.
  std::vector<std::pair<Index, Point>> cells_joined_to(Index c) const;
  std::vector<std::pair<Facet, std::optional<int>>> walls_of(Index c) const;

  // The interface in the cell or beyond one of its faces, with the height of the cell's centre above it.
  std::optional<Interface> interface_near(Index c) const;

  std::optional<Layer> layer_near(Index c, const Point& offset) const;

  // These leave the features of the point in `wanted`.
  std::vector<Observation> observe_quadratic(Index c, const Point& offset, std::vector<double>& wanted) const;
  std::vector<Observation> observe_plane(Index c, const Point& offset, std::vector<double>& wanted) const;
  std::vector<Observation> observe_kink(Index c, const Point& offset, const Interface& plane,
                                        std::vector<double>& wanted) const;
  std::vector<Observation> observe_ramp(Index c, const Point& offset, const Layer& layer,
                                        std::vector<double>& wanted) const;
  std::vector<Observation> observe_around(Index c, const Point& offset, std::vector<double>& wanted) const;

  const Body& body_;
  const Problem& problem_;
  const Network& network_;
  Nodes nodes_;
};

}  // namespace heptad::conduction

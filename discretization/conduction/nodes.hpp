// The node of each cell, and the materials between it and other points, on the host. network.hpp has the
// scheme. Positions are offsets from a cell's centre, in lengths along the axes.
#pragma once

#include "discretization/conduction/network.hpp"

namespace heptad::conduction {

// Conductivities differ greatly beyond this ratio.
inline constexpr double high_contrast = 3;

// A slanted layer needs this thickness, in cells, to keep the nodes on its two sides apart.
inline constexpr double too_thin = 1.25;

// A cell may hold both surfaces of a slanted layer that is thinner than this many cells.
inline constexpr double cell_diagonal = 1.75;

inline bool is_slanted_surface(const CutPiece& piece) {
  const auto [from, to] = piece.extent[axis_of(piece.side)];
  return piece.kind == CutPiece::surface && to - from > 1e-5;
}

// The width against which a layer counts as thin: the largest of these cells, except along an axis to which
// all their slanted surfaces are parallel, as they are to that of a pipe.
double width_across_surfaces(const Body& body, std::span<const Index> cells);

// The largest film coefficient that is known to occur at a point. It must not depend on the temperature.
double largest_film(const Boundary& boundary, const Point& at);

// A stretch of a line that has one material. The ends of a line go on without limit.
struct Segment {
  double end;
  Label owner;
  Point at;      // where the material's formulas are sampled
  double slant;  // the cosine between the line and the normal of the interface at its end
};

using Line = std::vector<Segment>;

// A slanted or curved surface between a conductor and a far poorer one, as a plane within one cell.
struct Interface {
  Label conductor;  // both are owners
  Label insulator;
  Point normal;          // out of the conductor
  double height;         // of the node above the plane
  bool joins_conductor;  // whether the node holds the conductor's temperature, continued to its place
};

// One surface of a thin slanted conductor in a thick insulator, as a plane within one cell. The paths through
// the conductor pull the cell's node toward its temperature, the more so the more heat they carry.
struct Sheet {
  Label insulator;  // an owner
  Point normal;     // out of the conductor
  double height;    // of the node above the plane
  double thickness;
  double pull;  // from 0 for none to 1 for all the way

  // The height, counted in insulator alone, whose temperature the node holds.
  double pulled_height() const {
    return (1 - pull) * (height > 0 ? height : std::min(height + thickness, 0.0));
  }
};

struct Node {
  Point offset{};
  double moved = 0;  // how far it has moved along `normal`, into the solid
  Point normal{};
  Point foot{};                // the nearest point of the wall that has moved it
  int boundary = -1;           // that wall's
  std::optional<Facet> wall;   // the largest of the cell
  Label sunk_into = no_label;  // the material to which it has sunk through the coating of a slanted wall
  std::optional<Interface> interface;
  bool is_inside = true;
  bool is_mixed = false;        // whether the cell holds several materials
  bool has_stiff_wall = false;  // whether a wall would move a node that lay just beyond it

  bool joins_conductor() const { return interface && interface->joins_conductor; }
};

// The way from a node to another material in its cell.
struct Way {
  int side = no_side;             // the side toward which it leads
  std::vector<Resistor> barrier;  // the contacts and the third materials on it
  double resistance = 0;          // per unit area, as far as the middle of that material
};

class Nodes {
 public:
  Nodes(const Body& body, const Problem& problem);

  const Node& operator[](Index c) const { return body_.is_cut(c) ? nodes_[body_.position_of(c)] : whole_; }

  Point offset_of(Index c, const Point& point) const;
  Point point_at(Index c, const Point& offset) const;
  Label material_of(Label owner) const { return body_.label_of_owner(owner); }
  bool is_solid_body(const CutPiece& piece) const;

  // Returns the centroid of the cell's largest piece of an owner's material, or else its centre.
  Point sample_point(Index c, Label owner) const;

  // The conductivity along a unit vector, at t = 0.
  double conductivity(Label material, const Point& at, const Point& direction) const;
  double resistance(std::span<const Resistor> resistors, const Point& direction) const;

  Label material_at(Index c) const;  // at the node

  Way way_to(Index c, Label material) const;

  // Finds the surface that faces a point in the insulator.
  std::optional<Sheet> sheet_facing(Index c, Label insulator, const Point& offset) const;

  // The materials along the line through the centre. A void has that of the solid beside it.
  Line line(Index c, int axis) const;

  // Appends the resistors between two offsets on a line. Their lengths are negative if `to` is below `from`.
  void add_resistors(const Line& line, double from, double to, std::vector<Resistor>& resistors) const;

  // Appends the resistors from the node to a facet, along its normal.
  void add_resistors(const Facet& facet, std::vector<Resistor>& resistors) const;
  Point foot_on(const Facet& facet) const;
  double depth_below(const Facet& facet, const Point& offset) const;

  bool has_contact(Label a, Label b) const { return contact_between(a, b) != nullptr; }

 private:
  const Contact* contact_between(Label a, Label b) const;
  Point conormal(const Facet& facet) const;
  double film_length(const Facet& facet) const;
  double pulled_length(const Facet& facet, Label owner, double length) const;
  const CutPiece& best_conductor_in(Index c) const;
  Node place(Index c, std::span<const Facet> facets) const;
  std::optional<Interface> plane_between_materials(Index c, const Point& offset) const;
  std::optional<Interface> find_interface(Index c, const Node& node) const;

  const Body& body_;
  const Problem& problem_;
  Metric x_;
  double depth_;  // the share of a cell that a node keeps from a wall of fixed temperature
  Node whole_;
  std::vector<Node> nodes_;  // of the body's cut cells
};

}  // namespace heptad::conduction

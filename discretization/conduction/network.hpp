// The resistances that replace the regular ones at cut cells. They keep the matrix symmetric, with 7 points.
//
// A cell's unknown (node) lies at its uncut centre, even outside the solid. A face conducts by its open area.
// A wall lies at the signed distance d from the node, so that it conducts  A / (1 / h + d / k). Where that
// would not be safely positive, the node moves along the normal into the solid, and the links to it end at
// its new depth. Materials act in series along a link that crosses them, and in parallel beside one that does
// not.
//
// Neither rule suits a slanted interface of high contrast. There the node of a cut cell holds the conductor's
// temperature, continued beyond the surface. The conductor conducts by its open areas, and the insulator sees
// a wall at its true distance. The error is then of first order only in proportion to 1 / contrast.
#pragma once

#include "discretization/conduction/problem.hpp"
#include "discretization/geometry/region_cells.hpp"

namespace heptad::conduction {

// A length of a material, or a contact between two. A contact's `length` multiplies its resistance.
struct Resistor {
  Point at;  // where its formula is sampled
  double length;
  Label material;
  Label other = no_label;
};

// Resistors in series, across an area.
struct Path {
  double area;
  Subrange resistors;
};

// Without paths, a face has the regular resistance of its two half cells.
struct CutFace {
  double area;
  Subrange paths;
};

struct MaterialPart {
  Point centroid;
  double volume;
  Index cell;
  Label material;
};

// A cut cell, or a whole cell beside one. It has no parts if it is of one material whose properties are
// constant.
struct CutCell {
  double volume;
  std::array<CutFace, side_count> faces;
  Subrange parts;
  Label node_material;
  bool holds_centre;  // whether the centre lies in the solid
  bool holds_node;
  bool is_at_interface;  // whether the node's temperature is that of the surface between two materials
};

// A facet of the surface that is in a boundary or in a cut cell.
struct Wall {
  Index cell;
  int cut;  // its place among the cut walls, or -1 for a whole face of a whole cell
  Label boundary;
  std::uint8_t side;
};

// Only a wall of the kind `surface` has a true area.
enum class WallKind : std::uint8_t {
  surface,

  // A link to a node that has moved ends beside that node, where a fixed temperature may be another. The
  // difference is a wall of the neighbour, of which `centroid` is the link's end, and `foot` the node's.
  link,

  edge,  // an `EdgeWall` of patch_edges.hpp
};

struct CutWall {
  double area;
  Point centroid;
  Point normal;
  Point foot;  // the point of the wall that lies nearest to the node
  Subrange resistors;
  WallKind kind = WallKind::surface;
  std::uint8_t toward = 0;  // for an edge, the side beyond which its patch lies

  // At the edge of a patch, the place among the cell's walls of the one beyond the edge, or -1 if that is
  // insulated.
  std::int16_t beside = -1;
  bool is_constricted = false;  // whether the last resistor is the constriction at such an edge

  // The time in which heat spreads across the constriction, or 0 if that counts as steady from the start.
  float spreading_time = 0;
};

// How nearly a film fixes the temperature at the edge of a patch, from 0 to 1. The Biot number is a cell's.
HEPTAD_KERNEL double firmness_of_film(double biot) { return 1 / (1 + 1.5 / biot); }

struct WallCell {
  Index cell;
  Subrange walls;
};

struct NetworkView {
  View<const int> positions;  // of the cut cells, plus one; without data if no cell is cut
  const CutCell* cells;
  const MaterialPart* parts;
  const Path* paths;
  const Resistor* resistors;
  const WallCell* wall_cells;  // in the order of the grid
  const Wall* walls;
  const CutWall* cut_walls;
  int wall_cell_count;

  HEPTAD_KERNEL const CutCell* find(Index c) const {
    return positions.data == nullptr || positions[c] == 0 ? nullptr : &cells[positions[c] - 1];
  }

  HEPTAD_KERNEL Subrange walls_of(Index c) const {
    int first = 0;
    for (int beyond = wall_cell_count; beyond - first > 1;) {
      const int middle = (first + beyond) / 2;
      const Index at = wall_cells[middle].cell;
      const int axis = at.k != c.k ? 2 : static_cast<int>(at.j != c.j);
      (at[axis] > c[axis] ? beyond : first) = middle;
    }
    return wall_cell_count > 0 && wall_cells[first].cell == c ? wall_cells[first].walls : Subrange{};
  }
};

// The network of this rank's cells, on the host.
struct Network {
  std::vector<std::pair<Index, int>> positions;
  std::vector<CutCell> cells;
  std::vector<MaterialPart> parts;
  std::vector<Path> paths;
  std::vector<Resistor> resistors;
  std::vector<WallCell> wall_cells;
  std::vector<Wall> walls;
  std::vector<CutWall> cut_walls;
  bool has_walls_beside_edges = false;
};

inline bool is_wall(const Facet& facet, const Problem& problem) {
  return facet.piece != nullptr || facet.boundary < std::ssize(problem.boundaries);
}

// Refuses slanted layers that are too thin for any of these resistances.
Network build_network(const Body& body, const Problem& problem);

}  // namespace heptad::conduction

// Cuts cells, faces and lines into pieces by shapes. Of the regions that hold a point, the last owns it. A
// second list of shapes, the overlay, divides the pieces further: it holds patches, or the regions of some
// property.
#pragma once

#include <span>
#include <vector>

#include "discretization/geometry/shape.hpp"

namespace heptad {

struct CutTask {
  enum Kind : std::uint8_t {
    cell,    // its volume, and the surfaces between owners within it
    volume,  // its volume alone, divided by the overlay
    face,    // its face on `side`
    line,    // the line through its centre toward `side`; the pieces come in the order of the coordinate
  };

  Index index;
  Kind kind;
  std::uint8_t side = 0;
};

struct PieceLabels {
  Label owner = no_label;
  Label beyond = no_label;      // the owner on the other side of a surface or face; none beyond the grid
  Label overlay = no_label;     // the last shape of the overlay that holds the piece
  Label underneath = no_label;  // the one before it

  HEPTAD_KERNEL bool operator==(const PieceLabels& other) const {
    return owner == other.owner && beyond == other.beyond && overlay == other.overlay &&
           underneath == other.underneath;
  }
};

struct CutPiece {
  enum Kind : std::uint8_t {
    body,        // a part of what the task cuts
    surface,     // a surface within a cell
    unresolved,  // the smallest boxes in which the shape `owner` still has an edge, or meets another surface
  };

  // The outline's points are counted in this many steps across their cell.
  static constexpr double outline_steps = 65535;

  PieceLabels labels;
  Kind kind;
  std::uint8_t side;  // the side toward which the normal points most
  double size;        // the volume or area, or on a line the length in its coordinate
  Point centroid;
  Point normal;                                         // from the owner toward what lies beyond
  std::array<std::array<float, 2>, 3> extent;           // the bounding box, in shares of the cell
  std::array<std::array<std::uint16_t, 3>, 8> outline;  // a surface's extreme points, in turn around it

  Bounds bounds(const Bounds& cell) const {
    Bounds box;
    for (int a = 0; a < 3; ++a)
      box[a] = {cell[a].from + extent[a][0] * cell[a].length(),
                cell[a].from + extent[a][1] * cell[a].length()};
    return box;
  }
};

class CutPieces {
 public:
  CutPieces() = default;

  // Cuts on the back end, and keeps the pieces on the host. Refuses a cell in which too many surfaces meet.
  CutPieces(Context& context, const Geometry& geometry, const std::vector<ShapeView>& regions,
            const std::vector<ShapeView>& overlay, const std::vector<CutTask>& tasks,
            const SourceLocation& location);

  std::span<const CutPiece> of_task(std::size_t n) const { return of_tasks_[n]; }

 private:
  std::vector<std::vector<CutPiece>> batches_;
  std::vector<std::span<const CutPiece>> of_tasks_;
};

}  // namespace heptad

// Cuts cells, faces and lines into pieces by shapes. Of the regions that hold a point, the last owns it. A
// second list of shapes, the overlay, divides the pieces further: it holds patches, or the regions of some
// property.
#pragma once

#include <span>
#include <vector>

#include "discretization/formula/quadrature.hpp"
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
  std::int8_t beside = no_side;  // moves a line from the centre to just within the face on this side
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

  HEPTAD_KERNEL Bounds bounds(const Bounds& cell) const {
    Bounds box;
    for (int a = 0; a < 3; ++a)
      box[a] = {cell[a].from + extent[a][0] * cell[a].length(),
                cell[a].from + extent[a][1] * cell[a].length()};
    return box;
  }
};

struct CutShapes {
  std::vector<ShapeView> regions;
  std::vector<ShapeView> overlay;
};

class CutPieces {
 public:
  CutPieces() = default;

  // Cuts on the back end, and keeps the pieces on the host. Refuses a cell in which too many surfaces meet.
  CutPieces(Context& context, const Geometry& geometry, const CutShapes& shapes,
            const std::vector<CutTask>& tasks, const SourceLocation& location);

  std::span<const CutPiece> of_task(std::size_t n) const { return of_tasks_[n]; }

 private:
  std::vector<std::vector<CutPiece>> batches_;
  std::vector<std::span<const CutPiece>> of_tasks_;
};

// A piece that receives a source or a flux. Its size and box include the pieces that differ only in their
// side.
struct LoadedPiece {
  CutTask task;
  CutPiece::Kind kind;
  PieceLabels labels;
  Label group;  // pieces of one group have one load
  double size = 0;
  Point centroid{};
  Bounds box{};
  Point normal{};  // of a surface, at any length
};

// Gives the piece the size, centroid and box of all pieces of its task that have its kind and labels.
HEPTAD_KERNEL LoadedPiece merged(const Metric& x, LoadedPiece whole, std::span<const CutPiece> pieces) {
  whole.size = 0;
  whole.normal = {};
  for (const CutPiece& piece : pieces) {
    if (whole.task.kind == CutTask::volume) whole.labels.underneath = piece.labels.underneath;
    if (piece.kind != whole.kind || piece.labels != whole.labels) continue;
    const Bounds box = piece.bounds(x.bounds(whole.task.index));
    for (int a = 0; a < 3; ++a)
      whole.box[a] = whole.size == 0 ? box[a]
                                     : Interval{std::fmin(whole.box[a].from, box[a].from),
                                                std::fmax(whole.box[a].to, box[a].to)};
    whole.size += piece.size;
    whole.normal = whole.normal + piece.size * piece.normal;
    whole.centroid = whole.centroid + (piece.size / whole.size) * (piece.centroid - whole.centroid);
  }
  return whole;
}

// The means of loads over the true shapes of pieces. A smooth load is sampled at the centroid. Under a narrow
// spot, an octree divides the cell, and each of its boxes is cut anew.
class PieceMeans {
 public:
  PieceMeans() = default;
  PieceMeans(Context& context, const Geometry& geometry, const CutShapes& shapes,
             const std::vector<LoadedPiece>& pieces);

  // Returns the means of all pieces in the back end's memory, of which those of the group are new. Returns
  // null for a load that needs no quadrature. All ranks must call this.
  const double* average(Context& context, Label group, const HeldProgram& load, double t);

 private:
  const Geometry* geometry_ = nullptr;
  Buffer<ShapeView> shapes_;
  int regions_ = 0;
  Buffer<LoadedPiece> pieces_;
  Buffer<double> means_;
  Buffer<double> doubts_;
};

}  // namespace heptad

// Gathers the pieces of one task from simplices, and cuts a simplex whose corners have different labels.
#pragma once

#include "discretization/geometry/pieces.hpp"

namespace heptad {

// Up to four points. Along the axes on which no shape varies, a simplex extends across its whole box.
struct Simplex {
  std::array<Point, 4> points;
  int count = 0;

  HEPTAD_KERNEL void add(const Point& point) { points[count++] = point; }
};

class PieceList {
 public:
  // `count` ends above `capacity` if the pieces do not fit.
  HEPTAD_KERNEL PieceList(CutPiece* pieces, int capacity, const Metric& x, const CutTask& task)
      : pieces_(pieces),
        capacity_(capacity),
        cell_(x.bounds(task.index)),
        is_line_(task.kind == CutTask::line),
        is_cylindrical_(x.is_cylindrical && !is_line_) {}

  // Adds a simplex that is extended along `extruded` across `box`. If that makes a surface, its normal gets
  // the sense of `outward`.
  [[gnu::noinline]] HEPTAD_KERNEL void add(CutPiece::Kind kind, PieceLabels labels, const Simplex& simplex,
                                           const Bounds& box, AxisSet extruded, const Point& outward) {
    std::array<Point, 3> edges{};
    int rank = 0;
    Point centroid = simplex.points[0];
    double factor = 1;
    for (int n = 1; n < simplex.count; ++n) {
      edges[rank++] = simplex.points[n] - simplex.points[0];
      centroid = centroid + (1.0 / simplex.count) * edges[n - 1];
      factor /= n;
    }
    for (int a = 0; a < 3; ++a) {
      if (!has_bit(extruded, a)) continue;
      edges[rank++][a] = box[a].length();
      centroid[a] = box[a].middle();
    }
    for (Point& edge : edges) edge[1] *= is_cylindrical_ ? centroid[0] : 1;
    Point area = rank == 1 ? edges[0] : factor * cross(edges[0], edges[1]);
    const double size = rank == 3 ? std::fabs(dot(area, edges[2])) : length_of(area);
    if (!(size > 0)) return;
    if (rank != 2) area = {};
    if (area[0] * outward[0] + area[1] * outward[1] * (is_cylindrical_ ? centroid[0] : 1) +
            area[2] * outward[2] <
        0)
      area = -1.0 * area;

    CutPiece* const piece = find(kind, labels, side_along(area));
    if (piece == nullptr) return;
    const bool has_outline = rank == 2 && (labels.owner != labels.beyond || labels.beyond == no_label);
    for (int n = 0; n < simplex.count; ++n) {
      for (AxisSet upper = extruded;; upper = (upper - 1) & extruded) {
        Point at = simplex.points[n];
        for (int a = 0; a < 3; ++a) at[a] = has_bit(upper, a) ? box[a].to : at[a];
        extend(*piece, at, has_outline, piece->size == 0 && n == 0 && upper == extruded);
        if (upper == 0) break;
      }
    }
    piece->size += size;
    piece->centroid = piece->centroid + size * (centroid - middle_of(cell_));
    piece->normal = piece->normal + area;
  }

  // Adds a whole box.
  HEPTAD_KERNEL void add(CutPiece::Kind kind, PieceLabels labels, const Bounds& box, const Point& outward) {
    add(kind, labels, {{corner_of(box, 0)}, 1}, box, axes_with_length(box), outward);
  }

  HEPTAD_KERNEL int finish() {
    for (int n = 0; n < count_ && count_ <= capacity_; ++n) {
      CutPiece& piece = pieces_[n];
      piece.centroid = middle_of(cell_) + (1 / piece.size) * piece.centroid;
      if (const double length = length_of(piece.normal); length > 0)
        piece.normal = (1 / length) * piece.normal;
    }
    return count_;
  }

 private:
  // Surfaces that face different sides stay apart, so that a corner keeps both its normals.
  HEPTAD_KERNEL CutPiece* find(CutPiece::Kind kind, PieceLabels labels, int side) {
    if (count_ > capacity_) return nullptr;
    for (int n = count_ - 1; n >= (is_line_ ? std::max(count_ - 1, 0) : 0); --n) {
      if (pieces_[n].kind == kind && pieces_[n].labels == labels && pieces_[n].side == side)
        return &pieces_[n];
    }
    if (++count_ > capacity_) return nullptr;
    pieces_[count_ - 1] = {labels, kind, static_cast<std::uint8_t>(side), 0, {}, {}, {}, {}};
    return &pieces_[count_ - 1];
  }

  // The outline holds the two ends of each side of the bounding rectangle, across the piece's normal axis.
  HEPTAD_KERNEL void extend(CutPiece& piece, const Point& at, bool has_outline, bool is_first) const {
    std::array<std::uint16_t, 3> steps{};
    for (int a = 0; a < 3; ++a) {
      const auto share = static_cast<float>((at[a] - cell_[a].from) / cell_[a].length());
      if (is_first || share < piece.extent[a][0]) piece.extent[a][0] = share;
      if (is_first || share > piece.extent[a][1]) piece.extent[a][1] = share;
      steps[a] = static_cast<std::uint16_t>(std::rint(share * CutPiece::outline_steps));
    }
    const int u = (axis_of(piece.side) + 1) % 3;
    const int v = (axis_of(piece.side) + 2) % 3;
    for (int n = 0; n < 8 && has_outline; ++n) {
      const auto score = [&](const std::array<std::uint16_t, 3>& p) {
        const int out = has_bit(n, 1) ? p[v] : p[u];
        const int along = has_bit(n, 1) ? -p[u] : p[v];
        return (n < 4 ? 1 : -1) * (out * 4096 + (n % 2 == 1 ? along : -along));
      };
      if (is_first || score(steps) > score(piece.outline[n])) piece.outline[n] = steps;
    }
  }

  CutPiece* pieces_;
  int capacity_;
  int count_ = 0;
  Bounds cell_;
  bool is_line_;
  bool is_cylindrical_;
};

// A simplex whose corners lie on two sides of a surface, with the point at which each edge crosses it. Both
// parts and the surface have staircase triangulations, by the monotone paths through the table of crossings.
struct CutSimplex {
  std::array<std::array<int, 3>, 2> corners{};  // by side, as corners of the box
  std::array<int, 2> counts{};
  std::array<std::array<Point, 3>, 3> crossings{};  // by the corners' places on sides 0 and 1

  // Calls `use` with `start` and the crossings of each path that ends at corner `last` of the given side.
  template <class Use>
  HEPTAD_KERNEL void for_each_path(int side, int last, const Simplex& start, Use use) const {
    const int steps = last + counts[1 - side] - 1;
    for (unsigned path = 0; path < 1U << steps; ++path) {
      if (count_axes(path) != last) continue;
      Simplex simplex = start;
      for (int own = 0, n = 0; n <= steps; own += has_bit(path, n++) ? 1 : 0)
        simplex.add(side == 0 ? crossings[own][n - own] : crossings[n - own][own]);
      use(simplex);
    }
  }
};

}  // namespace heptad

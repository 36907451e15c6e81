// A solid that triangles enclose, such as a part from an STL file, with a bounding volume hierarchy over
// them. A point is inside if the winding number is positive, so shells that overlap are united.
#pragma once

#include <vector>

#include "discretization/mesh/grid.hpp"
#include "solvers/base/source_location.hpp"

namespace heptad {

// Seen from outside, the corners run anticlockwise.
using SurfaceTriangle = std::array<Point, 3>;

inline constexpr Count max_triangles = 10'000'000;

// STL has single precision, so two coordinates are one if they differ by this share of their size.
inline constexpr double single_rounding = 3e-7;

// Twice the area, times the outward normal.
HEPTAD_KERNEL Point area_vector(const SurfaceTriangle& t) { return cross(t[1] - t[0], t[2] - t[0]); }

// What of a shape lies within a box: nothing, all of the box, or a surface of one of three kinds.
enum class Cover : std::uint8_t { none, whole, planar, smooth, sharp };

// The hierarchy is a complete binary tree. Node n has the children 2 n and 2 n + 1, and the root is node 1.
struct PolyhedronView {
  const SurfaceTriangle* triangles = nullptr;
  const Bounds* nodes = nullptr;
  Count count = 0;
  Count leaves = 0;

  // Calls `use` with each triangle whose leaf meets the box, until it returns false.
  template <class Use>
  HEPTAD_KERNEL void visit(const Bounds& box, Use use) const {
    for (Count node = 1; node > 0;) {
      if (meet(nodes[node], box)) {
        if (node < leaves) {
          node *= 2;
          continue;
        }
        for (Count n = count * (node - leaves) / leaves; n < count * (node - leaves + 1) / leaves; ++n) {
          if (!use(triangles[n])) return;
        }
      }
      while (node % 2 == 1) node /= 2;
      node += node > 0 ? 1 : 0;
    }
  }

  // Which side of the edge a point lies on, seen along x. The two triangles of an edge get exactly opposite
  // answers, and a point on the edge counts as slightly moved, so a ray passes through exactly one of them.
  HEPTAD_KERNEL static int side_of_edge(const Point& a, const Point& b, const Point& p) {
    const bool is_ordered = a[1] < b[1] || (a[1] == b[1] && a[2] < b[2]);
    const Point& from = is_ordered ? a : b;
    const Point& to = is_ordered ? b : a;
    if (from[1] == to[1] && from[2] == to[2]) return 0;
    const double turn = std::fma(to[1] - from[1], p[2] - from[2], -(to[2] - from[2]) * (p[1] - from[1]));
    return (turn >= 0) == is_ordered ? 1 : -1;
  }

  // The ray runs along x toward the nearer end of the part.
  [[gnu::noinline]] HEPTAD_KERNEL bool contains(const Point& p) const {
    const bool is_forward = p[0] > nodes[1][0].middle();
    Bounds ray = bounds_at(p);
    ray[0] = is_forward ? Interval{p[0], Interval{}.to} : Interval{Interval{}.from, p[0]};
    int winding = 0;
    visit(ray, [&](const SurfaceTriangle& t) {
      const int side = side_of_edge(t[0], t[1], p);
      if (side == side_of_edge(t[1], t[2], p) && side == side_of_edge(t[2], t[0], p) &&
          (side * dot(area_vector(t), t[0] - p) > 0) == is_forward)
        winding += is_forward ? side : -side;
      return true;
    });
    return winding > 0;
  }

  // Returns the share of the way from a point inside to one outside at which the solid ends.
  [[gnu::noinline]] HEPTAD_KERNEL double exit(const Point& inside, const Point& outside) const {
    const Point way = outside - inside;
    Bounds box;
    for (int a = 0; a < 3; ++a) box[a] = {std::fmin(inside[a], outside[a]), std::fmax(inside[a], outside[a])};
    double last = -1;
    visit(box, [&](const SurfaceTriangle& t) {
      const Point normal = area_vector(t);
      const double share = dot(normal, t[0] - inside) / dot(normal, way);
      bool hits = dot(normal, way) > 0 && share > last && share < 1 + 1e-6 && share > -1e-6;
      const Point at = inside + share * way;
      for (int n = 0; n < 3 && hits; ++n)
        hits = dot(cross(t[n] - at, t[(n + 1) % 3] - at), normal) >= -1e-9 * dot(normal, normal);
      last = hits ? share : last;
      return true;
    });
    return last == -1 ? 0.5 : std::clamp(last, 0.0, 1.0);
  }

  // The separating axis test (Akenine-Moller).
  HEPTAD_KERNEL static bool overlap(const SurfaceTriangle& t, const Point& centre, const Point& half) {
    const auto separates = [&](const Point& axis) {
      const double a = dot(axis, t[0] - centre);
      const double b = dot(axis, t[1] - centre);
      const double c = dot(axis, t[2] - centre);
      const double reach =
          half[0] * std::fabs(axis[0]) + half[1] * std::fabs(axis[1]) + half[2] * std::fabs(axis[2]);
      return std::fmin(a, std::fmin(b, c)) > reach || std::fmax(a, std::fmax(b, c)) < -reach;
    };
    for (int a = 0; a < 3; ++a) {
      if (separates(normal_of(2 * a))) return false;
    }
    if (separates(area_vector(t))) return false;
    for (int n = 0; n < 9; ++n) {
      if (separates(cross(normal_of(2 * (n / 3)), t[(n + 1) % 3] - t[n % 3]))) return false;
    }
    return true;
  }

  // A surface is smooth if its normals lie within 18 degrees of one of them.
  [[gnu::noinline]] HEPTAD_KERNEL Cover cover(const Bounds& box) const {
    const Point centre = middle_of(box);
    const Point half{0.5 * box[0].length(), 0.5 * box[1].length(), 0.5 * box[2].length()};
    Cover found = Cover::none;
    Point normal{};
    Point origin{};
    visit(box, [&](const SurfaceTriangle& t) {
      if (!overlap(t, centre, half)) return true;
      const Point own = (1 / length_of(area_vector(t))) * area_vector(t);
      if (found == Cover::none) {
        found = Cover::planar;
        normal = own;
        origin = t[0];
      }
      const double cosine = dot(own, normal);
      if (std::fabs(cosine) > 1 - 1e-9 && std::fabs(dot(normal, t[0] - origin)) <= 1e-4 * length_of(half))
        return true;
      found = cosine > 0.95 ? Cover::smooth : Cover::sharp;
      return found == Cover::smooth;
    });
    if (found != Cover::none) return found;
    return contains(centre) ? Cover::whole : Cover::none;
  }
};

class Polyhedron {
 public:
  // Repairs the triangles as CAD programs export them: welds corners, orients each shell, fills small holes,
  // and makes a shell within another a cavity. Refuses a surface that encloses no solid.
  Polyhedron(std::vector<SurfaceTriangle> triangles, const SourceLocation& location);

  PolyhedronView view() const {
    return {triangles_.data(), nodes_.data(), std::ssize(triangles_), std::ssize(nodes_) / 2};
  }
  const std::vector<SurfaceTriangle>& triangles() const { return triangles_; }
  const std::vector<Bounds>& nodes() const { return nodes_; }
  const Bounds& bounds() const { return nodes_[1]; }
  double volume() const;
  double area() const;
  int filled_holes() const { return filled_holes_; }

 private:
  explicit Polyhedron(std::vector<SurfaceTriangle> closed) : triangles_(std::move(closed)) {
    build_hierarchy();
  }

  void build_hierarchy();
  static void turn_cavities(std::vector<std::vector<SurfaceTriangle>>& shells);

  std::vector<SurfaceTriangle> triangles_;
  std::vector<Bounds> nodes_;
  int filled_holes_ = 0;
};

}  // namespace heptad

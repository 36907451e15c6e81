// A rectilinear grid: the face coordinates along each axis. An axis left out is one cell from 0 to 1. The
// axes of a cylindrical grid are r, theta and z, and without theta it is the whole turn.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solvers/base/box.hpp"
#include "solvers/parallel/partition.hpp"

namespace heptad {

using Point = std::array<double, 3>;

using AxisNames = std::array<const char*, 3>;
inline constexpr AxisNames axis_names{"x", "y", "z"};
inline constexpr AxisNames cylindrical_axis_names{"r", "theta", "z"};

// Side 2 a is the lower end of axis a, and side 2 a + 1 its upper end.
inline constexpr int side_count = 6;
inline constexpr std::array side_names{"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"};
inline constexpr std::array cylindrical_side_names{"r_min",     "r_max", "theta_min",
                                                   "theta_max", "z_min", "z_max"};

HEPTAD_KERNEL int axis_of(int side) { return side / 2; }
HEPTAD_KERNEL int end_of(int side) { return side % 2; }  // 0 at the lower end, and 1 at the upper
HEPTAD_KERNEL bool is_lower(int side) { return end_of(side) == 0; }
HEPTAD_KERNEL int direction_of(int side) { return is_lower(side) ? -1 : 1; }

HEPTAD_KERNEL Index outward(int side) { return direction_of(side) * unit(axis_of(side)); }

struct Interval {
  double from = -std::numeric_limits<double>::infinity();
  double to = std::numeric_limits<double>::infinity();

  HEPTAD_KERNEL double length() const { return to - from; }
  HEPTAD_KERNEL double middle() const { return 0.5 * (from + to); }
};

// The interval that holds nothing. Its hull with another interval is that other.
inline constexpr Interval no_range{Interval{}.to, Interval{}.from};

inline Interval hull_of(Interval a, Interval b) { return {std::min(a.from, b.from), std::max(a.to, b.to)}; }

using Bounds = std::array<Interval, 3>;

inline constexpr Bounds no_bounds{no_range, no_range, no_range};

inline Bounds hull_of(const Bounds& a, const Bounds& b) {
  return {hull_of(a[0], b[0]), hull_of(a[1], b[1]), hull_of(a[2], b[2])};
}

HEPTAD_KERNEL Point middle_of(const Bounds& box) {
  return {box[0].middle(), box[1].middle(), box[2].middle()};
}
HEPTAD_KERNEL Bounds bounds_at(const Point& at) { return {{{at[0], at[0]}, {at[1], at[1]}, {at[2], at[2]}}}; }

// Whether two boxes have a point in common, their surfaces included.
HEPTAD_KERNEL bool meet(const Bounds& a, const Bounds& b) {
  bool meets = true;
  for (int axis = 0; axis < 3; ++axis)
    meets = meets && a[axis].from <= b[axis].to && b[axis].from <= a[axis].to;
  return meets;
}

HEPTAD_KERNEL Point operator+(const Point& a, const Point& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
HEPTAD_KERNEL Point operator-(const Point& a, const Point& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
HEPTAD_KERNEL Point operator*(double s, const Point& a) { return {s * a[0], s * a[1], s * a[2]}; }
HEPTAD_KERNEL double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
HEPTAD_KERNEL double length_of(const Point& a) { return std::sqrt(dot(a, a)); }
HEPTAD_KERNEL Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// The outward normal of a side, and the side toward which a vector points most.
HEPTAD_KERNEL Point normal_of(int side) {
  Point normal{};
  normal[axis_of(side)] = direction_of(side);
  return normal;
}
HEPTAD_KERNEL int side_along(const Point& vector) {
  int axis = std::fabs(vector[1]) > std::fabs(vector[0]) ? 1 : 0;
  if (std::fabs(vector[2]) > std::fabs(vector[axis])) axis = 2;
  return 2 * axis + (vector[axis] > 0 ? 1 : 0);
}

// The names and scaling of the axes in a plot.
struct AxisLabels {
  AxisNames names = axis_names;
  bool share_a_unit = true;  // if false, all axes are drawn equally long
};

struct Axis {
  std::vector<double> faces{0, 1};  // increasing
  bool periodic = false;
  bool given = false;  // whether points and vectors have a component along it

  int cells() const { return static_cast<int>(faces.size()) - 1; }
  double length() const { return faces.back() - faces.front(); }
  double centre(int n) const { return 0.5 * (faces[n] + faces[n + 1]); }
  double width(int n) const { return faces[n + 1] - faces[n]; }
  double mean_width() const { return length() / cells(); }

  // Returns the cell that holds the coordinate, or the nearest cell.
  int cell_at(double coordinate) const;
};

// How a grid lies in the ground: the depth is `sign` times the coordinate along `axis`.
struct Depth {
  int axis = 2;
  double sign = 1;
  bool has_y = true;
};

struct Grid {
  std::array<Axis, 3> axes;
  bool is_cylindrical = false;

  const AxisNames& names() const { return is_cylindrical ? cylindrical_axis_names : axis_names; }
  const char* side_name(int side) const {
    return (is_cylindrical ? cylindrical_side_names : side_names)[side];
  }

  // Names a point by the given axes, as in "x = 0.25, y = 0.5".
  std::string describe(const Point& point) const;
  Point cartesian(const Point& point) const;

  // Moves a point that misses the grid by rounding onto it. Returns nothing for one that lies outside.
  std::optional<Point> point_within(Point point) const;

  // The coordinate of a side along its axis.
  double plane_of(int side) const {
    const std::vector<double>& faces = axes[axis_of(side)].faces;
    return is_lower(side) ? faces.front() : faces.back();
  }

  Box box() const { return box_of(axes[0].cells(), axes[1].cells(), axes[2].cells()); }
  Count cells() const { return box().size(); }
  double volume() const {
    const double radius = is_cylindrical ? 0.5 * (axes[0].faces.front() + axes[0].faces.back()) : 1;
    return radius * axes[0].length() * axes[1].length() * axes[2].length();
  }
  int dimensions() const {
    return (axes[0].cells() > 1 ? 1 : 0) + (axes[1].cells() > 1 ? 1 : 0) + (axes[2].cells() > 1 ? 1 : 0);
  }
  std::array<std::vector<double>, 3> widths() const;
  std::array<bool, 3> periodic() const { return {axes[0].periodic, axes[1].periodic, axes[2].periodic}; }

  Partition partition(const Communicator& comm) const { return Partition(box(), periodic(), comm); }

  // Whether the widths along each axis are equal, allowing for faces rounded to single precision.
  bool is_uniform() const;

  // Returns the box of cells whose centres lie within the bounds, ends included. It may be empty.
  Box cells_within(const Bounds& bounds) const;

  // Lists the cell that holds the point first, then any cells that the point touches, or misses by no more
  // than `slack` of its own cell. Cells may repeat.
  std::array<Index, 27> cells_around(const Point& point, double slack = 0) const;

  Box cells_on(int side) const {
    return is_lower(side) ? box().first_layer(axis_of(side)) : box().last_layer(axis_of(side));
  }
};

// A coordinate that misses a face of a cell by no more than this counts as lying on it.
HEPTAD_KERNEL double rounding_of(Interval cell) { return 1e-9 * cell.length() + 1e-13 * std::fabs(cell.to); }

// The points include both ends.
std::vector<Point> evenly_spaced(const Point& from, const Point& to, int count);

// Returns the axis along which the last point lies farthest from the first.
int axis_of_most_change(const std::vector<Point>& points);

std::vector<double> uniform_faces(Interval span, int cells);

// Cells are smallest at the points `toward` and widen smoothly away from them, until the largest is `ratio`
// times the smallest. Refining converges to one smooth mapping, which keeps second order.
std::vector<double> stretched_faces(Interval span, int cells, std::span<const double> toward, double ratio);

// Moves the nearest faces onto those edges that lie between the ends. Leaves an axis as it is if
// it has too few faces.
void move_faces_onto(std::vector<double> edges, Axis& axis);

struct Grading {
  double finest;
  double coarsest;
  double growth;  // the largest ratio of neighbouring widths
};

// Puts a face on each of the increasing edges. Between edges, cells widen from both ends and are as few as
// the grading allows. `fine_ends` says whether the outermost edges are refined too. Returns no faces if there
// would be more than `max_count` cells.
std::vector<double> fitted_faces(std::span<const double> edges, std::array<bool, 2> fine_ends,
                                 const Grading& grading, int max_count);

}  // namespace heptad

// The pressure beside an obstacle, from a quadratic that is fitted by weighted least squares. Lengths are in
// widths of the point's cell, and count from the point.
#include "discretization/acoustics/interpolation.hpp"
#include "discretization/mesh/least_squares.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::acoustics {
namespace {

constexpr int window_cells = 64;

// A cell's share of fluid, and then the aperture of each of its faces.
constexpr int values_of_a_cell = 1 + side_count;

HEPTAD_KERNEL void read_window(Count n, const InterpolationStencil* stencils, Box own, In shares,
                               std::array<In, 3> apertures, double* values) {
  for (int entry = 0; entry < stencils[n].size(); ++entry) {
    const Index c = stencils[n][entry].cell;
    if (!own.contains(c)) continue;
    double* const of_cell = values + (n * window_cells + entry) * values_of_a_cell;
    of_cell[0] = shares[c];
    for (int side = 0; side < side_count; ++side) {
      const In& faces = apertures[axis_of(side)];
      of_cell[1 + side] = faces.data != nullptr ? faces[c + end_of(side) * unit(axis_of(side))] : 0;
    }
  }
}

// Up to four cells along each axis around a point, moved by `shift`, and so that they lie within the sides.
struct Window {
  InterpolationStencil stencil{};
  Box box;
  std::array<std::array<double, 6>, 3> centres{};  // from the cell before the first to that after the last

  Window(const PaddedDomain& domain, const Point& point, Index shift = {}) {
    for (int a = 0; a < 3; ++a) {
      const Axis& given = domain.problem().grid.axes[a];
      const AxisEnds ends = domain.ends(a);
      const int cell = given.cell_at(point[a]);
      const int home = cell + domain.inner().lo[a];
      const int count = std::min(ends.cells, 4);
      int first = home - count / 2 + (point[a] < given.centre(cell) || count == 1 ? 0 : 1) + shift[a];
      if (!ends.periodic) first = std::clamp(first, 0, ends.cells - count);
      box = box.with(a, 0, count);
      stencil.axes[a].count = count;
      for (int n = 0; n < count; ++n)
        std::tie(stencil.axes[a].cells[n], stencil.axes[a].weights[n]) =
            std::pair(ends.image(first + n).cell, 1);
      for (int n = 1; n < count + 2; ++n)
        centres[a][n] =
            centres[a][n - 1] + 0.5 * (domain.width(a, first + n - 2) + domain.width(a, first + n - 1));
      const double origin = centres[a][home - first + 1] + point[a] - given.centre(cell);
      for (double& centre : centres[a]) centre = count > 1 ? (centre - origin) / domain.width(a, home) : 0;
    }
  }

  Point centre(Index c) const { return {centres[0][c.i + 1], centres[1][c.j + 1], centres[2][c.k + 1]}; }
};

// Whether the point lies in the fluid that a plate has cut off from a neighbour, and that this cell has
// taken.
bool holds_point_at_plate(const Window& window, Index c, std::span<const double> of_cell) {
  const Point centre = window.centre(c);
  for (int side = 0; side < side_count && of_cell[0] > 1; ++side) {
    const int axis = axis_of(side);
    const double to_centre = -direction_of(side) * centre[axis];
    const double width = 2 * (std::fabs(window.centre(c + outward(side))[axis] - centre[axis]) - 0.5);
    const bool is_in_line =
        std::fabs(centre[(axis + 1) % 3]) <= 0.5 + 1e-9 && std::fabs(centre[(axis + 2) % 3]) <= 0.5 + 1e-9;
    if (of_cell[1 + side] == 0 && is_in_line && to_centre > 0 &&
        to_centre <= (of_cell[0] - 0.5) * width + 1e-5)
      return true;
  }
  return false;
}

// The cells that open faces join to the nearest cell of fluid. There are none if that is over a cell away.
std::vector<Index> cells_on_its_side(const Window& window, std::span<const double> values) {
  const auto value = [&](Index c, int n) { return values[window.box.number(c) * values_of_a_cell + n]; };
  std::vector<Index> joined;
  double nearest = 1.5;
  visit_cells(window.box, [&](Index c) {
    const bool holds_point =
        holds_point_at_plate(window, c, values.subspan(window.box.number(c) * values_of_a_cell));
    const double distance = holds_point ? 0 : length_of(window.centre(c));
    if (value(c, 0) == 0 || distance >= nearest) return;
    nearest = distance;
    joined = {c};
  });
  for (std::size_t n = 0; n < joined.size(); ++n) {
    for (int side = 0; side < side_count; ++side) {
      const Index beyond = joined[n] + outward(side);
      if (window.box.contains(beyond) && value(joined[n], 1 + side) > 0 && value(beyond, 0) > 0 &&
          std::ranges::count(joined, beyond) == 0)
        joined.push_back(beyond);
    }
  }
  return joined;
}

std::vector<double> terms_at(const Point& place) {
  std::vector<double> terms = monomials(place);
  terms.insert(terms.begin(), 1);
  return terms;
}

std::vector<double> slopes_at(const Point& place, const Point& direction) {
  std::vector<double> slopes = monomials(place, direction);
  slopes.insert(slopes.begin(), 0);
  return slopes;
}

double weight_at(const Point& place) { return 1 / std::pow(0.25 + dot(place, place), 3); }

// Whether the side of a cell is closed by a rigid wall that is parallel to it. The faces along such a wall
// are as open as the cell is full.
bool faces_flat_wall(const Window& window, int side, std::span<const double> of_cell) {
  if (window.box.hi[axis_of(side)] == 1 || of_cell[1 + side] != 0) return false;
  for (int other = 0; other < side_count; ++other) {
    const bool is_along = axis_of(other) != axis_of(side) && window.box.hi[axis_of(other)] > 1;
    if (is_along && std::fabs(of_cell[1 + other] - of_cell[0]) > 1e-4) return false;
  }
  return true;
}

// The pressure is 0 on a free surface, and so is its slope on a flat rigid wall.
// A term that the cells do not determine is held at 0, and the curvature more firmly than the slope.
InterpolationStencil fit(const Window& window, std::span<const double> values) {
  constexpr std::size_t terms = 10;
  std::vector equations(terms, std::vector<double>(terms + 1));
  const auto observe = [&](const Point& place, const std::vector<double>& row) {
    for (std::size_t n = 0; n < terms * terms; ++n)
      equations[n / terms][n % terms] += weight_at(place) * row[n / terms] * row[n % terms];
  };
  const std::vector<Index> cells = cells_on_its_side(window, values);
  for (const Index c : cells) {
    const Point centre = window.centre(c);
    const std::span of_cell = values.subspan(window.box.number(c) * values_of_a_cell);
    observe(centre, terms_at(centre));
    for (int side = 0; side < side_count; ++side) {
      const Point to_next = window.centre(c + outward(side)) - centre;
      if (const double aperture = of_cell[1 + side]; aperture > 1 && of_cell[0] <= 1) {
        const Point surface = centre + (1 / aperture) * to_next;
        observe(surface, terms_at(surface));
      } else if (faces_flat_wall(window, side, of_cell)) {
        const Point wall = centre + (of_cell[0] - 0.5) * to_next;
        observe(wall, slopes_at(wall, to_next));
      }
    }
  }
  for (std::size_t n = 0; n < terms; ++n) equations[n][n] += n < 4 ? 1e-8 : 1e-3;
  equations[0][terms] = 1;
  const std::vector<double> dual = solve_augmented(equations);

  InterpolationStencil stencil = window.stencil;
  stencil.is_fitted = true;
  for (const Index c : cells)
    stencil.fitted[window.box.number(c)] =
        static_cast<float>(weight_at(window.centre(c)) * product_of(terms_at(window.centre(c)), dual));
  return stencil;
}

// A window that a wall leaves with two cells or fewer along an axis moves away from it, so that it has the
// three that a quadratic needs.
Index shift_from_walls(const Window& window, std::span<const double> values) {
  const std::vector<Index> cells = cells_on_its_side(window, values);
  Index shift{};
  for (int a = 0; a < 3 && !cells.empty(); ++a) {
    const auto [first, last] = std::ranges::minmax(cells, {}, [&](Index c) { return c[a]; });
    const int lacking = window.box.hi[a] == 4 ? std::max(2 - last[a] + first[a], 0) : 0;
    if (first[a] == 0) shift = shift - lacking * unit(a);
    if (last[a] == window.box.hi[a] - 1) shift = shift + lacking * unit(a);
  }
  return shift;
}

constexpr std::size_t values_of_a_window = std::size_t{window_cells} * values_of_a_cell;

std::vector<double> read_windows(Context& context, const Medium& medium, const std::vector<Window>& windows) {
  std::vector<InterpolationStencil> stencils(windows.size());
  std::ranges::transform(windows, stencils.begin(), &Window::stencil);
  const Buffer<InterpolationStencil> copies(context, stencils);
  Buffer<double> read(context, copies.size() * values_of_a_window);
  for_each<read_window>(
      context, Tasks{copies.size()}, copies.data(), medium.domain().box(), medium.in().shares,
      std::array{medium.apertures(0), medium.apertures(1), medium.apertures(2)}, read.data());
  std::vector<double> values = read.to_host();
  context.comm().allreduce_sum(values);
  return values;
}

}  // namespace

std::vector<InterpolationStencil> fitted_stencils(Context& context, const Medium& medium,
                                                  const std::vector<Point>& points) {
  if (points.empty()) return {};
  std::vector<Window> windows;
  windows.reserve(points.size());
  for (const Point& point : points) windows.emplace_back(medium.domain(), point);
  std::vector<double> values = read_windows(context, medium, windows);
  const auto values_of = [&](std::size_t n) {
    return std::span(values).subspan(n * values_of_a_window, values_of_a_window);
  };
  for (std::size_t n = 0; n < points.size(); ++n)
    windows[n] = Window(medium.domain(), points[n], shift_from_walls(windows[n], values_of(n)));
  values = read_windows(context, medium, windows);
  std::vector<InterpolationStencil> stencils(points.size());
  for (std::size_t n = 0; n < points.size(); ++n) stencils[n] = fit(windows[n], values_of(n));
  return stencils;
}

}  // namespace heptad::acoustics

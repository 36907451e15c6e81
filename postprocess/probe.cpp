#include "postprocess/probe.hpp"

#include <algorithm>

#include "postprocess/body_view.hpp"
#include "solvers/runtime/for_each.hpp"
#include "solvers/runtime/tally.hpp"
#include "solvers/runtime/team.hpp"

namespace heptad {
namespace {

Octant octant_of(const Grid& grid, const Point& point) {
  Octant octant{};
  octant.point = point;
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = grid.axes[a];
    const int n = axis.cell_at(point[a]);
    const int upward = point[a] > axis.centre(n) ? 1 : 0;
    const int next = n + 2 * upward - 1;
    const bool at_wall = !axis.periodic && (next < 0 || next == axis.cells());
    octant.corner[a] = axis.faces[n + upward];
    octant.toward_corner[a] = (point[a] - axis.centre(n)) / (octant.corner[a] - axis.centre(n));
    octant.cell = octant.cell.with(a, n);
    octant.neighbour = octant.neighbour.with(a, at_wall ? n : (next + axis.cells()) % axis.cells());
    octant.walls[a] = at_wall ? 2 * a + upward : no_side;
  }
  return octant;
}

// Nodes, and the cells around the corner, are numbered by the set of axes along which they lie away from the
// centre.
HEPTAD_KERNEL bool has(int axes, int axis) { return (axes >> axis & 1) != 0; }

HEPTAD_KERNEL Index cell_at(const Octant& octant, int axes) {
  Index c = octant.cell;
  for (int a = 0; a < 3; ++a) c = has(axes, a) ? c.with(a, octant.neighbour[a]) : c;
  return c;
}

// Adds the prescribed temperatures at a point of the cell's walls along the given axes: their sum, and their
// number.
HEPTAD_KERNEL void add_prescribed(const BodyView& body, const Octant& octant, Index c, int axes,
                                  const Point& at, Tally<2>& prescribed) {
  for (int a = 0; a < 3; ++a) {
    if (!has(axes, a) || octant.walls[a] == no_side) continue;
    const Condition& condition = body.conditions.at(c, octant.walls[a]);
    if (condition.kind == BoundaryKind::temperature) prescribed.add({condition.value(at, body.t), 1});
  }
}

struct Sample {
  double temperature;
  std::array<double, 3> conductivity;
};

// The cell's value, carried to each of the node's walls in turn. A film acts on the value reached so far, so
// that even a corner stays between the cell's temperature and the ambient ones.
HEPTAD_KERNEL Sample sample_cell(const BodyView& body, const Octant& octant, Index c, int node) {
  Sample sample{body.temperature[c], {}};
  Point at = body.medium.x.centre(c);
  for (int a = 0; a < 3; ++a) {
    sample.conductivity[a] = body.medium.conductivity(c, a, body.t);
    const int side = octant.walls[a];
    if (!has(node, a) || side == no_side) continue;
    at[a] = octant.corner[a];
    const Condition& condition = body.conditions.at(c, side);
    const double heat =
        condition.kind == BoundaryKind::convection
            ? body.walls[side].conductance[c] * (condition.value(at, body.t) - sample.temperature)
            : body.heat_in(c, side);
    sample.temperature += heat / body.medium.x.area(c, a) * body.medium.resistance(c, a, body.t);
  }
  return sample;
}

// On the face between two samples. Applied along each axis in turn, it weighs an isotropic cell by k / (dx dy
// dz).
HEPTAD_KERNEL Sample between(const Sample& near, const Sample& far, double near_width, double far_width,
                             int axis) {
  const double near_weight = near.conductivity[axis] / near_width;
  const double far_weight = far.conductivity[axis] / far_width;
  Sample face{
      near.temperature + (far.temperature - near.temperature) * far_weight / (near_weight + far_weight), {}};
  for (int a = 0; a < 3; ++a)
    face.conductivity[a] = near.conductivity[a] / near_width + far.conductivity[a] / far_width;
  return face;
}

HEPTAD_KERNEL double node_temperature(const BodyView& body, const Octant& octant, int node) {
  const Coordinates& x = body.medium.x;
  Point at = x.centre(octant.cell);
  for (int a = 0; a < 3; ++a) at[a] = has(node, a) ? octant.corner[a] : at[a];

  std::array<Sample, 8> samples{};
  Tally<2> prescribed{};
  for (int cell = 0; cell < 8; ++cell) {
    if ((cell & ~node) != 0) continue;
    samples[cell] = sample_cell(body, octant, cell_at(octant, cell), node);
    add_prescribed(body, octant, cell_at(octant, cell), node, at, prescribed);
  }
  if (prescribed[1] > 0) return prescribed[0] / prescribed[1];

  for (int a = 0, left = node; a < 3; ++a) {
    if (!has(node, a)) continue;
    left -= 1 << a;
    for (int cell = 0; cell < 8; ++cell) {
      if ((cell & ~left) != 0) continue;
      samples[cell] = between(samples[cell], samples[cell | 1 << a], x.width(octant.cell, a),
                              x.width(octant.neighbour, a), a);
    }
  }
  return samples[0].temperature;
}

HEPTAD_KERNEL void interpolate(Count thread, int team_size, const Octant* octants, BodyView body,
                               double* values) {
  const Team team = Team::of(team_size);
  const Count n = thread / team_size;
  const Octant& octant = octants[n];
  int on_faces = 0;
  for (int a = 0; a < 3; ++a) on_faces |= octant.toward_corner[a] == 1 ? 1 << a : 0;
  Tally<2> prescribed{};
  add_prescribed(body, octant, octant.cell, on_faces, octant.point, prescribed);
  if (prescribed[1] > 0) {
    if (team.member == 0) values[n] = prescribed[0] / prescribed[1];
    return;
  }

  double value = 0;
  for (int node = team.member; node < 8; node += team.size) {
    double weight = 1;
    for (int a = 0; a < 3; ++a)
      weight *= has(node, a) ? octant.toward_corner[a] : 1 - octant.toward_corner[a];
    if (weight != 0) value += weight * node_temperature(body, octant, node);
  }
  value = team.total(value);
  if (team.member == 0) values[n] = value;
}

}  // namespace

Probes::Probes(Context& context, const Grid& grid, const std::vector<Point>& points) {
  std::vector<Octant> octants(points.size());
  std::ranges::transform(points, octants.begin(), [&](const Point& point) { return octant_of(grid, point); });
  if (!octants.empty()) octants_ = Buffer<Octant>(context, octants);
}

void Probes::sample(Context& context, const Body& body, double t, double* values) const {
  // One GPU thread would take as long over a probe as a small grid takes over a step.
  const int team_size = context.on_gpu() ? 8 : 1;
  for_each<interpolate>(context, team_size * octants_.size(), team_size, octants_.data(), BodyView(body, t),
                        values);
}

}  // namespace heptad

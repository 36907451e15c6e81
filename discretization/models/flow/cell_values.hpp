// The quantities of a fluid cell. Shear is taken on the cell's edges, where it includes the walls. Squares
// are averaged from faces and edges, so that they sum to the scheme's own energy and dissipation.
#pragma once

#include <cmath>

#include "discretization/models/flow/state.hpp"
#include "solvers/base/reduction.hpp"

namespace heptad::flow {

// The pressure of a cell that is mostly solid, extrapolated from the fluid along the axes, or else the mean
// around it.
[[gnu::noinline]] HEPTAD_KERNEL double pressure_beside(const FlowView& flow, Index c) {
  const StaggeredView& mesh = flow.mesh;
  const Count n = mesh.at(c);
  const double* const p = flow.pressure;
  Reduction<2> sum{};
  for (int side = 0; side < side_count; ++side) {
    const Count step = mesh.step(side);
    if (!mesh.is_fluid(n + step)) continue;
    const bool has_slope = mesh.is_fluid(n + 2 * step) && mesh.fluid_shares != nullptr;
    const double weight = has_slope ? 1 : 1e-3;
    sum.add({weight * (has_slope ? 2 * p[n + step] - p[n + 2 * step] : p[n + step]), weight});
  }
  const int around = sum[1] > 0 ? 0 : 27;
  for (int m = 0; m < around; ++m) {
    const Count near = mesh.at(c + Index{m % 3 - 1, m / 3 % 3 - 1, m / 9 - 1});
    if (mesh.is_fluid(near)) sum.add({p[near], 1});
  }
  return sum[1] > 0 ? sum[0] / sum[1] : p[n];
}

// Without `at_walls`, the search for links is skipped.
template <bool at_walls>
struct CellOf {
  const FlowView& flow;
  Index c;
  double t;
  Count n = flow.mesh.at(c);
  Subrange links =
      at_walls && (flow.mesh.flags[n] & has_links) != 0 ? flow.walls.links_of(flow.mesh, n) : Subrange{};

  HEPTAD_KERNEL const Link* link(int a, int end, int side) const {
    for (int m = links.first; at_walls && m < links.end(); ++m) {
      const Link& link = flow.walls.links[m];
      if (link.component == a && link.side == side && link.half == (end == 0 ? Half::lower : Half::upper))
        return &link;
    }
    return nullptr;
  }

  // `end` selects the lower (0) or upper (1) face along a.
  HEPTAD_KERNEL double velocity(int a, int end) const { return flow.q[a][n + end * flow.mesh.stride(a)]; }
  HEPTAD_KERNEL double velocity(int a) const { return 0.5 * (velocity(a, 0) + velocity(a, 1)); }
  HEPTAD_KERNEL double stretching(int a) const {
    return (velocity(a, 1) - velocity(a, 0)) * flow.mesh.inv_width(c, a);
  }

  // du_a / dx_b on the edge where face `end` along a meets `side` along b.
  HEPTAD_KERNEL double shear(int a, int end, int side) const {
    const StaggeredView& mesh = flow.mesh;
    const Count face = n + end * mesh.stride(a);
    const double own = flow.q[a][face];
    if (const Link* const wall = link(a, end, side)) return shear_at(*wall, own);
    return direction_of(side) * (flow.q[a][face + mesh.step(side)] - own) * mesh.inv_center_distance(c, side);
  }

  [[gnu::noinline]] HEPTAD_KERNEL double shear_at(const Link& wall, double own) const {
    if (flow.mesh.conditions[wall.boundary].motion != Motion::given) return 0;
    return direction_of(wall.side) * (flow.mesh.wall_velocity(c, wall, t) - own) / wall.distance;
  }

  // Means over the four edges along an axis.
  struct Edges {
    double vorticity = 0;
    double strain_squared = 0;  // (du_a / dx_b + du_b / dx_a)^2
    double rotation_squared = 0;
  };

  template <int axis>
  HEPTAD_KERNEL Edges edges() const {
    constexpr int a = (axis + 1) % 3;
    constexpr int b = (axis + 2) % 3;
    Edges mean;
    for (int edge = 0; edge < 4; ++edge) {
      const double ab = shear(a, edge % 2, 2 * b + edge / 2);
      const double ba = shear(b, edge / 2, 2 * a + edge % 2);
      mean.vorticity += 0.25 * (ba - ab);
      mean.strain_squared += 0.25 * (ab + ba) * (ab + ba);
      mean.rotation_squared += 0.25 * (ba - ab) * (ba - ab);
    }
    return mean;
  }

  HEPTAD_KERNEL double of_gradients(Quantity quantity) const {
    const std::array all{edges<0>(), edges<1>(), edges<2>()};
    double strain = 0;  // 2 S : S
    double rotation = 0;
    double vorticity = 0;
    for (int a = 0; a < 3; ++a) {
      strain += 2 * stretching(a) * stretching(a) + all[a].strain_squared;
      rotation += all[a].rotation_squared;
      if (static_cast<int>(quantity) == static_cast<int>(Quantity::vorticity_x) + a)
        vorticity = all[a].vorticity;
    }
    if (quantity == Quantity::dissipation) return (flow.fluid.viscosity + flow.eddy_viscosity_at(n)) * strain;
    return quantity == Quantity::q ? 0.25 * (rotation - strain) : vorticity;
  }

  HEPTAD_KERNEL double kinetic_energy() const {
    double squares = 0;
    for (int a = 0; a < 3; ++a) squares += velocity(a, 0) * velocity(a, 0) + velocity(a, 1) * velocity(a, 1);
    return 0.25 * squares;
  }

  HEPTAD_KERNEL double value(Quantity quantity) const {
    switch (quantity) {
      case Quantity::velocity_x:
        return velocity(0);
      case Quantity::velocity_y:
        return velocity(1);
      case Quantity::velocity_z:
        return velocity(2);
      case Quantity::temperature:
        return flow.q[of_temperature][n];
      case Quantity::pressure:
        return flow.fluid.density *
               ((flow.mesh.is_fluid(n) ? flow.pressure[n] : pressure_beside(flow, c)) - *flow.level);
      case Quantity::speed:
        return std::sqrt(velocity(0) * velocity(0) + velocity(1) * velocity(1) + velocity(2) * velocity(2));
      case Quantity::kinetic_energy:
        return kinetic_energy();
      case Quantity::divergence:
        return flow.mesh.is_active(n) ? std::fabs(stretching(0) + stretching(1) + stretching(2)) : 0;
      case Quantity::eddy_viscosity:
        return flow.eddy_viscosity_at(n);
      case Quantity::liquid_fraction:
        return 0;
      case Quantity::driving_force:
        return flow.fluid.drive[0] + flow.fluid.drive[1] + flow.fluid.drive[2];
      default:
        return of_gradients(quantity);
    }
  }
};

using Cell = CellOf<true>;

}  // namespace heptad::flow

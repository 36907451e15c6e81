// The conditions on the velocity at walls, by a kernel that visits only the cells with links.
//
// A link replaces the flux that `transport` took from the next face with the flux from the wall. A wall
// nearer than that face makes the term stiff, so its excess is taken implicitly, and no cut limits the step.
#pragma once

#include "discretization/models/flow/state.hpp"

namespace heptad::flow {

// What passes between a face and the wall of one of its links.
struct WallExchange {
  double own;      // the face's velocity
  double wall;     // the wall's, or the face's own if the wall has no shear
  double inward;   // the speed at which fluid enters the half from the wall's side
  double carried;  // the velocity that this fluid carries
  double viscosity;
};

// Fluid that enters an opening steeply comes from rest. Toward an obstacle, the mean of the two values
// conserves energy.
HEPTAD_KERNEL WallExchange exchange_of(const FlowView& flow, Index c, const Link& link, double t) {
  const StaggeredView& mesh = flow.mesh;
  const int a = link.component;
  const Count cell = mesh.at(c) - (link.half == Half::behind ? mesh.stride(a) : 0);
  const double own = flow.q[a][cell + (link.half == Half::lower ? 0 : mesh.stride(a))];
  const double inward = axis_of(link.side) == a ? 0 : flow.inward_velocity(cell, link.side);
  const double viscosity = flow.fluid.viscosity + flow.eddy_viscosity_at(cell);
  const Motion motion = mesh.conditions[link.boundary].motion;
  if (motion != Motion::given && axis_of(link.side) == a)
    return {own, flow.q[a][cell + (link.half == Half::lower ? mesh.stride(a) : 0)], 0, 0, viscosity};
  if (motion != Motion::given)
    return {own, own, inward, inward > 0 ? own * std::fabs(own) / (std::fabs(own) + inward) : own, viscosity};
  const double wall = mesh.wall_velocity(c, link, t);
  return {own, wall, inward, link.is_on_side ? wall : 0.5 * (own + wall), viscosity};
}

class Walls {
 public:
  Walls(Context& context, const StaggeredGrid& mesh, const Problem& problem);

  void correct(Context& context, const Stage& stage, const FlowView& flow, const StageOutput& to);

  // For each component, the stiff terms' excess on the diagonal in the last stage. It is null without
  // obstacles.
  std::array<const float*, 3> damping() const {
    return {damping_[0].data(), damping_[1].data(), damping_[2].data()};
  }

 private:
  std::array<Buffer<float>, 3> damping_;
};

}  // namespace heptad::flow

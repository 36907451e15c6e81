// The longest stable step of a flow, and the axes along which a step's diffusion must be implicit.
#pragma once

#include "discretization/models/flow/flow_stats.hpp"

namespace heptad::flow {

class Stability {
 public:
  explicit Stability(const Problem& problem, bool is_conjugate = false);

  // Takes the largest speed so far, which shows whether the limiter acts, and the eddy viscosity's
  // eigenvalue.
  void follow(double top_speed, double eddy_stiffness);

  // Once the velocity or the temperature has settled, nothing of it is left for implicit diffusion to damp.
  double longest_step(const FlowStats& fluid, const ForcingBounds& forcing,
                      std::array<bool, 2> has_settled = {}) const;

  // Marks the stiffest axes with 1, as many as it takes for explicit diffusion to be stable along the rest.
  Point implicit_axes(double dt) const;

  // The speed that the body force and buoyancy could give the fluid against its inertia and viscosity.
  double driven_speed(const ForcingBounds& forcing, Interval temperature) const;

  // The rise in temperature that the walls' fluxes could give the finest cells within that time.
  double driven_rise(const ForcingBounds& forcing, double duration) const;

 private:
  double explicit_limit(const Point& implicit) const;
  double acceleration_rate(const ForcingBounds& forcing) const;

  const Problem& problem_;
  Point stiffness_{};  // the largest eigenvalue of diffusion along each axis
  double eddy_stiffness_ = 0;
  double diffusivity_;  // 0 if the conduction model has it
  bool is_limited_ = false;
  double buoyancy_rate_ = 0;
  double widest_ = 0;
  double finest_;
  double narrowest_;
};

}  // namespace heptad::flow

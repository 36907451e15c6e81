// Large-eddy simulation. The eddy viscosity nu_t of each cell comes from its velocity gradient, by the model
// of Vreman (2004) or Smagorinsky (1963). It adds the stress 2 nu_t S and the heat flux nu_t / Pr_t grad T,
// explicitly.
#pragma once

#include "discretization/models/flow/state.hpp"

namespace heptad::flow {

// The stress on the edge where the cell's lower face along a meets a side along another axis.
HEPTAD_KERNEL double eddy_stress(const FlowView& flow, Index c, int a, int side) {
  const StaggeredView& mesh = flow.mesh;
  const int b = axis_of(side);
  const Count n = mesh.at(c) + end_of(side) * mesh.stride(b);
  const Count behind = n - mesh.stride(a);
  const Count below = n - mesh.stride(b);
  const double* const nu = flow.eddy_viscosity;
  return 0.25 * (nu[n] + nu[behind] + nu[below] + nu[below - mesh.stride(a)]) *
         ((flow.q[a][n] - flow.q[a][below]) * mesh.inv_center_distance(c, side) +
          (flow.q[b][n] - flow.q[b][behind]) * mesh.inv_center_distance(c, 2 * a));
}

class EddyViscosity {
 public:
  EddyViscosity(Context& context, StaggeredGrid& mesh, const Turbulence& turbulence);

  // Call it whenever the velocity has changed.
  void update(Context& context, State& state, double t) const;

  void add_fluxes(Context& context, const Stage& stage, const FlowView& flow, const StageOutput& to) const;

  // The largest eigenvalue of the explicit terms, over all ranks.
  double stiffness(Context& context, const FlowView& flow) const;

  struct Closure {
    EddyModel model;
    double constant;
    bool has_length;
    Program length;
  };

 private:
  const StaggeredGrid& mesh_;
  Closure closure_;
};

}  // namespace heptad::flow

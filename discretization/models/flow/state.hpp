// The fields of a flow, and what one stage of Wray's Runge-Kutta scheme does with each of them:
//   q' = q + dt (gamma N(q) + zeta N(q before) + alpha M),   alpha = gamma + zeta.
// N is advection, forces and explicit diffusion. M is the pressure's gradient and Crank-Nicolson diffusion.
#pragma once

#include <array>

#include "discretization/models/flow/staggered_grid.hpp"
#include "solvers/runtime/archive.hpp"

namespace heptad::flow {

struct Fluid {
  double density;
  double viscosity;
  double diffusivity;
  double capacity;
  double eddy_prandtl;
  bool is_conjugate;  // whether the conduction model diffuses the temperature
  Point buoyancy;
  double reference;                // the temperature without buoyancy
  Point force;                     // the constant components of the body force, with the buoyancy at T = 0
  std::array<Program, 3> varying;  // its other components
  Point drive{};                   // the force that holds a flow rate; each projection corrects it

  HEPTAD_KERNEL double diffusion_of(int q) const {
    if (q != of_temperature) return viscosity;
    return is_conjugate ? 0 : diffusivity;
  }

  // The speed beyond a cell Peclet number of 2, up to which central differences are bounded.
  HEPTAD_KERNEL double excess_speed(double u, double inv_center_distance) const {
    return std::max(std::fabs(u) - 2 * diffusivity * inv_center_distance, 0.0);
  }
};

struct FlowView {
  StaggeredView mesh;
  WallsView walls;
  Fluid fluid;
  std::array<const double*, 4> q;  // without a temperature, the last is a field of zeros
  const double* advected;          // the temperature of the fluid that passes through each cell
  const double* pressure;          // per unit of density
  const double* eddy_viscosity;    // null in a laminar flow
  const double* level;             // without openings, the pressure's mean at the end of the last step
  bool is_thermal;

  HEPTAD_KERNEL double inward_velocity(Count n, int side) const {
    return -direction_of(side) * q[axis_of(side)][n + end_of(side) * mesh.stride(axis_of(side))];
  }
  HEPTAD_KERNEL double eddy_viscosity_at(Count n) const {
    return eddy_viscosity == nullptr ? 0 : eddy_viscosity[n];
  }
  HEPTAD_KERNEL double diffusivity_at(Count n) const {
    return fluid.diffusivity + eddy_viscosity_at(n) / fluid.eddy_prandtl;
  }

  // The pressure starts at 0 everywhere, before the time 0.
  HEPTAD_KERNEL double held_pressure(const Port& port, double t) const {
    return t < 0 ? 0 : mesh.conditions[port.boundary].pressure(port.at, t) / fluid.density;
  }
};

struct Stage {
  int number;
  double gamma_dt;
  double zeta_dt;
  double from;  // the times at which the stage starts and ends
  double to;
  Point implicit;     // 1 along the axes with implicit diffusion, else 0
  double before = 0;  // the middle of the stage before, to which the pressure belongs

  HEPTAD_KERNEL double alpha_dt() const { return gamma_dt + zeta_dt; }
  HEPTAD_KERNEL bool has_lines() const { return implicit[0] + implicit[1] + implicit[2] > 0; }

  // The weight of q in q'. Line solves find only the change, so q is added after them.
  HEPTAD_KERNEL double kept() const { return has_lines() ? 0 : 1; }
};

struct StageOutput {
  std::array<double*, 4> next;
  std::array<double*, 4> terms;  // N

  HEPTAD_KERNEL void add(const Stage& stage, int q, Count n, double to_n, double to_m) const {
    terms[q][n] += to_n;
    next[q][n] += stage.gamma_dt * to_n + stage.alpha_dt() * to_m;
  }
};

class State {
 public:
  // Sets the initial values, which are not yet free of divergence.
  State(Context& context, StaggeredGrid& mesh, const Problem& problem);

  FlowView in() const;
  StageOutput stage_output();
  double* pressure() { return pressure_.data(); }
  double* eddy_viscosity() { return eddy_viscosity_.data(); }
  double* values(int q) { return now_[q].data(); }

  // Makes the next values current. The old ones stay readable as `next` until a stage overwrites them.
  void advance() { std::swap(now_, next_); }

  // Fill the halos of periodic axes and between ranks: all, or only the faces that a divergence reads.
  void fill_ghosts(Context& context, int velocity_layers = 1);
  void fill_last_faces(Context& context);
  void fill_temperature_ghosts(Context& context);
  HaloRule halo_rule() const;

  // Clips the temperature to its bounds, which the limiter keeps only as far as the Runge-Kutta stages do.
  void bound_temperature(Context& context, Interval bounds);

  // Clears the faces that a checkpoint from before true shapes had free.
  void clear_closed_faces(Context& context);

  // The mean pressure, which the next projection subtracts. Kernels that measure the flow read a copy in the
  // back end's memory, so that they can be queued before the host knows the value.
  double level() const { return level_; }
  void set_level(double level) { level_ = level; }
  double* stored_level() { return stored_level_.data(); }

  // Without such values, the fluid carries the temperature of its cell.
  void set_advected(const double* values) { advected_ = values; }

  void add_drive(int axis, double force) { fluid_.drive[axis] += force; }

  void checkpoint(Context& context, const Archive& archive);

 private:
  static std::vector<int> solved_for(const Problem& problem);

  const StaggeredGrid& mesh_;
  std::vector<int> solved_;
  Fluid fluid_;
  std::array<Buffer<double>, 4> now_;
  std::array<Buffer<double>, 4> next_;
  std::array<Buffer<double>, 4> terms_;
  Buffer<double> pressure_;
  Buffer<double> eddy_viscosity_;
  Buffer<double> stored_level_;
  Buffer<double> zeros_;
  const double* advected_ = nullptr;
  double level_ = 0;
};

// Writes a stage's explicit terms as though there were fluid everywhere; `Walls` and `Ports` then correct
// them.
void transport(Context& context, const Problem& problem, const Stage& stage, const FlowView& flow,
               const StageOutput& to);

}  // namespace heptad::flow

// What passes through closed faces: the fluid of inlets and moving walls, that of openings, and heat.
//
// A boundary with a velocity passes the flow of its true surface. At an opening, the face follows the one
// before it, driven by the difference of their pressure gradients, and the projection then holds the pressure
// there.
#pragma once

#include "discretization/models/flow/state.hpp"
#include "solvers/base/reduction.hpp"

namespace heptad::flow {

HEPTAD_KERNEL double& face_of(const Port& port, const StaggeredView& mesh,
                              const std::array<double*, 4>& velocity) {
  const int axis = axis_of(port.side);
  const int face = port.cell[axis] + end_of(port.side);
  return velocity[axis]
                 [mesh.at(port.cell.with(axis, mesh.wrapped[axis] && face == mesh.cells[axis] ? 0 : face))];
}

// The volume per unit time that a piece's velocity lets in.
HEPTAD_KERNEL double inflow_of(const StaggeredView& mesh, const SurfacePiece& piece, double t) {
  double inward = 0;
  for (int a = 0; a < 3; ++a)
    inward -= piece.normal[a] == 0
                  ? 0
                  : piece.normal[a] * mesh.conditions[piece.boundary].velocity[a](piece.centroid, t);
  return piece.area * inward;
}

// Calls use(boundary, inflow, point) for each boundary that shares the port. Openings share it by area.
template <class Use>
HEPTAD_KERNEL void for_each_stream(const FlowView& flow, const Port& port, double t, Use use) {
  const double total =
      flow.mesh.x.face_area(port.cell, port.side) * flow.inward_velocity(flow.mesh.at(port.cell), port.side);
  const bool is_open = flow.mesh.conditions[port.boundary].motion == Motion::open;
  double rest = total;
  for (int n = port.pieces.first; n < port.pieces.end(); ++n) {
    const SurfacePiece& piece = flow.walls.pieces[n];
    if (piece.boundary == port.boundary ||
        (is_open && flow.mesh.conditions[piece.boundary].motion != Motion::open))
      continue;
    const double inflow =
        is_open ? total * piece.share_of_face / port.open_share : inflow_of(flow.mesh, piece, t);
    use(piece.boundary, inflow, piece.centroid);
    rest -= inflow;
  }
  use(port.boundary, rest, port.at);
}

HEPTAD_KERNEL double carried_temperature(const FlowView& flow, Index c, int boundary, double inflow,
                                         const Point& at, double t) {
  const Condition& condition = flow.mesh.conditions[boundary];
  return inflow > 0 && condition.passes_fluid ? condition.inflow(at, t) : flow.advected[flow.mesh.at(c)];
}

// The flux that is conducted in through a side of a plain box, over the fluid's capacity.
HEPTAD_KERNEL double conducted_flux(const FlowView& flow, Index c, int side, int boundary, double t) {
  const Condition& condition = flow.mesh.conditions[boundary];
  const Count n = flow.mesh.at(c);
  const double given = condition.heat(flow.mesh.x.face_centre(c, side), t);
  if (!condition.holds_temperature) return given / flow.fluid.capacity;
  return flow.diffusivity_at(n) * 2 * flow.mesh.inv_width(c, axis_of(side)) *
         (given - flow.q[of_temperature][n]);
}

using SideShares = std::array<double, side_count>;

class Ports {
 public:
  Ports(Context& context, const StaggeredGrid& mesh, const Problem& problem);

  // Finds how fast fluid enters each opening on balance, and with how much energy. Call it before the first
  // stage of a step.
  void survey_openings(Context& context, const FlowView& flow, double t);

  void add_heat(Context& context, const Stage& stage, const FlowView& flow, const StageOutput& to) const;

  // Sets the given velocities at the stage's end. Openings keep theirs.
  void set_velocities(Context& context, const Stage& stage, const FlowView& flow, const StageOutput& to);

  // Advances the velocities of openings, once the stage's other values are current.
  void open(Context& context, const Stage& stage, State& state) const;

  void hand_on_openings(Context& context, const std::array<double*, 4>& velocity) const {
    if (opens_an_obstacle_) hand_on(context, velocity);
  }

  // Without an opening, raises an input error if the velocities last set do not balance.
  void require_balance(double t) const;

 private:
  // Gives each face to its owner, where an obstacle begins at the boundary between two ranks.
  void hand_on(Context& context, const std::array<double*, 4>& velocity) const;

  const StaggeredGrid& mesh_;
  const Problem& problem_;
  bool is_used_;  // whether any boundary moves or is open
  bool opens_an_obstacle_;
  bool has_offsets_ = false;
  SideShares approaches_{};  // on each side, the share of its speed that inflow has before it enters

  // By boundary: the speed that makes a staircase pass the true flow, or the mean inward speed of an opening.
  Buffer<double> speeds_;
  Buffer<double> free_share_;   // of the kinetic energy that enters by openings
  Buffer<Reduction<2>> flows_;  // what enters and what leaves
};

}  // namespace heptad::flow

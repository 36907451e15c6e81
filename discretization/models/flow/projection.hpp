// The pressure projection:  laplacian phi = div u,  then  u -= grad phi  and  p += phi / (alpha dt).
// Openings hold phi. Without any, the matrix is singular. Closed faces do not conduct.
// With implicit diffusion, p also loses nu / 2 div u, which keeps it right beside walls (Timmermans, 1996).
// A fixed flow rate adds a multiple of the flow that a unit force would drive, which is found once.
#pragma once

#include "discretization/geometry/clusters.hpp"
#include "discretization/model/stencil_system.hpp"
#include "discretization/models/flow/ports.hpp"
#include "solvers/stencil/earlier_solutions.hpp"

namespace heptad::flow {

class Projection {
 public:
  Projection(Context& context, const StaggeredGrid& mesh, const Ports& ports, const Problem& problem);

  // A stage of zero length leaves the pressure unchanged.
  void project(Context& context, const Stage& stage, State& state);

  void checkpoint(Context& context, const Archive& archive);
  const SolverStats& report() const { return stats_; }

  // The number of parts of the fluid whose level of pressure is arbitrary. That of a single part is its mean.
  Count enclosures() const { return enclosures_; }

  // `push` gives the effect of a unit pressure in a cell, and its magnitude. All ranks must call this.
  using CellTerms = std::function<Reduction<2>(Index)>;
  bool pushes_by_arbitrary_level(const Communicator& comm, const CellTerms& push) const;

 private:
  std::vector<ConnectedPart> parts_of_fluid(const Communicator& comm, const CellTerms& terms) const;
  bool find_enclosures(Context& context);
  void require_balanced_parts(Context& context);
  void solve(Context& context, Field<>& phi, bool is_of_a_stage = false);
  double flow_through_section(Context& context, const double* u, const Field<>& phi) const;

  const StaggeredGrid& mesh_;
  const Ports& ports_;
  const Problem& problem_;
  StencilSystem system_;  // its right-hand side is the inflow of each cell, and its solution is phi
  std::optional<EarlierSolutions> earlier_;
  SolverStats stats_;
  bool has_closed_parts_ = false;  // among obstacles, whether some fluid reaches no opening
  Count enclosures_ = 0;
  int unchecked_solves_left_ = 0;
  Field<> phi_of_unit_force_;
  double flow_of_unit_force_ = 0;
};

}  // namespace heptad::flow

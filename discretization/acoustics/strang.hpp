// The implicit scheme: a sweep along each axis, in Strang's order. The half sweeps along the outer axis that
// end one step and begin the next are taken as one, whose middle is the pressure at the step's end. So a step
// is two sweeps in 2D and four in 3D:
//   outer (half, once);   then   [doubled (half)]  inner  [doubled (half)]  outer,   again and again.
#pragma once

#include <vector>

#include "discretization/acoustics/layers.hpp"
#include "discretization/acoustics/stepper.hpp"
#include "solvers/lines/line_solver.hpp"

namespace heptad::acoustics {

// A Crank-Nicolson step of 2 tau along one axis, for the pressure and that axis's own potential. With
// L = K div(grad / rho) along the axis, the pressure P at the step's middle solves the lines
//   (1 - tau^2 L) P = p + tau L phi,   and then   p' = 2 P - p,   phi' = phi + 2 tau P.
// It conserves energy exactly, whatever the medium and the step. At order 4 the lines have seven bands, which
// are stored, and their unknown is tau P.
class Sweep {
 public:
  Sweep(Context& context, const Medium& medium, Layers<double>& layers, int axis);

  int axis() const { return axis_; }
  const Field<>& potential() const { return potential_; }
  Field<>& potential() { return potential_; }

  // Leaves the old potential in `spare`. `g` is that of WideDifferences.
  void take(Context& context, LineSolver& solver, double dt, double g, Field<>& pressure, Field<>& spare);
  void fill_ghosts(Context& context, Field<>& potential) const;

 private:
  void solve_narrow(Context& context, LineSolver& solver, double tau, Field<>& pressure, Field<>& next);
  void solve_wide(Context& context, double tau, double g, Field<>& pressure, Field<>& next);

  const Medium& medium_;
  Layers<double>& layers_;
  int axis_;
  Field<> potential_;
  Box coupled_;                 // the cells that have couplings of their own
  Buffer<Pair> couplings_;      // tau L / K to the two neighbours
  std::vector<Field<>> bands_;  // instead, at order 4
  std::optional<LineSolver> wide_solver_;
  std::pair<double, double> made_for_{};  // the tau and g of the couplings or bands
};

// Two half sweeps, unlike a whole one, cannot tell a wave that is far too fast for the step from a slow one.
// So the doubled axis is the one whose cells are crossed most slowly.
struct Splitting {
  std::vector<int> axes;  // the inner, outer and doubled axes; fewer in 1D and 2D
  LayerKind layers = LayerKind::matched;
  double slowest_speed = 0;
};

class Strang final : public Stepper {
 public:
  Strang(Context& context, const Medium& medium, const Splitting& splitting);

  static std::vector<LineSet> line_sets(const PaddedDomain& domain);

  void step(Context& context, double dt, const Sources& sources) override;
  void checkpoint(Context& context, const Archive& archive) override;
  Pressure pressure() const override;
  EnergyTerms energy_terms() const override;

 private:
  enum Role : std::uint8_t { inner, outer, doubled };

  bool has(Role role) const { return role < sweeps_.size(); }
  Point outer_weights(double step) const;
  void sweep(Context& context, Role role, double step, double share);
  void change_step(Context& context, double dt);

  const Medium& medium_;
  double slowest_speed_;
  Layers<double> layers_;
  LineSolver solver_;
  std::vector<Sweep> sweeps_;  // by role
  Field<> pressure_;           // half a step ahead along the outer axis
  Field<> spare_;
  double dt_ = 0;
};

}  // namespace heptad::acoustics

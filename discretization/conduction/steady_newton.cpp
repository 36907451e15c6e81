#include "discretization/conduction/steady_newton.hpp"

#include "discretization/conduction/flows.hpp"
#include "solvers/krylov/bicgstab.hpp"
#include "solvers/matrix/stencil_csr.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

constexpr int most_newton_steps = 60;
constexpr int most_halvings = 12;

// A difference quotient changes the temperature by at most this share of its size.
constexpr double perturbation = 1e-8;

// Returns the sum of squares, the negated minimum and the maximum.
HEPTAD_KERNEL Reduction<1, 2> size_in_solid(Index c, View<const Label> labels, In x) {
  if (!is_solid(labels[c])) return Reduction<1, 2>::empty();
  return {x[c] * x[c], -x[c], x[c]};
}

HEPTAD_KERNEL void combine(Index c, double a, In x, double b, In y, Out sum) { sum[c] = a * x[c] + b * y[c]; }

// Bisection finds the change of temperature. A conductivity that is out of range counts as an overshoot.
HEPTAD_KERNEL void raise_potential(Index c, const MaterialsView& materials, double share, In x, In base,
                                   Out temperature) {
  const double start = temperature[c] = base[c];
  const double change = share * x[c];
  if (!materials.is_solid(c) || change == 0) return;
  const auto mean_over = [&](double multiple) {
    return materials.conductivity(materials.material(c), 0, materials.x.centre(c), 0,
                                  {start, start + multiple * change});
  };
  const double own = mean_over(0);
  const auto falls_short = [&](double multiple) { return multiple * mean_over(multiple) < own; };
  Interval bracket{0, 1};
  while (bracket.to < 1e9 && falls_short(bracket.to)) bracket = {bracket.to, 2 * bracket.to};
  for (int n = 0; n < 50; ++n) (falls_short(bracket.middle()) ? bracket.from : bracket.to) = bracket.middle();
  temperature[c] = start + bracket.from * change;
}

class Newton final : public Operator, public Preconditioner {
 public:
  Newton(Context& context, State& state, ImplicitStepper& stepper, const Step& step)
      : state_(state),
        stepper_(stepper),
        step_(step),
        faces_(context, state.geometry.partition()),
        base_(context, box()),
        heat_(context, box()),
        trial_(context, box()),
        b_(context, box()),
        x_(context, box()),
        iteration_(context, *this, this),
        krylov_(context, *this, iteration_) {}

  // Takes a step from the present temperature. Returns the size of the full correction as a share of the
  // range, or no number if no part of it can be taken.
  double iterate(Context& context) {
    copy_cells(context, box(), state_.temperature.in(), base_.out());
    const auto [square, least_negated, most] = size_of(context, base_.in()).value;
    scale_ = std::max(std::fabs(least_negated), std::fabs(most));
    const double before = heat_in(context, heat_);
    copy_cells(context, box(), heat_.in(), b_.out());
    // The line search judges a correction, whether or not its solve has met the tolerance.
    std::ignore = krylov_.solve(context, b_.data(), x_.data(), {1e-3, 200});
    const double size = largest_of(context, x_.in()) / (most + least_negated + 1e-6 * scale_);
    for (int n = 0; n < most_halvings; ++n) {
      for_each<raise_potential>(context, box(), state_.materials.in(), std::pow(0.5, n), x_.in(), base_.in(),
                                state_.temperature.out());
      const double after = heat_in(context, trial_);
      if (after < before || (std::isfinite(after) && (n == most_halvings - 1 || size < 1e-6))) return size;
    }
    return std::nan("");
  }

  Count size() const override { return x_.layout().size(); }

  void apply(Context& context, double* x, double* y) const override {
    const double largest = largest_of(context, in(x));
    const double small = largest > 0 ? perturbation * scale_ / largest : 1;
    for_each<combine>(context, box(), 1.0, base_.in(), small, in(x), state_.temperature.out());
    heat_in(context, trial_);
    for_each<combine>(context, box(), 1 / small, heat_.in(), -1 / small, trial_.in(), x_.layout().view(y));
  }

  ResidualNorms residual(Context& context, const double* b, double* x, double* r) const override {
    apply(context, x, trial_.data());
    for_each<combine>(context, box(), 1.0, in(b), -1.0, trial_.in(), x_.layout().view(r));
    return {std::sqrt(size_of(context, in(r))[0]), std::sqrt(size_of(context, trial_.in())[0])};
  }

  void diagonal(Context& context, double* d) const override { stepper_.system().matrix.diagonal(context, d); }
  void project_on_range(Context& /*context*/, double* /*r*/) const override {}
  void factor(Context& /*context*/) override {}

  void apply(Context& context, const double* r, double* z) override {
    copy_cells(context, box(), in(r), stepper_.system().rhs.out());
    std::ignore = stepper_.solve_system(context, 1e-6);
    copy_cells(context, box(), stepper_.system().x.in(), x_.layout().view(z));
  }

 private:
  const Box& box() const { return state_.geometry.box(); }
  In in(const double* values) const { return x_.layout().view(values); }

  Reduction<1, 2> size_of(Context& context, In x) const {
    return reduce<size_in_solid>(context, box(), state_.materials.in().labels, x);
  }

  double largest_of(Context& context, In x) const {
    const Reduction<1, 2> found = size_of(context, x);
    return std::max(found[1], found[2]);
  }

  // Sets the heat that enters each cell at the present temperature, and returns its sum of squares.
  double heat_in(Context& context, Field<>& heat) const {
    state_.share_temperature(context);
    state_.materials.assemble_faces(context, step_.walls.time, faces_);
    state_.walls.linearise(context, step_.walls);
    state_.nonlinear_sources.linearise(context, std::array{state_.temperature.in()}, false);
    set_to_heat_within(context, state_, faces_, heat.out());
    add_wall_heat(context, state_, step_.walls, all_axes, 1, state_.temperature.in(), heat.out());
    return size_of(context, heat.in())[0];
  }

  State& state_;
  ImplicitStepper& stepper_;
  const Step& step_;
  mutable FaceCoefficients faces_;  // scratch, so that the stepper's matrix stays as it is
  Field<> base_;                    // the temperature at which the Jacobian is taken
  Field<> heat_;                    // that enters each cell at that temperature
  mutable Field<> trial_;
  Field<> b_;
  Field<> x_;
  double scale_ = 0;  // the largest magnitude of `base_`
  Bicgstab iteration_;
  Krylov krylov_;
};

}  // namespace

void solve_by_newton(Context& context, State& state, ImplicitStepper& stepper, const Step& step,
                     const std::function<bool()>& assemble, double tolerance) {
  Field<> start(context, state.geometry.box());
  copy_cells(context, start.box(), state.temperature.in(), start.out());
  Newton newton(context, state, stepper, step);
  for (int n = 0; n < most_newton_steps && assemble(); ++n) {
    ++stepper.stats().nonlinear_iterations;
    const double size = newton.iterate(context);
    if (size <= tolerance) return;
    if (std::isnan(size)) break;
  }
  copy_cells(context, start.box(), start.in(), state.temperature.out());
  state.share_temperature(context);
}

}  // namespace heptad::conduction

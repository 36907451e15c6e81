// The explicit schemes, with the potential at half steps and so the pressure at whole ones. With
// A u = K (div(grad u / rho) + g), they take
//   phi(n + 3/2) = 2 phi(n + 1/2) - phi(n - 1/2) + dt^2 A u.
// Leapfrog has u = phi(n + 1/2). Lax and Wendroff's scheme has u = phi + dt^2 A phi / 12, which cancels
// leapfrog's leading error and makes it of fourth order in time (Dablain, 1986).
#include "discretization/acoustics/attenuation.hpp"
#include "discretization/acoustics/layers.hpp"
#include "discretization/acoustics/leap.hpp"
#include "discretization/acoustics/stepper.hpp"
#include "discretization/acoustics/wave_fields.hpp"
#include "solvers/runtime/reduce.hpp"

#ifdef __CUDACC__
#include "discretization/acoustics/leap_gpu.cuh"
#endif

namespace heptad::acoustics {
namespace {

// Exchanges y and z, so that the kernel for x and y serves a grid of x and z too.
template <class Real, int radius, Couplings couplings>
void transpose(Leap<Real, radius, couplings>& leap, Box& box) {
  const auto swap_strides = [](auto&... views) { (std::swap(views.row, views.plane), ...); };
  std::swap(leap.weights[1], leap.weights[2]);
  std::swap(leap.axes[1], leap.axes[2]);
  for (AxisCoefficients& axis : leap.axes) swap_strides(axis.inertia, axis.extra);
  swap_strides(leap.stiffness, leap.fields.u, leap.fields.now, leap.fields.before, leap.fields.next);
  box = box.with(1, box.lo.k, box.hi.k).with(2, box.lo.j, box.hi.j);
}

template <int radius, Couplings couplings, class Real>
void launch(Context& context, const Medium& medium, Box box, double factor, View<const Real> stiffness,
            const LeapFields<Real>& fields) {
  Leap<Real, radius, couplings> leap{{}, medium.coefficients(), static_cast<Real>(factor), stiffness, fields};
  for (int axis = 0; axis < 3; ++axis) {
    for (int m = 1; m <= radius; ++m)
      leap.weights[axis][m - 1] =
          static_cast<Real>(leap.axes[axis].weights[m - 1] * (couplings == Couplings::uniform ? 1 : m));
  }
  if (const std::optional<int> flat = medium.domain().batch_axis()) {
    if (*flat == 1) transpose(leap, box);
    return for_each<leap_cell<Real, radius, couplings, 2>>(context, box, leap);
  }
#ifdef __CUDACC__
  if constexpr (couplings != Couplings::with_obstacles) {
    if (context.on_gpu() && gpu_leap::suits(box)) {
      gpu_leap::leap_by_columns<gpu_leap::Tuned<Real, couplings>>(context.stream(), box, leap);
      return device::check_launch();
    }
  }
#endif
  for_each<leap_cell<Real, radius, couplings, 3>>(context, box, leap);
}

// Turns the pressure in `after` into the potentials at t = -1/2 and 1/2, for a step of 1.
template <class Real>
HEPTAD_KERNEL void straddle_zero(Count n, Real* before, Real* after) {
  after[n] /= 2;
  before[n] = -after[n];
}

// A mean pressure makes the potential grow without bound, and so lose its digits. That needs more than Ricker
// wavelets, and no free surface.
bool may_drift(const Problem& problem) {
  const auto is_ricker = [](const PointSource& source) {
    return std::holds_alternative<Ricker>(source.wavelet);
  };
  return !problem.has_free_side() && !problem.has_free_obstacle() &&
         !(problem.has_only_point_sources() && std::ranges::all_of(problem.point_sources, is_ricker));
}

template <class Real>
HEPTAD_KERNEL Reduction<2> potential_in_fluid(Index c, View<const Real> stiffness,
                                              View<const Real> potential) {
  return {stiffness[c] > 0 ? potential[c] : 0.0, truth(stiffness[c] > 0)};
}

template <class Real>
HEPTAD_KERNEL void subtract_level(Count n, Real level, Real* before, Real* after) {
  before[n] -= level;
  after[n] -= level;
}

template <class Real>
Field<Real> starting_pressure(Context& context, const Medium& medium) {
  if (!medium.domain().problem().has_initial_pressure()) return {context, medium.domain().batch_layout()};
  Field<> pressure = initial_pressure(context, medium);
  medium.domain().mirror(context, pressure);
  if constexpr (std::is_same_v<Real, double>) {
    return pressure;
  } else {
    return converted<Real>(context, pressure);
  }
}

template <class Real>
class Leapfrog final : public Stepper {
 public:
  Leapfrog(Context& context, const Medium& medium, Scheme scheme, const Point& crossing_rates)
      : medium_(medium),
        domain_(medium.domain()),
        crossing_rates_(crossing_rates),
        layers_(context, medium, LayerKind::matched),
        now_(starting_pressure<Real>(context, medium)),
        before_(context, domain_.batch_layout()) {
    for_each<straddle_zero<Real>>(context, now_.layout().size(), before_.data(), now_.data());
    if constexpr (std::is_same_v<Real, float>)
      rounded_stiffness_ = converted<float>(context, medium.stiffness());
    if (domain_.problem().attenuates()) attenuation_.emplace(context, medium);
    if (scheme != Scheme::lax_wendroff) return;
    corrected_ = Field<Real>(context, domain_.batch_layout());
    layers_of_correction_.emplace(context, medium, LayerKind::matched);
  }

  void step(Context& context, double dt, const Sources& sources) override {
    if (dt != dt_) spread_apart(context, dt / dt_, before_, now_);
    dt_ = dt;
    if (layers_of_correction_) {
      leap(context, dt * dt / 12, {now_.in(), now_.in(), now_.in(), corrected_.out()}, *layers_of_correction_,
           sources);
      domain_.mirror(context, corrected_);
    }
    leap(context, dt * dt, {(corrected_ ? corrected_ : now_).in(), now_.in(), before_.in(), before_.out()},
         layers_, sources);
    if (attenuation_) attenuation_->relax(context, dt, now_, before_);
    std::swap(now_, before_);
    domain_.mirror(context, now_);
    if (is_levelled_ && ++steps_ % steps_between_levellings == 0) level(context);
  }

  void checkpoint(Context& context, const Archive& archive) override {
    checkpoint_field(context, archive, "potential", domain_.whole(), now_);
    checkpoint_field(context, archive, "potential_before", domain_.whole(), before_);
    archive.number("dt", dt_);
    if (is_levelled_) archive.number("steps", steps_);
    layers_.checkpoint(context, archive);
    if (layers_of_correction_) layers_of_correction_->checkpoint(context, archive.part("correction"));
    if (attenuation_) attenuation_->checkpoint(context, archive.part("attenuation"));
    if (!archive.restores()) return;
    domain_.mirror(context, now_);
    domain_.mirror(context, before_);
  }

  Pressure pressure() const override { return Pressure::rate(before_, now_, dt_); }

  EnergyTerms energy_terms() const override {
    const AnyView a = AnyView::of(now_);
    const AnyView b = AnyView::of(before_);
    return {pressure(), {a, a, a}, {b, b, b}, corrected_ ? dt_ : 0};
  }

 private:
  View<const Real> stiffness() const {
    if constexpr (std::is_same_v<Real, float>) {
      return rounded_stiffness_.in();
    } else {
      return medium_.stiffness().in();
    }
  }

  // A uniform potential drives no flow.
  void level(Context& context) {
    const auto sums = reduce<potential_in_fluid<Real>>(context, domain_.own_inner(), stiffness(), now_.in());
    for_each<subtract_level<Real>>(context, now_.layout().size(), static_cast<Real>(sums[0] / sums[1]),
                                   before_.data(), now_.data());
  }

  // Orders 4 and 6 take the kernels of order 8, with weights of 0.
  void leap(Context& context, double factor, const LeapFields<Real>& fields, Layers<Real>& layers,
            const Sources& sources) {
    const Box box = sources.cells_reached(crossing_rates_);
    const bool is_wide = domain_.order() > 2;
    if (domain_.has_uniform_couplings()) {
      is_wide ? launch<ghost_layers, Couplings::uniform>(context, medium_, box, factor, stiffness(), fields)
              : launch<1, Couplings::uniform>(context, medium_, box, factor, stiffness(), fields);
    } else if (is_wide && domain_.problem().has_obstacles()) {
      launch<ghost_layers, Couplings::with_obstacles>(context, medium_, box, factor, stiffness(), fields);
    } else {
      is_wide ? launch<ghost_layers, Couplings::graded>(context, medium_, box, factor, stiffness(), fields)
              : launch<1, Couplings::graded>(context, medium_, box, factor, stiffness(), fields);
    }
    layers.correct(context, box, dt_, factor, fields.u, fields.next);
    sources.add(context, factor, fields.next);
  }

  const Medium& medium_;
  const PaddedDomain& domain_;
  Point crossing_rates_;
  Layers<Real> layers_;
  Field<Real> now_;
  Field<Real> before_;
  double dt_ = 1;  // the step from `before_` to `now_`
  static constexpr int steps_between_levellings = 64;
  bool is_levelled_ = std::is_same_v<Real, float> && may_drift(domain_.problem());
  Count steps_ = 0;
  Field<float> rounded_stiffness_;
  std::optional<Attenuation<Real>> attenuation_;
  Field<Real> corrected_;  // Lax and Wendroff's u
  std::optional<Layers<Real>> layers_of_correction_;
};

}  // namespace

std::unique_ptr<Stepper> make_explicit_stepper(Context& context, const Medium& medium, Scheme scheme,
                                               const Point& crossing_rates) {
  if (medium.domain().problem().is_single)
    return std::make_unique<Leapfrog<float>>(context, medium, scheme, crossing_rates);
  return std::make_unique<Leapfrog<double>>(context, medium, scheme, crossing_rates);
}

}  // namespace heptad::acoustics

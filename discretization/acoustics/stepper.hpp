// All schemes advance a potential phi, and so share sources, layers and one definition of energy:
//   phi_t = p,   rho v = -grad phi,   p_t = K (g - div v).
// Leapfrog then stores only two fields, and an ADI sweep writes only its own cell, so it needs no extra pass.
#pragma once

#include <array>
#include <memory>

#include "discretization/acoustics/sources.hpp"

namespace heptad::acoustics {

// A field of either precision, for measurements.
struct AnyView {
  In doubles{};
  View<const float> floats{};

  static AnyView of(const Field<double>& field) { return {.doubles = field.in()}; }
  static AnyView of(const Field<float>& field) { return {.floats = field.in()}; }

  HEPTAD_KERNEL double operator[](Index c) const { return floats.data != nullptr ? floats[c] : doubles[c]; }
};

// The pressure, read from a stored field or as the rate of change of the potential.
struct Pressure {
  AnyView now;
  AnyView before;
  double scale = 1;
  double share_of_before = 0;

  static Pressure stored(const Field<>& field) { return {AnyView::of(field), AnyView::of(field)}; }

  template <class Real>
  static Pressure rate(const Field<Real>& from, const Field<Real>& to, double dt) {
    return {AnyView::of(to), AnyView::of(from), 1 / dt, 1};
  }

  HEPTAD_KERNEL double operator[](Index c) const { return scale * (now[c] - share_of_before * before[c]); }
};

// The energy that leapfrog and ADI conserve is the integral of  p^2 / 2K + sum over axes of  da db / 2 rho.
// With a `fourth_order_step`, a and b lie that far apart in time, and the potential is interpolated between.
struct EnergyTerms {
  Pressure pressure;
  std::array<AnyView, 3> a;
  std::array<AnyView, 3> b;
  double fourth_order_step = 0;
  Point outer_weights{};  // the g of WideDifferences
};

class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  // The sources must have been advanced to the middle of the step. The host does not wait.
  virtual void step(Context& context, double dt, const Sources& sources) = 0;

  virtual void checkpoint(Context& context, const Archive& archive) = 0;

  // These views are valid until the next step.
  virtual Pressure pressure() const = 0;
  virtual EnergyTerms energy_terms() const = 0;
};

// Makes the stepper of leapfrog or of Lax and Wendroff, in the problem's precision. It leaves out the cells
// that no wave has reached, if none crosses more than `crossing_rates` cells in unit time.
std::unique_ptr<Stepper> make_explicit_stepper(Context& context, const Medium& medium, Scheme scheme,
                                               const Point& crossing_rates);

}  // namespace heptad::acoustics

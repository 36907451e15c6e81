// Attenuation with a nearly constant quality factor Q, by standard linear solids (Emmerich and Korn, 1987).
// With r_l the pressure relaxed at the rate omega_l, the fluid is compressed by
//   (p + sum of a_l r_l) / K,   dr_l/dt = omega_l (p - r_l).
// K is the unrelaxed stiffness. The a_l are fitted to Kjartansson's law (1979), whose speed rises with the
// frequency to the power atan(1 / Q) / pi.
#pragma once

#include <array>
#include <numbers>

#include "discretization/acoustics/problem.hpp"
#include "solvers/runtime/archive.hpp"

namespace heptad::acoustics {

class Medium;

inline constexpr int mechanisms = 5;

// The mechanisms for every loss 1 / Q up to the largest.
struct Relaxation {
  std::array<double, mechanisms> rates{};
  std::array<double, mechanisms> linear{};  // a_l = loss (linear + loss quadratic)
  std::array<double, mechanisms> quadratic{};
  double centre = 0;           // the angular frequency at which the speed is matched
  double speed_frequency = 0;  // the angular frequency of the given speeds

  static Relaxation fitted(const Problem& problem, double largest_loss);

  HEPTAD_KERNEL double strength(int l, double loss) const { return loss * (linear[l] + loss * quadratic[l]); }

  // The complex slowness over the unrelaxed one, as its real part and the magnitude of its imaginary part.
  HEPTAD_KERNEL std::array<double, 2> slowness(double omega, double loss) const {
    double real = 1;
    double imaginary = 0;
    for (int l = 0; l < mechanisms; ++l) {
      const double x = omega / rates[l];
      real += strength(l, loss) / (1 + x * x);
      imaginary += strength(l, loss) * x / (1 + x * x);
    }
    const double root = std::sqrt(0.5 * (std::hypot(real, imaginary) + real));
    return {root, 0.5 * imaginary / root};
  }

  // Kjartansson's phase speed over the given one.
  HEPTAD_KERNEL double exact_speed(double omega, double loss) const {
    return std::pow(omega / speed_frequency, std::atan(loss) / std::numbers::pi);
  }

  // The unrelaxed speed over the given one.
  HEPTAD_KERNEL double unrelaxed_speed(double loss) const {
    return slowness(centre, loss)[0] * exact_speed(centre, loss);
  }

  // The magnitude of the error in the complex slowness, over the given slowness.
  double error(double omega, double loss) const;
};

template <class Real>
class Attenuation {
 public:
  Attenuation(Context& context, const Medium& medium);

  // Corrects the potential `next`, which a step has found as if nothing relaxed.
  void relax(Context& context, double dt, const Field<Real>& now, Field<Real>& next);

  void checkpoint(Context& context, const Archive& archive);

 private:
  const Medium& medium_;
  Field<Real> relaxed_;                         // the sum of a_l r_l
  std::array<Field<Real>, mechanisms> memory_;  // the next r_l, less its share of the next pressure
};

}  // namespace heptad::acoustics

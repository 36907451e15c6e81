// The kernel of both explicit schemes:  next = 2 now - before + factor K div(grad u / rho).
#pragma once

#include <array>

#include "discretization/acoustics/differences.hpp"

namespace heptad::acoustics {

HEPTAD_KERNEL double inverse(double x) { return reciprocal(x, 0); }
HEPTAD_KERNEL float inverse(float x) {
#ifdef __CUDA_ARCH__
  return __fdividef(1, x);
#else
  return 1 / x;
#endif
}

// Ahead of a front the field falls through the subnormal numbers, on which a CPU is a hundred times slower.
template <class Real>
HEPTAD_KERNEL Real flushed(Real value) {
  constexpr auto least = static_cast<Real>(std::is_same_v<Real, float> ? 1e-24 : 1e-250);
  return std::fabs(value) < least ? 0 : value;
}

// `next` may be `before`. The fields of a 3D grid share one layout.
template <class Real>
struct LeapFields {
  View<const Real> u;
  View<const Real> now;
  View<const Real> before;
  View<Real> next;
};

template <class Real, int radius, Couplings couplings>
struct Leap {
  std::array<std::array<Real, radius>, 3> weights;  // times m, unless the couplings are uniform
  std::array<AxisCoefficients, 3> axes;
  Real factor;
  View<const Real> stiffness;
  LeapFields<Real> fields;

  // u(m) is the value m cells ahead, and inertia(m) that of its lower face. Differences are taken from the
  // centre, so that a uniform potential, which may be large, gives exactly 0. The two neighbours at each
  // distance share one division.
  template <class Values, class Inertia>
  HEPTAD_KERNEL Real along(int axis, const Values& u, const Inertia& inertia) const {
    return sum_to<radius>([&](auto m) -> Real {
      if constexpr (couplings == Couplings::uniform) {
        return weights[axis][m - 1] * (u(-m) + u(m) - 2 * u(0));
      } else {
        constexpr int faces = decltype(m)::value;
        const Real ahead = sum_to<faces>([&](int n) -> Real { return inertia(n); });
        const Real behind = sum_to<faces>([&](int n) -> Real { return inertia(1 - n); });
        return weights[axis][m - 1] * ((u(m) - u(0)) * behind + (u(-m) - u(0)) * ahead) *
               inverse(ahead * behind);
      }
    });
  }

  HEPTAD_KERNEL Real result(Real now, Real before, Real k, Real divergence) const {
    return flushed(2 * now - before + factor * k * divergence);
  }
};

// Axes from `dimensions` on are left out.
template <class Real, int radius, Couplings couplings, int dimensions>
HEPTAD_KERNEL void leap_cell(Index c, Leap<Real, radius, couplings> leap) {
  const auto& [u, now, before, next] = leap.fields;
  const Real divergence = sum_to<dimensions>([&, &u = u](int n) {
    const AxisCoefficients& axis = leap.axes[n - 1];
    const Index e = unit(n - 1);
    Real sum = leap.along(
        n - 1, [&](int m) { return u[c + m * e]; }, [&](int m) { return axis.inertia[c + m * e]; });
    if constexpr (couplings == Couplings::with_obstacles)
      sum += axis.extra[c + e] * (u[c + e] - u[c]) + axis.extra[c] * (u[c - e] - u[c]);
    if constexpr (couplings != Couplings::uniform) sum *= axis.inv_jacobian[c[n - 1]];
    return sum;
  });
  next[c] = leap.result(now[c], before[c], leap.stiffness[c], divergence);
}

}  // namespace heptad::acoustics

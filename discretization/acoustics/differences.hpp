// div(grad u / rho) along one axis, to order 2 * radius: a weighted sum of second-order differences that step
// over 1 to `radius` cells. Each goes through the inertia of the faces between, in series, which is the
// integral of the density from one centre to the other. So for any density and widths the operator is
// symmetric and negative.
#pragma once

#include <array>
#include <type_traits>

#include "discretization/acoustics/padded_domain.hpp"
#include "solvers/lines/coefficients.hpp"

namespace heptad::acoustics {

// term(1) + ... + term(n), each given a compile-time constant. GCC vectorises no loop around nested ones.
template <int n, class Term>
HEPTAD_KERNEL auto sum_to(const Term& term) {
  if constexpr (n == 1) {
    return term(std::integral_constant<int, 1>{});
  } else {
    return sum_to<n - 1>(term) + term(std::integral_constant<int, n>{});
  }
}

// Beside obstacles, neighbours have a further coupling; obstacles.hpp says why.
enum class Couplings : std::uint8_t { uniform, graded, with_obstacles };

// Lengths are in units of the axis's mean width. A face has the index of the cell above it. Coefficients are
// held in single precision, and their sums in double are exact, which keeps the operator symmetric.
struct AxisCoefficients {
  std::array<double, ghost_layers> weights;  // over the mean width squared; 0 along an axis of one cell
  const float* inv_jacobian;
  View<const float> inertia;  // null if the couplings are uniform
  View<const float> extra;    // null unless there are obstacles
};

// The differences for any order and medium. The leapfrog step has a faster form of its own, in leap.hpp.
template <bool is_graded>
struct Differences {
  std::array<AxisCoefficients, 3> axes;

  // The coefficient of u(c + m e) - u(c) in the flux between those two cells.
  template <int m = 1>
  HEPTAD_KERNEL double coupling(Index c, int axis, std::integral_constant<int, m> /*m*/ = {}) const {
    const AxisCoefficients& along = axes[axis];
    if constexpr (is_graded) {
      const double inertia = sum_to<m>([&](int n) -> double { return along.inertia[c + n * unit(axis)]; });
      const double extra = m == 1 && along.extra.data != nullptr ? along.extra[c + unit(axis)] : 0;
      return along.weights[m - 1] * m / inertia + extra;
    } else {
      return along.weights[m - 1];
    }
  }

  // Sums term(coupling, neighbour) over the cell's neighbours along the axis, per volume.
  template <class Term>
  HEPTAD_KERNEL double sum_along(Index c, int axis, const Term& term) const {
    const Index e = unit(axis);
    return axes[axis].inv_jacobian[c[axis]] * sum_to<ghost_layers>([&](auto m) {
             return term(coupling(c, axis, m), c + m * e) + term(coupling(c - m * e, axis, m), c - m * e);
           });
  }

  // Gershgorin's bound on the eigenvalues, from this row. Even m have negative couplings, which lower the
  // diagonal by as much as they add to the radius.
  HEPTAD_KERNEL double bound(Index c) const {
    return sum_to<3>([&](int n) {
      return sum_along(c, n - 1, [](double coupling, Index) { return 2 * std::fmax(coupling, 0.0); });
    });
  }
};

}  // namespace heptad::acoustics

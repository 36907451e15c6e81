// The differences of the scheme adi at order 4, on a uniform grid. In a uniform medium the difference at a
// face is
//   ((1 - 3 g) (u[1/2] - u[-1/2]) + g (u[3/2] - u[-3/2])) / h,
// and the divergence is its negative transpose. In any medium, with F the flux of order 2 and R the inertia
// of a face, the operator is that of the energy
//   sum of  R F^2 - 2 g R (first difference of F)^2 + g^2 R (second difference of F)^2.
// F is continuous at an interface, unlike the slope of u, and no term is negative. A difference of F between
// faces of unequal apertures is left out.
#pragma once

#include "discretization/acoustics/medium.hpp"

namespace heptad::acoustics {

inline constexpr int wide_radius = 3;

// The condition number of a line grows as g^2, so g stops growing once a wave crosses so many cells in a
// step.
inline constexpr double most_cancelled_cells = 4;

// This g cancels the leading error of phase in space and time, averaged over the directions of a plane. A
// wave crosses `cells` cells in a step.
inline double outer_weight(double cells) {
  return -(1 + 13 * std::pow(std::min(cells, most_cancelled_cells), 2) / 6) / 24;
}

struct WideDifferences {
  using Couplings = std::array<double, 2 * wide_radius + 1>;

  std::array<AxisCoefficients, 3> axes;
  std::array<In, 3> apertures;
  std::array<AxisEnds, 3> ends;
  Point g;

  static WideDifferences of(const Medium& medium, const Point& g) {
    const PaddedDomain& domain = medium.domain();
    return {medium.coefficients(),
            {medium.apertures(0), medium.apertures(1), medium.apertures(2)},
            {domain.ends(0), domain.ends(1), domain.ends(2)},
            g};
  }

  // The coefficients of u from three cells before c to three after it, in the difference of the fluxes
  // through its faces. Those are multiplied by `lower` and `upper`.
  HEPTAD_KERNEL Couplings couplings(Index c, int axis, double lower = 1, double upper = 1) const {
    Couplings found{};
    for (int end = 0; end < 2; ++end) {
      const std::array<double, 5> weights = flux_weights(c + end * unit(axis), axis);
      const double factor = axes[axis].weights[0] * (end == 0 ? -lower : upper);
      for (int n = 0; n < 5; ++n) {
        found[end + n + 1] += factor * weights[n];
        found[end + n] -= factor * weights[n];
      }
    }
    return found;
  }

  // Sums term(coupling, neighbour) over the cell's neighbours along the axis, per volume.
  template <class Term>
  HEPTAD_KERNEL double sum_along(Index c, int axis, const Term& term) const {
    const Couplings all = couplings(c, axis);
    double sum = 0;
    for (int m = 1; m <= wide_radius; ++m)
      sum += term(all[wide_radius + m], c + m * unit(axis)) + term(all[wide_radius - m], c - m * unit(axis));
    return axes[axis].inv_jacobian[c[axis]] * sum;
  }

 private:
  // The weights in the flux through a face, of the plain differences at it and at two faces on either side.
  HEPTAD_KERNEL std::array<double, 5> flux_weights(Index face, int axis) const {
    std::array<double, 5> conductance{};
    std::array<double, 5> aperture{};
    for (int n = 0; n < 5; ++n) {
      const int turn = (ends[axis].periodic ? 1 : 2) * ends[axis].cells;
      const int place = ((face[axis] + n - 2) % turn + turn) % turn;
      const Index image = face.with(axis, ends[axis].periodic ? place : std::min(place, turn - place));
      conductance[n] = axes[axis].inertia.data != nullptr ? 1.0 / axes[axis].inertia[image] : 1;
      aperture[n] = apertures[axis].data != nullptr ? apertures[axis][image] : 1;
    }
    // The harmonic mean of the inertias of some consecutive faces.
    const auto inertia = [&](int first, int count) {
      double sum = 0;
      for (int n = first; n < first + count; ++n) {
        if (std::fabs(aperture[n] - aperture[first]) > 1e-6) return 0.0;
        sum += conductance[n];
      }
      return count / sum;
    };
    const std::array first{-2 * g[axis] * inertia(1, 2), -2 * g[axis] * inertia(2, 2)};
    const Point second = g[axis] * g[axis] * Point{inertia(0, 3), inertia(1, 3), inertia(2, 3)};
    std::array weights{second[0], -first[0] - 2 * (second[0] + second[1]),
                       1 / conductance[2] + first[0] + first[1] + second[0] + 4 * second[1] + second[2],
                       -first[1] - 2 * (second[1] + second[2]), second[2]};
    for (int n = 0; n < 5; ++n) weights[n] *= conductance[2] * conductance[n];
    return weights;
  }
};

}  // namespace heptad::acoustics

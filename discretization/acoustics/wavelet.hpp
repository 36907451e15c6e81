// The strength of a point source over time.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "discretization/formula/formula.hpp"

namespace heptad::acoustics {

// (1 - 2a) exp(-a),  a = (pi frequency (t - delay))^2
struct Ricker {
  double frequency;
  double delay;
};

// Many sources may share their samples. The delay is added to each time.
struct Table {
  std::shared_ptr<const Samples> samples;
  double delay = 0;
};

// The formula of a point source may use only t.
using Wavelet = std::variant<Ricker, Formula, Table>;

// The share of the wavelet's energy that lies before t = 0, where a run starts; 0 for a formula.
double share_before_start(const Wavelet& wavelet);

// The integral is exact except for a formula, which needs a short interval and must be finite. A formula is
// taken at the point.
double integral(const Wavelet& wavelet, double from, double to, const Point& at = {});

// Returns samples so dense that straight lines follow the band-limited signal. Few or unevenly spaced samples
// are the corners of a polygon, and stay as they are.
Samples within_their_band(Samples samples);

// Three-point Gauss-Legendre quadrature.
template <class Function>
HEPTAD_KERNEL double gauss_integral(const Function& f, double from, double to) {
  const double middle = 0.5 * (from + to);
  const double offset = 0.3872983346207417 * (to - from);  // sqrt(3/20)
  return (to - from) * (5 * f(middle - offset) + 8 * f(middle) + 5 * f(middle + offset)) / 18;
}

}  // namespace heptad::acoustics

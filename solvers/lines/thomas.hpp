// The Thomas algorithm: eliminate down each line, substitute back up. A GPU thread takes one line. A CPU
// thread takes a bundle of lines in step, which vectorises across y and z lines and overlaps the divisions of
// x lines.
#pragma once

#include <algorithm>
#include <array>

#include "solvers/lines/elimination.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace thomas {

template <class Lines>
HEPTAD_KERNEL void eliminate(Index c, const Lines& lines, double& carried_c, double& carried_d, Out upper,
                             Out x) {
  const UnitRow row = without_before(lines(c), {0, carried_c, carried_d});
  upper[c] = carried_c = row.c;
  x[c] = carried_d = row.d;
}

HEPTAD_KERNEL void substitute(Index c, double& after, Out upper, Out x) {
  x[c] = after = x[c] - upper[c] * after;
}

template <class Lines>
HEPTAD_KERNEL void solve_line(Index first, Lines lines, Out upper, Out x) {
  const Index e = unit(lines.axis);
  double c = 0;
  double d = 0;
  double after = 0;
  for (int n = 0; n < lines.length(); ++n) eliminate(first + n * e, lines, c, d, upper, x);
  for (int n = lines.length() - 1; n >= 0; --n) substitute(first + n * e, after, upper, x);
}

template <int axis>
struct Bundle {
  static constexpr int across = axis == 0 ? 1 : 0;
  static constexpr int widest = axis == 0 ? 4 : 128;
};

template <int axis, class Lines>
[[gnu::flatten]] void solve_bundle(Index first, int width, Lines lines, Out upper, Out x) {
  lines.axis = axis;  // as a constant, for the vectoriser
  const Index e = unit(axis);
  const Index across = unit(Bundle<axis>::across);
  std::array<double, Bundle<axis>::widest> c{};
  std::array<double, Bundle<axis>::widest> d{};
  std::array<double, Bundle<axis>::widest> after{};
  for (int n = 0; n < lines.length(); ++n) {
#pragma omp simd if (axis != 0)
    for (int l = 0; l < width; ++l) eliminate(first + n * e + l * across, lines, c[l], d[l], upper, x);
  }
  for (int n = lines.length() - 1; n >= 0; --n) {
#pragma omp simd if (axis != 0)
    for (int l = 0; l < width; ++l) substitute(first + n * e + l * across, after[l], upper, x);
  }
}

template <int axis, class Lines>
void solve_bundles(const Lines& lines, Out upper, Out x) {
  constexpr int across = Bundle<axis>::across;
  constexpr int widest = Bundle<axis>::widest;
  const Box& box = lines.box;
  const Box bundles = box.first_layer(axis).with(across, 0, divide_up(box.extent(across), widest));
#pragma omp parallel for schedule(static) if (box.size() >= domain::threaded_size)
  for (Count n = 0; n < bundles.size(); ++n) {
    const Index bundle = domain::point(bundles, n);
    const int start = box.lo[across] + bundle[across] * widest;
    solve_bundle<axis>(bundle.with(across, start), std::min(widest, box.hi[across] - start), lines, upper, x);
  }
}

}  // namespace thomas

// `upper` is work space.
template <class Lines>
void solve_by_thomas(Context& context, const Lines& lines, Out upper, Out x) {
  if (context.on_gpu()) {
    for_each<thomas::solve_line<Lines>>(context, lines.box.first_layer(lines.axis), lines, upper, x);
  } else if (lines.axis == 0) {
    thomas::solve_bundles<0>(lines, upper, x);
  } else if (lines.axis == 1) {
    thomas::solve_bundles<1>(lines, upper, x);
  } else {
    thomas::solve_bundles<2>(lines, upper, x);
  }
}

}  // namespace heptad

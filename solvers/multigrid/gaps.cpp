#include "solvers/multigrid/gaps.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>

#include "solvers/runtime/for_each.hpp"

namespace heptad::multigrid {
namespace {

// A plane's conductance is judged by this many groups of as many faces.
constexpr int samples = 24;

// A gap conducts so many times less than the planes on both sides of it, and has at most so many planes.
struct Valley {
  double depth;
  std::size_t planes;
};
constexpr Valley between_pins{30, std::numeric_limits<std::size_t>::max()};
constexpr Valley film{4, 2};  // a contact resistance, or a layer of one cell

// Gaps closer than this on average are noise.
constexpr int least_spacing = 4;

// The planes of all three axes are numbered one after another. The faces are the same in each plane of an
// axis, and scattered by the R2 sequence, which no lattice is in step with.
HEPTAD_KERNEL void sample_plane(Index group, Index cells, Box own, Conductances g, double* sums) {
  int axis = 0;
  int plane = group.j;
  for (; plane >= cells[axis]; ++axis) plane -= cells[axis];
  const int first = (axis + 1) % 3;
  const int second = (axis + 2) % 3;
  const auto scattered = [](unsigned turns, int length) {
    return static_cast<int>(Count{turns} * length >> 32);
  };
  double sum = 0;
  for (unsigned n = group.i * samples; n < (group.i + 1U) * samples; ++n) {
    const Index c = Index{}
                        .with(first, scattered(n * 3242174889U, cells[first]))
                        .with(second, scattered(n * 2447445414U, cells[second]));
    if (own.contains(c.with(axis, plane))) sum += g.lower[axis][c.with(axis, plane)];
  }
  sums[Count{group.j} * samples + group.i] = sum;
}

// One in the middle of each valley.
std::vector<bool> valleys(std::span<const double> sums, const std::vector<double>& widths, Valley kind) {
  std::vector<bool> gaps(widths.size());
  double peak = 0;
  double floor = 0;
  std::size_t entry = 0;  // of the valley, while in one
  for (std::size_t n = 1; n < widths.size(); ++n) {
    const std::span<const double> groups = sums.subspan(n * samples, samples);
    const double conductivity = std::reduce(groups.begin(), groups.end()) * (widths[n - 1] + widths[n]);
    if (entry == 0 && kind.depth * conductivity < peak) {
      entry = n;
      floor = conductivity;
    } else if (entry > 0 && conductivity > kind.depth * floor) {
      gaps[(entry + n - 1) / 2] = n - entry <= kind.planes;
      entry = 0;
      peak = 0;
    }
    peak = std::max(peak, conductivity);
    floor = std::min(floor, conductivity);
  }
  return std::ranges::count(gaps, true) * least_spacing <= std::ssize(gaps) ? gaps
                                                                            : std::vector<bool>(gaps.size());
}

}  // namespace

Gaps find_gaps(Context& context, const Faces& faces) {
  const Box whole = faces.partition().whole();
  const Index cells = whole.hi;
  Gaps none{std::vector<bool>(cells.i), std::vector<bool>(cells.j), std::vector<bool>(cells.k)};
  const Box groups = box_of(samples, cells.i + cells.j + cells.k);
  if (whole.size() < groups.size()) return none;

  Buffer<double> sampled(context, groups.size());
  for_each<sample_plane>(context, groups, cells, faces.box(), faces.in(), sampled.data());
  std::vector<double> sums = sampled.to_host();
  context.ranks().add_up(sums);
  const auto gaps_of = [&](Valley kind) {
    Gaps gaps;
    for (Count axis = 0, first = 0; axis < 3; first += cells[static_cast<int>(axis++)])
      gaps[axis] = valleys(std::span(sums).subspan(first * samples), faces.widths()[axis], kind);
    return gaps;
  };
  const Gaps all = gaps_of(between_pins);
  int parted_axes = 0;
  for (int axis = 0; axis < 3; ++axis) parted_axes += all[axis] != none[axis] ? 1 : 0;
  return parted_axes >= 2 ? all : gaps_of(film);
}

}  // namespace heptad::multigrid

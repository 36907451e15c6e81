#include "solvers/separable/separation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

// These limits apply to an axis without an FFT. A periodic one counts as longer: its modes cost more to find.
constexpr int longest_quick_axis = 512;
constexpr int longest_axis = 4096;
constexpr int periodic_penalty = 4;

// Finding the modes of this many rows takes PSCR about a minute.
constexpr int most_rows = 32768;

constexpr const char* need_of_separation =
    "needs a full box of one material, or of layers along one axis, with one kind of boundary and one "
    "coefficient on the whole of each side; use auto or pcg";

// The tolerance allows for rounding in widths that are differences of coordinates.
constexpr double tolerance = 1e-9;

// An Entry holds a cell's lower face conductances along the three axes, and its row sum.
using Entry = std::array<double, 4>;

// A Cross holds the entries on the three lines through the middle cell.
using Cross = std::array<std::vector<Entry>, 3>;

HEPTAD_KERNEL Entry entry_at(Index c, In row_sum, Conductances g) {
  return {g.lower[0][c], g.lower[1][c], g.lower[2][c], row_sum[c]};
}

HEPTAD_KERNEL void copy_entry(Index c, int axis, In row_sum, Conductances g, Entry* entries) {
  entries[c[axis]] = entry_at(c, row_sum, g);
}

Index middle_of(const Box& box) { return {box.hi.i / 2, box.hi.j / 2, box.hi.k / 2}; }

Cross cross_of(Context& context, const Stencil& matrix) {
  const Partition& partition = matrix.faces().partition();
  const Box whole = partition.whole();
  const Box middle{middle_of(whole), middle_of(whole) + Index{1, 1, 1}};
  Cross cross;
  for (int axis = 0; axis < 3; ++axis) {
    Buffer<Entry> entries(context, whole.extent(axis));
    for_each<copy_entry>(context, partition.clip(middle.with(axis, 0, whole.hi[axis])), axis,
                         matrix.row_sum().in(), matrix.faces().in(), entries.data());
    cross[axis] = entries.to_host();
    context.comm().allreduce_sum({cross[axis].front().data(), cross[axis].size() * std::tuple_size_v<Entry>});
  }
  return cross;
}

// Builds the only separation that could be right for this line axis. The line through the middle takes all of
// the row sum that the cells across it share, and P is 1 in the middle layer.
Separation guess(const Cross& cross, const FaceCoefficients& faces, int line_axis) {
  const Widths& widths = faces.widths();
  const Index middle = middle_of(faces.partition().whole());
  const auto width = [&](int axis) { return widths[axis][middle[axis]]; };
  const Entry& centre = cross[0][middle.i];

  Separation found{line_axis, {}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_line = axis == line_axis;
    const double section =
        is_line ? width((axis + 1) % 3) * width((axis + 2) % 3) : width(3 - axis - line_axis);
    AxisStencil& stencil = found.stencils[axis];
    stencil.widths = widths[axis];
    for (int n = 0; n < stencil.size(); ++n) {
      const Entry& entry = cross[axis][n];
      const double own = entry[3] - (is_line ? 0 : centre[3] * widths[axis][n] / width(axis));
      stencil.lower.push_back(entry[axis] / section);
      stencil.row_sum.push_back(std::fabs(own) > 1e-13 * entry[3] ? own / section : 0);
    }
    for (const Entry& entry : cross[line_axis])
      found.layers[axis].push_back(is_line || stencil.size() == 1 ? 0 : entry[axis] / centre[axis]);
  }
  return found;
}

struct AxisFactors {
  const double* widths;
  const double* lower;
  const double* row_sum;
  const double* layers;
};

HEPTAD_KERNEL bool differs(double expected, double found) {
  return !(std::fabs(expected - found) <= tolerance * found);
}

// Counts the entries that differ from the separation, and the interior faces that are closed.
template <int line_axis>
HEPTAD_KERNEL Sum count_faults(Index c, std::array<AxisFactors, 3> f, In row_sum, Conductances g) {
  const double volume = f[0].widths[c.i] * f[1].widths[c.j] * f[2].widths[c.k];
  const double line_width = f[line_axis].widths[c[line_axis]];
  double expected_row_sum = 0;
  double faults = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double layer = f[axis].layers[c[line_axis]] / line_width;
    const double weight = volume / f[axis].widths[c[axis]] * (axis == line_axis ? 1 : layer);
    const double face = g.lower[axis][c];
    faults += differs(weight * f[axis].lower[c[axis]], face) || (c[axis] > 0 && face == 0) ? 1 : 0;
    expected_row_sum += weight * f[axis].row_sum[c[axis]];
  }
  return {faults + (differs(expected_row_sum, row_sum[c]) ? 1 : 0)};
}

bool holds(Context& context, const Stencil& matrix, const Separation& separation) {
  std::vector<Buffer<double>> stored;
  const auto store = [&](const std::vector<double>& values) {
    return stored.emplace_back(context, values).data();
  };
  std::array<AxisFactors, 3> factors{};
  for (int axis = 0; axis < 3; ++axis) {
    const AxisStencil& stencil = separation.stencils[axis];
    factors[axis] = {store(stencil.widths), store(stencil.lower), store(stencil.row_sum),
                     store(separation.layers[axis])};
  }
  double faults = 0;
  with_axis(separation.line_axis, [&](auto axis) {
    faults = reduce<count_faults<axis()>>(context, matrix.faces().box(), factors, matrix.row_sum().in(),
                                          matrix.faces().in())[0];
  });
  return faults == 0;
}

// `guess` gives the lines the row sum of the middle cell. On an axis of two cells that cell touches a wall,
// so the other's row sum may be negative. PSCR needs none to be, so this moves the wall's conductance back.
Separation with_positive_row_sums(Separation separation, int axis) {
  AxisStencil& across = separation.stencils[axis];
  const double shift = std::max(-across.row_sum[0] / across.widths[0], 0.0);
  for (int n = 0; n < across.size(); ++n)
    across.row_sum[n] = std::max(across.row_sum[n] + shift * across.widths[n], 0.0);
  AxisStencil& line = separation.stencils[separation.line_axis];
  for (int n = 0; n < line.size(); ++n) line.row_sum[n] -= shift * separation.layers[axis][n];
  return separation;
}

// Returns the cost per cell of a transform, as the length of a dense product that costs as much.
int effort_across(const Separation& separation, int offset) {
  constexpr int of_an_fft = 128;
  const AxisStencil& stencil = separation.stencils[(separation.line_axis + offset) % 3];
  if (stencil.size() == 1) return 0;
  if (stencil.ends() != Ends::other) return std::min(stencil.size(), of_an_fft);
  return std::min(stencil.size(), longest_axis + 1) * (stencil.lower[0] != 0 ? periodic_penalty : 1);
}

}  // namespace

Separation separate(Context& context, const Stencil& matrix, bool insist) {
  const Cross cross = cross_of(context, matrix);
  std::vector<Separation> guesses;
  for (int axis = 2; axis >= 0; --axis) guesses.push_back(guess(cross, matrix.faces(), axis));
  std::ranges::stable_sort(guesses, {},
                           [](const Separation& s) { return effort_across(s, 1) + effort_across(s, 2); });

  bool too_long = false;
  for (Separation& separation : guesses) {
    if (!holds(context, matrix, separation)) continue;
    const int effort = std::max(effort_across(separation, 1), effort_across(separation, 2));
    if (effort <= (insist ? longest_axis : longest_quick_axis)) return std::move(separation);
    too_long = true;
  }
  if (too_long) {
    throw NotSeparable(fmt::format(
        "the direct method takes only one long axis that is stretched or has different boundary "
        "conditions at its ends (long is over {} cells, or {} if periodic); use pcg, or pscr in 2D",
        longest_axis, longest_axis / periodic_penalty));
  }
  throw NotSeparable(fmt::format("the problem is not separable: the direct method {}", need_of_separation));
}

int row_axis_of(const Separation& separation) {
  const int next = (separation.line_axis + 1) % 3;
  return separation.stencils[next].size() > 1 ? next : (next + 1) % 3;
}

Separation separate_plane(Context& context, const Stencil& matrix) {
  const Box whole = matrix.faces().partition().whole();
  if (std::min({whole.extent(0), whole.extent(1), whole.extent(2)}) > 1)
    throw NotSeparable("pscr solves problems in two dimensions, but this has three; use auto or direct");
  const Cross cross = cross_of(context, matrix);
  std::array axes{0, 1, 2};
  std::ranges::stable_sort(axes, std::greater{}, [&](int axis) { return whole.extent(axis); });
  bool is_separable = false;
  for (const int axis : axes) {
    if (axis != axes[0] && whole.extent(axis) == 1) break;
    const Separation separation = guess(cross, matrix.faces(), axis);
    if (!holds(context, matrix, separation)) continue;
    const AxisStencil& across = separation.stencils[row_axis_of(separation)];
    if (across.lower[0] == 0 && across.size() <= most_rows)
      return with_positive_row_sums(separation, row_axis_of(separation));
    is_separable = true;
  }
  if (!is_separable)
    throw NotSeparable(fmt::format("the problem is not separable: pscr {}", need_of_separation));
  throw NotSeparable(
      fmt::format("pscr needs an axis of at most {} cells that is not periodic, and along which "
                  "the material does not change; use auto",
                  most_rows));
}

std::array<AxisStencil, 3> stencils_through_middle(Context& context, const Stencil& matrix) {
  return guess(cross_of(context, matrix), matrix.faces(), 0).stencils;
}

bool is_worth_separating(Context& context, const Stencil& matrix) {
  try {
    separate(context, matrix, false);
    return true;
  } catch (const NotSeparable&) {
    return false;
  }
}

}  // namespace heptad

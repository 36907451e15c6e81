#include "discretization/models/scan/system.hpp"

#include <cmath>

#include "discretization/geometry/diffusion_operator.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::scan {
namespace {

template <class T>
const T* for_kernels(Context& context, const std::vector<T>& values, Buffer<T>& copy) {
  if (!context.on_gpu()) return values.data();
  copy = Buffer<T>(context, values);
  return copy.data();
}

HEPTAD_KERNEL Reduction<5> weigh(Index c, MediumView medium) {
  const double volume = medium.x.volume(c);
  const double k = medium.conductivity(c, 0);
  return {volume * k, volume * medium.conductivity(c, 1), volume * medium.conductivity(c, 2),
          k > 0 ? volume : 0.0, volume};
}

HEPTAD_KERNEL void pack(Index w, Box own, MediumView medium, View<Word> words) {
  const Index first = own.lo + w.with(0, w.i * word_bits);
  Word bits = 0;
  for (int bit = 0; bit < word_bits && first.i + bit < own.hi.i; ++bit)
    bits |= static_cast<Word>(medium.conductivity(first + bit * unit(0), 0) > 0) << bit;
  words[w] = bits;
}

// The conductances of the faces normal to the flow, including those at the inlet and the outlet.
struct Along {
  int axis;
  int last;
  const double* drops;
  In inner;
  In row_sum;

  // A single layer of voxels touches both ends.
  HEPTAD_KERNEL double to_end(Index c) const { return (last == 0 ? 0.5 : 1.0) * row_sum[c]; }
  HEPTAD_KERNEL double below(Index c) const { return c[axis] == 0 ? to_end(c) : inner[c]; }
  HEPTAD_KERNEL double above(Index c) const { return c[axis] == last ? to_end(c) : inner[c + unit(axis)]; }
};

Along along(const Stencil& matrix, int axis, const Buffer<double>& drops) {
  return {axis, matrix.faces().partition().whole().extent(axis) - 1, drops.data(),
          matrix.faces().in().lower[axis], matrix.row_sum().in()};
}

std::vector<double> drops_along(const Axis& axis) {
  std::vector<double> drops(axis.faces.size());
  for (int n = 0; n < axis.cells(); ++n) {
    const double half = 0.5 * axis.width(n) / axis.length();
    drops[n] += half;
    drops[n + 1] += half;
  }
  return drops;
}

// An active voxel's conducting neighbours are in its cluster, and so are active too.
struct ActiveVoxels {
  MediumView medium;
  VoxelSet active;
  double scale;

  HEPTAD_KERNEL bool conducts(Index c, int axis) const {
    return active.holds(c) && c[axis] > 0 && medium.conductivity(c - unit(axis), 0) > 0;
  }
  HEPTAD_KERNEL double face_resistance(Index c, int axis) const {
    return scale * (medium.resistance(c, axis) + medium.resistance(c - unit(axis), axis));
  }
};

HEPTAD_KERNEL Sum volume_if_member(Index c, Metric x, VoxelSet set) {
  return {set.holds(c) ? x.volume(c) : 0.0};
}

HEPTAD_KERNEL void join_to_end(Index c, MediumView medium, VoxelSet active, double weight, int axis,
                               Out row_sum) {
  if (active.holds(c)) row_sum[c] += weight * medium.x.area(c, axis) / medium.resistance(c, axis);
}

// Where the profile is the solution already, no iteration is spent on the rounding of its flows.
HEPTAD_KERNEL Sum drive(Index c, Along faces, Out rhs) {
  const int n = c[faces.axis];
  const double in = faces.below(c) * faces.drops[n];
  const double out = faces.above(c) * faces.drops[n + 1];
  rhs[c] = std::fabs(in - out) > 2e-15 * in ? in - out : 0.0;
  return {in * faces.drops[n] + (n == faces.last ? out * faces.drops[n + 1] : 0.0)};
}

HEPTAD_KERNEL double squared(double value) { return value * value; }

HEPTAD_KERNEL Sum dissipate(Index c, Along faces, Conductances g, In x) {
  const int n = c[faces.axis];
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis)
    sum += g.lower[axis][c] * squared(x[c - unit(axis)] - x[c] + (axis == faces.axis ? faces.drops[n] : 0.0));
  if (n == 0) sum += faces.to_end(c) * squared(faces.drops[n] - x[c]);
  if (n == faces.last) sum += faces.to_end(c) * squared(faces.drops[n + 1] + x[c]);
  return {sum};
}

HEPTAD_KERNEL void add_profile(Index c, int axis, const double* faces, int cells, VoxelSet active,
                               VoxelSet at_inlet, In x, View<float> potential) {
  const double centre = 0.5 * (faces[c[axis]] + faces[c[axis] + 1]);
  const double profile = (faces[cells] - centre) / (faces[cells] - faces[0]);
  const double at_rest = at_inlet.holds(c) ? 1.0 : 0.0;
  potential[c] = static_cast<float>(active.holds(c) ? profile + x[c] : at_rest);
}

}  // namespace

Medium::Medium(Context& context, const Problem& problem)
    : geometry_(context, problem.grid), view_{geometry_.in(), problem.held, nullptr, {}} {
  if (!problem.labels.empty()) view_.labels = for_kernels(context, problem.labels, labels_);
  for (int axis = 0; axis < 3; ++axis) {
    if (axis > 0 && problem.conductivity[axis].empty()) {
      view_.k[axis] = view_.k[0];
    } else if (problem.labels.empty()) {
      view_.k[axis] = for_kernels(context, problem.conductivity[axis], components_[axis]);
    } else {
      std::vector<double> table = problem.conductivity[axis];
      table.resize(label_count);
      components_[axis] = Buffer<double>(context, table);
      view_.k[axis] = components_[axis].data();
    }
  }
}

Means Medium::means(Context& context) const {
  const Reduction<5> sums = reduce<weigh>(context, geometry_.box(), view_);
  return {sums[3] / sums[4], {sums[0] / sums[4], sums[1] / sums[4], sums[2] / sums[4]}};
}

Buffer<Word> Medium::conducting(Context& context) const {
  const Box box = words_of(geometry_.box());
  Buffer<Word> words(context, box.size());
  for_each<pack>(context, box, geometry_.box(), view_, Layout::plain(box).view(words.data()));
  return words;
}

System::System(Context& context, const Medium& medium, const Problem& problem, double scale)
    : medium_(medium),
      scale_(scale),
      system_(context, medium.partition(), problem.solver, problem.solver_location),
      active_(context, words_of(medium.partition().own()).size()) {}

void System::assemble(Context& context, int axis, const std::vector<Word>& active) {
  const Box& box = system_.faces.box();
  axis_ = axis;
  drops_ = Buffer<double>(context, drops_along(medium_.grid().axes[axis]));
  active_.upload(active);
  const VoxelSet set(box, active_.data());
  active_volume_ = reduce<volume_if_member>(context, box, medium_.in().x, set)[0];
  assemble_diffusion(context, medium_.geometry(), ActiveVoxels{medium_.in(), set, scale_}, system_.faces);

  system_.matrix.row_sum().clear();
  for (const int side : {2 * axis, 2 * axis + 1}) {
    for_each<join_to_end>(context, overlap(box, medium_.grid().cells_on(side)), medium_.in(), set, 1 / scale_,
                          axis, system_.matrix.row_sum().out());
  }
  dissipation_of_profile_ =
      scale_ * reduce<drive>(context, box, along(system_.matrix, axis, drops_), system_.rhs.out())[0];
}

double System::dissipation(Context& context) const {
  return scale_ * reduce<dissipate>(context, system_.x.box(), along(system_.matrix, axis_, drops_),
                                    system_.faces.in(), system_.x.in())[0];
}

Buffer<float> System::potential(Context& context, const std::vector<Word>& at_inlet) const {
  const Box& box = system_.faces.box();
  const Buffer<Word> inlet(context, at_inlet);
  Buffer<float> values(context, box.size());
  for_each<add_profile>(context, box, axis_, medium_.in().x.faces[axis_], medium_.grid().axes[axis_].cells(),
                        VoxelSet(box, active_.data()), VoxelSet(box, inlet.data()), system_.x.in(),
                        Layout::plain(box).view(values.data()));
  context.synchronize();
  return values;
}

}  // namespace heptad::scan

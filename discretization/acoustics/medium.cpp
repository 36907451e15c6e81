#include "discretization/acoustics/medium.hpp"

#include <fmt/format.h>

#include "discretization/acoustics/interfaces.hpp"
#include "discretization/acoustics/wave_fields.hpp"
#include "discretization/geometry/body.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::acoustics {
namespace {

// The inertia of a closed face. The product of two sums of four still fits in single precision.
constexpr double closed = 1e17;

HEPTAD_KERNEL void copy_nearest(Index c, Box inner, Interval limits, Out field) {
  Index nearest;
  for (int axis = 0; axis < 3; ++axis)
    nearest = nearest.with(axis, std::min(std::max(c[axis], inner.lo[axis]), inner.hi[axis] - 1));
  field[c] = std::fmin(std::fmax(field[nearest], limits.from), limits.to);
}

HEPTAD_KERNEL void copy_face_image(Index c, int axis, int cells, Out faces) {
  const int turned = std::abs(c[axis]) % (2 * cells);
  faces[c] = faces[c.with(axis, std::min(turned, 2 * cells - turned))];
}

HEPTAD_KERNEL Reduction<0, 1> speed_of(Index c, Materials materials) { return {materials.speed(c)}; }
HEPTAD_KERNEL Reduction<0, 1> value_of(Index c, In field) { return {field[c]}; }

HEPTAD_KERNEL void set_average(Index c, Materials materials, Average average, Out values) {
  const double speed = materials.speed(c);
  const double density = materials.density(c);
  if (speed > 0)
    values[c] =
        average == of_mass ? density : 1 / (average == of_compliance ? density * speed * speed : density);
}

// The density that a wave along the axis feels: the mean across an interface, and the harmonic mean along it.
HEPTAD_KERNEL void density_along(Index c, int axis, std::array<Spacing, 3> spacing, Materials materials,
                                 In mass, In specific_volume, Out density) {
  double own = 0;
  double all = 0;
  for (int side = 0; side < side_count; ++side) {
    const double slope = (materials.density(c + outward(side)) - materials.density(c)) *
                         spacing[axis_of(side)].inv_width[c[axis_of(side)]];
    own += axis_of(side) == axis ? slope * slope : 0;
    all += slope * slope;
  }
  const double across = all > 0 ? own / all : 1;
  density[c] =
      mass[c] > 0 ? 1 / (across / mass[c] + (1 - across) * specific_volume[c]) : materials.density(c);
}

// The trapezoidal rule on these values integrates the density between two centres to fourth order.
HEPTAD_KERNEL void remove_curvature(Index c, int axis, In density, Out corrected) {
  const auto rise_to = [&](double other) {
    const double most = are_unlike(other, density[c]) ? 0 : 0.2 * std::fmin(other, density[c]);
    return std::fmin(std::fmax((other - density[c]) / 12, -most), most);
  };
  corrected[c] = density[c] - rise_to(density[c - unit(axis)]) - rise_to(density[c + unit(axis)]);
}

HEPTAD_KERNEL void block_wide_differences(Index c, int axis, In apertures, Out passing) {
  const double own = apertures[c];
  const auto differs = [&](int n) { return std::fabs(apertures[c + n * unit(axis)] - own) > 1e-6; };
  passing[c] = own != 1 && (differs(-1) || differs(1)) ? 0 : own;
}

struct FaceInertia {
  int axis;
  const double* widths;
  double mean_width;
  Materials materials;
  In excess;  // null unless the density may jump

  // The excess is negative where a light fluid lies between the centre of a heavy cell and its face.
  HEPTAD_KERNEL double operator[](Index c) const {
    const double below = materials.density(c - unit(axis));
    const double above = materials.density(c);
    const double inertia = 0.5 * (below * widths[c[axis] - 1] + above * widths[c[axis]]) / mean_width;
    if (excess.data == nullptr || excess[c] == 0) return inertia;
    return std::fmax(inertia + excess[c], 0.5 * std::fmin(std::fmin(below, above), inertia));
  }
};

HEPTAD_KERNEL void add_from_below(Index c, int axis, int first, In upper_halves, Out faces) {
  faces[c] += c[axis] == first ? 0 : upper_halves[c - unit(axis)];
}

HEPTAD_KERNEL void set_inertia(Index c, FaceInertia open, In passing, View<float> inertia) {
  const double aperture = passing.data != nullptr ? passing[c] : 1;
  inertia[c] = static_cast<float>(aperture * closed > open[c] ? open[c] / aperture : closed);
}

// `carried` is the share of a uniform flux that the unblocked differences take across the face.
HEPTAD_KERNEL void set_extra(Index c, FaceInertia open, int radius, In apertures, In passing,
                             View<float> extra) {
  std::array<int, 2> reach{};
  for (int end = 0; end < 2; ++end) {
    while (reach[end] < radius && passing[c + (2 * end - 1) * reach[end] * unit(open.axis)] > 0) ++reach[end];
  }
  if (reach[0] == radius && reach[1] == radius) return;
  double carried = 0;
  for (int m = 1; m <= radius; ++m)
    carried += central_weight(radius, m) * m * std::max(std::min(reach[0], m) + std::min(reach[1], m) - m, 0);
  extra[c] = static_cast<float>(apertures[c] * (1 - carried) / (open[c] * open.mean_width * open.mean_width));
}

struct Unrelaxed {
  Materials materials;
  View<const float> loss;  // null without attenuation
  Relaxation relaxation;

  // The unrelaxed stiffness over the given one.
  HEPTAD_KERNEL double gain(Index c) const {
    return loss.data != nullptr ? std::pow(relaxation.unrelaxed_speed(loss[c]), 2) : 1;
  }
  HEPTAD_KERNEL double speed_squared(Index c) const {
    return gain(c) * materials.speed(c) * materials.speed(c);
  }
};

HEPTAD_KERNEL void compliance_to_stiffness(Index c, Unrelaxed medium, Out field) {
  field[c] = medium.materials.share(c) > 0 ? medium.gain(c) / (field[c] * medium.materials.share(c)) : 0;
}

HEPTAD_KERNEL Reduction<0, 1> bound_without_interfaces(Index c, Unrelaxed medium,
                                                       Differences<false> uniform) {
  double bound = 0;
  for (int axis = 0; axis < 3; ++axis) {
    bound += uniform.axes[axis].inv_jacobian[c[axis]] *
             uniform.sum_along(c, axis, [](double coupling, Index) { return 2 * std::fmax(coupling, 0.0); });
  }
  return {medium.speed_squared(c) * bound};
}

// Small cut cells and sharpened ones would shorten the step, so they are made softer instead. A far lighter
// fluid acts as a free wall.
template <class D>
HEPTAD_KERNEL void soften(Index c, Unrelaxed medium, D differences, std::array<In, 3> apertures,
                          double eigenvalue, Out stiffness) {
  bool is_at_a_wall = medium.materials.share(c) < 1;
  for (int axis = 0; axis < 3; ++axis) {
    for (int n = -1; n <= 2 && apertures[axis].data != nullptr; ++n)
      is_at_a_wall = is_at_a_wall || apertures[axis][c + n * unit(axis)] != 1;
  }
  for (int side = 0; side < side_count; ++side)
    is_at_a_wall =
        is_at_a_wall || medium.materials.density(c) > unlike * medium.materials.density(c + outward(side));
  const double plain = is_at_a_wall ? 0 : medium.materials.density(c) * medium.speed_squared(c);
  stiffness[c] = std::fmin(stiffness[c], std::fmax(plain, eigenvalue / differences.bound(c)));
}

// The compliance that softening adds to a cut cell would slow a wave along the wall. So it is taken from the
// neighbours that are nearly whole, in proportion to the apertures toward them.
struct Lenders {
  In shares;
  std::array<In, 3> apertures;
  std::array<Spacing, 3> spacing;

  HEPTAD_KERNEL double aperture(Index c, int side) const {
    const In& faces = apertures[axis_of(side)];
    return faces.data != nullptr ? faces[c + end_of(side) * unit(axis_of(side))] : 0;
  }
  HEPTAD_KERNEL bool lends(Index c) const { return shares[c] > 0.7; }
};

// Turns the stiffness before softening into the compliance that is borrowed through each unit of aperture.
HEPTAD_KERNEL void find_loans(Index c, Lenders lenders, In softened, Out loans) {
  double open = 0;
  for (int side = 0; side < side_count; ++side)
    open += lenders.lends(c + outward(side)) ? lenders.aperture(c, side) : 0;
  loans[c] = loans[c] > 0 && open > 0 && !lenders.lends(c) ? (1 / softened[c] - 1 / loans[c]) / open : 0;
}

HEPTAD_KERNEL void lend(Index c, Lenders lenders, In loans, Out stiffness) {
  double lent = 0;
  for (int side = 0; side < side_count && lenders.lends(c); ++side) {
    const Spacing& along = lenders.spacing[axis_of(side)];
    const int n = c[axis_of(side)];
    lent += loans[c + outward(side)] * lenders.aperture(c, side) * along.width[n + direction_of(side)] /
            along.width[n];
  }
  stiffness[c] /= 1 - std::fmin(lent * stiffness[c], 0.25);
}

HEPTAD_KERNEL Sum differs_from_entrance(Index c, int axis, int entrance, AxisCoefficients along) {
  return {truth(along.inertia[c] != along.inertia[c.with(axis, entrance)] ||
                (along.extra.data != nullptr && along.extra[c] != 0))};
}

HEPTAD_KERNEL void keep_to_fluid(Index c, In shares, Out field) { field[c] *= truth(shares[c] > 0); }

void require_thick_blocks(const Partition& partition, int order) {
  for (int axis = 0; axis < 3; ++axis) {
    const int thinnest = partition.whole().extent(axis) / partition.blocks()[axis];
    if (!partition.is_distributed(axis) || thinnest >= order / 2) continue;
    throw InputError(
        fmt::format("on this many ranks a block is {} cells thick along {}, but differences of order {} need "
                    "{}; use fewer ranks, or a lower solver.order",
                    thinnest, axis_names[axis], order, order / 2));
  }
}

}  // namespace

Medium::Medium(Context& context, const Problem& problem)
    : domain_(problem, context.comm(), context.backend()), geometry_(context, problem.grid) {
  require_thick_blocks(geometry_.partition(), domain_.order());
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = domain_.whole().extent(axis);
    spacing_[axis] = AxisSpacing(context, cells, ghost_layers, [&](int n) { return domain_.width(axis, n); });
    std::vector<float> inverses(cells);
    for (int n = 0; n < cells; ++n)
      inverses[n] = static_cast<float>(problem.grid.axes[axis].mean_width() / domain_.jacobian(axis, n));
    inv_jacobians_[axis] = Buffer<float>(context, inverses);
  }
  Composition composition(context, geometry_, problem);
  fill_cells(context, composition);
  if (!domain_.has_uniform_couplings()) couple_cells(context, composition.mixed_cells());
  set_stiffness(context, composition.mixed_cells());
  context.synchronize();
}

void Medium::fill_cells(Context& context, Composition& composition) {
  const Problem& problem = domain_.problem();
  speed_ = Field<>(context, domain_.layout());
  composition.fill_speed(context, domain_.on_grid(speed_.out()));
  continue_outward(context, speed_);
  if (problem.density_varies()) {
    density_ = Field<>(context, domain_.layout());
    composition.fill_density(context, domain_.on_grid(density_.out()));
    continue_outward(context, density_);
  }
  if (problem.has_obstacles()) {
    obstacles_ = find_obstacles(context, domain_, geometry_, composition.owners());
    continue_outward(context, obstacles_.shares);
    // An aperture above 1 continues beside a plate, but not as the nearness of a free surface.
    const Interval limits{0, problem.has_free_obstacle() ? 1.0 : 2.0};
    for (const int axis : domain_.axes()) continue_faces(context, axis, obstacles_.apertures[axis], limits);
  }
  if (!problem.attenuates()) return;
  Field<> loss(context, domain_.layout());
  composition.fill_loss(context, domain_.on_grid(loss.out()));
  continue_outward(context, loss);
  loss_ = converted<float>(context, loss);
  const double largest = reduce<value_of>(context, domain_.box(), loss.in())[0];
  if (largest * lowest_quality > 1 + 1e-9) {
    problem.quality_location.refuse(
        fmt::format("the medium has a Q of {:.3g}; expected {} or more", 1 / largest, lowest_quality));
  }
  relaxation_ = Relaxation::fitted(problem, largest);
}

// The axis of a batch needs no inertia, and x needs one even if it has one cell.
void Medium::couple_cells(Context& context, const std::vector<MixedCell>& mixed) {
  std::array<Field<>, 2> sharp;
  for (int n = 0; n < 2 && density_ && domain_.problem().has_interfaces(); ++n) {
    const Average average = n == 0 ? of_mass : of_specific_volume;
    sharp[n] = Field<>(context, domain_.layout());
    for_each<set_average>(context, domain_.box(), in(), average, sharp[n].out());
    sharpen_interfaces(context, domain_, mixed, density_.in(), average, 1, sharp[n]);
  }
  Field<> along = sharp[0] ? Field<>(context, domain_.layout()) : Field<>();
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == domain_.batch_axis()) continue;
    if (along) {
      for_each<density_along>(context, domain_.own_inner(), axis,
                              std::array{spacing(0), spacing(1), spacing(2)}, in(), sharp[0].in(),
                              sharp[1].in(), along.out());
      continue_outward(context, along);
    }
    couple_along(context, axis, along ? along : density_,
                 along ? excess_along(context, axis, mixed) : Field<>());
  }
  for (int side = 0; side < side_count; ++side) {
    if (domain_.layer(side).size() == 0) continue;
    const int axis = axis_of(side);
    const int entrance = is_lower(side) ? domain_.inner().lo[axis] : domain_.inner().hi[axis];
    const int reach =
        domain_.has_wide_lines(axis) ? domain_.problem().flux_reach() : domain_.order(axis) / 2 - 1;
    const Box faces = domain_.partition().is_at(axis, end_of(side))
                          ? domain_.box().with(axis, entrance - reach, entrance + reach + 1)
                          : Box{};
    varies_toward_[side] =
        reduce<differs_from_entrance>(context, faces, axis, entrance, coefficients()[axis])[0] > 0;
  }
  context.synchronize();
}

// What unlike fluids in the cells on both sides add to the inertia of each face within the grid.
Field<> Medium::excess_along(Context& context, int axis, const std::vector<MixedCell>& mixed) const {
  const Axis& given = domain_.problem().grid.axes[axis];
  std::array<Field<>, 2> halves;
  for (int end = 0; end < 2; ++end) {
    std::vector<std::pair<Index, double>> values;
    for (const MixedCell& cell : mixed) {
      const int n = cell.index[axis];
      if (cell.handed_side != no_side && given.cells() > 1 &&
          (given.periodic || n != end * (given.cells() - 1)))
        values.emplace_back(cell.index,
                            0.5 * cell.excess[2 * axis + end] * given.width(n) / given.mean_width());
    }
    halves[end] = Field<>(context, domain_.layout());
    scatter(context, values, domain_.on_grid(halves[end].out()));
  }
  domain_.mirror(context, halves[1], Parity::even, axis);
  for_each<add_from_below>(context, domain_.own_inner(), axis, given.periodic ? -1 : domain_.inner().lo[axis],
                           halves[1].in(), halves[0].out());
  continue_faces(context, axis, halves[0], {0, 0});
  context.synchronize();
  return std::move(halves[0]);
}

void Medium::couple_along(Context& context, int axis, const Field<>& density, const Field<>& excess) {
  const int radius = domain_.order(axis) / 2;
  Field<> corrected;
  if (density && radius > 1) {
    corrected = Field<>(context, domain_.layout());
    for_each<remove_curvature>(context, domain_.own_inner(), axis, density.in(), corrected.out());
    continue_outward(context, corrected);
  }
  const FaceInertia open{axis,
                         spacing(axis).width,
                         domain_.problem().grid.axes[axis].mean_width(),
                         {{}, (corrected ? corrected : density).in(), {}},
                         excess.in()};
  const Box& own = domain_.box();
  const auto faces = [&](int depth) {
    return own.with(axis, own.lo[axis] - depth, own.hi[axis] + depth + 1);
  };
  Field<> passing;
  if (domain_.problem().has_obstacles() && domain_.order() > 2)
    extras_[axis] = Field<float>(context, domain_.layout());
  if (obstacles_.apertures[axis] && radius > 1) {
    passing = Field<>(context, domain_.layout());
    for_each<block_wide_differences>(context, faces(0), axis, apertures(axis), passing.out());
    mirror_faces(context, axis, passing);
    for_each<set_extra>(context, faces(0), open, radius, apertures(axis), passing.in(), extras_[axis].out());
  }
  inertias_[axis] = Field<float>(context, domain_.layout());
  for_each<set_inertia>(context, faces(radius - 1), open, passing ? passing.in() : apertures(axis),
                        inertias_[axis].out());
  context.synchronize();
}

void Medium::set_stiffness(Context& context, const std::vector<MixedCell>& mixed) {
  const Problem& problem = domain_.problem();
  const Unrelaxed medium{in(), loss_.in(), relaxation_};
  stiffness_ = Field<>(context, domain_.layout());
  for_each<set_average>(context, domain_.box(), in(), of_compliance, stiffness_.out());
  if (problem.has_interfaces())
    sharpen_interfaces(context, domain_, mixed, density_.in(), of_compliance, unit_density(), stiffness_);
  for_each<compliance_to_stiffness>(context, domain_.own_inner(), medium, stiffness_.out());
  continue_outward(context, stiffness_);
  if (problem.takes_explicit_steps() && (problem.has_interfaces() || problem.has_obstacles()))
    limit_stiffness(context);
}

void Medium::limit_stiffness(Context& context) {
  const Problem& problem = domain_.problem();
  const Unrelaxed medium{in(), loss_.in(), relaxation_};
  double eigenvalue = 1.25 * reduce<bound_without_interfaces>(context, domain_.box(), medium,
                                                              Differences<false>{coefficients()})[0];
  if (problem.has_fixed_steps) eigenvalue = std::min(eigenvalue, 4 / std::pow(problem.step.value(), 2));
  const std::array all_apertures{apertures(0), apertures(1), apertures(2)};
  const auto soften_cells = [&] {
    with_differences([&]<class D>(const D& differences) {
      for_each<soften<D>>(context, domain_.box(), medium, differences, all_apertures, eigenvalue,
                          stiffness_.out());
    });
  };
  if (problem.has_obstacles()) {
    const Lenders lenders{obstacles_.shares.in(), all_apertures, {spacing(0), spacing(1), spacing(2)}};
    Field<> loans = converted<double>(context, stiffness_);
    soften_cells();
    for_each<find_loans>(context, domain_.box(), lenders, stiffness_.in(), loans.out());
    domain_.mirror(context, loans, Parity::even);
    for_each<lend>(context, domain_.box(), lenders, loans.in(), stiffness_.out());
    context.synchronize();
  }
  soften_cells();
}

std::array<AxisCoefficients, 3> Medium::coefficients() const {
  std::array<AxisCoefficients, 3> all{};
  for (int axis = 0; axis < 3; ++axis) {
    const int stored = inertias_[axis] ? axis : 0;
    all[axis] = {{}, inv_jacobians_[axis].data(), inertias_[stored].in(), extras_[axis].in()};
  }
  for (const int axis : domain_.axes()) {
    for (int m = 1; m <= ghost_layers; ++m)
      all[axis].weights[m - 1] = central_weight(domain_.order(axis) / 2, m) /
                                 std::pow(domain_.problem().grid.axes[axis].mean_width(), 2);
  }
  return all;
}

// Fills the layers and the ghosts.
void Medium::continue_outward(Context& context, Field<>& field) const {
  for (int side = 0; side < side_count; ++side)
    for_each<copy_nearest>(context, overlap(domain_.box(), domain_.layer(side)), domain_.inner(), Interval{},
                           field.out());
  domain_.mirror(context, field, Parity::even);
}

// The faces on a side and beyond it take the value of the nearest one within the grid, within the limits.
void Medium::continue_faces(Context& context, int axis, Field<>& faces, Interval limits) const {
  continue_outward(context, faces);
  const Box& own = domain_.box();
  const Box& inner = domain_.inner();
  const Box within = own.with(axis, inner.lo[axis] + 1, inner.hi[axis]);
  for (int end = 0; end < 2 && !domain_.ends(axis).periodic; ++end) {
    if (!domain_.partition().is_at(axis, end)) continue;
    const Box outer =
        end == 0 ? own.with(axis, 0, within.lo[axis]) : own.with(axis, within.hi[axis], own.hi[axis] + 1);
    for_each<copy_nearest>(context, outer, within, limits, faces.out());
  }
  mirror_faces(context, axis, faces);
}

// The face on the upper wall lies among the ghosts, and must be set.
void Medium::mirror_faces(Context& context, int axis, Field<>& faces) const {
  HaloRule rule{.axes = {}};
  rule.axes[axis] = true;
  fill_halo(context, domain_.partition(), faces.out(), rule, std::max(domain_.order() / 2, 2));
  const int cells = domain_.whole().extent(axis);
  for (int end = 0; end < 2 && !domain_.ends(axis).periodic; ++end) {
    if (!domain_.partition().is_at(axis, end)) continue;
    const int from = end == 0 ? 1 - ghost_layers : cells + 1;
    for_each<copy_face_image>(context, domain_.box().with(axis, from, from + ghost_layers - 1), axis, cells,
                              faces.out());
  }
}

double Medium::fastest_speed(Context& context, const Box& box) const {
  return std::max(reduce<speed_of>(context, overlap(domain_.box(), box), in())[0], 0.0);
}

Field<> initial_pressure(Context& context, const Medium& medium) {
  const PaddedDomain& domain = medium.domain();
  Field<> pressure(context, domain.layout());
  sample(context, medium.geometry(), {domain.problem().grid.box()}, domain.problem().pressure,
         Allowed::finite, domain.on_grid(pressure.out()));
  if (domain.problem().has_obstacles())
    for_each<keep_to_fluid>(context, domain.own_inner(), medium.in().shares, pressure.out());
  return pressure;
}

}  // namespace heptad::acoustics

#include "discretization/acoustics/interfaces.hpp"

#include "discretization/geometry/body.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::acoustics {
namespace {

struct Sharpening {
  int axis;
  Box faces;  // those that have a cell of the grid on both sides
  const double* widths;
  In means;
  In moments;
  In spreads;
  In densities;  // null if the density is uniform

  HEPTAD_KERNEL static double limit(double giver, double taker) { return std::fmin(0.3 * giver, taker); }

  HEPTAD_KERNEL bool is_mixed(Index face) const {
    const Index below = face - unit(axis);
    return faces.contains(face) && means[below] > 0 && means[face] > 0 &&
           (densities.data == nullptr || !are_unlike(densities[face], densities[below]));
  }

  // The rise across the cell's lower face, if an interface makes it.
  HEPTAD_KERNEL double jump(Index c) const {
    const Index e = unit(axis);
    if (!is_mixed(c)) return 0;
    const double rise = means[c] - means[c - e];
    const double beside = std::fabs(means[c - e] - means[c - 2 * e]) + std::fabs(means[c + e] - means[c]);
    return moments[c - e] != 0 || moments[c] != 0 || std::fabs(rise) > 2 * beside ? rise : 0;
  }

  HEPTAD_KERNEL double moment(Index face) const {
    return is_mixed(face) ? 0.5 * (moments[face - unit(axis)] + moments[face]) : 0;
  }

  // What the cell's lower face moves to the cell below. Neither cell may change by much of its value. The
  // weights take the third moment of a cut as 0.15 of its first, and the fourth as that of a uniform cell.
  HEPTAD_KERNEL double transfer(Index c) const {
    const Index e = unit(axis);
    if (!is_mixed(c)) return 0;
    const double moved = jump(c) / 24 - (1.0 / 288 - 1.0 / 1920) * (jump(c - e) - 2 * jump(c) + jump(c + e)) -
                         moment(c) + 0.85 / 6 * (moment(c - e) - 2 * moment(c) + moment(c + e)) +
                         0.5 * (spreads[c] - spreads[c - e]);
    return std::fmin(std::fmax(moved, -limit(means[c - e], means[c])), limit(means[c], means[c - e])) *
           std::fmin(widths[c[axis] - 1], widths[c[axis]]);
  }
};

HEPTAD_KERNEL void complete_means(Index c, In of_whole_cells, Out means) {
  means[c] = means[c] > 0 ? means[c] : of_whole_cells[c];
}

HEPTAD_KERNEL void add_transfers(Index c, Sharpening along, Out sharp) {
  const double gain =
      (along.transfer(c + unit(along.axis)) - along.transfer(c)) / along.widths[c[along.axis]];
  sharp[c] = std::fmax(sharp[c] + gain, 0.3 * along.means[c]);
}

// `handed` is positive if it goes to the cell above.
HEPTAD_KERNEL void take_handed(Index c, int axis, Box faces, const double* widths, In handed, Out values) {
  const Index e = unit(axis);
  const double from_below = faces.contains(c) ? std::fmax(handed[c - e], 0.0) * widths[c[axis] - 1] : 0;
  const double from_above = faces.contains(c + e) ? std::fmax(-handed[c + e], 0.0) * widths[c[axis] + 1] : 0;
  values[c] += values[c] > 0 ? (from_below + from_above) / widths[c[axis]] : 0;
}

// A heavy fluid beside a light one has almost no pressure, so its flow along the interface does not matter.
double kept_share(const MixedCell& cell, Average average) {
  const bool is_heavy = cell.handed[of_mass] < (1 - cell.kept_share) * cell.means[of_mass];
  return average == of_mass || (average == of_specific_volume && is_heavy) ? 1 : cell.kept_share;
}

}  // namespace

void sharpen_interfaces(Context& context, const PaddedDomain& domain, const std::vector<MixedCell>& mixed,
                        In densities, Average average, double unit, Field<>& values) {
  Field<> means(context, values.layout());
  Field<> of_cells(context, values.layout());
  Field<> spreads(context, values.layout());
  if (context.is_dry_run()) return;
  const auto set_mixed = [&](Field<>& field, const auto& value_of) {
    std::vector<std::pair<Index, double>> pairs;
    pairs.reserve(mixed.size());
    for (const MixedCell& cell : mixed) pairs.emplace_back(cell.index, unit * value_of(cell));
    scatter(context, pairs, domain.on_grid(field.out()));
    domain.mirror(context, field, Parity::even);
  };
  set_mixed(means, [&](const MixedCell& cell) { return cell.means[average]; });
  for_each<complete_means>(context, domain.box(), values.in(), means.out());
  domain.mirror(context, means, Parity::even);
  set_mixed(values, [&](const MixedCell& cell) { return kept_share(cell, average) * cell.means[average]; });

  for (const int axis : domain.axes()) {
    const AxisSpacing spacing(context, domain.whole().extent(axis), ghost_layers,
                              [&](int n) { return domain.width(axis, n); });
    const Box& inner = domain.inner();
    const Box faces = domain.ends(axis).periodic ? inner.grown(axis, 2)
                                                 : inner.with(axis, inner.lo[axis] + 1, inner.hi[axis]);
    if (domain.order(axis) == highest_order) {
      set_mixed(of_cells, [&](const MixedCell& cell) { return cell.moments[average][axis]; });
      set_mixed(spreads, [&](const MixedCell& cell) { return cell.spreads[average][axis]; });
      for_each<add_transfers>(
          context, domain.own_inner(),
          Sharpening{axis, faces, spacing.in().width, means.in(), of_cells.in(), spreads.in(), densities},
          values.out());
    }
    if (average != of_mass) {
      set_mixed(of_cells, [&](const MixedCell& cell) {
        return cell.handed_side != no_side && axis_of(cell.handed_side) == axis
                   ? direction_of(cell.handed_side) * cell.handed[average]
                   : 0;
      });
      for_each<take_handed>(context, domain.own_inner(), axis, faces, spacing.in().width, of_cells.in(),
                            values.out());
    }
    context.synchronize();
  }
}

}  // namespace heptad::acoustics

#include "discretization/models/flow/implicit.hpp"

#include "solvers/lines/solve.hpp"

namespace heptad::flow {
namespace {

template <int axis>
struct Diffusing : Lines<axis> {
  static constexpr bool any_method = false;
  static constexpr bool may_be_distributed = true;

  View<const Flags> flags;
  View<const Flags> flags_behind;  // the other cell that a face spans; for temperature, the cell itself
  View<const float> damping;       // without data, there is none
  const double* shares;
  int staggered;  // the axis of the shares
  Flags closed;
  Flags holds;  // 0 along a component's own axis, where a wall is just another value on the line
  const double* inv_size;
  const double* inv_distance;
  double scale;
  int last;  // -1 if the line is periodic
  Out change;

  Diffusing(const StaggeredView& mesh, int q, double diffusion, const float* of_walls, double* values)
      : flags{mesh.flags, mesh.offset, mesh.row, mesh.plane},
        flags_behind(q == of_temperature ? flags : flags.from(-1 * unit(q))),
        damping{of_walls, mesh.offset, mesh.row, mesh.plane},
        shares(mesh.spacing[q % 3].share),
        staggered(q % 3),
        closed(q == of_temperature ? inactive : 1U << q),
        holds(q == of_temperature ? holds_temperature : holds_velocity),
        inv_size(q == axis ? mesh.spacing[axis].inv_center_distance : mesh.spacing[axis].inv_width),
        inv_distance(q == axis ? mesh.spacing[axis].inv_width - 1 : mesh.spacing[axis].inv_center_distance),
        scale(diffusion),
        last(mesh.periodic[axis] ? -1 : mesh.cells[axis] - 1),
        change{values, mesh.offset, mesh.row, mesh.plane} {
    if (q == axis) holds = 0;
  }

  // Returns the coupling to the lower or upper neighbour, and what a side of the grid there adds to the
  // diagonal. The face of an opening changes with the one before it.
  HEPTAD_KERNEL Pair couplings(Index c, int upward) const {
    double factor = (flags[c] & closed) == 0 ? scale * inv_size[c[axis]] : 0;
    if (damping.data != nullptr) factor /= 1 + damping[c];
    const double coupling = factor * inv_distance[c[axis] + upward];
    const int end = upward == 1 ? last : static_cast<int>(holds == 0);
    if (last < 0 || c[axis] != end) return {coupling, 0};
    const Index beyond = c.with(axis, upward == 1 ? last + 1 : -1);
    if (holds == 0) return {(flags[beyond] & holds_pressure) != 0 ? 0 : coupling, 0};
    const double share = shares[c[staggered]];
    const double held = share * truth((flags_behind[beyond] & holds) != 0) +
                        (1 - share) * truth((flags[beyond] & holds) != 0);
    return {0, factor * held * 2 * inv_size[c[axis]]};
  }

  HEPTAD_KERNEL Row<> row(Index c) const {
    const auto [lower, lower_wall] = couplings(c, 0);
    const auto [upper, upper_wall] = couplings(c, 1);
    return {-lower, 1 + lower + lower_wall + upper + upper_wall, -upper, at<axis>(change, c)};
  }

  // The last face of an axis is not an unknown of the line, so its term moves to the right-hand side.
  HEPTAD_KERNEL void apply_boundary(Index c, Row<>& row) const {
    if (c[axis] != last) return;
    row.rhs -= row.upper * change[c + unit(axis)];
    row.upper = 0;
  }

  HEPTAD_KERNEL void store(Index c, double value) const { at<axis>(change, c) = value; }
};

HEPTAD_KERNEL void add_values(Count n, const double* now, double* next) { next[n] += now[n]; }

std::vector<LineSet> sets_of(const Partition& partition) {
  std::vector<LineSet> sets;
  for (int axis = 0; axis < 3; ++axis) {
    if (partition.whole().extent(axis) > 1) sets.push_back(lines_along(partition, axis));
  }
  return sets;
}

}  // namespace

ImplicitDiffusion::ImplicitDiffusion(Context& context, const Partition& partition)
    : lines_(context, sets_of(partition), LineMethod::automatic) {}

void ImplicitDiffusion::solve(Context& context, const Stage& stage, const FlowView& flow,
                              const StageOutput& to, std::array<const float*, 3> damping, Count stored) {
  for (int q = 0; q <= of_temperature; ++q) {
    if (to.next[q] == nullptr) continue;
    const double diffusion = 0.5 * stage.alpha_dt() * flow.fluid.diffusion_of(q);
    for (int axis = 0; axis < 3; ++axis) {
      if (stage.implicit[axis] == 0 || diffusion == 0) continue;
      with_axis(axis, [&](auto along) {
        lines_.solve(context,
                     Diffusing<along()>(flow.mesh, q, diffusion, q < 3 ? damping[q] : nullptr, to.next[q]));
      });
    }
    for_each<add_values>(context, stored, flow.q[q], to.next[q]);
  }
}

}  // namespace heptad::flow

#include "discretization/acoustics/padded_domain.hpp"

#include <ranges>

namespace heptad::acoustics {
namespace {

// A launch over this many cells hides its own cost on a GPU.
constexpr Count cells_of_a_full_batch = 1 << 23;
constexpr Count largest_batch = 64;

// Batches of equal size leave the fewest places empty.
int batch_size(Count shots, Count cells) {
  const Count most = std::clamp<Count>(cells_of_a_full_batch / cells, 1, largest_batch);
  return static_cast<int>(divide_up(shots, divide_up(shots, most)));
}

}  // namespace

PaddedDomain::PaddedDomain(const Problem& problem, const Communicator& comm, Backend backend)
    : problem_(problem),
      is_uniform_(problem.grid.is_uniform()),
      has_wide_lines_(problem.has_wide_lines()),
      partition_(problem.grid.partition(comm)),
      batch_partition_(partition_) {
  Offsets offsets = partition_.offsets();
  for (int axis = 0; axis < 3; ++axis) {
    const int before = problem.sides[2 * axis].layer;
    for (int& offset : offsets[axis]) offset += before;
    inner_ = inner_.with(axis, before, offsets[axis].back());
    offsets[axis].front() = 0;
    offsets[axis].back() += problem.sides[2 * axis + 1].layer;
    if (offsets[axis].back() > 1) axes_.push_back(axis);
  }
  partition_ = partition_.with(offsets);

  orders_.fill(problem.order_used());
  for (const int axis : axes_) {
    const auto is_abrupt = [&](int n) { return std::fabs(jacobian(axis, n) / width(axis, n) - 1) > 0.25; };
    if (!is_uniform_ && std::ranges::any_of(std::views::iota(0, whole().extent(axis)), is_abrupt))
      orders_[axis] = 2;
  }
  if (backend == Backend::cuda && batch_axis() && problem.takes_explicit_steps())
    batch_ = batch_size(problem.most_shots_at_once, whole().size());
  if (batch_ > 1) batch_partition_ = Partition(batched(whole()), problem.grid.periodic());
}

int PaddedDomain::order() const {
  int highest = 2;
  for (const int axis : axes_) highest = std::max(highest, orders_[axis]);
  return highest;
}

std::optional<int> PaddedDomain::batch_axis() const {
  for (const int axis : {2, 1}) {
    if (whole().extent(axis) == 1) return axis;
  }
  return std::nullopt;
}

Box PaddedDomain::layer(int side) const {
  const int axis = axis_of(side);
  return is_lower(side) ? whole().with(axis, 0, inner_.lo[axis])
                        : whole().with(axis, inner_.hi[axis], whole().hi[axis]);
}

AxisEnds PaddedDomain::ends(int axis, Parity parity) const {
  const auto sign = [&](int side) {
    return parity == Parity::of_walls && problem_.sides[side].kind == SideKind::free ? -1.0 : 1.0;
  };
  return {whole().extent(axis), problem_.grid.axes[axis].periodic, sign(2 * axis), sign(2 * axis + 1)};
}

double PaddedDomain::width(int axis, int n) const {
  const Axis& given = problem_.grid.axes[axis];
  if (is_uniform_) return given.mean_width();
  return given.width(std::clamp(ends(axis).image(n).cell - inner_.lo[axis], 0, given.cells() - 1));
}

double PaddedDomain::jacobian(int axis, int n) const {
  if (is_uniform_ || orders_[axis] == 2) return width(axis, n);
  double sum = 0;
  double span = 0;
  for (int m = 1; m <= orders_[axis] / 2; ++m) {
    span += 0.5 * (width(axis, n - m) + width(axis, n - m + 1) + width(axis, n + m - 1) + width(axis, n + m));
    sum += 0.5 * m * central_weight(orders_[axis] / 2, m) * span;
  }
  return sum;
}

// Kernels take differences along x even if it has one cell, so its ghosts must be filled too.
HaloRule PaddedDomain::halo_rule(Parity parity, std::optional<int> only) const {
  HaloRule rule{.axes = {}};
  for (int axis = 0; axis < 3; ++axis) {
    rule.axes[axis] = only ? axis == *only : axis == 0 || whole().extent(axis) > 1;
    rule.mirrors[axis] = {ends(axis, parity).first_sign, ends(axis, parity).last_sign};
  }
  return rule;
}

}  // namespace heptad::acoustics

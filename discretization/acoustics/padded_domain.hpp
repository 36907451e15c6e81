// The cells in which waves are computed: the grid, and a layer outside each absorbing side. Beyond the outer
// walls a field continues as its mirror image, negated at a free surface, or as its other end on a periodic
// axis. A rank owns its block of the grid, and the layers outside that block.
//
// A grid without y or z can hold a batch of shots, which are stacked along that axis. The medium has one cell
// there, and so a stride of 0, which gives every shot the same values.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "discretization/acoustics/problem.hpp"
#include "solvers/runtime/halo.hpp"

namespace heptad::acoustics {

inline constexpr int ghost_layers = highest_order / 2;

// The weight of u(n + m) - 2 u(n) + u(n - m) in the central difference of order 2 * radius; 0 beyond the
// radius.
constexpr double central_weight(int radius, int m) {
  double weight = -2.0 / (m * m);
  for (int n = 1; n <= m; ++n) weight *= -(radius + 1.0 - n) / (radius + n);
  return weight;
}

// A material property is mirrored unchanged, and a wave field with the sign of the wall.
enum class Parity : std::uint8_t { even, of_walls };

class PaddedDomain {
 public:
  explicit PaddedDomain(const Problem& problem, const Communicator& comm = {},
                        Backend backend = Backend::cpu);

  const Problem& problem() const { return problem_; }
  const Partition& partition() const { return partition_; }
  Box whole() const { return partition_.whole(); }
  // The grid's place within the padded domain.
  const Box& inner() const { return inner_; }
  // This rank's part of the padded domain, and of the grid.
  const Box& box() const { return partition_.own(); }
  Box own_inner() const { return partition_.clip(inner_); }
  Layout layout() const { return Layout(box(), ghost_layers); }

  // The axes of more than one cell, along which waves travel.
  const std::vector<int>& axes() const { return axes_; }

  // An axis whose widths change abruptly is of order 2.
  int order(int axis) const { return orders_[axis]; }
  int order() const;

  // The scheme adi at order 4 keeps the order 2 along a short axis.
  bool has_wide_lines(int axis) const { return has_wide_lines_ && whole().extent(axis) >= 8; }
  int order_of_accuracy(int axis) const { return has_wide_lines(axis) ? 4 : order(axis); }

  // Whether all cells are coupled alike, since neither the widths nor the density vary.
  bool has_uniform_couplings() const {
    return is_uniform_ && !problem_.density_varies() && !problem_.has_obstacles();
  }

  // The axis y or z, if it has one cell.
  std::optional<int> batch_axis() const;
  int batch() const { return batch_; }
  Box batched(const Box& box) const { return batch_ > 1 ? box.with(batch_axis().value(), 0, batch_) : box; }
  Layout batch_layout() const { return Layout(batched(box()), ghost_layers); }

  // A side's absorbing layer over all ranks; empty if the side does not absorb.
  Box layer(int side) const;

  AxisEnds ends(int axis, Parity parity = Parity::of_walls) const;

  // The width of any cell, ghosts included. A layer repeats the grid's outermost width.
  double width(int axis, int n) const;

  // The derivative of the cells' centres by their index, to the axis's order. It stands for the width in the
  // differences, which makes them exact for parabolas on any grid.
  double jacobian(int axis, int n) const;

  // Fills the ghosts of a field along these axes, or along all, as deep as the stencils reach.
  template <class T>
  void mirror(Context& context, Field<T>& field, Parity parity = Parity::of_walls,
              std::optional<int> axis = std::nullopt, int least_depth = 1) const {
    fill_halo(context, field.box().size() > box().size() ? batch_partition_ : partition_, field.out(),
              halo_rule(parity, axis), std::max(order() / 2, parity == Parity::even ? 2 : least_depth));
  }

  // Shifts a view so that it takes the grid's indices.
  template <class T>
  View<T> on_grid(const View<T>& view) const {
    return view.from(inner_.lo);
  }

 private:
  HaloRule halo_rule(Parity parity, std::optional<int> only) const;

  const Problem& problem_;
  bool is_uniform_;
  bool has_wide_lines_;
  Partition partition_;
  Partition batch_partition_;
  Box inner_;
  std::vector<int> axes_;
  std::array<int, 3> orders_{};
  int batch_ = 1;
};

}  // namespace heptad::acoustics

// The cells that waves are computed in: the grid, and an absorbing layer outside each side that asks for one.
// Beyond the room's walls a field continues as its mirror image, negated at a free surface, or as its other
// end on a periodic axis.
#pragma once

#include <array>
#include <vector>

#include "discretization/wave/problem.hpp"
#include "solvers/runtime/field.hpp"

namespace heptad::wave {

// As many as the highest order reaches.
inline constexpr int ghost_layers = highest_order / 2;

struct Image {
  int cell;
  double sign;
};

// The two ends of an axis.
struct Ends {
  int cells;
  bool periodic;
  double first_sign;
  double last_sign;

  HEPTAD_KERNEL Image image(int n) const {
    if (periodic) return {(n % cells + cells) % cells, 1};
    Image found{n, 1};
    while (found.cell < 0 || found.cell >= cells) {
      found = found.cell < 0 ? Image{-1 - found.cell, found.sign * first_sign}
                             : Image{2 * cells - 1 - found.cell, found.sign * last_sign};
    }
    return found;
  }
};

// A property is mirrored as it is, and a wave with the sign of the wall.
enum class Parity : std::uint8_t { even, of_walls };

// For kernels: 1 along the axes that waves travel, and 0 along the others.
using Moves = std::array<double, 3>;

class Room {
 public:
  // The problem must outlive it.
  explicit Room(const Problem& problem)
      : problem_(problem),
        order_(problem.order_used()),
        uniform_(problem.grid.is_uniform()),
        inner_(problem.grid.box()),
        box_(inner_) {
    for (int axis = 0; axis < 3; ++axis) {
      const int before = problem.sides[2 * axis].layer;
      const int through = before + problem.grid.axes[axis].cells();
      inner_ = inner_.with(axis, before, through);
      box_ = box_.with(axis, 0, through + problem.sides[2 * axis + 1].layer);
      if (box_.extent(axis) > 1) axes_.push_back(axis);
    }
  }

  const Problem& problem() const { return problem_; }
  int order() const { return order_; }
  bool is_uniform() const { return uniform_; }
  const Box& box() const { return box_; }

  // Where the grid lies in it.
  const Box& inner() const { return inner_; }

  // Those of more than one cell, along which waves travel.
  const std::vector<int>& axes() const { return axes_; }

  Moves moves() const {
    Moves moves{};
    for (const int axis : axes_) moves[axis] = 1;
    return moves;
  }

  // Empty where the side does not absorb.
  Box layer(int side) const {
    const int axis = side / 2;
    return side % 2 == 0 ? box_.with(axis, 0, inner_.lo[axis])
                         : box_.with(axis, inner_.hi[axis], box_.hi[axis]);
  }

  Ends ends(int axis, Parity parity = Parity::of_walls) const {
    const auto sign = [&](int side) {
      return parity == Parity::of_walls && problem_.sides[side].kind == SideKind::free ? -1.0 : 1.0;
    };
    return {box_.extent(axis), problem_.grid.axes[axis].periodic, sign(2 * axis), sign(2 * axis + 1)};
  }

  // Of any cell, a ghost too. A layer repeats the grid's outermost one.
  double width(int axis, int n) const {
    const Axis& given = problem_.grid.axes[axis];
    if (uniform_) return given.mean_width();
    return given.width(std::clamp(ends(axis).image(n).cell - inner_.lo[axis], 0, given.cells() - 1));
  }

  Layout layout() const { return Layout(box_, ghost_layers); }
  std::size_t field_bytes() const { return layout().size() * sizeof(double); }

  // Indexed as the grid's cells are.
  template <class T>
  View<T> on_grid(const View<T>& view) const {
    return view.from(inner_.lo);
  }

 private:
  const Problem& problem_;
  int order_;
  bool uniform_;
  Box inner_;
  Box box_;
  std::vector<int> axes_;
};

}  // namespace heptad::wave

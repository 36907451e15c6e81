// Whoever reads neighbours fills the ghost layer first. Beyond a wall it keeps what it held, and has no
// weight.
#pragma once

#include <array>

#include "solvers/runtime/field.hpp"

namespace heptad {

using Periodicity = std::array<bool, 3>;

// An axis of one cell couples nothing, periodic or not.
inline bool wraps(const Box& box, const Periodicity& periodic, int axis) {
  return periodic[axis] && box.extent(axis) > 1;
}

// Of doubles or floats.
template <class T>
void exchange_ghosts(Context& context, const Box& box, const Periodicity& periodic, View<T> values);

}  // namespace heptad

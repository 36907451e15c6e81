#include "solvers/runtime/ghosts.hpp"

#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void wrap_ends(Index first, Index step, int length, Out x) {
  x[first - step] = x[first + (length - 1) * step];
  x[first + length * step] = x[first];
}

}  // namespace

void exchange_ghosts(Context& context, const Box& box, const Periodicity& periodic, Out values) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!wraps(box, periodic, axis)) continue;
    for_each<wrap_ends>(context, box.first_layer(axis), unit(axis), box.extent(axis), values);
  }
}

}  // namespace heptad

#include "solvers/runtime/ghosts.hpp"

#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

template <class T>
HEPTAD_KERNEL void wrap_ends(Index first, Index step, int length, View<T> x) {
  x[first - step] = x[first + (length - 1) * step];
  x[first + length * step] = x[first];
}

}  // namespace

template <class T>
void exchange_ghosts(Context& context, const Box& box, const Periodicity& periodic, View<T> values) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!wraps(box, periodic, axis)) continue;
    for_each<wrap_ends<T>>(context, box.first_layer(axis), unit(axis), box.extent(axis), values);
  }
}

template void exchange_ghosts(Context&, const Box&, const Periodicity&, View<double>);
template void exchange_ghosts(Context&, const Box&, const Periodicity&, View<float>);

}  // namespace heptad

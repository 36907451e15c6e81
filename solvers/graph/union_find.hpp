// Connected components by hooking and pointer jumping, without locks. One kernel calls `stand_alone`, the
// next `unite` for every edge, and then `flatten` follows. A higher root always hooks under a lower one, so
// each component ends with its least element as the root, whatever the order of the threads.
#pragma once

#include "solvers/runtime/atomic.hpp"
#include "solvers/runtime/buffer.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::graph {

HEPTAD_KERNEL void stand_alone(Count n, int* parents) { parents[n] = static_cast<int>(n); }

template <bool shortens_paths = true>
HEPTAD_KERNEL int root_of(int n, int* parents) {
  for (int parent = Atomic<int>(parents[n]).load(); parent != n;) {
    const int next = Atomic<int>(parents[parent]).load();
    if (shortens_paths && next != parent) Atomic<int>(parents[n]).store(next);
    n = parent;
    parent = next;
  }
  return n;
}

HEPTAD_KERNEL void unite(int a, int b, int* parents) {
  do {
    a = root_of(a, parents);
    b = root_of(b, parents);
  } while (a != b && !Atomic<int>(parents[std::max(a, b)]).replace(std::max(a, b), std::min(a, b)));
}

// A thread that shortened a path here could overwrite the root that another has just stored.
HEPTAD_KERNEL void point_to_root(Count n, int* parents) {
  Atomic<int>(parents[n]).store(root_of<false>(static_cast<int>(n), parents));
}

// Hooking can leave chains as long as a path. This halves them, so that `point_to_root` has few steps to go.
HEPTAD_KERNEL void jump_pointers(Count n, int* parents) { root_of(static_cast<int>(n), parents); }

// Makes every element's parent its root.
inline void flatten(Context& context, Buffer<int>& parents) {
  for_each<jump_pointers>(context, parents.size(), parents.data());
  for_each<point_to_root>(context, parents.size(), parents.data());
}

}  // namespace heptad::graph

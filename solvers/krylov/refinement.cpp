#include "solvers/krylov/refinement.hpp"

#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void propose_stop(Count /*n*/, KrylovScalars* scalars) { scalars->end_iteration(0); }

}  // namespace

void Refinement::start(Context& context, KrylovScalars* /*scalars*/) {
  inverse_.apply(context, r_.data(), e_.data());
}

void Refinement::iterate(Context& context, KrylovScalars* scalars) {
  for_each<propose_stop>(context, Count{1}, scalars);
}

void Refinement::add_correction(Context& context, double* x) {
  for_each<add_to_solution>(context, e_.size(), e_.data(), x);
}

}  // namespace heptad

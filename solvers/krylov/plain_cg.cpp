#include "solvers/krylov/plain_cg.hpp"

#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL Sum product(Count n, const double* a, const double* b) { return {a[n] * b[n]}; }

HEPTAD_KERNEL void turn_direction(Count n, const KrylovScalars* scalars, const double* z, double* p) {
  p[n] = z[n] + scalars->beta * p[n];
}

HEPTAD_KERNEL Sum update_iterate(Count n, const KrylovScalars* scalars, const double* p, const double* q,
                                 double* e, double* r) {
  const double alpha = scalars->alpha;
  const double next_e = e[n] + alpha * p[n];
  const double next_r = r[n] - alpha * q[n];
  e[n] = next_e;
  r[n] = next_r;
  return {next_r * next_r};
}

}  // namespace

PlainCg::PlainCg(Context& context, const Operator& matrix, Preconditioner* preconditioner)
    : matrix_(matrix),
      preconditioner_(preconditioner),
      e_(context, matrix.size()),
      r_(context, matrix.size()),
      p_(context, matrix.size()),
      q_(context, matrix.size()) {}

void PlainCg::start(Context& /*context*/, KrylovScalars* /*scalars*/) {
  e_.clear();
  p_.clear();
}

void PlainCg::iterate(Context& context, KrylovScalars* scalars) {
  const Count n = matrix_.size();
  double* const r = r_.data();
  double* const p = p_.data();
  double* const q = q_.data();
  double* const z = preconditioner_ != nullptr ? q : r;

  if (preconditioner_ != nullptr) preconditioner_->apply(context, r, z);
  reduce_then<product>(context, n, Then<&KrylovScalars::set_rho>{scalars}, r, z);
  for_each<turn_direction>(context, n, scalars, z, p);
  matrix_.apply(context, p, q);
  reduce_then<product>(context, n, Then<&KrylovScalars::set_curvature>{scalars}, p, q);
  reduce_then<update_iterate>(context, n, Then<&KrylovScalars::end_iteration>{scalars}, scalars, p, q,
                              e_.data(), r);
}

void PlainCg::add_correction(Context& context, double* x) {
  for_each<add_to_solution>(context, matrix_.size(), e_.data(), x);
}

}  // namespace heptad

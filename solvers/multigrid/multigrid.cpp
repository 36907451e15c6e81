#include "solvers/multigrid/multigrid.hpp"

#include <cmath>
#include <utility>

#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

using multigrid::Level;

// Flushes negligible values to 0 well before they become subnormal floats, which are slow.
HEPTAD_KERNEL float narrowed(double value) {
  return static_cast<float>(std::fabs(value) > 1e-28 ? value : 0);
}

HEPTAD_KERNEL Index member(Index pair, int odd) { return pair.with(0, 2 * pair.i + odd); }

// Both cells of a pair move in one access, which on a GPU is much faster than two strided ones.
template <class T>
struct alignas(2 * sizeof(T)) Both {
  T even;
  T odd;
};

template <class T>
HEPTAD_KERNEL Both<std::remove_const_t<T>> load(View<T> values, Index pair) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const Both<std::remove_const_t<T>>*>(&values[member(pair, 0)]);
#else
  return {values[member(pair, 0)], values[member(pair, 1)]};
#endif
}

template <class T>
HEPTAD_KERNEL void store(View<T> values, Index pair, T even, T odd) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<Both<T>*>(&values[member(pair, 0)]) = {even, odd};
#else
  values[member(pair, 0)] = even;
  values[member(pair, 1)] = odd;
#endif
}

HEPTAD_KERNEL void copy_in(Index pair, const Level& level, double scale, In r) {
  for (int odd = 0; odd < 2; ++odd)
    level.r[level.place(pair, odd).own] = narrowed(scale * r[member(pair, odd)]);
}

HEPTAD_KERNEL void copy_out(Index c, const Level& level, Out z) { z[c] = level.z[level.at(c)]; }

HEPTAD_KERNEL void begin_pair(Index pair, const Level& level, const KrylovScalars* scalars, In r, Out e,
                              View<float> p) {
  copy_in(pair, level, scalars->scale, r);
  store(e, pair, 0.0, 0.0);
  store(p, pair, 0.0F, 0.0F);
}

HEPTAD_KERNEL Sum product(Index pair, const Level& level) {
  const Count even = level.place(pair, 0).own;
  const Count odd = level.place(pair, 1).own;
  return {double{level.r[even]} * level.z[even] + double{level.r[odd]} * level.z[odd]};
}

struct SetRho {
  KrylovScalars* scalars;
  HEPTAD_KERNEL void operator()(Sum total) const { scalars->set_rho(total[0] / scalars->scale); }
};

HEPTAD_KERNEL void update_direction(Index pair, const Level& level, const KrylovScalars* scalars,
                                    View<float> p) {
  const auto beta = static_cast<float>(scalars->beta);
  const Both<float> before = load(p, pair);
  store(p, pair, level.z[level.place(pair, 0).own] + beta * before.even,
        level.z[level.place(pair, 1).own] + beta * before.odd);
}

HEPTAD_KERNEL Sum multiply(Index c, In row_sum, Conductances g, View<const float> p, Out q) {
  const double flow = row_sum[c] * p[c] + g.outflow(c, p);
  q[c] = flow;
  return {p[c] * flow};
}

struct Vectors {
  View<const float> p;
  In q;
  Out e;
  Out r;

  Vectors from(Index first) const { return {p.from(first), q.from(first), e.from(first), r.from(first)}; }
};

// The ghost that ends an odd row keeps a residual of 0.
HEPTAD_KERNEL Sum update_iterate(Index pair, const Level& level, const KrylovScalars* scalars, Vectors v) {
  const double alpha = scalars->alpha;
  const double scale = scalars->scale;
  const Both<float> p = load(v.p, pair);
  const Both<double> q = load(v.q, pair);
  const Both<double> e = load(v.e, pair);
  const Both<double> r = load(v.r, pair);
  const double even = r.even - alpha * q.even;
  const double change = alpha * q.odd;
  const double odd = r.odd - (member(pair, 1).i < level.box.hi.i ? change : 0);
  store(v.e, pair, e.even + alpha * p.even, e.odd + alpha * p.odd);
  store(v.r, pair, even, odd);
  level.r[level.place(pair, 0).own] = narrowed(scale * even);
  level.r[level.place(pair, 1).own] = narrowed(scale * odd);
  return {even * even + odd * odd};
}

}  // namespace

void Multigrid::analyse(Context& context) {
  follow(context, multigrid::plan_coarsening(multigrid::isotropic_widths(context, matrix_),
                                             multigrid::find_gaps(context, matrix_.faces()),
                                             matrix_.faces().partition().offsets()));
}

void Multigrid::checkpoint(Context& context, const Archive& archive) {
  std::vector<multigrid::Coarsening> plan = hierarchy_->plan();
  std::size_t levels = plan.size();
  archive.number("levels", levels);
  plan.resize(levels);
  for (std::size_t n = 0; n < levels; ++n) {
    for (int axis = 0; axis < 3; ++axis)
      archive.part("level", n).list("children" + std::to_string(axis), plan[n].children[axis]);
  }
  // A plan that was saved with another partition may not fit this one.
  if (multigrid::suits(plan, matrix_.faces().partition().offsets())) follow(context, std::move(plan));
}

void Multigrid::follow(Context& context, std::vector<multigrid::Coarsening> plan) {
  if (hierarchy_ && hierarchy_->plan() == plan) return;
  cycle_.reset();
  hierarchy_.emplace(context, matrix_, std::move(plan));
}

void Multigrid::factor(Context& context) {
  cycle_with_inclusions_.reset();
  has_sought_inclusions_ = false;
  hierarchy_->assemble(context);
  const std::vector<multigrid::Flags> lines = hierarchy_->strong_axes(context);
  if (!cycle_ || cycle_->lines() != lines) cycle_.emplace(context, *hierarchy_, lines);
}

bool Multigrid::find_inclusions(Context& context) {
  if (std::exchange(has_sought_inclusions_, true)) return cycle_with_inclusions_.has_value();
  const Communicator& comm = context.comm();
  if (comm.any(multigrid::Inclusions::bytes_per_cell * finest().box.size() * comm.count_on_node() >
               context.available_bytes()))
    return false;
  std::vector<multigrid::Inclusions> inclusions;
  for (const Level& level : levels()) inclusions.emplace_back(context, level);
  if (comm.any(inclusions.front().cell_count() > 0))
    cycle_with_inclusions_.emplace(context, *hierarchy_, lines(), std::move(inclusions));
  return cycle_with_inclusions_.has_value();
}

void Multigrid::apply(Context& context, const double* r, double* z) {
  for_each<copy_in>(context, finest().pairs(), finest(), 1.0, matrix_.layout().view(r).from(finest().first));
  cycle(context, reinterpret_cast<float*>(z));
  context.fill(z, 0, matrix_.size() * sizeof(double));  // the cycle has used the ghosts as work space
  for_each<copy_out>(context, finest().box, finest(), matrix_.layout().view(z).from(finest().first));
}

MultigridCg::MultigridCg(Context& context, const Stencil& matrix, Multigrid& multigrid)
    : matrix_(matrix),
      multigrid_(multigrid),
      e_(context, matrix.layout()),
      r_(context, matrix.layout()),
      q_(context, matrix.layout()),
      p_(context, matrix.layout()) {}

void MultigridCg::start(Context& context, KrylovScalars* scalars) {
  const Level& level = multigrid_.finest();
  for_each<begin_pair>(context, level.pairs(), level, scalars, r_.in().from(level.first),
                       e_.out().from(level.first), p_.out().from(level.first));
}

void MultigridCg::iterate(Context& context, KrylovScalars* scalars) {
  const Level& level = multigrid_.finest();
  const FaceCoefficients& faces = matrix_.faces();
  multigrid_.cycle(context, reinterpret_cast<float*>(q_.data()), relaxes_inclusions_);
  reduce_then<product>(context, level.pairs(), SetRho{scalars}, level);
  for_each<update_direction>(context, level.pairs(), level, scalars, p_.out().from(level.first));
  fill_halo(context, faces.partition(), p_.out());
  reduce_then<multiply>(context, faces.box(), Then<&KrylovScalars::set_curvature>{scalars},
                        matrix_.row_sum().in(), faces.in(), p_.in(), q_.out());
  reduce_then<update_iterate>(context, level.pairs(), Then<&KrylovScalars::end_iteration>{scalars}, level,
                              scalars, Vectors{p_.in(), q_.in(), e_.out(), r_.out()}.from(level.first));
}

bool MultigridCg::strengthen(Context& context) {
  if (relaxes_inclusions_) return false;
  relaxes_inclusions_ = multigrid_.find_inclusions(context);
  return relaxes_inclusions_;
}

void MultigridCg::add_correction(Context& context, double* x) {
  for_each<add_to_solution>(context, matrix_.size(), e_.data(), x);
}

}  // namespace heptad

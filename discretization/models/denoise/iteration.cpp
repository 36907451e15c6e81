#include "discretization/models/denoise/iteration.hpp"

#include "discretization/geometry/cell_set.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::denoise {
namespace {

// The matrix of n has a condition number of at most 1 + 8 r3 / (r2 h^2) = 4.2, and CG starts from the last
// n. More steps than two save no iterations, and with one, steep images end in worse minima.
constexpr int cg_steps = 2;

struct Vector {
  double x;
  double y;
};

HEPTAD_KERNEL Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y}; }
HEPTAD_KERNEL Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y}; }
HEPTAD_KERNEL Vector operator*(double s, Vector a) { return {s * a.x, s * a.y}; }
HEPTAD_KERNEL double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y; }
HEPTAD_KERNEL Vector normal_of(Vector p) { return 1 / std::sqrt(1 + dot(p, p)) * p; }

// A vector lies on the upper faces of its cell. It stays 0 on the sides, in ghost cells too.
struct Vectors {
  Out x;
  Out y;

  HEPTAD_KERNEL Vector operator[](Index c) const { return {x[c], y[c]}; }
  HEPTAD_KERNEL void set(Index c, Vector value) const {
    x[c] = value.x;
    y[c] = value.y;
  }
};

struct State {
  Vector inverse_width;
  Index closed;  // the cells whose upper face is a side; -1 along a periodic axis
  double weight;
  Penalties r;
  Out f, u, k, l3;
  Vectors p, n, q, l2, residual, direction;

  template <class Scalar>
  HEPTAD_KERNEL Vector grad(Index c, const Scalar& at) const {
    const double own = at(c);
    return {(c.i == closed.i ? 0 : inverse_width.x) * (at(c + unit(0)) - own),
            (c.j == closed.j ? 0 : inverse_width.y) * (at(c + unit(1)) - own)};
  }
  HEPTAD_KERNEL Vector grad_u(Index c) const {
    return grad(c, [&](Index at) { return u[at]; });
  }
  HEPTAD_KERNEL double div(Index c, const Vectors& v) const {
    return inverse_width.x * (v.x[c] - v.x[c - unit(0)]) + inverse_width.y * (v.y[c] - v.y[c - unit(1)]);
  }
};

HEPTAD_KERNEL Reduction<1, 1> sample_image(Index c, Metric x, Program image, Out f) {
  const double value = f[c] = image(x.centre(c), 0);
  return {value, std::fabs(value) < 1e100 ? 0.0 : 1.0};
}

HEPTAD_KERNEL Reduction<2> start_from_image(Index c, const State& s, double mean) {
  const Vector p = s.grad_u(c);
  s.p.set(c, p);
  s.n.set(c, normal_of(p));
  return {dot(p, p), (s.f[c] - mean) * (s.f[c] - mean)};
}

HEPTAD_KERNEL void start_curvature(Index c, const State& s) { s.k[c] = s.div(c, s.n); }

// The next iteration forms l1 = q + r1 grad u, which must not change with r1.
HEPTAD_KERNEL void change_penalty(Index c, const State& s, double change, Out row_sum, double mass) {
  s.q.set(c, s.q[c] - change * s.grad_u(c));
  row_sum[c] = mass;
}

HEPTAD_KERNEL void set_conductance(Index c, double conductance, Out lower) { lower[c] = conductance; }

// One step of Newton's method for  r1 |p - a|^2 + r2 |N(p) - b|^2.  It leaves out the second derivative of
// N, as Gauss's does, so that the Hessian  r1 + r2 t^2 (1 - (1 + t^2) N N^T)  is positive definite.
HEPTAD_KERNEL Vector newton_step(Vector p, Vector a, Vector b, Penalties r) {
  const double t2 = 1 / (1 + dot(p, p));
  const double t = std::sqrt(t2);
  const Vector normal = t * p;
  const Vector miss = normal - b;
  const Vector gradient = r.r1 * (p - a) + r.r2 * t * (miss - dot(miss, normal) * normal);
  const double along = r.r2 * t2 * (1 + t2) * dot(gradient, normal) / (r.r1 + r.r2 * t2 * t2 * t2);
  return p - 1 / (r.r1 + r.r2 * t2) * (gradient + along * normal);
}

// Updates l1 and p, and starts CG on  (r2 - r3 grad div) n = r2 N(p) + l2 + grad (l3 - r3 k).
HEPTAD_KERNEL Sum update_slope(Index c, const State& s) {
  const Vector slope = s.grad_u(c);
  const Vector l1 = s.q[c] + s.r.r1 * slope;
  const Vector b = s.n[c] - 1 / s.r.r2 * s.l2[c];
  const Vector p = newton_step(s.p[c], slope + 1 / s.r.r1 * l1, b, s.r);
  const Vector residual = s.r.r2 * (normal_of(p) - b) +
                          s.grad(c, [&](Index at) { return s.l3[at] + s.r.r3 * (s.div(at, s.n) - s.k[at]); });
  s.p.set(c, p);
  s.q.set(c, l1 - s.r.r1 * p);
  s.direction.set(c, residual);
  return {dot(residual, residual)};
}

struct StartCg {
  KrylovScalars* scalars;
  HEPTAD_KERNEL void operator()(Sum square) const {
    *scalars = {};
    scalars->residual_squared = scalars->rho = square[0];
    scalars->ceiling_squared = std::numeric_limits<double>::infinity();
    scalars->iterations_allowed = cg_steps;
  }
};

struct EndCgStep {
  KrylovScalars* scalars;
  HEPTAD_KERNEL void operator()(Sum square) const {
    scalars->end_iteration(square[0]);
    scalars->set_rho(square[0]);
  }
};

// The sum is  d . (r2 - r3 grad div) d.
HEPTAD_KERNEL Sum energy_of_direction(Index c, const State& s) {
  const double div = s.div(c, s.direction);
  return {s.r.r2 * dot(s.direction[c], s.direction[c]) + s.r.r3 * div * div};
}

HEPTAD_KERNEL void advance_normal(Index c, const State& s, const KrylovScalars* cg) {
  s.n.set(c, s.n[c] + cg->alpha * s.direction[c]);
}

HEPTAD_KERNEL Sum advance_residual(Index c, const State& s, const KrylovScalars* cg, const Vectors& before) {
  const Vector product =
      s.r.r2 * s.direction[c] - s.r.r3 * s.grad(c, [&](Index at) { return s.div(at, s.direction); });
  const Vector residual = before[c] - cg->alpha * product;
  advance_normal(c, s, cg);
  s.residual.set(c, residual);
  return {dot(residual, residual)};
}

HEPTAD_KERNEL void turn_direction(Index c, const State& s, const KrylovScalars* cg) {
  s.direction.set(c, s.residual[c] + cg->beta * s.direction[c]);
}

// Updates k by shrinkage, l2 and l3, and forms the right side of  (1 - r1 div grad) u = f + div q.
HEPTAD_KERNEL void shrink_curvature(Index c, const State& s, double mean, double mass, Out rhs) {
  const double trial = s.l3[c] + s.r.r3 * s.div(c, s.n);
  const double l3 = std::fabs(trial) < s.weight ? trial : std::copysign(s.weight, trial);
  s.l3[c] = l3;
  s.k[c] = 1 / s.r.r3 * (trial - l3);
  s.l2.set(c, s.l2[c] + s.r.r2 * (normal_of(s.p[c]) - s.n[c]));
  rhs[c] = mass * (s.f[c] - mean + s.div(c, s.q));
}

HEPTAD_KERNEL Sum store_normal(Index c, const State& s) {
  s.direction.set(c, normal_of(s.grad_u(c)));
  return {s.f[c] - s.u[c]};
}

HEPTAD_KERNEL Reduction<3> terms_of_objective(Index c, const State& s, double shift) {
  const double u = s.u[c] += shift;
  return {(u - s.f[c]) * (u - s.f[c]) / 2, std::fabs(s.div(c, s.direction)), std::fabs(s.k[c])};
}

}  // namespace

auto AugmentedLagrangian::state() {
  const auto& axes = problem_.grid.axes;
  const auto closed = [&](int a) { return axes[a].periodic ? -1 : axes[a].cells() - 1; };
  const auto of = [](VectorField& field) { return Vectors{field[0].out(), field[1].out()}; };
  const Vector inverse_width{1 / axes[0].mean_width(), 1 / axes[1].mean_width()};
  return State{inverse_width,   {closed(0), closed(1), 0},
               problem_.weight, r_,
               f_.out(),        u_.out(),
               k_.out(),        l3_.out(),
               of(p_),          of(n_),
               of(q_),          of(l2_),
               of(residual_),   of(direction_)};
}

AugmentedLagrangian::AugmentedLagrangian(Context& context, const Problem& problem)
    : context_(context),
      problem_(problem),
      geometry_(context, problem.grid),
      width_(std::min(problem.grid.axes[0].mean_width(), problem.grid.axes[1].mean_width())),
      scalars_(context, 1),
      faces_(context, geometry_.partition()),
      matrix_(context, faces_) {
  for (Field<>* field : {&f_, &u_, &k_, &l3_}) *field = Field<>(context, box_);
  for (VectorField* field : {&p_, &n_, &q_, &l2_, &residual_, &direction_})
    *field = {Field<>(context, box_), Field<>(context, box_)};
  const Box whole = problem.grid.box();
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = problem.grid.axes[a];
    for_each<set_conductance>(context, geometry_.clip(whole.with(a, axis.periodic ? 0 : 1, axis.cells())),
                              std::pow(width_ / axis.mean_width(), 2), faces_.lower(a).out());
  }
  faces_.complete(context);

  ProgramStore store;
  const auto sampled =
      reduce<sample_image>(context, box_, geometry_.in(), store.add(context, problem.image), f_.out());
  if (sampled[1] > 0)
    problem.image.location().refuse(
        "is not finite at the centre of some cell; expected numbers between -1e100 and 1e100");
  const auto cells = static_cast<double>(whole.size());
  const double mean = sampled[0] / cells;
  return_to_noisy();
  const auto squares = reduce<start_from_image>(context, box_, state(), mean);
  fill_halos({&n_.front(), &n_.back()});
  for_each<start_curvature>(context, box_, state());
  fill_halos({&k_});
  statistics_ = {mean, std::sqrt(squares[0] / cells), objective().value,
                 squares[1] / 2 * problem.grid.volume() / cells};
}

void AugmentedLagrangian::fill_halos(std::initializer_list<Field<>*> fields) {
  std::array<HaloField<double>, max_halo_fields> halos;
  std::ranges::transform(fields, halos.begin(), [](Field<>* field) { return HaloField{field->out(), 1}; });
  fill_halo<double>(context_, geometry_.partition(), std::span(halos).first(fields.size()),
                    {.corners = true});
}

void AugmentedLagrangian::return_to_noisy() {
  context_.copy(u_.data(), f_.data(), f_.layout().size() * sizeof(double));
  fill_halos({&u_});
}

// The multipliers grow with the weight, and the penalties must outweigh them, since N is not convex. Unit
// cells and a weight of 0.5 get 5, 5 and 2. Where slopes are small the problem is linear, and only the ratio
// of the weight to the slope counts. Where they are large, N hardly changes with p, and such penalties would
// freeze the noise. So they start lower, and rise geometrically over four fifths of the run.
Penalties AugmentedLagrangian::penalties_at(double progress) const {
  const double slope = statistics_.slope;
  const double scale = problem_.weight / width_ * std::max(1.0, 0.5 / slope);
  const double to_come = std::max(0.0, 1 - progress / 0.8);
  const double flatness = std::min(1.0, 1 / (slope * slope));
  const double r2 = 10 * scale * std::pow(std::max(flatness, 0.1), to_come);
  return {r2 * std::pow(flatness, to_come), r2, 0.4 * r2 * width_ * width_};
}

void AugmentedLagrangian::set_penalties(const Penalties& r) {
  const double change = r.r1 - std::exchange(r_, r).r1;
  if (change == 0) return;
  for_each<change_penalty>(context_, box_, state(), change, matrix_.row_sum().out(), width_ * width_ / r.r1);
  direct_.factor(context_);
}

// The first direction is also the first residual, and the last residual is not needed.
void AugmentedLagrangian::solve_for_normal() {
  const State s = state();
  KrylovScalars* const cg = scalars_.data();
  for (int step = 1;; ++step) {
    fill_halos({&direction_.front(), &direction_.back()});
    reduce_then<energy_of_direction>(context_, box_, Then<&KrylovScalars::set_curvature>{cg}, s);
    if (step == cg_steps) return for_each<advance_normal>(context_, box_, s, cg);
    reduce_then<advance_residual>(context_, box_, EndCgStep{cg}, s, cg, step == 1 ? s.direction : s.residual);
    for_each<turn_direction>(context_, box_, s, cg);
  }
}

// With large penalties the matrix of u is nearly singular, and the mean of u is lost. Only grad u matters
// here, so the solve is for u less the mean of f, and `objective` restores that mean.
void AugmentedLagrangian::iterate() {
  const State s = state();
  Field<>& rhs = residual_.front();
  reduce_then<update_slope>(context_, box_, StartCg{scalars_.data()}, s);
  solve_for_normal();
  fill_halos({&n_.front(), &n_.back(), &q_.front(), &q_.back()});
  for_each<shrink_curvature>(context_, box_, s, statistics_.mean, width_ * width_ / r_.r1, rhs.out());
  direct_.apply(context_, rhs.data(), u_.data());
  fill_halos({&u_, &k_, &l3_});
}

Objective AugmentedLagrangian::objective() {
  const auto cells = static_cast<double>(problem_.grid.cells());
  const double shift = reduce<store_normal>(context_, box_, state())[0] / cells;
  fill_halos({&direction_.front(), &direction_.back()});
  const auto sums = reduce<terms_of_objective>(context_, box_, state(), shift);
  fill_halos({&u_});
  const double area = problem_.grid.volume() / cells;
  return {area * (sums[0] + problem_.weight * sums[1]), area * (sums[0] + problem_.weight * sums[2])};
}

}  // namespace heptad::denoise

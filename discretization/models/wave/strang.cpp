#include "discretization/models/wave/strang.hpp"

#include "discretization/models/wave/wave_fields.hpp"
#include "solvers/lines/solve.hpp"

namespace heptad::wave {
namespace {

// With a uniform density and no obstacles all lines have the same couplings, so only one line's are stored.
Box coupled_cells(const PaddedDomain& domain, int axis) {
  const Problem& problem = domain.problem();
  return problem.density_varies() || problem.has_obstacles()
             ? domain.box()
             : domain.box().first_layer((axis + 1) % 3).first_layer((axis + 2) % 3);
}

struct LineCouplings {
  Pair* values;
  std::array<unsigned, 3> strides{};

  LineCouplings(Pair* data, const Box& box) : values(data) {
    unsigned stride = 1;
    for (int axis = 0; axis < 3; ++axis) {
      strides[axis] = box.extent(axis) > 1 ? stride : 0;
      stride *= box.extent(axis);
      values -= Count{box.lo[axis]} * strides[axis];
    }
  }

  HEPTAD_KERNEL Pair& operator[](Index c) const {
    return values[c.i * strides[0] + c.j * strides[1] + c.k * strides[2]];
  }

  // Equals operator[], in a form that a CPU can load in vectors along x.
  template <int axis>
  HEPTAD_KERNEL const Pair& along(Index c) const {
    return axis == 0 ? (&(*this)[c.with(0, 0)])[c.i] : (*this)[c];
  }
};

template <class D>
HEPTAD_KERNEL void couple(Index c, D differences, int axis, Damping<double> damping, double tau,
                          LineCouplings couplings) {
  const int n = c[axis];
  const double own = tau * differences.axes[axis].inv_jacobian[n] * (1 - damping.at_centre[n]);
  couplings[c] = {own * differences.coupling(c - unit(axis), axis) * (1 - damping.at_lower_face[n]),
                  own * differences.coupling(c, axis) * (1 - damping.at_lower_face[n + 1])};
}

template <int axis>
struct PressureLines : Lines<axis> {
  static constexpr bool may_be_distributed = true;
  static constexpr int needs = 2;

  LineCouplings couplings;
  AxisEnds ends;
  double tau;
  In stiffness;
  In behind;  // the old potential of the cell before, since `at` takes no negative position
  Out pressure;
  Out potential;

  HEPTAD_KERNEL const double& phi(Index c, int ahead = 0) const {
    return at<axis>(behind, c + (ahead + 1) * unit(axis));
  }

  HEPTAD_KERNEL Row<> row(Index c) const {
    const auto [lower, upper] = at<axis>(stiffness, c) * couplings.along<axis>(c);
    return {-tau * lower, 1 + tau * (lower + upper), -tau * upper,
            at<axis>(pressure, c) + lower * (phi(c, -1) - phi(c)) + upper * (phi(c, 1) - phi(c))};
  }

  // Beyond a wall lies the cell's own image.
  HEPTAD_KERNEL void apply_boundary(Index c, Row<>& row) const {
    if (ends.periodic) return;
    if (c[axis] == 0) row = {0, row.diagonal + ends.first_sign * row.lower, row.upper, row.rhs};
    if (c[axis] == ends.cells - 1) row = {row.lower, row.diagonal + ends.last_sign * row.upper, 0, row.rhs};
  }

  HEPTAD_KERNEL const double& need(Index c, int n) const { return n == 0 ? at<axis>(pressure, c) : phi(c); }

  HEPTAD_KERNEL Pair result(Index /*c*/, double middle, const Needs& old, LineSums& /*sums*/) const {
    return {2 * middle - old[0], old[1] + 2 * tau * middle};
  }

  HEPTAD_KERNEL void store(Index c, Pair values) const {
    at<axis>(pressure, c) = values.first;
    at<axis>(potential, c) = values.second;
  }

  void prefetch_row(Index c) const {
    prefetch(stiffness[c]);
    prefetch(pressure[c]);
    prefetch(phi(c, 1));
  }
  void prefetch_result(Index c) const { prefetch(potential[c]); }
};

HEPTAD_KERNEL void scale_lead(Index c, Pressure middle, double ratio, Out ahead) {
  ahead[c] = middle[c] + ratio * (ahead[c] - middle[c]);
}

}  // namespace

Sweep::Sweep(Context& context, const Medium& medium, Layers<double>& layers, int axis)
    : medium_(medium),
      layers_(layers),
      axis_(axis),
      potential_(context, medium.domain().layout()),
      coupled_(coupled_cells(medium.domain(), axis)),
      couplings_(context, coupled_.size()) {}

void Sweep::take(Context& context, LineSolver& solver, double dt, Field<>& pressure, Field<>& spare) {
  const double tau = dt / 2;
  const LineCouplings couplings(couplings_.data(), coupled_);
  if (std::exchange(tau_, tau) != tau) {
    medium_.with_differences([&]<class D>(const D& differences) {
      for_each<couple<D>>(context, coupled_, differences, axis_, layers_.damping(axis_, tau), tau, couplings);
    });
  }

  layers_.before_sweep(context, axis_, tau, pressure);
  with_axis(axis_, [&](auto axis) {
    solver.solve(context, PressureLines<decltype(axis)::value>{{},
                                                               couplings,
                                                               medium_.domain().ends(axis_),
                                                               tau,
                                                               medium_.stiffness().in(),
                                                               potential_.in().from(-1 * unit(axis_)),
                                                               pressure.out(),
                                                               spare.out()});
  });
  std::swap(potential_, spare);
  medium_.domain().mirror(context, potential_, Parity::of_walls, axis_);
  layers_.after_sweep(context, axis_, tau, spare, potential_, pressure);
}

Strang::Strang(Context& context, const Medium& medium, const Splitting& splitting)
    : medium_(medium),
      layers_(context, medium, splitting.layers),
      solver_(context, line_sets(medium.domain()), medium.domain().problem().lines),
      pressure_(initial_pressure(context, medium)),
      spare_(context, medium.domain().layout()) {
  for (const int axis : splitting.axes) sweeps_.emplace_back(context, medium, layers_, axis);
}

std::vector<LineSet> Strang::line_sets(const PaddedDomain& domain) {
  std::vector<LineSet> sets;
  for (const int axis : domain.axes()) sets.push_back(lines_along(domain.partition(), axis));
  return sets;
}

void Strang::step(Context& context, double dt, const Sources& sources) {
  if (dt != dt_) change_step(context, dt);
  sweep(context, doubled, dt / 2);
  sources.add(context, dt / 2, pressure_.out());
  sweep(context, inner, dt);
  sources.add(context, dt / 2, pressure_.out());
  sweep(context, doubled, dt / 2);
  sweep(context, outer, dt);
}

void Strang::checkpoint(Context& context, const Archive& archive) {
  const auto checkpoint_potential = [&](const std::string& name, int axis, Field<>& potential) {
    archive.field(context, name, medium_.domain().whole(), potential);
    if (archive.restores()) medium_.domain().mirror(context, potential, Parity::of_walls, axis);
  };
  archive.field(context, "pressure", medium_.domain().whole(), pressure_);
  for (Sweep& along : sweeps_)
    checkpoint_potential(std::string("potential_") + axis_names[along.axis()], along.axis(),
                         along.potential());
  if (has(outer)) checkpoint_potential("potential_before", sweeps_[outer].axis(), spare_);
  archive.number("dt", dt_);
  layers_.checkpoint(context, archive);
}

void Strang::sweep(Context& context, Role role, double dt) {
  if (has(role)) sweeps_[role].take(context, solver_, dt, pressure_, spare_);
}

// Puts the outer axis half of the new step ahead.
void Strang::change_step(Context& context, double dt) {
  if (dt_ == 0) {
    sweep(context, outer, dt / 2);
  } else if (has(outer)) {
    for_each<scale_lead>(context, medium_.domain().box(), pressure(), dt / dt_, pressure_.out());
    spread_apart(context, dt / dt_, spare_, sweeps_[outer].potential());
    layers_.retime(context, sweeps_[outer].axis(), dt / dt_);
  }
  dt_ = dt;
}

Pressure Strang::pressure() const {
  return has(outer) && dt_ > 0 ? Pressure::rate(spare_, sweeps_[outer].potential(), dt_)
                               : Pressure::stored(pressure_);
}

EnergyTerms Strang::energy_terms() const {
  std::array<AnyView, 3> potentials;
  potentials.fill(AnyView::of(spare_));  // an axis with no sweep has no weight
  for (const Sweep& along : sweeps_) potentials[along.axis()] = AnyView::of(along.potential());
  return {Pressure::stored(pressure_), potentials, potentials};
}

}  // namespace heptad::wave

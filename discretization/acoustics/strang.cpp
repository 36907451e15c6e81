#include "discretization/acoustics/strang.hpp"

#include "discretization/acoustics/wave_fields.hpp"
#include "discretization/acoustics/wide_differences.hpp"
#include "solvers/lines/solve.hpp"
#include "solvers/lines/stored.hpp"

namespace heptad::acoustics {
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

LineSet lines_of(const PaddedDomain& domain, int axis) {
  LineSet set = lines_along(domain.partition(), axis);
  if (domain.has_wide_lines(axis)) set.bands = Bands::seven;
  return set;
}

std::vector<LineSet> narrow_sets(const PaddedDomain& domain) {
  std::vector<LineSet> sets = Strang::line_sets(domain);
  std::erase_if(sets, [](const LineSet& set) { return set.bands == Bands::seven; });
  return sets;
}

// A band that reaches beyond a wall is added to that of the cell's image.
HEPTAD_KERNEL void set_wide_bands(Index c, const WideDifferences& differences, int axis,
                                  Damping<double> damping, double tau, In stiffness,
                                  const std::array<Out, 2 * wide_radius + 1>& bands) {
  const int n = c[axis];
  const auto couplings =
      differences.couplings(c, axis, 1 - damping.at_lower_face[n], 1 - damping.at_lower_face[n + 1]);
  const double own =
      tau * tau * stiffness[c] * differences.axes[axis].inv_jacobian[n] * (1 - damping.at_centre[n]);
  for (int band = 0; band <= 2 * wide_radius; ++band) bands[band][c] = truth(band == wide_radius);
  for (int m = -wide_radius; m <= wide_radius; ++m) {
    const Image image =
        differences.ends[axis].periodic ? Image{n + m, 1} : differences.ends[axis].image(n + m);
    bands[image.cell - n + wide_radius][c] -= image.sign * own * couplings[m + wide_radius];
  }
}

// The unknown is the rise of the potential in half a step. Unless a side is free, the potential may grow
// without bound, so only its differences enter.
HEPTAD_KERNEL void set_wide_rhs(Index c, int axis, bool has_free_side, double tau,
                                const std::array<In, 2 * wide_radius + 1>& bands, In potential, In pressure,
                                Out rhs) {
  const double base = has_free_side ? 0 : potential[c];
  double sum = tau * pressure[c];
  for (int m = -wide_radius; m <= wide_radius; ++m)
    sum -= (bands[m + wide_radius][c] - truth(m == 0)) * (potential[c + m * unit(axis)] - base);
  rhs[c] = sum;
}

HEPTAD_KERNEL void extrapolate_from_middle(Index c, double tau, In potential, Out pressure, Out rise) {
  pressure[c] = 2 / tau * rise[c] - pressure[c];
  rise[c] = potential[c] + 2 * rise[c];
}

HEPTAD_KERNEL void scale_lead(Index c, Pressure middle, double ratio, Out ahead) {
  ahead[c] = middle[c] + ratio * (ahead[c] - middle[c]);
}

}  // namespace

Sweep::Sweep(Context& context, const Medium& medium, Layers<double>& layers, int axis)
    : medium_(medium),
      layers_(layers),
      axis_(axis),
      potential_(context, medium.domain().layout()),
      coupled_(coupled_cells(medium.domain(), axis)) {
  const PaddedDomain& domain = medium.domain();
  if (!domain.has_wide_lines(axis)) {
    couplings_ = Buffer<Pair>(context, coupled_.size());
    return;
  }
  for (int band = 0; band <= 2 * wide_radius; ++band) bands_.emplace_back(context, domain.box());
  wide_solver_.emplace(context, std::vector{turned(lines_of(domain, axis))}, domain.problem().lines);
}

void Sweep::take(Context& context, LineSolver& solver, double dt, double g, Field<>& pressure,
                 Field<>& spare) {
  const double tau = dt / 2;
  layers_.before_sweep(context, axis_, tau, pressure);
  wide_solver_ ? solve_wide(context, tau, g, pressure, spare)
               : solve_narrow(context, solver, tau, pressure, spare);
  made_for_ = {tau, g};
  std::swap(potential_, spare);
  fill_ghosts(context, potential_);
  layers_.after_sweep(context, axis_, tau, g, spare, potential_, pressure);
}

void Sweep::fill_ghosts(Context& context, Field<>& potential) const {
  medium_.domain().mirror(context, potential, Parity::of_walls, axis_, wide_solver_ ? wide_radius : 1);
}

void Sweep::solve_narrow(Context& context, LineSolver& solver, double tau, Field<>& pressure, Field<>& next) {
  const LineCouplings couplings(couplings_.data(), coupled_);
  if (made_for_.first != tau) {
    medium_.with_differences([&]<class D>(const D& differences) {
      for_each<couple<D>>(context, coupled_, differences, axis_, layers_.damping(axis_, tau), tau, couplings);
    });
  }
  with_axis(axis_, [&](auto axis) {
    solver.solve(context, PressureLines<decltype(axis)::value>{{},
                                                               couplings,
                                                               medium_.domain().ends(axis_),
                                                               tau,
                                                               medium_.stiffness().in(),
                                                               potential_.in().from(-1 * unit(axis_)),
                                                               pressure.out(),
                                                               next.out()});
  });
}

void Sweep::solve_wide(Context& context, double tau, double g, Field<>& pressure, Field<>& next) {
  const Box& box = medium_.domain().box();
  std::array<Out, 2 * wide_radius + 1> bands;
  std::array<In, 2 * wide_radius + 1> given;
  std::ranges::transform(bands_, bands.begin(), [](Field<>& band) { return band.out(); });
  std::ranges::transform(bands_, given.begin(), [](const Field<>& band) { return band.in(); });
  if (made_for_ != std::pair(tau, g))
    for_each<set_wide_bands>(context, box, WideDifferences::of(medium_, {g, g, g}), axis_,
                             layers_.damping(axis_, tau), tau, medium_.stiffness().in(), bands);
  const AxisEnds ends = medium_.domain().ends(axis_);
  for_each<set_wide_rhs>(context, box, axis_, !ends.periodic && std::min(ends.first_sign, ends.last_sign) < 0,
                         tau, given, potential_.in(), pressure.in(), next.out());
  for (In& band : given) band = turned(band, axis_);
  solve_heptadiagonal(context, *wide_solver_, turned(lines_of(medium_.domain(), axis_)), given,
                      turned(next.in(), axis_), turned(next.out(), axis_));
  for_each<extrapolate_from_middle>(context, box, tau, potential_.in(), pressure.out(), next.out());
}

Strang::Strang(Context& context, const Medium& medium, const Splitting& splitting)
    : medium_(medium),
      slowest_speed_(splitting.slowest_speed),
      layers_(context, medium, splitting.layers),
      solver_(context, narrow_sets(medium.domain()), medium.domain().problem().lines),
      pressure_(initial_pressure(context, medium)),
      spare_(context, medium.domain().layout()) {
  for (const int axis : splitting.axes) sweeps_.emplace_back(context, medium, layers_, axis);
}

std::vector<LineSet> Strang::line_sets(const PaddedDomain& domain) {
  std::vector<LineSet> sets;
  for (const int axis : domain.axes()) sets.push_back(lines_of(domain, axis));
  return sets;
}

void Strang::step(Context& context, double dt, const Sources& sources) {
  if (dt != dt_) change_step(context, dt);
  sweep(context, doubled, dt, 0.5);
  sources.add(context, dt / 2, pressure_.out());
  sweep(context, inner, dt, 1);
  sources.add(context, dt / 2, pressure_.out());
  sweep(context, doubled, dt, 0.5);
  sweep(context, outer, dt, 1);
}

void Strang::checkpoint(Context& context, const Archive& archive) {
  const auto checkpoint_potential = [&](const std::string& name, const Sweep& along, Field<>& potential) {
    archive.field(context, name, medium_.domain().whole(), potential);
    if (archive.restores()) along.fill_ghosts(context, potential);
  };
  archive.field(context, "pressure", medium_.domain().whole(), pressure_);
  for (Sweep& along : sweeps_)
    checkpoint_potential(std::string("potential_") + axis_names[along.axis()], along, along.potential());
  if (has(outer)) checkpoint_potential("potential_before", sweeps_[outer], spare_);
  archive.number("dt", dt_);
  layers_.checkpoint(context, archive);
}

Point Strang::outer_weights(double step) const {
  const PaddedDomain& domain = medium_.domain();
  Point weights{};
  for (const int axis : domain.axes())
    weights[axis] =
        domain.has_wide_lines(axis) ? outer_weight(slowest_speed_ * step / domain.width(axis, 0)) : 0;
  return weights;
}

void Strang::sweep(Context& context, Role role, double step, double share) {
  if (has(role))
    sweeps_[role].take(context, solver_, share * step, outer_weights(step)[sweeps_[role].axis()], pressure_,
                       spare_);
}

// Puts the outer axis half of the new step ahead.
void Strang::change_step(Context& context, double dt) {
  if (dt_ == 0) {
    sweep(context, outer, dt, 0.5);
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
  return {Pressure::stored(pressure_), potentials, potentials, 0, outer_weights(dt_)};
}

}  // namespace heptad::acoustics

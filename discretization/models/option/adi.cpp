#include "discretization/models/option/adi.hpp"

#include "discretization/models/option/sweeps.hpp"
#include "solvers/lines/solve.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::option {
namespace {

// Aa u without the discounting, much of which would be lost to rounding in the large diagonal of small cells.
template <int axis, bool upwinded>
HEPTAD_KERNEL double along(Index c, const Operator& equation, const In& u) {
  const auto term = [&](int offset) {
    return equation.band<axis>(c, offset) * (u[c + offset * unit(axis)] - u[c]);
  };
  const double central = term(-1) + term(1);
  return upwinded ? central + term(-2) + term(2) : central;
}

// A mixed derivative, as the product of one stencil along two axes.
template <int a, int b>
HEPTAD_KERNEL double crossed(Index c, const Operator& equation, int column, const In& u) {
  const auto row = [&](int n) {
    const auto term = [&](int m) {
      return equation.entry<a>(c, column + m) * u[c + m * unit(a) + n * unit(b)];
    };
    return equation.entry<b>(c, column + n) * (term(-1) + term(0) + term(1));
  };
  return equation.rates(c).covariance[pair_of(a, b)] * (row(-1) + row(0) + row(1));
}

// Which stencils a batch needs. Each includes those before it.
enum class Stencils : std::uint8_t { central, upwinded, one_diagonal };

template <int axes>
HEPTAD_KERNEL double all_crossed(Index c, const Operator& equation, int column, const In& u) {
  double sum = 0;
  if constexpr (axes > 1) sum = crossed<0, 1>(c, equation, column, u);
  if constexpr (axes > 2)
    sum += crossed<0, 2>(c, equation, column, u) + crossed<1, 2>(c, equation, column, u);
  return sum;
}

// dt (mixed A0 + split (A - A0)) u, without the jumps.
template <int axes, Stencils stencils>
HEPTAD_KERNEL double change(Index c, const Operator& equation, double mixed, double split, const In& u) {
  constexpr bool upwinded = stencils != Stencils::central;
  double sum = along<0, upwinded>(c, equation, u) - equation.discounting(c) * u[c];
  if constexpr (axes > 1) sum += along<1, upwinded>(c, equation, u);
  if constexpr (axes > 2) sum += along<2, upwinded>(c, equation, u);
  double across = all_crossed<axes>(c, equation, AxisTable::slope, u);
  if constexpr (stencils == Stencils::one_diagonal)
    across += all_crossed<axes>(c, equation, AxisTable::back_slope, u);
  return equation.dt(c) * (mixed * across + split * sum);
}

template <int axes, Stencils stencils>
HEPTAD_KERNEL void predict(Index c, const Operator& equation, const In& u, const In& source, const Out& rhs) {
  rhs[c] = change<axes, stencils>(c, equation, 1, 1, u) + equation.dt(c) * source[c];
}

template <int axes, Stencils stencils>
HEPTAD_KERNEL void correct(Index c, const Operator& equation, double split, double kept, const In& d,
                           const Out& rhs) {
  rhs[c] += change<axes, stencils>(c, equation, 0.5, split, d) - kept * d[c];
}

HEPTAD_KERNEL double positive_part(double x) { return x > 0 ? x : 0; }

struct Increments {
  In last;
  In first;
  double kept;

  HEPTAD_KERNEL double operator()(Index c) const { return last[c] + kept * first[c]; }
};

// Advances the value without exercise. A node on a barrier is reset to the rebate.
HEPTAD_KERNEL void hold(Index c, const Operator& equation, const Increments& added, const double* rebates,
                        const Out& u) {
  const double held = u[c] + added(c);
  const double rebate = rebates[equation.member(c)];
  u[c] = equation.entry<0>(c, AxisTable::alive) != 0 ? held : rebate;
}

struct Multipliers {
  Out guess;
  Out last;
  double trend;  // 1, or 0 while there is no previous multiplier
};

// On a barrier the holder exercises just in time, if that pays more than the rebate.
HEPTAD_KERNEL void hold_or_exercise(Index c, const Operator& equation, const Increments& added,
                                    const In& payoff, const Multipliers& multipliers, const Out& u) {
  const double dt = equation.dt(c);
  const double held = u[c] + added(c) - dt * multipliers.guess[c];
  const double gain = positive_part(payoff[c] - held);
  const double multiplier = equation.entry<0>(c, AxisTable::alive) / dt * gain;
  multipliers.guess[c] = positive_part(multiplier + multipliers.trend * (multiplier - multipliers.last[c]));
  multipliers.last[c] = multiplier;
  u[c] = held + gain;
}

template <class Use>
void with_shape(const Shape& shape, Use use) {
  using enum Stencils;
  with_axis(shape.axes - 1, [&](auto last) {
    const std::integral_constant<int, last + 1> axes;
    if (shape.one_diagonal) return use(axes, std::integral_constant<Stencils, one_diagonal>{});
    if (std::ranges::count(shape.upwinded, true) > 0)
      return use(axes, std::integral_constant<Stencils, upwinded>{});
    use(axes, std::integral_constant<Stencils, central>{});
  });
}

template <int axis>
struct CentralLines : Lines<axis> {
  static constexpr bool any_method = false;
  Sweep sweep;

  HEPTAD_KERNEL Row<> row(Index c) const {
    return {sweep.band<axis>(c, -1), sweep.band<axis>(c, 0), sweep.band<axis>(c, 1), at<axis>(sweep.rhs, c)};
  }
  HEPTAD_KERNEL void store(Index c, double x) const { at<axis>(sweep.x, c) = x; }
};

std::vector<LineSet> line_sets(const Shape& shape, int members) {
  std::vector<LineSet> sets(shape.axes);
  for (int a = 0; a < shape.axes; ++a)
    sets[a] = {shape.box(members), a, false, shape.upwinded[a] ? Bands::five : Bands::three};
  return sets;
}

void sweep_central(Context& context, LineSolver& solver, int axis, const Sweep& sweep) {
  with_axis(axis, [&](auto along) { solver.solve(context, CentralLines<along>{{}, sweep}); });
}

}  // namespace

Adi::Adi(Context& context, Members members, const Differences& differences)
    : context_(context),
      shape_(differences.shape()),
      solver_(context, line_sets(shape_, static_cast<int>(members.size())), LineMethod::automatic),
      rhs_(context, Layout(differences.box(), 2)),
      zeros_(context, heptad::box_of(shape_.counts[0])) {
  if (members[0]->problem->market.has_jumps()) jumps_.emplace(context, members);
}

void Adi::step(const Operator& equation, Splitting splitting, bool american, State& state) {
  const Box box = rhs_.box();
  Field<>& u = state.value;
  Field<>& d = state.spare;

  const In source = american ? state.guess.in() : zeros_.in();
  with_shape(shape_, [&](auto axes, auto stencils) {
    for_each<predict<axes, stencils>>(context_, box, equation, u.in(), source, rhs_.out());
  });
  if (jumps_) jumps_->add(context_, equation, 1, u, state.rebates.data(), rhs_);
  solve(equation, splitting.theta, rhs_.in(), d);

  Increments added{d.in(), d.in(), 0};
  if (splitting.corrects()) {
    with_shape(shape_, [&](auto axes, auto stencils) {
      for_each<correct<axes, stencils>>(context_, box, equation, splitting.along(), splitting.kept(), d.in(),
                                        rhs_.out());
    });
    if (jumps_) jumps_->add(context_, equation, 0.5, d, nullptr, rhs_);
    solve(equation, splitting.theta, rhs_.in(), rhs_);
    added = {rhs_.in(), splitting.kept() != 0 ? d.in() : rhs_.in(), splitting.kept()};
  }

  if (american) {
    const Multipliers multipliers{state.guess.out(), state.multiplier.out(),
                                  truth(std::exchange(state.has_multiplier, true))};
    for_each<hold_or_exercise>(context_, box, equation, added, state.payoff.in(), multipliers, u.out());
  } else {
    for_each<hold>(context_, box, equation, added, state.rebates.data(), u.out());
  }
}

void Adi::solve(const Operator& equation, double theta, In rhs, Field<>& x) {
  for (int a = 0; a < shape_.axes; ++a) {
    const Sweep sweep{equation, theta, a == 0 ? rhs : x.in(), x.out()};
    shape_.upwinded[a] ? sweep_upwinded(context_, solver_, a, x.box(), sweep)
                       : sweep_central(context_, solver_, a, sweep);
  }
}

}  // namespace heptad::option

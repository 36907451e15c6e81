// A kink that is sampled at the nodes leaves an error that depends on where it lies between them, and spoils
// extrapolation. So a node near one takes the mean over its cell.
#include "discretization/models/option/state.hpp"

#include "discretization/geometry/cell_set.hpp"
#include "discretization/mesh/lagrange.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::option {
namespace {

// A rank-1 lattice rule. Along every axis its points are evenly spaced.
struct Lattice {
  int points;
  std::array<int, 3> strides;
};

Lattice lattice_for(int assets, bool discontinuous) {
  if (assets == 1) return {discontinuous ? 4096 : 128, {1}};
  if (assets == 2) return discontinuous ? Lattice{610, {1, 377}} : Lattice{55, {1, 34}};
  return discontinuous ? Lattice{266, {1, 27, 69}} : Lattice{38, {1, 7, 11}};
}

struct Payoff {
  Program formula;
  Lattice lattice;
  bool hides_kinks;  // whether kinks may lie between nodes at which the payoff looks straight
};

HEPTAD_KERNEL const double* nodes_of(const Operator& equation, Index c, int axis) {
  return equation.tables[axis].column(equation.member(c), AxisTable::node);
}

HEPTAD_KERNEL bool is_inner(const Operator& equation, Index c, int axis) {
  return c[axis] > 0 && c[axis] < equation.tables[axis].count - 1;
}

HEPTAD_KERNEL bool is_alive(const Operator& equation, Index c) {
  return equation.entry<0>(c, AxisTable::alive) != 0;
}

HEPTAD_KERNEL Point prices_at(const Operator& equation, Index c, int assets) {
  Point prices{};
  for (int a = 0; a < assets; ++a) prices[a] = nodes_of(equation, c, a)[c[a]];
  return prices;
}

HEPTAD_KERNEL void sample_payoff(Index c, Operator equation, int assets, const Payoff* payoffs, Out payoff) {
  payoff[c] = payoffs[equation.member(c)].formula(prices_at(equation, c, assets), 0);
}

HEPTAD_KERNEL void average_payoff(Index c, Operator equation, int assets, const Payoff* payoffs, In sampled,
                                  Out mean) {
  const Payoff& payoff = payoffs[equation.member(c)];
  bool bends = payoff.hides_kinks;
  Point widths{};
  for (int a = 0; a < assets; ++a) {
    if (!is_inner(equation, c, a)) continue;
    const double* const node = nodes_of(equation, c, a) + c[a];
    const double before = (sampled[c] - sampled[c - unit(a)]) / (node[0] - node[-1]);
    const double after = (sampled[c + unit(a)] - sampled[c]) / (node[1] - node[0]);
    bends = bends || std::fabs(after - before) > 0.15 * std::fabs(after + before);
    widths[a] = std::min((node[1] - node[-1]) / 2, node[0]);
  }
  mean[c] = sampled[c];
  if (!bends) return;

  const Point centre = prices_at(equation, c, assets);
  const Lattice& lattice = payoff.lattice;
  double sum = 0;
  for (int n = 0; n < lattice.points; ++n) {
    Point prices = centre;
    for (int a = 0; a < assets; ++a)
      prices[a] += widths[a] * ((n * lattice.strides[a] % lattice.points + 0.5) / lattice.points - 0.5);
    sum += payoff.formula(prices, 0);
  }
  mean[c] = sum / lattice.points;
}

HEPTAD_KERNEL void start_value(Index c, Operator equation, const double* rebates, In payoff, Out value) {
  value[c] = is_alive(equation, c) ? payoff[c] : rebates[equation.member(c)];
}

// Near the exercise boundary the gain from exercise is linear, and the mean of its positive part is known.
HEPTAD_KERNEL void take_the_better(Index c, Operator equation, int axes, In payoff, In held, Out value) {
  const double gain = payoff[c] - held[c];
  double squares = 0;
  bool changes_sign = false;
  for (int a = 0; a < axes; ++a) {
    if (!is_inner(equation, c, a)) continue;
    const double before = payoff[c - unit(a)] - held[c - unit(a)];
    const double after = payoff[c + unit(a)] - held[c + unit(a)];
    squares += (after - before) * (after - before) / 4;
    changes_sign = changes_sign || before * gain < 0 || after * gain < 0;
  }
  const double rise = changes_sign ? std::sqrt(squares) : 0;  // across the cell
  const double most = gain + rise / 2;
  const double mean = std::fabs(gain) < rise / 2 ? most * most / (2 * rise) : std::max(gain, 0.0);
  value[c] = held[c] + (is_alive(equation, c) ? mean : 0);
}

HEPTAD_KERNEL void shift_by_dividend(Index c, Operator equation, int axis, const double* amounts,
                                     const double* rebates, In after, Out before) {
  const double* const nodes = nodes_of(equation, c, axis);
  const double price = std::max(nodes[c[axis]] - amounts[equation.member(c)], 0.0);
  const auto value_by = [&](const auto& stencil) {
    double sum = 0;
    int n = stencil.first;
    for (const double weight : stencil.weights[0]) sum += weight * after[c.with(axis, n++)];
    return sum;
  };
  if (!is_alive(equation, c)) {
    before[c] = after[c];
  } else if (price >= nodes[0]) {
    before[c] = value_by(Lagrange<4>::around(nodes, equation.tables[axis].count, price));
  } else {
    before[c] = is_alive(equation, c.with(axis, 0)) ? value_by(Lagrange<2>(nodes, 0, price))
                                                    : rebates[equation.member(c)];
  }
}

// A node keeps its value in the share of its cell that lies between the levels.
HEPTAD_KERNEL void knock_out_beyond(Index c, Operator equation, const Interval* levels, const double* rebates,
                                    Out value) {
  const double* const node = nodes_of(equation, c, 0) + c.i;
  const auto [lower, upper] = levels[equation.member(c)];
  double share = truth(lower < *node && *node < upper);
  if (is_inner(equation, c, 0)) {
    const double from = (node[-1] + node[0]) / 2;
    const double to = (node[0] + node[1]) / 2;
    share = std::max(std::min(to, upper) - std::max(from, lower), 0.0) / (to - from);
  }
  value[c] = share * value[c] + (1 - share) * rebates[equation.member(c)];
}

// The formulas of the returned payoffs point into `code` and `tables`.
Buffer<Payoff> upload_payoffs(Context& context, Members members, Buffer<Instruction>& code,
                              ProgramStore& tables) {
  std::vector<Instruction> joined;
  for (const Task* task : members)
    std::ranges::copy(tables.relocate(context, task->problem->contract.payoff), std::back_inserter(joined));
  code = Buffer(context, joined);
  std::vector<Payoff> payoffs;
  const Instruction* next = code.data();
  for (const Task* task : members) {
    const Contract& contract = task->problem->contract;
    const auto length = static_cast<int>(contract.payoff.code().size());
    payoffs.push_back({{std::exchange(next, next + length), length},
                       lattice_for(task->problem->market.asset_count(), contract.payoff.may_jump()),
                       contract.kind == PayoffKind::formula});
  }
  return {context, payoffs};
}

}  // namespace

State::State(Context& context, Members members, const Differences& differences)
    : value(context, Layout(differences.box(), 2)),
      spare(context, value.layout()),
      members_(members),
      assets_(members[0]->problem->market.asset_count()),
      averaged_(members[0]->problem->stepping.averaged) {
  std::vector<double> paid;
  for (const Task* task : members)
    paid.push_back(task->problem->contract.barrier ? task->problem->contract.barrier->rebate : 0);
  rebates = Buffer(context, paid);
  if (std::ranges::any_of(members[0]->time_grid.actions, &Action::american)) {
    multiplier = Field(context, value.layout());
    guess = Field(context, value.layout());
  }

  const Operator equation = differences.at_step(0);
  const Box prices = assets_ == 1 ? value.box().first_layer(1) : value.box();
  Buffer<Instruction> code;
  ProgramStore tables;
  const Buffer<Payoff> payoffs = upload_payoffs(context, members, code, tables);
  payoff = Field(context, prices);
  for_each<sample_payoff>(context, prices, equation, assets_, payoffs.data(), payoff.out());
  In start = payoff.in();
  if (averaged_) {
    for_each<average_payoff>(context, prices, equation, assets_, payoffs.data(), payoff.in(), spare.out());
    start = spare.in();
    if (assets_ == 1) start.row = 0;
  }
  for_each<start_value>(context, value.box(), equation, rebates.data(), start, value.out());
}

void State::exercise(Context& context, const Operator& equation) {
  const int axes = equation.tables[1].count > 1 ? 3 - equation.stacked : 1;
  for_each<take_the_better>(context, value.box(), equation, averaged_ ? axes : 0, payoff.in(), value.in(),
                            spare.out());
  std::swap(value, spare);
}

void State::knock_out(Context& context, const Operator& equation) {
  std::vector<Interval> levels;
  for (const Task* task : members_)
    levels.push_back({task->problem->contract.barrier->lower, task->problem->contract.barrier->upper});
  for_each<knock_out_beyond>(context, value.box(), equation, Buffer(context, levels).data(), rebates.data(),
                             value.out());
  forget_multiplier();
}

void State::pay_dividend(Context& context, const Operator& equation, int asset, std::size_t step) {
  std::vector<double> amounts;
  for (const Task* task : members_)
    amounts.push_back(dividend_at(task->problem->market.assets[asset], task->time_grid.times[step + 1]));
  for_each<shift_by_dividend>(context, value.box(), equation, asset, Buffer(context, amounts).data(),
                              rebates.data(), value.in(), spare.out());
  std::swap(value, spare);
  forget_multiplier();
}

void State::forget_multiplier() {
  if (guess) guess.clear();
  has_multiplier = false;
}

}  // namespace heptad::option

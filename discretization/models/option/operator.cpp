#include "discretization/models/option/operator.hpp"

#include <cmath>
#include <numeric>

#include "discretization/mesh/lagrange.hpp"
#include "discretization/models/option/domain_bounds.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::option {
namespace {

// Central differences keep the solution from oscillating up to this cell Peclet number.
constexpr double central_peclet = 2;

AxisTerms terms_of(const Task& task, int axis) {
  const Market& market = task.problem->market;
  const bool may_upwind = task.central_limit[axis] > 0;
  const Rates rates = may_upwind ? mean_rates(market, {0, task.problem->contract.maturity}) : Rates{};
  return {axis == 1 && market.heston,
          market.heston ? market.heston->theta : 0,
          {axis == 0 && task.is_on_barrier(0), axis == 0 && task.is_on_barrier(task.nodes[0].size() - 1)},
          task.problem->diagonal(),
          rates.drift[axis],
          task.central_limit[axis] * rates.variance[axis],
          may_upwind};
}

// Writes the entries of one node into its member's AxisTable.
struct NodeWriter {
  const AxisTerms& terms;
  const double* nodes;
  int count;
  int n;
  double* table;

  HEPTAD_KERNEL double& at(int column) const { return table[column * count + n]; }
  HEPTAD_KERNEL double velocity() const {
    return terms.is_variance ? terms.long_run_variance - nodes[n] : nodes[n];
  }

  template <int points>
  HEPTAD_KERNEL void add(int column, double factor, int first, int derivative) const {
    const Lagrange<points> stencil(nodes, first, nodes[n]);
    for (int m = 0; m < points; ++m) at(column + first + m - n) += factor * stencil.weights[derivative][m];
  }

  // The variance drifts inward at both ends, so there the equation needs no condition.
  HEPTAD_KERNEL void write_end() const {
    if (terms.is_variance) {
      add<3>(AxisTable::drift, velocity(), std::max(n - 2, 0), 1);
    } else {
      add<2>(AxisTable::drift, velocity(), std::max(n - 1, 0), 1);
    }
  }

  HEPTAD_KERNEL void write_inner(int axis) const {
    const double width = (nodes[n + 1] - nodes[n - 1]) / 2;
    const double diffusion = (terms.is_variance ? 1 : nodes[n]) * nodes[n] / 2;
    add<3>(AxisTable::diffusion, diffusion, n - 1, 2);
    if (terms.diagonal != 0) {
      const double half = nodes[n] * std::sqrt(0.5);
      const int back = axis == 1 && terms.diagonal < 0 ? 1 : 0;
      add<2>(AxisTable::slope, half, n - back, 1);
      add<2>(AxisTable::back_slope, half, n - 1 + back, 1);
    } else {
      add<3>(AxisTable::slope, nodes[n], n - 1, 1);
    }

    const double drift = terms.drift * velocity();
    const double central_drift = terms.central_drift * diffusion / width;
    const int first = drift > 0 ? n : n - 2;
    const bool upwinds =
        terms.may_upwind && std::fabs(drift) > central_drift && first >= 0 && first + 2 < count;
    const double central_share = upwinds ? central_drift / std::fabs(drift) : 1;
    add<3>(AxisTable::drift, central_share * velocity(), n - 1, 1);
    if (upwinds) add<3>(AxisTable::drift, (1 - central_share) * velocity(), first, 1);
  }
};

// A node that is held has no differences, and so keeps its value.
HEPTAD_KERNEL void write_node(const NodeWriter& node, int axis, bool is_held) {
  for (int column = AxisTable::alive; column < AxisTable::columns; ++column) node.at(column) = 0;
  node.at(AxisTable::scale) = node.terms.is_variance ? node.nodes[node.n] : 1;
  if (is_held) return;
  node.at(AxisTable::alive) = 1;
  node.n == 0 || node.n == node.count - 1 ? node.write_end() : node.write_inner(axis);
}

// `place` counts the nodes of all members.
HEPTAD_KERNEL void write_table(Count place, int axis, int count, const AxisTerms* terms, const double* nodes,
                               double* tables) {
  const Count member = place / count;
  const auto n = static_cast<int>(place % count);
  const NodeWriter node{terms[member], nodes + member * count, count, n,
                        tables + member * count * AxisTable::columns};
  node.at(AxisTable::node) = nodes[place];
  const auto [first, last] = node.terms.ends_on_barrier;
  write_node(node, axis, count == 1 || (n == 0 && first) || (n == count - 1 && last));
}

// A peak is held while it is exercised and the value still bends down there.
HEPTAD_KERNEL void write_peak(Count place, const Index* peaks, Box box, bool may_exercise, In value,
                              In payoff, const AxisTerms* terms, double* tables) {
  const Index peak = peaks[place];
  const int count = box.extent(0);
  double* const table = tables + Count{peak.k} * count * AxisTable::columns;
  const double* const nodes = table + AxisTable::node * count;
  const double share = (nodes[peak.i] - nodes[peak.i - 1]) / (nodes[peak.i + 1] - nodes[peak.i - 1]);
  bool is_held = may_exercise;
  for (int j = 0; j < box.extent(1) && is_held; ++j) {
    const Index c = peak.with(1, j);
    const double chord = (1 - share) * value[c - unit(0)] + share * value[c + unit(0)];
    is_held = value[c] <= payoff[c] + 1e-12 * std::fabs(payoff[c]) && payoff[c] > chord;
  }
  write_node({terms[peak.k], nodes, count, peak.i, table}, 0, is_held);
}

std::vector<Index> peak_nodes(Members members) {
  std::vector<Index> peaks;
  for (int m = 0; m < std::ssize(members); ++m) {
    const std::vector<double>& nodes = members[m]->nodes[0];
    for (const double peak : members[m]->problem->peaks) {
      const auto n = static_cast<int>(std::ranges::lower_bound(nodes, peak * (1 - 1e-10)) - nodes.begin());
      if (n > 0 && n + 1 < std::ssize(nodes) && nodes[n] < peak * (1 + 1e-10)) peaks.push_back({n, 0, m});
    }
  }
  return peaks;
}

HEPTAD_KERNEL void write_local_diffusion(Count place, int count, const double* variances, double* tables) {
  const auto n = static_cast<int>(place % count);
  double* const table = tables + place / count * count * AxisTable::columns;
  if (n == 0 || n == count - 1 || table[AxisTable::alive * count + n] == 0) return;
  const double* const nodes = table + AxisTable::node * count;
  const Lagrange<3> central(nodes, n - 1, nodes[n]);
  for (int m = 0; m < 3; ++m)
    table[(AxisTable::diffusion - 1 + m) * count + n] =
        variances[place] * nodes[n] * nodes[n] / 2 * central.weights[2][m];
}

// Joins a list of every member, which are all of one length.
template <class List>
auto joined(Context& context, Members members, List list_of) {
  const std::size_t length = list_of(*members[0]).size();
  using Item = std::ranges::range_value_t<decltype(list_of(*members[0]))>;
  // NOLINTNEXTLINE(*-c-arrays): a vector would be zeroed first, on one thread
  const auto all = std::make_unique_for_overwrite<Item[]>(length * members.size());
#pragma omp parallel for if (members.size() > 64)
  for (std::size_t m = 0; m < members.size(); ++m) std::ranges::copy(list_of(*members[m]), &all[m * length]);
  Buffer<Item> buffer(context, static_cast<Count>(length * members.size()));
  buffer.upload({all.get(), length * members.size()});
  return buffer;
}

// Upwinded differences are unstable while the drift goes the other way.
bool drifts_one_way(const Problem& problem, int asset, double drift) {
  const int parts = varies_in_time(problem.market) ? 256 : 0;
  for (int n = 0; n < parts; ++n) {
    const double t = problem.contract.maturity * (n + 0.5) / parts;
    if (mean_rates(problem.market, {t, t}).drift[asset] * drift < 0) return false;
  }
  return true;
}

}  // namespace

Shape Shape::of(const Task& task) {
  Shape shape{task.problem->market.axes(), {}, {}, task.problem->diagonal() != 0};
  for (int a = 0; a < 3; ++a) {
    shape.counts[a] = static_cast<int>(task.nodes[a].size());
    shape.upwinded[a] = task.central_limit[a] > 0;
  }
  return shape;
}

Differences::Differences(Context& context, Members members)
    : shape_(Shape::of(*members[0])),
      members_(members),
      tables_(context, std::ssize(members) * AxisTable::columns *
                           std::reduce(shape_.counts.begin(), shape_.counts.end())),
      times_(joined(context, members, [](const Task& task) -> auto& { return task.time_grid.times; })),
      rates_(joined(context, members, [](const Task& task) -> auto& { return task.time_grid.rates; })) {
  if (const std::vector<Index> peaks = peak_nodes(members); !peaks.empty()) peaks_ = Buffer(context, peaks);
  double* table = tables_.data();
  for (int a = 0; a < 3; ++a) {
    std::vector<AxisTerms> terms;
    for (const Task* task : members) terms.push_back(terms_of(*task, a));
    terms_[a] = Buffer(context, terms);
    const Buffer nodes = joined(context, members, [a](const Task& task) -> auto& { return task.nodes[a]; });
    for_each<write_table>(context, nodes.size(), a, shape_.counts[a], terms_[a].data(), nodes.data(), table);
    table += nodes.size() * AxisTable::columns;
  }
}

Operator Differences::at_step(std::size_t step) const {
  const TimeGrid& time_grid = members_[0]->time_grid;
  Operator view{{},
                times_.data() + step,
                rates_.data() + std::min(step, time_grid.rates.size() - 1),
                static_cast<int>(time_grid.times.size()),
                static_cast<int>(time_grid.rates.size()),
                shape_.axes < 3 ? 1 : 0};
  const double* data = tables_.data();
  for (int a = 0; a < 3; data += std::ssize(members_) * AxisTable::columns * shape_.counts[a++])
    view.tables[a] = {data, shape_.counts[a]};
  return view;
}

void Differences::hold_peaks(Context& context, bool may_exercise, In value, In payoff) {
  for_each<write_peak>(context, peaks_.size(), peaks_.data(), box(), may_exercise, value, payoff,
                       terms_[0].data(), tables_.data());
}

// The step's variance is the mean at the spot, which sees even a short event. The middle of the step gives
// the smile around it.
void Differences::localise(Context& context, std::size_t step) {
  const int count = shape_.counts[0];
  std::vector<double> variances(members_.size() * count);
#pragma omp parallel for if (variances.size() > 2048)
  for (std::size_t place = 0; place < variances.size(); ++place) {
    const Task& task = *members_[place / count];
    const Asset& asset = task.problem->market.assets[0];
    const double t = std::midpoint(task.time_grid.times[step], task.time_grid.times[step + 1]);
    const auto volatility = [&](double price) {
      return std::fmax(asset.volatility({price}, t), 0) + task.time_grid.shift.volatility[0];
    };
    variances[place] = std::pow(volatility(task.nodes[0][place % count]) / volatility(asset.spot), 2);
  }
  local_variances_ = Buffer(context, variances);
  for_each<write_local_diffusion>(context, local_variances_.size(), count, local_variances_.data(),
                                  tables_.data());
}

std::array<double, 3> central_limits(const Problem& problem, const Nodes& nodes, double coarsening) {
  const double limit = central_peclet / coarsening;
  if (problem.market.heston) return {0, limit, 0};
  std::array<double, 3> limits{};
  for (int a = 0; a < problem.market.asset_count(); ++a) {
    const double spot = problem.market.assets[a].spot;
    const int first = Lagrange<2>::around(nodes[a].data(), static_cast<int>(nodes[a].size()), spot).first;
    const double width = (nodes[a][first + 1] - nodes[a][first]) / spot;
    const Spread spread = spread_of(problem, a);
    const bool dominates = std::abs(spread.drift) * width > limit * spread.diffusion * spread.diffusion / 2;
    if (dominates && drifts_one_way(problem, a, spread.drift)) limits[a] = limit;
  }
  return limits;
}

}  // namespace heptad::option

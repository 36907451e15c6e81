#include "discretization/models/option/readout.hpp"

#include "discretization/mesh/lagrange.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::option {
namespace {

template <int points>
std::vector<Lagrange<points>> stencils_of(const Task& task) {
  const Market& market = task.problem->market;
  std::vector<Lagrange<points>> stencils;
  stencils.reserve(market.axes());
  for (int a = 0; a < market.axes(); ++a)
    stencils.push_back(
        Lagrange<points>::around(task.nodes[a].data(), box_of(task.nodes).extent(a), market.today()[a]));
  return stencils;
}

template <int points>
Index first_node_of(const std::vector<Lagrange<points>>& stencils) {
  Index first;
  for (int a = 0; a < std::ssize(stencils); ++a) first = first.with(a, stencils[a].first);
  return first;
}

Box cube(int axes, int side) {
  Box box = heptad::box_of(1);
  for (int a = 0; a < axes; ++a) box = box.with(a, 0, side);
  return box;
}

HEPTAD_KERNEL Index node_of(Count n, Box patch, const Index* corners) {
  return corners[n / patch.size()] + patch.cell(static_cast<unsigned>(n % patch.size()));
}

HEPTAD_KERNEL void copy_patch(Count n, Box patch, const Index* corners, In value, double* patches) {
  patches[n] = value[node_of(n, patch, corners)];
}

HEPTAD_KERNEL bool is_exercised(Index c, In value, In payoff) {
  return payoff[c] != 0 && value[c] - payoff[c] <= 1e-14 * std::fabs(payoff[c]);
}

HEPTAD_KERNEL void mark_exercise(Count n, Box patch, const Index* corners, In value, In payoff,
                                 double* exercised) {
  exercised[n] = truth(is_exercised(node_of(n, patch, corners), value, payoff));
}

HEPTAD_KERNEL void count_cells_to_boundary(Count member, int assets, Box box, Index middle,
                                           const Index* corners, In value, In payoff, double* counts) {
  const Index spot = corners[member] + middle;
  const bool exercised = is_exercised(spot, value, payoff);
  int nearest = Boundary::far;
  for (int a = 0; a < assets; ++a) {
    for (int n = std::max(-nearest, -spot[a]); n < nearest && spot[a] + n < box.extent(a); ++n) {
      if (is_exercised(spot + n * unit(a), value, payoff) != exercised)
        nearest = std::min(nearest, n < 0 ? -n : n);
    }
  }
  counts[member] = nearest;
}

// One member's values at the nodes around its spots.
class Patch {
 public:
  // The values of each time, and then the exercise marks, are `stride` apart.
  Patch(const Task& task, const double* values, Count stride)
      : task_(task),
        market_(task.problem->market),
        stencils_(stencils_of<Readout::points>(task)),
        layout_(Layout::plain(cube(market_.axes(), Readout::points))),
        values_(values),
        stride_(stride) {}

  Solution solution() const {
    Solution solution{.greeks = greeks_by(stencils_)};
    if (!task_.time_grid.actions.back().american) return solution;
    const double* const exercised = values_ + Readout::times * stride_;
    if (std::count(exercised, exercised + cube(market_.axes(), Readout::points).size(), 1.0) > 0)
      blend(solution);
    return solution;
  }

 private:
  double at(int layer, Index node) const {
    return layout_.view(values_ + layer * stride_)[node - first_node_of(stencils_)];
  }

  template <int points>
  Greeks greeks_by(const std::vector<Lagrange<points>>& stencils) const {
    const Box box = cube(market_.axes(), points);
    const Index offset = first_node_of(stencils) - first_node_of(stencils_);
    const auto derivative = [&](Index orders, int steps_before = 0) {
      const In values = layout_.view(values_ + steps_before * stride_);
      double sum = 0;
      for (int n = 0; n < box.size(); ++n) {
        const Index c = box.cell(n);
        double term = values[offset + c];
        for (int a = 0; a < std::ssize(stencils); ++a) term *= stencils[a].weights[orders[a]][c[a]];
        sum += term;
      }
      return sum;
    };

    Greeks greeks;
    greeks[Greeks::price] = derivative({});
    for (int a = 0; a < market_.asset_count(); ++a) {
      greeks[Greeks::delta + a] = derivative(unit(a));
      greeks[Greeks::gamma + a] = derivative(2 * unit(a));
      for (int b = 0; b < a; ++b) greeks[Greeks::cross_gamma + pair_of(b, a)] = derivative(unit(a) + unit(b));
    }
    if (market_.heston) greeks[Greeks::vega] = 2 * std::sqrt(market_.heston->v0) * derivative(unit(1));

    const auto last = task_.time_grid.times.rbegin();
    const std::array<double, Readout::times> t{last[0], last[1], last[2]};
    const Lagrange<Readout::times> in_time(t.data(), 0, 0);
    for (int n = 0; n < Readout::times; ++n)
      greeks[Greeks::theta] += in_time.weights[1][n] * derivative({}, n);
    return greeks;
  }

  // Three-point differences keep the signs of the Greeks of a value that is monotone and convex.
  Greeks greeks_at(Index node) const {
    std::vector<Lagrange<3>> stencils;
    stencils.reserve(market_.axes());
    for (int a = 0; a < market_.axes(); ++a) {
      const std::vector<double>& nodes = task_.nodes[a];
      stencils.emplace_back(nodes.data(), std::clamp(node[a] - 1, 0, static_cast<int>(nodes.size()) - 3),
                            nodes[node[a]]);
    }
    return greeks_by(stencils);
  }

  // Interpolates linearly between the corners of the spots' cell. Gammas use only the unexercised corners.
  void blend(Solution& solution) const {
    const std::vector<Lagrange<2>> lines = stencils_of<2>(task_);
    const Box corners = cube(market_.axes(), 2);
    Greeks of_all;
    Greeks of_held;
    double held = 0;
    for (int n = 0; n < corners.size(); ++n) {
      const Index node = first_node_of(lines) + corners.cell(n);
      double weight = 1;
      for (int a = 0; a < market_.axes(); ++a) weight *= lines[a].weights[0][corners.cell(n)[a]];
      const Greeks greeks = greeks_at(node);
      of_all.add(weight, greeks);
      if (at(Readout::times, node) != 0) continue;
      of_held.add(weight, greeks);
      held += weight;
    }
    solution.boundary.is_exercised = held == 0;
    for (int place = Greeks::delta; place < Greeks::rho; ++place) {
      const bool is_gamma = place >= Greeks::gamma && place < Greeks::theta;
      solution.greeks[place] = is_gamma && held > 0 ? of_held[place] / held : of_all[place];
    }
  }

  const Task& task_;
  const Market& market_;
  std::vector<Lagrange<Readout::points>> stencils_;
  Layout layout_;
  const double* values_;
  Count stride_;
};

}  // namespace

Readout::Readout(Context& context, Members members)
    : members_(members), patch_(cube(members[0]->problem->market.axes(), points)) {
  std::vector<Index> corners(members.size());
#pragma omp parallel for if (members.size() > 16)
  for (int m = 0; m < std::ssize(members); ++m)
    corners[m] = first_node_of(stencils_of<points>(*members[m])) + m * unit(2);
  corners_ = Buffer(context, corners);
  patches_ = Buffer<double>(context, ((times + 1) * patch_.size() + 1) * members.size());
}

void Readout::take(Context& context, int steps_before, const Field<>& value) {
  const Count size = std::ssize(members_) * patch_.size();
  for_each<copy_patch>(context, size, patch_, corners_.data(), value.in(),
                       patches_.data() + steps_before * size);
}

void Readout::find_boundary(Context& context, const State& state) {
  const Market& market = members_[0]->problem->market;
  const Count size = std::ssize(members_) * patch_.size();
  Index middle;
  for (int a = 0; a < market.axes(); ++a) middle = middle.with(a, points / 2 - 1);
  for_each<mark_exercise>(context, size, patch_, corners_.data(), state.value.in(), state.payoff.in(),
                          patches_.data() + times * size);
  for_each<count_cells_to_boundary>(context, std::ssize(members_), market.asset_count(), state.value.box(),
                                    middle, corners_.data(), state.value.in(), state.payoff.in(),
                                    patches_.data() + (times + 1) * size);
  has_boundary_ = true;
}

std::vector<Solution> Readout::solutions() const {
  const std::vector<double> patches = patches_.to_host();
  const Count size = std::ssize(members_) * patch_.size();
  std::vector<Solution> solutions(members_.size());
#pragma omp parallel for if (members_.size() > 16)
  for (std::size_t m = 0; m < members_.size(); ++m) {
    solutions[m] = Patch(*members_[m], &patches[m * patch_.size()], size).solution();
    if (has_boundary_) solutions[m].boundary.cells = static_cast<int>(patches[(times + 1) * size + m]);
  }
  return solutions;
}

}  // namespace heptad::option

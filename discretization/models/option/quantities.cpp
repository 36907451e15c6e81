// An option's fields and results, read from the surfaces of its finest solve.
#include <cmath>

#include "discretization/mesh/lagrange.hpp"
#include "discretization/model/host_quantities.hpp"
#include "discretization/models/option/deterministic.hpp"
#include "discretization/models/option/model.hpp"
#include "solvers/runtime/field.hpp"

namespace heptad::option {
namespace {

// A value, and its first two derivatives along the first axis.
using Jet = std::array<double, 3>;

// Reads a surface at the centres of a grid's cells, by cubics.
class SurfaceInterpolator {
 public:
  SurfaceInterpolator(const Surface& surface, const Grid& grid)
      : surface_(surface), grid_(grid), box_(box_of(surface.nodes)) {
    for (int a = 0; a < 3; ++a) {
      if (box_.extent(a) == 1) continue;
      patch_ = patch_.with(a, 0, 4);
      for (int n = 0; n < grid.axes[a].cells(); ++n)
        cubics_[a].push_back(
            Lagrange<4>::around(surface.nodes[a].data(), box_.extent(a), grid.axes[a].centre(n)));
    }
  }

  Jet operator()(Index cell) const {
    if (surface_.barrier && surface_.barrier->is_hit_today(grid_.axes[0].centre(cell.i)))
      return {surface_.barrier->rebate};
    Jet jet{};
    for (int n = 0; n < patch_.size(); ++n) {
      const Index offset = patch_.cell(n);
      Index node = offset;
      double weight = 1;
      for (int a = 0; a < 3 && !cubics_[a].empty(); ++a) {
        node = node + cubics_[a][cell[a]].first * unit(a);
        if (a > 0) weight *= cubics_[a][cell[a]].weights[0][offset[a]];
      }
      for (int order = 0; order < 3; ++order)
        jet[order] += weight * cubics_[0][cell.i].weights[order][offset.i] * values()[node];
    }
    return jet;
  }

  // Tests the nearest node, since a cubic across the exercise boundary would miss the payoff slightly.
  bool is_exercised(Index cell, const Formula& payoff) const {
    Index node;
    Point prices{};
    for (int a = 0; a < 3 && !cubics_[a].empty(); ++a) {
      const std::array<double, 4>& weights = cubics_[a][cell[a]].weights[0];
      node = node.with(a, cubics_[a][cell[a]].first +
                              static_cast<int>(std::ranges::max_element(weights) - weights.begin()));
      prices[a] = surface_.nodes[a][node[a]];
    }
    return values()[node] <= payoff(prices) * (1 + 1e-12);
  }

 private:
  In values() const { return Layout::plain(box_).view(surface_.values.data()); }

  const Surface& surface_;
  const Grid& grid_;
  Box box_;
  Box patch_ = heptad::box_of(1);
  std::array<std::vector<Lagrange<4>>, 3> cubics_;
};

Point centre_of(const Grid& grid, Index cell) {
  return {grid.axes[0].centre(cell.i), grid.axes[1].centre(cell.j), grid.axes[2].centre(cell.k)};
}

Jet deterministic_jet(const DeterministicPath& path, Point prices, double step) {
  const double value = path.value(prices);
  prices[0] += step;
  const double above = path.value(prices);
  prices[0] -= 2 * step;
  const double below = path.value(prices);
  return {value, (above - below) / (2 * step), (above - 2 * value + below) / (step * step)};
}

class OptionQuantities final : public HostQuantities {
 public:
  OptionQuantities(Context& context, const OptionModel& model, const Grid& grid)
      : HostQuantities(context, grid), model_(model), grid_(grid) {}

  std::vector<std::string> field_names() const override {
    return {option::field_names.begin(), option::field_names.end()};
  }

  Monitor own_result(const ResultRequest& request) override {
    const auto place =
        static_cast<int>(std::ranges::find(Greeks::names, request.name) - Greeks::names.begin());
    return {.value = [this, place](std::span<const double> /*record*/, std::size_t /*n*/) {
      return model_.greeks()[place];
    }};
  }

 private:
  std::vector<double> cell_values(int field) const override {
    return std::move(model_.fields()[field].values);
  }

  double value_at(int field, const Point& point) override {
    Grid cell;
    for (int a = 0; a < 3; ++a) {
      const double half = grid_.axes[a].width(grid_.axes[a].cell_at(point[a])) / 2;
      cell.axes[a].faces = {point[a] - half, point[a] + half};
    }
    return model_.fields_on(cell)[field].values.front();
  }

  const OptionModel& model_;
  const Grid& grid_;
};

}  // namespace

std::unique_ptr<Quantities> OptionModel::quantities() {
  return std::make_unique<OptionQuantities>(context_, *this, problem_.grid);
}

std::vector<NamedField> OptionModel::fields_on(const Grid& grid) const {
  const Contract& contract = problem_.contract;
  std::vector<SurfaceInterpolator> interpolators;
  interpolators.reserve(quote_.surfaces.size());
  for (const Surface& surface : quote_.surfaces) interpolators.emplace_back(surface, grid);
  std::optional<DeterministicPath> path;
  if (is_deterministic(problem_))
    path.emplace(problem_, contract.exercise == Exercise::american || contract.barrier ? 64 : 1);
  const bool is_dead = interpolators.empty() && !path;

  std::vector<NamedField> fields;
  fields.reserve(field_names.size());
  for (const char* name : field_names) fields.push_back({name, std::vector<double>(grid.cells())});
#pragma omp parallel for if (grid.cells() > 1)
  for (Count n = 0; n < grid.cells(); ++n) {
    const Index cell = grid.box().cell(static_cast<unsigned>(n));
    const Point prices = centre_of(grid, cell);
    Jet jet{is_dead ? quote_.greeks[Greeks::price] : 0};
    if (path) jet = deterministic_jet(*path, prices, grid.axes[0].width(cell.i) / 2);
    for (std::size_t r = 0; r < interpolators.size(); ++r) {
      const Jet term = interpolators[r](cell);
      for (int order = 0; order < 3; ++order) jet[order] += quote_.surfaces[r].weight * term[order];
    }
    const double payoff = contract.payoff(prices);
    const bool may_exercise =
        contract.may_exercise_at(0) && !is_dead &&
        !(contract.barrier && !contract.barrier->knocks_in && contract.barrier->is_hit_today(prices[0]));
    if (may_exercise) jet[0] = std::max(jet[0], payoff);
    const bool exercises = may_exercise && payoff > 0 &&
                           (path ? jet[0] <= payoff : interpolators[0].is_exercised(cell, contract.payoff));
    const std::array<double, field_names.size()> values{jet[0], jet[1], jet[2], payoff, truth(exercises)};
    for (std::size_t f = 0; f < values.size(); ++f) fields[f].values[n] = values[f];
  }
  return fields;
}

}  // namespace heptad::option

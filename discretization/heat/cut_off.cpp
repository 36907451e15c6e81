#include "discretization/heat/cut_off.hpp"

#include <fmt/format.h>

#include "discretization/connected.hpp"
#include "discretization/heat/flows.hpp"

namespace heptad {
namespace {

struct Cells {
  std::vector<double> holding;  // the conductance to whatever fixes the level
  std::vector<double> input;
};

Cells cells_of(Context& context, Body& body) {
  Field<> holding(context, body.geometry.box());
  Field<> input(context, body.geometry.box());
  const std::size_t bytes = input.layout().size() * sizeof(double);
  if (body.sources.heat()) context.copy(input.data(), body.sources.heat().data(), bytes);
  for (int axis = 0; axis < 3; ++axis) {
    add_wall_conductance(context, {body, body.walls_now}, axis, holding.out());
    add_wall_heat(context, body, body.walls_now, axis, 1, {}, input.out());
  }
  add_reaction_loss(context, body, holding.out());
  return {holding.to_host(), input.to_host()};
}

}  // namespace

std::optional<std::string> check_parts(Context& context, const HeatProblem& problem, Body& body) {
  const Cells cells = cells_of(context, body);
  std::vector<bool> solid;
  for (const Label label : body.medium.labels())
    solid.push_back(label < hollow_labels);  // NOLINT(*-vector-operation)
  const auto solid_count = std::ranges::count(solid, true);
  std::optional<std::string> warning;
  for_each_connected_part(problem.grid, solid, [&](const std::vector<unsigned>& part) {
    if (std::ssize(part) == solid_count ||
        std::ranges::any_of(part, [&](unsigned n) { return cells.holding[n] > 0; }))
      return;
    Supply supply;
    for (const unsigned n : part)
      supply = {supply.net + cells.input[n], supply.gross + std::fabs(cells.input[n])};
    const Index first = problem.grid.box().cell(part.front());
    const bool is_balanced = std::fabs(supply.net) <= balanced_to_rounding * supply.gross;
    if (is_balanced && warning) return;
    const std::string fault = fmt::format(
        "hollows cut off the part at {}, and nothing fixes the level of '{}' there",
        locate(context, body.geometry, {{first, first + Index{1, 1, 1}}}).value_or(""), problem.field);
    if (!is_balanced) {
      problem.regions_origin.refuse(fmt::format(
          "there is no steady state: {}, where the inputs leave an imbalance of {:g}", fault, supply.net));
    }
    warning = problem.regions_origin.describe(fault + ", so it is arbitrary");
  });
  return warning;
}

}  // namespace heptad

#include "discretization/conduction/separable_means.hpp"

#include "discretization/formula/separation.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::conduction {
namespace {

// Larger tables would add much to a run's memory.
constexpr Count most_tabulated = 1 << 20;

// Three factors below this magnitude cannot overflow, and leave nothing of note to one that underflows.
constexpr double largest_factor = 1e100;

HEPTAD_KERNEL void integrate_factor(Count n, const FactorTables& tables, const Metric& x,
                                    const Program* factors, const HeldProgram& held, double t,
                                    double* values) {
  Count place = n / tables.row_length;
  int axis = 0;
  for (; place >= tables.places(axis); ++axis) place -= tables.places(axis);
  const double* const face = x.faces[axis] + tables.cells.lo[axis] + place / 2;
  Bounds box = bounds_at({});
  box[axis] = {face[0], face[place % 2]};

  const int times = std::max(held.count, 1);
  const Count column = n % tables.row_length;
  const QuadratureNode node = held.count == 0 ? QuadratureNode{t, 1} : held.nodes[column % times];
  const Quadrature rule{.axes = held.quadrature.axes, .is_radial = held.quadrature.is_radial && axis == 0};
  values[n] =
      (axis == 0 ? node.weight : 1) * mean_over(factors[3 * (column / times) + axis], box, node.time, rule);
}

}  // namespace

SeparableMeans::SeparableMeans(Context& context, const Grid& grid, const Formula& formula) {
  if (count_axes(formula.axes()) < 2) return;
  for (const Product& term : separate(formula)) factors_.insert(factors_.end(), term.begin(), term.end());
  if (std::ranges::any_of(factors_, [](const Formula& f) { return f.stack_depth() > max_stack_depth; }))
    factors_.clear();
  if (factors_.empty()) return;
  std::vector<Program> programs;
  programs.reserve(factors_.size());
  for (const Formula& factor : factors_) programs.push_back(store_.add(context, factor));
  programs_ = Buffer<Program>(context, programs);
  // A step usually holds a load at three times, and its first stage at one more.
  const FactorTables usual{nullptr, grid.box(), terms() * (formula.varies_in_time() ? 4 : 1)};
  values_ = Buffer<double>(context, std::min(usual.size(), most_tabulated));
}

FactorTables SeparableMeans::tabulate(Context& context, const Geometry& geometry, const Load& load,
                                      const HeldProgram& held, const Box& support, double t) {
  const auto is_bounded = [&](const Formula& factor) {
    return std::ranges::all_of(load.places(), [&](const Bounds& place) {
      return enclose(factor, place, load.times_held()).magnitude() < largest_factor;
    });
  };
  FactorTables tables{nullptr, support, terms() * std::max(held.count, 1)};
  if (factors_.empty() || tables.size() > most_tabulated || !std::ranges::all_of(factors_, is_bounded))
    return {};
  if (values_.size() < tables.size())
    values_ = Buffer<double>(context, std::min(2 * tables.size(), most_tabulated));
  tables.values = values_.data();
  for_each<integrate_factor>(context, Tasks{tables.size()}, tables, geometry.in(), programs_.data(), held, t,
                             values_.data());
  return tables;
}

}  // namespace heptad::conduction

#include "discretization/formula/field_terms.hpp"

#include "discretization/formula/enclosure.hpp"
#include "discretization/formula/separation.hpp"

namespace heptad {
namespace {

std::optional<Cubic> product_of(const Cubic& p, const Cubic& q) {
  Cubic product{};
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      if (i + j < 4) product.a[i + j] += p.a[i] * q.a[j];
      if (i + j >= 4 && p.a[i] != 0 && q.a[j] != 0) return std::nullopt;
    }
  }
  return product;
}

std::optional<Cubic> combined(Operation operation, Cubic p, const Cubic& q) {
  if (operation == Operation::add || operation == Operation::subtract) {
    for (int n = 0; n < 4; ++n) p.a[n] += operation == Operation::add ? q.a[n] : -q.a[n];
    return p;
  }
  if (operation == Operation::multiply) return product_of(p, q);
  if (q.a != std::array<double, 4>{q.a[0]}) return std::nullopt;
  if (operation == Operation::divide) return product_of(p, Cubic{{1 / q.a[0]}});
  const std::optional<Cubic> square = product_of(p, p);
  if (operation != Operation::power || !square) return std::nullopt;
  if (q.a[0] == 2) return square;
  return q.a[0] == 3 ? product_of(*square, p) : std::nullopt;
}

FieldTerm factors_of(const Formula& term) {
  const Formula one(1, term.location());
  if (!term.uses_fields()) return {term, one};
  const Operation operation = term.code().back().operation;
  const std::vector<Formula> operands = term.operands();
  if (operation == Operation::select && operands[2].is(0)) {
    // `if` is kept around the factor, which may have no value where the condition fails.
    const auto [weight, factor] = factors_of(operands[1]);
    if (operands[0].uses_fields()) return {weight, Formula::of(operation, {operands[0], factor, 0})};
    return {Formula::of(operation, {operands[0], weight, 0}), factor};
  }
  if (operation == Operation::negate) {
    const auto [weight, factor] = factors_of(operands[0]);
    return {weight, Formula::of(operation, {factor})};
  }
  if (operation != Operation::multiply && operation != Operation::divide) return {one, term};
  const FieldTerm a = factors_of(operands[0]);
  const FieldTerm b = factors_of(operands[1]);
  if (operation == Operation::multiply) return {times(a.weight, b.weight), times(a.factor, b.factor)};
  return {Formula::of(operation, {a.weight, b.weight}), Formula::of(operation, {a.factor, b.factor})};
}

void add_terms(const Formula& formula, double sign, SplitFormula& split) {
  const Operation operation = formula.code().back().operation;
  if (!formula.uses_fields()) {
    const Formula term = times({sign, formula.location()}, formula);
    split.free = split.free.is(0) ? term : Formula::of(Operation::add, {split.free, term});
  } else if (operation == Operation::add || operation == Operation::subtract) {
    const std::vector<Formula> operands = formula.operands();
    add_terms(operands[0], sign, split);
    add_terms(operands[1], operation == Operation::add ? sign : -sign, split);
  } else {
    // The mean of a product of two spots is not the product of their means.
    auto [weight, factor] = factors_of(formula);
    if (weight.axes() != 0 && may_be_narrow(factor)) {
      factor = formula;
      weight = {1, formula.location()};
    }
    split.terms.push_back({weight, times({sign, formula.location()}, factor)});
  }
}

// Bisects a formula of t. Interval arithmetic may suspect switches without end, so the visits are limited.
class BreakSearch {
 public:
  BreakSearch(Formula formula, std::set<double>& breaks) : formula_(std::move(formula)), breaks_(breaks) {}

  void visit(Interval span) {
    const Enclosure found = enclose(formula_, bounds_at({}), span);
    const double middle = span.middle();
    const auto is_undefined = [&](double t) { return !std::isfinite(formula_({}, t)); };
    if (found.is_smooth() || --visits_left_ < 0 ||
        (is_undefined(span.from) && is_undefined(middle) && is_undefined(span.to)))
      return;
    const double size = std::max({std::fabs(span.from), std::fabs(span.to), 1e-3});
    const bool is_last = span.length() < (found.switches > 0 ? 1e-13 : 1e-6) * size;
    if (found.is_rough || is_last) breaks_.insert(middle);
    if (is_last) return;
    visit({span.from, middle});
    visit({middle, span.to});
  }

 private:
  Formula formula_;
  std::set<double>& breaks_;
  int visits_left_ = 1000000;
};

}  // namespace

SplitFormula split_by_fields(const Formula& formula) {
  if (!formula.uses_fields()) return {formula, {}};
  SplitFormula split{{0, formula.location()}, {}};
  add_terms(formula, 1, split);

  // Terms with constant weights are merged, since each term costs a pass over the grid.
  std::vector<FieldTerm> terms;
  std::optional<Formula> uniform;
  for (const auto& [weight, factor] : split.terms) {
    if (!weight.is_constant()) {
      terms.push_back({weight, factor});
      continue;
    }
    const Formula whole = times(weight, factor);
    uniform = uniform ? Formula::of(Operation::add, {*uniform, whole}) : whole;
  }
  if (uniform) terms.push_back({{1, formula.location()}, *uniform});
  for (const FieldTerm& term : terms) {
    if (std::max(term.weight.stack_depth(), term.factor.stack_depth()) > max_stack_depth)
      formula.location().refuse("the formula is nested too deeply; write it more simply");
  }
  return {split.free, terms};
}

bool may_be_narrow(const Formula& formula) {
  if (formula.axes() == 0) return false;
  const std::vector<Formula> operands = formula.operands();
  const Operation operation = formula.code().back().operation;
  const bool keeps_degree_low = operands.empty() || operation == Operation::negate ||
                                operation == Operation::add || operation == Operation::subtract ||
                                operation == Operation::multiply ||
                                (operation == Operation::divide && operands[1].axes() == 0) ||
                                (operation == Operation::power && operands[1].is(2)) ||
                                (operation == Operation::select && operands[0].axes() == 0);
  return !keeps_degree_low || std::ranges::any_of(operands, may_be_narrow);
}

Quadrature quadrature_of_factor(const Formula& factor, const Grid& grid) {
  const Formula on_grid = factor.on_given_axes(grid);
  return {.axes = may_be_narrow(on_grid) ? on_grid.axes() : 0, .is_radial = grid.is_cylindrical};
}

void require_resolved_factor(const Formula& factor, double doubt, double size) {
  if (!(doubt > 0.05 * size)) return;
  factor.location().refuse(
      "the formula varies sharply within cells that a curved surface cuts, where it can be integrated only "
      "as a source or a flux of the form spot(x, y, z, t)*f(temperature), or as a film that does not depend "
      "on the temperature; write it so, give its region by ranges, or refine the grid there");
}

std::optional<Cubic> as_cubic(const Formula& formula) {
  if (formula.is_constant()) return Cubic{{formula()}};
  const Operation operation = formula.code().back().operation;
  if (operation == Operation::variable) return Cubic{{0, 1}};
  if (operation != Operation::negate && operand_count(operation) != 2) return std::nullopt;
  const std::vector<Formula> operands = formula.operands();
  const std::optional<Cubic> first = as_cubic(operands[0]);
  if (!first) return std::nullopt;
  if (operation == Operation::negate) return product_of(*first, Cubic{{-1}});
  const std::optional<Cubic> second = as_cubic(operands[1]);
  return second ? combined(operation, *first, *second) : std::nullopt;
}

void add_breaks(const Formula& formula, std::set<double>& breaks) {
  constexpr double farthest = 1 << 17;
  for (const Formula& term : formula.with_field_as_time().time_terms()) {
    BreakSearch search(term, breaks);
    breaks.insert(0);
    search.visit({0, farthest});
    search.visit({-farthest, 0});
  }
}

}  // namespace heptad

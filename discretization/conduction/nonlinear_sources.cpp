#include "discretization/conduction/nonlinear_sources.hpp"

#include <algorithm>

#include "discretization/formula/derivative.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

struct TermView {
  FieldFactor factor;
  In weight;  // without data, the weight is the volume
  int count;
  std::array<In, max_variables> fields;
  std::array<Out, max_variables> slopes;
  bool extends_at_zero;
  Bounds bounds{};      // of the region
  CellSet cut_cells{};  // of the region; without labels, those of the solid

  HEPTAD_KERNEL std::array<double, max_variables> values_at(Index c) const {
    std::array<double, max_variables> values{};
    for (int n = 0; n < count; ++n) values[n] = extends_at_zero ? std::max(fields[n][c], 0.0) : fields[n][c];
    return values;
  }

  // The part of a cell that lies within the region's bounds.
  HEPTAD_KERNEL Bounds part_of(const Bounds& cell) const {
    Bounds part = cell;
    for (int a = 0; a < 3; ++a) {
      const Interval both{std::max(cell[a].from, bounds[a].from), std::min(cell[a].to, bounds[a].to)};
      if (both.length() > 0) part[a] = both;
    }
    return part;
  }

  HEPTAD_KERNEL bool is_cut_by_a_curve(Index c, const MaterialsView& materials) const {
    if (materials.volume(c) < 0.999 * materials.x.volume(c)) return true;
    const Bounds cell = materials.x.bounds(c);
    const Bounds part = part_of(cell);
    bool is_whole = true;
    for (int a = 0; a < 3; ++a) is_whole = is_whole && part[a].length() > 0.999 * cell[a].length();
    return is_whole && cut_cells.labels.data != nullptr && cut_cells.holds(c);
  }
};

// Without this scale, the far tail of a spot would be integrated to its own relative accuracy.
HEPTAD_KERNEL Reduction<0, 1> scale_of_cell(Index c, const MaterialsView& materials, const TermView& term,
                                            double t) {
  if ((term.weight.data != nullptr ? term.weight[c] : materials.volume(c)) == 0) return {0};
  return {term.factor.least_if_rough(term.part_of(materials.x.bounds(c)), t, term.values_at(c).data())};
}

// Returns the gain. A factor that is integrated adds the gain's size, and how much of that is in doubt.
template <bool is_integrated>
HEPTAD_KERNEL Reduction<3> add_gain_of_cell(Index c, const MaterialsView& materials, const TermView& term,
                                            double t, Out gain) {
  const double weight = term.weight.data != nullptr ? term.weight[c] : materials.volume(c);
  if (weight == 0) return {};
  const std::array values = term.values_at(c);
  const Bounds box = is_integrated ? term.part_of(materials.x.bounds(c)) : Bounds{};
  double value = 0;
  double size = 0;  // it does not vanish where a reaction is in equilibrium
  for (int n = 0; n < std::max(term.count, 1); ++n) {
    const Dual found = is_integrated
                           ? term.factor.mean(box, t, values.data(), n)
                           : differentiate(term.factor.program, materials.x.centre(c), t, values.data(), n);
    if (n == 0) value = found.value;
    if (n == term.count) break;
    value += found.slope * (term.fields[n][c] - values[n]);
    size += 1e-3 * std::fabs(found.slope * values[n]);
    term.slopes[n][c] += weight * found.slope;
  }
  gain[c] += weight * value;
  if (!is_integrated) return {weight * value};
  const double doubt =
      term.is_cut_by_a_curve(c, materials) ? term.factor.doubt(box, t, values.data(), value) : 0;
  return {weight * value, std::fabs(weight) * (std::fabs(value) + size), std::fabs(weight) * doubt};
}

// The other heated regions stay, with no heat, since they take cells from this one.
Problem heated_by(const Problem& problem, std::size_t number, const Formula& weight) {
  Problem alone = problem;
  for (std::size_t n = 0; n < alone.regions.size(); ++n) {
    Region& region = alone.regions[n];
    std::optional<Formula>& heating = region.power ? region.power : region.source;
    if (heating) heating = n == number ? weight : Formula(0);
    if (n != number) region.profile.reset();
  }
  return alone;
}

}  // namespace

NonlinearSources::NonlinearSources(Context& context, const Materials& materials, const Problem& problem)
    : materials_(materials) {
  for (std::size_t n = 0; n < problem.regions.size(); ++n) {
    for (const auto& [weight, factor] : problem.regions[n].terms)
      add_term(context, label_of(n), factor,
               std::make_unique<Sources>(context, materials.body(), heated_by(problem, n, weight)));
  }
  if (problem.reaction) add_term(context, no_label, *problem.reaction, nullptr);
}

void NonlinearSources::add_term(Context& context, Label region, const Formula& factor,
                                std::unique_ptr<Sources> weight) {
  const Geometry& geometry = materials_.body().geometry();
  const Problem& problem = materials_.problem();
  const Formula frozen = factor.with_fields_at(problem.is_species ? 1 : problem.first_guess);
  terms_.push_back({region,
                    factor,
                    {store_.add(context, factor), quadrature_of_factor(factor, problem.grid)},
                    {frozen, {place_in(problem.grid)}},
                    std::move(weight)});
  if (!gain_) gain_ = Field<>(context, geometry.box());
  for (const int field : factor.fields()) {
    if (std::ranges::count(slopes_, field, &Slope::field) == 0)
      slopes_.push_back({field, {context, geometry.box()}});
  }
}

void NonlinearSources::add_loads(Forcing& forcing) {
  for (Term& term : terms_) {
    forcing.add(term.timing);
    if (term.weight) term.weight->add_loads(forcing);
  }
}

void NonlinearSources::hold(Context& context, const Period& period) {
  time_ = period.time();
  for (const Term& term : terms_) {
    if (term.weight && term.weight->varies_in_time()) term.weight->evaluate(context, period);
  }
}

double NonlinearSources::add_gain(Context& context, const Term& term, std::span<const In> fields,
                                  bool extends_at_zero) {
  const std::vector<int>& used = term.formula.fields();
  TermView view{
      term.factor,    term.weight ? term.weight->heat().in() : In{}, static_cast<int>(used.size()), {}, {},
      extends_at_zero};
  for (int n = 0; n < view.count; ++n) {
    view.fields[n] = fields[used[n]];
    view.slopes[n] = std::ranges::find(slopes_, used[n], &Slope::field)->values.out();
  }
  if (!term.factor.is_integrated())
    return reduce<add_gain_of_cell<false>>(context, gain_.box(), materials_.in(), view, time_,
                                           gain_.out())[0];
  if (term.weight) {
    const Region& region = materials_.problem().regions[term.region - 1];
    if (!region.is_outside) view.bounds = region.bounds;
    view.cut_cells = {{}, term.weight->cells().labels(), term.weight->cells().of_the_rest()};
  }
  view.factor.quadrature.least_scale =
      reduce<scale_of_cell>(context, gain_.box(), materials_.in(), view, time_)[0];
  const auto [gain, size, doubt] =
      reduce<add_gain_of_cell<true>>(context, gain_.box(), materials_.in(), view, time_, gain_.out()).value;
  require_resolved_factor(term.formula, doubt, size);
  return gain;
}

Box NonlinearSources::support() const {
  Box all{};
  for (const Term& term : terms_) all = hull_of(all, term.weight ? term.weight->support() : gain_.box());
  return all;
}

std::vector<const Sources*> NonlinearSources::weights() const {
  std::vector<const Sources*> all;
  for (const Term& term : terms_) {
    if (term.weight) all.push_back(term.weight.get());
  }
  return all;
}

void NonlinearSources::linearise(Context& context, std::span<const In> fields, bool extends_at_zero) {
  if (!gain_) return;
  gain_.clear();
  for (Slope& slope : slopes_) slope.values.clear();
  for (const Term& term : terms_) add_gain(context, term, fields, extends_at_zero);
}

std::vector<NonlinearSources::OwnTerm> NonlinearSources::own_terms() const {
  std::vector<OwnTerm> own;
  for (const Term& term : terms_) {
    if (term.formula.fields() == std::vector{materials_.problem().number})
      own.push_back({term.factor.program, term.weight ? term.weight->heat().in() : In{}});
  }
  return own;
}

void NonlinearSources::add_powers(Context& context, double t, In temperature, std::vector<double>& powers) {
  hold(context, Period::at(t));
  for (const Term& term : terms_) {
    if (term.region != no_label) powers[term.region] += add_gain(context, term, {&temperature, 1}, false);
  }
}

}  // namespace heptad::conduction

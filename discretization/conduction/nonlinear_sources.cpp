#include "discretization/conduction/nonlinear_sources.hpp"

#include <algorithm>

#include "discretization/formula/derivative.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

struct TermView {
  Program factor;
  In weight;  // without data, the weight is the volume
  int count;
  std::array<In, max_variables> fields;
  std::array<Out, max_variables> slopes;
  bool extends_at_zero;
};

HEPTAD_KERNEL Sum add_gain_of_cell(Index c, const MaterialsView& materials, const TermView& term, double t,
                                   Out gain) {
  const double weight = term.weight.data != nullptr ? term.weight[c] : materials.volume(c);
  if (weight == 0) return {};
  std::array<double, max_variables> values{};
  for (int n = 0; n < term.count; ++n)
    values[n] = term.extends_at_zero ? std::max(term.fields[n][c], 0.0) : term.fields[n][c];
  double value = term.count == 0 ? term.factor(materials.x.centre(c), t) : 0;
  for (int n = 0; n < term.count; ++n) {
    const Dual found = differentiate(term.factor, materials.x.centre(c), t, values.data(), n);
    value += (n == 0 ? found.value : 0) + found.slope * (term.fields[n][c] - values[n]);
    term.slopes[n][c] += weight * found.slope;
  }
  gain[c] += weight * value;
  return {weight * value};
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
                    factor.fields(),
                    store_.add(context, factor),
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
  TermView view{term.factor,
                term.weight ? term.weight->heat().in() : In{},
                static_cast<int>(term.fields.size()),
                {},
                {},
                extends_at_zero};
  for (int n = 0; n < view.count; ++n) {
    view.fields[n] = fields[term.fields[n]];
    view.slopes[n] = std::ranges::find(slopes_, term.fields[n], &Slope::field)->values.out();
  }
  return reduce<add_gain_of_cell>(context, gain_.box(), materials_.in(), view, time_, gain_.out())[0];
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
    if (term.fields == std::vector{materials_.problem().number})
      own.push_back({term.factor, term.weight ? term.weight->heat().in() : In{}});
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

#include "discretization/conduction/reactions.hpp"

#include <algorithm>

#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

struct RatesView {
  View<const Label> suppliers;
  View<const Label> takers;
  const Reactions::Rates* by_label;
};

// Both kernels return the sum of the loss rates, and the maxima of the saturation and of its negative.
HEPTAD_KERNEL Reduction<1, 2> evaluate_rates(Index c, MaterialsView materials, RatesView rates, double t,
                                             Out gain, Out exchange, Out decay) {
  if (!materials.is_solid(c)) return {};
  const Point centre = materials.x.centre(c);
  const double volume = materials.volume(c);
  const Reactions::Rates& supplier = rates.by_label[rates.suppliers[c]];
  const double supply = supplier[Reactions::supply_rate](centre, t);
  const double saturation = supplier[Reactions::saturation_level](centre, t);
  gain[c] = supply * saturation * volume;
  exchange[c] = (supply + rates.by_label[rates.takers[c]][Reactions::uptake_rate](centre, t)) * volume;
  decay[c] = rates.by_label[no_label][Reactions::decay_rate](centre, t) * volume;
  return {exchange[c] + decay[c], saturation, -saturation};
}

// Adds the supply or the uptake of a cut cell's shares.
HEPTAD_KERNEL Reduction<1, 2> add_shares(Count n, const SharedCell* cells, const Share* shares,
                                         const Reactions::Rates* by_label, Reactions::Rate rate, double t,
                                         Out gain, Out exchange) {
  const auto [c, own] = cells[n];
  Reduction<1, 2> total{};
  for (int m = own.first; m < own.end(); ++m) {
    const Reactions::Rates& rates = by_label[shares[m].region];
    const double loss = rates[rate](shares[m].centroid, t) * shares[m].volume;
    const double saturation =
        rate == Reactions::supply_rate ? rates[Reactions::saturation_level](shares[m].centroid, t) : 0;
    gain[c] += loss * saturation;
    exchange[c] += loss;
    total.add({loss, saturation, -saturation});
  }
  return total;
}

HEPTAD_KERNEL LabelledPeak labelled_rate(const HeldProgram& rate, const Point& at, double t, Label region) {
  const double value = rate(at, t);
  return value > 0 ? LabelledPeak{value, static_cast<double>(region)} : LabelledPeak::empty();
}

HEPTAD_KERNEL LabelledPeak rate_in_cell(Index c, Metric x, View<const Label> labels,
                                        const Reactions::Rates* by_label, Reactions::Rate rate, double t) {
  return labelled_rate(by_label[labels[c]][rate], x.centre(c), t, labels[c]);
}

HEPTAD_KERNEL LabelledPeak rate_in_shares(Count n, Box box, const SharedCell* cells, const Share* shares,
                                          const Reactions::Rates* by_label, Reactions::Rate rate, double t) {
  const auto [c, own] = cells[n];
  auto peak = LabelledPeak::empty();
  for (int m = own.first; m < own.end() && box.contains(c); ++m)
    peak.add(labelled_rate(by_label[shares[m].region][rate], shares[m].centroid, t, shares[m].region));
  return peak;
}

}  // namespace

Reactions::Reactions(Context& context, const Materials& materials, const Problem& problem)
    : geometry_(materials.body().geometry()), materials_(materials) {
  if (!problem.reacts()) return;
  const Box box = geometry_.box();
  const auto& regions = problem.regions;
  suppliers_ = RegionCells(context, materials.body(), values_of(regions, &Region::supply));
  takers_ = RegionCells(context, materials.body(), values_of(regions, &Region::uptake));

  const auto add_term = [&](const Region& region, const Formula& formula, Label label, Rate rate) {
    const LoadRole role = rate == saturation_level ? LoadRole::ambient : LoadRole::coefficient;
    const Bounds place = place_in(problem.grid, region.is_outside ? Bounds{} : region.bounds);
    terms_.push_back({{formula, {place}, role}, store_.add(context, formula), label, rate});
  };
  for (std::size_t n = 0; n < regions.size(); ++n) {
    const Region& region = regions[n];
    if (region.supply) {
      add_term(region, *region.supply, label_of(n), supply_rate);
      add_term(region, region.saturation, label_of(n), saturation_level);
    }
    if (region.uptake) add_term(region, *region.uptake, label_of(n), uptake_rate);
  }
  add_term({}, problem.decay, no_label, decay_rate);
  rates_ = Buffer<Rates>(context, takers_.of_the_rest() + 1);
  for (Field<>* field : {&gain_, &exchange_, &decay_}) *field = Field<>(context, box);
  evaluate(context, Period::at(0));
}

bool Reactions::varies_in_time() const {
  return std::ranges::any_of(terms_, [](const Term& term) { return term.load.formula().varies_in_time(); });
}

void Reactions::add_loads(Forcing& forcing) {
  for (Term& term : terms_) forcing.add(term.load);
}

void Reactions::evaluate(Context& context, const Period& period) {
  std::vector<Rates> held(rates_.size());
  for (auto& [load, program, label, rate] : terms_) {
    held[label][rate] = load.hold(context, program, period);
    if (period.whole.to > 0 && !load.formula().varies_in_time()) continue;
    const Allowed range = rate == saturation_level ? Allowed::finite : Allowed::not_negative;
    if (rate != decay_rate) {
      (rate == uptake_rate ? takers_ : suppliers_)
          .require(context, label, load.formula(), program, range, load.time_to_check());
      continue;
    }
    for (const Label solid : {label_of(0), static_cast<Label>(label_of(0) | cut_bit)})
      require(context, geometry_, {geometry_.box(), materials_.in().labels, solid}, load.formula(), program,
              range, load.time_to_check());
  }
  rates_.upload(held);
  time_ = period.time();
  const RatesView rates{suppliers_.labels(), takers_.labels(), rates_.data()};
  auto total = reduce<evaluate_rates>(context, geometry_.box(), materials_.in(), rates, period.time(),
                                      gain_.out(), exchange_.out(), decay_.out());
  for (const auto& [cells, rate] : {std::pair(&suppliers_, supply_rate), std::pair(&takers_, uptake_rate)}) {
    if (!cells->has_cut_cells()) continue;
    total.add(reduce<add_shares>(context, std::ssize(cells->cut_cells()), cells->cut_cells_in(),
                                 cells->shares_in(), rates_.data(), rate, period.time(), gain_.out(),
                                 exchange_.out()));
  }
  total_loss_ = total[0];
  targets_ = {std::min(0.0, -total[2]), std::max(0.0, total[1])};
}

LabelledPeak Reactions::peak_exchange(Context& context, const Box& cells) const {
  auto peak = LabelledPeak::empty();
  for (const auto& [regions, rate] :
       {std::pair(&suppliers_, supply_rate), std::pair(&takers_, uptake_rate)}) {
    peak.add(
        reduce<rate_in_cell>(context, cells, geometry_.in(), regions->labels(), rates_.data(), rate, time_));
    if (!regions->has_cut_cells()) continue;
    peak.add(reduce<rate_in_shares>(context, std::ssize(regions->cut_cells()), cells, regions->cut_cells_in(),
                                    regions->shares_in(), rates_.data(), rate, time_));
  }
  return peak;
}

}  // namespace heptad::conduction

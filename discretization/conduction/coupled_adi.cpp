#include "discretization/conduction/coupled_adi.hpp"

#include "discretization/model/cell_measures.hpp"
#include "solvers/lines/stored.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

// One species, and the derivatives of its gain with respect to each. A derivative without data is 0.
struct SpeciesRow {
  int row;
  int size;
  In conductances;
  In row_sum;
  In gain;
  std::array<In, largest_line_block> slopes;
  std::array<In, largest_line_block> values;
};

// Douglas's first right-hand side has the whole gain. LOD solves for the value, so each stage takes its share
// of the gain at 0.
HEPTAD_KERNEL void fill_block_row(Index c, SpeciesRow own, int axis, double share, bool is_lod, In rhs,
                                  Count spacing, Out entries, Out x) {
  const auto entry = [&](int band, int column) -> double& {
    return (&entries[c])[((band * own.size + own.row) * own.size + column) * spacing];
  };
  double gain_at_zero = or_zero(own.gain, c);
  for (int column = 0; column < own.size; ++column) {
    const double slope = or_zero(own.slopes[column], c);
    entry(1, column) = -share * slope;
    gain_at_zero -= slope * or_zero(own.values[column], c);
  }
  const double lower = or_zero(own.conductances, c);
  const double upper = or_zero(own.conductances, c + unit(axis));
  entry(0, own.row) = -lower;
  entry(1, own.row) += (own.row_sum.data != nullptr ? own.row_sum[c] : 1) + lower + upper;
  entry(2, own.row) = -upper;
  (&x[c])[own.row * spacing] = or_zero(rhs, c) + (is_lod ? share * gain_at_zero : 0);
}

HEPTAD_KERNEL void add_product(Index c, double sign, In slope, In values, Out sum) {
  sum[c] += sign * slope[c] * values[c];
}

// The error of a gain changes the species over the step, unless its own reaction damps that.
HEPTAD_KERNEL Reduction<0, 1> error_of_prediction(Index c, In predicted, In gain, In own_slope, In capacity,
                                                  double shift, double share) {
  const double slope = or_zero(own_slope, c);
  const double mass = shift * capacity[c];
  if (mass == 0) return {0};
  return {share * slope > 0.7 * mass ? std::numeric_limits<double>::infinity()
                                     : std::fabs(gain[c] - predicted[c]) / (mass + std::fmax(-slope, 0.0))};
}

// The derivative of one species' gain with respect to a species.
In slope_of(const State& gaining, const State& varied) {
  const auto& slopes = gaining.nonlinear_sources.slopes();
  const auto found =
      std::ranges::find(slopes, varied.materials.problem().number, &NonlinearSources::Slope::field);
  return found != slopes.end() ? found->values.in() : In{};
}

HEPTAD_KERNEL void copy_value(Index c, In from, Out to) { to[c] = from[c]; }

HEPTAD_KERNEL Reduction<0, 1> own_growth(Index c, In slope, In capacity) {
  return {capacity[c] > 0 ? slope[c] / capacity[c] : 0};
}

}  // namespace

// A single species is joined by a row of the identity.
CoupledAdi::CoupledAdi(Context& context, std::vector<Species> species)
    : context_(context),
      species_(std::move(species)),
      layout_(Layout::plain(species_.front().state.geometry.box())) {
  const Problem& problem = species_.front().state.materials.problem();
  if (context.comm().is_parallel())
    problem.solver_location.refuse(
        "a split scheme takes species that react on one rank only; leave `time.scheme` out, or start without "
        "mpirun");
  const int size = std::max(static_cast<int>(species_.size()), 2);
  for (LineSet set : species_.front().stepper.sets()) {
    set.bands = Bands::blocks;
    set.block = size;
    sets_.push_back(set);
    solvers_.emplace_back(context, std::vector{turned(set)}, problem.lines);
  }
  for (const Species& own : species_) {
    const std::size_t number = own.state.materials.problem().number;
    values_.resize(std::max(values_.size(), number + 1));
    values_[number] = own.state.temperature.in();
  }
  entries_ = Buffer<double>(context, 3 * layout_.size() * size * size);
  x_ = Buffer<double>(context, layout_.size() * size);
  errors_ = Buffer<double>(context, size);
  for (std::size_t n = 0; n < species_.size() && !problem.tolerance; ++n)
    predicted_.emplace_back(context, layout_.box());
}

void CoupledAdi::linearise() {
  for (const Species& own : species_) own.state.nonlinear_sources.linearise(context_, values_, false);
  const double shift = std::exchange(last_shift_, 0);
  for (std::size_t n = 0; n < predicted_.size() && shift > 0; ++n) {
    const State& state = species_[n].state;
    if (!state.nonlinear_sources.gain()) continue;
    reduce_then<error_of_prediction>(
        context_, layout_.box(), Collect<Reduction<0, 1>>{errors_.data() + n, false}, predicted_[n].in(),
        state.nonlinear_sources.gain().in(), slope_of(state, state), species_[n].stepper.capacity(), shift,
        1 / static_cast<double>(sets_.size()));
  }
}

// Called before the step with the sign -1, and after it with 1.
void CoupledAdi::predict_gains(double sign) {
  for (std::size_t n = 0; n < predicted_.size(); ++n) {
    const NonlinearSources& sources = species_[n].state.nonlinear_sources;
    if (sign < 0 && sources.gain())
      for_each<copy_value>(context_, layout_.box(), sources.gain().in(), predicted_[n].out());
    for (const auto& [field, slope] : sources.slopes())
      for_each<add_product>(context_, layout_.box(), sign, slope.in(), values_[field], predicted_[n].out());
  }
}

double CoupledAdi::linearisation_error(std::size_t species) {
  if (last_shift_ > 0) linearise();
  return errors_.to_host()[species];
}

void CoupledAdi::begin() {
  linearise();
  predict_gains(-1);
  for (const Species& own : species_) own.stepper.start(context_, *own.step);
  for (std::size_t stage = 0; stage < sets_.size(); ++stage) {
    for (const Species& own : species_) own.stepper.begin_stage(context_, *own.step, sets_[stage].axis);
    solve_along(stage);
    for (const Species& own : species_) own.stepper.end_stage(context_, *own.step, sets_[stage].axis);
  }
  for (const Species& own : species_) own.stepper.update(context_, *own.step);
  predict_gains(1);
  last_shift_ = species_.front().step->shift;
}

void CoupledAdi::solve_along(std::size_t stage) {
  const LineSet& set = sets_[stage];
  const bool is_lod = species_.front().state.materials.problem().scheme == Scheme::lod;
  for (int row = 0; row < set.block; ++row) {
    SpeciesRow own{row, set.block, {}, {}, {}, {}, {}};
    In rhs;
    if (row < std::ssize(species_)) {
      const auto& [state, stepper, step] = species_[row];
      own = {row,
             set.block,
             stepper.conductances(set.axis),
             stepper.row_sum(set.axis),
             state.nonlinear_sources.gain().in(),
             {},
             {}};
      rhs = stepper.x().in();
      for (std::size_t column = 0; column < species_.size(); ++column) {
        own.slopes[column] = slope_of(state, species_[column].state);
        own.values[column] = species_[column].state.temperature.in();
      }
    }
    for_each<fill_block_row>(context_, set.box, own, set.axis, 1 / static_cast<double>(sets_.size()), is_lod,
                             rhs, layout_.size(), layout_.view(entries_.data()), layout_.view(x_.data()));
  }
  const auto in = [&](const Buffer<double>& values) { return turned(layout_.view(values.data()), set.axis); };
  solve_block_tridiagonal(context_, solvers_[stage], turned(set),
                          {in(entries_), in(x_), turned(layout_.view(x_.data()), set.axis), layout_.size()});
  for (std::size_t n = 0; n < species_.size(); ++n)
    for_each<copy_value>(context_, set.box, layout_.view<const double>(x_.data() + n * layout_.size()),
                         species_[n].stepper.x().out());
}

double CoupledAdi::growth_rate() {
  double rate = 0;
  for (const Species& own : species_) {
    if (const In slope = slope_of(own.state, own.state); slope.data != nullptr)
      rate = std::max(rate, reduce<own_growth>(context_, layout_.box(), slope, own.stepper.capacity())[0]);
  }
  return rate;
}

}  // namespace heptad::conduction

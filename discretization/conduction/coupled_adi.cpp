#include "discretization/conduction/coupled_adi.hpp"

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

HEPTAD_KERNEL void take_solution(Index c, In from, Out to) { to[c] = from[c]; }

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
}

void CoupledAdi::begin() {
  for (const Species& own : species_) own.state.nonlinear_sources.linearise(context_, values_, false);
  for (const Species& own : species_) own.stepper.start(context_, *own.step);
  for (std::size_t stage = 0; stage < sets_.size(); ++stage) {
    for (const Species& own : species_) own.stepper.begin_stage(context_, *own.step, sets_[stage].axis);
    solve_along(stage);
    for (const Species& own : species_) own.stepper.end_stage(context_, *own.step, sets_[stage].axis);
  }
  for (const Species& own : species_) own.stepper.update(context_, *own.step);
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
        const auto& slopes = state.nonlinear_sources.slopes();
        const auto found = std::ranges::find(slopes, species_[column].state.materials.problem().number,
                                             &NonlinearSources::Slope::field);
        if (found != slopes.end()) own.slopes[column] = found->values.in();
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
    for_each<take_solution>(context_, set.box, layout_.view<const double>(x_.data() + n * layout_.size()),
                            species_[n].stepper.x().out());
}

double CoupledAdi::growth_rate() {
  double rate = 0;
  for (const Species& own : species_) {
    for (const auto& [field, values] : own.state.nonlinear_sources.slopes()) {
      if (field == own.state.materials.problem().number)
        rate = std::max(rate,
                        reduce<own_growth>(context_, layout_.box(), values.in(), own.stepper.capacity())[0]);
    }
  }
  return rate;
}

}  // namespace heptad::conduction

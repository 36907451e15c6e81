// What a species gains and loses in each cell, in proportion to its own concentration c:
//   gain - (exchange + decay) c,  with  gain = S saturation V,  exchange = (S + U) V.
#pragma once

#include <vector>

#include "discretization/conduction/sources.hpp"

namespace heptad::conduction {

// The views are empty if nothing reacts.
struct ReactionView {
  In gain;
  In exchange;
  In decay;

  HEPTAD_KERNEL bool exists() const { return gain.data != nullptr; }
  HEPTAD_KERNEL double loss(Index c) const { return exchange[c] + decay[c]; }
  HEPTAD_KERNEL double net(Index c, double concentration) const { return gain[c] - loss(c) * concentration; }
};

class Reactions {
 public:
  Reactions(Context& context, const Materials& materials, const Problem& problem);

  bool varies_in_time() const;
  void add_loads(Forcing& forcing);
  void evaluate(Context& context, const Period& period);

  ReactionView in() const { return {gain_.in(), exchange_.in(), decay_.in()}; }  // as last evaluated
  double total_loss() const { return total_loss_; }

  // The largest rate of supply or uptake.
  LabelledPeak peak_exchange(Context& context, const Box& cells) const;

  const RegionCells& suppliers() const { return suppliers_; }
  const RegionCells& takers() const { return takers_; }

  // The range of concentrations toward which the reactions pull; `from` exceeds `to` if nothing reacts.
  Interval targets() const { return targets_; }

  // The decay is stored under no_label.
  enum Rate : std::uint8_t { supply_rate, saturation_level, uptake_rate, decay_rate };
  using Rates = std::array<HeldProgram, 4>;

 private:
  struct Term {
    Load load;
    Program program;
    Label label;
    Rate rate;
  };

  const Geometry& geometry_;
  const Materials& materials_;
  ProgramStore store_;
  std::vector<Term> terms_;
  RegionCells suppliers_;
  RegionCells takers_;
  Buffer<Rates> rates_;  // by label
  Field<> gain_;
  Field<> exchange_;
  Field<> decay_;
  double total_loss_ = 0;
  double time_ = 0;  // of the period last evaluated
  Interval targets_ = no_range;
};

}  // namespace heptad::conduction

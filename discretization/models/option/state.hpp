// The values of a batch on their way from maturity to today.
#pragma once

#include "discretization/models/option/operator.hpp"

namespace heptad::option {

struct State {
  // Sets the values at maturity.
  State(Context& context, Members members, const Differences& differences);

  // Exercises at a single date, wherever that is better than holding.
  void exercise(Context& context, const Operator& equation);

  // Applies a barrier that is watched at this time.
  void knock_out(Context& context, const Operator& equation);

  // Moves the values from just after the step's dividend to just before it.
  void pay_dividend(Context& context, const Operator& equation, int asset, std::size_t step);

  Field<> value;
  Field<> spare;   // scratch space
  Field<> payoff;  // one node thick along the variance
  Buffer<double> rebates;

  // The rate at which American exercise added value in the last step, and a guess of it for the next.
  Field<> multiplier;
  Field<> guess;
  bool has_multiplier = false;

 private:
  void forget_multiplier();

  Members members_;
  int assets_;
  bool averaged_;
};

}  // namespace heptad::option

// An option whose assets follow a known path, since there is no time left, or no volatility and no jumps. Its
// price is the best discounted payoff along that path.
#pragma once

#include <vector>

#include "discretization/models/option/greeks.hpp"
#include "discretization/models/option/rates.hpp"

namespace heptad::option {

bool is_deterministic(const Problem& problem);

class DeterministicPath {
 public:
  DeterministicPath(const Problem& problem, int samples, const Shift& shift = {});

  double value(const Point& spots) const;

 private:
  // The change since the previous moment. A dividend is a separate moment, just after its cum-dividend one.
  struct Moment {
    double discount;  // to today
    Point growth;
    Point dividend;
    bool may_exercise;
    bool is_barrier_date = false;
  };

  const Contract& contract_;
  std::vector<Moment> moments_;
};

Greeks deterministic_greeks(const Problem& problem);

// The Greeks of the payoff itself, for an option that is exercised today.
Greeks payoff_greeks(const Problem& problem);

}  // namespace heptad::option

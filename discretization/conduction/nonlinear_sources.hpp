// What each cell of one field gains per unit time as a function of the fields themselves: sources that depend
// on the temperature, and the reactions between species. Each term is a weight, which is integrated over the
// cell and the step like any source, times a factor of the cell's fields.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "discretization/conduction/sources.hpp"

namespace heptad::conduction {

// The most fields that may act on each other.
inline constexpr int most_coupled_fields = max_variables;

class NonlinearSources {
 public:
  NonlinearSources(Context& context, const Materials& materials, const Problem& problem);

  void add_loads(Forcing& forcing);
  void hold(Context& context, const Period& period);

  // Evaluates the gain and its derivatives at the fields, which are listed by their number in the case. With
  // `extends_at_zero`, the terms go on linearly below 0, where kinetics have poles and false roots.
  void linearise(Context& context, std::span<const In> fields, bool extends_at_zero);

  // The cells outside of which the gain is negligible.
  Box support() const;

  // The weights of the terms that belong to regions.
  std::vector<const Sources*> weights() const;

  // The field is empty if there is no term.
  const Field<>& gain() const { return gain_; }

  struct Slope {
    int field;
    Field<> values;
  };
  const std::vector<Slope>& slopes() const { return slopes_; }

  // A term that depends on its own field alone. Without data, its weight is the volume.
  struct OwnTerm {
    Program factor;
    In weight;
  };
  std::vector<OwnTerm> own_terms() const;

  // Adds the heat per unit time of each region at time t, by its label. It serves only the heat model.
  void add_powers(Context& context, double t, In temperature, std::vector<double>& powers);

 private:
  struct Term {
    Label region;
    Formula formula;  // of the factor
    FieldFactor factor;
    Load timing;                      // the factor at fixed fields, whose switches the steps must follow
    std::unique_ptr<Sources> weight;  // null for a reaction, which acts on the whole volume
  };

  void add_term(Context& context, Label region, const Formula& factor, std::unique_ptr<Sources> weight);
  double add_gain(Context& context, const Term& term, std::span<const In> fields, bool extends_at_zero);

  const Materials& materials_;
  ProgramStore store_;
  std::vector<Term> terms_;
  double time_ = 0;
  Field<> gain_;
  std::vector<Slope> slopes_;
};

}  // namespace heptad::conduction

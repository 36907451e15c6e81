// How a formula depends on the fields that a model solves for.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "discretization/formula/quadrature.hpp"

namespace heptad {

// The product of a weight that depends on no field, and a factor that does.
struct FieldTerm {
  Formula weight;
  Formula factor;
};

// A formula as `free` plus its terms. `free` and the weights can then be integrated over cells and steps like
// any load, as a narrow spot or a short pulse needs.
struct SplitFormula {
  Formula free;
  std::vector<FieldTerm> terms;
};

SplitFormula split_by_fields(const Formula& formula);

// Whether the formula may hold a spot or a patch. It does not if it is a polynomial of low degree in the
// coordinates.
bool may_be_narrow(const Formula& formula);

// The rule for a factor that depends on fields. It has axes only if the factor may be narrow.
Quadrature quadrature_of_factor(const Formula& factor, const Grid& grid);

// Refuses a factor of which too much is in doubt, because it varies sharply where a curved surface cuts the
// cells.
void require_resolved_factor(const Formula& factor, double doubt, double size);

// A polynomial of at most third degree, which a kernel evaluates much faster than a program.
struct Cubic {
  std::array<double, 4> a;

  HEPTAD_KERNEL double mean(double from, double to) const {
    const double u = 0.5 * (from + to);
    return a[0] + u * (a[1] + u * (a[2] + u * a[3])) +
           (a[2] + 3 * a[3] * u) * (to - from) * (to - from) * (1.0 / 12);
  }
};

// Returns nothing unless the formula is such a polynomial of its one field, with constant coefficients.
std::optional<Cubic> as_cubic(const Formula& formula);

// Adds values of a formula's one field that divide it into pieces which a Gauss rule integrates almost
// exactly: its jumps, its kinks, and enough points across each peak. The search ends at +-1e5.
void add_breaks(const Formula& formula, std::set<double>& breaks);

}  // namespace heptad

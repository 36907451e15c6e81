// Separation of variables. A Gaussian spot, Goldak's source, Beer's law and a rectangular beam are all
// products of one function for each axis, even while they move, so their integrals over cells are products
// too.
#pragma once

#include "discretization/formula/formula.hpp"

namespace heptad {

// A function of x and t, times one of y and t, times one of z and t.
using Product = std::array<Formula, 3>;

// Returns the formula as a sum of a few products, or none if its terms do not separate. A factor may overflow
// where the formula does not, as in exp(x - y), or have no value where another factor is 0.
std::vector<Product> separate(const Formula& formula);

// The product of two formulas, without a factor of 1.
Formula times(const Formula& a, const Formula& b);

}  // namespace heptad

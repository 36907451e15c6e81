// ILU0 and IC0 of a general sparse matrix, row by row. The updates of entry (i, k) are the columns that rows
// i and k share, which are found by intersecting the two. In a graph without triangles they share only column
// i, and the factorisation is as cheap as a triangular solve.
#pragma once

#include "solvers/sparse/incomplete_factor.hpp"
#include "solvers/sparse/substitution.hpp"

namespace heptad {

class CsrIlu final : public IncompleteFactor {
 public:
  CsrIlu(Context& context, const Csr& matrix, const FactorOptions& options);

  void analyse(Context& context) override;
  void apply(Context& context, const double* r, double* z) override { substitution_.solve(context, r, z); }

 private:
  void eliminate(Context& context) override;
  void prepare_solves(Context& context) override { substitution_.take_values(context, factors_.data()); }
  void eliminate_pivots(Context& context);

  bool cholesky_;
  bool pivots_only_ = false;
  Substitution substitution_;
  Buffer<double> pivots_;  // or their inverses, by position
};

}  // namespace heptad

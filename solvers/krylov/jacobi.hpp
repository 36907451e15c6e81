// M = the diagonal of a stencil.
#pragma once

#include "solvers/krylov/preconditioner.hpp"
#include "solvers/matrix/stencil.hpp"

namespace heptad {

class Jacobi final : public Preconditioner {
 public:
  Jacobi(Context& context, const Stencil& matrix)
      : matrix_(matrix), inverse_(context, matrix.layout().box()) {}

  void factor(Context& context) override;
  void apply(Context& context, const double* r, double* z) override;

 private:
  const Stencil& matrix_;
  Field<> inverse_;
};

}  // namespace heptad

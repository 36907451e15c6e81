// M = the diagonal of a matrix.
#pragma once

#include "solvers/krylov/preconditioner.hpp"
#include "solvers/matrix/operator.hpp"
#include "solvers/runtime/buffer.hpp"

namespace heptad {

class Jacobi final : public Preconditioner {
 public:
  Jacobi(Context& context, const Operator& matrix) : matrix_(matrix), inverse_(context, matrix.size()) {}

  void factor(Context& context) override;
  void apply(Context& context, const double* r, double* z) override;

 private:
  const Operator& matrix_;
  Buffer<double> inverse_;
};

}  // namespace heptad

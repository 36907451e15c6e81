// The part of a sparse matrix that the line solvers can take: the three central bands of blocks up to 8 x 8,
// or the bands at -k, 0 and k, which are k interleaved lines. The lines are padded with rows of the identity.
#pragma once

#include "solvers/krylov/preconditioner.hpp"
#include "solvers/lines/line_solver.hpp"
#include "solvers/matrix/csr.hpp"

namespace heptad {

class LinePreconditioner final : public Preconditioner {
 public:
  // The block or the stride must be 1.
  LinePreconditioner(Context& context, const Csr& matrix, int block = 1, int stride = 1);

  void factor(Context& context) override;
  void apply(Context& context, const double* r, double* z) override;

 private:
  const Csr& matrix_;
  LineSet set_;
  LineSolver solver_;
  Buffer<double> entries_;
  Buffer<double> x_;  // empty if the lines take the vectors as they are
};

}  // namespace heptad

// M = L U on the pattern of a general sparse matrix, L having a unit diagonal. Where a pivot fails, the
// factors are those of A + shift diag(A), for the first shift of 0.001, 0.002, 0.004, ... that leaves none
// failing.
#pragma once

#include <memory>
#include <optional>

#include "solvers/krylov/preconditioner.hpp"
#include "solvers/krylov/settings.hpp"
#include "solvers/matrix/csr.hpp"

namespace heptad {

struct FactorOptions {
  TriangularMethod triangular = TriangularMethod::automatic;
  bool cholesky = false;         // IC0: the matrix is symmetric, so only L is computed, and U = D L'
  bool positive_pivots = false;  // as CG needs; otherwise only a zero fails
  bool cusparse_split = false;   // give it L and U as two matrices
  bool cusparse_levels = false;  // have it find levels for the factorisation too
};

class IncompleteFactor : public Preconditioner {
 public:
  // A NumericalError names the row if no shift helps.
  void factor(Context& context) final;

  double shift() const { return shift_; }

  // From 0, the first row whose pivot failed without a shift.
  std::optional<int> failed_row() const { return failed_row_; }

 protected:
  // The matrix must outlive it. A NumericalError names a row without a diagonal entry.
  IncompleteFactor(Context& context, const Csr& matrix, bool positive_pivots);

  // Turns `factors_` from A into L and U.
  virtual void eliminate(Context& context) = 0;
  virtual void prepare_solves(Context& context) = 0;

  const Csr& matrix_;
  Buffer<double> factors_;

 private:
  std::optional<int> try_shift(Context& context, double shift);

  bool positive_pivots_;
  double shift_ = 0;
  std::optional<int> failed_row_;
};

// The method that will run on a general matrix. Where one needs the other back end, it counts as `auto`.
TriangularMethod general_method(TriangularMethod method, Backend backend);

std::unique_ptr<IncompleteFactor> make_incomplete_factor(Context& context, const Csr& matrix,
                                                         FactorOptions options);

// csrilu02 and SpSV, on a GPU only.
std::unique_ptr<IncompleteFactor> make_cusparse_factor(Context& context, const Csr& matrix,
                                                       const FactorOptions& options);

}  // namespace heptad

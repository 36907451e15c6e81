// Solves a general square system: by CG if it is symmetric with a positive diagonal, otherwise by BiCGStab. A
// matrix that is a 7-point grid gets the grid's ILU0, which needs no analysis. Each phase times itself.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "solvers/krylov/krylov.hpp"
#include "solvers/matrix/stencil.hpp"
#include "solvers/sparse/sparse_options.hpp"

namespace heptad {

// A general sparse matrix as an Operator. Products may use any format, and residuals always use the CSR.
class SparseOperator final : public Operator {
 public:
  SparseOperator(const Csr& matrix, std::unique_ptr<Product> product)
      : matrix_(matrix), product_(std::move(product)) {}

  Count size() const override { return matrix_.rows(); }
  void apply(Context& context, double* x, double* y) const override { product_->apply(context, x, y); }
  ResidualNorms residual(Context& context, const double* b, double* x, double* r) const override;
  void diagonal(Context& context, double* d) const override;
  void project_on_range(Context& /*context*/, double* /*r*/) const override {}

 private:
  const Csr& matrix_;
  std::unique_ptr<Product> product_;
};

class SparseSolver {
 public:
  // Converts and uploads the matrix. Options that do not suit it are an InputError.
  SparseSolver(Context& context, const HostCsr& matrix, const SparseOptions& options);

  // Takes a matrix that is on the back end already, and has been checked. It stays in CSR, so `set_values`
  // may change it.
  SparseSolver(Context& context, Csr matrix, KrylovMethod method, PreconditionerKind preconditioner);
  void set_values(Context& context, const double* values);

  // Returns the options with every `automatic` resolved.
  const SparseOptions& options() const { return options_; }
  const Csr& matrix() const { return matrix_; }

  // Returns null unless the preconditioner is a general incomplete factorisation.
  const IncompleteFactor* incomplete_factor() const {
    return dynamic_cast<IncompleteFactor*>(preconditioner_.get());
  }

  void analyse(Context& context);
  void factor(Context& context);

  // `precondition` and `solve` take b from `load`, and leave their result for `solution`.
  void load(std::span<const double> b);
  void precondition(Context& context);
  SolveReport solve(Context& context, const StoppingRule& rule);
  std::vector<double> solution() const;

  // Solves for vectors on the back end, if the rows are in their natural order. A breakdown leaves x alone.
  SolveReport solve(Context& context, const double* b, double* x, const StoppingRule& rule,
                    std::optional<Guess> guess);

 private:
  void set_up(Context& context, const HostCsr& matrix);
  void set_up_grid(Context& context, const Box& box);
  void set_up_iteration(Context& context);

  SparseOptions options_;
  std::vector<int> order_;  // the row permutation; empty for the natural order
  Csr matrix_;
  std::unique_ptr<SparseOperator> operator_;
  std::unique_ptr<FaceCoefficients> faces_;
  std::unique_ptr<Stencil> stencil_;
  std::unique_ptr<Preconditioner> preconditioner_;
  std::unique_ptr<KrylovIteration> iteration_;
  std::unique_ptr<Krylov> krylov_;
  Buffer<double> b_;
  Buffer<double> x_;
};

}  // namespace heptad

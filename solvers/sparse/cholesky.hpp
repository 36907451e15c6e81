// The complete factorisation L D L' of a small stencil, in Eigen's minimum-degree order. It runs on one
// thread of the host, and each rank factors the whole grid, so the result depends on neither the back end nor
// the ranks.
#pragma once

#include <memory>
#include <vector>

#include "solvers/krylov/preconditioner.hpp"
#include "solvers/matrix/stencil.hpp"

namespace heptad {

// The cells times those of the smallest cross-section, which bounds the factor's entries and measures its
// work.
double cholesky_size(const Box& whole);

// M differs from the matrix by a few roundings of its diagonal, which keep the pivots positive if the matrix
// is singular. Conjugate gradients then need one iteration, or a few across extreme contrasts.
class Cholesky final : public Preconditioner {
 public:
  explicit Cholesky(const Stencil& matrix);
  ~Cholesky() override;

  // The memory on the host.
  static std::size_t bytes(const Box& whole);

  void factor(Context& context) override;
  void apply(Context& context, const double* r, double* z) override;

 private:
  struct Factor;

  void gather(Context& context, In field, std::vector<double>& whole);

  const Stencil& matrix_;
  std::unique_ptr<Factor> factor_;
  std::vector<double> stored_;  // the host's copy of a field, in its layout
  std::vector<double> values_;  // the cells of the whole grid
};

}  // namespace heptad

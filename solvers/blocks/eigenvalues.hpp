// The eigenvalues of  A x = lambda B x  that lie nearest to a shift, where A and B are block tridiagonal.
// Arnoldi's method runs on (A - shift B)^-1 B, with Stewart's Krylov-Schur restarts. Converged Schur vectors
// are locked. One start finds a multiple eigenvalue only once, so the method starts afresh until nothing
// nearer appears.
#pragma once

#include <complex>
#include <vector>

#include "solvers/blocks/block_reduction.hpp"

namespace heptad {

inline constexpr int most_eigenvalues = 200;

struct EigenRequest {
  BlockLayout layout;
  int count = 1;
  double near = 0;
  double first_nudge = 0;  // moves the shift that is factored, if `near` may be an eigenvalue
  bool keeps_vectors = false;

  double bytes(Count rows, std::size_t of_an_entry) const;
};

// The values are ordered by their real parts.
struct Eigenpairs {
  std::vector<std::complex<double>> values;
  std::vector<std::vector<Complex>>
      vectors;  // Schur vectors, which are eigenvectors if (A - shift B)^-1 B is Hermitian
  int solves = 0;
  double residual =
      0;  // the largest of the Schur vectors' residuals in the iteration, relative to their eigenvalues
};

// The least ratio of a row of A to that of B, or 1 if there is none. Rows of penalties and of thin cells do
// not raise it.
template <class T>
double scale_of_eigenvalues(const HostRows<T>& a, const HostRows<T>& b) {
  double least = std::numeric_limits<double>::infinity();
  for (int row = 0; row < a.rows(); ++row) {
    if (const double ratio = a.sum_of_moduli(row) / b.sum_of_moduli(row); ratio > 0)
      least = std::min(least, ratio);
  }
  return std::isfinite(least) ? least : 1;
}

// A failure to converge, or a pencil that is singular for every shift, is a NumericalError.
template <class T>
Eigenpairs nearest_eigenvalues(Context& context, const HostRows<T>& a, const HostRows<T>& b,
                               const EigenRequest& request);

}  // namespace heptad

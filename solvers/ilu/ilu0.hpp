// The exact ILU0 of a stencil in natural order. Its graph has no triangles, so only the pivots change:
//   d(c) = a(c) - sum over lower neighbours n of G(c, n)^2 / d(n).
// With S = d^-1/2 and W = S G S below the diagonal,  S M S = (I - W)(I - W')  and
//   S A S = (I - W) + (I - W') + K,  where  K = a / d - 2.
// Periodic wraps and couplings between ranks are left out of W, but not out of a: M is block-Jacobi.
#pragma once

#include <array>
#include <cstddef>

#include "solvers/ilu/sweep_space.hpp"
#include "solvers/krylov/preconditioner.hpp"
#include "solvers/matrix/stencil.hpp"

namespace heptad {

class Ilu0 final : public Preconditioner {
 public:
  Ilu0(Context& context, const Stencil& matrix) : Ilu0(context, matrix, matrix.layout()) {}
  Ilu0(Context& context, const Stencil& matrix, const Layout& vectors);

  static std::size_t bytes(const Box& box, Backend backend);

  // The tile layout can pad a long, thin grid to many times its size.
  static bool fits(const Context& context, const Box& box) {
    return 2 * bytes(box, context.backend()) < context.available_bytes();
  }

  // The grid fixes the levels, so the analysis only orders the tiles.
  void analyse(Context& /*context*/) override { space_.order_tiles(); }
  void factor(Context& context) override;
  void apply(Context& context, const double* r, double* z) override;

  // The three stages of `apply` work on one vector y in the tile layout.
  void copy_in(Context& context, const double* r);  // y = S r
  void solve_tiled(Context& context);               // y = (I - W')^-1 (I - W)^-1 y
  void copy_out(Context& context, double* z);       // z = S y

 private:
  friend class EisenstatCg;

  const Stencil& matrix_;
  Layout vectors_;
  SweepSpace space_;
  std::array<Buffer<double>, 3> w_;  // couplings to the lower neighbours along the lines, in u and in v
  Buffer<double> k_;
  Buffer<double> root_;  // d^1/2
  Buffer<double> y_;
};

}  // namespace heptad

// The augmented Lagrangian method for problem.hpp, by alternating directions (ADMM). The slope p, the normal
// n and the curvature k become unknowns of their own, which three multipliers l and penalties r tie to u:
//   weight |k| + (u - f)^2 / 2 + l1 . (grad u - p) + r1 |grad u - p|^2 / 2
//                              + l2 . (N(p) - n)   + r2 |N(p) - n|^2 / 2
//                              + l3 (div n - k)    + r3 (div n - k)^2 / 2.
#pragma once

#include "discretization/mesh/metric.hpp"
#include "discretization/models/denoise/problem.hpp"
#include "solvers/separable/direct_solver.hpp"

namespace heptad::denoise {

struct Penalties {
  double r1 = 0;
  double r2 = 0;
  double r3 = 0;
};

// What the noisy image says before any iteration.
struct ImageStatistics {
  double mean = 0;
  double slope = 0;           // the root mean square of |grad f|
  double objective = 0;       // of u = f
  double flat_objective = 0;  // of u = mean
};

struct Objective {
  double value = 0;
  double split = 0;  // with k in place of the curvature of u, which is the same once the constraints hold
};

class AugmentedLagrangian {
 public:
  // Starts from u = f, and refuses an image that is not finite.
  AugmentedLagrangian(Context& context, const Problem& problem);

  const ImageStatistics& statistics() const { return statistics_; }
  const Field<>& noisy() const { return f_; }
  const Field<>& image() const { return u_; }

  // The width of a cell, along the axis where it is smaller.
  double width() const { return width_; }

  // Returns the penalties that suit the image when a share `progress` of the iterations is done.
  Penalties penalties_at(double progress) const;

  // Call this before the first iteration. New penalties factor the matrix of u again, for which the host
  // waits.
  void set_penalties(const Penalties& r);

  // Queues one iteration. It allocates nothing, and on one rank the host does not wait.
  void iterate();

  Objective objective();
  void return_to_noisy();

 private:
  using VectorField = std::array<Field<>, 2>;

  auto state();
  void solve_for_normal();
  void fill_halos(std::initializer_list<Field<>*> fields);

  Context& context_;
  const Problem& problem_;
  Geometry geometry_;
  Box box_ = geometry_.box();
  double width_;
  ImageStatistics statistics_;
  Penalties r_;
  Field<> f_, u_, k_, l3_;
  VectorField p_, n_, q_, l2_;  // q is l1 - r1 p
  VectorField residual_, direction_;
  Buffer<KrylovScalars> scalars_;
  FaceCoefficients faces_;
  Stencil matrix_;
  DirectSolver direct_{matrix_, {GridMethod::direct}};
};

}  // namespace heptad::denoise

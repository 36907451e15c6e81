// The compact scheme of order 4 for a stencil of one material on uniform axes, with sides that are held,
// insulated or periodic. The part K of the stencil along each axis becomes  M^-1 K,  where
//   M = 1 + (second difference) / 12,
// with ghosts that are mirror images: negated at a held side. Its eigenvalues are 1 to 1.5 times those of K,
// so whatever preconditions the stencil also serves this operator.
#pragma once

#include "solvers/separable/mode_lines.hpp"

namespace heptad {

// Replaces the eigenvalues of K with those of M^-1 K.
void make_compact(const AxisStencil& stencil, std::vector<double>& eigenvalues);

// Returns the weight w for which M = 1 - w K, given the layers of K.
double compact_weight(const std::vector<Layer>& layers);

AxisEnds mirrors_of(const AxisStencil& stencil);

// y = M x. This fills the halo of x.
void multiply_by_mass(Context& context, const Partition& partition, int axis, const AxisEnds& ends,
                      Field<>& x, Out y);

class CompactStencil final : public Operator {
 public:
  CompactStencil(Context& context, const Stencil& matrix)
      : matrix_(matrix), part_(context, matrix.layout()) {}

  // Call it whenever the stencil has changed.
  void factor(Context& context);

  // y = K x along one axis, for an x whose halo is filled.
  void outflow_along(Context& context, int axis, In x, Field<>& y) const;

  // y = M^-1 y along one axis.
  void solve_mass(Context& context, int axis, Field<>& y) const;

  Count size() const override { return matrix_.size(); }
  void apply(Context& context, double* x, double* y) const override;
  ResidualNorms residual(Context& context, const double* b, double* x, double* r) const override;
  void diagonal(Context& context, double* d) const override { matrix_.diagonal(context, d); }
  void project_on_range(Context& context, double* r) const override { matrix_.project_on_range(context, r); }

 private:
  // y += sign * (M^-1 K - K) x, summed over the axes.
  void correct(Context& context, double sign, const double* x, double* y) const;

  const Stencil& matrix_;
  std::array<AxisEnds, 3> ends_{};
  mutable std::array<std::optional<ModeLines>, 3> masses_;  // empty along an axis of one cell
  mutable Field<> part_;
};

}  // namespace heptad

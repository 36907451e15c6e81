// The matrices K and M of a problem, on the host. The cells are numbered plane by plane, and a periodic axis
// from both ends in turn, so that the matrices are block tridiagonal.
//
// The unknown of a cell is  sqrt(|M|) p exp(-i phase x / period).  It is periodic, and makes K Hermitian and
// M the identity unless something absorbs. An absorbing layer multiplies widths by a complex factor.
#pragma once

#include "discretization/acoustics/medium.hpp"
#include "discretization/models/helmholtz/problem.hpp"
#include "solvers/blocks/endless_reduction.hpp"

namespace heptad::helmholtz {

using Vector = std::vector<Number>;

// The planes lie across the axis that makes them smallest.
class Planes {
 public:
  Planes(const Box& cells, const std::array<bool, 3>& periodic);

  int block() const { return plane_ * (is_folded_ ? 2 : 1); }
  int number(Index c) const;
  Index cell(int number) const;

 private:
  Box cells_;
  int axis_ = 0;
  int plane_ = 0;
  bool is_folded_ = false;
};

class System {
 public:
  explicit System(const Problem& problem);

  int rows() const { return static_cast<int>(masses_.size()); }
  int block() const { return planes_.block(); }
  Count active_cells() const { return rows() - std::ranges::count(masses_, 0.0); }

  // K - w^2 M, and M. A cell within an obstacle has a row of the identity, and no mass.
  HostRows<Complex> matrix(Number omega) const { return rows_of(omega, {}); }
  HostRows<Complex> mass() const;
  EndlessMatrix<Complex> repeated(Number omega) const;

  Vector sources();

  // The pressure in the cells of the grid, or at a point.
  Vector pressure(const Vector& unknowns) const;
  Number pressure_at(const Vector& unknowns, const Point& point);

  // The imaginary part of M times the diagonal of an inverse, per volume, in each cell of the grid.
  std::vector<double> spectral_density(const std::vector<Complex>& inverse) const;

  // The stencil errs like a change of w^2 by the share (k h)^2 / 12, where h is the width along which the
  // pressure changes. Returns that share for each unknown, and 0 in the layers. Without a pressure, h is the
  // largest width.
  std::vector<double> dispersion(double omega, const Vector* unknowns) const;

  // Values of the medium in the cells of the grid. The speed is 0 within an obstacle.
  std::vector<double> speeds() const;
  std::vector<double> densities() const;

 private:
  // Widths along one axis of the padded domain, which are complex in the layers.
  struct Stretching {
    Vector widths;
    Vector at_faces;  // the factor itself
    Vector faces;
    std::vector<double> turns;  // phase x / period at the centres
  };

  Stretching stretching_along(int axis);
  Number area(Index c, int axis, int face) const;
  Number volume(Index c) const;
  Number conductance(Index c, int side) const;
  Number seam_conductance(Index c) const;
  Number mass_of(Index c) const;
  double scale_of(Index c) const { return scales_[planes_.number(c)]; }
  double turn_at(const Point& point) const;
  double turn_of(Index c) const { return axes_[0].turns[c.i] + axes_[1].turns[c.j] + axes_[2].turns[c.k]; }
  HostRows<Complex> rows_of(Number omega,
                            const std::vector<int>& seams) const;  // those sides meet another period
  Number add_coupling(Index c, int side, HostRows<Complex>& matrix) const;
  std::vector<std::pair<Index, double>> weights_at(const Point& point);
  void add_volume_source(const Source& source, Vector& rhs);

  template <class Value>
  auto on_grid(const Value& value) const;

  const Problem& problem_;
  Context host_{Backend::cpu};
  acoustics::Medium medium_;
  const acoustics::PaddedDomain& domain_ = medium_.domain();
  std::array<acoustics::AxisCoefficients, 3> coefficients_ = medium_.coefficients();
  Planes planes_;
  std::array<Stretching, 3> axes_;
  Vector masses_;               // M / |M|, by unknown
  std::vector<double> scales_;  // 1 / sqrt(|M|), or 0 within an obstacle
};

}  // namespace heptad::helmholtz

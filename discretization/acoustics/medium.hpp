// The coefficients of the wave equation on the padded domain: the stiffness K = rho c^2 of every cell, and
// the inertia of every face. An absorbing layer continues the cells that it touches. A uniform density
// cancels from the equation, so it is stored as 1.
#pragma once

#include <array>

#include "discretization/acoustics/attenuation.hpp"
#include "discretization/acoustics/differences.hpp"
#include "discretization/acoustics/obstacles.hpp"

namespace heptad::acoustics {

// The properties of cells as the case gives them, or their means in a cut cell.
struct Materials {
  In speeds;
  In densities;  // null if the density is uniform
  In shares;     // null without obstacles

  HEPTAD_KERNEL double density(Index c) const { return densities.data == nullptr ? 1 : densities[c]; }
  HEPTAD_KERNEL double share(Index c) const { return shares.data == nullptr ? 1 : shares[c]; }
  HEPTAD_KERNEL double speed(Index c) const { return share(c) > 0 ? speeds[c] : 0; }
};

class Medium {
 public:
  // Refuses a property that is not positive, and blocks thinner than the stencil's radius.
  Medium(Context& context, const Problem& problem);

  const PaddedDomain& domain() const { return domain_; }
  const Geometry& geometry() const { return geometry_; }
  Materials in() const { return {speed_.in(), density_.in(), obstacles_.shares.in()}; }
  const Spacing& spacing(int axis) const { return spacing_[axis].in(); }
  In apertures(int axis) const { return obstacles_.apertures[axis].in(); }

  // The stiffness is 0 in a cell that takes no part, which so keeps a pressure of 0.
  const Field<>& stiffness() const { return stiffness_; }
  const Field<float>& loss() const { return loss_; }
  const Relaxation& relaxation() const { return relaxation_; }

  // The unit in which densities are stored.
  double unit_density() const { return density_ ? 1 : domain_.problem().density(); }

  std::array<AxisCoefficients, 3> coefficients() const;

  template <class Use>
  void with_differences(Use use) const {
    domain_.has_uniform_couplings() ? use(Differences<false>{coefficients()})
                                    : use(Differences<true>{coefficients()});
  }

  // Whether the couplings along an absorbing side's axis vary within the reach of its layer's stencils.
  bool varies_toward(int side) const { return varies_toward_[side]; }

  double fastest_speed(Context& context, const Box& box) const;

 private:
  void fill_cells(Context& context, Composition& composition);
  void couple_cells(Context& context, const std::vector<MixedCell>& mixed);
  void couple_along(Context& context, int axis, const Field<>& density, const Field<>& excess);
  Field<> excess_along(Context& context, int axis, const std::vector<MixedCell>& mixed) const;
  void set_stiffness(Context& context, const std::vector<MixedCell>& mixed);
  void limit_stiffness(Context& context);
  void continue_outward(Context& context, Field<>& field) const;
  void continue_faces(Context& context, int axis, Field<>& faces, Interval limits) const;
  void mirror_faces(Context& context, int axis, Field<>& faces) const;

  PaddedDomain domain_;
  Geometry geometry_;
  std::array<AxisSpacing, 3> spacing_;
  std::array<Buffer<float>, 3> inv_jacobians_;
  Field<> speed_;
  Field<> density_;
  Obstacles obstacles_;
  Field<float> loss_;
  Relaxation relaxation_;
  Field<> stiffness_;
  std::array<Field<float>, 3> inertias_;
  std::array<Field<float>, 3> extras_;
  std::array<bool, side_count> varies_toward_{};
};

Field<> initial_pressure(Context& context, const Medium& medium);

}  // namespace heptad::acoustics

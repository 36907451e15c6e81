// A flow's fields at cell centres, and their averages over time. Inside a solid they are 0, except the
// temperature. In an obstacle that is the surface's fixed temperature, or NaN without one.
#pragma once

#include <vector>

#include "discretization/model/model.hpp"
#include "discretization/models/flow/conjugate.hpp"

namespace heptad::flow {

class Sampler {
 public:
  Sampler(Context& context, const StaggeredGrid& mesh, const Problem& problem);

  // The flow at the end of a step stands for the whole step.
  void add_to_averages(Context& context, const FlowView& flow, double t, double dt);

  std::vector<NamedField> fields(Context& context, const FlowView& flow, const ConjugateHeat* heat,
                                 double t) const;

  // The fields `material` and `fluid_fraction`, if there are obstacles or solids.
  std::vector<NamedField> shape_fields(const ConjugateHeat* heat) const;

  // The named boundaries and the solids, where the fluid touches them. The polygons face the fluid.
  SurfaceMesh surface(Context& context, const FlowView& flow, const ConjugateHeat* heat, double t) const;

  void checkpoint(Context& context, const Archive& archive);

 private:
  void show_solids(Context& context, const ConjugateHeat& heat, std::vector<NamedField>& fields) const;

  const StaggeredGrid& mesh_;
  const Problem& problem_;
  std::vector<Buffer<double>> averages_;  // indexed by Quantity, up to the pressure
  double averaged_time_ = 0;
};

}  // namespace heptad::flow

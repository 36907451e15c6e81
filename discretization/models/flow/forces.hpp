// What a flow exchanges with its boundaries: forces, torques, volume and heat, all from the scheme's own
// fluxes.
#pragma once

#include "discretization/models/flow/model.hpp"

namespace heptad::flow {

Monitor force_monitor(Context& context, const FlowModel& model, const ResultRequest& request);
Monitor flow_monitor(Context& context, const FlowModel& model, const ResultRequest& request);

}  // namespace heptad::flow

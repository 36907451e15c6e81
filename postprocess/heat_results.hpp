// Probes, heat flows, extremes, means and energies of a heat model.
#pragma once

#include <memory>
#include <vector>

#include "discretization/heat/heat_model.hpp"
#include "postprocess/results.hpp"

namespace heptad {

// The context and the model must outlive the results.
std::unique_ptr<Results> make_heat_results(Context& context, const HeatModel& model,
                                           const std::vector<ResultRequest>& requests);

}  // namespace heptad

// report.html: a run on one page.
#pragma once

#include <string>
#include <vector>

#include "miniapp/driver/simulation.hpp"
#include "postprocess/report/slices.hpp"

namespace heptad {

// Slices the final fields, or returns nothing if they cannot be shown. Every rank must call it.
SlicedFrame last_slices(const Case& the_case, const Simulation& simulation, ExitStatus status,
                        RunOutput& output);

// The history and the gathers are read from the output, which must be finished.
std::string report_of(const Case& the_case, const RunPlan& plan, const Summary& summary,
                      const SlicedFrame& frame, const RunOutput& output);

}  // namespace heptad

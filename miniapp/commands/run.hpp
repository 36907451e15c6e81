// The steps of `heptad run` that a program which embeds heptad takes too.
#pragma once

#include "miniapp/commands/commands.hpp"
#include "miniapp/driver/simulation.hpp"
#include "miniapp/driver/split.hpp"

namespace heptad {

// Reads a case that is to write a folder. A restart keeps the defaults and the choices with which its run
// began.
Case case_to_run(const CaseSource& source, const RunOptions& options, Console& console,
                 const Communicator& comm);

// Runs a newly built simulation, writes its output folder, and prints its results.
Outcome run_into_folder(const RunOptions& options, const Case& the_case, Context& context,
                        Simulation& simulation, Console& console, const Stopwatch& since_launch);

std::string missed_phrase(const ResultValue& result);

}  // namespace heptad

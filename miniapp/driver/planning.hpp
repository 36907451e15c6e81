// The steps, output and memory of a run, found before its model is built.
#pragma once

#include <optional>

#include "miniapp/driver/case.hpp"
#include "postprocess/diagnostics/summary.hpp"

namespace heptad {

Count frame_count(const Case& the_case);
Count checkpoint_count(const Case& the_case);

// Whether the model's fields are copied to the host: for frames, or else for the report, unless the grid is
// so large that this would slow the run.
bool gives_fields(const Case& the_case);

int useful_threads(const Case& the_case, int most);
bool is_sooner_on_cpu(const Case& the_case, int most_threads);

// The memory that one rank needs.
struct MemoryNeed {
  std::size_t model_bytes = 0;   // in the back end's memory
  std::size_t output_bytes = 0;  // on the host, for frames and checkpoints on their way to the disk
  std::size_t checkpoint_bytes = 0;
};

MemoryNeed memory_need(const Context& context, const Case& the_case);

// Throws a MachineError that points at the grid, unless all the ranks that share the memory have enough.
void require_memory(const Context& context, MemoryNeed need, const SourceLocation& grid_location);

// The memory is counted first, unless `need` gives it.
std::unique_ptr<Model> build_model(Context& context, const Case& the_case,
                                   std::optional<MemoryNeed> need = {});

// Without a built model, planning may allocate some of its data, so call `require_memory` first.
RunPlan plan_run(Context& context, const Case& the_case, const Model* built = nullptr);

// About the most that the frames, checkpoints and gathers take on the disk. A run that ends at a steady state
// counts its first and last frames alone. Every rank must call this.
double disk_need(const Case& the_case, const RunPlan& plan, const MemoryNeed& memory);

// The minimum memory traffic of a phase in bytes, since the start or the restart.
double min_traffic_of(Phase phase, const StepTraffic& traffic, const Summary& summary);

}  // namespace heptad

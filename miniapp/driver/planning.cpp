#include "miniapp/driver/planning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "discretization/model/min_traffic.hpp"
#include "postprocess/output/run_output.hpp"
#include "solvers/runtime/domain.hpp"
#include "solvers/runtime/memory_shortage.hpp"

namespace heptad {
namespace {

// A scheduler may show each rank a GPU of its own as device 0, so only the UUID tells which are shared.
std::size_t ranks_on_this_gpu(const Communicator& comm) {
  if (!comm.is_parallel()) return 1;
  const std::array<char, 16> own = device::uuid();
  return std::ranges::count(comm.all(own), own);
}

double iteration_traffic(const SolverStats& solver) {
  if (solver.method == name_of(GridMethod::direct)) return min_traffic::direct;
  if (solver.preconditioner == name_of(PreconditionerKind::none)) return min_traffic::plain_cg;
  if (solver.preconditioner == name_of(PreconditionerKind::jacobi)) return min_traffic::jacobi_cg;
  if (solver.preconditioner == name_of(PreconditionerKind::multigrid)) return min_traffic::multigrid_cg;
  return min_traffic::ilu0_cg;
}

Count interval_count(const Case& the_case) {
  return the_case.time ? Schedule(*the_case.time, the_case.output.every).intervals() : 0;
}

bool keeps_fields(const Case& the_case) {
  return gives_fields(the_case) || std::ranges::any_of(the_case.results, [](const ResultRequest& request) {
           return request.kind <= ResultKind::integral;
         });
}

std::optional<Workload> workload_of(const Case& the_case) {
  const Count steps = the_case.time ? Schedule(*the_case.time, the_case.output.every).steps() : 1;
  return the_case.problem->workload(static_cast<double>(steps));
}

}  // namespace

int useful_threads(const Case& the_case, int most) {
  const std::optional<Workload> work = workload_of(the_case);
  if (!work) return most;
  const Count cells_of_a_thread = domain::threaded_size / 2;
  return static_cast<int>(
      std::clamp<Count>(work->cells / the_case.comm.count() / cells_of_a_thread, 1, most));
}

bool is_sooner_on_cpu(const Case& the_case, int most_threads) {
  constexpr double start_of_cuda = 0.23;
  const std::optional<Workload> work = workload_of(the_case);
  if (!work) return false;
  const double speed_up = std::pow(useful_threads(the_case, most_threads), 0.6);
  return work->steps * static_cast<double>(work->cells) * work->cpu_seconds / speed_up <
         start_of_cuda + work->steps * work->gpu_seconds;
}

Count frame_count(const Case& the_case) {
  if (!the_case.output.vtk && !the_case.output.hdf5) return 0;
  return the_case.shots.empty() ? interval_count(the_case) + 1 : 1;
}

Count checkpoint_count(const Case& the_case) {
  return the_case.output.checkpoints ? interval_count(the_case) : 0;
}

bool gives_fields(const Case& the_case) {
  constexpr Count most_cells_without_frames = 1 << 22;
  return frame_count(the_case) > 0 || the_case.grid().cells() <= most_cells_without_frames;
}

MemoryNeed memory_need(const Context& context, const Case& the_case) {
  const MemoryUse use = the_case.problem->memory(context, keeps_fields(the_case));
  const Count held = the_case.comm.is_parallel() ? 1 : RunOutput::most_in_memory;
  const Count frames = gives_fields(the_case) ? std::clamp<Count>(frame_count(the_case), 1, held) : 0;
  return {use.model, frames * use.frame + std::min(checkpoint_count(the_case), held) * use.checkpoint,
          use.checkpoint};
}

void require_memory(const Context& context, MemoryNeed need, const SourceLocation& grid_location) {
  const int on_node = context.comm().count_on_node();
  const auto require = [&](bool is_gpu, std::size_t needed, std::size_t available) {
    if (needed <= available) return;
    throw MachineError(
        grid_location.describe(memory_shortage(is_gpu, static_cast<double>(needed), available) +
                               (context.comm().is_parallel() ? " to a rank" : "")));
  };
  const std::size_t on_host = available_host_bytes(on_node);
  const std::size_t on_gpu =
      context.on_gpu() ? context.available_bytes() / ranks_on_this_gpu(context.comm()) : 0;
  // No rank may allocate until every rank has measured the free memory.
  context.comm().barrier();
  if (context.on_gpu()) require(true, need.model_bytes, on_gpu);
  require(false, (context.on_gpu() ? 0 : need.model_bytes) + need.output_bytes, on_host);
}

std::unique_ptr<Model> build_model(Context& context, const Case& the_case, std::optional<MemoryNeed> need) {
  require_memory(context, need ? *need : memory_need(context, the_case), the_case.grid_location);
  return the_case.problem->build(context, keeps_fields(the_case));
}

RunPlan plan_run(Context& context, const Case& the_case, const Model* built) {
  RunPlan plan = the_case.problem->plan(context, built);
  if (!the_case.time) return plan;
  plan.schedule.emplace(TimeSpan{the_case.time->end, plan.step ? plan.step : the_case.time->step},
                        the_case.output.every);
  // A single run also logs the samples of every step.
  const Count steps = plan.schedule->steps();
  const GatherFormats& formats = the_case.output.gathers;
  const double shots = static_cast<double>(std::max<std::size_t>(the_case.shots.size(), 1));
  for (const Gather& gather : the_case.gathers) {
    const auto columns = static_cast<double>(gather.receivers.size() + 1);
    const auto samples = static_cast<double>(sample_count(gather, steps, the_case.time->end));
    plan.gather_bytes += shots * columns * samples *
                         ((formats.hdf5 ? sizeof(double) : 0) + (formats.segy ? sizeof(float) : 0));
    plan.gather_bytes += the_case.shots.empty() ? columns * steps * sizeof(double) : 0;
  }
  if (!the_case.shots.empty())
    plan.facts.push_back({"survey", count_text(the_case.shots.size(), "shot") + ", each with these steps"});
  return plan;
}

double disk_need(const Case& the_case, const RunPlan& plan, const MemoryNeed& memory) {
  constexpr double base64 = 4.0 / 3;
  constexpr Count most_checkpoints = 3;  // the last whole one, one on its way to the disk, and one that waits
  const Grid& grid = the_case.grid();
  const FrameValues values = the_case.problem->frame_values();
  const auto frames = static_cast<double>(std::min(frame_count(the_case), plan.steady ? 2 : Count{1} << 62));
  const int corners = grid.is_cylindrical ? 3 : 0;
  double per_cell = 0;
  if (the_case.output.hdf5)
    per_cell += 8 * (frames * (values.changing + corners) +
                     (has_compact_frames(grid) ? 1 : frames) * values.constant);
  if (the_case.output.vtk) {
    const bool is_narrowed = vtk_numbers(grid, the_case.output.hdf5) == VtkNumbers::narrowed;
    per_cell +=
        base64 * frames *
        (8 * corners + (is_narrowed ? 4 * values.all() - (values.has_material ? 2 : 0) : 8 * values.all()));
  }
  double checkpoints =
      static_cast<double>(std::min(checkpoint_count(the_case), most_checkpoints) * memory.checkpoint_bytes);
  the_case.comm.allreduce_sum({&checkpoints, 1});
  return per_cell * static_cast<double>(grid.cells()) + checkpoints + plan.gather_bytes;
}

double min_traffic_of(Phase phase, const StepTraffic& traffic, const Summary& summary) {
  if (summary.progress.empty()) return 0;
  const Progress& first = summary.progress.front();
  double bytes = 0;
  if (phase == traffic.phase) bytes += (summary.steps - first.steps) * traffic.bytes_per_cell;
  if (phase == Phase::solve)
    bytes += (summary.solver.iterations - first.iterations) * iteration_traffic(summary.solver);
  return traffic.cells * bytes;
}

}  // namespace heptad

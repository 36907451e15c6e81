// Times a three-stage step of the flow model, with its statistics and its share of the error estimates.
#include <fmt/format.h>

#include <cmath>

#include "discretization/model/min_traffic.hpp"
#include "discretization/models/flow/model.hpp"
#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/measure.hpp"
#include "miniapp/driver/case.hpp"
#include "postprocess/diagnostics/diagnostics.hpp"

namespace heptad {
namespace {

// Each case has two results, the kinetic energy and its rate of loss, whose budget must close over a step.
constexpr const char* taylor_green = R"yaml(model: flow
parameters: {n: 8}
grid:
  x: {from: 0, to: 2*pi, cells: n, periodic: true}
  y: {from: 0, to: 2*pi, cells: n, periodic: true}
  z: {from: 0, to: 2*pi, cells: n, periodic: true}
fluid: {viscosity: 1/1600}
initial: {velocity: [sin(x)*cos(y)*cos(z), -cos(x)*sin(y)*cos(z), 0]}
time: {end: 1}
results: {energy: {mean: kinetic_energy}, loss: {mean: dissipation}}
)yaml";

constexpr const char* channel = R"yaml(model: flow
parameters: {n: 8, layers: 8}
grid:
  x: {from: 0, to: 6, cells: n, periodic: true}
  y: {from: 0, to: 3, cells: n, periodic: true}
  z: {from: 0, to: 1, cells: layers, stretch: {toward: [0, 1], ratio: 3}}
fluid: {viscosity: 1/5640, diffusivity: 1/4000, force: [0.008, 0, 0], buoyancy: [0, 0, 0.1], advection: central}
boundaries: {floor: {side: z_min, temperature: 1}, roof: {side: z_max, temperature: 0}}
initial:
  velocity: [6*z*(1 - z), 0.3*sin(pi*x)*sin(pi*z), 0.3*sin(2*pi*y)*sin(pi*z)]
  temperature: 1 - z + 0.1*sin(pi*x)*sin(pi*z)
time: {end: 1}
results: {energy: {mean: kinetic_energy}, loss: {integral: (dissipation - 0.008*velocity_x - 0.1*temperature*velocity_z)/18}}
)yaml";

BenchRow time_step(Context& context, const std::string& name, const Case& the_case) {
  const auto problem = data_of<flow::Problem>(*the_case.problem);
  const auto cells = static_cast<double>(problem->grid.cells());
  require_memory(context, static_cast<double>(the_case.problem->memory(context, false).model), 4 * cells);
  BenchRow row;
  row.name = name;
  const double bytes_per_cell =
      min_traffic::flow(3, problem->diffusivity.has_value()) + 3 * min_traffic::direct;
  row.floor_ms = bytes_per_cell * cells / copy_bytes_per_ms(context);

  flow::FlowModel model(context, problem);
  Diagnostics diagnostics(context, model, the_case.results);
  const auto budget = [&](double t) {
    diagnostics.enqueue(t);
    const std::span<const double> values = diagnostics.finish();
    return std::array{values[0], values[1]};
  };
  const double dt = std::min(*model.limit().max_dt, 1e-3);
  const auto [energy, loss] = budget(0);
  model.advance(0, dt);
  const auto [energy_after, loss_after] = budget(dt);
  row.error = std::fabs(energy_after - energy + 0.5 * dt * (loss + loss_after)) / energy;
  int taken = 1;
  const auto take_cycle = [&] {
    for (int n = 0; n < flow::steps_per_estimate; ++n) {
      if (model.limit().error_order > 0) model.allow_rejection();
      model.advance(dt * taken++, dt);
    }
  };
  take_cycle();
  row.ms = median_ms(context, take_cycle) / flow::steps_per_estimate;
  return row;
}

}  // namespace

void bench_flow(Context& context, const BenchRequest& request, BenchReport& report) {
  // The work of the forces differs slightly between faces and cell centres, so the budget is not exact.
  constexpr double allowed = 1e-6;
  const auto sized = [](const char* name, int cells) { return fmt::format("parameters.{}={}", name, cells); };
  const int n = request.grid.value_or(context.on_gpu() ? 256 : 128);
  report.add(time_step(context, fmt::format("flow.taylor_green.{}", n),
                       parse_case(taylor_green, "", {sized("n", n)})),
             allowed);

  const int across = request.grid.value_or(context.on_gpu() ? 576 : 144);
  const int layers = request.grid.value_or(2 * across / 3);
  report.add(time_step(context, fmt::format("flow.channel.{0}x{0}x{1}", across, layers),
                       parse_case(channel, "", {sized("n", across), sized("layers", layers)})),
             allowed);
}

}  // namespace heptad

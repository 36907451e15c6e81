// Times a nonlinear step of heat: both stages of TR-BDF2 with all their iterations, and the error estimate.
#include <fmt/format.h>

#include <cmath>

#include "discretization/conduction/model.hpp"
#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/measure.hpp"
#include "miniapp/driver/case.hpp"

namespace heptad {
namespace {

// The cells are 5 um wide.
constexpr const char* laser_track = R"yaml(model: heat
temperature_unit: kelvin
parameters: {n: 8, half: 2.5e-6*n, s: 3e-5}
grid:
  x: {from: -half, to: half, cells: n}
  y: {from: -half, to: half, cells: n}
  z: {from: -2*half, to: 0, cells: n}
materials:
  alloy:
    conductivity: 10 + 0.012*temperature
    density: 7500
    specific_heat: 750
    melting: {from: 1410, to: 1620, latent_heat: 2e5}
regions: [{source: 2*58.5/((2*pi)^1.5*s^3)*exp(-((x - 0.8*t)^2 + y^2 + z^2)/(2*s^2))}]
boundaries: {top: {side: z_max, radiation: {emissivity: 0.4, ambient: 300}}}
initial: 300
time: {end: 1e-3}
)yaml";

}  // namespace

void bench_heat(Context& context, const BenchRequest& request, BenchReport& report) {
  const int n = request.grid.value_or(context.on_gpu() ? 256 : 64);
  const Case the_case = parse_case(laser_track, "", {fmt::format("parameters.n={}", n)});
  require_memory(context, static_cast<double>(the_case.problem->memory(context, false).model),
                 4.0 * n * n * n);
  const std::unique_ptr<Model> model = the_case.problem->build(context, false);

  // A few long steps melt the pool. The timed ones are about as long as the default tolerance allows.
  double t = 0;
  const auto advance = [&](double dt) {
    model->transient()->allow_rejection();
    if (std::isinf(model->transient()->advance(t, dt))) throw NumericalError(model->transient()->failure());
    t += dt;
  };
  while (t < 8e-5) advance(1e-5);
  BenchRow row;
  row.name = fmt::format("heat.melt.{}", n);
  row.ms = median_ms(context, [&] { advance(1e-6); });
  row.error = std::fabs(model->energy_balance()->imbalance() / model->energy_balance()->stored);
  report.add(row, 1e-6);
}

}  // namespace heptad

// Times an iteration of curvature denoising.
#include <fmt/format.h>

#include <cmath>

#include "discretization/models/denoise/iteration.hpp"
#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/measure.hpp"
#include "miniapp/driver/case.hpp"

namespace heptad {
namespace {

constexpr const char* noisy_disc = R"yaml(model: denoise
parameters: {n: 32}
grid: {x: {from: 0, to: n, cells: n}, y: {from: 0, to: n, cells: n}}
image: 2*((x - n/2)^2 + (y - n/2)^2 < (9*n/32)^2) + 0.2*sin(7*x*y)
weight: 0.5
)yaml";

// The objective on unit cells, by plain loops on the host.
double objective_of(const std::vector<double>& u, const std::vector<double>& f, int n, double weight) {
  std::vector<double> normal_below(n);
  double sum = 0;
  for (std::size_t j = 0, c = 0; c < u.size(); ++j) {
    double normal_before = 0;
    for (int i = 0; i < n; ++i, ++c) {
      const double x = i + 1 < n ? u[c + 1] - u[c] : 0;
      const double y = j + 1 < normal_below.size() ? u[c + n] - u[c] : 0;
      const double length = std::sqrt(1 + x * x + y * y);
      const double before =
          std::exchange(normal_before, x / length) + std::exchange(normal_below[i], y / length);
      sum += weight * std::fabs((x + y) / length - before) + std::pow(u[c] - f[c], 2) / 2;
    }
  }
  return sum;
}

}  // namespace

void bench_denoise(Context& context, const BenchRequest& request, BenchReport& report) {
  constexpr double floor_bytes = 280;
  const int n = std::max(request.grid.value_or(context.on_gpu() ? 2048 : 512), 2);
  const Case the_case = parse_case(noisy_disc, "", {fmt::format("parameters.n={}", n)});
  require_memory(context, static_cast<double>(the_case.problem->memory(context, false).model), 16.0 * n * n);
  const auto problem = data_of<denoise::Problem>(*the_case.problem);
  denoise::AugmentedLagrangian method(context, *problem);
  method.set_penalties(method.penalties_at(1));

  // A run queues its iterations without waiting, so several are timed together.
  constexpr int queued = 10;
  BenchRow row;
  row.name = fmt::format("denoise.{0}x{0}", n);
  row.ms = median_ms(context,
                     [&] {
                       for (int done = 0; done < queued; ++done) method.iterate();
                     }) /
           queued;
  row.floor_ms = floor_bytes * n * n / copy_bytes_per_ms(context);
  const double objective = method.objective().value;
  row.error = std::fabs(
      objective / objective_of(method.image().to_host(), method.noisy().to_host(), n, problem->weight) - 1);
  report.add(row);
  if (!(objective < method.statistics().objective))
    report.faults.push_back(row.name + ": the iterations did not lower the objective");
}

}  // namespace heptad

// Times whole steps of the wave model, between rigid walls and with a speed for each cell.
#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <random>

#include "discretization/acoustics/model.hpp"
#include "discretization/model/min_traffic.hpp"
#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/measure.hpp"

namespace heptad {
namespace {

acoustics::Problem rough_box(int size, int dimensions, acoustics::Scheme scheme, double dt) {
  acoustics::Problem problem;
  for (int axis = 0; axis < dimensions; ++axis)
    problem.grid.axes[axis] = {uniform_faces({0, 1.0 * size}, size), false, true};
  problem.speed = Formula::parse("1 + 0.5 * sin(977 * x * y + 613 * z)");
  problem.pressure = Formula::parse("sin(1.1 * (x + 2) * (y + 3) * (z + 5))");
  problem.scheme = scheme;
  problem.step = dt;
  problem.has_fixed_steps = true;
  problem.end = 1e6 * dt;
  return problem;
}

// Substitutes three successive pressures into their equation, on the host and from the problem's formulas.
class WaveCheck {
 public:
  using Values = std::function<double(Index)>;

  WaveCheck(const acoustics::Problem& problem, acoustics::WaveModel& model)
      : problem_(problem), box_(problem.grid.box()) {
    for (int n = 0; n < 3; ++n) {
      model.advance(n * *problem.step, *problem.step);
      pressures_[n] = std::move(model.fields().front().values);
    }
  }

  // p(n + 1) - 2 p(n) + p(n - 1) = (X + Y + Z) p(n),  X being (c dt)^2 times the second difference along x.
  double of_leapfrog() const {
    const std::vector weights{8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
    return error([&](Index c) { return at(2)(c) + at(0)(c); },
                 [&](Index c) {
                   double sum = 2 * at(1)(c);
                   for (int axis = 0; axis < 3; ++axis) sum += along(axis, weights, at(1), c);
                   return sum;
                 });
  }

  // (1 - Y/4)(1 - X/4) (p(n + 1) + 2 p(n) + p(n - 1)) = 4 p(n),  for the outer axis x.
  double of_adi(int inner, int outer) const {
    const auto factor = [this](int axis, const Values& u) {
      return [this, axis, u](Index c) { return u(c) - along(axis, {1}, u, c) / 4; };
    };
    return error(factor(inner, factor(outer, [&](Index c) { return at(2)(c) + 2 * at(1)(c) + at(0)(c); })),
                 [&](Index c) { return 4 * at(1)(c); });
  }

 private:
  Values at(int n) const {
    return [this, n](Index c) { return pressures_[n][c.i + box_.hi.i * (c.j + Count{box_.hi.j} * c.k)]; };
  }

  double along(int axis, const std::vector<double>& weights, const Values& u, Index c) const {
    const int cells = box_.hi[axis];
    const auto mirrored = [&](int n) {
      n = (n + 8 * cells) % (2 * cells);
      return u(c.with(axis, std::min(n, 2 * cells - 1 - n)));
    };
    double sum = 0;
    for (int m = 1; m <= std::ssize(weights); ++m)
      sum += weights[m - 1] * (mirrored(c[axis] - m) - 2 * u(c) + mirrored(c[axis] + m));
    return sum * std::pow(*problem_.step * problem_.speed({c.i + 0.5, c.j + 0.5, c.k + 0.5}), 2);
  }

  double error(const Values& left, const Values& right) const {
    std::mt19937 random(3);
    double error_squared = 0;
    double size_squared = 0;
    for (int n = 0; n < 20000; ++n) {
      const Index c = box_.cell(random() % box_.size());
      error_squared += std::pow(left(c) - right(c), 2);
      size_squared += std::pow(right(c), 2);
    }
    return std::sqrt(error_squared / size_squared);
  }

  const acoustics::Problem& problem_;
  Box box_;
  std::array<std::vector<double>, 3> pressures_;
};

BenchRow time_step(Context& context, int size, int dimensions, acoustics::Scheme scheme, double copy_rate,
                   bool is_single = false) {
  const bool split = scheme == acoustics::Scheme::adi;
  const double dt = split ? 1.5 : 0.25;
  acoustics::Problem problem = rough_box(size, dimensions, scheme, dt);
  problem.is_single = is_single;
  const auto cells = static_cast<double>(problem.grid.cells());
  require_memory(context, static_cast<double>(acoustics::as_any(problem)->memory(context, false).model),
                 40 * cells);
  acoustics::WaveModel model(context, std::make_shared<acoustics::Problem>(problem));

  BenchRow row;
  row.name = fmt::format("wave.{}.{}", model.plan().solver.method, size);
  if (dimensions == 2) row.name += fmt::format("x{}", size);
  if (is_single) row.name += ".single";
  row.floor_ms = (split ? min_traffic::wave_adi(dimensions) : min_traffic::leapfrog / (is_single ? 2 : 1)) *
                 cells / copy_rate;
  const std::vector<int>& axes = model.plan().splitting.axes;
  row.error =
      split ? WaveCheck(problem, model).of_adi(axes[0], axes[1]) : WaveCheck(problem, model).of_leapfrog();
  row.ms = step_ms(context, model, dt, 3);
  return row;
}

}  // namespace

void bench_wave(Context& context, const BenchRequest& request, BenchReport& report) {
  const double copy_rate = copy_bytes_per_ms(context);
  const int square = request.grid.value_or(context.on_gpu() ? 4096 : 1024);
  const int cube = request.grid.value_or(context.on_gpu() ? 512 : 128);
  report.add(time_step(context, square, 2, acoustics::Scheme::adi, copy_rate));
  report.add(time_step(context, square, 2, acoustics::Scheme::leapfrog, copy_rate));
  report.add(time_step(context, cube, 3, acoustics::Scheme::leapfrog, copy_rate));
  report.add(time_step(context, cube, 3, acoustics::Scheme::leapfrog, copy_rate, true), 1e-6);
}

}  // namespace heptad

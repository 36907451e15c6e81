#include <fmt/format.h>

#include <algorithm>

#include "discretization/model/model.hpp"
#include "heptad/errors.hpp"
#include "miniapp/bench/measure.hpp"
#include "solvers/runtime/buffer.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void count_up(Count n, double* x) { x[n] = static_cast<double>(static_cast<int>(n)) + 0.1; }
HEPTAD_KERNEL void copy_value(Count n, const double* from, double* to) { to[n] = from[n]; }

}  // namespace

PhaseTimes median_phases(Context& context, const std::function<void()>& work,
                         const std::function<void()>& prepare, double enough_ms) {
  const auto wants_more = [&](std::size_t repeats, double spent_ms) {
    return repeats < 9 ? spent_ms < enough_ms : repeats < 99 && spent_ms < 1;
  };
  const auto once = [&] {
    Timers& timers = context.timers();
    timers.reset();
    prepare();
    {
      const auto timed = timers.time(Phase::solve);
      work();
    }
    PhaseTimes times;
    for (std::size_t n = 0; n < times.ms.size(); ++n)
      times.total_ms += times.ms[n] = 1e3 * timers.seconds(static_cast<Phase>(n));
    return times;
  };
  once();
  std::vector<PhaseTimes> all;
  for (double spent = 0; wants_more(all.size(), spent); spent += all.back().total_ms) all.push_back(once());
  std::ranges::sort(all, {}, [](const PhaseTimes& times) { return times.total_ms; });
  return all[(all.size() - 1) / 2];
}

double step_ms(Context& context, Transient& model, double dt, int steps_taken) {
  const int run = model.limit().queue_depth;
  const auto take_steps = [&] {
    for (int n = 0; n < run; ++n) model.enqueue_step(dt * steps_taken++, dt);
    for (int n = 0; n < run; ++n) model.finish_step();
  };
  return median_ms(context, take_steps) / run;
}

double copy_bytes_per_ms(Context& context) {
  const Count count = Count{1} << (context.on_gpu() ? 27 : 24);
  Buffer<double> from(context, count);
  Buffer<double> to(context, count);
  for_each<count_up>(context, count, from.data());
  const double ms = median_ms(context, [&] {
    if (context.on_gpu()) {
      context.copy(to.data(), from.data(), count * sizeof(double));
    } else {
      for_each<copy_value>(context, count, from.data(), to.data());
    }
  });
  return 2.0 * sizeof(double) * static_cast<double>(count) / ms;
}

void require_memory(const Context& context, double backend_bytes, double host_bytes) {
  const auto require = [](double needed, std::size_t available, const char* where) {
    if (needed <= static_cast<double>(available)) return;
    throw MachineError(fmt::format(
        "the benchmark needs about {:.3g} GB of {} memory and {:.3g} GB is free; give a smaller --grid",
        1e-9 * needed, where, 1e-9 * static_cast<double>(available)));
  };
  if (context.on_gpu()) require(backend_bytes, context.available_bytes(), "GPU");
  require(host_bytes + (context.on_gpu() ? 0 : backend_bytes), available_host_bytes(), "host");
}

}  // namespace heptad

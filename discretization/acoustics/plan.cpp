#include "discretization/acoustics/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "discretization/time/schedule.hpp"

namespace heptad::acoustics {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

// A run that is predicted to miss its tolerance by this factor is refused.
constexpr double far_off = 10;

double speed_error(Scheme scheme, int order, int dimensions, double cell_angle, double step_angle) {
  const auto error = [&](double angle) {
    const double speed = speed_in_space(order, angle);
    return speed == 0 ? 1 : std::fabs(speed * speed_in_time(scheme, speed * step_angle) - 1);
  };
  return std::max(error(cell_angle), error(cell_angle / std::sqrt(std::max(dimensions, 1))));
}

const char* name_of_scheme(const Problem& problem, Scheme scheme) {
  return scheme == Scheme::adi ? problem.split_name : scheme_names[static_cast<std::size_t>(scheme)];
}

double interval_of(const Problem& problem) {
  return std::min(problem.every.value_or(problem.end), problem.end);
}

// A step that is given is divided evenly, so that the history keeps a row at each of its multiples.
double chosen_step(const Problem& problem, const MediumStatistics& statistics, const ErrorModel& errors,
                   Scheme scheme) {
  const bool oscillates = errors.frequency() > 0;
  const double given = std::min(problem.step.value_or(problem.end), interval_of(problem));
  double step = given;
  if (scheme != Scheme::adi || !oscillates)
    step = std::min(step, (problem.step ? 1 : 0.9) * statistics.explicit_limit);
  if (oscillates) step = errors.accurate_step(scheme, step);
  return problem.step || step == given ? given / std::ceil(given / step * (1 - 1e-12))
                                       : rounded_down(step, 2);
}

double fixed_step(const PaddedDomain& domain, const MediumStatistics& statistics) {
  const Problem& problem = domain.problem();
  const double step = std::min(problem.step.value(), interval_of(problem));
  if (problem.scheme != Scheme::adi && step > statistics.explicit_limit * (1 + 1e-10)) {
    problem.step_location.refuse(
        fmt::format("{} is unstable: the limit of {} of order {} on this grid is {:.4g}; expected a shorter "
                    "step, or no `scheme`, so that the step is an upper limit",
                    problem.step.value(), name_of_scheme(problem, problem.scheme), domain.order(),
                    rounded_down(statistics.explicit_limit, 4)));
  }
  return step;
}

// A step of Lax and Wendroff's scheme costs two of leapfrog.
void choose_steps(const PaddedDomain& domain, const MediumStatistics& statistics, const ErrorModel& errors,
                  Plan& plan) {
  const Problem& problem = domain.problem();
  plan.scheme = problem.scheme;
  if (problem.scheme == Scheme::automatic) {
    const bool is_leapfrog_cheaper = 2 * chosen_step(problem, statistics, errors, Scheme::leapfrog) >
                                     1.01 * chosen_step(problem, statistics, errors, Scheme::lax_wendroff);
    plan.scheme = is_leapfrog_cheaper ? Scheme::leapfrog : Scheme::lax_wendroff;
  }
  plan.step = problem.has_fixed_steps ? fixed_step(domain, statistics)
                                      : chosen_step(problem, statistics, errors, plan.scheme);
  if (problem.end / plan.step <= max_steps || problem.has_fixed_steps) return;
  problem.step_location.refuse(fmt::format(
      "stability and accuracy ask for a step of {:.3g}, which makes over {:g} steps; check the units",
      plan.step, max_steps));
}

// If a wave crosses more than one cell of the doubled axis in half a step, the shortest waves along that axis
// run backward, and a matched layer would amplify them.
Splitting splitting_of(const PaddedDomain& domain, const MediumStatistics& statistics, double step) {
  Splitting splitting{.axes = domain.axes(), .slowest_speed = statistics.speeds.from};
  std::ranges::reverse(splitting.axes);
  const auto& rates = statistics.crossing_rates;
  std::ranges::stable_sort(splitting.axes, [&](int a, int b) { return rates[a] > rates[b] * (1 + 1e-6); });
  if (splitting.axes.size() == 3 && rates[splitting.axes.back()] * step > 2)
    splitting.layers = LayerKind::sponge;
  return splitting;
}

SolverStats solver_of(const PaddedDomain& domain, Scheme scheme, Backend backend) {
  return {.method = name_of_scheme(domain.problem(), scheme),
          .preconditioner = "none",
          .lines = scheme == Scheme::adi
                       ? method_names(Strang::line_sets(domain), domain.problem().lines, backend)
                       : "",
          .order = domain.problem().has_wide_lines() ? 4 : domain.order()};
}

// Finer cells come with shorter steps, which take a quarter of the tolerance.
std::string remedy_for_grid(const PaddedDomain& domain, const ErrorModel& errors, const Plan& plan) {
  const Problem& problem = domain.problem();
  double refinement = 1.05;
  while (refinement < 1e4 &&
         errors.estimate(plan.scheme, 1e-6 * plan.step, refinement).of_grid > 0.7 * problem.tolerance)
    refinement *= 1.05;
  std::vector<double> cells;
  for (const int axis : domain.axes())
    cells.push_back(std::ceil(refinement * problem.grid.axes[axis].cells()));
  std::string remedy = fmt::format("it needs {:.0f} cells", fmt::join(cells, " x "));
  if (plan.scheme == Scheme::adi)
    return remedy + fmt::format(", or fewer {}without the scheme {}",
                                problem.has_wide_lines() ? "" : "with solver.order: 4, or ",
                                problem.split_name);
  if (problem.order < highest_order) return remedy + ", or fewer with a higher solver.order";
  const auto is_abrupt = [&](int axis) { return domain.order(axis) < problem.order; };
  if (std::ranges::any_of(domain.axes(), is_abrupt))
    remedy += ", or fewer if their widths change more gently";
  return remedy;
}

std::string fault_of_accuracy(const PaddedDomain& domain, const ErrorModel& errors, const Plan& plan) {
  const ErrorEstimate& error = plan.error;
  const Resolution& found = plan.resolution.value();
  const double largest = std::max({error.of_grid, error.of_steps, error.of_layers, error.of_attenuation});
  std::string cause = "Q cannot be held more nearly constant over the sources' band";
  if (largest == error.of_grid) {
    cause = fmt::format("the grid has {:.3g} points per wavelength at the dominant frequency {:.3g}, and {}",
                        found.points_per_wavelength, found.frequency, remedy_for_grid(domain, errors, plan));
  } else if (largest == error.of_steps) {
    cause =
        fmt::format("there are {:.3g} steps per period at the frequency {:.3g}; leave out `scheme` or `step`",
                    found.steps_per_period, found.frequency);
  } else if (largest == error.of_layers) {
    cause = "the absorbing layers are too thin for waves that graze them; leave out their `cells`";
  }
  return fmt::format(
      "a trace would be off by about {:.2g} % of its peak, against a `tolerance` of {:g} %: {}",
      100 * std::min(error.total(), 0.99), 100 * domain.problem().tolerance, cause);
}

const char* fault_of_timing(const Wavelet& wavelet, double end) {
  if (const auto* ricker = std::get_if<Ricker>(&wavelet)) {
    if (ricker->delay > end) return "the run ends before the peak of a Ricker wavelet";
  }
  const auto* table = std::get_if<Table>(&wavelet);
  const auto within_run = [&](double t) { return t + table->delay > 0 && t + table->delay <= end; };
  if (table != nullptr && std::ranges::none_of(table->samples->times, within_run))
    return "no sample of a table lies within the run; check the unit of its times";
  return nullptr;
}

std::vector<std::string> advice_on(const PaddedDomain& domain, const Plan& plan) {
  const Problem& problem = domain.problem();
  std::vector<std::string> advice = problem.warnings;
  if (problem.scheme != Scheme::adi && problem.lines != LineMethod::automatic)
    advice.push_back(fmt::format("only the scheme {} uses solver.lines", problem.split_name));
  if (problem.scheme == Scheme::adi && plan.splitting.layers == LayerKind::sponge &&
      domain.whole().size() > domain.inner().size()) {
    advice.emplace_back(
        "a step crosses over two cells along all three axes, so the absorbing sides are sponges, which "
        "reflect part of a wave that comes at a slant; a shorter step gives matched layers");
  }
  if (!plan.resolution && problem.point_sources.empty() && problem.volume_sources.empty())
    advice.emplace_back("there is no source, and the initial fields are uniform, so no wave arises");
  for (const PointSource& source : problem.point_sources) {
    const char* const fault = fault_of_timing(source.wavelet, problem.end);
    if (fault != nullptr && std::ranges::count(advice, fault) == 0) advice.emplace_back(fault);
  }
  return advice;
}

}  // namespace

double rounded_down(double value, int digits) {
  const double unit = std::pow(10, std::floor(std::log10(value)) + 1 - digits);
  return std::floor(value / unit * (1 + 1e-12)) * unit;
}

Plan plan_run(Context& context, const Medium& medium) {
  const PaddedDomain& domain = medium.domain();
  const Problem& problem = domain.problem();
  const MediumStatistics statistics = statistics_of_medium(context, medium);
  const ErrorModel errors(context, medium, statistics);
  Plan plan{.explicit_limit = statistics.explicit_limit, .crossing_rates = statistics.crossing_rates};
  choose_steps(domain, statistics, errors, plan);
  const double interval = interval_of(problem);
  const double step = interval / std::ceil(interval / plan.step - 1e-9);
  if (const double frequency = errors.frequency(); frequency > 0) {
    const double cell = frequency * statistics.longest_crossing;
    const int dimensions = static_cast<int>(domain.axes().size());
    plan.resolution = {
        frequency, 1 / cell, 1 / (frequency * step),
        problem.has_wide_lines()
            ? 1 - speed_in_space(4, two_pi * cell) +
                  errors.uncancelled(step) * (1 - speed_in_time(plan.scheme, two_pi * frequency * step))
            : speed_error(plan.scheme, domain.order(), dimensions, two_pi * cell, two_pi * frequency * step)};
    plan.error = errors.estimate(plan.scheme, step);
  }
  plan.splitting = splitting_of(domain, statistics, step);
  plan.solver = solver_of(domain, plan.scheme, context.backend());
  plan.warnings = advice_on(domain, plan);

  const double excess = plan.error.total() / problem.tolerance;
  if (excess <= (problem.accepts_any_error ? far_off : 1)) return plan;
  const std::string fault = fault_of_accuracy(domain, errors, plan);
  if (excess > far_off && !problem.accepts_any_error) {
    plan.refusal = problem.grid_location.describe(fault + "; or raise `tolerance`");
  } else {
    plan.warnings.push_back(fault);
  }
  return plan;
}

}  // namespace heptad::acoustics

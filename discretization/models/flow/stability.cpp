#include "discretization/models/flow/stability.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace heptad::flow {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Above this Courant number, the Runge-Kutta scheme is unstable for advection.
constexpr double stable_cfl = 1.73;

// The largest dt times eigenvalue of explicit diffusion that is stable at any stable Courant number.
constexpr double stable_diffusion = 1.65;

// Bounded advection adds diffusion of its own, and avoids new extrema only below these tighter limits.
constexpr double bounded_diffusion = 1;
constexpr double bounded_cfl = 0.7;

// One more implicit axis pays off if it makes the step this many times longer.
constexpr double cost_of_lines = 1.4;

}  // namespace

Stability::Stability(const Problem& problem, bool is_conjugate)
    : problem_(problem), diffusivity_(is_conjugate ? 0 : problem.diffusivity.value_or(0)) {
  const double diffusion = std::max(problem.viscosity, diffusivity_);
  double finest = infinity;
  std::array narrowest{infinity, infinity};  // between walls, and periodic
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = problem.grid.axes[a];
    if (axis.cells() == 1) continue;
    const double width = std::ranges::min(problem.grid.widths()[a]);
    stiffness_[a] = 4 * diffusion / (width * width);
    buoyancy_rate_ += std::fabs(problem.buoyancy[a]) / width;
    finest = std::min(finest, width);
    widest_ = std::max(widest_, std::ranges::max(problem.grid.widths()[a]));
    narrowest[axis.periodic ? 1 : 0] = std::min(narrowest[axis.periodic ? 1 : 0], axis.length());
  }
  finest_ = finest;
  narrowest_ = narrowest[0] < infinity ? narrowest[0] : narrowest[1];
}

void Stability::follow(double top_speed, double eddy_stiffness) {
  is_limited_ = problem_.diffusivity && problem_.advection == Advection::bounded &&
                top_speed * widest_ > 2 * *problem_.diffusivity;
  eddy_stiffness_ = eddy_stiffness;
}

double Stability::explicit_limit(const Point& implicit) const {
  double stiffness = eddy_stiffness_;
  for (int a = 0; a < 3; ++a) stiffness += (1 - implicit[a]) * stiffness_[a];
  return (is_limited_ && diffusivity_ > 0 ? bounded_diffusion : stable_diffusion) / stiffness;
}

double Stability::acceleration_rate(const ForcingBounds& forcing) const {
  return forcing.acceleration_rate + forcing.pressure_drop / (problem_.longest_side() * finest_);
}

Point Stability::implicit_axes(double dt) const {
  Point implicit{};
  if (problem_.timing.diffusion == Diffusion::explicit_only) return implicit;
  const double allowed = problem_.timing.diffusion == Diffusion::implicit_only ? infinity : dt * (1 - 1e-6);
  for (Point left = stiffness_; explicit_limit(implicit) < allowed && left != Point{};) {
    const auto stiffest = std::ranges::max_element(left) - left.begin();
    implicit[stiffest] = 1;
    left[stiffest] = 0;
  }
  return implicit;
}

// Implicit steps are stable at any length, but their factors freeze the flow, unseen by the error estimate.
// The quickest way to a steady state is near the geometric mean of the diffusion times of the finest cell and
// of the narrowest channel.
double Stability::longest_step(const FlowStats& fluid, const ForcingBounds& forcing,
                               std::array<bool, 2> has_settled) const {
  const double range = std::max(fluid.temperature.to, forcing.temperature.to) -
                       std::min(fluid.temperature.from, forcing.temperature.from);
  const double rate = std::max({fluid.courant_rate, forcing.courant_rate,
                                std::sqrt(acceleration_rate(forcing) + buoyancy_rate_ * range)});
  const double cfl = std::min(problem_.timing.cfl, is_limited_ ? bounded_cfl : stable_cfl);
  const double diffusion =
      std::max(has_settled[0] ? 0 : problem_.viscosity, has_settled[1] ? 0 : diffusivity_);
  const double step =
      std::min(cfl / rate, std::max(finest_ * narrowest_ / (4 * diffusion), explicit_limit({})));
  return std::min(step, explicit_limit(implicit_axes(step / cost_of_lines)));
}

double Stability::driven_rise(const ForcingBounds& forcing, double duration) const {
  return forcing.flux * std::min(duration / finest_, finest_ / problem_.diffusivity.value_or(1));
}

double Stability::driven_speed(const ForcingBounds& forcing, Interval temperature) const {
  const double reference = problem_.reference_temperature.value_or(0);
  const double acceleration =
      finest_ * (acceleration_rate(forcing) +
                 buoyancy_rate_ * std::max(reference - temperature.from, temperature.to - reference));
  if (!(acceleration > 0)) return 0;
  return std::min(std::sqrt(acceleration * narrowest_),
                  acceleration * narrowest_ * narrowest_ / problem_.viscosity);
}

}  // namespace heptad::flow

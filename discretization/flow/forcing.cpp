#include "discretization/flow/forcing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "discretization/parts.hpp"

namespace heptad::flow {
namespace {

constexpr int samples_of_a_run = 500;

// From 1 on, these fill (0, 1] evenly, and are in step with no period.
double scattered(int n) { return 1 - std::fmod(n * std::numbers::phi, 1); }

}  // namespace

Forcing::Forcing(const Problem& problem) : problem_(problem) {
  const auto watch_all = [&](const Boundary& boundary, const Bounds& bounds, int side) {
    for (const Formula& velocity : boundary.velocity) watch(velocity, bounds, side);
    watch(boundary.heat, bounds, side);
  };
  for (const Boundary& boundary : problem.boundaries) {
    for (const int side : boundary.sides) watch_all(boundary, boundary.bounds, side);
  }
  for (const Obstacle& obstacle : problem.obstacles)
    watch_all(problem.boundaries[obstacle.boundary], obstacle.bounds, no_side);
  for (const Formula& force : problem.force) watch(force, {}, no_side);
  if (problem.flow_rate) watch(problem.flow_rate->value, {}, no_side);
}

void Forcing::watch(const Formula& formula, const Bounds& bounds, int side) {
  if (!formula.varies_in_time()) return;
  const std::size_t first = signals_.size();
  double range = 0;
  for (int n = 1; n <= (formula.varies_in_space() ? 8 : 1); ++n) {
    Point at{};
    for (int a = 0; a < 3; ++a) {
      const std::vector<double>& faces = problem_.grid.axes[a].faces;
      at[a] = std::lerp(std::max(bounds[a].from, faces.front()), std::min(bounds[a].to, faces.back()),
                        scattered(n * (3 * a + 1)));
      if (side != no_side && a == side / 2) at[a] = side % 2 == 0 ? faces.front() : faces.back();
    }
    std::vector values{formula(at, 0)};
    for (int sample = 1; sample <= samples_of_a_run; ++sample)
      values.push_back(formula(at, problem_.timing.end * scattered(sample)));
    const auto [lowest, highest] = std::ranges::minmax(values);
    range = std::max(range, highest - lowest);
    signals_.push_back({&formula, at, 0});
  }
  for (std::size_t n = first; n < signals_.size(); ++n) signals_[n].range = range;
}

bool Forcing::changes(double from, double to, int samples, double share) const {
  return std::ranges::any_of(signals_, [&](const Signal& signal) {
    const double first = (*signal.formula)(signal.at, from);
    for (int n = 0; n < samples && signal.range > 0; ++n) {
      if (std::fabs((*signal.formula)(signal.at, std::lerp(from, to, scattered(n))) - first) >
          share * signal.range)
        return true;
    }
    return false;
  });
}

bool Forcing::bends(double from, double to) const {
  return std::ranges::any_of(signals_, [&](const Signal& signal) {
    const auto value = [&](double share) { return (*signal.formula)(signal.at, std::lerp(from, to, share)); };
    const double inner = scattered(1);
    return signal.range > 0 &&
           std::fabs(value(inner) - std::lerp(value(0), value(1), inner)) > 0.002 * signal.range;
  });
}

double Forcing::resolving_step(double t, double dt) const {
  for (int halving = 0; halving < 10 && (changes(t, t + dt, 3, 0.1) || bends(t, t + dt)); ++halving) dt /= 2;
  return dt;
}

bool Forcing::has_ceased(double t, double share) const {
  return !changes(t, problem_.timing.end, samples_of_a_run, share);
}

}  // namespace heptad::flow

// Receivers against the closed forms of point sources.

#include <functional>
#include <numbers>

#include "postprocess/diagnostics/diagnostics.hpp"
#include "tests/discretization/acoustics/problems.hpp"

namespace heptad::acoustics {
namespace {

using std::numbers::pi;

constexpr Ricker pulse{4, 0.3};

double ricker(double t) {
  const double a = std::pow(pi * pulse.frequency * (t - pulse.delay), 2);
  return (1 - 2 * a) * std::exp(-a);
}

// Returns the exact pressure of a point source in open space, for a wave speed of 1.
double in_open_space(int dimensions, const Point& source, const Point& at, double t) {
  const double r = std::hypot(at[0] - source[0], at[1] - source[1], at[2] - source[2]);
  if (dimensions == 3) return ricker(t - r) / (4 * pi * r);
  double sum = 0;
  constexpr double ds = 0.004;
  for (int n = 0; n < 1000; ++n) {
    const double s = (n + 0.5) * ds;
    sum += dimensions == 2 ? ricker(t - r * std::cosh(s)) / (2 * pi) : ricker(t - r - s) / 2;
  }
  return sum * ds;
}

struct Record {
  std::vector<double> times;
  std::vector<double> pressure;
};

class Receivers : public OnEachBackend {
 protected:
  // Records the receivers, with the time step that the model chooses.
  Record record(const Problem& problem, const std::vector<Point>& receivers) {
    WaveModel model(context(), std::make_shared<Problem>(problem));
    Diagnostics results(context(), model, {}, {{receivers}});
    Record found;
    const double dt = model.plan().step;
    for (int n = 0; n * dt < problem.end; ++n) {
      model.advance(n * dt, dt);
      results.enqueue((n + 1) * dt);
      results.finish();
      found.times.push_back((n + 1) * dt);
      std::ranges::copy(results.samples(), std::back_inserter(found.pressure));
    }
    return found;
  }

  // Returns the largest error at a receiver, as a fraction of the exact peak.
  double error_at(const Problem& problem, const Point& at, const std::function<double(double)>& exact) {
    const Record gather = record(problem, {at});
    std::vector<double> expected(gather.times.size());
    std::ranges::transform(gather.times, expected.begin(), exact);
    return largest_difference(gather.pressure, expected) / largest_difference(expected);
  }
};
INSTANTIATE_TEST_SUITE_P(On, Receivers, each_backend(), backend_label);

// A small grid, so that echoes of the absorbing sides would arrive in time, and at a slant.
Problem open_space(Scheme scheme, int dimensions, int cells, const Point& source, double stretch = 1) {
  Problem problem = unit_box(scheme, cube(cells, dimensions), stretch);
  for (int axis = 0; axis < dimensions; ++axis) {
    for (double& face : problem.grid.axes[axis].faces) face *= dimensions == 3 ? 0.125 : 0.25;
  }
  absorb_all_round(problem, dimensions == 3 ? 8 : 20);
  problem.point_sources.push_back({source, pulse});
  problem.end = dimensions == 3 ? 0.65 : 0.9;
  return problem;
}

TEST_P(Receivers, MatchThePointSourceOfEachDimensionWithinOnePercent) {
  const std::array<Point, 3> sources{{{0.051, 0.5, 0.5}, {0.051, 0.043, 0.5}, {0.021, 0.033, 0.027}}};
  const std::array<Point, 3> receivers{{{0.233, 0.5, 0.5}, {0.233, 0.11, 0.5}, {0.103, 0.09, 0.081}}};
  for (const Scheme scheme : both_schemes) {
    for (int n = 0; n < 3; ++n) {
      const int cells = (scheme == Scheme::adi ? 60 : 16) / (n == 2 ? 2 : 1);
      const auto exact = [&](double t) { return in_open_space(n + 1, sources[n], receivers[n], t); };
      EXPECT_LT(error_at(open_space(scheme, n + 1, cells, sources[n]), receivers[n], exact), 0.01)
          << name_of(scheme) << ", " << n + 1 << "D";
    }
  }
}

TEST_P(Receivers, SeeTheImageOfASourceBesideAWallOnAnyGrid) {
  const Point source{0.06, 0.004, 0.5};
  const Point at{0.15, 0.1, 0.5};
  for (const Scheme scheme : both_schemes) {
    for (const SideKind wall : {SideKind::rigid, SideKind::free}) {
      Problem problem = open_space(scheme, 2, 70, source, wall == SideKind::free ? 1 : 3);
      problem.sides[2] = {wall};
      problem.density = 800;
      const auto exact = [&](double t) {
        return in_open_space(2, source, at, t) +
               (wall == SideKind::free ? -1 : 1) * in_open_space(2, {source[0], -source[1], 0.5}, at, t);
      };
      EXPECT_LT(error_at(problem, at, exact), 0.01) << name_of(scheme);
    }
  }
}

// Water lies below 0.5 and air above. In either direction, a transmitted pulse is scaled by 2 Z2 / (Z1 + Z2).
TEST_P(Receivers, AreRightBesideAJumpOfDensity) {
  for (const Scheme scheme : both_schemes) {
    for (const double cells_away : {0.1, 0.75, 1.0, 2.0, 3.0}) {
      Problem problem = unit_box(scheme, {300, 0, 0});
      add_region(problem, "x < 0.5", 4, 800);
      absorb_all_round(problem);
      const Point in_water{0.2, 0.5, 0.5};
      const Point in_air{0.5 + cells_away / 300, 0.5, 0.5};
      const auto exact = [&](double t) {
        return 4 * 2.0 / 3201 * in_open_space(1, {}, {0.3 / 4 + cells_away / 300}, t);
      };
      problem.point_sources = {{in_water, pulse}};
      EXPECT_LT(error_at(problem, in_air, exact), 0.01) << name_of(scheme) << ", " << cells_away;
      problem.point_sources = {{in_air, pulse, 1.0 / 800}};
      EXPECT_LT(error_at(problem, in_water, exact), 0.01) << name_of(scheme) << ", " << cells_away;
    }
  }
}

TEST_P(Receivers, MayChangePlacesWithTheSource) {
  for (const Scheme scheme : both_schemes) {
    Problem problem = unit_box(scheme, {23, 19, 0});
    problem.speed = Formula::parse("1 + 0.3*sin(977*x + 613*y)");
    problem.sides[0].kind = SideKind::free;
    problem.grid.axes[1].periodic = true;
    problem.step = 0.01;
    const auto trace = [&](const Point& from, const Point& to) {
      problem.point_sources = {{from, pulse}};
      return record(problem, {to}).pressure;
    };
    const std::vector<double> there = trace({0.02, 0.99, 0.5}, {0.4, 0.31, 0.5});
    const std::vector<double> back = trace({0.4, 0.31, 0.5}, {0.02, 0.99, 0.5});
    // ADI's source enters between its sweeps, and its receivers read within one.
    EXPECT_LT(largest_difference(there, back),
              (scheme == Scheme::adi ? 0.03 : 1e-12) * largest_difference(there));
  }
}

TEST_P(Receivers, ComeAfterTheResultsInARecordThatIsReadLate) {
  Problem problem = unit_box(Scheme::leapfrog, {20, 0, 0});
  problem.pressure = Formula::parse("2 + cos(pi*x)");
  WaveModel model(context(), std::make_shared<Problem>(problem));
  std::vector<ResultRequest> requests(5);
  const std::array kinds{ResultKind::maximum, ResultKind::probe, ResultKind::mean, ResultKind::energy_stored,
                         ResultKind::minimum};
  for (int n = 0; n < 5; ++n) requests[n].kind = kinds[n];
  requests[1].points = {{0, 0.5, 0.5}};
  Diagnostics results(context(), model, requests, {{{{1, 0.5, 0.5}}}});
  for (int n = 0; n < 50; ++n) {
    model.enqueue_step(n * 0.005, 0.005);
    results.enqueue((n + 1) * 0.005);
  }
  for (int n = 1; n <= 50; ++n) {
    const double swing = std::cos(pi * n * 0.005);
    const double in_end_cell = swing * std::cos(pi / 40);
    const std::span<const double> values = results.finish();
    EXPECT_LT(largest_difference({values.begin(), values.end()},
                                 {2 + in_end_cell, 2 + swing, 2, 2.25, 2 - in_end_cell}),
              1e-4);
    EXPECT_NEAR(results.samples()[0], 2 - swing, 1e-4);
  }
}

}  // namespace
}  // namespace heptad::acoustics

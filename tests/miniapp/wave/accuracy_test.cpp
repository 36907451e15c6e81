// Traces against exact ones, which are summed over frequency. Time goes as exp(i omega t).
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <complex>
#include <functional>
#include <numbers>
#include <random>

#include "miniapp/input/sample_table.hpp"
#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

using Phasor = std::complex<double>;
using Response = std::function<Phasor(double omega)>;

constexpr Phasor imaginary_unit{0, 1};

// All cases have a speed of 1 and a Ricker wavelet of frequency 1, so lengths are in wavelengths.
constexpr double peak_omega = 2 * std::numbers::pi;

Phasor hankel(double order, double x) { return {std::cyl_bessel_j(order, x), -std::cyl_neumann(order, x)}; }

Phasor green(int dimensions, double k, double r) {
  if (dimensions == 2) return -0.25 * imaginary_unit * hankel(0, k * r);
  return std::polar(1.0, -k * r) /
         (dimensions == 1 ? 2 * k * imaginary_unit : Phasor(4 * std::numbers::pi * r));
}

class WaveAccuracy : public CaseTest {
 protected:
  // Returns the largest error of a result's history, over the exact peak. The sum repeats after eight runs.
  double trace_error(const Response& response, int result = 0) const {
    const Samples found = input::read_samples(scratch.path("out/history.csv"), {2 + result}, {}).front();
    const double spacing = peak_omega / (8 * found.times.back());
    std::vector<double> exact(found.times.size());
    for (int line = 1; line * spacing < 4 * peak_omega; ++line) {
      const double x = line * spacing / peak_omega;
      const Phasor part = 4 * x * x * std::exp(-x * x) / std::sqrt(std::numbers::pi) * spacing / peak_omega *
                          response(x * peak_omega);
      for (std::size_t n = 0; n < exact.size(); ++n)
        exact[n] += (part * std::polar(1.0, x * peak_omega * (found.times[n] - 1.5))).real();
    }
    double error = 0;
    double peak = 0;
    for (std::size_t n = 0; n < exact.size(); ++n) {
      error = std::max(error, std::fabs(found.values[n] - exact[n]));
      peak = std::max(peak, std::fabs(exact[n]));
    }
    return error / peak;
  }
};
INSTANTIATE_TEST_SUITE_P(On, WaveAccuracy, each_backend(), backend_label);

// The last axis may be stretched, and may have a free surface at 0.
struct RandomShot {
  int dimensions;
  bool has_surface;
  std::string text = "model: wave\nmedium: {speed: 1}\ngrid:\n";
  Point source{};
  Point receiver{};

  RandomShot(int trial, std::mt19937& random)
      : dimensions(std::array{1, 2, 2, 2, 3}[trial % 5]), has_surface(dimensions > 1 && trial % 3 == 0) {
    const auto between = [&](double from, double to) {
      return std::uniform_real_distribution(from, to)(random);
    };
    const bool is_adi = dimensions < 3 && trial % 7 == 0;
    const double points = is_adi ? between(35, 45) : between(9, 14);
    std::vector<std::string> sides;
    for (int a = 0; a < dimensions; ++a) {
      const double length = a > 0 ? between(1, 2) : between(2, is_adi || dimensions == 3 ? 3 : 20);
      const bool is_last = a + 1 == dimensions;
      text += fmt::format("  {}: {{from: 0, to: {}, cells: {:.0f}, stretch: {{toward: 0.4, ratio: {}}}}}\n",
                          axis_names[a], length, length * points,
                          is_last && trial % 4 == 1 ? between(1.05, 1.3) : 1);
      source[a] = length * between(0.03, a == 0 ? 0.2 : 0.97);
      receiver[a] = length * between(a == 0 ? 0.6 : 0.03, 0.97);
      sides.emplace_back(side_names[2 * a + 1]);
      if (!is_last || !has_surface) sides.emplace_back(side_names[2 * a]);
    }
    const auto listed = [&](const Point& point) {
      return fmt::format("[{}]", fmt::join(point.begin(), point.begin() + dimensions, ", "));
    };
    text += fmt::format(
        "sources: [{{at: {}, ricker: {{frequency: 1}}}}]\nresults: {{p: {{probe: pressure, at: {}}}}}\n"
        "time: {{end: {}, scheme: {}}}\nboundaries:\n  far: {{side: [{}], absorbing: true}}\n",
        listed(source), listed(receiver), length_of(receiver - source) + 3.5, is_adi ? "adi" : "auto",
        fmt::join(sides, ", "));
    if (has_surface)
      text += fmt::format("  top: {{side: {}, pressure: 0}}\n", side_names[2 * dimensions - 2]);
  }

  Phasor operator()(double omega) const {
    Point image = source;
    image[dimensions - 1] *= -1;
    return green(dimensions, omega, length_of(receiver - source)) -
           (has_surface ? green(dimensions, omega, length_of(receiver - image)) : 0);
  }
};

TEST_P(WaveAccuracy, TheEstimateIsWithinAFactorOfTwoOfTheTrueError) {
  std::mt19937 random(24);
  std::vector<double> ratios;
  for (int trial = 0; trial < 20; ++trial) {
    const RandomShot shot(trial, random);
    ASSERT_THAT(run(shot.text), exits(0)) << shot.text;
    ratios.push_back(trace_error(shot) / result("error_estimate"));
  }
  std::ranges::sort(ratios);
  EXPECT_LT(ratios[19], 2);
  EXPECT_GT(ratios[5], 0.5);
}

constexpr const char* long_tube = R"(model: wave
grid: {x: {from: 0, to: 22, cells: 330}}
medium: {speed: 1, density: 1}
sources: [{at: 1, ricker: {frequency: 1}}]
boundaries: {ends: {side: [x_min, x_max], absorbing: true}}
time: {end: 25}
results: {p: {probe: pressure, at: 21}}
)";

TEST_P(WaveAccuracy, ATighterToleranceIsMetAndSinglePrecisionMeetsTheUsualOne) {
  const Response exact = [](double omega) { return green(1, omega, 20); };
  ASSERT_THAT(run(long_tube, {"tolerance=1e-4", "grid.x.cells=500"}), passes_silently());
  EXPECT_LT(trace_error(exact), 1e-4);
  ASSERT_THAT(run(long_tube, {"precision=single"}), passes_silently());
  EXPECT_LT(trace_error(exact), 0.01);
}

// Kjartansson's medium (1979) has the wavenumber omega (i omega / omega_0)^-gamma / cos(pi gamma / 2).
TEST_P(WaveAccuracy, APulseKeepsAConstantQ) {
  for (const auto& [quality, frequency] : {std::pair{15.0, 1.0}, {60.0, 1.0}, {40.0, 30.0}}) {
    ASSERT_THAT(run(long_tube, {fmt::format("medium.q={{value: {}, frequency: {}}}", quality, frequency)}),
                exits(0));
    const double gamma = std::atan(1 / quality) / std::numbers::pi;
    const double reference = frequency * peak_omega;
    const double error = trace_error([&](double omega) {
      const Phasor k = omega * std::pow(imaginary_unit * omega / reference, -gamma) /
                       std::cos(std::numbers::pi * gamma / 2);
      return std::exp(-20.0 * imaginary_unit * k) / (2.0 * imaginary_unit * k);
    });
    EXPECT_LT(error, 0.02) << quality;
    EXPECT_LT(error, 2 * result("error_estimate")) << quality;
  }
}

// The probe hears the direct wave and one echo. The beds are sediment, steel, air under water, and water
// under air.
TEST_P(WaveAccuracy, AnEchoComesFromWhereTheBedIsGiven) {
  std::mt19937 random(4);
  for (const auto& [speed, density] : {std::pair{1.4, 1.9}, {3.9, 7.8}, {0.9, 0.0012}, {4.4, 830.0}}) {
    const double bed = std::uniform_real_distribution(3.0, 3.5)(random);
    const double reflection = (speed * density - 1) / (speed * density + 1);
    const std::string as_region =
        fmt::format("regions=[{{x: [{}, 5], speed: {}, density: {}}}]", bed, speed, density);
    const std::string as_formula = fmt::format(
        "medium={{speed: 'if(x > {0}, {1}, 1)', density: 'if(x > {0}, {2}, 1)'}}", bed, speed, density);
    for (const std::string& medium : {as_region, as_formula}) {
      ASSERT_THAT(
          run(long_tube, {"grid.x={from: 0, to: 5, cells: 150}", "time.end=8", "results.p.at=1.6", medium}),
          exits(0));
      EXPECT_LT(trace_error([&](double omega) {
                  return green(1, omega, 0.6) + reflection * green(1, omega, 2 * bed - 2.6);
                }),
                0.012)
          << medium;
    }
  }
}

constexpr const char* cylinder = R"(model: wave
grid: {x: {from: -2.52, to: 2.48, cells: 75}, y: {from: -1.49, to: 1.51, cells: 45}}
medium: {speed: 1}
tolerance: 0.05
regions: [{boundary: rock, where: x^2 + y^2 < 0.8^2}]
sources: [{at: [-2.3, 0], ricker: {frequency: 1}}]
boundaries: {far: {side: [x_min, x_max, y_min, y_max], absorbing: true}}
time: {end: 8}
results: {p: {probe: pressure, at: [[1.8, 0], [1.8*cos(0.3), 1.8*sin(0.3)], [1.8*cos(0.7), 1.8*sin(0.7)]]}}
)";

TEST_P(WaveAccuracy, TheShadowOfACylinderIsThatOfItsSeries) {
  for (const bool is_free : {false, true}) {
    ASSERT_THAT(run(cylinder, {is_free ? "boundaries.rock={pressure: 0}" : "boundaries.rock={}"}),
                passes_silently());
    for (int n = 0; const double angle : {0.0, 0.3, 0.7}) {
      const Response series = [&](double k) {
        Phasor sum = green(2, k, std::abs(std::polar(1.8, angle) + 2.3));
        for (int m = 0; m < 0.8 * k + 8; ++m) {
          const Phasor on_wall =
              is_free ? hankel(m, 0.8 * k) : m / (0.8 * k) * hankel(m, 0.8 * k) - hankel(m + 1, 0.8 * k);
          sum += (m == 0 ? 0.25 : 0.5) * imaginary_unit * on_wall.real() / on_wall * hankel(m, 2.3 * k) *
                 hankel(m, 1.8 * k) * std::cos(m * (angle - std::numbers::pi));
        }
        return sum;
      };
      EXPECT_LT(trace_error(series, n++), is_free ? 0.01 : 0.025) << angle;
    }
  }
}

// A plane wall has an image, which is negated if the wall is free. The source lies a third of a cell from it.
TEST_P(WaveAccuracy, AShotJustBelowASlopeIsRight) {
  const Point normal{-0.28, 0.96, 0};
  const Point source = Point{-1.92, -0.56, 0} - 0.01 * normal;
  for (const bool is_free : {false, true}) {
    const Point probe = is_free ? Point{-1, -1.3, 0} : Point{1.92, 0.56, 0} - 0.1 * normal;
    ASSERT_THAT(
        run(cylinder, {"regions.0.where=0.96*y > 0.28*x", "grid.x.cells=150", "grid.y.cells=90", "time.end=7",
                       "tolerance=0.025", is_free ? "boundaries.rock={pressure: 0}" : "boundaries.rock={}",
                       fmt::format("sources.0.at=[{}, {}]", source[0], source[1]),
                       fmt::format("results.p.at=[{}, {}]", probe[0], probe[1])}),
        passes_silently());
    const Response exact = [&](double k) {
      return green(2, k, length_of(probe - source)) +
             (is_free ? -1.0 : 1.0) * green(2, k, length_of(probe - source - 0.02 * normal));
    };
    EXPECT_LT(trace_error(exact), is_free ? 2 * result("error_estimate") : 0.02) << is_free;
  }
}

// By d'Alembert, half of the initial pressure travels each way.
TEST_P(WaveAccuracy, TheEstimateSeesTheFinePartOfAnInitialField) {
  for (const char* shape : {"exp(-(x - 5)^2) + 0.3*exp(-((x - 5)/0.15)^2)", "max(1 - abs(x - 5), 0)"}) {
    ASSERT_THAT(run(long_tube, {"sources=[]", "time.end=20", fmt::format("initial.pressure={}", shape)}),
                exits(0, "it needs"));
    const Samples found = input::read_samples(scratch.path("out/history.csv"), {2}, {}).front();
    const Formula initial = Formula::parse(shape);
    double error = 0;
    for (std::size_t n = 0; n < found.times.size(); ++n)
      error = std::max(error, std::fabs(2 * found.values[n] - initial({21 - found.times[n]})) / initial({5}));
    EXPECT_THAT(error / result("error_estimate"), testing::AllOf(testing::Gt(0.5), testing::Lt(2))) << shape;
  }
}

// The pulse returns to its place after every two crossings, and its mean makes the potential grow.
TEST_P(WaveAccuracy, SinglePrecisionKeepsItsDigitsInAClosedTube) {
  ASSERT_THAT(
      run(long_tube, {"sources=[]", "boundaries={}", "precision=single", "grid.x.cells=110", "time.end=4400",
                      "tolerance=0.001", "initial.pressure=1 + exp(-(x/2)^2)", "results.p.at=0"}),
      exits(0));
  EXPECT_NEAR(result("p"), 2, 0.001);
}

TEST_P(WaveAccuracy, AirAboveTheSeaNeedNotBeResolved) {
  ASSERT_THAT(run(long_tube, {"regions=[{x: [0, 0.5], speed: 0.22, density: 0.0012}]", "tolerance=0.05"}),
              passes_silently());
  EXPECT_LT(trace_error([](double omega) { return green(1, omega, 20) - green(1, omega, 21); }), 0.01);
}

// The last plate holds the centres of its cells. One probe lies on the plate, and one sees a grazing echo.
TEST_P(WaveAccuracy, AThinPlateEchoesFromWhereItLies) {
  for (const double place : {0.02, 0.055, 0.03}) {
    ASSERT_THAT(run(R"(model: wave
parameters: {a: 0}
grid: {x: {from: -2, to: 1, cells: 45}, y: {from: -1, to: 3, cells: 60}}
medium: {speed: 1}
regions: [{boundary: plate, x: [a, a + 0.006]}]
sources: [{at: [-1, 0], ricker: {frequency: 1}}]
boundaries: {far: {side: [x_min, x_max, y_min, y_max], absorbing: true}}
time: {end: 7}
results: {grazing: {probe: pressure, at: [-0.5, 2.5]}, touching: {probe: pressure, at: [a, 1]}}
)",
                    {fmt::format("parameters.a={}", place)}),
                passes_silently());
    const auto seen_from = [&](double x, double y) {
      return [=](double omega) {
        return green(2, omega, std::hypot(x + 1, y)) + green(2, omega, std::hypot(x - 1 - 2 * place, y));
      };
    };
    EXPECT_LT(trace_error(seen_from(-0.5, 2.5), 0), 0.01) << place;
    EXPECT_LT(trace_error(seen_from(place, 1), 1), 0.02) << place;
  }
}

TEST_P(WaveAccuracy, APlateThinnerThanACellLetsNothingThrough) {
  for (const char* shape : {"x: [0.01, 0.015]", "where: abs(x + 0.4*y) < 0.01", "where: abs(x - y) < 0.03"}) {
    ASSERT_THAT(run(cylinder, {fmt::format("regions=[{{boundary: wall, {}}}]", shape),
                               "boundaries.far.side=[x_min, x_max]",
                               "results={p: {probe: pressure, at: [2, 0], over_time: maximum}}"}),
                exits(0));
    EXPECT_LT(result("p"), 1e-9) << shape;
  }
}

}  // namespace
}  // namespace heptad

// The frequency domain, against closed forms.
#include <complex>
#include <numbers>

#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class Helmholtz : public CaseTest {
 protected:
  std::vector<double> frequencies() const { return summary()["results"]["frequencies"]; }
  std::complex<double> pressure() const { return {result("re"), result("im")}; }

  static constexpr const char* square = R"yaml(model: helmholtz
grid: {x: {from: 0, to: 1, cells: 64}, y: {from: 0, to: 1, cells: 64}}
medium: {speed: 1}
boundaries: {edge: {side: [x_min, x_max, y_min, y_max], pressure: 0}}
)yaml";

  static constexpr const char* duct = R"yaml(model: helmholtz
grid: {x: {from: 0, to: 2, cells: 800}}
medium: {speed: 1}
boundaries: {open: {side: [x_min, x_max], absorbing: true}}
frequency: 1
sources: [{at: 0.3}]
results: {re: {probe: real, at: 1.6}, im: {probe: imaginary, at: 1.6}}
)yaml";

  // The wave of a unit source in one dimension.
  static std::complex<double> wave(std::complex<double> k, double distance) {
    constexpr std::complex<double> i(0, 1);
    return i / (2.0 * k) * std::exp(i * k * distance);
  }

  static constexpr double two_pi = 2 * std::numbers::pi;
};
INSTANTIATE_TEST_SUITE_P(On, Helmholtz, each_backend(), backend_label);

TEST_P(Helmholtz, ASquareHasADoubleMode) {
  for (const char* compression : {"solver.compression=0", "solver.compression=1e-8"}) {
    ASSERT_THAT(run(square, {"modes={count: 4, near: 0}", compression}), passes_silently());
    EXPECT_THAT(frequencies(), Pointwise(DoubleNear(6e-8), {0.7070358, 1.1176524, 1.1176524, 1.4136457}));
  }
  ASSERT_THAT(run(square, {"modes={count: 3, near: 1.1176524}"}), passes_silently());
  EXPECT_THAT(frequencies(), Pointwise(DoubleNear(6e-8), {1.1176524, 1.1176524, 1.4136457}));
}

TEST_P(Helmholtz, APeriodicCubeHasSixEqualModes) {
  const std::string axis = "={from: 0, to: 1, cells: 7, periodic: true}";
  ASSERT_THAT(
      run(square, {"grid.x" + axis, "grid.y" + axis, "grid.z" + axis, "boundaries={}", "modes={count: 7}"}),
      exits(0, "frequencies are off"));
  std::vector<double> exact(7, 14 * std::sin(two_pi / 14) / two_pi);
  exact[0] = 0;
  EXPECT_THAT(frequencies(), Pointwise(DoubleNear(1e-9), exact));
}

// Each room has a uniform mode, one across the wall and one along it.
TEST_P(Helmholtz, AThinWallPartsTwoRoomsWhereItLies) {
  for (const double place : {0.505, 0.512, 0.519}) {
    ASSERT_THAT(run(R"yaml(model: helmholtz
parameters: {a: 0}
grid: {x: {from: 0, to: 1, cells: 40}, y: {from: 0, to: 0.4, cells: 32}}
medium: {speed: 2}
regions: [{boundary: wall, x: [a, a + 0.002]}]
modes: {count: 6}
)yaml",
                    {"parameters.a=" + std::to_string(place)}),
                passes_silently());
    EXPECT_THAT(frequencies(),
                Pointwise(DoubleNear(0.003), {0.0, 0.0, 1 / place, 1 / (0.998 - place), 2.5, 2.5}));
  }
}

TEST_P(Helmholtz, ThinCellsKeepTheirModesOrAreRefused) {
  const Arguments rigid{"boundaries={}", "modes={count: 3}"};
  ASSERT_THAT(run(square, {rigid[0], rigid[1],
                           "grid={x: {from: 0, to: 1, cells: 400, stretch: {toward: 0, ratio: 1e6}}}"}),
              passes_silently());
  EXPECT_THAT(frequencies(), Pointwise(DoubleNear(3e-3), {0.0, 0.5, 1.0}));
  EXPECT_THAT(run(square, {rigid[0], rigid[1], "grid.y={from: 0, to: 1e-7, cells: 40}"}), exits(3));
}

// The wave is evanescent along x, and exact along y.
TEST_P(Helmholtz, APhaseAlongOneCellHasNoError) {
  ASSERT_THAT(run(duct, {"grid.y={from: 0, to: 1, cells: 1, periodic: true, phase: 100}",
                         "frequency=sqrt(100^2 - 4)/(2*pi)", "sources=[{at: [0.3, 0.5]}]",
                         "results.re.at=[1.6, 0.5]", "results.im.at=[1.6, 0.5]", "boundaries={}"}),
              passes_silently());
  EXPECT_NEAR(result("re"), std::cosh(0.6) * std::cosh(0.8) / (2 * std::sinh(4)), 1e-6);
}

TEST_P(Helmholtz, APhaseShiftsTheBands) {
  ASSERT_THAT(run(square, {"grid={x: {from: 0, to: 1, cells: 401, periodic: true, phase: 1}}",
                           "boundaries={}", "modes={count: 3}"}),
              passes_silently());
  EXPECT_THAT(frequencies(), Pointwise(DoubleNear(3e-5), {1 / two_pi, 1 - 1 / two_pi, 1 + 1 / two_pi}));
}

// The first zero of the derivative of Bessel's J3 is 4.2011889.
TEST_P(Helmholtz, ASectorOrOneCellGivesAModeOfADisc) {
  for (const char* theta : {"{from: 0, to: pi/6, cells: 16, periodic: true, phase: pi/2}",
                            "{from: 0, to: 2*pi, cells: 1, phase: 6*pi}"}) {
    ASSERT_THAT(run(square, {std::string("grid={r: {from: 0, to: 1, cells: 80}, theta: ") + theta + "}",
                             "boundaries={}", "modes={count: 1}"}),
                passes_silently());
    EXPECT_NEAR(frequencies().at(0), 0.66864, 3e-4);
  }
}

// The first zeros of J0 and of the derivative of J1 are 2.4048256 and 1.8411838.
TEST_P(Helmholtz, CutCellsGiveTheModesOfACircle) {
  const Arguments circle{"regions=[{boundary: rim, where: (x - 0.5)^2 + (y - 0.5)^2 > 0.4^2}]",
                         "modes={count: 3}"};
  ASSERT_THAT(run(square, {circle[0], circle[1], "boundaries={rim: {pressure: 0}}"}), passes_silently());
  EXPECT_NEAR(frequencies().at(0), 2.4048256 / (0.4 * two_pi), 1e-3);
  ASSERT_THAT(run(square, {circle[0], circle[1], "boundaries={}"}), passes_silently());
  EXPECT_THAT(frequencies(),
              Pointwise(DoubleNear(1e-3), {0.0, 1.8411838 / (0.4 * two_pi), 1.8411838 / (0.4 * two_pi)}));
}

TEST_P(Helmholtz, WavesCrossInterfacesAndLoseByLossOrQuality) {
  ASSERT_THAT(run(duct), passes_silently());
  EXPECT_LT(std::abs(pressure() - wave(two_pi, 1.3)), 5e-5);
  ASSERT_THAT(run(duct, {"loss=0.05"}), passes_silently());
  EXPECT_LT(std::abs(pressure() - wave({two_pi, 0.05 * two_pi}, 1.3)), 5e-5);
  ASSERT_THAT(run(duct, {"medium.q=10"}), passes_silently());
  EXPECT_LT(std::abs(pressure() - wave({two_pi, two_pi * std::tan(std::atan(0.1) / 2)}, 1.3)), 5e-5);
  ASSERT_THAT(run(duct, {"medium.density=2", "regions=[{x: [1.0013, 2], speed: 2, density: 3}]"}),
              passes_silently());
  EXPECT_LT(std::abs(pressure() - 1.5 * wave(two_pi, 0.7013 + 0.5987 / 2)), 1e-4);
}

TEST_P(Helmholtz, ASourceNarrowerThanACellCountsInFull) {
  ASSERT_THAT(
      run(duct, {"sources=[{formula: exp(-((x - 0.301)/1e-4)^2)/(1e-4*sqrt(pi)), amplitude: 2, phase: 1}]"}),
      passes_silently());
  EXPECT_LT(std::abs(pressure() - std::polar(2.0, 1.0) * wave(two_pi, 1.299)), 5e-4);
}

TEST_P(Helmholtz, ASourceOnTheAxisOfACylinderIsSpherical) {
  ASSERT_THAT(run(duct, {"grid={r: {from: 0, to: 0.8, cells: 40}, z: {from: -0.6, to: 0.6, cells: 60}}",
                         "boundaries.open.side=[r_max, z_min, z_max]", "sources=[{at: [0, 0]}]",
                         "results.re.at=[0.4, 0.3]", "results.im.at=[0.4, 0.3]"}),
              passes_silently());
  EXPECT_LT(std::abs(pressure() + 1 / two_pi), 5e-4);
}

TEST_P(Helmholtz, ARepeatedMediumIsAHalfSpace) {
  const Arguments half{"grid.x={from: 0, to: 1, cells: 100}",
                       "frequency=0.6",
                       "loss=0.01",
                       "sources=[{at: 0}]",
                       "results.re.at=1",
                       "results.im.at=1",
                       "boundaries={bulk: {side: x_max, repeat: true}}"};
  ASSERT_THAT(run(duct, half), passes_silently());
  EXPECT_NEAR(result("states"), 0.3561791, 1e-7);
  EXPECT_LT(std::abs(pressure() - 2.0 * wave({0.6 * two_pi, 0.006 * two_pi}, 1)), 2e-4);
}

// The first is the resonance of the grid, and the second that of the square itself.
TEST_P(Helmholtz, AResonanceIsNoAnswer) {
  for (const char* frequency :
       {"frequency=64*sqrt(2)*sin(pi/128)/pi", "frequency=0.7070358", "frequency=sqrt(0.5)"})
    EXPECT_THAT(run(square, {frequency, "sources=[{at: [0.3, 0.4]}]"}), exits(3, "resonance")) << frequency;
}

TEST_P(Helmholtz, TheErrorOfACoarseGridIsEstimated) {
  ASSERT_THAT(run(duct, {"grid.x.cells=24"}), exits(0, "points per wavelength"));
  EXPECT_NEAR(result("error_estimate") / std::abs(pressure() / wave(two_pi, 1.3) - 1.0), 1, 0.4);
  EXPECT_THAT(run(duct, {"grid.x.cells=40", "frequency=4"}), exits(3, "times the cells"));
}

TEST_P(Helmholtz, RefusesWhatItCannotSolve) {
  EXPECT_THAT(run(duct, {"sources=[]"}), exits(2, "nothing sounds"));
  EXPECT_THAT(run(duct, {"grid.x.phase=1"}), exits(2, "not periodic"));
  EXPECT_THAT(run(duct, {"boundaries={bulk: {side: x_max, repeat: true}}"}), exits(2, "`loss`"));
  EXPECT_THAT(run(square, {"modes={}", "boundaries.edge={side: x_min, absorbing: true}"}),
              exits(2, "loses no sound"));
  const std::string axis = "={from: 0, to: 1, cells: 300}";
  EXPECT_THAT(
      run(duct, {"grid.x" + axis, "grid.y" + axis, "grid.z" + axis, "sources=[{formula: 1}]", "results={}"}),
      exits(4, "bytes"));
}

}  // namespace
}  // namespace heptad

#include <numbers>

#include "tests/discretization/acoustics/problems.hpp"

namespace heptad::acoustics {
namespace {

using Wave = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, Wave, each_backend(), backend_label);

Problem with_every_side(Scheme scheme, Index cells) {
  Problem problem = unit_box(scheme, cells);
  problem.speed = Formula::parse("1 + 0.3*sin(977*x + 613*y + 419*z)");
  problem.pressure = Formula::parse("sin(1e3*(x + 2)*(y + 3)*(z + 5))");
  problem.point_sources = {{{0.1, 0.2, 0.3}, Ricker{40, 0}}, {{0.11, 0.2, 0.3}, Formula::parse("sin(99*t)")}};
  problem.sides[0] = {SideKind::absorbing, 6};
  problem.sides[3] = {SideKind::free};
  problem.grid.axes[2].periodic = true;
  return problem;
}

// Under water lies a bed of three times its impedance: it reflects 0.5 of a pulse and transmits 1.5.
TEST_P(Wave, AnInterfaceReflectsByItsImpedance) {
  for (const Scheme scheme : both_schemes) {
    Problem problem = unit_box(scheme, {0, 0, 1000});
    add_region(problem, "z > 0.5", 1.5, 2);
    problem.pressure = Formula::parse("exp(-((z - 0.25)/0.04)^2)");
    problem.rate = Formula::parse("2*(z - 0.25)/0.04^2*exp(-((z - 0.25)/0.04)^2)");
    const Formula exact = Formula::parse("0.5*exp(-((z - 0.35)/0.04)^2) + 1.5*exp(-((z - 0.725)/0.06)^2)");
    EXPECT_LT(
        largest_difference(final_pressure(context(), problem, 0.4, 1000), at_centres(problem.grid, exact)),
        0.005)
        << name_of(scheme);
  }
}

TEST_P(Wave, AUniformDensityChangesNothingHoweverItIsWritten) {
  for (const Scheme scheme : both_schemes) {
    Problem problem = with_every_side(scheme, {15, 12, 9});
    const std::vector<double> plain = final_pressure(context(), problem, 0.2, 20);
    problem.density = Formula::parse("1000 + 0*x");
    EXPECT_LT(largest_difference(final_pressure(context(), problem, 0.2, 20), plain), 1e-12)
        << name_of(scheme);
  }
}

TEST_P(Wave, TheLineMethodDoesNotChangeTheAnswer) {
  Problem problem = with_every_side(Scheme::adi, {41, 37, 5});
  const std::vector<double> automatic = final_pressure(context(), problem, 0.2, 2);
  for (std::size_t method = 1; method < line_method_names.size(); ++method) {
    problem.lines = static_cast<LineMethod>(method);
    EXPECT_LT(largest_difference(final_pressure(context(), problem, 0.2, 2), automatic), 1e-11)
        << line_method_names[method];
  }
}

// The grid is large enough for the GPU kernels of large grids, and leaves partial tiles and spare lines.
TEST_P(Wave, AgreesWithTheCpuAndRepeatsBitForBit) {
  const int scale = GetParam() == Backend::cuda ? 8 : 1;
  std::vector problems{with_every_side(Scheme::adi, {90 * scale + 1, 110 * scale + 3, 0})};
  for (const int order : {2, 4, 6, 8}) {
    problems.push_back(
        with_every_side(Scheme::leapfrog, {19 * scale + order / 2, 16 * scale + 3, 13 * scale + 1}));
    problems.back().order = order;
  }
  for (const int variant : {0, 1, 2, 3}) {
    problems.push_back(
        with_every_side(Scheme::lax_wendroff, {19 * scale + variant, 16 * scale + 3, 13 * scale + 1}));
    problems.back().is_single = variant < 2;
    if (variant > 0) problems.back().density = Formula::parse("2 + sin(811*x + 547*y + 353*z)");
    if (variant == 3) problems.back().order = 2;
  }
  Context host(Backend::cpu);
  for (const Problem& problem : problems) {
    const std::vector<double> pressure = final_pressure(context(), problem, 0.003, 3);
    EXPECT_EQ(largest_difference(final_pressure(context(), problem, 0.003, 3), pressure), 0);
    EXPECT_LT(largest_difference(final_pressure(host, problem, 0.003, 3), pressure),
              problem.is_single ? 1e-5 : 1e-11);
  }
}

// An initial pressure too small to matter makes the scheme step every cell. The source starts with a jump.
TEST_P(Wave, LeavingOutTheCellsAheadOfTheFrontChangesNothing) {
  const int scale = GetParam() == Backend::cuda ? 8 : 1;
  for (const Scheme scheme : {Scheme::leapfrog, Scheme::lax_wendroff}) {
    Problem problem = unit_box(scheme, {320, 20 * scale, 20 * scale});
    for (const int axis : {1, 2})
      problem.grid.axes[axis].faces = uniform_faces({0, 0.0625 * scale}, 20 * scale);
    absorb_all_round(problem, 6);
    problem.density = Formula::parse("1 + x");
    problem.point_sources = {{{0.31, 0.03, 0.05}, Formula(1)}};
    const double end = 250 * 0.99 * plan_of(context(), problem).explicit_limit;
    const std::vector<double> near = final_pressure(context(), problem, end, 250);
    EXPECT_EQ(near[319], 0);
    problem.pressure = 1e-200;
    EXPECT_LT(largest_difference(near, final_pressure(context(), problem, end, 250)),
              1e-12 * largest_difference(near));
  }
}

TEST_P(Wave, TheExplicitLimitIsSharp) {
  for (const int order : {2, 4, 6, 8}) {
    Problem problem = unit_box(Scheme::leapfrog, {30, 20, 0});
    problem.order = order;
    problem.pressure = Formula::parse("sin(1e3*(x + 2)*(y + 3))");
    const double limit = plan_of(context(), problem).explicit_limit;
    EXPECT_LT(largest_difference(final_pressure(context(), problem, 300 * limit, 300)), 10);
    EXPECT_GT(largest_difference(final_pressure(context(), problem, 303 * limit, 300)), 1e6);
    problem.step = 1.01 * limit;
    problem.has_fixed_steps = true;
    EXPECT_THROW(plan_of(context(), problem), InputError);
  }
}

TEST_P(Wave, ThePhaseErrorIsForetold) {
  for (const Scheme scheme : both_schemes) {
    Problem problem = unit_box(scheme, {80, 0, 0});
    problem.pressure = Formula::parse("cos(8*pi*x)");
    problem.order = 2;
    problem.step = 1.0 / 160;
    problem.has_fixed_steps = true;
    // After two and a quarter periods, the pressure is the sine of the phase that is missing.
    const double lag =
        std::asin(final_pressure(context(), problem, 90.0 / 160, 90)[0] / problem.pressure({1.0 / 160}));
    const Resolution foretold = plan_of(context(), problem).resolution.value();
    EXPECT_NEAR(foretold.points_per_wavelength, 20, 0.1);
    EXPECT_NEAR(lag / (4.5 * std::numbers::pi) / foretold.speed_error, 1, 0.02) << name_of(scheme);
  }
}

TEST_P(Wave, APressureThatIsNotFiniteStopsTheRun) {
  Problem problem = unit_box(Scheme::adi, {8, 8, 0});
  problem.volume_sources.push_back({Formula::parse("1e300*t"), 1e300});
  EXPECT_THROW(final_pressure(context(), problem, 1, 10), NumericalError);
}

TEST_P(Wave, TheMemoryIsForetold) {
  for (const Scheme scheme : both_schemes) {
    Context own(GetParam());
    Problem problem = with_every_side(scheme, {50, 40, 30});
    problem.density = Formula::parse("1 + x");
    problem.rate = 1;
    final_pressure(own, problem, 1e-3, 1);
    const auto foretold = static_cast<double>(as_any(problem)->memory(own, true).model);
    EXPECT_NEAR(static_cast<double>(own.peak_bytes()) / foretold, 1, 0.01) << name_of(scheme);
  }
}

TEST(Wavelet, EvenSamplesAreInterpolatedWithinTheirBandAndCornersStay) {
  const Formula formula = Formula::parse("(1 - 2*(pi*25*(t - 0.08))^2)*exp(-(pi*25*(t - 0.08))^2)");
  Samples samples;
  for (int n = 0; n <= 40; ++n) {
    samples.times.push_back(n * 0.004);
    samples.values.push_back(formula({}, n * 0.004));
  }
  const Table dense{std::make_shared<Samples>(within_their_band(samples))};
  for (int n = 0; n < 150; ++n)
    EXPECT_NEAR(integral(dense, n * 1e-3, n * 1e-3 + 1e-4),
                integral(Ricker{25, 0.08}, n * 1e-3, n * 1e-3 + 1e-4), 3e-8);
  samples.times.back() += 0.1;
  EXPECT_EQ(within_their_band(samples).values, samples.values);
}

TEST(Wavelet, SamplesAndFormulasAgreeWithTheRickerTheyDescribe) {
  const Formula formula = Formula::parse("(1 - 2*(pi*20*(t - 0.1))^2)*exp(-(pi*20*(t - 0.1))^2)");
  Samples samples;
  for (int n = 0; n <= 2000; ++n) {
    samples.times.push_back(n * 1e-4);
    samples.values.push_back(formula({}, n * 1e-4));
  }
  for (const Wavelet& wavelet : {Wavelet(formula), Wavelet(Table{std::make_shared<Samples>(samples)})}) {
    EXPECT_NEAR(integral(wavelet, 0.09515, 0.0971), integral(Ricker{20, 0.1}, 0.09515, 0.0971), 1e-7);
    EXPECT_NEAR(spectrum_of(wavelet, 50).frequency, 20 * std::sqrt(1.25), 0.01);
  }
  EXPECT_DOUBLE_EQ(integral(Table{std::make_shared<Samples>(Samples{{1, 3}, {2, 4}}), 7}, 0, 9), 2.5);
  EXPECT_NEAR(share_before_start(Table{std::make_shared<Samples>(samples), -0.08}),
              share_before_start(Ricker{20, 0.02}), 1e-5);
  EXPECT_EQ(spectrum_of(Formula(7), 1).frequency, 0);
}

}  // namespace
}  // namespace heptad::acoustics

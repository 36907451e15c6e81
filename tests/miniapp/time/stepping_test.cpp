// What a user sees of chosen steps, tables and steady flows.
#include <fmt/format.h>

#include <numbers>
#include <random>
#include <valarray>

#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

// One cell of unit capacity, whose temperature is the integral of its source.
constexpr const char* lumped_body = R"yaml(model: heat
grid: {x: {from: 0, to: 1, cells: 1}}
materials: {m: {conductivity: 1, density: 1, specific_heat: 1}}
regions: [{source: load(t)}]
tables: {load: {points: [[1, 2], [2, 4], [3, 0]]}}
initial: 0
time: {end: 7}
results: {heat: {mean: temperature}}
)yaml";

// Between its walls the fluid settles to u = y, by the series of Couette's flow.
constexpr const char* couette_start = R"yaml(model: flow
grid: {x: {from: 0, to: 1, cells: 2, periodic: true}, y: {from: 0, to: 1, cells: 40}}
fluid: {viscosity: 1}
boundaries: {lid: {side: y_max, velocity: [1, 0]}}
time: steady
results: {u: {probe: velocity_x, at: [0.5, 0.5]}}
)yaml";

class ChosenSteps : public CaseTest {};
INSTANTIATE_TEST_SUITE_P(On, ChosenSteps, each_backend(), backend_label);

TEST_P(ChosenSteps, AreToldByCheckTheSummaryAndTheReport) {
  const std::string file = "cases/heat/late_pulse.yaml";
  EXPECT_THAT(heptad({"check", file}).out, HasSubstr("steps chosen for a tolerance of 0.001, by tr_bdf2"));
  ASSERT_THAT(run_file(file), testing::FieldsAre(0, HasSubstr(" rejected"), ""));
  EXPECT_LT(summary()["steps"].get<int>() + summary()["stepping"]["rejected"].get<int>(), 300);
  EXPECT_EQ(times_in_history().size(), summary()["steps"]);
  EXPECT_THAT(times_in_history(), testing::IsSupersetOf({100.0, 100.5}));
  EXPECT_THAT(scratch.read("out/case.yaml"), HasSubstr("scheme: auto"));
  EXPECT_THAT(scratch.read("out/report.html"), HasSubstr("Length of the step"));

  ASSERT_THAT(run_file(file, {"time.step=22"}), exits(0));
  EXPECT_THAT(times_in_history(), testing::ElementsAre(22, 44, 66, 88, 110));
}

TEST_P(ChosenSteps, AreNotAddedToThoseOfANamedScheme) {
  ASSERT_THAT(run(lumped_body, {"time={end: 7, step: 3.5, scheme: backward_euler}"}), passes_silently());
  EXPECT_EQ(summary()["steps"], 2);
  EXPECT_NEAR(result("heat"), 7, 1e-12);
}

// Crank-Nicolson is the best fixed scheme. It takes a solve for each step, and a chosen step takes three.
TEST_P(ChosenSteps, NeedAtMostTwiceTheSolvesOfFixedStepsOnTheHeatSink) {
  const auto hottest_at = [&](const std::string& time) {
    const Reply reply = run_file("cases/heat/heat_sink.yaml",
                                 {"grid.x.cells=24", "grid.y.cells=16", "grid.z.cells=12", "time=" + time});
    EXPECT_THAT(reply, exits(0));
    const std::string history = scratch.read("out/history.csv");
    std::valarray<double> values(6);
    for (int frame = 0; frame < 6; ++frame) {
      const std::string start = fmt::format("\n{},", 5 * (frame + 1));
      values[frame] = std::stod(history.substr(history.find(start) + start.size()));
    }
    return values;
  };
  const auto exact = hottest_at("{end: 30, tolerance: 2e-5}");
  const double error = std::abs(hottest_at("{end: 30}") - exact).max();
  const int solves = 3 * (summary()["steps"].get<int>() + summary()["stepping"]["rejected"].get<int>());
  const std::string fixed = fmt::format("{{end: 30, step: {}, scheme: crank_nicolson}}", 60.0 / solves);
  EXPECT_GT(std::abs(hottest_at(fixed) - exact).max(), error);
}

TEST_P(ChosenSteps, KeepSeededConcentrationsPositiveAndWhole) {
  std::mt19937 random(11);
  for (int trial = 0; trial < 6; ++trial) {
    const bool is_sealed = trial % 2 == 0;
    ASSERT_THAT(run(fmt::format(R"yaml(model: diffusion
grid: {{x: {{from: 0, to: 1, cells: 20}}, y: {{from: 0, to: 1, cells: 10}}}}
species: {{c: {{diffusivity: "if(x < 0.5, 1e{}, 1)", initial: "if(x < 0.05 and y < 0.1, 200, 0)"}}}}
regions: [{{x: [0.3, 1], uptake: "if(t > 0.0{}, {}, 0)"}}]
time: {{end: 1, tolerance: 0.0{}}}
results: {{lowest: {{minimum: c, over_time: minimum}}, amount: {{integral: c}}}}
)yaml",
                                random() % 4, 1 + random() % 9, is_sealed ? 0 : 5000, 1 + random() % 9)),
                passes_silently());
    EXPECT_GE(result("lowest"), 0) << trial;
    EXPECT_NEAR(result("amount"), is_sealed ? 1 : 0, 1e-6) << trial;
  }
}

TEST_P(ChosenSteps, AreSplitByAConvergenceStudy) {
  const Reply reply = heptad({"converge", "cases/heat/late_pulse.yaml", "--json", "--refine", "time"});
  ASSERT_EQ(reply.status, 0) << reply;
  const nlohmann::json study = nlohmann::json::parse(reply.out);
  EXPECT_EQ(study["levels"][2]["steps"], 4 * study["levels"][0]["steps"].get<int>());
  EXPECT_NEAR(study["results"]["surface"]["order"], 2, 0.2);
}

TEST_P(ChosenSteps, FollowTablesThatInterpolateHoldAndRepeat) {
  scratch.write("log.csv",
                "Date;Power\n01.02.2027 00:00:00;2\n01.02.2027 00:00:01;4\n01.02.2027 00:00:02;0,5\n");
  for (const auto& [table, heat] : std::vector<std::pair<std::string, double>>{
           {"{points: [[1, 2], [2, 4], [3, 0]]}", 7},
           {"{points: [[1, 2], [2, 4], [3, 1]], hold: true}", 12},
           {"{points: [[0, 0], [4, 0], [4, 3], [5, 1]]}", 4},
           {"{file: log.csv, repeat: true}", 16},
           {"{file: log.csv, every: 3.5, value: 2, hold: true}", 21}}) {
    ASSERT_THAT(run(lumped_body, {"tables.load=" + table}), passes_silently()) << table;
    EXPECT_NEAR(result("heat"), heat, 1e-9) << table;
    // The case as run reads back.
    EXPECT_EQ(heptad({"check", scratch.path("out/case.yaml")}).status, 0) << table;
  }
}

TEST_P(ChosenSteps, TablesServeInAnyFormula) {
  ASSERT_THAT(run(lumped_body, {"grid.x.cells=50", "initial=load(1 + 2*x)", "time.end=load(2)",
                                "results.heat={integral: temperature + load(2)}"}),
              passes_silently());
  EXPECT_NEAR(result("heat"), 2.5 + 7 + 4, 1e-9);

  // The table is a call struck at 100, whose price by Black and Scholes is 10.4506.
  EXPECT_THAT(run(R"yaml(model: option
tables: {call: {points: [[100, 0], [10100, 10000]]}}
market: {rate: 0.05, assets: [{spot: 100, volatility: 0.2}]}
contract: {payoff: call(x), maturity: 1}
results: {price: {expect: 10.4506, within: 0.002}}
)yaml"),
              exits(0));
}

TEST_P(ChosenSteps, ATableThatCannotServeIsRefusedWithTheRemedy) {
  scratch.write("short.csv", "time,value\n0,1\n5,2\n");
  scratch.write("late.csv", "time,value\n100,1\n105,2\n");
  scratch.write("hours.csv", "time (h),value\n0,1\n0.01,2\n");
  for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
           {"tables.load={file: short.csv}", "the file ends at 5, but regions[0].source needs it until 7"},
           {"tables.load={file: late.csv}", "write load(t + 100)"},
           {"tables.load={file: hours.csv, repeat: true}", "write load(t/3600)"},
           {"tables.load={file: absent.csv}", "absent.csv"},
           {"tables.load={points: [[2, 0], [1, 0]]}", "expected the points in order"},
           {"tables.load={points: [[0, 0], [1, 0], [5, 1]], repeat: true}", "mod(t, PERIOD)"},
           {"tables.sin={points: [[0, 0], [1, 0]]}", "cannot name a table"},
           {"regions=[{source: load}]", "write load(...)"},
           {"regions=[{source: laod(t)}]", "did you mean 'load'"}}) {
    EXPECT_THAT(run(lumped_body, {setting}), exits(2, message));
  }
  EXPECT_THAT(run(lumped_body, {"tables.load={file: short.csv}", "regions=[{source: 'load(mod(t, 5))'}]"}),
              passes_silently());
}

TEST_P(ChosenSteps, ATableNeedCoverOnlyTheTimesAtWhichItIsUsed) {
  scratch.write("short.csv", "time,value\n0,1\n5,2\n");
  for (const auto& [source, heat] :
       {std::pair{"if(t < 5, load(t), 0)", 7.5}, {"load(t - 5*floor(t/5))", 9.9}}) {
    ASSERT_THAT(run(lumped_body,
                    {"tables.load={file: short.csv}", fmt::format("regions=[{{source: '{}'}}]", source)}),
                passes_silently());
    EXPECT_NEAR(result("heat"), heat, 1e-9);
  }
}

// Each cell is a lumped body, on which the spray acts with h dt / (rho c dy) = 1.
TEST_P(ChosenSteps, FindASprayThatTravelsAlongAPlate) {
  for (const std::string h :
       {"if(abs(x - (t - 20)) < 0.1, 5, 0)", "exp(-((x - (t - 20))/0.1)^2)/(0.1*sqrt(pi))"}) {
    ASSERT_THAT(
        run(lumped_body,
            {"grid.x.cells=10", "materials.m.conductivity=[1e-9, 1e9, 1]", "regions=[]", "initial=1",
             "time.end=60", "boundaries.spray={side: y_max, convection: {h: '" + h + "', ambient: 0}}"}),
        passes_silently());
    EXPECT_NEAR(result("heat"), std::exp(-1), 3e-3) << h;
  }
}

// The spot brings heat at a rate of 1 while it crosses the plate, which takes a time of 1.
TEST_P(ChosenSteps, FindAFlameThatTravelsAlongAPlate) {
  ASSERT_THAT(run(lumped_body,
                  {"grid.x.cells=10", "regions=[]", "time.end=60",
                   "boundaries.flame={side: y_max, flux: 'exp(-((x - (t - 20))/0.1)^2)/(0.1*sqrt(pi))'}"}),
              passes_silently());
  EXPECT_NEAR(result("heat"), 1, 1e-3);
}

TEST_P(ChosenSteps, AFlowAtRestFindsPulsesAndDoesNotCrawlBeforeThem) {
  const Arguments closed{"grid.y={from: 0, to: 1, cells: 8, periodic: true}", "boundaries={}",
                         "time={end: 10}", "results.u={mean: velocity_x}",
                         "fluid.force=['exp(-((t - 5 - 0.1*y)/0.01)^2)', 0]"};
  ASSERT_THAT(run(couette_start, closed), passes_silently());
  EXPECT_NEAR(result("u"), 0.01 * std::sqrt(pi), 2e-5);
  EXPECT_LT(summary()["steps"], 1500);
  for (const auto& [flux, heat] :
       {std::pair{"10*exp(-((t - 5)/0.1)^2)", std::sqrt(pi)}, {"if(abs(x - (t - 5)) < 0.1, 10, 0)", 2.0}}) {
    ASSERT_THAT(
        run(couette_start, {"grid.x.cells=12", "grid.y.cells=8", "fluid={viscosity: 0.1, diffusivity: 0.1}",
                            "initial.temperature=0", "time={end: 10}",
                            fmt::format("boundaries.lid={{side: y_max, flux: '{}'}}", flux),
                            "results.u={mean: temperature}"}),
        passes_silently());
    EXPECT_NEAR(result("u"), heat, 3e-3 * heat) << flux;
    EXPECT_LT(summary()["steps"], 3000) << flux;
  }
}

TEST_P(ChosenSteps, AFlowEndsWithinItsChangeToCome) {
  for (const char* viscosity : {"1e-3", "1", "1e4"}) {
    ASSERT_THAT(run(couette_start, {std::string("fluid.viscosity=") + viscosity}),
                testing::FieldsAre(0, HasSubstr("; steady at t ="), ""));
    EXPECT_EQ(summary()["steady"], true);
    EXPECT_THAT(0.5 - result("u"), testing::AllOf(testing::Gt(1e-6), testing::Lt(1e-4))) << viscosity;
  }
  ASSERT_THAT(run(couette_start, {"boundaries.lid.velocity=['if(t < 30, 1, 3)', 0]"}), passes_silently());
  EXPECT_NEAR(result("u"), 1.5, 3e-4);
}

TEST_P(ChosenSteps, NeitherRestNorASettledVelocityHoldsThemBack) {
  const Arguments thermal{"boundaries.floor={side: y_min, temperature: 1}", "boundaries.lid.temperature=1",
                          "grid.x.cells=8", "grid.y.cells=8", "results.u.probe=temperature"};
  for (const Arguments& settings : std::vector<Arguments>{
           {"fluid={viscosity: 0.01, diffusivity: 0.01, buoyancy: [0, 1]}", "initial.temperature=1",
            "boundaries.lid.velocity=[0, 0]", "regions=[{boundary: block, x: [0.1, 0.3], y: [0.2, 0.4]}]"},
           {"fluid.diffusivity=1e-5", "initial.temperature=0", "boundaries.lid.velocity=[1e-5, 0]"}}) {
    Arguments all = thermal;
    all.insert(all.end(), settings.begin(), settings.end());
    ASSERT_THAT(run(couette_start, all), passes_silently());
    EXPECT_NEAR(result("u"), 1, 1e-4);
    EXPECT_LT(summary()["steps"], 2000);
  }
}

TEST_P(ChosenSteps, AFlowWithNoSteadyStateSaysSo) {
  EXPECT_THAT(run(couette_start, {"boundaries.lid.velocity=[sin(t), 0]"}), exits(2, "never stops changing"));
  EXPECT_THAT(run(couette_start, {"fluid.diffusivity=1", "initial.temperature=0", "boundaries.lid.flux=1"}),
              exits(3, "no steady state"));
  EXPECT_THAT(run_file("cases/flow/heated_block.yaml",
                       {"grid.fit={finest: 0.25, coarsest: 1, growth: 1.3, x: [-4, 8], y: [-4, 4]}",
                        "time=steady", "results={}", "solver.tolerance=1e-3"}),
              exits(3, "no steady state"));
}

// By Duhamel's principle, a lid that moves for a moment leaves the difference of two starts.
TEST_P(ChosenSteps, AFlowFindsAShortPulseWhateverItsStep) {
  const auto started = [](double t) {
    double u = 0.5;
    for (int n = 1; n < 40; n += 2) u -= (n % 4 == 1 ? 2 : -2) / (n * pi) * std::exp(-n * n * pi * pi * t);
    return u;
  };
  ASSERT_THAT(run(couette_start,
                  {"boundaries.lid.velocity=['if(0.93 < t < 0.931, 1, 0)', 0]", "time={end: 1, step: 0.5}"}),
              passes_silently());
  EXPECT_NEAR(result("u") / (started(0.07) - started(0.069)), 1, 0.005);
  EXPECT_THAT(times_in_history(), testing::ElementsAre(0.5, 1));
}

}  // namespace
}  // namespace heptad

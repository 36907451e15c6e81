// Ordinary inputs that are easy to misread, from tests/faults. Each file says what it holds, and where its
// right result comes from.
#include <nlohmann/json.hpp>
#include <numbers>

#include "tests/miniapp/invoke.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

struct Expected {
  const char* name;
  double value;
  double within;
};

class Faults : public CommandTest {
 protected:
  // Runs a command line. A word that names a file in tests/faults is replaced by its path.
  Reply reply_to(const std::string& line) const {
    std::istringstream text(line);
    Arguments words{std::istream_iterator<std::string>(text), {}};
    for (std::string& word : words) {
      if (const fs::path file = fs::path("tests/faults") / word; fs::exists(file)) word = file;
    }
    if (words[0] == "run") words.insert(words.end(), {"--out", scratch.path("out"), "--overwrite"});
    if (words[0] == "solve" || words[0] == "inspect") words.emplace_back("--json");
    return heptad(words);
  }

  void expect_right(const std::string& line, const std::vector<Expected>& results) const {
    SCOPED_TRACE(line);
    const Reply reply = reply_to(line);
    ASSERT_THAT(reply, exits(0));
    for (const auto& [name, value, within] : results)
      EXPECT_NEAR(result_of(line, reply, name), value, within) << name;
  }

 private:
  double result_of(const std::string& line, const Reply& reply, const char* name) const {
    if (line.starts_with("run"))
      return nlohmann::json::parse(scratch.read("out/summary.json"))["results"][name];
    if (!line.starts_with("price")) return nlohmann::json::parse(reply.out)[name];
    // The output has one row, in which the price follows the id.
    return std::stod(reply.out.substr(reply.out.find(',', reply.out.find('\n')) + 1));
  }
};
INSTANTIATE_TEST_SUITE_P(On, Faults, each_backend(), backend_label);

// The values are those of Green's functions, within 2 to 5 % of each trace's peak.
TEST_P(Faults, WavesAreRightOrRefusedWithTheCellsNeeded) {
  expect_right("run wave_usual_step.yaml", {{"p", -0.0050619, 6.5e-4}});
  expect_right("run wave_stretch_drops_order.yaml", {{"p", 0.0046169, 6.6e-4}});
  expect_right("run wave_grazing_top.yaml", {{"p", -0.0018973, 3.7e-4}});
  expect_right("run wave_grazing_streamer.yaml", {{"p", 1.5106e-6, 9.2e-7}});
  expect_right("run grazing.yaml", {{"p", -0.00137, 4e-4}});
  expect_right("run wave_bed_between_faces.yaml", {{"p", -0.00033728, 0.0018}});
  expect_right("run wave_table_4ms.yaml", {{"p", 0.034498, 6.8e-4}});
  EXPECT_THAT(reply_to("run wave_adi_default_step.yaml"), exits(2, "without the scheme adi"));
  EXPECT_THAT(reply_to("run wave_resolution_no_warning.yaml"), exits(2, "it needs"));
}

TEST_P(Faults, LoadsKeepTheirEnergyWithEveryScheme) {
  for (const std::string scheme : {"auto", "tr_bdf2", "crank_nicolson", "backward_euler", "adi"}) {
    const std::string named = " --set time.scheme=" + scheme;
    expect_right("run pulsed_heater.yaml" + named, {{"put_in", 2e6, 0.01}, {"mean", 126.8376, 1e-4}});
    expect_right("run pulse_lost.yaml" + named, {{"mean", 21, 1e-9}});
    expect_right("run pulse_tenfold.yaml" + named, {{"mean", 1, 1e-9}});
    expect_right("run daily_step_misses_sun.yaml" + named, {{"deep", 12.61, 0.1}});
  }
}

TEST_P(Faults, ACoarseStepIsOnlyAnUpperLimit) {
  expect_right("run coarse_step.yaml", {{"centre", 78.79, 0.83}});
  expect_right("run ringing_after_ramp.yaml", {{"q", -120577, 1200}});
  expect_right("run ringing_after_ramp.yaml --set time.scheme=crank_nicolson", {{"q", -120577, 1200}});
  expect_right("run negative_concentration.yaml", {{"lo", 5e-4, 5e-4}});
  expect_right("run viscous_fixed_step.yaml", {{"u", -2.0004e-4, 2e-8}});
}

TEST_P(Faults, SplittingIsControlledOrStopsTheRun) {
  EXPECT_THAT(reply_to("run adi_unwarned.yaml"), exits(3, "the flow through 'l' by about"));
  expect_right(R"(run adi_unwarned.yaml --set time={"end":0.1,"scheme":adi})", {{"q", 2.0186, 0.015}});
}

TEST_P(Faults, ARoundedThirdLeavesNoSliver) {
  ASSERT_THAT(reply_to("run sliver_step.yaml --set output.formats=[hdf5]"), exits(0));
  EXPECT_EQ(scratch.names("out/fields").size(), 4);
  EXPECT_GT(nlohmann::json::parse(scratch.read("out/summary.json"))["stepping"]["shortest"], 0.01);
}

TEST_P(Faults, ASteadyFlowIsJudgedInAnyUnits) {
  expect_right("run steady_stops_early.yaml", {{"hot", 3.78e-8, 2e-10}});
  expect_right("run steady_units.yaml", {{"u", -1.897e-4, 1e-7}});
  EXPECT_THAT(reply_to("run steady_never_reached.yaml"), exits(0, "before it was steady"));
  EXPECT_EQ(nlohmann::json::parse(scratch.read("out/summary.json"))["steady"], false);
}

TEST_P(Faults, AreRefusedWithTheirCause) {
  for (const auto& [line, cause] : std::map<std::string, std::string>{
           {"run set_misspelt_parameter.yaml --set parameters.H=5000", "did you mean 'h'"},
           {"run sorted_boundaries.yaml", "boundaries.wall: overlaps part of boundaries.chip"},
           {"run fins_at_grid_edge.yaml",
            "add `side: [x_min, x_max, y_min, y_max, z_max]` to the boundary 'air'"},
           {"run region_covered.yaml", "regions[0]: the region has no effect"},
           {"run power_formula_is_mean.yaml", "a power is a total"},
           {"run flow_starts_at_0.yaml", "initial.temperature: the key is missing"},
           {"run option_maturity_date.yaml", "'18/06/2027' is a date"},
           {"run option_dividend_date.yaml", "'2027-02-12' is a date"},
           {"run tiff_glued.yaml", "several series"},
           {"run unmatched_label.yaml", "255"},
           {"run table_cut.yaml", "give it `delay: 0.1`"},
           {"run on_free_surface.yaml", "radiates nothing"},
           {"price book_shifted.csv", "book_shifted.csv:2"},
           {"price book_percent_rate.csv", "1.75%"}}) {
    EXPECT_THAT(reply_to(line), exits(2, cause)) << line;
  }
  EXPECT_THAT(reply_to("run option_negative_price.yaml"),
              testing::AnyOf(exits(2, "payoff"), exits(3, "payoff")));
}

TEST_P(Faults, AResultThatIsNotFiniteIsSaid) {
  const Reply reply = reply_to("run nan_result.yaml --quiet");
  EXPECT_THAT(reply, exits(0, "results.a: the result is not finite"));
  EXPECT_THAT(reply, exits(0, "results.b: the result is not finite"));
  EXPECT_EQ(nlohmann::json::parse(scratch.read("out/summary.json"))["warnings"].size(), 2);
}

TEST_P(Faults, CasesGiveTheirRightResults) {
  expect_right("run patch_before_side.yaml", {{"q", -20.8, 1e-5}});
  expect_right("run wall_flow_contrast.yaml", {{"q", 2, 1e-6}, {"qr", -2, 1e-6}});
  expect_right("run option_tiny_vol.yaml", {{"price", 3.99e-5, 1e-3}});
  expect_right("run option_capped_call_slow.yaml", {{"price", 10.313752, 1e-3}});
  expect_right("run option_double_touch.yaml", {{"price", 0.504902, 1e-3}});
  expect_right("run greeks_sign.yaml",
               {{"gamma11", 0.0381, 0.00381}, {"vega1", 0.575, 0.1}, {"rho", -0.729, 0.1}});
  expect_right("run greeks_theta.yaml",
               {{"gamma11", 0.0258, 0.00258}, {"vega1", 0.764, 0.1}, {"theta", -0.09, 0.02}});
  expect_right("run tiff_spacing.yaml",
               {{"conductivity_x", 0.225301, 1e-4}, {"conductivity_z", 0.229587, 1e-4}});
  expect_right("run tiff_one_slice.yaml", {{"porosity", 0.610119, 1e-4}});
  expect_right("run table_cut.yaml --set sources.0.table.delay=0.1 --set time.end=0.2",
               {{"p", 0.0477, 0.002}});
}

TEST_P(Faults, RegionsAndPatchesHaveTheirTrueShapes) {
  expect_right("run sphere_quench.yaml", {{"centre", 193.32, 1}, {"mean", 181.08, 1}});
  expect_right("run cylinder_quench.yaml", {{"centre", 312.16, 0.7}});
  expect_right("run round_pin_fin.yaml", {{"quarter_pin", 0.1363, 0.00068}});
  expect_right("run layer_snaps.yaml", {{"loss", 20 / (0.04 + 0.108 + 0.96 + 1 / 7.7), 1e-6}});
  expect_right("run source_snaps.yaml", {{"q", -1.1, 1e-6}, {"qr", -0.9, 1e-6}});
  expect_right("run flux_patch_snaps.yaml", {{"watts", 21.836, 1e-9}});
  expect_right("run laser_spot_sampled.yaml", {{"watts", 20, 0.02}});
  expect_right("run laser_spot_sampled.yaml --set parameters.n=21", {{"watts", 20, 0.02}});
  expect_right("run slanted_tie_vanishes.yaml", {{"loss", 15.3, 2.29}});
  expect_right("run maximum_misses_surface.yaml", {{"peak", 4620, 140}});
  expect_right("run fins_at_grid_edge.yaml --set boundaries.air.side=[x_min,x_max,y_min,y_max,z_max]",
               {{"junction", 82.72, 1}});
}

TEST_P(Faults, FlowsHaveTheirTrueOpeningsWallsAndBounds) {
  expect_right("run manifold_split.yaml", {{"q_wide", -0.882, 0.012}});
  expect_right("run two_outflows.yaml", {{"short", -0.815, 0.025}});
  expect_right("run open_chimney.yaml", {{"draught", 2.18e-4, 2.18e-5}});
  expect_right("run refused_two_streams.yaml", {{"hot", -0.45, 1e-6}, {"cold", -0.225, 1e-6}});
  for (const std::string step : {"", " --set time.step=0.04"})
    expect_right("run hotter_than_inlet.yaml" + step, {{"hottest", 59.5, 0.5}, {"coldest", 20.5, 0.5}});
  expect_right("run inlet_patch_snaps.yaml", {{"q", 0.0014, 1e-9}});
  expect_right("run rod_flux_in_flow.yaml", {{"heat", std::numbers::pi, 0.003}});
  ASSERT_THAT(reply_to("run flow_gap_snaps.yaml"), exits(0));
  const nlohmann::json p = nlohmann::json::parse(scratch.read("out/summary.json"))["results"]["p"];
  EXPECT_NEAR(p[0].get<double>() - p[1].get<double>(), 5.466, 0.16);
}

TEST_P(Faults, TextFilesGiveTheirRightResults) {
  for (const std::string kind : {"plain", "decimal_comma", "index_column", "instrument_header"})
    expect_right("run table.yaml --set sources.0.table.file=table_" + kind + ".csv", {{"m", 0.6025, 0.0125}});
  expect_right("solve first_breakdown.mtx --rhs first_breakdown_rhs.txt --preconditioner none",
               {{"residual", 0, 1e-8}});
  expect_right("inspect hb_leftover.rua", {{"entries", 5, 0}});
  // The prices are Black and Scholes's, but for the American put of book_type_column, which is QuantLib's.
  for (const auto& [book, price] : std::map<std::string, double>{{"type_column", 6.0904},
                                                                 {"dividend_yield", 6.730918},
                                                                 {"currency", 5.573526},
                                                                 {"dash", 5.573526},
                                                                 {"thousands", 246.391051},
                                                                 {"unknown_column", 21.851383},
                                                                 {"plain_names", 5.779936}}) {
    expect_right("price book_" + book + ".csv", {{"price", price, 1.5e-3}});
  }
}

}  // namespace
}  // namespace heptad

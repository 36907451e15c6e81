// Several ranks give the answer of one.
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkNew.h>
#include <vtkRectilinearGrid.h>
#include <vtkXMLPRectilinearGridReader.h>

#include <random>

#include "tests/miniapp/ranks/mpirun.hpp"
#include "tests/miniapp/ranks/ranks_cases.hpp"

namespace heptad {
namespace {

class OnRanks : public RanksTest {
 protected:
  OnRanks() {
    std::mt19937 random(3);
    std::vector<double> values(16 * 9 * 8);
    for (double& value : values) value = std::uniform_real_distribution(1.0, 2.0)(random);
    scratch.write("k.bin", std::string(bytes_in(values)));
  }

  // Ranks that share a GPU take turns on it, which is slow.
  void expect_the_answers_of_one(const std::vector<Variant>& variants, const std::vector<int>& counts) const {
    for (const Variant& variant : variants) {
      const std::string text = variant.text;
      const bool is_direct = text.starts_with("model: wave") || std::string(variant.name).ends_with("adi");
      const Arguments tight = is_direct ? Arguments() : Arguments{"--set", "solver.tolerance=1e-11"};
      ASSERT_THAT(run(variant, "one", tight), exits(0)) << variant.name;
      for (const int ranks : GetParam() == Backend::cuda ? std::vector{counts.back()} : counts) {
        SCOPED_TRACE(variant.name + (" on " + std::to_string(ranks)));
        ASSERT_THAT(run_on(ranks, variant, "out", tight), exits(0));
        EXPECT_EQ(summary("out")["ranks"], ranks);
        // The potentials of a scan are kept as floats.
        const double of_solves = text.starts_with("model: effective") ? 1e-7 : 1e-9;
        expect_same_numbers("out", "one", is_direct ? 1e-12 : of_solves);
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(On, OnRanks, each_backend(), backend_label);

TEST_P(OnRanks, EveryModelAndSchemeAgrees) { expect_the_answers_of_one(every_kind_of_state(), {1, 3, 2}); }

TEST_P(OnRanks, WhatLiesOnARankBoundaryAgrees) {
  expect_the_answers_of_one(rank_boundary_cases(), {1, 3, 2});
}

TEST_P(OnRanks, BlocksThatMeetAtCornersAgree) {
  expect_the_answers_of_one(rank_boundary_cases(), {8});
  EXPECT_THAT(summary("out")["communication"]["blocks"], testing::ElementsAre(2, 2, 2));
}

// The weight is small, so that few iterations suffice.
TEST_P(OnRanks, ADenoisedImageAgrees) {
  const Variant image{"image", R"yaml(model: denoise
grid: {x: {from: 0, to: 17, cells: 17}, y: {from: 0, to: 12, cells: 15, periodic: true}}
image: 2*(x + y < 14) + 0.2*sin(7*x*y)
weight: 0.1
solver: {iterations: 100}
results: {spot: {probe: image, at: [12, 3]}}
)yaml"};
  ASSERT_THAT(run(image, "one"), exits(0));
  ASSERT_THAT(run_on(4, image, "out"), exits(0));
  EXPECT_THAT(summary("out")["communication"]["blocks"], testing::ElementsAre(2, 2, 1));
  expect_same_numbers("out", "one", 1e-10);
}

// The bar's top lies one cell below the ranks' boundary, so its thermal layer reaches into the other rank.
TEST_P(OnRanks, AThinThermalLayerIsRefusedAlike) {
  const Variant bar{"bar", R"yaml(model: flow
grid: {x: {from: 0, to: 1, cells: 12}, y: {from: 0, to: 2, cells: 24}}
fluid: {viscosity: 0.02, diffusivity: 0.012}
regions: [{boundary: bar, x: [0.25, 0.75], y: [0.5, 11/12]}]
boundaries:
  inlet: {side: y_max, velocity: [0, -1], temperature: 0}
  outlet: {side: y_min, pressure: 0}
  bar: {temperature: 1}
time: {steady: 1e-3}
results: {heat: {heat_flow: bar}}
)yaml"};
  EXPECT_THAT(run(bar, "one"), exits(3, "the thermal boundary layer"));
  EXPECT_THAT(run_on(2, bar, "out"), exits(3, "the thermal boundary layer"));
}

// The wire lies where four blocks meet.
TEST_P(OnRanks, ANarrowSourceIsRefusedAlike) {
  const Variant wire{"wire", R"yaml(model: heat
grid: {x: {from: -1, to: 1, cells: 16}, y: {from: -1, to: 1, cells: 16}}
materials: {foam: {conductivity: 1}}
regions: [{where: (x - 0.004)^2 + (y - 0.002)^2 < 0.02^2, power: 1}]
boundaries: {rim: {side: [x_min, x_max, y_min, y_max], temperature: 0}, lead: {side: x_min, y: [0.1, 0.2], flux: 1}}
results: {hottest: {maximum: temperature}}
)yaml"};
  const auto [status, out, err] = run(wire, "one");
  ASSERT_EQ(status, 3);
  EXPECT_THAT(run_on(4, wire, "out"), exits(3, err.substr(err.find("regions[0]: the source"))));
}

// Four blocks meet at x = y = 0.5. The edges lie on that seam, beside it, and across the periodic end.
TEST_P(OnRanks, TheEdgesOfPatchesAgree) {
  const char* const text = R"yaml(model: heat
grid: {x: {from: 0, to: 1, cells: 16, periodic: true}, y: {from: 0, to: 1, cells: 16}, z: {from: 0, to: 0.25, cells: 4}}
materials: {steel: {conductivity: 1}}
regions: [{boundary: air, z: [0.1875, 1]}, {boundary: lid, x: [0.5, 1], y: [0, 0.5], z: [0.1875, 1]}]
boundaries:
  air: {convection: {h: 1, ambient: 0}}
  lid: {temperature: x}
  foot: {side: z_min, x: [0, 0.47], y: [0.2, 0.5], convection: {h: 200, ambient: 2}}
results: {lid: {heat_flow: lid}, foot: {heat_flow: foot}}
)yaml";
  const Arguments early{"materials.steel={conductivity: 1, density: 1, specific_heat: 1}", "grid.z.cells=16",
                        "initial=0", "time={end: 0.002, step: 0.0005, scheme: backward_euler}"};
  expect_the_answers_of_one(
      {{"whole", text}, {"cut", text, {"regions[1].y=[0, 0.53]"}}, {"early", text, early}}, {4});
}

TEST_P(OnRanks, MultigridKeepsItsIterationsWithinTwo) {
  constexpr const char* large = R"yaml(model: heat
grid: {x: {from: 0, to: 1, cells: 75}, y: {from: 0, to: 1, cells: 70}, z: {from: 0, to: 1, cells: 67}}
materials: {stone: {conductivity: 1}}
regions: [{source: sin(9*x*y) + z}]
boundaries: {cold: {side: [x_min, z_max], temperature: 0}}
solver: {method: pcg, preconditioner: multigrid}
results: {hottest: {maximum: temperature}}
output: {formats: []}
)yaml";
  for (const Variant& variant : std::vector<Variant>{
           {"even", large},
           {"jumps", large, {"materials.stone.conductivity=if(sin(9*x)*sin(8*y)*sin(11*z) > 0.2, 1000, 1)"}},
           {"contacts",
            large,
            {"materials.iron.conductivity=10",
             "regions=[{material: stone, source: x}, {material: iron, z: [0.33, 0.73]}]",
             "contacts=[{between: [stone, iron], resistance: 2}]",
             "boundaries.cold={side: x_min, convection: {h: 1.5, ambient: z}}"}},
           {"lines",
            large,
            {"materials.stone.conductivity=[1, 'if(x < 0.5, 300, 1)', 'if(x < 0.5, 1, 300)']"}},
           {"periodic",
            large,
            {"grid.z.periodic=true", "boundaries.cold.side=x_min",
             "grid.y.stretch={toward: [0], ratio: 20}"}}}) {
    ASSERT_THAT(run(variant, "one"), exits(0));
    for (const int ranks : {2, 3, 4}) {
      SCOPED_TRACE(variant.name + (" on " + std::to_string(ranks)));
      ASSERT_THAT(run_on(ranks, variant, "out"), exits(0));
      EXPECT_NEAR(summary("out")["solver"]["iterations"], summary("one")["solver"]["iterations"], 2);
      expect_same_results_to_rounding("out", "one");
    }
  }
}

TEST_P(OnRanks, VtkJoinsThePieces) {
  ASSERT_THAT(run_on(4, {"", blowing_block}, "out"), exits(0));
  EXPECT_THAT(scratch.read("out/fields.pvd"), testing::HasSubstr("fields/frame_000001.pvtr"));
  const vtkNew<vtkXMLPRectilinearGridReader> reader;
  reader->SetFileName(scratch.path("out/fields/frame_000001.pvtr").c_str());
  reader->Update();
  const auto values_of = [](vtkDataArray* array) {
    const auto* const first = static_cast<const double*>(array->GetVoidPointer(0));
    return std::vector(first, first + array->GetNumberOfValues());
  };
  vtkRectilinearGrid& grid = *reader->GetOutput();
  EXPECT_EQ(values_of(grid.GetCellData()->GetArray("velocity")),
            dataset("out/fields/frame_000001.h5", "velocity"));
  EXPECT_EQ(values_of(grid.GetXCoordinates()), dataset("out/fields/frame_000001.h5", "x"));
  EXPECT_EQ(values_of(grid.GetZCoordinates()), dataset("out/fields/frame_000001.h5", "z"));
}

TEST_P(OnRanks, TheReportDrawsTheSameFields) {
  const auto pictures = [&](const std::string& folder) {
    const std::string page = scratch.read(folder + "/report.html");
    const std::size_t from = page.find("<h2>Fields");
    return page.substr(from, page.find("<h2>", from + 1) - from);
  };
  const Variant heated{"", block_case, {"time.scheme=adi", "boundaries.heater.y=[0, 0.4]"}};
  ASSERT_THAT(run(heated, "one"), exits(0));
  ASSERT_THAT(run_on(4, heated, "out"), exits(0));
  EXPECT_EQ(pictures("out"), pictures("one"));
}

TEST_P(OnRanks, ABookIsDealtOutAndPrintedInItsOrder) {
  const std::string book =
      scratch.write("book.csv",
                    "id,payoff,strike,maturity_years,rate,spot1,vol1,barrier_type,barrier_level,quote\n"
                    "q,put,100,1,0.05,100,,,,6\nlow,put,120,1,0.05,100,,,,6\n"
                    "a,call,100,1,0.05,100,0.2,,\nb,put,90,2,0.05,100,0.3,,\nbad,put,-1,1,0,100,0.2,,\n"
                    "c,call,100,1,0.05,130,0.2,up_and_out,125\nd,put,110,1,0.02,100,0.2,,\n");
  const Reply one = heptad({"price", book});
  ASSERT_THAT(one, exits(2, "warning"));
  for (const int ranks : {3, 5}) {
    // mpirun forwards the two streams in no fixed order, so the ranks append their output to a file.
    const std::string printed = fmt::format("printed_{}.csv", ranks);
    const Reply several =
        on_ranks(ranks, {"price", book}, {"sh", "-c", R"(exec "$@" >>"$0")", scratch.path(printed)});
    EXPECT_EQ(several.status, 2);
    EXPECT_EQ(scratch.read(printed), one.out);
    EXPECT_EQ(several.err, one.err);
  }
}

TEST_P(OnRanks, OtherCommandsSpeakOnce) {
  const std::string wall = scratch.write("cases/b.yaml", wall_case);
  EXPECT_THAT(on_ranks(3, {"check", wall}), exits(0, "3, as 3 x 1 x 1 blocks"));
  scratch.write("cases/a.yaml", std::string(wall_case) + "initial: sqrt(1.7 - x)\n");
  scratch.write("cases/c.yaml", read_text("cases/option/barrier.yaml"));
  const Reply verified = on_ranks(3, {"verify", scratch.path("cases")});
  EXPECT_THAT(verified, exits(2, "2 passed, 0 missed, 1 failed"));
  EXPECT_EQ(verified.err.find("error:"), verified.err.rfind("error:"));
  for (const char* file :
       {"cases/helmholtz/room.yaml", "cases/maxwell/cavity.yaml", "cases/diffusion/reacting_rod.yaml"})
    EXPECT_THAT(on_ranks(2, {"check", file}), exits(2, "on one rank")) << file;
  EXPECT_THAT(on_ranks(2, {"verify", "cases/maxwell/cavity.yaml", "--set", "time={end: 10.2*period}", "--set",
                           "results.energy.within=1e-3"}),
              exits(0));
  EXPECT_THAT(on_ranks(2, {"run", scratch.path("cases/c.yaml"), "--out", scratch.path("out")}),
              exits(0, "only the first rank"));
  EXPECT_EQ(summary("out")["ranks"], 1);
  const Reply inspected = on_ranks(2, {"inspect", scratch.write("edges.txt", "0 1\n1 2\n")});
  EXPECT_THAT(inspected, exits(0, "only the first rank"));
  EXPECT_EQ(inspected.err.find("entries"), inspected.err.rfind("entries"));
}

}  // namespace
}  // namespace heptad

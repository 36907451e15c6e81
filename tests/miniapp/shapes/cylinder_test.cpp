// Cylindrical grids against exact solutions.
#include <fmt/format.h>
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkNew.h>
#include <vtkStructuredGrid.h>
#include <vtkXMLStructuredGridReader.h>

#include "tests/miniapp/shapes/shape_test.hpp"

namespace heptad {
namespace {

class Cylinders : public ShapeTest {};
INSTANTIATE_TEST_SUITE_P(On, Cylinders, each_backend(), backend_label);

TEST_P(Cylinders, AHollowCylinderAndABilletAreSolvedDirectly) {
  for (const char* file : {"cases/heat/hollow_cylinder.yaml", "cases/heat/billet.yaml"}) {
    EXPECT_THAT(run_file(file), passes_silently());
    EXPECT_EQ(summary()["solver"]["method"], "direct");
  }
  EXPECT_THAT(run_file("cases/heat/billet.yaml", {"time={end: 300, step: 5, scheme: adi}"}),
              passes_silently());
}

constexpr const char* rod_case = R"(model: heat
grid: {r: {from: 0, to: 1, cells: 128}}
materials: {rod: {conductivity: 1}}
regions: [{r: [0, 0.5], source: 1}]
boundaries: {rim: {side: r_max, temperature: 0}}
results:
  peak: {maximum: temperature, expect: (1 + 2*log(2))/16, within: 1e-5}
  out: {heat_flow: rim, expect: -pi/4, within: 1e-9}
)";

TEST_P(Cylinders, AHeatedCoreHasItsExactPeakWhereverItEnds) {
  EXPECT_THAT(run(rod_case), passes_silently());
  EXPECT_THAT(run(rod_case, {"grid.r.cells=255"}), passes_silently());
}

constexpr const char* disc_case = R"(model: heat
parameters: {n: 32}
grid: {r: {from: 0, to: 0.5, cells: n}, theta: {from: 0, to: 2*pi, cells: 2*n}}
materials: {disc: {conductivity: 2}}
boundaries: {rim: {side: r_max, convection: {h: 10, ambient: 5*cos(theta)}}}
results:
  points: {probe: temperature, at: [[0, 0.3], [0.005, 0], [0.5, pi]], expect: [0, 0.25/7, -25/7], within: 0.01}
  first_ring: {integral: (r < 0.5/n)*abs(temperature - 50/7*r*cos(theta))*n^2}
)";

TEST_P(Cylinders, HeatCrossesTheAxisAtSecondOrderWithEverySolver) {
  const auto error = [&](int n) {
    EXPECT_THAT(run(disc_case, {fmt::format("parameters.n={}", n)}), passes_silently());
    EXPECT_EQ(summary()["solver"]["method"], "direct");
    return result("first_ring");
  };
  EXPECT_GT(order_of({32, 64, 128}, error), 1.95);
  EXPECT_THAT(run(disc_case, {"solver.preconditioner=multigrid"}), passes_silently());
  EXPECT_THAT(run(disc_case, {"solver.preconditioner=ilu0"}), passes_silently());
}

// A sphere is cut from an axisymmetric grid, and an eccentric bore from a disc.
TEST_P(Cylinders, CellsAreCutAsOnAnyGrid) {
  EXPECT_THAT(run_file("cases/heat/quenched_sphere.yaml",
                       {"grid={r: {from: 0, to: 0.027, cells: 22}, z: {from: -0.026, to: 0.027, cells: 43}}",
                        "regions.0.where=r^2 + z^2 > R^2", "results.centre.at=[0, 0]",
                        "results.surface.at=[0.6*R, 0.8*R]"}),
              passes_silently());
  EXPECT_THAT(run(R"(model: heat
parameters: {ratio: (1 + 0.3^2 - 0.2^2)/(2*0.3), shape_factor: 2*pi/log(ratio + sqrt(ratio^2 - 1))}
grid: {r: {from: 0, to: 1, cells: 50}, theta: {from: -pi, to: pi, cells: 120}, z: {from: 0, to: 2, cells: 2}}
materials: {sleeve: {conductivity: 1}}
regions: [{boundary: bore, where: (r*cos(theta) + 0.2)^2 + (r*sin(theta))^2 < 0.3^2}]
boundaries: {bore: {temperature: 1}, rim: {side: r_max, temperature: 0}}
results:
  through: {heat_flow: bore, expect: 2*shape_factor, within: 0.01}
  bore: {area: bore, expect: 4*pi*0.3, within: 1e-3}
  volume: {integral: 1, expect: 2*pi*0.91, within: 1e-3}
)"),
              passes_silently());
}

TEST_P(Cylinders, FramesHaveCurvedCells) {
  ASSERT_THAT(heptad({"run", scratch.write("disc.yaml", disc_case), "--out", scratch.path("out")}), exits(0));
  const vtkNew<vtkXMLStructuredGridReader> reader;
  reader->SetFileName(scratch.path("out/fields/frame_000000.vts").c_str());
  reader->Update();
  vtkStructuredGrid* const grid = reader->GetOutput();
  ASSERT_EQ(grid->GetNumberOfCells(), 32 * 64);
  for (int n = 0; n < 32 * 64; n += 37) {
    std::array<double, 6> box{};
    grid->GetCellBounds(n, box.data());
    EXPECT_NEAR(grid->GetCellData()->GetArray("temperature")->GetTuple1(n), 50.0 / 7 * (box[0] + box[1]) / 2,
                0.02);
  }
}

TEST_P(Cylinders, MistakesAreNamed) {
  for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
           {"boundaries.rim.side=r_min", "the axis of the cylinder"},
           {"boundaries.rim.side=x_max", "no side x_max"},
           {"regions.0.x=[0, 1]", "no such axis"},
           {"regions.0.theta=[0, 1]", "axisymmetric"},
           {"regions.0.source=x", "no axis x"},
           {"regions.0.source=theta", "no axis theta"},
           {"parameters={r: 1}", "names a coordinate"},
           {"grid.r.from=-1", "begins at 0 or above"},
           {"grid.theta={from: 0, to: 360, cells: 8}", "expected radians"},
           {"grid.y={from: 0, to: 1, cells: 2}", "only r, theta and z"}}) {
    EXPECT_THAT(run(rod_case, {setting}), exits(2, message)) << setting;
  }
}

}  // namespace
}  // namespace heptad

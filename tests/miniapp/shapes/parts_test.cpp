// Parts from STL files, and the surface that frames hold.
#include <fmt/format.h>
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkPolygon.h>
#include <vtkXMLPolyDataReader.h>

#include <bit>
#include <random>

#include "discretization/conduction/problem.hpp"
#include "miniapp/driver/case.hpp"
#include "tests/miniapp/shapes/shape_test.hpp"
#include "tests/reference.hpp"

namespace heptad {
namespace {

using Triangles = std::vector<SurfaceTriangle>;

Triangles cuboid(const Point& from, const Point& to) {
  const Bounds box{{{from[0], to[0]}, {from[1], to[1]}, {from[2], to[2]}}};
  Triangles triangles;
  for (int side = 0; side < side_count; ++side) {
    const unsigned base = end_of(side) << axis_of(side);
    unsigned u = 1U << (axis_of(side) + 1) % 3;
    unsigned v = 1U << (axis_of(side) + 2) % 3;
    if (is_lower(side)) std::swap(u, v);
    triangles.push_back({corner_of(box, base), corner_of(box, base | u), corner_of(box, base | u | v)});
    triangles.push_back({corner_of(box, base), corner_of(box, base | u | v), corner_of(box, base | v)});
  }
  return triangles;
}

std::string ascii_stl(const std::vector<Triangles>& solids) {
  std::string text;
  for (const Triangles& solid : solids) {
    text += "solid part\r\n";
    for (const SurfaceTriangle& triangle : solid) {
      text += " facet normal 0 0 0\r\n  outer loop\r\n";
      for (const Point& p : triangle) text += fmt::format("   vertex {:e} {:e} {:e}\r\n", p[0], p[1], p[2]);
      text += "  endloop\r\n endfacet\r\n";
    }
    text += "endsolid part\r\n";
  }
  return text;
}

std::string binary_stl(const Triangles& triangles) {
  std::string bytes = "solid, as some programs begin a binary file";
  bytes.resize(80, ' ');
  const auto add = [&](auto number) { bytes.append(std::bit_cast<std::array<char, 4>>(number).data(), 4); };
  add(static_cast<std::uint32_t>(triangles.size()));
  for (const SurfaceTriangle& triangle : triangles) {
    std::vector<float> numbers(3);
    for (const Point& p : triangle) numbers.insert(numbers.end(), p.begin(), p.end());
    std::ranges::for_each(numbers, add);
    bytes.append(2, '\0');
  }
  return bytes;
}

constexpr const char* part_case = R"(model: heat
grid: {fit: {finest: 0.13}}
materials: {metal: {conductivity: 1e5}}
regions: [{boundary: air}, {material: metal, stl: part.stl, source: 1}]
boundaries: {air: {convection: {h: 1, ambient: 0}}}
results: {volume: {integral: 1}, skin: {area: air}, mean: {mean: temperature}}
)";

class Parts : public ShapeTest {
 protected:
  void expect_measures(const std::string& stl, double volume, double area, double within,
                       const Arguments& settings = {}) const {
    scratch.write("part.stl", stl);
    ASSERT_THAT(run(part_case, settings), exits(0));
    EXPECT_NEAR(result("volume") / volume, 1, within / 4);
    EXPECT_NEAR(result("skin") / area, 1, within);
    EXPECT_NEAR(result("mean") * area / volume, 1, within + 1e-4);
  }
};
INSTANTIATE_TEST_SUITE_P(On, Parts, each_backend(), backend_label);

TEST_P(Parts, ABoxKeepsItsMeasuresHoweverItIsSavedOrTurned) {
  std::mt19937 random(25);
  for (int trial = 0; trial < 4; ++trial) {
    Triangles box = cuboid({1000, 0, 0}, {2000, 2000, 500});
    std::ranges::shuffle(box, random);
    for (SurfaceTriangle& triangle : box) std::ranges::shuffle(triangle, random);
    const std::string turn =
        trial == 0 ? "90, 0, 0" : fmt::format("{}, {}, {}", random() % 360, random() % 360, random() % 360);
    expect_measures(
        trial % 2 == 0 ? ascii_stl({box}) : binary_stl(box), 1, 7, trial == 0 ? 1e-6 : 0.01,
        {fmt::format("regions.1.stl={{file: part.stl, scale: 0.001, rotate: [{}], translate: [1, 2, 3]}}",
                     turn)});
  }
}

TEST_P(Parts, SolidsThatTouchOrOverlapUniteAndOneWithinIsACavity) {
  const Triangles first = cuboid({0, 0, 0}, {1, 1, 1});
  expect_measures(ascii_stl({first, cuboid({1, 0, 0}, {2, 1, 1})}), 2, 10, 1e-3);
  expect_measures(ascii_stl({first, cuboid({0.5, 0.2, 0.2}, {2, 0.7, 0.7})}), 1.25, 8, 0.01);
  expect_measures(ascii_stl({first, cuboid({0.2, 0.2, 0.2}, {0.7, 0.7, 0.7})}), 0.875, 7.5, 0.01);
}

TEST_P(Parts, ASmallHoleIsFilledAndCheckShowsTheSize) {
  Triangles box = cuboid({0, 0, 0}, {2, 1, 0.5});
  box.erase(box.begin());
  expect_measures(binary_stl(box), 1, 7, 1e-6);
  EXPECT_THAT(heptad({"check", scratch.path("case.yaml")}).out,
              testing::HasSubstr("regions[1]: 2 x 1 x 0.5, volume 1, area 7, with 1 hole filled"));
}

TEST_P(Parts, ARangeFindsAFlatFaceThatSinglePrecisionHasMoved) {
  scratch.write("part.stl", binary_stl(cuboid({0, 0, 0}, {101.6, 38.1, 22.7})));
  const Arguments settings{"regions.1.stl={file: part.stl, scale: 0.001}",
                           "boundaries.top={part_of: air, z: [0.0227, 0.0227], flux: 1}",
                           "boundaries.air.convection.h=1e4",
                           "results={top: {area: top, expect: 0.1016*0.0381, within: 1e-8}}"};
  for (const char* grid :
       {"grid.fit.finest=0.004", "grid={fit: {finest: 0.004}, z: {from: -0.001, to: 0.03, cells: 9}}"}) {
    Arguments all = settings;
    all.emplace_back(grid);
    EXPECT_THAT(run(part_case, all), passes_silently());
  }
  EXPECT_THAT(run(part_case, {"grid.fit.finest=0.004"}), exits(2, "measures 101.6 x 38.1 x 22.7"));
}

TEST_P(Parts, MistakesAreNamed) {
  const Triangles box = cuboid({0, 0, 0}, {1, 1, 1});
  const auto with = [&](const std::string& stl, const Arguments& settings = {}) {
    scratch.write("part.stl", stl);
    return run(part_case, settings);
  };
  EXPECT_THAT(run(part_case), exits(2, "case.yaml:4: regions[1].stl.file: cannot read"));
  for (const std::string& damaged :
       {std::string(), std::string("not a part"), binary_stl(box).substr(0, 300)})
    EXPECT_THAT(with(damaged), exits(2, "expected a binary or ASCII STL"));
  EXPECT_THAT(with(binary_stl({box.begin(), box.begin() + 6})), exits(2, "the surface is open"));
  EXPECT_THAT(with(binary_stl(cuboid({0, 0, 0}, {1, 1, std::nan("")}))), exits(2, "not finite"));
  EXPECT_THAT(with(binary_stl(box), {"grid.x={from: 5, to: 6, cells: 4}"}), exits(2, "check its `scale`"));
  EXPECT_THAT(with(binary_stl(box), {"grid={x: {from: 0, to: 1, cells: 4}}"}),
              exits(2, "needs a grid with the axes x, y and z"));
  std::filesystem::resize_file(scratch.path("part.stl"), 84 + 50 * (max_triangles + 1));
  EXPECT_THAT(run(part_case), exits(2, "10000000 triangles"));
}

TEST_P(Parts, FilesFromCadHaveTheirPublishedMeasures) {
  const std::filesystem::path folder = reference_folder() / "engineering/stl";
  if (!exists(folder)) GTEST_SKIP() << "HEPTAD_REFERENCE holds no STL files";
  struct Sample {
    const char* file;
    double volume;
    double area;
    double cell;
  };
  for (const auto& [file, volume, area, cell] : {Sample{"plate_holes.STL", 767362.1, 133343.4, 3.175},
                                                 {"20mm-xyz-cube.stl", 7938.682, 2499.025, 0.4},
                                                 {"cube_inside_out.stl", 7938.682, 2499.025, 0.6},
                                                 {"round.stl", 277.9147, 1835.677, 0.3},
                                                 {"multibody.stl", 0.00742322, 0.3672391, 0.01},
                                                 {"sphereWithHole.stl", 13.5816, 27.6667, 0.1}}) {
    SCOPED_TRACE(file);
    const Arguments settings{"regions.1.stl=" + absolute(folder / file).string(),
                             fmt::format("grid.fit.finest={}", cell)};
    ASSERT_THAT(run(part_case, settings), exits(0));
    EXPECT_NEAR(result("volume") / volume, 1, 0.005);
    EXPECT_NEAR(result("skin") / area, 1, 0.02);
    const auto problems =
        data_of<conduction::Problems>(*read_case(scratch.path("case.yaml"), settings).problem);
    EXPECT_NEAR(problems->fields[0].regions[1].part->volume() / volume, 1, 1e-5);
    EXPECT_NEAR(problems->fields[0].regions[1].part->area() / area, 1, 1e-5);
  }
  ASSERT_THAT(run(part_case, {"regions.1={material: metal, stl: {scale: 0.001, file: " +
                                  absolute(folder / "plate_holes.STL").string() + "}}",
                              "grid.fit.finest=0.003175",
                              "materials.metal={conductivity: 1e4, density: 2700, specific_heat: 900}",
                              "boundaries.air.convection.h=20", "initial=100", "time.end=700"}),
              passes_silently());
  EXPECT_NEAR(result("mean"), 36.75, 0.1);
}

TEST_P(Parts, FramesHoldTheTrueSurfaceAndTheReportItsGeometry) {
  ASSERT_THAT(heptad({"run", "cases/heat/quenched_sphere.yaml", "--out", scratch.path("out")}), exits(0));
  const vtkNew<vtkXMLPolyDataReader> reader;
  reader->SetFileName(scratch.path("out/fields/surface_000001.vtp").c_str());
  reader->Update();
  vtkPolyData* const surface = reader->GetOutput();
  double area = 0;
  double flow = 0;
  double error = 0;
  for (int n = 0; n < surface->GetNumberOfCells(); ++n) {
    vtkPoints* const corners = surface->GetCell(n)->GetPoints();
    Point normal{};
    Point first{};
    const double own = vtkPolygon::ComputeArea(corners, corners->GetNumberOfPoints(), nullptr, normal.data());
    corners->GetPoint(0, first.data());
    ASSERT_NEAR(length_of(first), 0.025, 5e-5);
    area += own;
    flow += own * surface->GetCellData()->GetArray("heat_flux")->GetTuple1(n);
    error += own * std::fabs(surface->GetCellData()->GetArray("temperature")->GetTuple1(n) - 240.295);
  }
  EXPECT_NEAR(area / (4 * std::numbers::pi * 0.025 * 0.025), 1, 0.03);
  EXPECT_LT(error / area, 0.5);
  EXPECT_NEAR(flow / -2391.32, 1, 0.03);
  EXPECT_THAT(scratch.read("out/surface.pvd"), testing::HasSubstr("fields/surface_000001.vtp"));
  EXPECT_THAT(scratch.read("out/fields.xdmf"), testing::HasSubstr("solid_fraction"));
  EXPECT_THAT(scratch.read("out/report.html"),
              testing::ContainsRegex(">Results<.*>oil<.*>Geometry<.*>steel<.*>oil<.*>Timings<"));
}

// A quarter of the flow enters at the strip's edges.
TEST_P(Parts, ThePolygonsOfAPatchCarryAllItsFlow) {
  ASSERT_THAT(heptad({"run", scratch.write("case.yaml", R"(model: heat
grid: {x: {from: 0, to: 1, cells: 10}, y: {from: 0, to: 1, cells: 3}, z: {from: -0.13, to: 1, cells: 11}}
materials: {steel: {conductivity: 1}}
regions: [{boundary: air, z: [-1, 0]}]
boundaries: {strip: {part_of: air, x: [0.3, 0.63], temperature: 1}, air: {flux: 0}, far: {side: z_max, temperature: 0}}
results: {q: {heat_flow: strip}}
)"),
                      "--out", scratch.path("out")}),
              exits(0));
  const vtkNew<vtkXMLPolyDataReader> reader;
  reader->SetFileName(scratch.path("out/fields/surface_000000.vtp").c_str());
  reader->Update();
  vtkPolyData* const surface = reader->GetOutput();
  double flow = 0;
  for (int n = 0; n < surface->GetNumberOfCells(); ++n) {
    if (surface->GetCellData()->GetArray("boundary")->GetTuple1(n) != 0) continue;
    vtkPoints* const corners = surface->GetCell(n)->GetPoints();
    Point normal{};
    flow += vtkPolygon::ComputeArea(corners, corners->GetNumberOfPoints(), nullptr, normal.data()) *
            surface->GetCellData()->GetArray("heat_flux")->GetTuple1(n);
  }
  EXPECT_NEAR(flow / result("q"), 1, 1e-3);
}

}  // namespace
}  // namespace heptad

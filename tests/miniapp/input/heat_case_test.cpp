// What the keys of a heat case mean, and which values they refuse.
#include "discretization/conduction/problem.hpp"
#include "tests/miniapp/input/samples.hpp"

namespace heptad::samples {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using namespace conduction;

const Problem& heat_of(const Case& read) {
  return data_of<conduction::Problems>(*read.problem)->fields.front();
}

TEST(HeatCase, ASteadyCaseTakesItsDefaults) {
  const Case read = parse(plate);
  EXPECT_EQ(read.name, "plate");
  EXPECT_EQ(heat_of(read).grid.box().hi, (Index{48, 80, 1}));
  EXPECT_FALSE(heat_of(read).grid.axes[2].given);
  EXPECT_FALSE(read.time || heat_of(read).scheme || heat_of(read).initial || read.output.every);
  EXPECT_TRUE(read.output.vtk && read.output.hdf5);
  EXPECT_EQ(heat_of(read).stopping.tolerance, 1e-8);
  EXPECT_EQ(heat_of(read).stopping.max_iterations, 20000);
  EXPECT_EQ(heat_of(read).materials[0].conductivity[2](), 52);

  const Boundary& air = heat_of(read).boundaries[1];
  EXPECT_THAT(air.sides, ElementsAre(1, 3));
  EXPECT_EQ(air.kind, BoundaryKind::convection);
  EXPECT_EQ(air.h(), 750);
  EXPECT_THAT(read.results[0].points, ElementsAre(Point{0.6, 0.2, 0.5}));
  EXPECT_THAT(read.results[0].expect, ElementsAre(18.254));
  EXPECT_EQ(read.results[1].kind, ResultKind::heat_flow);
  EXPECT_EQ(read.results[1].boundary, 0);
}

TEST(HeatCase, GeometryAndPhysicsReachTheProblem) {
  const Problem heat = heat_of(parse(spreader));
  EXPECT_EQ(heat.grid.axes[0].faces, stretched_faces({0, 0.05}, 10, std::array{0.0, 0.05}, 8));
  EXPECT_THAT(heat.grid.axes[2].faces, ElementsAre(0, 0.001, 0.004));
  EXPECT_THAT(heat.grid.periodic(), ElementsAre(false, true, false));
  EXPECT_EQ(heat.materials[0].conductivity[0](), 200);
  EXPECT_EQ(heat.materials[0].conductivity[2](), 10);
  EXPECT_EQ(heat.materials[1].density(), 7900);
  EXPECT_EQ(heat.materials[1].specific_heat(), 500);
  EXPECT_EQ(heat.regions[1].material, 1);
  EXPECT_EQ(heat.regions[1].bounds[0].to, 0.025);
  EXPECT_EQ(heat.regions[1].where({0, 0.02, 0}), 0);
  EXPECT_EQ((*heat.regions[1].power)({}, 3), 6);
  EXPECT_EQ(heat.boundaries[0].kind, BoundaryKind::power);
  EXPECT_EQ(heat.boundaries[0].bounds[1].from, 0.02);
  EXPECT_EQ((*heat.initial)(), 20);
}

TEST(HeatCase, NumericsAndRequestsReachTheCase) {
  const Case read = parse(spreader);
  EXPECT_EQ(read.time->end, 2);
  EXPECT_EQ(read.time->step, 0.005);
  EXPECT_EQ(heat_of(read).scheme, Scheme::adi);
  EXPECT_EQ(heat_of(read).damped_steps, 0);
  EXPECT_EQ(heat_of(read).solver.preconditioner, PreconditionerKind::jacobi);
  EXPECT_EQ(heat_of(read).lines, LineMethod::cr_pcr);
  EXPECT_EQ(read.results[0].kind, ResultKind::maximum);
  EXPECT_EQ(read.results[0].boundary, 1);
  EXPECT_TRUE(read.results[1].is_list);
  EXPECT_EQ(read.results[2].kind, ResultKind::energy_imbalance);
  EXPECT_EQ(read.output.every, 0.1);
  EXPECT_TRUE(read.output.hdf5 && !read.output.vtk);
}

TEST(HeatCase, ValuesRememberWhereTheyWereWritten) {
  const Case read = parse(spreader);
  EXPECT_EQ(read.grid_location.describe(""), "plate.yaml:3: grid: ");
  EXPECT_EQ(heat_of(read).regions[1].where.location().describe(""), "plate.yaml:12: regions[1].where: ");
  EXPECT_EQ(heat_of(read).boundaries[1].h.location().describe(""),
            "plate.yaml:15: boundaries.sink.convection.resistance: ");
}

TEST(HeatCase, AResistanceIsKeptAndNoneFixesTheTemperature) {
  const auto sink = [](const std::string& resistance) {
    return heat_of(parse(spreader, {"boundaries.sink.convection.resistance=" + resistance})).boundaries[1];
  };
  EXPECT_EQ(sink("0.25").h(), 0.25);
  EXPECT_TRUE(sink("x + t").h_is_resistance);
  EXPECT_EQ(sink("0").kind, BoundaryKind::temperature);
  EXPECT_EQ(sink("0").value(), 20);
}

TEST(HeatCase, ComponentsFollowTheAxesThatAreGiven) {
  const std::string slice = replaced(replaced(plate, "  y:", "  z:"), "y_m", "z_m");
  const Case read = parse(slice, {"materials.steel.conductivity=[1, 2]"});
  EXPECT_EQ(heat_of(read).materials[0].conductivity[2](), 2);
  EXPECT_THAT(read.results[0].points, ElementsAre(Point{0.6, 0.5, 0.2}));
  EXPECT_THAT(heat_of(parse(slice, {"boundaries.air.side=y_max"})).boundaries[1].sides, ElementsAre(3));
  EXPECT_THAT(refusal(slice, {"boundaries.air.side=y_max", "materials.steel.conductivity=[1, 2]"}),
              HasSubstr("no component along y"));
}

TEST(HeatCase, OnOneAxisANumberIsAPoint) {
  const auto probe = [](const std::string& at) {
    const ResultRequest edge =
        parse(plate, {"grid={x: {from: 0, to: 0.3, cells: 4}}", "results.edge.at=" + at}).results[0];
    EXPECT_EQ(edge.expect.size(), edge.points.size());
    return std::pair(edge.is_list, edge.points.back()[0]);
  };
  EXPECT_EQ(probe("0.08"), std::pair(false, 0.08));
  EXPECT_EQ(probe("[0.08]"), std::pair(false, 0.08));
  EXPECT_EQ(probe("[[0.08]]"), std::pair(true, 0.08));
  EXPECT_EQ(probe("[0.1, 0.2]"), std::pair(true, 0.2));
  EXPECT_EQ(probe("0.1 + 0.2"), std::pair(false, 0.3));
}

TEST(HeatCase, ARefusalNamesFileLineKeyAndRemedy) {
  EXPECT_EQ(refusal(replaced(plate, "conductivity", "conductivty")),
            "plate.yaml:6: materials.steel.conductivty: unknown key (did you mean 'conductivity'?); expected "
            "conductivity, density, specific_heat or melting");
  EXPECT_EQ(refusal(replaced(plate, "80", "-3")),
            "plate.yaml:4: grid.y.cells: found -3; expected a whole number of 1 or more");
  EXPECT_EQ(refusal(replaced(plate, "heat_flow: base", "heat_flow: bsae")),
            "plate.yaml:12: results.supplied.heat_flow: 'bsae' is not among the boundaries (did you mean "
            "'base'?); expected base or air");
}

TEST(HeatCase, ImpossibleGridsAreRefused) {
  expect_refusals(spreader, {
                                {"grid={}", "at least one"},
                                {"grid.x.cells=2.5", "whole number"},
                                {"grid.x.cells=1e12", "20000000000000 cells is too large to hold in memory"},
                                {"grid={x: &a {from: 0, to: 1, cells: 1e7}, y: *a, z: *a}", "1e+21 cells"},
                                {"grid.x.to=-1", "above 'from'"},
                                {"grid.x.to=x", "varies"},
                                {"grid.y={from: 1, to: 1 + 1e-15, cells: 99}", "double precision"},
                                {"grid.x={from: -1e308, to: 1e308, cells: 9}", "double precision"},
                                {"grid.x={from: 0, cells: 9}", "grid.x.to: the key is missing"},
                                {"grid.x.stretch.toward=2", "outside the grid"},
                                {"grid.x.stretch.ratio=0.5", "from 1 to"},
                                {"grid.y.periodic=2", "true or false"},
                                {"grid.z.from=0", "only with cells"},
                                {"grid.z.cells=3", "cells and faces together"},
                                {"grid.z.faces=[0, 2, 2]", "must increase"},
                            });
}

TEST(HeatCase, ImpossiblePhysicsIsRefused) {
  expect_refusals(
      spreader,
      {
          {"parameters.t=1", "reserved"},
          {"parameters.L=λ", "defined by itself"},
          {"parameters.L=μ", "unknown name"},
          {"materials.plate.conductivity=L - 0.05",
           "'L - 0.05' = 0; expected a number, formula or array above 0"},
          {"materials.plate.conductivity=[1, 2]", "[kx, ky, kz]"},
          {"materials.plate={conductivity: 1}", "materials.plate.density: the key is missing"},
          {"regions.0={x: [0, 1]}", "sets nothing"},
          {"regions.0.material=Plate", "did you mean 'plate'"},
          {"regions.0.x=[1, 0]", "lower end first"},
          {"regions.1.where=x < t", "cannot move"},
          {"regions.1.source=1", "source and power together"},
          {"boundaries.chip.flux=1", "flux and power together"},
          {"boundaries.chip={side: z_max}", "expected temperature, flux, power, convection or radiation"},
          {"boundaries.chip.side=zmax", "did you mean 'z_max'"},
          {"boundaries.chip.side=y_max", "periodic"},
          {"boundaries.chip.side=[z_max, z_max]", "repeated"},
          {"boundaries.sink.convection={h: -1, ambient: 0}", "0 or more"},
      });
  EXPECT_THAT(refusal(replaced(spreader, "initial: 20", ""), {"regions=[]"}),
              HasSubstr("initial: the key is missing"));
}

TEST(HeatCase, ImpossibleRequestsAreRefused) {
  expect_refusals(spreader, {
                                {"time.step=1e-12", "2e+12 steps"},
                                {"output.every=1e-7", "2e+07 frames"},
                                {"solver.tolerance=1", "below 1"},
                                {"results.line.at=[0, 0, 0.0041]", "outside the grid"},
                                {"results.line.at=[0, 0]", "x, y and z"},
                                {"results.line.expect=[1, 2, 3]", "a list of 2"},
                                {"results.lost.expect=0", "within: the key is missing"},
                                {"results.lost.within=1", "only with expect"},
                                {"results.lost.boundary=sink", "only with minimum"},
                                {"results.time={mean: temperature}", "column 'time'"},
                                {"results.line_1={mean: temperature}", "column 'line_1'"},
                            });
}

TEST(HeatCase, ANewerFormatIsNotCalledAMisspelling) {
  EXPECT_THAT(refusal("format: 2\nmesh: a\n"), HasSubstr("newer version"));
}

TEST(Overrides, ReplaceAndAddValues) {
  const Case read = parse(spreader, {"parameters.L=0.1", "results.line.at[1][1]=0", "regions.2={source: 5}",
                                     "materials[1.4301].density=1", "output.formats=[]"});
  EXPECT_EQ(heat_of(read).grid.axes[0].cells(), 20);
  EXPECT_EQ(read.results[1].points[1], (Point{0.1, 0, 0.004}));
  EXPECT_EQ((*heat_of(read).regions[2].source)(), 5);
  EXPECT_EQ(heat_of(read).materials[1].density(), 1);
  EXPECT_FALSE(read.output.vtk || read.output.hdf5);
  EXPECT_EQ(heat_of(parse(plate, {"solver.max_iterations=3"})).stopping.max_iterations, 3);
}

TEST(Overrides, TheirFaultsNameTheOption) {
  expect_refusals(spreader, {
                                {"initial", "--set: found 'initial'; expected KEY.PATH=VALUE"},
                                {"time..end=1", "KEY.PATH=VALUE"},
                                {"=1", "KEY.PATH=VALUE"},
                                {"initial=", "--set: initial: found an empty value"},
                                {"initial.value=1", "--set: initial: the single value"},
                                {"regions.5.source=1", "--set: regions: '5' is no index"},
                                {"time.ned=1", "--set: time.ned: unknown key (did you mean 'end'?)"},
                                {"output.formats=[vtk", "--set: output.formats: the bracket"},
                            });
}

}  // namespace
}  // namespace heptad::samples

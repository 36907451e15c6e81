// Times the cutting of cells by a part from CAD, and a solve on cut cells.
#include <fmt/format.h>

#include <numbers>

#include "discretization/conduction/implicit_stepper.hpp"
#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/measure.hpp"
#include "miniapp/driver/case.hpp"
#include "miniapp/driver/stopwatch.hpp"

namespace heptad {
namespace {

using std::numbers::pi;

std::string cube_case(int n) {
  return fmt::format(
      "model: heat\ngrid: {{x: &axis {{from: 0, to: 1, cells: {}}}, y: *axis, z: *axis}}\nmaterials: "
      "{{solid: {{conductivity: 1}}}}\n",
      n);
}

// A torus that nearly fills the unit cube, tilted so that nothing lies along an axis.
std::vector<SurfaceTriangle> torus(Count triangles) {
  const int around = std::max(static_cast<int>(std::sqrt(triangles / 4.0)), 8);
  const auto corner = [&](int i, int j) {
    const double u = pi * i / around;
    const double v = 2 * pi * j / around;
    const Point p{(0.31 + 0.16 * std::cos(v)) * std::cos(u), (0.31 + 0.16 * std::cos(v)) * std::sin(u),
                  0.16 * std::sin(v)};
    return Point{0.503 + p[0], 0.498 + 0.8 * p[1] - 0.6 * p[2], 0.501 + 0.6 * p[1] + 0.8 * p[2]};
  };
  std::vector<SurfaceTriangle> surface;
  for (int i = 0; i < 2 * around; ++i) {
    for (int j = 0; j < around; ++j) {
      surface.push_back({corner(i, j), corner(i + 1, j), corner(i + 1, j + 1)});
      surface.push_back({corner(i, j), corner(i + 1, j + 1), corner(i, j + 1)});
    }
  }
  return surface;
}

// The time includes welding and orienting the triangles, and building their hierarchy.
void time_part(Context& context, int n, BenchReport& report, BenchTable& table) {
  const std::vector<SurfaceTriangle> triangles = torus(static_cast<Count>(1e6 * n * n / (256 * 256)));
  const Case cube = parse_case(cube_case(n), "cube.yaml");
  const Geometry geometry(context, cube.grid());
  BenchRow row;
  row.name = fmt::format("geometry.stl.{}", n);
  double preparing_ms = 0;
  double cut_cells = 0;
  row.ms = median_ms(context, [&] {
    const Stopwatch watch;
    const RegionShape air;
    const RegionShape solid{.part = std::make_shared<Polyhedron>(triangles, SourceLocation{})};
    preparing_ms = 1e3 * watch.seconds();
    const Body body(context, geometry,
                    {{&air, &solid}, {void_bit | 1U, label_of(0)}, no_label, false, {}, {}});
    cut_cells = body.cut_cells().size();
    row.error = std::fabs(body.solid_volume() / solid.part->volume() - 1);
  });
  report.add(row, 4.0 / (n * n));
  table.rows.push_back({fmt::format("{} triangles", triangles.size()), cut_cells, preparing_ms, {}, row.ms});
}

// The error is that of the heat which leaves, against the source times the exact volume.
void time_spheres(Context& context, int n, BenchReport& report, BenchTable& table) {
  const Case pores = parse_case(cube_case(n) + R"(regions:
  - {source: 1}
  - {boundary: pores, where: "(mod(x, 0.25) - 0.123)^2 + (mod(y, 0.25) - 0.126)^2 + (mod(z, 0.25) - 0.128)^2 < 0.08^2"}
boundaries: {pores: {convection: {h: 10, ambient: 0}}}
)",
                                "pores.yaml");
  const auto problems = data_of<conduction::Problems>(*pores.problem);
  const conduction::Problem& problem = problems->fields.front();
  const Stopwatch watch;
  conduction::State state(context, problem);
  const double geometry_ms = 1e3 * watch.seconds();
  conduction::ImplicitStepper stepper(context, problem, state, 1);
  stepper.assemble(context, state, 0);

  BenchRow row;
  row.name = fmt::format("poisson.spheres.{}", n);
  Count iterations = 0;
  row.ms = median_ms(context, [&] {
    state.temperature.clear();
    const Count before = stepper.report().iterations;
    stepper.begin(context, {state, state.walls_now});
    row.error = std::fabs(stepper.finish().wall_heat / (64 * 4 * pi / 3 * std::pow(0.08, 3) - 1) - 1);
    iterations = stepper.report().iterations - before;
  });
  report.add(row, 4.0 / (n * n));
  table.rows.push_back({"64 spheres", static_cast<double>(state.body().cut_cells().size()), geometry_ms,
                        static_cast<double>(iterations), row.ms});
}

}  // namespace

void bench_shapes(Context& context, const BenchRequest& request, BenchReport& report) {
  const int n = std::max(request.grid.value_or(context.on_gpu() ? 256 : 96), 20);
  require_memory(context, 170 * std::pow(n + 2, 3), 100 * std::pow(n + 2, 3));
  BenchTable table{"shapes",
                   fmt::format("Cut cells on {}^3", n),
                   {{"shape", "shape"},
                    {"cut_cells", "cut cells", "{:.0f}"},
                    {"preparation_ms", "preparation ms", "{:.4g}"},
                    {"iterations", "iterations", "{:.0f}"},
                    {"ms", "ms", "{:.4g}"}}};
  time_spheres(context, n, report, table);
  time_part(context, n, report, table);
  table.notes.emplace_back(
      "The spheres' time leaves out their preparation, which is the whole set-up of the case. The part's "
      "time includes its own, which is the repair of the triangles and their hierarchy.");
  report.tables.push_back(std::move(table));
}

}  // namespace heptad

// Times the solvers of separable stencils, without their set-up.
#include <fmt/format.h>

#include "discretization/mesh/metric.hpp"
#include "discretization/model/min_traffic.hpp"
#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/measure.hpp"
#include "miniapp/driver/stopwatch.hpp"
#include "solvers/runtime/for_each.hpp"
#include "solvers/separable/compact.hpp"
#include "solvers/separable/direct_solver.hpp"
#include "solvers/separable/pscr.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void set_poisson_row(Index c, Metric x, Index cells, std::array<Out, 3> lower, Out row_sum,
                                   Out b) {
  row_sum[c] = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double half = x.width(c, axis) / 2;
    lower[axis][c] = c[axis] > 0 ? x.area(c, axis) / (half + x.width(c - unit(axis), axis) / 2) : 0;
    if (cells[axis] > 1 && c[axis] == 0) row_sum[c] += x.area(c, axis) / half;
    if (cells[axis] > 1 && c[axis] + 1 == cells[axis]) row_sum[c] += x.area(c, axis, 1) / half;
  }
  b[c] = x.volume(c);
}

// A unit source in a unit box of conductivity 1, whose sides are held at 0.
struct PoissonSystem {
  PoissonSystem(Context& context, Index cells, double stretch = 1, bool is_cylindrical = false)
      : faces(context, box_of(cells.i, cells.j, cells.k), {}),
        matrix(context, faces),
        b(context, faces.box()),
        x(context, faces.box()) {
    std::array<Buffer<double>, 3> stored;
    Widths widths;
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double> along = stretch > 1 && cells[axis] > 1
                                            ? stretched_faces({0, 1}, cells[axis], std::array{0.0}, stretch)
                                            : uniform_faces({0, 1}, cells[axis]);
      stored[axis] = Buffer<double>(context, along);
      for (int n = 0; n < cells[axis]; ++n) widths[axis].push_back(along[n + 1] - along[n]);
    }
    faces.set_widths(widths);
    for_each<set_poisson_row>(
        context, faces.box(), Metric{{stored[0].data(), stored[1].data(), stored[2].data()}, is_cylindrical},
        cells, std::array{faces.lower(0).out(), faces.lower(1).out(), faces.lower(2).out()},
        matrix.row_sum().out(), b.out());
    faces.complete(context);
  }

  FaceCoefficients faces;
  Stencil matrix;
  Field<> b;
  Field<> x;
};

class SeparableSolves {
 public:
  SeparableSolves(Context& context, BenchReport& report)
      : context_(context), report_(report), copy_rate_(copy_bytes_per_ms(context)) {}

  // The error is the residual over the size of the terms that cancel in it. An empty name adds no row.
  void time(const std::string& name, const std::string& method, PoissonSystem& system, const Operator& matrix,
            Preconditioner& solver, double bytes_of_a_cell = min_traffic::direct) {
    const Stopwatch watch;
    solver.factor(context_);
    context_.synchronize();
    const double setup_ms = 1000 * watch.seconds();
    const Box& box = system.faces.box();
    BenchRow row;
    row.name = name;
    row.ms = median_ms(context_, [&] { solver.apply(context_, system.b.data(), system.x.data()); });
    row.floor_ms = bytes_of_a_cell * static_cast<double>(box.size()) / copy_rate_;
    Field<> r(context_, box);
    const auto [residual, terms] = matrix.residual(context_, system.b.data(), system.x.data(), r.data());
    row.error = residual / terms;
    name.empty() ? report_.judge(method, row.error, 1e-11) : report_.add(row, 1e-11);
    const std::string side = std::to_string(box.extent(0));
    table.rows.push_back({side + (box.extent(2) > 1 ? "^3" : "^2"), method, setup_ms, row.ms, row.error});
  }

  void time_direct(const std::string& name, const std::string& method, PoissonSystem& system,
                   double host_share = 0) {
    DirectSolver solver(system.matrix, {.method = GridMethod::direct, .host_share = host_share});
    time(name, method, system, system.matrix, solver);
  }

  void add_cubes(int n) {
    PoissonSystem cube(context_, {n, n, n});
    time_direct(fmt::format("poisson.direct.{}", n), "direct", cube);
    for (const double share : {0.004, 0.015, 0.06}) {
      time_direct(share == 0.015 ? fmt::format("poisson.shared.{}", n) : "",
                  fmt::format("direct, host_share {}", share), cube, share);
    }
    if (n >= 3) {
      CompactStencil compact(context_, cube.matrix);
      compact.factor(context_);
      DirectSolver solver(cube.matrix, {.method = GridMethod::direct, .order = 4});
      time(fmt::format("poisson.compact.{}", n), "direct, order 4", cube, compact, solver);
    }
    PoissonSystem sector(context_, {n, n, n}, 1, true);
    time_direct(fmt::format("poisson.cylinder.{}", n), "direct, cylindrical", sector);
  }

  // Every pass writes and reads each cell's line once.
  void add_stretched_square(int n) {
    PoissonSystem square(context_, {n, n, 1}, 10);
    for (const int radix : {4, 2}) {
      PscrSolver solver(square.matrix, radix);
      const double passes = 2 * std::ceil(std::log2(n + 1) / std::log2(radix)) - 1;
      time(radix == 4 ? fmt::format("poisson.pscr.{0}x{0}", n) : "", fmt::format("pscr, radix {}", radix),
           square, square.matrix, solver, 16 * passes);
    }
    if (n <= 4096) time_direct("", "direct, stretched", square);
  }

  BenchTable table{"poisson_separable",
                   "Separable solvers",
                   {{"cells", "cells"},
                    {"method", "method"},
                    {"setup_ms", "set-up ms", "{:.4g}"},
                    {"ms", "solve ms", "{:.4g}"},
                    {"error", "backward error", "{:.1e}"}}};

 private:
  Context& context_;
  BenchReport& report_;
  double copy_rate_;
};

}  // namespace

void bench_separable(Context& context, int n, BenchReport& report) {
  SeparableSolves solves(context, report);
  solves.add_cubes(n);
  solves.add_stretched_square(std::max(static_cast<int>(std::lround(std::pow(n, 1.5))) - 1, 2));
  report.tables.push_back(std::move(solves.table));
}

}  // namespace heptad

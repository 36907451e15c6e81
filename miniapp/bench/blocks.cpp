// Times block cyclic reduction and what is built on it, lines of blocks, and batches of small systems.
#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <random>

#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/measure.hpp"
#include "miniapp/driver/case.hpp"
#include "solvers/blocks/eigenvalues.hpp"
#include "solvers/blocks/endless_reduction.hpp"
#include "solvers/blocks/small_systems.hpp"
#include "solvers/cuda_libs/cublas.hpp"
#include "solvers/krylov/refinement.hpp"
#include "solvers/sparse/line_preconditioner.hpp"
#include "solvers/sparse/sparse_solver.hpp"
#include "solvers/testing/random_lines.hpp"

namespace heptad {
namespace {

using std::numbers::pi;

// The five-point Laplacian with unit spacing, held at 0 beyond its edges, less `shift`.
template <class T>
HostRows<T> laplacian(int width, int planes, T shift) {
  HostRows<T> matrix;
  visit_cells(box_of(width, planes), [&](Index c) {
    matrix.add(matrix.rows(), T{4} - shift);
    for (const Index other : {c - unit(0), c + unit(0), c - unit(1), c + unit(1)}) {
      if (box_of(width, planes).contains(other)) matrix.add(other.j * width + other.i, T{-1});
    }
    matrix.end_row();
  });
  return matrix;
}

// The wave has 25 points to its length, and a loss of 0.01.
void time_helmholtz(Context& context, int width, double copy_rate, BenchReport& report) {
  const int planes = 4 * width;
  const auto rows =
      laplacian(width, planes, Complex::of(std::pow(2 * pi / 25 * std::complex<double>(1, 0.01), 2)));
  const SparseRows<Complex> matrix(context, rows);
  BlockReduction<Complex> factors(context, rows, {width});
  Buffer<Complex> b(context, std::vector(rows.rows(), Complex{1}));
  Buffer<Complex> x(context, b.size());
  Buffer<Complex> r(context, b.size());
  BenchRow factor{.name = fmt::format("helmholtz.factor.{}x{}", width, planes),
                  .peer = {},
                  .peer_ms = {},
                  .floor_ms = {}};
  BenchRow solve = factor;
  solve.name = fmt::format("helmholtz.solve.{}x{}", width, planes);
  factor.ms = median_ms(context, [&] { factors.factor(context); });
  solve.ms = median_ms(context, [&] { factors.apply(context, as_doubles(b.data()), as_doubles(x.data())); });
  solve.floor_ms = 48.0 * width * width * planes / copy_rate;
  factor.error = solve.error =
      matrix.residual(context, as_doubles(b.data()), as_doubles(x.data()), as_doubles(r.data())).residual /
      std::sqrt(b.size());
  report.add(factor);
  report.add(solve);
}

// Four modes, from the matrix on the host to their values.
void time_modes(Context& context, int width, BenchReport& report) {
  const int planes = 4 * width;
  const auto matrix = laplacian(width, planes, 0.0);
  const auto identity = HostRows<double>::identity(matrix.rows());
  Eigenpairs found;
  BenchRow row;
  row.name = fmt::format("modes.{}x{}", width, planes);
  row.ms = median_ms(context, [&] { found = nearest_eigenvalues(context, matrix, identity, {{width}, 4}); });
  for (int n = 0; n < 4; ++n)
    row.error = std::max(row.error, std::abs(found.values[n] / (4 - 2 * std::cos(pi / (width + 1)) -
                                                                2 * std::cos((n + 1) * pi / (planes + 1))) -
                                             1.0));
  report.add(row);
}

// X = 0.3 + B X + 0.2 X^2, where B has the bands (0.2, 0.1, 0.2). The time is that of a step.
void time_quadratic(Context& context, int size, BenchReport& report) {
  using Rows = HostRows<double>;
  const Rows zero{std::vector<int>(size + 1), {}, {}};
  const Rows diagonal = zero.plus(0.2, laplacian(size, 1, -0.5));
  const EndlessMatrix<double> matrix{diagonal, zero.plus(-0.3, Rows::identity(size)), diagonal,
                                     zero.plus(-0.2, Rows::identity(size))};
  EndlessInverse<double> found;
  BenchRow row;
  row.name = fmt::format("quadratic.{}", size);
  row.ms = median_ms(context, [&] { found = invert_endless(context, matrix).value(); });
  row.ms /= found.steps;
  double difference = 0;
  for (int n = 0; n < size; ++n) {
    const double d = 0.9 - 0.4 * std::cos((n + 1) * pi / (size + 1));
    difference += 0.3 * found.corner[Count{n} * (size + 1)] - (d - std::sqrt(d * d - 0.24)) / 0.4;
  }
  row.error = std::fabs(difference) / size;
  report.add(row);
}

void time_wide_lines(Context& context, const char* name, const LineSet& set, double bytes_of_a_row,
                     double copy_rate, BenchReport& report, BenchTable& methods) {
  LaidOutLines lines(context, {set});
  for (const LineMethod method : {LineMethod::automatic, LineMethod::thomas, LineMethod::thomas_pcr}) {
    LineSolver solver = lines.make_solver(context, method);
    lines.spoil_solution(context);
    BenchRow row;
    row.name = fmt::format("lines.{}.{}x{}", name, set.length(), set.count());
    row.ms = median_ms(context, [&] { lines.solve(context, solver); });
    row.floor_ms = bytes_of_a_row * static_cast<double>(set.box.size()) / copy_rate;
    row.error = lines.residual(context, lines.solution());
    method == LineMethod::automatic ? report.add(row) : report.judge(row.name, row.error);
    if (method != LineMethod::automatic) methods.rows.push_back({row.name, name_of(method), row.ms});
  }
}

// One iteration of splitting, and one solve of seven interleaved lines.
void time_bands(Context& context, int rows, BenchReport& report) {
  for (const int stride : {1, 7}) {
    HostCsr host{rows, {0}, {}, {}};
    for (int row = 0; row < rows; ++row) {
      std::vector<std::pair<int, double>> entries{{row - stride, -1}, {row, 2.5}, {row + stride, -1}};
      if (stride == 1) entries.emplace_back((row + rows / 2) % rows, -0.1);
      std::erase_if(entries, [&](const auto& entry) { return entry.first < 0 || entry.first >= rows; });
      host.add_row(entries);
    }
    const Csr matrix(context, host);
    const SparseOperator product(matrix, make_csr(context, host.starts, matrix));
    LinePreconditioner part(context, matrix, 1, stride);
    part.factor(context);
    const Buffer<double> b(context, std::vector<double>(rows, 1));
    Buffer<double> x(context, rows);
    SolveReport solved = solve_by_splitting(context, product, part, b.data(), x.data(), {1e-13});
    BenchRow row;
    row.name = fmt::format("solve.{}.{}", stride == 1 ? "splitting" : "stride", rows);
    row.ms =
        stride == 1
            ? median_ms(
                  context,
                  [&] { solved = solve_by_splitting(context, product, part, b.data(), x.data(), {1e-13}); }) /
                  solved.iterations
            : median_ms(context, [&] { part.apply(context, b.data(), x.data()); });
    row.error = solved.residual;
    report.add(row);
  }
}

// The blocks are random, and positive definite by their diagonals. The error is the largest difference from x
// = 1.
void time_batch(Context& context, int count, double copy_rate, BenchReport& report) {
  constexpr int size = 32;
  std::vector<float> entries(Count{count} * size * size);
  std::vector<float> sums(Count{count} * size);
  std::minstd_rand random;  // NOLINT(*-msc32-c,*-msc51-cpp): the benchmark must repeat
  for (Count row = 0; row < std::ssize(sums); ++row) {
    const Count i = row % size;
    for (Count j = 0; j <= i; ++j)
      entries[row * size + j] = entries[(row - i + j) * size + i] =
          static_cast<float>(random() % 256) / 128 - 1 + (i == j ? 12 : 0);
  }
  for (Count n = 0; n < std::ssize(entries); ++n) sums[n / size] += entries[n];
  Buffer<float> blocks(context, entries);
  Buffer<float> rhs(context, sums);
  Buffer<float> x(context, rhs.size());
  Buffer<int> verdicts(context, count);
  const auto error_of = [](const Buffer<float>& solution) {
    double largest = 0;
    for (const float value : solution.to_host())
      largest = std::fabs(value - 1.0) <= largest ? largest : std::fabs(value - 1.0);
    return largest;
  };
  BenchRow row;
  row.name = fmt::format("solve.batch.{}x{}", size, count);
  row.ms = median_ms(context, [&] {
    solve_small_systems<float>(context, SmallMethod::householder,
                               {size, count, blocks.data(), rhs.data(), x.data(), 1e-4, verdicts.data()});
  });
  row.floor_ms = (size + 2.0) * size * sizeof(float) * count / copy_rate;
  row.error = std::ranges::count(verdicts.to_host(), 0) == count ? error_of(x) : 1;
  if (context.on_gpu()) {
    row.peer = "cuBLAS getrfBatched and getrsBatched";
    row.peer_ms =
        median_ms(context, make_cublas_batch_solve(context, size, count, blocks.data(), rhs.data()), [&] {
          blocks.upload(entries);
          rhs.upload(sums);
        });
    report.judge(row.peer, error_of(rhs), 1e-4);
  }
  report.add(row, 1e-4);
}

// The error is the drift of the energy.
void time_maxwell(Context& context, int cells, BenchReport& report) {
  const Case the_case = parse_case(fmt::format(R"yaml(model: maxwell
grid: {{x: {{from: 0, to: 1, cells: {0}}}, y: {{from: 0, to: 1, cells: {0}}}}}
medium: {{permittivity: 2 + sin(9*x*y)}}
initial: {{electric_z: sin(3*pi*x)*sin(pi*y)}}
time: {{end: 1, step: 2/{0}, scheme: lod}}
solver: {{order: 4}}
)yaml",
                                               cells),
                                   "", {});
  const std::unique_ptr<Model> model = the_case.problem->build(context, false);
  const std::unique_ptr<Quantities> quantities = model->quantities();
  Buffer<double> record(context, 1);
  const auto energy = [&] {
    quantities->own_result({}).measure(0, record.data());
    return record.front_to_host();
  };
  model->transient()->advance(0, 2.0 / cells);
  const double before = energy();
  BenchRow row;
  row.name = fmt::format("maxwell.{0}x{0}", cells);
  row.ms = step_ms(context, *model->transient(), 2.0 / cells, 1);
  row.error = std::fabs(energy() / before - 1);
  report.add(row);
}

}  // namespace

void bench_blocks(Context& context, const BenchRequest& request, BenchReport& report) {
  const int n = std::max(request.grid.value_or(context.on_gpu() ? 256 : 96), 8);
  const double copy_rate = copy_bytes_per_ms(context);
  require_memory(context, 1000.0 * n * n * n, 250.0 * n * n * n);
  BenchTable methods{"wide_line_methods",
                     "Lines of blocks, by each method",
                     {{"name", "row"}, {"method", "method"}, {"ms", "ms", "{:.3f}"}}};
  LineSet blocks = RandomLines::interleaved(n, n * n, Bands::blocks);
  blocks.block = 4;
  time_wide_lines(context, "block4", blocks, 448, copy_rate, report, methods);
  time_wide_lines(context, "hepta", RandomLines::interleaved(n, n * n, Bands::seven), 72, copy_rate, report,
                  methods);
  report.tables.push_back(methods);
  time_helmholtz(context, n, copy_rate, report);
  time_modes(context, n, report);
  time_quadratic(context, 4 * n, report);
  time_maxwell(context, 16 * n, report);
  time_bands(context, n * n * n, report);
  time_batch(context, n * n, copy_rate, report);
}

}  // namespace heptad

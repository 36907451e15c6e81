#include "solvers/testing/random_lines.hpp"

#include <algorithm>
#include <cmath>

#include "heptad/errors.hpp"
#include "solvers/lines/stored.hpp"
#include "solvers/runtime/reduce.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dgtsv_(const int* n, const int* columns, double* lower, double* diagonal, double* upper, double* rhs,
            const int* rhs_pitch, int* info);
void dgbsv_(const int* n, const int* below, const int* above, const int* columns, double* bands,
            const int* bands_pitch, int* pivots, double* rhs, const int* rhs_pitch, int* info);
}
// NOLINTEND(readability-identifier-naming)

namespace heptad {
namespace {

// A uniform random number in [0, 1), by the mixing function of SplitMix64.
HEPTAD_KERNEL double draw(unsigned seed, Count line, int row, int array) {
  std::uint64_t z =
      (((static_cast<std::uint64_t>(line) << 25) + row) * 32 + array + (std::uint64_t{seed} << 50)) *
      0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return static_cast<double>(static_cast<std::int64_t>((z ^ (z >> 31)) >> 11)) * 0x1p-53;
}

// One entry of the band numbered `array`, or of the right-hand side if `array` is the number of bands.
HEPTAD_KERNEL double entry(const RandomLines& lines, Count line, int row, int array) {
  const int radius = lines.band_count() / 2;
  const int offset = array - radius;
  if (offset > radius) return 2 * draw(lines.seed, line, row, array) - 1;
  if (!lines.set.periodic && (row + offset < 0 || row + offset >= lines.rows())) return 0;
  const int block = lines.set.block;
  if (const int column = row % block + offset; block > 1 && (column < -block || column >= 2 * block))
    return 0;
  const auto own = [&](int at, int of) {
    return draw(lines.seed, lines.set.bands == Bands::constant ? 0 : line, at, of);
  };

  if (lines.kind == LineKind::dominant)
    return offset == 0 ? 2 * radius + 0.05 + own(row, array) : 2 * own(row, array) - 1;
  if (lines.kind == LineKind::convective) return offset == 0 ? 2 : offset * (5 + 5 * own(row, 0)) - 1;
  const double before = 0.5 + own(row, 0);
  const double after = 0.5 + own(row + 1, 0);
  if (offset == 0) return before + after;
  return offset < 0 ? -before : -after;
}

HEPTAD_KERNEL Count sampled_line(const LineSet& set, Count n, Count samples) {
  return samples == 1 ? 0 : n * (set.count() - 1) / (samples - 1);
}

HEPTAD_KERNEL void fill(Index c, RandomLines lines, int array, Out values) {
  const int block = lines.set.block;
  for (int i = 0; i < block; ++i)
    (&values[c])[i * lines.set.box.size()] =
        entry(lines, c[1 - lines.set.axis], c[lines.set.axis] * block + i, array);
}

HEPTAD_KERNEL void fill_blocks(Index c, RandomLines lines, Out entries) {
  const int block = lines.set.block;
  for (int n = 0; n < 3 * block * block; ++n) {
    const int i = n / block % block;
    const int column = (n / (block * block) - 1) * block + n % block;
    (&entries[c])[n * lines.set.box.size()] = entry(
        lines, c[1 - lines.set.axis], c[lines.set.axis] * block + i, column - i + lines.band_count() / 2);
  }
}

HEPTAD_KERNEL double unknown(const LineSet& set, In x, Count line, int row) {
  return (&x[set.start(line) + row / set.block * unit(set.axis)])[row % set.block * set.box.size()];
}

HEPTAD_KERNEL Reduction<0, 1> residual_of_row(Index c, RandomLines lines, In x) {
  const int axis = lines.set.axis;
  const int length = lines.rows();
  double residual = entry(lines, c[1 - axis], c[axis], lines.band_count());
  for (int band = 0; band < lines.band_count(); ++band) {
    const int column = (c[axis] + band - lines.band_count() / 2 + 3 * length) % length;
    residual -= entry(lines, c[1 - axis], c[axis], band) * unknown(lines.set, x, c[1 - axis], column);
  }
  return {std::isfinite(residual) ? std::fabs(residual) : std::numeric_limits<double>::infinity()};
}

HEPTAD_KERNEL void gather(Index n, LineSet set, Count samples, In x, double* values) {
  values[Count{n.j} * set.block * set.length() + n.i] = unknown(set, x, sampled_line(set, n.j, samples), n.i);
}

constexpr int one_column = 1;

void require_regular(int info) {
  if (info != 0) throw NumericalError("LAPACK finds a line singular");
}

// Numbered from both ends in turn, a periodic line is an open one with twice the bands.
void solve_banded(HostLines& lines) {
  const int n = lines.length;
  const int radius = static_cast<int>(lines.bands.size()) / 2;
  const int half = lines.periodic ? 2 * radius : radius;
  const int pitch = 3 * half + 1;
  const auto place = [&](int row) { return lines.periodic ? std::min(2 * row, 2 * (n - row) - 1) : row; };

  std::vector<double> matrix(static_cast<std::size_t>(pitch) * n);
  std::vector<double> x(n);
  std::vector<int> pivots(n);
  for (std::size_t first = 0; first < lines.rhs.size(); first += n) {
    std::ranges::fill(matrix, 0);
    for (int row = 0; row < n; ++row) {
      x[place(row)] = lines.rhs[first + row];
      for (int column = row - radius; column <= row + radius; ++column) {
        if (!lines.periodic && (column < 0 || column >= n)) continue;
        const std::size_t to = place((column + 3 * n) % n);
        matrix[to * pitch + 2 * half + place(row) - to] += lines.bands[column - row + radius][first + row];
      }
    }
    int info = 0;
    dgbsv_(&n, &half, &half, &one_column, matrix.data(), &pitch, pivots.data(), x.data(), &n, &info);
    require_regular(info);
    for (int row = 0; row < n; ++row) lines.rhs[first + row] = x[place(row)];
  }
}

}  // namespace

HostLines RandomLines::on_host(Count most) const {
  const Count samples = std::min(most, set.count());
  const int length = rows();
  HostLines host{length, set.periodic, std::vector<std::vector<double>>(band_count()), {}};
  for (int array = 0; array <= band_count(); ++array) {
    std::vector<double>& values = array < band_count() ? host.bands[array] : host.rhs;
    values.resize(samples * length);
#pragma omp parallel for if (values.size() >= domain::threaded_size)
    for (Count n = 0; n < samples; ++n) {
      const Count line = sampled_line(set, n, samples);
      for (int row = 0; row < length; ++row) values[n * length + row] = entry(*this, line, row, array);
    }
  }
  return host;
}

LaidOutLines::LaidOutLines(Context& context, const RandomLines& lines)
    : lines_(lines), layout_(Layout::plain(lines.set.box)), x_(context, lines.set.block * layout_.size()) {
  const int block = lines.set.block;
  if (block > 1) arrays_.emplace_back(context, 3 * x_.size() * block);
  for (int n = 0; n <= (block > 1 ? 0 : lines.band_count()); ++n) arrays_.emplace_back(context, x_.size());
  refill(context);
}

void LaidOutLines::refill(Context& context) {
  if (set().block > 1) for_each<fill_blocks>(context, set().box, lines_, layout_.view(array(0)));
  for (int n = 0; n < lines_.band_count() && set().block == 1; ++n)
    for_each<fill>(context, set().box, lines_, n, layout_.view(array(n)));
  for_each<fill>(context, set().box, lines_, lines_.band_count(), layout_.view(arrays_.back().data()));
}

LineSolver LaidOutLines::make_solver(Context& context, LineMethod method) const {
  LineSolver solver(context, {set()}, method);
  if (set().bands != Bands::constant) return solver;
  const HostLines line = lines_.on_host(1);
  std::vector<Row<>> rows(line.length);
  for (int n = 0; n < line.length; ++n) rows[n] = {line.bands[0][n], line.bands[1][n], line.bands[2][n], 0};
  solver.factor(set().axis, rows);
  return solver;
}

void LaidOutLines::solve(Context& context, LineSolver& solver, bool in_place) {
  const auto in = [&](int n) { return layout_.view<const double>(array(n)); };
  const Out x = layout_.view(solution());
  const In rhs = layout_.view<const double>(in_place ? solution() : arrays_.back().data());
  switch (set().bands) {
    case Bands::three:
      return solve_tridiagonal(context, solver, set(), {in(0), in(1), in(2)}, rhs, x);
    case Bands::constant:
      return solve_constant(context, solver, set(), rhs, x);
    case Bands::five:
      return solve_pentadiagonal(context, solver, set(), {in(0), in(1), in(2), in(3), in(4)}, rhs, x);
    case Bands::seven:
      return solve_heptadiagonal(context, solver, set(), {in(0), in(1), in(2), in(3), in(4), in(5), in(6)},
                                 rhs, x);
    case Bands::blocks:
      return solve_block_tridiagonal(context, solver, set(), {in(0), rhs, x, layout_.size()});
  }
}

void LaidOutLines::take_rhs(Context& context) {
  context.copy(solution(), arrays_.back().data(), x_.size() * sizeof(double));
}

void LaidOutLines::spoil_solution(Context& context) {
  context.fill(solution(), 0xff, x_.size() * sizeof(double));
}

double LaidOutLines::residual(Context& context, const double* x) const {
  return reduce<residual_of_row>(context, set().box.with(set().axis, 0, lines_.rows()), lines_,
                                 layout_.view(x))[0];
}

std::vector<double> LaidOutLines::sample(Context& context, const double* x, Count most) const {
  const Count samples = std::min(most, set().count());
  Buffer<double> values(context, samples * lines_.rows());
  for_each<gather>(context, box_of(lines_.rows(), static_cast<int>(samples)), set(), samples, layout_.view(x),
                   values.data());
  return values.to_host();
}

void solve_by_lapack(HostLines& lines) {
  if (lines.periodic || lines.bands.size() != 3) return solve_banded(lines);
  for (std::size_t first = 0; first < lines.rhs.size(); first += lines.length) {
    int info = 0;
    dgtsv_(&lines.length, &one_column, lines.bands[0].data() + first + 1, &lines.bands[1][first],
           &lines.bands[2][first], &lines.rhs[first], &lines.length, &info);
    require_regular(info);
  }
}

}  // namespace heptad

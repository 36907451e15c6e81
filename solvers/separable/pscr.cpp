#include "solvers/separable/pscr.hpp"

#include <exception>
#include <ranges>

#include "solvers/matrix/stencil_csr.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace pscr {
namespace {

constexpr int most_inner = largest_radix - 1;

// A thread takes this many modes of a strip, so that the few long strips still fill a GPU.
constexpr int chunk_modes = 64;

// The kernels' index is the position along the rows, the chunk and the strip.
struct Pass {
  Strips strips;
  const Mode* modes;
  const double* couplings;
  Plane<const double> rhs;
  Plane<double> solution;
  Out lines;
  Out sums;

  HEPTAD_KERNEL int chunks() const { return divide_up(strips.size(0), chunk_modes); }
  HEPTAD_KERNEL int begin(Index c) const { return strips.first_mode(c.k) + c.j * chunk_modes; }
  HEPTAD_KERNEL int end(Index c) const {
    return std::min(begin(c) + chunk_modes, strips.first_mode(c.k) + strips.size(c.k));
  }
  HEPTAD_KERNEL int bounding_row(int strip, int end) const { return (strip + end) * strips.span - 1; }

  HEPTAD_KERNEL int sums_of_a_chunk() const { return std::max(2, strips.span / strips.step - 1); }
  HEPTAD_KERNEL double& sum(Index c, int n) const {
    return sums[{c.i, (c.k * chunks() + c.j) * sums_of_a_chunk() + n, 0}];
  }
  HEPTAD_KERNEL double total(int position, int strip, int n) const {
    double all = 0;
    for (int chunk = 0; chunk < chunks(); ++chunk) all += sum({position, chunk, strip}, n);
    return all;
  }
};

template <bool knows_bounds>
HEPTAD_KERNEL void project(Index c, Pass pass) {
  std::array<double, most_inner> inner{};
  for (int n = 0; n < most_inner; ++n) {
    if (n < pass.strips.inner_count(c.k)) inner[n] = pass.rhs(c.i, pass.strips.inner_row(c.k, n));
  }
  std::array<double, 2> ends{};
  for (int end = 0; end < 2; ++end) {
    const int row = pass.bounding_row(c.k, end);
    if (knows_bounds && row >= 0 && row < pass.strips.rows)
      ends[end] = pass.couplings[c.i] * pass.solution(c.i, row);
  }
  for (int m = pass.begin(c); m < pass.end(c); ++m) {
    const Mode& mode = pass.modes[m];
    double sum = knows_bounds ? mode.ends[0] * ends[0] + mode.ends[1] * ends[1] : 0;
    for (int n = 0; n < most_inner; ++n) sum += mode.inner[n] * inner[n];
    pass.lines[{c.i, m, 0}] = sum;
  }
}

HEPTAD_KERNEL void evaluate_at_ends(Index c, Pass pass) {
  std::array<double, 2> sums{};
  for (int m = pass.begin(c); m < pass.end(c); ++m) {
    const double value = pass.lines[{c.i, m, 0}];
    for (int end = 0; end < 2; ++end) sums[end] += pass.modes[m].ends[end] * value;
  }
  for (int end = 0; end < 2; ++end) pass.sum(c, end) = sums[end];
}

// The separator after strip c.k keeps its right-hand side in the place of its solution.
HEPTAD_KERNEL void update_separator(Index c, Pass pass) {
  const int row = pass.bounding_row(c.k, 1);
  const double from_above = c.k + 1 < pass.strips.count() ? pass.total(c.i, c.k + 1, 0) : 0;
  pass.solution(c.i, row) = pass.rhs(c.i, row) + pass.couplings[c.i] * (pass.total(c.i, c.k, 1) + from_above);
}

HEPTAD_KERNEL void evaluate_within(Index c, Pass pass) {
  std::array<double, most_inner> sums{};
  for (int m = pass.begin(c); m < pass.end(c); ++m) {
    const double value = pass.lines[{c.i, m, 0}];
    for (int n = 0; n < most_inner; ++n) sums[n] += pass.modes[m].inner[n] * value;
  }
  for (int n = 0; n < most_inner; ++n) {
    if (n < pass.strips.inner_count(c.k))
      (pass.chunks() > 1 ? pass.sum(c, n) : pass.solution(c.i, pass.strips.inner_row(c.k, n))) = sums[n];
  }
}

// Here c.j counts the inner separators.
HEPTAD_KERNEL void add_up_chunks(Index c, Pass pass) {
  if (c.j < pass.strips.inner_count(c.k))
    pass.solution(c.i, pass.strips.inner_row(c.k, c.j)) = pass.total(c.i, c.k, c.j);
}

void find_modes(const AxisStencil& across, const Strips& strips, int strip, double* eigenvalues,
                Mode* modes) {
  const int first = strip * strips.span;
  const int size = strips.size(strip);
  std::vector<int> rows{0, size - 1};
  for (int n = 0; n < strips.inner_count(strip); ++n) rows.push_back(strips.inner_row(strip, n) - first);
  const Modes found = modes_in_rows(across, first, size, rows);
  const double above = first + size < across.size() ? across.lower[first + size] : 0;
  for (int m = 0; m < size; ++m) {
    const double* const values = &found.vectors[m * rows.size()];
    eigenvalues[m] = found.eigenvalues[m];
    modes[m].ends = {across.lower[first] * values[0], above * values[1]};
    std::copy(values + 2, values + rows.size(), modes[m].inner.begin());
  }
}

std::vector<Strips> levels_of(int rows, int radix) {
  std::vector<Strips> levels;
  for (int step = 1; step <= rows; step *= radix) levels.push_back({rows, step * radix, step});
  return levels;
}

// The rows of the partial sums, which all levels share.
int rows_of_sums(const std::vector<Strips>& levels) {
  int rows = 0;
  for (const Strips& strips : levels) {
    const Pass sizes{strips, {}, {}, {}, {}, {}, {}};
    rows = std::max(rows, strips.count() * sizes.chunks() * sizes.sums_of_a_chunk());
  }
  return rows;
}

template <class T>
Plane<T> plane_of(const Layout& layout, T* values, int line_axis, int row_axis) {
  const std::array<Count, 3> strides{1, layout.row(), layout.plane()};
  return {&layout.view(values)[{0, 0, 0}], strides[line_axis], strides[row_axis]};
}

}  // namespace
}  // namespace pscr

std::size_t PscrSolver::bytes(const Partition& partition, int radix, Backend backend) {
  const Box whole = partition.whole();
  const int length = std::max({whole.extent(0), whole.extent(1), whole.extent(2)});
  const auto rows = static_cast<int>(whole.size() / length);
  const std::vector<pscr::Strips> levels = pscr::levels_of(rows, radix);
  const Count values = Layout(box_of(length, rows)).size() +
                       Layout(box_of(length, pscr::rows_of_sums(levels))).size() +
                       (partition.is_distributed() ? whole.size() : 0);
  std::size_t total = values * sizeof(double);
  for (const pscr::Strips& strips : levels) {
    const LineSet set{box_of(length, strips.mode_count()), 0, false};
    total += strips.mode_count() * (sizeof(pscr::Mode) + sizeof(double)) + length * sizeof(Layer) +
             plan_lines(set, LineMethod::automatic, backend).work_bytes();
  }
  return total;
}

void PscrSolver::prepare(Context& context, const AxisStencil& along) {
  const int rows = across_.size();
  const std::vector<pscr::Strips> levels = pscr::levels_of(rows, radix_);

  // The work grows with the square of a strip's rows, so the longest strips begin first.
  std::vector<std::vector<double>> eigenvalues(levels.size());
  std::vector<std::vector<pscr::Mode>> modes(levels.size());
  std::vector<std::pair<int, int>> tasks;
  for (int level = static_cast<int>(levels.size()) - 1; level >= 0; --level) {
    eigenvalues[level].resize(levels[level].mode_count());
    modes[level].resize(levels[level].mode_count());
    for (int strip = 0; strip < levels[level].count(); ++strip) tasks.emplace_back(level, strip);
  }
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (rows > 256)
  for (std::size_t n = 0; n < tasks.size(); ++n) {  // NOLINT(modernize-loop-convert): nvcc's OpenMP needs it
    const auto [level, strip] = tasks[n];
    const int first = levels[level].first_mode(strip);
    try {
      pscr::find_modes(across_, levels[level], strip, &eigenvalues[level][first], &modes[level][first]);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);

  for (std::size_t n = 0; n < levels.size(); ++n) {
    const LineSet set{box_of(along.size(), levels[n].mode_count()), 0, along.lower[0] != 0};
    levels_.push_back({levels[n], {context, modes[n]}, {context, set, {eigenvalues[n], {0}}}});
  }
  couplings_ = Buffer<double>(context, along.size());
  lines_ = Field<>(context, box_of(along.size(), rows));
  sums_ = Field<>(context, box_of(along.size(), pscr::rows_of_sums(levels)));
  if (matrix_.faces().partition().is_distributed())
    whole_ = Buffer<double>(context, Count{rows} * along.size());
}

void PscrSolver::factor(Context& context) {
  const Separation separation = separate_plane(context, matrix_);
  const int row_axis = row_axis_of(separation);
  if (line_axis_ != separation.line_axis || !across_.equals(separation.stencils[row_axis])) {
    across_ = separation.stencils[row_axis];
    levels_.clear();
  }
  line_axis_ = separation.line_axis;
  row_axis_ = row_axis;
  if (levels_.empty()) prepare(context, separation.stencils[line_axis_]);

  const int flat_axis = 3 - line_axis_ - row_axis_;
  const std::vector<Layer> layers =
      layers_of(separation, {row_axis_, flat_axis}, separation.stencils[flat_axis].widths[0]);
  for (pscr::Level& level : levels_) level.lines.set_layers(layers);
  std::vector<double> couplings(layers.size());
  std::ranges::transform(layers, couplings.begin(), [](const Layer& layer) { return layer.across[0]; });
  couplings_.upload(couplings);
}

void PscrSolver::checkpoint(Context& /*context*/, const Archive& archive) {
  const Archive of_axis = archive.part("across", 0);
  of_axis.number("axis", line_axis_);
  across_.checkpoint(of_axis);
  if (archive.restores()) levels_.clear();
}

Count PscrSolver::line_count() const {
  Count lines = -levels_.back().strips.mode_count();
  for (const pscr::Level& level : levels_) lines += Count{2} * level.strips.mode_count();
  return lines;
}

void PscrSolver::solve(Context& context, const Layout& layout, const double* r, double* z) {
  using namespace pscr;
  const int length = lines_.box().extent(0);
  const auto pass_of = [&](const Level& level) {
    return Pass{level.strips,
                level.modes.data(),
                couplings_.data(),
                plane_of<const double>(layout, level.strips.step == 1 ? r : z, line_axis_, row_axis_),
                plane_of(layout, z, line_axis_, row_axis_),
                lines_.out(),
                sums_.out()};
  };
  for (Level& level : std::span(levels_).first(levels_.size() - 1)) {
    const Pass pass = pass_of(level);
    const Box chunks = box_of(length, pass.chunks(), level.strips.count());
    for_each<project<false>>(context, chunks, pass);
    level.lines.solve(context, lines_.in(), lines_.out());
    for_each<evaluate_at_ends>(context, chunks, pass);
    for_each<update_separator>(context, box_of(length, 1, level.strips.rows / level.strips.span), pass);
  }
  for (Level& level : std::views::reverse(levels_)) {
    const Pass pass = pass_of(level);
    const Box chunks = box_of(length, pass.chunks(), level.strips.count());
    for_each<project<true>>(context, chunks, pass);
    level.lines.solve(context, lines_.in(), lines_.out());
    for_each<evaluate_within>(context, chunks, pass);
    if (pass.chunks() > 1) for_each<add_up_chunks>(context, chunks.with(1, 0, radix_ - 1), pass);
  }
}

void PscrSolver::apply(Context& context, const double* r, double* z) {
  const Layout& own = matrix_.layout();
  if (whole_.size() == 0) return solve(context, own, r, z);
  const Layout whole = Layout::plain(matrix_.faces().partition().whole());
  whole_.clear();
  copy_cells(context, own.box(), own.view(r), whole.view(whole_.data()));
  std::vector<double> values = whole_.to_host();
  context.comm().allreduce_sum(values);
  whole_.upload(values);
  solve(context, whole, whole_.data(), whole_.data());
  copy_cells(context, own.box(), whole.view<const double>(whole_.data()), own.view(z));
}

}  // namespace heptad

#include "solvers/separable/direct_solver.hpp"

#include "solvers/lines/solve.hpp"

namespace heptad {
namespace {

constexpr std::array<int, 2> axes_across(int axis) { return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2}; }

template <int axis>
struct ModeLines : Lines<axis> {
  static constexpr bool any_method = false;
  static constexpr bool may_be_distributed = true;
  static constexpr int first = axes_across(axis)[0];
  static constexpr int second = axes_across(axis)[1];

  const Layer* layers;
  Layer whole;
  std::array<const double*, 2> eigenvalues;
  In from;
  Out to;

  HEPTAD_KERNEL double row_sum_of(const Layer& layer, Index c) const {
    return layer.row_sum_at(eigenvalues[0][c[first]], eigenvalues[1][c[second]]);
  }

  HEPTAD_KERNEL Row<> row(Index c) const {
    const Layer& layer = layers[c[axis]];
    return {-layer.lower, layer.lower + layer.upper + row_sum_of(layer, c), -layer.upper, at<axis>(from, c)};
  }

  // A singular (pure Neumann) line is pinned at its first cell.
  HEPTAD_KERNEL void apply_boundary(Index c, Row<>& row) const {
    if (c[axis] == 0 && row_sum_of(whole, c) <= 10 * least_pivot * whole.lower)
      row.diagonal += whole.lower > 0 ? whole.lower : 1;
  }

  HEPTAD_KERNEL void store(Index c, double value) const { at<axis>(to, c) = value; }

  void prefetch_row(Index c) const { prefetch(from[c]); }
};

HEPTAD_KERNEL void propose_stop(Count /*n*/, KrylovScalars* scalars) { scalars->end_iteration(0); }

bool has_small_factors(int n) {
  for (const int prime : {2, 3, 5, 7}) {
    while (n % prime == 0) n /= prime;
  }
  return n == 1;
}

}  // namespace

void DirectSolver::adopt(Across& across, int axis, const AxisStencil& stencil) {
  if (across.axis == axis && across.stencil.equals(stencil)) return;
  across = {axis, stencil, nullptr, {}};
  is_prepared_ = false;
}

// A GPU's dense products beat an FFT of short rows, or of rows whose length has a large prime factor.
bool DirectSolver::suits_planes(const Context& context) const {
  const int shortest = context.on_gpu() ? 192 : 32;
  return line_axis_ != 0 && std::ranges::all_of(across_, [&](const Across& across) {
           return across.stencil.ends() == Ends::periodic && across.stencil.size() >= shortest &&
                  has_small_factors(across.stencil.size()) &&
                  !matrix_.faces().partition().is_distributed(across.axis);
         });
}

void DirectSolver::prepare_planes(Context& context) {
  planes_ = make_transform(context, line_axis_ == 2 ? matrix_.layout() : matrix_.layout().exchanged());
  spectrum_ = Buffer<Complex>(context, planes_->spectrum_size());
  const std::vector<double> along_x = even_eigenvalues(across_[0].stencil);
  std::vector<double> of_parts(along_x.size() / 2 * 2 + 2);
  for (std::size_t n = 0; n < of_parts.size(); ++n) of_parts[n] = along_x[n / 2];
  across_[0].eigenvalues = Buffer<double>(context, of_parts);
  across_[1].eigenvalues = Buffer<double>(context, even_eigenvalues(across_[1].stencil));
  for (Across& across : across_) across.transform.reset();

  LineSet lines = lines_along(matrix_.faces().partition(), line_axis_);
  lines.box.hi.i = static_cast<int>(of_parts.size());
  lines_.emplace(context, std::vector{lines}, LineMethod::automatic);
}

void DirectSolver::prepare_axes(Context& context) {
  const Partition& partition = matrix_.faces().partition();
  planes_.reset();
  if (!between_) between_ = Field<>(context, matrix_.layout());
  for (Across& across : across_) {
    if (across.transform) continue;
    across.eigenvalues = Buffer<double>(context, across.stencil.size());
    if (across.stencil.size() == 1) continue;
    across.transform = make_distributed_transform(context, partition, across.axis, across.stencil);
    across.eigenvalues.upload(across.transform->eigenvalues());
  }
  lines_.emplace(context, std::vector{lines_along(partition, line_axis_)}, LineMethod::automatic);
}

void DirectSolver::factor(Context& context) {
  const Separation separation = separate(context, matrix_, insist_);
  line_axis_ = separation.line_axis;
  const auto [first, second] = axes_across(line_axis_);
  adopt(across_[0], first, separation.stencils[first]);
  adopt(across_[1], second, separation.stencils[second]);
  if (!is_prepared_) {
    suits_planes(context) ? prepare_planes(context) : prepare_axes(context);
    layers_ = Buffer<Layer>(context, separation.stencils[line_axis_].size());
    is_prepared_ = true;
  }

  // The lines take on the scale that the FFT of a plane leaves out. An axis of one cell needs no transform,
  // and only contributes its width.
  double section = 1;
  for (const Across& across : across_) {
    if (!across.transform) section *= across.stencil.size() * across.stencil.widths[0];
  }

  const AxisStencil& line = separation.stencils[line_axis_];
  std::vector<Layer> layers;
  whole_ = {};
  for (int n = 0; n < line.size(); ++n) {
    const Layer& layer = layers.emplace_back(
        Layer{section * line.lower[n],
              section * line.lower[(n + 1) % line.size()],
              section * line.row_sum[n],
              {section * separation.layers[first][n], section * separation.layers[second][n]}});
    whole_.lower = std::max(whole_.lower, layer.lower);
    whole_.row_sum += layer.row_sum;
    for (int side = 0; side < 2; ++side) whole_.across[side] += layer.across[side];
  }
  layers_.upload(layers);
}

void DirectSolver::checkpoint(Context& /*context*/, const Archive& archive) {
  for (std::size_t n = 0; n < across_.size(); ++n) {
    const Archive of_axis = archive.part("across", n);
    int axis = across_[n].axis;
    AxisStencil stencil = across_[n].stencil;
    of_axis.number("axis", axis);
    of_axis.list("widths", stencil.widths);
    of_axis.list("lower", stencil.lower);
    of_axis.list("excess", stencil.row_sum);
    adopt(across_[n], axis, stencil);
  }
}

void DirectSolver::solve_lines(Context& context, In from, Out to) {
  with_axis(line_axis_, [&](auto axis) {
    lines_->solve(context, ModeLines<axis()>{{},
                                             layers_.data(),
                                             whole_,
                                             {across_[0].eigenvalues.data(), across_[1].eigenvalues.data()},
                                             from,
                                             to});
  });
}

void DirectSolver::solve_by_planes(Context& context, In r, Out z) {
  const Box& box = matrix_.layout().box();
  const Count of_a_row = 2 * spectrum_.size() / box.first_layer(0).size();
  const Count of_a_plane = 2 * spectrum_.size() / box.extent(line_axis_);
  const Out parts{&spectrum_.data()->re, -box.lo[line_axis_] * of_a_plane,
                  line_axis_ == 2 ? of_a_row : of_a_plane, line_axis_ == 2 ? of_a_plane : of_a_row};
  planes_->forward(&r[box.lo], spectrum_.data());
  solve_lines(context, {parts.data, parts.offset, parts.row, parts.plane}, parts);
  planes_->backward(spectrum_.data(), &z[box.lo]);
}

void DirectSolver::apply(Context& context, const double* r, double* z) {
  const Layout& layout = matrix_.layout();
  if (planes_) return solve_by_planes(context, layout.view(r), layout.view(z));

  // The transforms alternate between two vectors. Their number is even, so the last one writes z.
  const double* now = r;
  double* written = z;
  const auto transform = [&](const Across& across, auto direction) {
    if (!across.transform) return;
    written = written == z ? between_.data() : z;
    (across.transform.get()->*direction)(context, layout.view(now), layout.view(written));
    now = written;
  };
  transform(across_[0], &ModeTransform::forward);
  transform(across_[1], &ModeTransform::forward);
  solve_lines(context, layout.view(now), layout.view(written));
  transform(across_[1], &ModeTransform::backward);
  transform(across_[0], &ModeTransform::backward);
}

void Refinement::start(Context& context, KrylovScalars* /*scalars*/) {
  inverse_.apply(context, r_.data(), e_.data());
}

void Refinement::iterate(Context& context, KrylovScalars* scalars) {
  for_each<propose_stop>(context, Count{1}, scalars);
}

void Refinement::add_correction(Context& context, double* x) {
  for_each<add_to_solution>(context, e_.size(), e_.data(), x);
}

}  // namespace heptad

#include "solvers/separable/direct_solver.hpp"

#include "solvers/runtime/for_each.hpp"
#include "solvers/separable/compact.hpp"

namespace heptad {
namespace {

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
  across = {axis, stencil, nullptr};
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

void DirectSolver::prepare_lines(Context& context, const LineSet& set,
                                 std::array<std::vector<double>, 2> eigenvalues) {
  for (int n = 0; n < 2 && options_.order == 4; ++n) make_compact(across_[n].stencil, eigenvalues[n]);
  lines_.emplace(context, set, eigenvalues, options_.host_share);
  if (!between_ && (!planes_ || options_.order == 4)) between_ = Field<>(context, matrix_.layout());
}

void DirectSolver::prepare_planes(Context& context) {
  planes_ = make_transform(context, line_axis_ == 2 ? matrix_.layout() : matrix_.layout().exchanged());
  spectrum_ = Buffer<Complex>(context, planes_->spectrum_size());
  const std::vector<double> along_x = even_eigenvalues(across_[0].stencil);
  std::vector<double> of_parts(along_x.size() / 2 * 2 + 2);
  for (std::size_t n = 0; n < of_parts.size(); ++n) of_parts[n] = along_x[n / 2];
  for (Across& across : across_) across.transform.reset();

  LineSet lines = lines_along(matrix_.faces().partition(), line_axis_);
  lines.box.hi.i = static_cast<int>(of_parts.size());
  prepare_lines(context, lines, {of_parts, even_eigenvalues(across_[1].stencil)});
}

void DirectSolver::prepare_axes(Context& context) {
  const Partition& partition = matrix_.faces().partition();
  planes_.reset();
  const auto eigenvalues_of = [&](Across& across) {
    if (across.stencil.size() == 1) return std::vector<double>{0};
    if (!across.transform)
      across.transform = make_distributed_transform(context, partition, across.axis, across.stencil);
    return across.transform->eigenvalues();
  };
  prepare_lines(context, lines_along(partition, line_axis_),
                {eigenvalues_of(across_[0]), eigenvalues_of(across_[1])});
}

void DirectSolver::factor(Context& context) {
  const Separation separation = separate(context, matrix_, options_.method == GridMethod::direct);
  line_axis_ = separation.line_axis;
  const auto [first, second] = axes_across(line_axis_);
  adopt(across_[0], first, separation.stencils[first]);
  adopt(across_[1], second, separation.stencils[second]);
  if (!is_prepared_) {
    suits_planes(context) ? prepare_planes(context) : prepare_axes(context);
    is_prepared_ = true;
  }

  // The lines take on the scale that the FFT of a plane leaves out. An axis of one cell needs no transform,
  // and only contributes its width.
  double section = 1;
  for (const Across& across : across_) {
    if (!across.transform) section *= across.stencil.size() * across.stencil.widths[0];
  }
  const std::vector<Layer> layers = layers_of(separation, {first, second}, section);
  lines_->set_layers(layers, options_.order == 4 ? compact_weight(layers) : 0);
  line_ends_ = mirrors_of(separation.stencils[line_axis_]);
}

void DirectSolver::checkpoint(Context& /*context*/, const Archive& archive) {
  for (std::size_t n = 0; n < across_.size(); ++n) {
    const Archive of_axis = archive.part("across", n);
    int axis = across_[n].axis;
    AxisStencil stencil = across_[n].stencil;
    of_axis.number("axis", axis);
    stencil.checkpoint(of_axis);
    adopt(across_[n], axis, stencil);
  }
}

void DirectSolver::solve_by_planes(Context& context, In r, Out z) {
  const Box& box = matrix_.layout().box();
  const Count of_a_row = 2 * spectrum_.size() / box.first_layer(0).size();
  const Count of_a_plane = 2 * spectrum_.size() / box.extent(line_axis_);
  const Out parts{&spectrum_.data()->re, -box.lo[line_axis_] * of_a_plane,
                  line_axis_ == 2 ? of_a_row : of_a_plane, line_axis_ == 2 ? of_a_plane : of_a_row};
  planes_->forward(&r[box.lo], spectrum_.data());
  lines_->solve(context, {parts.data, parts.offset, parts.row, parts.plane}, parts);
  planes_->backward(spectrum_.data(), &z[box.lo]);
}

// The transforms alternate between two vectors. Their number is even, so the last one writes z.
void DirectSolver::solve_by_axes(Context& context, const double* r, double* z, double* spare) {
  const Layout& layout = matrix_.layout();
  const double* now = r;
  double* written = z;
  const auto transform = [&](const Across& across, auto direction) {
    if (!across.transform) return;
    written = written == z ? spare : z;
    (across.transform.get()->*direction)(context, layout.view(now), layout.view(written));
    now = written;
  };
  transform(across_[0], &ModeTransform::forward);
  transform(across_[1], &ModeTransform::forward);
  lines_->solve(context, layout.view(now), layout.view(written));
  transform(across_[1], &ModeTransform::backward);
  transform(across_[0], &ModeTransform::backward);
}

// The lines of the compact scheme are multiplied by M, which commutes with all else and so can come last.
void DirectSolver::apply(Context& context, const double* r, double* z) {
  const Layout& layout = matrix_.layout();
  const bool is_compact = options_.order == 4;
  double* const solution = is_compact ? between_.data() : z;
  if (planes_) {
    solve_by_planes(context, layout.view(r), layout.view(solution));
  } else {
    solve_by_axes(context, r, solution, is_compact ? z : between_.data());
  }
  if (is_compact)
    multiply_by_mass(context, matrix_.faces().partition(), line_axis_, line_ends_, between_, layout.view(z));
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

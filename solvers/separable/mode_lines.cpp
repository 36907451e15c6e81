#include "solvers/separable/mode_lines.hpp"

#include "solvers/lines/solve.hpp"
#include "solvers/matrix/stencil_csr.hpp"

namespace heptad {
namespace {

template <int axis>
struct ModeRows : Lines<axis> {
  static constexpr bool any_method = false;
  static constexpr bool may_be_distributed = true;
  static constexpr int first = axes_across(axis)[0];
  static constexpr int second = axes_across(axis)[1];

  const Layer* layers;
  Layer whole;
  double weight;
  std::array<const double*, 2> eigenvalues;
  In from;
  Out to;

  HEPTAD_KERNEL double shift_of(const Layer& layer, Index c) const {
    return layer.shift(eigenvalues[0][c[first]], eigenvalues[1][c[second]]);
  }

  HEPTAD_KERNEL Row<> row(Index c) const {
    const Layer& layer = layers[c[axis]];
    const double shift = shift_of(layer, c);
    const double scale = 1 - weight * shift;
    return {-scale * layer.lower, scale * (layer.lower + layer.upper + layer.row_sum) + shift,
            -scale * layer.upper, at<axis>(from, c)};
  }

  HEPTAD_KERNEL void apply_boundary(Index c, Row<>& row) const {
    if (c[axis] == 0 && whole.row_sum + shift_of(whole, c) <= 10 * least_pivot * whole.lower)
      row.diagonal += whole.lower > 0 ? whole.lower : 1;
  }

  HEPTAD_KERNEL void store(Index c, double value) const { at<axis>(to, c) = value; }

  void prefetch_row(Index c) const { prefetch(from[c]); }
};

}  // namespace

std::vector<Layer> layers_of(const Separation& separation, std::array<int, 2> across, double scale) {
  const AxisStencil& line = separation.stencils[separation.line_axis];
  std::vector<Layer> layers(line.size());
  for (int n = 0; n < line.size(); ++n) {
    layers[n] = {scale * line.lower[n],
                 scale * line.lower[(n + 1) % line.size()],
                 scale * line.row_sum[n],
                 {scale * separation.layers[across[0]][n], scale * separation.layers[across[1]][n]}};
  }
  return layers;
}

// The host's lines lie in memory that both processors can reach.
struct ModeLines::HostShare {
  HostShare(Backend backend, const LineSet& set, const std::array<std::vector<double>, 2>& eigenvalues)
      : layout(Layout::plain(set.box)),
        values(allocate_mapped(backend, layout.size() * sizeof(double))),
        lines(context, set, eigenvalues) {}

  Out out() const { return layout.view(static_cast<double*>(values.get())); }
  In in() const { return layout.view(static_cast<const double*>(values.get())); }

  Context context{Backend::cpu};
  Layout layout;
  MappedMemory values;
  ModeLines lines;
};

ModeLines::ModeLines(Context& context, LineSet set, const std::array<std::vector<double>, 2>& eigenvalues,
                     double host_share)
    : axis_(set.axis),
      eigenvalues_{Buffer<double>(context, eigenvalues[0]), Buffer<double>(context, eigenvalues[1])} {
  const auto [first, second] = axes_across(axis_);
  const int split = set.box.extent(second) > 1 ? second : first;
  const auto shared = static_cast<int>(std::lround(host_share * set.box.extent(split)));
  if (shared > 0 && !set.is_distributed()) {
    const int end = set.box.hi[split];
    LineSet of_host = set;
    of_host.box = set.box.with(split, end - shared, end);
    set.box = set.box.with(split, set.box.lo[split], end - shared);
    host_ = std::make_unique<HostShare>(context.backend(), of_host, eigenvalues);
  }
  if (set.box.size() > 0) lines_.emplace(context, std::vector{set}, LineMethod::automatic);
}

ModeLines::ModeLines(ModeLines&& other) noexcept = default;
ModeLines::~ModeLines() = default;

void ModeLines::set_layers(const std::vector<Layer>& layers, double weight) {
  if (layers_.size() != std::ssize(layers))
    layers_ = Buffer<Layer>(eigenvalues_[0].context(), std::ssize(layers));
  layers_.upload(layers);
  weight_ = weight;
  whole_ = {};
  for (const Layer& layer : layers) {
    whole_.lower = std::max(whole_.lower, layer.lower);
    whole_.row_sum += layer.row_sum;
    for (int side = 0; side < 2; ++side) whole_.across[side] += layer.across[side];
  }
  if (host_) host_->lines.set_layers(layers, weight);
}

void ModeLines::solve(Context& context, In from, Out to) {
  if (host_) {
    copy_cells(context, host_->layout.box(), from, host_->out());
    context.synchronize();
  }
  if (lines_) {
    with_axis(axis_, [&](auto axis) {
      lines_->solve(context, ModeRows<axis()>{{},
                                              layers_.data(),
                                              whole_,
                                              weight_,
                                              {eigenvalues_[0].data(), eigenvalues_[1].data()},
                                              from,
                                              to});
    });
  }
  if (host_) {
    host_->lines.solve(host_->context, host_->in(), host_->out());
    copy_cells(context, host_->layout.box(), host_->in(), to);
  }
}

}  // namespace heptad

#include "discretization/acoustics/sources.hpp"

#include <map>

#include "discretization/acoustics/interpolation.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::acoustics {
namespace {

struct AtPoint {
  Program density;
  Point at;

  HEPTAD_KERNEL double operator()(double t) const { return density(at, t); }
};

HEPTAD_KERNEL void integrate(Index c, Metric x, Materials materials, Program density, double amplitude,
                             Interval period, Out spread) {
  spread[c] += amplitude * materials.speed(c) * materials.speed(c) *
               gauss_integral(AtPoint{density, x.centre(c)}, period.from, period.to);
}

template <class Real>
HEPTAD_KERNEL void add_spread(Index c, double factor, In spread, In stiffness, View<Real> field) {
  field[c] += static_cast<Real>(stiffness[c] > 0 ? factor * spread[c] : 0);
}

template <class Real>
HEPTAD_KERNEL void add_points(Count n, const Sources::SourceCell* cells, const Sources::SourceWeight* weights,
                              const double* strengths, In stiffness, double factor, View<Real> field) {
  double inflow = 0;
  for (const auto* entry = weights + cells[n].from; entry != weights + cells[n].to; ++entry)
    inflow += entry->weight * strengths[entry->source];
  field[cells[n].cell] += static_cast<Real>(factor * stiffness[cells[n].cell] * inflow);
}

// A batch is always stepped whole, so that a shot's result does not depend on the others. Attenuation lets
// short waves outrun the given speeds.
std::optional<Box> origin_of(const PaddedDomain& domain, const std::vector<Point>& points) {
  const Problem& problem = domain.problem();
  if (domain.batch_axis() || problem.attenuates() || !problem.has_only_point_sources()) return std::nullopt;
  Box origin;
  for (int a = 0; a < 3; ++a) {
    const auto [lowest, highest] =
        std::ranges::minmax(points, {}, [&](const Point& point) { return point[a]; });
    const Axis& axis = problem.grid.axes[a];
    origin = origin.with(a, domain.inner().lo[a] + axis.cell_at(lowest[a]),
                         domain.inner().lo[a] + axis.cell_at(highest[a]) + 1);
  }
  return origin;
}

}  // namespace

Sources::Sources(Context& context, const Medium& medium, Scheme scheme, const std::vector<Point>& shots)
    : medium_(medium),
      is_fourth_order_(scheme == Scheme::lax_wendroff),
      integrals_(medium.domain().problem().point_sources.size()) {
  const Problem& problem = medium.domain().problem();
  if (!integrals_.empty() && !context.is_dry_run()) spread_points(context, shots);
  if (problem.volume_sources.empty() && !problem.has_initial_rate()) return;
  spread_ = Field<>(context, medium.geometry().box());
  sample(context, medium.geometry(), {problem.grid.box()}, problem.rate, Allowed::finite, spread_.out());
  for (const VolumeSource& source : problem.volume_sources)
    volume_sources_.push_back(store_.add(context, source.density));
}

// The weights are grouped by cell, so that overlapping sources are added in a fixed order.
void Sources::spread_points(Context& context, const std::vector<Point>& shots) {
  const PaddedDomain& domain = medium_.domain();
  const std::vector<PointSource>& sources = domain.problem().point_sources;
  std::vector<Point> points = shots;
  if (shots.empty()) std::ranges::transform(sources, std::back_inserter(points), &PointSource::at);
  const std::vector<InterpolationStencil> stencils = interpolation_stencils(context, medium_, points);
  origin_ = origin_of(domain, points);
  const std::vector<LocalMedium> local = medium_at(domain.problem(), points, context.comm());
  std::map<std::array<int, 3>, std::vector<SourceWeight>> by_cell;
  for (int point = 0; point < std::ssize(points); ++point) {
    const int source = shots.empty() ? point : 0;
    const InterpolationStencil stencil = stencils[point].in_batch(domain, point - source);
    const double strength = sources[source].amplitude * medium_.unit_density() / local[point].density;
    for (int n = 0; n < stencil.size(); ++n) {
      const auto [c, weight] = stencil[n];
      if (!domain.batched(domain.box()).contains(c)) continue;
      const double volume = domain.jacobian(0, c.i) * domain.jacobian(1, c.j) * domain.jacobian(2, c.k);
      by_cell[{c.k, c.j, c.i}].push_back({source, strength * weight / volume});
    }
  }

  std::vector<SourceWeight> weights;
  std::vector<SourceCell> cells;
  for (const auto& [kji, of_cell] : by_cell) {
    const auto from = static_cast<int>(weights.size());
    weights.insert(weights.end(), of_cell.begin(), of_cell.end());
    cells.push_back({{kji[2], kji[1], kji[0]}, from, static_cast<int>(weights.size())});
  }
  weights_ = Buffer<SourceWeight>(context, weights);
  cells_ = Buffer<SourceCell>(context, cells);
  strengths_ = Buffer<double>(context, integrals_);
}

// The pressure is a difference of potentials, and so feels the mean of s over a step, s + dt^2 s'' / 24. A
// scheme of fourth order needs twice that correction.
void Sources::advance_to(Context& context, double t, double dt) {
  const PaddedDomain& domain = medium_.domain();
  const Problem& problem = domain.problem();
  std::vector<double> strengths(integrals_.size());
  for (std::size_t n = 0; n < integrals_.size(); ++n) {
    const Wavelet& wavelet = problem.point_sources[n].wavelet;
    strengths[n] = integrals_[n] += integral(wavelet, time_, t);
    if (is_fourth_order_)
      strengths[n] += (integral(wavelet, t, t + dt) - integral(wavelet, std::max(t - dt, 0.0), t)) / 24;
  }
  if (!strengths.empty()) strengths_.upload(strengths);

  const Materials all = medium_.in();
  const Materials on_grid{domain.on_grid(all.speeds), domain.on_grid(all.densities),
                          domain.on_grid(all.shares)};
  for (std::size_t n = 0; n < volume_sources_.size(); ++n) {
    for_each<integrate>(context, spread_.box(), medium_.geometry().in(), on_grid, volume_sources_[n],
                        problem.volume_sources[n].amplitude, Interval{time_, t}, spread_.out());
  }
  time_ = t;
}

// The grid's shortest waves run somewhat faster than sound, and a front has a tail that falls by a decade in
// a few cells.
Box Sources::cells_reached(const Point& crossing_rates) const {
  constexpr double haste = 1.3;
  constexpr int tail = 32;
  const PaddedDomain& domain = medium_.domain();
  const Box own = domain.batched(domain.box());
  if (!origin_) return own;
  Box reached = *origin_;
  for (int a = 0; a < 3; ++a) {
    const double all = domain.whole().extent(a);
    reached = reached.grown(
        a, static_cast<int>(
               domain.ends(a).periodic ? all : std::min(haste * crossing_rates[a] * time_ + tail, all)));
  }
  reached = overlap(own, reached);
  if (reached.size() == 0) return reached;
  return overlap(own, reached.with(0, own.lo.i + (reached.lo.i - own.lo.i) / 4 * 4,
                                   own.lo.i + divide_up(reached.hi.i - own.lo.i, 4) * 4));
}

void Sources::checkpoint(Context& context, const Archive& archive) {
  archive.number("time", time_);
  archive.list("integrals", integrals_);
  if (!volume_sources_.empty()) archive.field(context, "spread", medium_.geometry().grid().box(), spread_);
}

template <class Real>
void Sources::add(Context& context, double factor, View<Real> field) const {
  const In stiffness = medium_.stiffness().in();
  for_each<add_points<Real>>(context, cells_.size(), cells_.data(), weights_.data(), strengths_.data(),
                             stiffness, factor, field);
  if (!spread_) return;
  for_each<add_spread<Real>>(context, spread_.box(), factor, spread_.in(),
                             medium_.domain().on_grid(stiffness), medium_.domain().on_grid(field));
}

template void Sources::add(Context&, double, View<float>) const;
template void Sources::add(Context&, double, View<double>) const;

}  // namespace heptad::acoustics

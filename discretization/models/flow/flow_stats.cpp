#include "discretization/models/flow/flow_stats.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "discretization/model/cell_measures.hpp"

namespace heptad::flow {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// An initialiser list would keep a CPU from vectorising.
HEPTAD_KERNEL double largest(double a, double b, double c) { return std::max(a > b ? a : b, c); }

template <int a>
HEPTAD_KERNEL double speed_along(Count n, const FlowView& flow) {
  return std::max(std::fabs(flow.q[a][n]), std::fabs(flow.q[a][n + flow.mesh.stride(a)]));
}

HEPTAD_KERNEL double courant_rate_at(Index c, const FlowView& flow) {
  const Count n = flow.mesh.at(c);
  const double rate = speed_along<0>(n, flow) * flow.mesh.inv_width(c, 0) +
                      speed_along<1>(n, flow) * flow.mesh.inv_width(c, 1) +
                      speed_along<2>(n, flow) * flow.mesh.inv_width(c, 2);
  return rate + std::fabs(flow.q[of_temperature][n]) < 1e30 ? rate : infinity;
}

// Sums pressure times volume, and maximises the Courant rate, the speed, T and -T.
HEPTAD_KERNEL Reduction<1, 4> stats_of_cell(Index c, FlowView flow) {
  const Count n = flow.mesh.at(c);
  const double excluded = flow.mesh.is_active(n) ? 0 : infinity;
  const double temperature = flow.q[of_temperature][n];
  return {truth(flow.mesh.is_fluid(n)) * flow.pressure[n] * flow.mesh.x.volume(c), courant_rate_at(c, flow),
          largest(speed_along<0>(n, flow), speed_along<1>(n, flow), speed_along<2>(n, flow)),
          temperature - excluded, -temperature - excluded};
}

struct StoreStats {
  double* record;
  double* level;
  double volume;

  HEPTAD_KERNEL void operator()(const Reduction<1, 4>& total) const {
    Collect<Reduction<1, 4>>{record}(total);
    *level = record[0] = total[0] / volume;
  }
};

HEPTAD_KERNEL void add_change(Index c, FlowView flow, StageOutput before, int stage,
                              std::array<float*, 4> sums) {
  const Count n = flow.mesh.at(c);
  for (int q = 0; q <= of_temperature; ++q) {
    if (sums[q] == nullptr) continue;
    const double change = flow.q[q][n] - before.next[q][n];
    sums[q][n] = static_cast<float>(stage == 0 ? -5.0 / 16 * change : sums[q][n] - 5.0 / 4 * change);
  }
}

// Maximises the error and the last change, each of the velocity and of the temperature.
HEPTAD_KERNEL Reduction<0, 4> errors_of_cell(Index c, FlowView flow, StageOutput before,
                                             std::array<float*, 4> sums) {
  const Count n = flow.mesh.at(c);
  std::array<double, 4> change{};
  std::array<double, 4> error{};
  for (int q = 0; q <= of_temperature; ++q) {
    if (sums[q] == nullptr) continue;
    change[q] = std::fabs(flow.q[q][n] - before.next[q][n]);
    error[q] = std::fabs(flow.q[q][n] - before.next[q][n] + sums[q][n]);
  }
  return {largest(error[0], error[1], error[2]), error[of_temperature],
          largest(change[0], change[1], change[2]), change[of_temperature]};
}

// Maximises the Courant rate, T, -T, the speed, the flux, p and -p over the surface.
HEPTAD_KERNEL Reduction<0, 7> bound_walls(Count n, const FlowView& flow, double t) {
  const SurfacePiece& piece = flow.walls.pieces[n];
  const Condition& condition = flow.mesh.conditions[piece.boundary];
  double rate = 0;
  double speed = 0;
  for (int a = 0; a < 3; ++a) {
    const double component = std::fabs(condition.velocity[a](piece.centroid, t));
    rate += component * flow.mesh.inv_width(piece.cell, a);
    speed = std::max(speed, component);
  }
  const bool has_temperature = condition.passes_fluid || condition.holds_temperature;
  const double heat = has_temperature ? condition.inflow(piece.centroid, t) : 0;
  const double excluded = has_temperature ? 0 : infinity;
  const double flux = condition.holds_temperature ? 0 : condition.heat(piece.centroid, t);
  const double pressure = condition.pressure(piece.centroid, t) / flow.fluid.density;
  const double closed = condition.motion == Motion::open ? 0 : infinity;
  return {std::isfinite(rate + heat + flux + pressure) ? rate : infinity,
          heat - excluded,
          -heat - excluded,
          speed,
          std::fabs(flux) / flow.fluid.capacity,
          pressure - closed,
          -pressure - closed};
}

HEPTAD_KERNEL Reduction<0, 1> acceleration_rate(Index c, const FlowView& flow, double t) {
  double rate = 0;
  for (int a = 0; a < 3; ++a)
    rate += std::fabs(flow.fluid.force[a] + flow.fluid.buoyancy[a] * flow.fluid.reference +
                      flow.fluid.varying[a](flow.mesh.x.centre(c), t)) *
            flow.mesh.inv_width(c, a);
  return {rate};
}

HEPTAD_KERNEL void mark_fast(Index c, FlowView flow, double least, View<Label> labels) {
  labels[c] = courant_rate_at(c, flow) >= least ? 1 : 0;
}

}  // namespace

void FlowStatsQueue::enqueue(Context& context, const FlowView& flow, double* level) {
  reduce_then<stats_of_cell>(context, mesh_.box(), StoreStats{record_.begin(), level, volume_}, flow);
}

FlowStats FlowStatsQueue::take() {
  const std::span<const double> found = record_.take();
  return {found[1], found[2], {-found[4], found[3]}, found[0]};
}

StepErrorSum::StepErrorSum(Context& context, const StaggeredGrid& mesh, const StageOutput& fields)
    : mesh_(mesh) {
  for (int q = 0; q <= of_temperature; ++q) {
    if (fields.next[q] != nullptr) sums_[q] = Buffer<float>(context, mesh.layout().size());
  }
}

std::array<float*, 4> StepErrorSum::sums() {
  return {sums_[0].data(), sums_[1].data(), sums_[2].data(), sums_[3].data()};
}

void StepErrorSum::add(Context& context, int stage, const FlowView& flow, const StageOutput& before) {
  for_each<add_change>(context, mesh_.box(), flow, before, stage, sums());
}

StepErrorSum::Total StepErrorSum::finish(Context& context, const FlowView& flow, const StageOutput& before) {
  const auto found = reduce<errors_of_cell>(context, mesh_.box(), flow, before, sums());
  return {{found[0], found[1]}, {found[2], found[3]}};
}

ForcingBounds bound_forcing(Context& context, const StaggeredGrid& mesh, const FlowView& flow, double t) {
  const auto walls = reduce<bound_walls>(context, flow.walls.piece_count, flow, t);
  return {std::max(walls[0], 0.0),
          std::max(walls[3], 0.0),
          reduce<acceleration_rate>(context, mesh.box(), flow, t)[0],
          {-walls[2], walls[1]},
          std::max(walls[4], 0.0),
          std::max(walls[5] + walls[6], 0.0)};
}

std::string locate_fastest(Context& context, const StaggeredGrid& mesh, const FlowView& flow,
                           double courant_rate) {
  Field<Label> fast(context, mesh.box());
  for_each<mark_fast>(context, mesh.box(), flow, (1 - 1e-9) * courant_rate, fast.out());
  return locate(context, mesh.geometry(), {mesh.box(), fast.in(), 1}).value_or("an unknown place");
}

}  // namespace heptad::flow

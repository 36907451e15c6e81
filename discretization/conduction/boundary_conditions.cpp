#include "discretization/conduction/boundary_conditions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// This is no part of the reduction that follows. Built by CUDA 13.0, that loop lost its bound and constants
// when the threads of a warp took different ways through the quadrature of a moving spot.
HEPTAD_KERNEL void evaluate_wall(Count n, const SurfaceView& surface, Exchange* exchanges) {
  exchanges[n] = exchange_at(surface, surface.wall(n));
}

// A wall at the edge of a patch acts on how far the surface beside it departs from the patch's condition. The
// flux q through that surface therefore enters as  heat = G (outside - T - lag q).  Beyond an edge wall, the
// lag is the resistance from the node to the surface, and that of the patch's film. A constriction resists
// only the flux in excess of q.
HEPTAD_KERNEL void allow_for_flux_beside(Count n, const SurfaceView& surface, Exchange* exchanges) {
  const Subrange walls = surface.materials.network.wall_cells[n].walls;
  int edge_count = 0;
  for (int w = walls.first; w < walls.end(); ++w)
    edge_count += surface.kind(surface.wall(w)) == WallKind::edge ? 1 : 0;
  for (int w = walls.first; w < walls.end(); ++w) {
    const Wall& wall = surface.wall(w);
    Exchange& own = exchanges[w];
    if (wall.cut < 0 || surface.cut(wall).beside < 0 || !(own.conductance > 0)) continue;
    const CutWall& cut = surface.cut(wall);
    const Wall& beside = surface.wall(walls.first + cut.beside);
    const Exchange& through = exchanges[walls.first + cut.beside];
    const double lag = cut.kind == WallKind::edge
                           ? surface.resistance(beside) + film_resistance_at_edge(surface, wall)
                           : -surface.constriction(wall, span_to(surface, wall, own.outside));
    // The edge walls may not take away more than the heat that enters beside them, or conduct negatively.
    const double weight = std::fmin(lag / surface.area(beside),
                                    1 / std::fmax(edge_count * own.conductance, through.conductance));
    own.inflow -= own.conductance * weight * through.heat_in(own.outside);
    own.conductance *= std::fmax(1 - weight * through.conductance, 0.0);
  }
}

// Returns the sums of G, G outside, inflow and |inflow|, the maxima of outside and -outside, and any faulty
// wall.
HEPTAD_KERNEL Reduction<4, 3> sum_wall(Count n, const SurfaceView& surface, const Exchange* exchanges) {
  const Wall& wall = surface.wall(n);
  const auto [conductance, outside, inflow] = exchanges[n];
  const double fault = std::isfinite(conductance + outside + inflow) ? -infinity : -static_cast<double>(n);
  const BoundaryKind kind = surface.conditions[wall.boundary].kind;
  if (!surface.is_surface(wall))
    return {conductance, conductance * outside, 0, 0, -infinity, -infinity, fault};
  if ((kind == BoundaryKind::flux || kind == BoundaryKind::power) && conductance == 0)
    return {0, 0, inflow, std::fabs(inflow), -infinity, -infinity, fault};
  return {conductance, conductance * outside, inflow, std::fabs(inflow), outside, -outside, fault};
}

// Returns the integral of a profile over a wall, and its negated mean.
HEPTAD_KERNEL Reduction<1, 1> weigh_wall(Count n, WallList list, SurfaceView surface, Condition profile) {
  const Wall& wall = surface.wall(list.walls[n]);
  const double mean = mean_flux(surface, wall, profile);
  return {surface.area(wall) * mean, -mean};
}

// Returns the size of a factor on a wall, and how much of that is in doubt. A spot that the centroid of a cut
// wall misses still shows in the mean over its cell.
HEPTAD_KERNEL Reduction<2> doubt_of_wall(Count n, WallList list, const SurfaceView& surface,
                                         const FieldFactor& factor) {
  const Wall& wall = surface.wall(list.walls[n]);
  const Metric& x = surface.materials.x;
  const double value = surface.materials.temperature_at(wall.cell);
  const Bounds box = wall.cut < 0 ? x.face_bounds(wall.cell, wall.side) : x.bounds(wall.cell);
  const double mean = factor.mean(box, surface.t, &value).value;
  return {surface.area(wall) * std::fabs(mean),
          wall.cut < 0 ? 0 : surface.area(wall) * factor.doubt(box, surface.t, &value, mean)};
}

using SideSums = std::array<std::array<Out, 3>, side_count>;

HEPTAD_KERNEL void sum_by_side(Count n, SurfaceView surface, SideSums sums) {
  const auto [c, walls] = surface.materials.network.wall_cells[n];
  for (int side = 0; side < side_count; ++side) {
    Exchange sum{};
    bool has_wall = false;
    for (int w = walls.first; w < walls.end(); ++w) {
      if (surface.wall(w).side != side) continue;
      const Exchange& own = surface.exchanges[w];
      sum.conductance += own.conductance;
      if (own.conductance > 0)
        sum.outside += (own.outside - sum.outside) * (own.conductance / sum.conductance);
      sum.inflow += own.inflow;
      has_wall = sums[side][0].data != nullptr;
    }
    if (!has_wall) continue;
    sums[side][0][c] = sum.conductance;
    sums[side][1][c] = sum.outside;
    sums[side][2][c] = sum.inflow;
  }
}

void require_area(const Body& body, const Boundary& boundary, double area) {
  if (area > 0) return;
  if (boundary.part_of)
    boundary.location.refuse(
        "holds no part of that boundary's surface, or boundaries within it take all; move or widen it");
  if (boundary.sides.empty())
    boundary.location.refuse(
        "its regions touch no solid cell, or its parts take all its surface; a later region takes cells from "
        "an earlier one");
  boundary.location.refuse(fmt::format("{}{}boundaries within it take all its faces; widen it, or remove it",
                                       boundary.is_shaped() ? "its `where` holds nowhere, or " : "",
                                       body.has_voids() ? "voids or " : ""));
}

// The pieces come in the order of the network's cut walls.
PieceMeans means_over_walls(Context& context, const Body& body, const Problem& problem,
                            bool (Boundary::*needs_means)() const) {
  if (!body.is_cut_anywhere() || std::ranges::none_of(problem.boundaries, needs_means)) return {};
  std::vector<LoadedPiece> pieces;
  body.visit_facets([&](std::span<const Facet> facets) {
    for (const Facet& facet : facets) {
      if (facet.piece != nullptr) pieces.push_back(body.loaded_piece(facet));
    }
  });
  return {context, body.geometry(), body.cut_shapes(), pieces};
}

}  // namespace

BoundaryConditions::BoundaryConditions(Context& context, const Materials& materials, const Problem& problem)
    : geometry_(materials.body().geometry()),
      materials_(materials),
      boundaries_(problem.boundaries),
      has_side_sums_(problem.is_fused()),
      has_growing_constrictions_(context.comm().any(std::ranges::any_of(
          materials.network().cut_walls, [](const CutWall& wall) { return wall.spreading_time > 0; }))),
      cut_fluxes_(means_over_walls(context, materials.body(), problem, &Boundary::has_shaped_load)),
      cut_films_(means_over_walls(context, materials.body(), problem, &Boundary::has_shaped_film)) {
  std::vector<bool> lies_on_voids(boundaries_.size());
  for (const Region& region : problem.regions) {
    if (region.boundary.value_or(no_boundary) != no_boundary) lies_on_voids[*region.boundary] = true;
  }
  for (std::size_t n = 0; n < boundaries_.size(); ++n) {
    const Boundary& boundary = boundaries_[n];
    if (!context.is_dry_run()) require_area(materials.body(), boundary, materials.body().area_of(n));
    std::vector<Bounds> places;
    if (lies_on_voids[n] || boundary.part_of)
      places.push_back(place_in(problem.grid, boundary.part_of ? boundary.bounds : Bounds{}));
    for (const int side : boundary.sides) places.push_back(place_in(problem.grid, boundary.bounds, side));
    const Formula outside = boundary.has_outside() ? boundary.value : Formula();
    loads_.push_back({{outside, places,
                       boundary.kind == BoundaryKind::temperature ? LoadRole::wall_value : LoadRole::ambient},
                      {boundary.h.with_fields_at(problem.first_guess), places, LoadRole::coefficient},
                      {boundary.input(), places},
                      boundary.profile ? std::optional(Load(*boundary.profile, places, LoadRole::coefficient))
                                       : std::nullopt,
                      store_.add(context, boundary.input()),
                      store_.add(context, boundary.profile.value_or(0)),
                      {context, problem.grid, boundary.profile.value_or(boundary.input())}});
    conditions_.push_back({boundary.kind,
                           {store_.add(context, outside)},
                           {.program = store_.add(context, boundary.h),
                            .quadrature = quadrature_of_factor(boundary.h, problem.grid)},
                           boundary.h_is_resistance});
    conditions_.back().is_plain_film =
        !boundary.is_nonlinear() && boundary.input().is_constant() && boundary.input()() == 0;
    if (boundary.is_nonlinear()) add_nonlinear_terms(context, boundary, places);
  }
  conditions_.emplace_back();
  sort_by_boundary(context);
}

void BoundaryConditions::add_nonlinear_terms(Context& context, const Boundary& boundary,
                                             const std::vector<Bounds>& places) {
  const Problem& problem = materials_.problem();
  Condition& condition = conditions_.back();
  const auto add = [&](const Formula& formula) {
    loads_.back().sampled.emplace_back(formula.with_fields_at(problem.first_guess), places);
    return store_.add(context, formula);
  };
  condition.h_is_of_temperature = boundary.h.uses_fields();
  condition.input_factor = {add(boundary.input_factor),
                            quadrature_of_factor(boundary.input_factor, problem.grid)};
  condition.input_rest = {add(boundary.input_rest), quadrature_of_factor(boundary.input_rest, problem.grid)};
  if (!boundary.radiation) return;
  condition.radiates = true;
  condition.absolute_zero = *problem.absolute_zero;
  condition.emissivity = add(boundary.radiation->emissivity);
  condition.surroundings = {store_.add(context, boundary.radiation->ambient)};
  loads_.back().surroundings.emplace(boundary.radiation->ambient, places, LoadRole::wall_value);
}

void BoundaryConditions::sort_by_boundary(Context& context) {
  const std::vector<Wall>& walls = materials_.network().walls;
  starts_.assign(conditions_.size() + 1, 0);
  for (const Wall& wall : walls) ++starts_[wall.boundary + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<int> sorted(materials_.wall_count() + 1);
  std::vector<int> next = starts_;
  for (int n = 0; n < std::ssize(walls); ++n) sorted[next[walls[n].boundary]++] = n;
  by_boundary_ = Buffer<int>(context, sorted);
}

bool BoundaryConditions::conduct_evenly(const Grid& grid, const std::vector<Boundary>& boundaries) {
  std::array<int, side_count> counts{};
  for (const Boundary& boundary : boundaries) {
    for (const int side : boundary.sides) ++counts[side];
  }
  return std::ranges::all_of(boundaries, [&](const Boundary& boundary) {
    const auto is_even = [&](int side) {
      bool is_whole = counts[side] == 1 && !boundary.is_shaped();
      for (int a = 0; a < 3; ++a) {
        const std::vector<double>& faces = grid.axes[a].faces;
        is_whole = is_whole && (a == axis_of(side) || (boundary.bounds[a].from <= faces.front() &&
                                                       boundary.bounds[a].to >= faces.back()));
      }
      return is_whole && boundary.h.is_constant();
    };
    return !boundary.has_outside() || std::ranges::all_of(boundary.sides, is_even);
  });
}

SurfaceView BoundaryConditions::in(const BoundaryFaces& faces) const {
  return {materials_.in(), faces.conditions.data(), faces.exchanges.data(), faces.time};
}

void BoundaryConditions::add_loads(Forcing& forcing) {
  for (Loads& loads : loads_) {
    for (Load* load : {&loads.outside, &loads.h, &loads.input}) forcing.add(*load);
    if (loads.profile) forcing.add(*loads.profile);
    if (loads.surroundings) forcing.add(*loads.surroundings);
    for (Load& load : loads.sampled) forcing.add(load);
  }
}

bool BoundaryConditions::conductance_varies_in_time() const {
  return materials_.varies_in_time() || has_growing_constrictions_ ||
         std::ranges::any_of(boundaries_, [](const Boundary& b) { return b.h.varies_in_time(); });
}

bool BoundaryConditions::varies_in_time() const {
  return conductance_varies_in_time() || std::ranges::any_of(boundaries_, [](const Boundary& b) {
           return b.value.varies_in_time() || b.added.varies_in_time() || b.input_factor.varies_in_time() ||
                  b.input_rest.varies_in_time() ||
                  (b.radiation &&
                   (b.radiation->emissivity.varies_in_time() || b.radiation->ambient.varies_in_time())) ||
                  (b.profile && b.profile->varies_in_time());
         });
}

bool BoundaryConditions::inflow_varies_in_space() const {
  return std::ranges::any_of(boundaries_, [](const Boundary& b) { return b.input().varies_in_space(); });
}

BoundaryFaces BoundaryConditions::make_faces(Context& context) {
  BoundaryFaces faces;
  faces.conditions = Buffer<Condition>(context, conditions_);
  faces.exchanges = Buffer<Exchange>(context, materials_.wall_count() + 1);
  for (const Boundary& boundary : boundaries_) {
    for (const int side : boundary.sides) {
      if (!has_side_sums_ || faces.sides[side].inflow) continue;
      const Box box = geometry_.clip(geometry_.grid().cells_on(side));
      faces.sides[side] = {Field<>(context, box), Field<>(context, box), Field<>(context, box)};
    }
  }
  evaluate(context, Period::at(0), faces);
  return faces;
}

void BoundaryConditions::evaluate(Context& context, const Period& period, BoundaryFaces& faces) {
  if (boundaries_.empty()) faces.outside = no_range;
  faces.time = period.time();
  if (boundaries_.empty() || context.is_dry_run()) return;
  faces.conditions.upload(hold(context, period));
  sum_walls(context, faces);
}

void BoundaryConditions::linearise(Context& context, BoundaryFaces& faces) const {
  if (boundaries_.empty() || context.is_dry_run() || !in(faces).is_nonlinear()) return;
  sum_walls(context, faces);
  if (materials_.body().is_cut_anywhere()) require_resolved_factors(context, faces);
}

void BoundaryConditions::require_resolved_factors(Context& context, const BoundaryFaces& faces) const {
  for (std::size_t n = 0; n < boundaries_.size(); ++n) {
    const Condition& given = conditions_[n];
    const FieldFactor film{given.h.program, given.h.quadrature};
    for (const auto& [formula, factor] :
         {std::tie(boundaries_[n].input_factor, given.input_factor),
          std::tie(boundaries_[n].input_rest, given.input_rest), std::tie(boundaries_[n].h, film)}) {
      if (!factor.is_integrated() || !formula.uses_fields()) continue;
      const auto [size, doubt] =
          reduce<doubt_of_wall>(context, walls_of(n).size, walls_of(n), in(faces), factor).value;
      require_resolved_factor(formula, doubt, size);
    }
  }
}

void BoundaryConditions::sum_walls(Context& context, BoundaryFaces& faces) const {
  const SurfaceView surface = in(faces);
  for_each<evaluate_wall>(context, materials_.wall_count(), surface, faces.exchanges.data());
  if (materials_.network().has_walls_beside_edges)
    for_each<allow_for_flux_beside>(context, Count{surface.materials.network.wall_cell_count}, surface,
                                    faces.exchanges.data());
  const auto own = reduce_apart<sum_wall>(context, materials_.wall_count(), surface, faces.exchanges.data());
  if (own[6] > -infinity && !surface.is_nonlinear())
    refuse_wall(materials_.network().walls[static_cast<std::size_t>(-own[6])]);
  auto total = Reduction<4, 3>::empty();
  for (const auto& of_rank : context.comm().all(own)) total.add(of_rank);
  faces.conductance = total[0];
  faces.supply = {total[2], total[3]};
  faces.outside = {-total[5], total[4]};
  faces.mean_outside = total[0] > 0 ? std::clamp(total[1] / total[0], -total[5], total[4]) : 0;
  if (!has_side_sums_) return;
  SideSums sums;
  for (int side = 0; side < side_count; ++side) {
    auto& [conductance, outside, inflow] = faces.sides[side];
    sums[side] = {conductance.out(), outside.out(), inflow.out()};
  }
  for_each<sum_by_side>(context, Count{surface.materials.network.wall_cell_count}, surface, sums);
}

std::vector<Condition> BoundaryConditions::hold(Context& context, const Period& period) {
  const Grid& grid = geometry_.grid();
  std::vector<Condition> held = conditions_;
  for (std::size_t n = 0; n < boundaries_.size(); ++n) {
    const Boundary& boundary = boundaries_[n];
    Loads& loads = loads_[n];
    Condition& condition = held[n];
    condition.outside = loads.outside.hold(context, condition.outside.program, period);
    if (!condition.h_is_of_temperature) {
      condition.h = condition.h.quadrature.axes != 0
                        ? loads.h.hold_for_integrals(context, condition.h.program, period, grid)
                        : loads.h.hold(context, condition.h.program, period);
      condition.cut_films = cut_films_.average(context, label_of(n), condition.h, period.time());
    }
    if (loads.surroundings)
      condition.surroundings = loads.surroundings->hold(context, condition.surroundings.program, period);
    // The mean of h may hide a negative value.
    if (!boundary.h.varies_in_space())
      checked_value(grid, boundary.h, Allowed::not_negative, middle_of(loads.h.places().front()),
                    loads.h.time_to_check());
    condition.flux = loads.input.hold_for_integrals(context, loads.input_program, period, grid);
    condition.rest_scale = condition.scale = boundary.has_power() ? 1 / materials_.body().area_of(n) : 1;
    condition.support = loads.input.support(grid);
    const double power = condition.flux.program.constant;
    if (loads.profile) {
      condition.flux = loads.profile->hold_for_integrals(context, loads.profile_program, period, grid);
      condition.support = loads.profile->support(grid);
    }
    condition.cut_fluxes = cut_fluxes_.average(context, label_of(n), condition.flux, period.time());
    condition.flux_tables =
        loads.means.tabulate(context, geometry_, loads.profile ? *loads.profile : loads.input, condition.flux,
                             condition.support, period.time());
    if (!loads.profile) continue;
    const SurfaceView surface{materials_.in(), nullptr, nullptr, period.time()};
    const auto [weight, most_negative] =
        reduce<weigh_wall>(context, walls_of(n).size, walls_of(n), surface, condition).value;
    condition.scale = scale_of_profile(*boundary.profile, power, weight, most_negative, period.time());
  }
  return held;
}

void BoundaryConditions::refuse_wall(const Wall& wall) const {
  const Metric x = geometry_.on_host();
  std::vector<Point> points{x.face_centre(wall.cell, wall.side), x.centre(wall.cell)};
  if (wall.cut >= 0)
    points = {materials_.network().cut_walls[wall.cut].centroid,
              materials_.network().cut_walls[wall.cut].foot, points[1]};
  const Loads& loads = loads_[wall.boundary];
  for (const Point& at : points) {
    for (const Load* load : {&loads.outside, &loads.h, &loads.input})
      checked_value(geometry_.grid(), load->formula(),
                    load == &loads.h ? Allowed::not_negative : Allowed::finite, at, load->time_to_check());
  }
  boundaries_[wall.boundary].location.refuse(fmt::format(
      "a value is out of range near {}, at about t = {:g}; each must be finite, and a film's 0 or above",
      geometry_.grid().describe(points[0]), loads.input.time_to_check()));
}

}  // namespace heptad::conduction

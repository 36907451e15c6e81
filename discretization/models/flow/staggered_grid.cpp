#include "discretization/models/flow/staggered_grid.hpp"

#include <algorithm>
#include <numeric>

namespace heptad::flow {
namespace {

BodyPlan plan_of(const Problem& problem) {
  BodyPlan plan{.regions = {},
                .labels = {},
                .background = label_of(0),
                .patches = patches_of(problem.boundaries),
                .location = problem.regions_location,
                .is_fluid = true};
  for (const Obstacle& obstacle : problem.obstacles) {
    plan.regions.push_back(&obstacle);
    plan.labels.push_back(obstacle.boundary ? void_bit | label_of(*obstacle.boundary) : plan.background);
  }
  return plan;
}

AxisSpacing spacing_along(Context& context, const Axis& axis) {
  const int cells = axis.cells();
  const auto width = [&](int n) {
    return axis.width(axis.periodic ? (n + 2 * cells) % cells : std::clamp(n, 0, cells - 1));
  };
  return {context, cells, 1, width, cells == 1};
}

// For each boundary, by how much its velocity crosses its surface more than the facets of a wall that spins
// would explain. A velocity that varies is tried at ever earlier times.
std::vector<double> crossing_flows(const Communicator& comm, const Problem& problem,
                                   const std::vector<SurfacePiece>& pieces) {
  std::vector<double> crossings(problem.boundaries.size());
  for (const SurfacePiece& piece : pieces) {
    const Boundary& boundary = problem.boundaries[piece.boundary];
    const int times = std::ranges::any_of(boundary.velocity, &Formula::varies_in_time) ? 12 : 1;
    for (int n = 0; n < times && boundary.moves(); ++n) {
      const double t = problem.timing.end * std::pow(0.37, n);
      const auto& [u, v, w] = boundary.velocity;
      const Point velocity{u(piece.centroid, t), v(piece.centroid, t), w(piece.centroid, t)};
      crossings[piece.boundary] +=
          piece.area * (std::fabs(dot(velocity, piece.normal)) -
                        (std::fabs(piece.normal[axis_of(side_along(piece.normal))]) < 1 ? 0.03 : 1e-9) *
                            length_of(velocity));
    }
  }
  comm.allreduce_sum(crossings);
  return crossings;
}

// A list is never empty on the back end.
template <class T>
const T* store(Context& context, const std::vector<T>& list, Count planned, Buffer<T>& buffer) {
  buffer = Buffer<T>(context, std::ssize(list) + (context.is_dry_run() ? planned : 1));
  if (!list.empty()) buffer.upload(list);
  return buffer.data();
}

}  // namespace

StaggeredGrid::StaggeredGrid(Context& context, const Problem& problem)
    : geometry_(context, problem.grid),
      body_(context, geometry_, plan_of(problem)),
      is_conjugate_(problem.conduction && (problem.needs_conduction || body_.is_cut_anywhere())),
      flags_(context, Layout(box(), ghost_layers)) {
  const View<const Flags> flags = flags_.in();
  view_ = {geometry_.in(), grid().box().hi, box(), {},         {},      flags.offset,
           flags.row,      flags.plane,     {},    flags.data, nullptr, nullptr};
  Count planned = 2 * body_.planned_cut_cells();
  for (int axis = 0; axis < 3; ++axis) {
    view_.periodic[axis] = grid().axes[axis].periodic || box().extent(axis) == 1;
    view_.wrapped[axis] = view_.periodic[axis] && !partition().is_distributed(axis);
    spacing_[axis] = spacing_along(context, grid().axes[axis]);
    view_.spacing[axis] = spacing_[axis].in();
    planned += view_.periodic[axis] ? 0 : 2 * box().first_layer(axis).size();
  }
  if (body_.is_cut_anywhere()) fluid_shares_ = Buffer<float>(context, layout().size());
  view_.fluid_shares = fluid_shares_.data();
  if (!context.is_dry_run()) {
    trace_walls(context, problem);
    measure_fluid(context);
    require_fluid(context.comm(), problem);
  }
  auto& [cells, ranges, links, ports, pieces] = stored_lists_;
  walls_ = {store(context, lists_.cells, planned, cells),
            store(context, lists_.links_of_cells, planned, ranges),
            store(context, lists_.links, 8 * planned, links),
            store(context, lists_.ports, planned / 3, ports),
            store(context, lists_.pieces, planned / 2, pieces),
            std::ssize(lists_.cells),
            std::ssize(lists_.ports),
            std::ssize(lists_.pieces)};
  add_conditions(context, problem);
}

void StaggeredGrid::trace_walls(Context& context, const Problem& problem) {
  flags_on_host_ = host_vector<Flags>(layout().size());
  const std::size_t bytes = flags_on_host_.size() * sizeof(Flags);
  HaloRule rule{.corners = true};
  if (grid().axes[0].cells() == 1) rule.mirrors[0] = {1, 1};
  lists_ = find_walls(context, problem, body_, layout().view(flags_on_host_.data()), [&] {
    context.copy(flags_.data(), flags_on_host_.data(), bytes);
    fill_halo(context, partition(), flags_.out(), rule, ghost_layers);
    context.download(flags_on_host_.data(), flags_.data(), bytes);
  });
  context.copy(flags_.data(), flags_on_host_.data(), bytes);
}

void StaggeredGrid::measure_fluid(Context& context) {
  volume_of_fluid_cells_ = grid().volume();
  if (body_.plan().regions.empty() && !body_.is_cut_anywhere()) return;
  const Metric x = geometry_.on_host();
  std::vector<float> shares = host_vector<float>(fluid_shares_.size());
  std::vector<double> of_blocks(count_row_blocks(box()));
  visit_rows_in_blocks(box(), [&](Index c, int block) {
    double of_row = 0;
    for (; c.i < box().hi.i; ++c.i) {
      if (!shares.empty()) shares[view_.at(c)] = static_cast<float>(body_.solid_share(c));
      of_row += (flags_of(c) & mostly_solid) == 0 ? x.volume(c) : 0;
    }
    of_blocks[block] += of_row;
  });
  if (!shares.empty()) fluid_shares_.upload(shares);
  std::vector<double> volume{std::accumulate(of_blocks.begin(), of_blocks.end(), 0.0)};
  context.comm().allreduce_sum(volume);
  volume_of_fluid_cells_ = volume[0];
}

// A still wall may touch only solids, which conduct its heat.
void StaggeredGrid::require_fluid(const Communicator& comm, const Problem& problem) const {
  if (volume_of_fluid_cells_ == 0)
    problem.obstacles.back().location.refuse("obstacles take every cell, and no fluid is left");
  for (auto obstacle = problem.obstacles.begin(); obstacle != problem.obstacles.end(); ++obstacle) {
    const auto repeats_it = [&](const Obstacle& later) { return later.boundary == obstacle->boundary; };
    if (body_.volume_of(label_of(obstacle - problem.obstacles.begin())) == 0 &&
        std::none_of(obstacle + 1, problem.obstacles.end(), repeats_it))
      obstacle->refuse_as_overwritten();
  }
  std::vector<double> ports(problem.boundaries.size() + 1);
  for (const Port& port : lists_.ports) {
    ports[port.boundary] += truth(port.open_share >= 0.5);
    for (const SurfacePiece& piece : std::span(lists_.pieces).subspan(port.pieces.first, port.pieces.count)) {
      const bool is_open = problem.boundaries[piece.boundary].motion == Motion::open;
      ports[piece.boundary] += truth(!is_open || piece.share_of_face >= 0.5);
    }
  }
  comm.allreduce_sum(ports);
  for (std::size_t n = 0; n < problem.named_boundaries(); ++n) {
    const Boundary& boundary = problem.boundaries[n];
    const bool needs_ports = boundary.moves() || boundary.motion == Motion::open;
    if (body_.area_of(n) == 0 && (needs_ports || problem.material_count == 0))
      boundary.location.refuse("it touches no fluid: obstacles, or boundaries within it, take all its faces");
    if (needs_ports && ports[n] == 0)
      boundary.location.refuse(
          "it is narrower than the cells, so nothing would pass it; refine the grid there");
  }
}

void StaggeredGrid::add_conditions(Context& context, const Problem& problem) {
  const std::vector<double> crossings = crossing_flows(context.comm(), problem, lists_.pieces);
  std::vector<Condition> conditions;
  for (const Boundary& boundary : problem.boundaries) {
    const bool passes_fluid = boundary.motion == Motion::open || crossings[conditions.size()] > 0;
    passes_fluid_.push_back(passes_fluid);
    const auto added = [&](const Formula& formula) { return store_.add(context, formula); };
    const auto& [u, v, w] = boundary.velocity;
    conditions.push_back({boundary.motion,
                          {added(u), added(v), added(w)},
                          added(boundary.pressure),
                          boundary.holds_temperature,
                          added(boundary.heat),
                          passes_fluid,
                          added(boundary.inflow.value_or(problem.surroundings()))});
  }
  for (const SurfacePiece& piece : lists_.pieces) {
    const Boundary& boundary = problem.boundaries[piece.boundary];
    const auto& [u, v, w] = boundary.velocity;
    for (const Formula* formula : {&u, &v, &w, &boundary.pressure, &boundary.heat}) {
      if (!formula->is_constant()) checked_value(grid(), *formula, Allowed::finite, piece.centroid, 0);
    }
  }
  conditions.emplace_back();
  conditions_ = Buffer<Condition>(context, conditions);
  view_.conditions = conditions_.data();
}

}  // namespace heptad::flow

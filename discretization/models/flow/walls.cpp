#include "discretization/models/flow/walls.hpp"

#include "discretization/models/flow/turbulence.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::flow {
namespace {

struct WallTerms {
  double n = 0;
  double m = 0;
  double stiffness = 0;
  double of_wall = 0;  // the stiffness times the change of the wall's velocity in the stage
};

// A wall that crosses the cell before or behind the face. One that lies on the next face needs no correction.
HEPTAD_KERNEL void add_link_across(Index c, const Link& link, const FlowView& flow, const Stage& stage,
                                   WallTerms& terms) {
  const StaggeredView& mesh = flow.mesh;
  const int a = link.component;
  const double inv_width = mesh.spacing[a].inv_width[c[a] - 1 + end_of(link.side)];
  if (link.distance * inv_width > 1 - 1e-9 || mesh.conditions[link.boundary].motion == Motion::open) return;
  const WallExchange now = exchange_of(flow, c, link, stage.from);
  const double next = flow.q[a][mesh.at(c) + mesh.step(link.side)];
  const double inv_size = mesh.inv_center_distance(c, 2 * a);
  const double excess = inv_size * now.viscosity * (1 / link.distance - inv_width);
  const double shift = inv_size * now.viscosity * inv_width * (now.wall - next);
  terms = {terms.n + (1 - stage.implicit[a]) * shift,
           terms.m + stage.implicit[a] * shift + excess * (now.wall - now.own), terms.stiffness + excess,
           terms.of_wall + excess * (exchange_of(flow, c, link, stage.to).wall - now.wall)};
}

// On a side, the line solves know the wall, and so all of its shear is treated as the diffusion along that
// axis.
HEPTAD_KERNEL void add_link_along(Index c, const Link& link, const FlowView& flow, const Stage& stage,
                                  WallTerms& terms) {
  const StaggeredView& mesh = flow.mesh;
  const int a = link.component;
  const int b = axis_of(link.side);
  const double share = mesh.spacing[a].share[c[a]];
  const double weight = (link.half == Half::behind ? share : 1 - share) * mesh.inv_width(c, b);
  const double implicit = stage.implicit[b];
  const WallExchange now = exchange_of(flow, c, link, stage.from);
  const bool sticks = mesh.conditions[link.boundary].motion == Motion::given;
  const double later = sticks ? mesh.wall_velocity(c, link, stage.to) : now.wall;
  const double next = flow.q[a][mesh.at(c) + mesh.step(link.side)];
  const double inv_distance = mesh.inv_center_distance(c, link.side);
  const double to_wall = link.is_on_side ? 1 / link.distance : inv_distance;

  const double shear = to_wall * (std::lerp(now.wall, later, 0.5 * implicit) - now.own);
  const double diffusion = weight * flow.fluid.viscosity * (shear - inv_distance * (next - now.own));
  const double excess = sticks ? weight * now.viscosity * std::fmax(1 / link.distance - to_wall, 0.0) : 0;
  terms.n += weight * now.inward * (now.carried - 0.5 * (now.own + next)) + (1 - implicit) * diffusion;
  terms.m += implicit * diffusion + excess * (now.wall - now.own);
  terms.of_wall += excess * (later - now.wall);
  terms.stiffness += excess;
  if (flow.eddy_viscosity != nullptr)
    terms.n += weight * ((now.viscosity - flow.fluid.viscosity) * shear -
                         direction_of(link.side) * eddy_stress(flow, c, a, link.side));
}

HEPTAD_KERNEL void correct_cell(Count item, const FlowView& flow, const Stage& stage, const StageOutput& to,
                                std::array<float*, 3> damping) {
  const Index c = flow.walls.cells[item];
  const Count n = flow.mesh.at(c);
  const Subrange links = flow.walls.links_of_cells[item];
  for (int a = 0, m = links.first; a < 3; ++a) {
    WallTerms terms;
    for (; m < links.end() && flow.walls.links[m].component == a; ++m) {
      const Link& link = flow.walls.links[m];
      if (link.half == Half::upper || !flow.mesh.is_free(n, a)) continue;
      axis_of(link.side) == a ? add_link_across(c, link, flow, stage, terms)
                              : add_link_along(c, link, flow, stage, terms);
    }
    if (to.next[a] == nullptr) continue;
    // The implicit share is a half for a mild term, which is of second order, and nears 1 for a stiff one.
    const double stiffness = stage.alpha_dt() * terms.stiffness;
    const double theta = (0.5 + stiffness) / (1 + stiffness);
    to.add(stage, a, n, terms.n, terms.m + theta * terms.of_wall);
    if (terms.stiffness == 0) continue;
    const double kept = stage.kept() * flow.q[a][n];
    damping[a][n] = static_cast<float>(theta * stiffness);
    to.next[a][n] = kept + (to.next[a][n] - kept) / (1 + damping[a][n]);
  }
}

}  // namespace

Walls::Walls(Context& context, const StaggeredGrid& mesh, const Problem& problem) {
  for (int a = 0; a < problem.components() && !problem.obstacles.empty(); ++a)
    damping_[a] = Buffer<float>(context, mesh.layout().size());
}

void Walls::correct(Context& context, const Stage& stage, const FlowView& flow, const StageOutput& to) {
  for_each<correct_cell>(context, flow.walls.cell_count, flow, stage, to,
                         std::array{damping_[0].data(), damping_[1].data(), damping_[2].data()});
}

}  // namespace heptad::flow

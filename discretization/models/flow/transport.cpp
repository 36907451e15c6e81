// The explicit terms of a stage. A face carries the plain mean of the values on its two sides, with the mass
// flux of the cells that it spans. That makes advection skew-symmetric, and so conserves energy on any grid
// (Verstappen and Veldman, 2003).
#include "discretization/models/flow/state.hpp"

#include <algorithm>

#include "solvers/runtime/for_each.hpp"

namespace heptad::flow {
namespace {

struct Terms {
  double n;
  double m;

  HEPTAD_KERNEL Terms operator+(Terms other) const { return {n + other.n, m + other.m}; }
};

HEPTAD_KERNEL Terms split(double advection, double diffusion, double implicit) {
  return {advection + (1 - implicit) * diffusion, implicit * diffusion};
}

// The advection and diffusion of component a along axis b.
template <int a, int b>
HEPTAD_KERNEL Terms momentum_along(Index c, Count n, const FlowView& flow, const Stage& stage) {
  const Spacing& spacing = flow.mesh.spacing[b];
  const Count step = flow.mesh.stride(b);
  const double lower = flow.q[a][n - step];
  const double own = flow.q[a][n];
  const double upper = flow.q[a][n + step];

  const double share = a == b ? 0.5 : flow.mesh.spacing[a].share[c[a]];
  const double* const carrier = flow.q[b] + n;
  const Count back = flow.mesh.stride(a);
  const double in = share * carrier[-back] + (1 - share) * carrier[0];
  const double out = share * carrier[step - back] + (1 - share) * carrier[step];

  const double inv_size = a == b ? spacing.inv_center_distance[c[b]] : spacing.inv_width[c[b]];
  const double* const inv_distance =
      a == b ? spacing.inv_width + c[b] - 1 : spacing.inv_center_distance + c[b];
  return split(
      inv_size * 0.5 * (in * (own + lower) - out * (own + upper)),
      inv_size * flow.fluid.viscosity * (inv_distance[1] * (upper - own) - inv_distance[0] * (own - lower)),
      stage.implicit[b]);
}

template <int number>
HEPTAD_KERNEL double change_by(Terms terms, const Stage& stage, const double* before) {
  return stage.gamma_dt * terms.n + (number > 0 ? stage.zeta_dt * *before : 0) + stage.alpha_dt() * terms.m;
}

template <int a, int axes, bool buoyant>
HEPTAD_KERNEL Terms momentum_terms(Index c, Count n, const FlowView& flow, const Stage& stage) {
  const Count back = n - flow.mesh.stride(a);
  const double* const temperature = flow.q[of_temperature];
  Terms terms{flow.fluid.force[a], flow.fluid.drive[a] + (flow.pressure[back] - flow.pressure[n]) *
                                                             flow.mesh.spacing[a].inv_center_distance[c[a]]};
  if constexpr (buoyant) terms.n += flow.fluid.buoyancy[a] * 0.5 * (temperature[back] + temperature[n]);
  terms = terms + momentum_along<a, 0>(c, n, flow, stage) + momentum_along<a, 1>(c, n, flow, stage);
  if constexpr (axes == 3) terms = terms + momentum_along<a, 2>(c, n, flow, stage);
  return terms;
}

struct Outcome {
  double next;
  double terms;
};

template <int a, int axes, bool buoyant, int number>
HEPTAD_KERNEL Outcome momentum_of(Index c, const FlowView& flow, const Stage& stage, const StageOutput& to) {
  const Count n = flow.mesh.at(c);
  const Terms terms = momentum_terms<a, axes, buoyant>(c, n, flow, stage);
  const double next = stage.kept() * flow.q[a][n] + change_by<number>(terms, stage, to.terms[a] + n);
  return {flow.mesh.is_free(n, a) ? next : 0, terms.n};
}

template <int number>
HEPTAD_KERNEL void store(const StageOutput& to, int q, Count n, Outcome outcome) {
  to.next[q][n] = outcome.next;
  if (number < 2) to.terms[q][n] = outcome.terms;
}

// All loads come before any store, so that a GPU loads each value once.
template <int axes, bool buoyant, int number>
HEPTAD_KERNEL void move_momentum(Index c, FlowView flow, Stage stage, StageOutput to) {
  const Outcome u = momentum_of<0, axes, buoyant, number>(c, flow, stage, to);
  const Outcome v = momentum_of<1, axes, buoyant, number>(c, flow, stage, to);
  if constexpr (axes == 3)
    store<number>(to, 2, flow.mesh.at(c), momentum_of<2, axes, buoyant, number>(c, flow, stage, to));
  store<number>(to, 0, flow.mesh.at(c), u);
  store<number>(to, 1, flow.mesh.at(c), v);
}

// The rise from the upwind cell to the face, by van Albada's limiter. A limiter with kinks would chatter, and
// so keep a flow from its steady state.
HEPTAD_KERNEL double limited(double behind, double ahead) {
  return 0.5 * std::max(behind * ahead, 0.0) * (behind + ahead) / (behind * behind + ahead * ahead + 1e-300);
}

struct Flux {
  double carried;
  double conducted;
};

// The heat flux through the lower face of cell n, or 0 if that face is closed. The excess speed carries the
// limited value. At a cut cell it carries the upwind one, to which `ConjugateHeat` adds.
template <int b, bool bounded>
HEPTAD_KERNEL Flux heat_flux(Count n, double inv_center_distance, const FlowView& flow) {
  const double* const t = flow.advected + n;
  const Count step = flow.mesh.stride(b);
  const double u = flow.q[b][n];
  const double rise = t[0] - t[-step];
  double carried = u * 0.5 * (t[-step] + t[0]);
  if constexpr (bounded) {
    const double before = truth(flow.mesh.is_free(n - step, b)) * (t[-step] - t[-2 * step]);
    const double after = truth(flow.mesh.is_free(n + step, b)) * (t[step] - t[0]);
    const double is_whole = truth(!flow.mesh.touches_a_cut(n, n - step));
    carried += flow.fluid.excess_speed(u, inv_center_distance) *
               (is_whole * limited(u > 0 ? before : after, rise) - 0.5 * rise);
  }
  const double open = flow.mesh.is_free(n, b) ? 1 : 0;
  return {open * carried, -open * flow.fluid.diffusion_of(of_temperature) * inv_center_distance * rise};
}

template <int b, bool bounded>
HEPTAD_KERNEL Terms heat_along(Index c, Count n, const FlowView& flow, const Stage& stage) {
  const Spacing& spacing = flow.mesh.spacing[b];
  const Flux in = heat_flux<b, bounded>(n, spacing.inv_center_distance[c[b]], flow);
  const Flux out =
      heat_flux<b, bounded>(n + flow.mesh.stride(b), spacing.inv_center_distance[c[b] + 1], flow);
  const double inv_width = spacing.inv_width[c[b]];
  return split(inv_width * (in.carried - out.carried), inv_width * (in.conducted - out.conducted),
               stage.implicit[b]);
}

template <bool bounded, int number>
HEPTAD_KERNEL void move_heat(Index c, FlowView flow, Stage stage, StageOutput to) {
  const Count n = flow.mesh.at(c);
  const Terms terms = heat_along<0, bounded>(c, n, flow, stage) + heat_along<1, bounded>(c, n, flow, stage) +
                      heat_along<2, bounded>(c, n, flow, stage);
  const double change = change_by<number>(terms, stage, to.terms[of_temperature] + n);
  store<number>(to, of_temperature, n, {stage.kept() * flow.q[of_temperature][n] + change, terms.n});
}

HEPTAD_KERNEL void add_force(Index c, StaggeredView mesh, int a, Program force, Stage stage, StageOutput to) {
  const Count n = mesh.at(c);
  if (mesh.is_free(n, a)) to.add(stage, a, n, force(mesh.x.face_centre(c, 2 * a), stage.from), 0);
}

template <int number>
void move_all(Context& context, const Problem& problem, const Stage& stage, const FlowView& flow,
              const StageOutput& to, const Box& box) {
  if (problem.components() == 2) {
    for_each<move_momentum<2, true, number>>(context, box, flow, stage, to);
  } else if (problem.buoyancy == Point{}) {
    for_each<move_momentum<3, false, number>>(context, box, flow, stage, to);
  } else {
    for_each<move_momentum<3, true, number>>(context, box, flow, stage, to);
  }
  if (!flow.is_thermal) return;
  problem.advection == Advection::bounded ? for_each<move_heat<true, number>>(context, box, flow, stage, to)
                                          : for_each<move_heat<false, number>>(context, box, flow, stage, to);
}

}  // namespace

void transport(Context& context, const Problem& problem, const Stage& stage, const FlowView& flow,
               const StageOutput& to) {
  constexpr std::array of_stage{move_all<0>, move_all<1>, move_all<2>};
  // Large planes are taken in strips, so that the plane before is still in the cache.
  const Box& box = flow.mesh.own;
  const bool is_large = box.extent(2) > 1 && box.first_layer(2).size() > 1 << 17;
  const int rows = is_large ? 64 : box.extent(1);
  for (int j = box.lo.j; j < box.hi.j; j += rows)
    of_stage[stage.number](context, problem, stage, flow, to, box.with(1, j, std::min(j + rows, box.hi.j)));
  for (int a = 0; a < problem.components(); ++a) {
    if (flow.fluid.varying[a].length > 0)
      for_each<add_force>(context, box, flow.mesh, a, flow.fluid.varying[a], stage, to);
  }
}

}  // namespace heptad::flow

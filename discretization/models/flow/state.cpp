#include "discretization/models/flow/state.hpp"

#include "solvers/runtime/for_each.hpp"

namespace heptad::flow {
namespace {

HEPTAD_KERNEL void set_initial(Index c, StaggeredView mesh, int q, Program value, double* values) {
  const Count n = mesh.at(c);
  if (q == of_temperature ? !mesh.is_active(n) : !mesh.is_free(n, q)) return;
  if (q == of_temperature || value.array == nullptr) {
    values[n] = value(q == of_temperature ? mesh.x.centre(c) : mesh.x.face_centre(c, 2 * q), 0);
    return;
  }
  // An array holds values at the centres of cells, between which the face lies.
  const Index below = c.with(q, (c[q] + mesh.cells[q] - 1) % mesh.cells[q]);
  const double share = mesh.x.width(c, q) / (mesh.x.width(c, q) + mesh.x.width(below, q));
  values[n] = share * value(mesh.x.centre(below), 0) + (1 - share) * value(mesh.x.centre(c), 0);
}

HEPTAD_KERNEL void clip_temperature(Index c, StaggeredView mesh, Interval bounds, double* values) {
  const Count n = mesh.at(c);
  if (values[n] < bounds.from || values[n] > bounds.to)
    values[n] = std::clamp(values[n], bounds.from, bounds.to);
}

HEPTAD_KERNEL void clear_closed(Index c, StaggeredView mesh, int a, double* values) {
  const Count n = mesh.at(c);
  const bool is_on_side = c[a] == 0 && !mesh.periodic[a];
  if (!mesh.is_free(n, a) && !(is_on_side && mesh.is_active(n))) values[n] = 0;
}

}  // namespace

std::vector<int> State::solved_for(const Problem& problem) {
  std::vector<int> solved{0, 1};
  if (problem.components() == 3) solved.push_back(2);
  if (problem.diffusivity) solved.push_back(of_temperature);
  return solved;
}

State::State(Context& context, StaggeredGrid& mesh, const Problem& problem)
    : mesh_(mesh),
      solved_(solved_for(problem)),
      fluid_{problem.density,
             problem.viscosity,
             problem.diffusivity.value_or(0),
             problem.capacity,
             problem.turbulence ? problem.turbulence->prandtl : 1,
             mesh.is_conjugate(),
             problem.buoyancy,
             problem.reference_temperature.value_or(0),
             {},
             {}},
      pressure_(context, mesh.layout().size()),
      stored_level_(context, 1) {
  if (solved_.size() < now_.size()) zeros_ = Buffer<double>(context, mesh.layout().size());
  if (problem.turbulence) eddy_viscosity_ = Buffer<double>(context, mesh.layout().size());
  const auto checked = [&](const Formula& formula, int side) {
    const Program program = mesh.programs().add(context, formula);
    require(context, mesh.geometry(), {.box = mesh.box(), .side = side}, formula, program, Allowed::finite,
            0);
    return program;
  };
  for (const int q : solved_) {
    for (auto* fields : {&now_, &next_, &terms_})
      (*fields)[q] = Buffer<double>(context, mesh.layout().size());
    const Program initial = q == of_temperature ? checked(problem.initial_temperature, no_side)
                                                : checked(problem.initial_velocity[q], 2 * q);
    for_each<set_initial>(context, mesh.box(), mesh.in(), q, initial, now_[q].data());
  }
  for (int a = 0; a < 3; ++a) {
    const Formula& force = problem.force[a];
    fluid_.force[a] = (force.is_constant() ? force() : 0) - fluid_.buoyancy[a] * fluid_.reference;
    if (!force.is_constant()) fluid_.varying[a] = checked(force, 2 * a);
  }
  fill_ghosts(context);
}

FlowView State::in() const {
  FlowView view{mesh_.in(),
                mesh_.walls(),
                fluid_,
                {},
                advected_,
                pressure_.data(),
                eddy_viscosity_.data(),
                stored_level_.data(),
                solved_.back() == of_temperature};
  view.q.fill(zeros_.data());
  for (const int q : solved_) view.q[q] = now_[q].data();
  if (advected_ == nullptr) view.advected = view.q[of_temperature];
  return view;
}

StageOutput State::stage_output() {
  StageOutput output{};
  for (const int q : solved_) {
    output.next[q] = next_[q].data();
    output.terms[q] = terms_[q].data();
  }
  return output;
}

void State::checkpoint(Context& context, const Archive& archive) {
  constexpr std::array names{"velocity_x", "velocity_y", "velocity_z", "temperature"};
  const Box whole = mesh_.grid().box();
  const Box& own = mesh_.box();
  for (const int q : solved_) {
    const auto with_last_face = [&](const Box& box) {
      const bool has_it = q != of_temperature && mesh_.in().stride(q) != 0 && box.hi[q] == whole.hi[q];
      return has_it ? box.with(q, box.lo[q], box.hi[q] + 1) : box;
    };
    archive.cells(context, names[q], with_last_face(whole), with_last_face(own), mesh_.layout(), values(q));
  }
  archive.cells(context, "pressure", whole, own, mesh_.layout(), pressure());
  archive.number("level", level_);
  for (int a = 0; a < 3; ++a) archive.number(std::string("drive_") + axis_names[a], fluid_.drive[a]);
  if (!archive.restores()) return;
  stored_level_.upload({&level_, 1});
  fill_ghosts(context);
}

// Along an axis of one cell, that cell is its own neighbour.
HaloRule State::halo_rule() const {
  HaloRule rule{.corners = true};
  if (mesh_.grid().axes[0].cells() == 1) rule.mirrors[0] = {1, 1};
  return rule;
}

void State::bound_temperature(Context& context, Interval bounds) {
  for_each<clip_temperature>(context, mesh_.box(), mesh_.in(), bounds, values(of_temperature));
}

void State::clear_closed_faces(Context& context) {
  for (const int q : solved_) {
    if (q != of_temperature) for_each<clear_closed>(context, mesh_.box(), mesh_.in(), q, values(q));
  }
}

void State::fill_temperature_ghosts(Context& context) {
  fill_halo(context, mesh_.partition(), mesh_.layout().view(values(of_temperature)), halo_rule(),
            ghost_layers);
}

// Two layers of ghosts serve the temperature's limiter, and the pressure's extrapolation to curved walls.
void State::fill_ghosts(Context& context, int velocity_layers) {
  std::array<HaloField<double>, max_halo_fields> fields{
      {{mesh_.layout().view(pressure()), mesh_.body().is_cut_anywhere() ? ghost_layers : 1}}};
  std::size_t count = 1;
  for (const int q : solved_)
    fields[count++] = {mesh_.layout().view(values(q)), q == of_temperature ? ghost_layers : velocity_layers};
  fill_halo<double>(context, mesh_.partition(), std::span(fields).first(count), halo_rule());
}

void State::fill_last_faces(Context& context) {
  HaloRule rule = halo_rule();
  for (int axis = 0; axis < 3; ++axis) {
    rule.axes = {axis == 0, axis == 1, axis == 2};
    if (values(axis) != nullptr)
      fill_halo(context, mesh_.partition(), mesh_.layout().view(values(axis)), rule);
  }
}

}  // namespace heptad::flow

#include "discretization/conduction/materials.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "discretization/geometry/diffusion_operator.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

struct MaterialsAt {
  MaterialsView materials;
  double t;

  HEPTAD_KERNEL bool conducts(Index c, int axis) const { return materials.conducts_through(c, 2 * axis); }
  HEPTAD_KERNEL double face_resistance(Index c, int axis) const {
    return materials.face_resistance(c, 2 * axis, t);
  }
};

HEPTAD_KERNEL Sum heat_capacity(Index c, MaterialsView materials, double t, Out capacity) {
  capacity[c] = materials.capacity(c, t);
  return {capacity[c]};
}

HEPTAD_KERNEL Sum capacity_of(Index c, MaterialsView materials, double t) {
  return {materials.capacity(c, t)};
}

// Counts the cell's lower faces that are in the contact, and those whose resistance is out of range.
HEPTAD_KERNEL Reduction<2> count_faces(Index c, MaterialsView materials, ContactProgram contact, double t) {
  Reduction<2> faces{};
  for (int side = 0; side < side_count; side += 2) {
    if (!contact.joins(materials.label(c), materials.label(materials.beyond(c, side)))) continue;
    const double resistance = contact.resistance(materials.x.face_centre(c, side), t);
    faces.add({1, truth(!std::isfinite(resistance) || resistance < 0)});
  }
  return faces;
}

BodyPlan plan_of(const Problem& problem) {
  BodyPlan plan{.regions = {},
                .labels = {},
                .background = problem.materials.size() == 1 || problem.holds_fluid ? label_of(0) : no_label,
                .has_interfaces = problem.materials.size() > 1,
                .patches = patches_of(problem.boundaries),
                .location = problem.regions_location};
  for (const Region& region : problem.regions) {
    plan.regions.push_back(&region);
    Label& label = plan.labels.emplace_back(region.material ? label_of(*region.material) : no_label);
    if (region.boundary)
      label =
          void_bit | label_of(*region.boundary == no_boundary ? problem.boundaries.size() : *region.boundary);
  }
  return plan;
}

// A void without a shape looks like the air around the solid, but a fitted grid ends where the solid does.
void require_surrounded(const Body& body, const Problem& problem) {
  const auto is_everywhere = [](const Region& region) {
    return region.boundary.value_or(no_boundary) != no_boundary && region.where.is_constant() &&
           !region.part &&
           std::ranges::all_of(region.bounds, [](Interval range) { return std::isinf(range.length()); });
  };
  const auto air = std::ranges::find_if(problem.regions, is_everywhere);
  std::vector<const char*> sides;
  for (int side = 0; side < side_count && air != problem.regions.end(); ++side) {
    const auto names_it = [&](const Boundary& boundary) {
      return std::ranges::count(boundary.sides, side) > 0;
    };
    if (problem.is_fitted[axis_of(side)] && body.unnamed_area_on(side) > 0 &&
        std::ranges::none_of(problem.boundaries, names_it))
      sides.push_back(side_names[side]);
  }
  if (sides.empty()) return;
  air->location.refuse(
      fmt::format("this void seems to surround the solid, but the fitted grid ends at the solid on {0}, "
                  "which would be insulated; if "
                  "they are exposed, add `side: [{0}]` to the boundary '{1}', or widen the grid by a range "
                  "in `fit`; if they are "
                  "insulated, name them in a boundary with `flux: 0`",
                  fmt::join(sides, ", "), problem.boundaries[*air->boundary].name));
}

template <class T>
Buffer<T> buffer_of(Context& context, const std::vector<T>& values) {
  return values.empty() ? Buffer<T>() : Buffer<T>(context, values);
}

}  // namespace

Materials::Materials(Context& context, const Geometry& geometry, const Problem& problem, In temperature)
    : geometry_(geometry),
      problem_(problem),
      body_(context, geometry, plan_of(problem)),
      temperature_(problem.is_nonlinear() && !problem.is_species ? temperature : In{}) {
  const auto add = [&](const Formula& property) {
    if (property.varies_in_time())
      varying_.push_back({property.with_fields_at(problem.first_guess), {place_in(problem.grid)}});
    return store_.add(context, property);
  };
  if (!context.is_dry_run()) {
    require_materials();
    require_surrounded(body_, problem);
    network_ = build_network(body_, problem);
  }
  upload_network(context);
  for (const Material& material : problem.materials) {
    MaterialPrograms& programs = programs_.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const Formula& k = material.conductivity[axis];
      const bool is_repeated =
          axis > 0 && k.uses_fields() && k.location().key == material.conductivity[0].location().key;
      programs.conductivity[axis] = is_repeated ? programs.conductivity[0] : add(k);
      programs.conducts_by_temperature |= k.uses_fields();
      programs.conducts_by_position |= k.axes() != 0 || k.array() != nullptr;
    }
    programs.conducts_as_cubic = programs.conducts_by_temperature;
    for (int axis = 0; axis < 3 && programs.conducts_as_cubic; ++axis) {
      const std::optional<Cubic> cubic = as_cubic(material.conductivity[axis]);
      programs.conducts_as_cubic = cubic.has_value();
      programs.cubics[axis] = cubic.value_or(Cubic{});
    }
    programs.melting = material.melting;
    programs.typical_temperature = material.typical_temperature;
    conducts_by_temperature_ |= programs.conducts_by_temperature;
    stores_by_temperature_ |= material.density.uses_fields() || material.specific_heat.uses_fields();
    programs.density = add(material.density);
    programs.specific_heat = add(material.specific_heat);
  }
  table_ = Buffer<MaterialPrograms>(context, programs_);
  place_contacts(context);
  find_breaks(context);
  check(context, 0);
}

void Materials::require_materials() {
  if (const std::optional<std::string>& place = body_.background_place(); place && !problem_.holds_fluid) {
    const SourceLocation& location = problem_.regions_location;
    if (problem_.materials.size() > 1) {
      location.refuse(
          "the cell at " + *place +
          " has no material; with several materials, begin `regions` with {material: NAME}, which "
          "fills the grid, or with {boundary: NAME} for the air around the solid");
    }
    if (!problem_.has_voids() &&
        std::ranges::any_of(problem_.regions, [](const Region& r) { return r.material.has_value(); })) {
      warnings_.push_back(
          location.describe("the cell at " + *place +
                            " is in no region, but the only material fills it too; to leave such "
                            "cells out, begin `regions` with {boundary: NAME}"));
    }
  }
  if (body_.solid_volume() == 0) {
    problem_.regions_location.refuse(
        "boundaries take every cell, and nothing is left to solve; list the solid's regions after them");
  }
}

// A dry run has not found the surface, so it counts the faces on the sides, and a usual size for each cut
// cell.
void Materials::upload_network(Context& context) {
  if (body_.is_cut_anywhere()) positions_ = Field<int>(context, geometry_.box());
  scatter(context, network_.positions, positions_.out());
  cut_cells_ = buffer_of(context, network_.cells);
  parts_ = buffer_of(context, network_.parts);
  paths_ = buffer_of(context, network_.paths);
  resistors_ = buffer_of(context, network_.resistors);
  wall_cells_ = buffer_of(context, network_.wall_cells);
  walls_ = buffer_of(context, network_.walls);
  cut_walls_ = buffer_of(context, network_.cut_walls);
  if (!context.is_dry_run()) return;
  Count faces = 0;
  for (const Boundary& boundary : problem_.boundaries) {
    for (const int side : boundary.sides)
      faces += geometry_.clip(patch_cells(problem_.grid, boundary.bounds, side)).size();
  }
  wall_cells_ = Buffer<WallCell>(context, std::min(faces, geometry_.box().size()));
  walls_ = Buffer<Wall>(context, faces);
  // A load that varies in space keeps about four pieces of each cut cell.
  const bool has_shaped_loads = std::ranges::any_of(problem_.boundaries, &Boundary::has_shaped_load) ||
                                std::ranges::any_of(problem_.boundaries, &Boundary::has_shaped_film) ||
                                std::ranges::any_of(problem_.regions, &Region::has_shaped_load);
  const Count bytes_of_a_cut_cell = has_shaped_loads ? 2400 + 4 * sizeof(LoadedPiece) : 2400;
  cut_cells_ = Buffer<CutCell>(context, body_.planned_cut_cells() * bytes_of_a_cut_cell / sizeof(CutCell));
}

void Materials::place_contacts(Context& context) {
  for (const auto& [pair, resistance, location] : problem_.contacts) {
    contacts_.push_back({{label_of(pair[0]), label_of(pair[1])}, store_.add(context, resistance)});
    if (resistance.varies_in_time())
      varying_.push_back({resistance.with_fields_at(problem_.first_guess), {place_in(problem_.grid)}});
    conducts_by_temperature_ |= resistance.uses_fields();
    const auto is_it = [&](const Resistor& resistor) {
      return contacts_.back().joins(resistor.material, resistor.other);
    };
    const bool is_in_cut_cells = context.comm().any(std::ranges::any_of(network_.resistors, is_it));
    if (!is_in_cut_cells &&
        reduce<count_faces>(context, geometry_.box(), in(), contacts_.back(), 0.0)[0] == 0)
      warnings_.push_back(location.describe("these materials share no face, so the contact has no effect"));
  }
  if (!contacts_.empty()) contact_table_ = Buffer<ContactProgram>(context, contacts_);
}

void Materials::find_breaks(Context& context) {
  std::set<double> breaks;
  for (const Material& material : problem_.materials) {
    for (const Formula& k : material.conductivity) add_breaks(k, breaks);
    for (const Formula* property : {&material.density, &material.specific_heat})
      add_breaks(*property, breaks);
    if (material.melting.latent_heat == 0) continue;
    breaks.insert({material.melting.from, material.melting.to});
    melting_range_ = {std::min(melting_range_.from, material.melting.from),
                      std::max(melting_range_.to, material.melting.to)};
  }
  breaks_ = buffer_of(context, std::vector(breaks.begin(), breaks.end()));
}

MaterialsView Materials::in() const {
  const Grid& grid = geometry_.grid();
  return {geometry_.in(),
          grid.box().hi,
          geometry_.box(),
          grid.periodic(),
          body_.labels().in(),
          table_.data(),
          contact_table_.data(),
          static_cast<int>(contact_table_.size()),
          problem_.face_mean,
          {positions_.in(), cut_cells_.data(), parts_.data(), paths_.data(), resistors_.data(),
           wall_cells_.data(), walls_.data(), cut_walls_.data(), static_cast<int>(wall_cells_.size())},
          problem_.least_capacity,
          temperature_,
          {breaks_.data(), static_cast<int>(breaks_.size())},
          stores_by_temperature_,
          melting_range_};
}

void Materials::add_loads(Forcing& forcing) {
  for (Load& load : varying_) forcing.add(load);
}

void Materials::check(Context& context, double t) const {
  for (std::size_t n = 0; n < programs_.size(); ++n) {
    const Material& material = problem_.materials[n];
    const auto require_positive = [&](const Formula& formula, const Program& program) {
      if (formula.uses_fields()) return;
      require(context, geometry_, {geometry_.box(), body_.labels().in(), label_of(n)}, formula, program,
              Allowed::positive, t);
      if (formula.is_constant() || (t > 0 && !formula.varies_in_time())) return;
      for (const MaterialPart& part : network_.parts) {
        if (part.material == label_of(n))
          checked_value(problem_.grid, formula, Allowed::positive, part.centroid, t);
      }
    };
    for (int axis = 0; axis < 3; ++axis)
      require_positive(material.conductivity[axis], programs_[n].conductivity[axis]);
    require_positive(material.density, programs_[n].density);
    require_positive(material.specific_heat, programs_[n].specific_heat);
  }
  for (std::size_t n = 0; n < contacts_.size(); ++n) {
    const Formula& resistance = problem_.contacts[n].resistance;
    if (resistance.is_constant() || resistance.uses_fields()) continue;
    for (const Resistor& resistor : network_.resistors) {
      if (contacts_[n].joins(resistor.material, resistor.other))
        checked_value(problem_.grid, resistance, Allowed::not_negative, resistor.at, t);
    }
    if (const double faces = reduce<count_faces>(context, geometry_.box(), in(), contacts_[n], t)[1];
        faces > 0) {
      resistance.location().refuse(fmt::format(
          "is negative or not finite on {} of the contact's faces at t = {:g}; it must be 0 or above", faces,
          t));
    }
  }
}

void Materials::assemble_faces(Context& context, double t, FaceCoefficients& faces) const {
  assemble_diffusion(context, geometry_, MaterialsAt{in(), t}, faces);
}

double Materials::assemble_capacity(Context& context, double t, Field<>& capacity) const {
  return reduce<heat_capacity>(context, geometry_.box(), in(), t, capacity.out())[0];
}

double Materials::total_capacity(Context& context, double t) const {
  return reduce<capacity_of>(context, geometry_.box(), in(), t)[0];
}

}  // namespace heptad::conduction

// What can be measured of a temperature, or of the concentrations of several species.
#include "discretization/conduction/flows.hpp"
#include "discretization/conduction/model.hpp"
#include "discretization/conduction/part_temperatures.hpp"
#include "discretization/model/cell_measures.hpp"

namespace heptad::conduction {
namespace {

// How far a cell lies above the next value on one side, and how far away that is. A wall mirrors the cell.
struct Drop {
  double height;
  double distance;
};

HEPTAD_KERNEL Drop drop_towards(Index c, int side, const StateView& state) {
  const MaterialsView& materials = state.materials();
  const int axis = axis_of(side);
  const double width = materials.x.width(c, axis);
  if (materials.conducts_through(c, side)) {
    const Index other = materials.beyond(c, side);
    const bool is_alike = materials.labels[materials.stored(other)] == materials.labels[c];
    return {is_alike ? state.temperature[c] - state.temperature[materials.stored(other)] : std::nan(""),
            0.5 * (width + materials.x.width(other, axis))};
  }
  const Subrange walls = materials.network.walls_of(c);
  for (int n = walls.first; n < walls.end(); ++n) {
    if (state.surface.wall(n).side == side && state.surface.is_surface(state.surface.wall(n)))
      return {2 * (state.temperature[c] - state.on_wall(n)), width};
  }
  return {0, width};
}

// How far the peak under a narrow source lies above the hottest cell, by a parabola along each axis. Its
// curvature is at most what the source can sustain, so that a jump does not overshoot.
HEPTAD_KERNEL double rise_to_peak(Index c, const StateView& state, double heat, double t) {
  const MaterialsView& materials = state.materials();
  if (materials.network.find(c) != nullptr) return 0;
  double rise = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [left, a] = drop_towards(c, 2 * axis, state);
    const auto [right, b] = drop_towards(c, 2 * axis + 1, state);
    if (left < 0 || right < 0) return 0;
    if (!(left + right > 0)) continue;
    const double bend = (left / a + right / b) / (a + b);
    const double offset = (left / a - bend * a) / (2 * bend);
    const double sustained = heat / (2 * materials.volume(c) * materials.conductivity(c, axis, t));
    rise += std::min(bend, sustained) * offset * offset;
  }
  return rise;
}

HEPTAD_KERNEL bool is_at_interface(Index c, const MaterialsView& materials) {
  const CutCell* const cut = materials.network.find(c);
  return cut != nullptr && cut->is_at_interface;
}

// A cut cell stands for the material that holds its node, or at a slanted interface for both.
HEPTAD_KERNEL bool is_measured(Index c, const MaterialsView& materials, Label material) {
  return materials.is_solid(c) && (material == no_label || materials.material_of_node(c) == material ||
                                   (is_at_interface(c, materials) && materials.volume_of(c, material) > 0));
}

// The share of a link's resistance that lies between the node and the end of its material. It is 0 unless the
// link is one path that leaves the material.
HEPTAD_KERNEL double share_to_interface(Index c, int side, const MaterialsView& materials, double t) {
  const CutCell* const cut = materials.network.find(c);
  const Subrange paths = cut != nullptr ? cut->faces[side].paths : Subrange{};
  const PathEnds ends = materials.ends_of(c, side);
  if (paths.count == 0) {
    if (materials.label(materials.beyond(c, side)) == materials.label(c) ||
        materials.face_mean != FaceMean::harmonic || (cut != nullptr && cut->faces[side].area == 0))
      return 0;
    const double k = materials.conductivity(materials.material(c), axis_of(side), materials.x.centre(c), t,
                                            ends.within(ends.near));
    return 0.5 * materials.x.width(c, axis_of(side)) / k / materials.regular_resistance(c, side, t);
  }
  const Subrange all = materials.network.paths[paths.first].resistors;
  int own = 0;
  for (; own < all.count; ++own) {
    const Resistor& next =
        materials.network.resistors[is_lower(side) ? all.end() - 1 - own : all.first + own];
    if (next.material != cut->node_material || next.other != no_label || next.length < 0) break;
  }
  if (paths.count > 1 || own == all.count) return 0;
  const Subrange near{is_lower(side) ? all.end() - own : all.first, own};
  const double share = materials.resistance(near, normal_of(side), t, ends) /
                       materials.resistance(all, normal_of(side), t, ends);
  return std::fmin(std::fmax(share, 0.0), 1.0);
}

// The extremes of a material often lie where it meets another.
HEPTAD_KERNEL Interval range_to_interfaces(Index c, const StateView& state) {
  const MaterialsView& materials = state.materials();
  const double own = state.temperature[c];
  Interval range{own, own};
  for (int side = 0; side < side_count && !is_at_interface(c, materials); ++side) {
    if (!materials.conducts_through(c, side)) continue;
    const double beyond = state.temperature[materials.stored(materials.beyond(c, side))];
    const double value = own + share_to_interface(c, side, materials, state.surface.t) * (beyond - own);
    range = {std::min(range.from, value), std::max(range.to, value)};
  }
  return range;
}

// The liquid fraction of the given material alone, or else of the whole cell.
HEPTAD_KERNEL double liquid_fraction_of(Index c, const MaterialsView& materials, Label material) {
  if (material == no_label) return materials.liquid_fraction(c);
  return materials.materials[material - 1].melting.liquid_fraction(materials.temperature_at(c));
}

// A node outside the solid counts for the mean, but is no extreme. Nor is a conductor's node beyond its
// surface an extreme of that conductor, or one in a sliver of it, which mostly follows the other material.
// For one material, a cell that has parts is averaged by them.
HEPTAD_KERNEL detail::Statistics statistics_of_cell(Index c, const StateView& state, Label material,
                                                    bool is_liquid_fraction) {
  const MaterialsView& materials = state.materials();
  if (!is_measured(c, materials, material)) return detail::Statistics::empty();
  const double value = is_liquid_fraction ? liquid_fraction_of(c, materials, material) : state.temperature[c];
  const double volume = material == no_label || materials.parts(c).count == 0 ? materials.volume(c) : 0;
  const double none = -std::numeric_limits<double>::infinity();
  const bool lies_beyond = is_at_interface(c, materials) && materials.material_of_node(c) == material &&
                           materials.label(c) != material;
  const bool is_sliver = material != no_label && materials.parts(c).count > 1 &&
                         materials.volume_of(c, material) < 0.02 * materials.x.volume(c);
  if (!materials.holds_node(c) || lies_beyond || is_sliver) return {volume * value, volume, none, none};
  const Interval range =
      material == no_label || is_liquid_fraction ? Interval{value, value} : range_to_interfaces(c, state);
  return {volume * value, volume, -range.from, range.to};
}

// The values are those of PartTemperatures: parts give the mean, and the points after them the extremes. The
// liquid fraction is that of the node, which holds the latent heat.
HEPTAD_KERNEL detail::Statistics statistics_of_part(Count n, MaterialsView materials, Count parts,
                                                    const double* values, Label material,
                                                    bool is_liquid_fraction) {
  if (n >= parts)
    return is_liquid_fraction ? detail::Statistics::empty() : detail::Statistics{0, 0, -values[n], values[n]};
  const MaterialPart& part = materials.network.parts[n];
  if (part.material != material) return detail::Statistics::empty();
  const double value = is_liquid_fraction ? liquid_fraction_of(part.cell, materials, material) : values[n];
  const double bound = is_liquid_fraction ? 0 : -std::numeric_limits<double>::infinity();
  return {part.volume * value, part.volume, bound - value, bound + value};
}

// Only the maximum is set.
HEPTAD_KERNEL detail::Statistics peak_of_cell(Index c, const StateView& state, Label material, In linear_heat,
                                              In nonlinear_heat, double t) {
  const double heat = or_zero(linear_heat, c) + or_zero(nonlinear_heat, c);
  const bool may_peak = heat > 0 && is_measured(c, state.materials(), material);
  const double rise = may_peak ? rise_to_peak(c, state, heat, t) : 0;
  const double none = -std::numeric_limits<double>::infinity();
  return {0, 0, none, rise > 0 ? state.temperature[c] + rise : none};
}

// Without a list, all walls of the material, or of any, count, and only for the extremes.
HEPTAD_KERNEL detail::Statistics statistics_of_wall(Count n, const int* list, Label material, StateView state,
                                                    bool is_liquid_fraction) {
  const int place = list == nullptr ? static_cast<int>(n) : list[n];
  const Wall& wall = state.surface.wall(place);
  if (!state.surface.is_surface(wall)) return detail::Statistics::empty();
  // A wall belongs to its outermost layer. A way through that alone cannot reach a node in another material.
  const NetworkView& network = state.materials().network;
  const Label of_node = state.materials().material_of_node(wall.cell);
  const Subrange layers = wall.cut < 0 ? Subrange{} : network.cut_walls[wall.cut].resistors;
  const Label own = layers.count > 0 ? network.resistors[layers.first].material : of_node;
  if (material != no_label && own != material) return detail::Statistics::empty();
  const bool misses_node = material != no_label && layers.count == 1 && own != of_node;
  // From a node outside the solid, only a large wall that lies before it is reached well enough for an
  // extreme.
  const bool is_doubtful =
      !state.materials().holds_node(wall.cell) &&
      state.surface.conditions[wall.boundary].kind != BoundaryKind::temperature &&
      (state.surface.resistance(wall) >= 0 ||
       state.surface.area(wall) < 0.25 * state.materials().x.face_area(wall.cell, wall.side));
  const double area = list == nullptr ? 0 : state.surface.area(wall);
  const double value =
      is_liquid_fraction ? liquid_fraction_of(wall.cell, state.materials(), material) : state.on_wall(place);
  const double none = -std::numeric_limits<double>::infinity();
  return {area * value, area, is_doubtful || misses_node ? none : -value,
          is_doubtful || misses_node ? none : value};
}

// Samples fields and material properties. Both are NaN in a void.
struct VariableSampler {
  // The positions in `property_names`.
  enum Property : std::uint8_t {
    liquid_fraction,
    conductivity_x,
    conductivity_y,
    conductivity_z,
    mean_conductivity,
    density,
    specific_heat
  };

  struct Variable {
    In field;  // without data, the variable is a property
    int property;
  };

  MaterialsView materials;
  std::array<Variable, max_variables> variables;
  double t;
  Label only = no_label;  // the material that is integrated, if not all

  // A cell that has parts is integrated by them.
  HEPTAD_KERNEL double weight(Index c) const {
    return materials.parts(c).count == 0 && (only == no_label || materials.label(c) == only)
               ? materials.volume(c)
               : 0;
  }

  HEPTAD_KERNEL double value(Index c, int n) const {
    if (!materials.is_solid(c)) return std::numeric_limits<double>::quiet_NaN();
    const Subrange parts = materials.parts(c);
    return value_in(parts.count > 0 ? materials.network.parts[parts.first]
                                    : MaterialPart{materials.x.centre(c), 0, c, materials.label(c)},
                    n);
  }

  HEPTAD_KERNEL double value_in(const MaterialPart& part, int n) const {
    const auto& [field, property] = variables[n];
    if (field.data != nullptr) return field[part.cell];
    const MaterialPrograms& material = materials.materials[part.material - 1];
    const double own = materials.temperature_at(part.cell);
    if (property == liquid_fraction) return material.melting.liquid_fraction(own);
    if (property == density) return material.density(part.centroid, t, &own);
    if (property == specific_heat) return material.specific_heat(part.centroid, t, &own);
    if (property != mean_conductivity)
      return material.conductivity[property - conductivity_x](part.centroid, t, &own);
    double sum = 0;
    for (const Program& component : material.conductivity) sum += component(part.centroid, t, &own);
    return sum / 3;
  }
};

// `temperatures`, if given, replace the node's value of the solved field.
HEPTAD_KERNEL Sum integral_over_part(Count n, VariableSampler sampler, Program integrand, int variables,
                                     const double* temperatures) {
  const MaterialPart& part = sampler.materials.network.parts[n];
  if (sampler.only != no_label && part.material != sampler.only) return {0};
  std::array<double, max_variables> values{};
  for (int v = 0; v < variables; ++v) {
    const bool is_fitted = temperatures != nullptr && sampler.variables[v].field.data != nullptr;
    values[v] = is_fitted ? temperatures[n] : sampler.value_in(part, v);
  }
  return {integrand(part.centroid, sampler.t, values.data()) * part.volume};
}

HEPTAD_KERNEL void copy_number(Count /*n*/, const double* from, double* to) { *to = *from; }

bool has_shaped_source(const Region& region) {
  return region.has_shaped_load() || std::ranges::any_of(region.terms, [](const FieldTerm& term) {
           return term.weight.axes() != 0 || term.factor.axes() != 0;
         });
}

class ConductionQuantities final : public Quantities {
 public:
  ConductionQuantities(Context& context, std::vector<ConductionModel*> models)
      : context_(context), models_(std::move(models)) {}

  std::vector<std::string> field_names() const override {
    std::vector<std::string> names(models_.size());
    std::ranges::transform(models_, names.begin(),
                           [](const ConductionModel* model) { return model->problem().field; });
    if (!models_.front()->problem().is_species)
      names.insert(names.end(), property_names.begin(), property_names.end());
    return names;
  }

  void evaluate(int field, double t, double* values) override {
    evaluate_cells(context_, state(0).geometry.box(), sampler_of({field}, t), values);
  }

  Measure at_points(int field, const Requests& requests) override {
    const auto probes = std::make_shared<Probes>(context_, state(field), requests);
    return [this, probes, field](double /*t*/, double* record) {
      if (is_liquid_fraction(field)) return probes->sample_liquid_fraction(context_, record);
      probes->sample(context_, record);
    };
  }

  Measure statistics(int field, std::optional<int> boundary) override {
    return statistics_in(no_label, field, boundary);
  }

  Measure statistics_in(Label material, int field, std::optional<int> boundary) {
    const bool may_peak = !boundary && !is_liquid_fraction(field) &&
                          std::ranges::any_of(models_[field]->problem().regions, has_shaped_source);
    const auto parts = parts_of(material);
    return [=, this, &state = state(field)](double t, double* record) {
      using Total = Collect<detail::Statistics>;
      if (!boundary)
        reduce_then<statistics_of_cell>(context_, state.geometry.box(), Total{record}, StateView(state),
                                        material, is_liquid_fraction(field));
      if (parts)
        reduce_then<statistics_of_part>(context_, parts->size(), Total{record, false}, state.materials.in(),
                                        Count{std::ssize(state.materials.network().parts)},
                                        parts->sample(context_), material, is_liquid_fraction(field));
      if (may_peak)
        reduce_then<peak_of_cell>(context_,
                                  hull_of(state.sources.support(), state.nonlinear_sources.support()),
                                  Total{record, false}, StateView(state), material, state.sources.heat().in(),
                                  state.nonlinear_sources.gain().in(), t);
      const WallList list =
          boundary ? state.walls.walls_of(*boundary) : WallList{nullptr, state.materials.wall_count()};
      reduce_then<statistics_of_wall>(context_, list.size, Total{record, boundary.has_value()}, list.walls,
                                      material, StateView(state), is_liquid_fraction(field));
    };
  }

  Measure integral(const Formula& integrand) override { return integral_in(no_label, integrand); }

  Measure integral_in(Label material, const Formula& integrand) {
    const auto sampler_at = [this, material, fields = integrand.fields()](double t) {
      VariableSampler sampler = sampler_of(fields, t);
      sampler.only = material;
      return sampler;
    };
    Measure of_cells = integral_over(context_, state(0).geometry, integrand, sampler_at);
    if (!state(0).body().is_cut_anywhere()) return of_cells;
    const auto store = std::make_shared<ProgramStore>();
    return [=, this, program = store->add(context_, integrand), keep = store, parts = parts_of(material),
            variables = std::ssize(integrand.fields())](double t, double* record) {
      of_cells(t, record);
      reduce_then<integral_over_part>(context_, std::ssize(state(0).materials.network().parts),
                                      Collect<Sum>{record, false}, sampler_at(t), program,
                                      static_cast<int>(variables), parts ? parts->sample(context_) : nullptr);
    };
  }

  Monitor own_result(const ResultRequest& request) override {
    if (request.material) return material_monitor(request, label_of(*request.material));
    if (request.kind == ResultKind::heat_flow) return flow_monitor(request);
    if (request.kind == ResultKind::area) {
      const double area = state(request.field).body().area_of(*request.boundary);
      return {.value = [area](std::span<const double> /*record*/, std::size_t /*n*/) { return area; }};
    }
    return {.value = [this, kind = request.kind](std::span<const double> /*record*/, std::size_t /*n*/) {
      const EnergyBalance energy = *models_.front()->energy_balance();
      if (kind == ResultKind::energy_stored) return energy.stored;
      return kind == ResultKind::energy_supplied ? energy.supplied() : energy.imbalance();
    }};
  }

 private:
  // The liquid fraction is the first field after the solved one.
  bool is_liquid_fraction(int field) const { return field == std::ssize(models_); }
  const State& state(int field) const { return models_[is_liquid_fraction(field) ? 0 : field]->state(); }

  // The whole solid keeps the values of its nodes, whose sum conserves heat.
  std::shared_ptr<PartTemperatures> parts_of(Label material) const {
    if (material == no_label || !state(0).body().is_cut_anywhere()) return nullptr;
    return std::make_shared<PartTemperatures>(context_, state(0), material);
  }

  VariableSampler sampler_of(const std::vector<int>& fields, double t) const {
    const int count = static_cast<int>(models_.size());
    VariableSampler sampler{state(0).materials.in(), {}, t};
    for (std::size_t n = 0; n < fields.size(); ++n)
      sampler.variables[n] = {fields[n] < count ? state(fields[n]).temperature.in() : In{},
                              fields[n] - count};
    return sampler;
  }

  Monitor material_monitor(const ResultRequest& request, Label material) {
    if (request.kind == ResultKind::integral) return {1, integral_in(material, request.integrand)};
    return {statistic_count, statistics_in(material, request.field, std::nullopt)};
  }

  Monitor flow_monitor(const ResultRequest& request) {
    const int boundary = *request.boundary;
    if (request.over_time == OverTime::mean || request.over_time == OverTime::integral) {
      const double* const mean = models_[request.field]->track_flow(boundary);
      const auto copy = [this, mean](double /*t*/, double* record) {
        for_each<copy_number>(context_, Count{1}, mean, record);
      };
      return {.record_size = 1, .measure = copy, .is_step_mean = true};
    }
    return {1, [this, &state = state(request.field), boundary](double /*t*/, double* record) {
              add_boundary_flow(context_, state, state.walls.in(state.walls_now), boundary, 1, true, record);
            }};
  }

  Context& context_;
  std::vector<ConductionModel*> models_;
};

}  // namespace

std::unique_ptr<Quantities> make_quantities(Context& context, std::vector<ConductionModel*> models) {
  return std::make_unique<ConductionQuantities>(context, std::move(models));
}

}  // namespace heptad::conduction

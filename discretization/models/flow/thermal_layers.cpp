// Whether the grid resolves the thermal boundary layers. A layer's thickness is the fall of temperature from
// its wall to the third cell, over the gradient at the wall, so it reads 2.5 cells at most. Both are averaged
// over a surface, with the heat as the weight.
#include <fmt/format.h>

#include <numbers>

#include "discretization/models/flow/cell_values.hpp"
#include "discretization/models/flow/model.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::flow {
namespace {

// Below this thickness in cells, the heat is off by some percent.
constexpr double resolved = 1.4;

// In a thicker layer the third cell lies far from its edge, and the buoyancy and the onset mean little.
constexpr double thickest_judged = 2.2;

// Past each of these limits, the error of the heat passes a tenth on the problems of docs/flow.md.
constexpr double thinnest = 0.6;
constexpr double thinnest_in_cut_cells = 1.1;  // where the limiter diffuses, above `high_peclet`
constexpr double high_peclet = 40;
constexpr double fastest_approach = 1.5;
constexpr double strongest_buoyancy = 5;
constexpr double steepest_onset = 0.55;

// The heat over the conductivity, first of the whole surface and then of the part that has a layer. Then that
// weight times each of:
// - the difference across the layer, and the fall of temperature across a cell;
// - the cell's width, and whether it is cut;
// - the approach, which is the cell Peclet number of the flow toward the wall, in the second cell;
// - the buoyancy, as the speed g dT h^2 / viscosity that it gives across a cell, over the fluid's speed. The
//   wall's shear takes the profile as straight, and so errs by an eighth of that speed;
// - the onset, which is the share of the first cell's excess temperature that it has gained since the cell
//   upstream. It is 1 on a heater that is one cell long.
using LayerSums = Reduction<9>;

struct LayerSampler {
  FlowView flow;
  Label fluid = label_of(0);  // among the materials of the conduction model

  HEPTAD_KERNEL double temperature(Index c) const { return flow.q[of_temperature][flow.mesh.at(c)]; }
  HEPTAD_KERNEL bool is_cut(Index c) const { return (flow.mesh.flags[flow.mesh.at(c)] & partly_solid) != 0; }
  HEPTAD_KERNEL double conductivity(Index c) const {
    return flow.fluid.capacity * flow.diffusivity_at(flow.mesh.at(c));
  }

  HEPTAD_KERNEL Point velocity(Index c) const {
    const CellOf<false> cell{flow, c, 0};
    return {cell.velocity(0), cell.velocity(1), cell.velocity(2)};
  }

  // How much the fluid has warmed since the cell before it, along a wall that is normal to the axis.
  HEPTAD_KERNEL double rise_along_wall(Index c, int axis) const {
    Point u = velocity(c);
    u[axis] = 0;
    const int onward = side_along(u);
    const Index before = c - outward(onward);
    const bool is_open = flow.mesh.is_free(flow.mesh.at(is_lower(onward) ? before : c), axis_of(onward));
    return is_open && axis_of(onward) != axis && !is_cut(c) ? temperature(c) - temperature(before) : 0;
  }

  // The flux is positive into the fluid, and the normal points out of it. A gap of two cells has no layer.
  HEPTAD_KERNEL LayerSums at(Index c, const Point& normal, double wall, double flux, double area) const {
    const int axis = axis_of(side_along(normal));
    const auto inward = [&](int cells) {
      const auto steps = [&](int a) {
        return static_cast<int>(std::lround(-cells * normal[a] / std::fabs(normal[axis])));
      };
      return c + Index{steps(0), steps(1), steps(2)};
    };
    const Index second = inward(1);
    const Index third = inward(ghost_layers);
    const double gradient = std::fabs(flux) / conductivity(c);
    const double weight = gradient * area;
    if (!flow.mesh.is_fluid(flow.mesh.at(second)) || !flow.mesh.is_fluid(flow.mesh.at(third)))
      return {weight};

    const double difference =
        std::fmax(std::fabs(wall - temperature(second)), std::fabs(wall - temperature(third)));
    const double width = flow.mesh.x.width(c, axis);
    const Point u = velocity(second);
    const double approach = std::fmax(dot(u, normal), 0) * width / flow.diffusivity_at(flow.mesh.at(c));
    const Point along = cross(flow.fluid.buoyancy, normal);
    const double buoyancy = std::sqrt(dot(along, along) / (dot(u, u) + 1e-300)) * difference * width * width /
                            flow.fluid.viscosity;
    const double onset = rise_along_wall(c, axis) / (temperature(c) - temperature(third));
    return {weight,
            weight,
            weight * difference,
            weight * gradient * width,
            weight * width,
            weight * truth(is_cut(c)),
            weight * approach,
            weight * std::fmin(buoyancy, 4 * strongest_buoyancy),
            weight * std::fmin(std::fmax(onset, 0), 1)};
  }
};

HEPTAD_KERNEL LayerSums layer_at_port(Count n, const LayerSampler& layer, int boundary, double t) {
  const FlowView& flow = layer.flow;
  const Port& port = flow.walls.ports[n];
  if (port.boundary != boundary) return {};
  const Index c = port.cell;
  const double flux = flow.fluid.capacity * conducted_flux(flow, c, port.side, boundary, t);
  const double rise = 0.5 * flow.mesh.x.width(c, axis_of(port.side)) * flux / layer.conductivity(c);
  return layer.at(c, normal_of(port.side), layer.temperature(c) + rise, flux,
                  flow.mesh.x.face_area(c, port.side));
}

// A small facet takes the heat of links that are wider than itself, so it counts as half a face at least.
HEPTAD_KERNEL LayerSums layer_at_wall(Count n, const LayerSampler& layer, conduction::WallList list,
                                      const conduction::SurfaceView& surface) {
  const conduction::Wall& wall = surface.wall(list.walls[n]);
  const conduction::MaterialsView& materials = surface.materials;
  const Label material = wall.cut < 0
                             ? materials.label(wall.cell)
                             : materials.network.resistors[surface.cut(wall).resistors.first].material;
  if (material != layer.fluid || !surface.is_surface(wall)) return {};
  const conduction::Exchange& exchange = surface.exchanges[list.walls[n]];
  const double own = layer.temperature(wall.cell);
  const double area = std::fmax(surface.area(wall), 0.5 * materials.x.face_area(wall.cell, wall.side));
  const double flux = exchange.heat_in(own) / area;
  // The fall across a constriction is no part of the layer.
  const double at_wall = exchange.conductance > 0
                             ? exchange.outside - exchange.heat_in(own) / surface.area(wall) *
                                                      surface.constriction(wall, {own, exchange.outside})
                             : own + flux * surface.resistance(wall);
  return layer.at(wall.cell, wall.cut < 0 ? normal_of(wall.side) : surface.cut(wall).normal, at_wall, flux,
                  area);
}

// A face may conduct through a thin solid too, so the gradient is at most that across half a cell. At a
// slanted wall, a face sees only a component of it.
HEPTAD_KERNEL LayerSums layer_at_solid(Index c, const LayerSampler& layer,
                                       const conduction::MaterialsView& materials, Label solid, double t) {
  LayerSums sums{};
  for (int side = 0; side < side_count; ++side) {
    if (!materials.conducts_through(c, side) || materials.label(materials.beyond(c, side)) != solid ||
        materials.material_of_node(c) != layer.fluid)
      continue;
    const double wall = layer.temperature(c + outward(side));
    const double resistance = std::fmax(materials.face_resistance(c, side, t),
                                        0.5 * materials.x.width(c, axis_of(side)) / layer.conductivity(c));
    const double flux =
        (wall - layer.temperature(c)) / resistance * (layer.is_cut(c) ? std::numbers::sqrt2 : 1);
    sums.add(layer.at(c, normal_of(side), wall, flux, materials.x.face_area(c, side)));
  }
  return sums;
}

LayerSums measure_layer(Context& context, const FlowModel& model, int boundary, double t) {
  const LayerSampler layer{model.in()};
  if (model.heat() == nullptr)
    return reduce<layer_at_port>(context, layer.flow.walls.port_count, layer, boundary, t);
  const conduction::State& state = model.heat()->model().state();
  if (const int solid = boundary - static_cast<int>(model.problem().named_boundaries()); solid >= 0)
    return reduce<layer_at_solid>(context, model.mesh().box(), layer, state.materials.in(),
                                  label_of(solid + 1), t);
  const conduction::WallList list = state.walls.walls_of(boundary);
  return reduce<layer_at_wall>(context, list.size, layer, list, state.walls.in(state.walls_now));
}

// Whether sources and fluxes fix the heat that passes a surface, whatever its layer. A solid passes more than
// they supply if it lies between a hot and a cold stream, or on a held wall.
bool has_given_heat(const FlowModel& model, std::size_t boundary, double heat) {
  const Problem& problem = model.problem();
  if (boundary < problem.named_boundaries()) return !problem.conduction->boundaries[boundary].has_outside();
  const conduction::State& state = model.heat()->model().state();
  return heat < 2 * (state.sources.supply().gross + state.walls_now.supply.gross);
}

// Where a layer's heat is given, the layer changes only the temperatures at and behind it. `bounds` are those
// of the maximum principle, which fix an extreme of the whole field if they are finite.
bool depends_on_layer(const ResultRequest& result, const FlowModel& model, bool is_heat_given,
                      Interval bounds) {
  constexpr int temperature = static_cast<int>(Quantity::temperature);
  const bool is_of_a_solid = result.material && *result.material > 0;
  if (result.kind == ResultKind::heat_flow) {
    const Boundary& boundary = model.problem().boundaries[*result.boundary];
    return !is_heat_given &&
           (boundary.motion == Motion::open ||
            (!model.mesh().passes_fluid(*result.boundary) && !has_given_heat(model, *result.boundary, 0)));
  }
  if (result.kind == ResultKind::integral)
    return is_of_a_solid ||
           (!is_heat_given && std::ranges::count(result.integrand.fields(), temperature) > 0);
  if (result.field != temperature) return false;
  if (result.is_weighted_by_flow) return !is_heat_given;
  if (is_of_a_solid || result.boundary) return true;
  if (result.kind == ResultKind::minimum) return std::isinf(bounds.from);
  return result.kind != ResultKind::maximum || std::isinf(bounds.to);
}

// The error of the heat may pass a tenth in the last two.
enum class Resolution : std::uint8_t { fine, coarse, too_short, too_thin };

struct Layer {
  Resolution resolution;
  double cells;  // the thickness
  double width;  // of the cells across the wall
};

// No layer is thin where conduction prevails within a cell, or on a wall that passes almost no heat.
Layer judge_layer(const LayerSums& sums, double peclet_per_width, double temperature_range) {
  const auto [whole, weight, differences, falls, widths, cut, approach, buoyancy, onset] = sums.value;
  const double cells = differences / falls;
  const double width = widths / weight;
  const double peclet = peclet_per_width * width;
  if (!(cells < thickest_judged) || peclet < 2 || falls < 1e-3 * weight * temperature_range)
    return {Resolution::fine, cells, width};
  if (cells < (peclet > high_peclet && cut > 0.25 * weight ? thinnest_in_cut_cells : thinnest) ||
      (cells < resolved && approach > fastest_approach * whole) || buoyancy > strongest_buoyancy * whole)
    return {Resolution::too_thin, cells, width};
  if (onset > steepest_onset * whole) return {Resolution::too_short, cells, width};
  return {cells < resolved ? Resolution::coarse : Resolution::fine, cells, width};
}

std::string advice_on(const Layer& layer, const char* verb) {
  if (layer.resolution == Resolution::too_short)
    return "the thermal boundary layer is only a few cells long, so its heat transfer may be off by over "
           "10 %; it needs three times as many cells along the wall";
  return fmt::format(
      "the thermal boundary layer {} about {:.1f} cells thick{}, so its heat transfer may be off by {} 10 %; "
      "it needs cells no wider than {:.2g} across the wall, where they are {:.2g}; refine or `stretch` the "
      "grid",
      verb, std::max(layer.cells, 0.5), layer.cells < thinnest ? " or less" : "",
      layer.resolution == Resolution::too_thin ? "over" : "about", 0.45 * layer.width * layer.cells,
      layer.width);
}

}  // namespace

// A layer that has thickened by the end, as behind a fan that has stopped, leaves its error in the
// temperatures. The layers are therefore judged each time that the fluid could have crossed the domain.
void FlowModel::record_layers() {
  const double interval = time_ - layers_recorded_at_;
  if (!problem_.conduction || problem_.timing.steady || interval * top_speed_ < problem_.shortest_side())
    return;
  layers_recorded_at_ = time_;
  state_.fill_ghosts(context_, ghost_layers);
  for (int n = 0; n < std::ssize(problem_.boundaries); ++n) {
    if (mesh_.passes_fluid(n)) continue;
    const LayerSums sums = measure_layer(context_, *this, n, time_);
    const Layer layer = judge_layer(sums, top_speed_ / *problem_.diffusivity, scales().temperature);
    LayerRecord& record = layer_records_[n];
    const double heat = interval * sums[0];
    record.heat += heat;
    if (layer.resolution != Resolution::too_thin) continue;
    record.unresolved_heat += heat;
    record.cells += heat * layer.cells;
    record.width += heat * layer.width;
  }
}

// Only advection keeps a layer thin, so none is judged before the fluid has crossed the domain. Inlets are no
// walls.
std::optional<std::string> FlowModel::inaccuracy() {
  if (!problem_.conduction || (!is_steady_ && time_ * top_speed_ < problem_.shortest_side()))
    return std::nullopt;
  state_.fill_ghosts(context_, ghost_layers);
  const Interval bounds = temperature_bounds({0, time_});
  std::optional<std::string> refusal;
  for (int n = 0; n < std::ssize(problem_.boundaries); ++n) {
    if (mesh_.passes_fluid(n)) continue;
    const LayerSums sums = measure_layer(context_, *this, n, time_);
    Layer layer = judge_layer(sums, top_speed_ / *problem_.diffusivity, scales().temperature);
    const auto [heat, unresolved, cells, width] = layer_records_[n];
    const bool was_worse = layer.resolution < Resolution::too_short && unresolved > heat / 3;
    if (was_worse) layer = {Resolution::too_thin, cells / unresolved, width / unresolved};
    if (layer.resolution == Resolution::fine) continue;

    const bool is_given = has_given_heat(*this, n, sums[1] * problem_.capacity * *problem_.diffusivity);
    const bool matters = std::ranges::any_of(problem_.results, [&](const ResultRequest& result) {
      return depends_on_layer(result, *this, is_given, bounds);
    });
    std::string message =
        problem_.boundaries[n].location.describe(advice_on(layer, was_worse ? "was for a time" : "is"));
    if (layer.resolution >= Resolution::too_short && matters && may_refuse_layers_ && !refusal) {
      refusal = std::move(message);
    } else {
      warn(std::move(message));
    }
  }
  return refusal;
}

void FlowModel::checkpoint_layers(const Archive& archive) {
  if (!archive.holds("recorded_at")) {
    layers_recorded_at_ = time_;
    may_refuse_layers_ = false;
    return;
  }
  archive.number("recorded_at", layers_recorded_at_);
  archive.number("may_refuse", may_refuse_layers_);
  for (std::size_t n = 0; n < layer_records_.size(); ++n) {
    const Archive part = archive.part("boundary", n);
    part.number("heat", layer_records_[n].heat);
    part.number("unresolved_heat", layer_records_[n].unresolved_heat);
    part.number("cells", layer_records_[n].cells);
    part.number("width", layer_records_[n].width);
  }
}

}  // namespace heptad::flow

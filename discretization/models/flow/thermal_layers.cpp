// Whether the grid resolves the thermal boundary layers. A layer's thickness is the fall of temperature from
// its wall to the third cell, over the gradient at the wall, so it reads 2.5 cells at most. Both are averaged
// over a surface, with the heat as the weight.
#include <fmt/format.h>

#include <numbers>

#include "discretization/models/flow/model.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::flow {
namespace {

// From this thickness in cells on, the heat is right to about a tenth.
constexpr double resolved = 1.4;

// Below this thickness the error passes a fifth, and the grid no longer shows how thin the layer is.
constexpr double thinnest = 0.55;

// In cut cells at a high cell Peclet number, the limiter's diffusion makes thicker layers that wrong.
constexpr double thinnest_in_cut_cells = 1;
constexpr double high_peclet = 100;

// The heat over the conductivity, and that weight times each of: the difference across the layer, the fall of
// temperature across a cell, the cell's width, and whether it is cut.
using LayerSums = Reduction<5>;

struct LayerSampler {
  FlowView flow;
  Label fluid = label_of(0);  // among the materials of the conduction model

  HEPTAD_KERNEL double temperature(Index c) const { return flow.q[of_temperature][flow.mesh.at(c)]; }
  HEPTAD_KERNEL bool is_cut(Index c) const { return (flow.mesh.flags[flow.mesh.at(c)] & partly_solid) != 0; }
  HEPTAD_KERNEL double conductivity(Index c) const {
    return flow.fluid.capacity * flow.diffusivity_at(flow.mesh.at(c));
  }

  // The flux is positive into the fluid, and the normal points out of it. A gap of two cells has no layer.
  HEPTAD_KERNEL LayerSums at(Index c, const Point& normal, double wall, double flux, double area) const {
    const int axis = axis_of(side_along(normal));
    double difference = 0;
    for (int cells = 1; cells <= ghost_layers; ++cells) {
      const auto steps = [&](int a) {
        return static_cast<int>(std::lround(-cells * normal[a] / std::fabs(normal[axis])));
      };
      const Index far = c + Index{steps(0), steps(1), steps(2)};
      if (!flow.mesh.is_fluid(flow.mesh.at(far))) return {};
      difference = std::fmax(difference, std::fabs(wall - temperature(far)));
    }
    const double gradient = std::fabs(flux) / conductivity(c);
    const double width = flow.mesh.x.width(c, axis);
    const double weight = gradient * area;
    return {weight, weight * difference, weight * gradient * width, weight * width,
            weight * truth(is_cut(c))};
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
  return layer.at(wall.cell, wall.cut < 0 ? normal_of(wall.side) : surface.cut(wall).normal,
                  exchange.conductance > 0 ? exchange.outside : own + flux * surface.resistance(wall), flux,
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

}  // namespace

// Only advection keeps a layer thin. So none is judged before the fluid has crossed the domain, or where
// conduction prevails within a cell. Inlets are no walls, and a wall that passes almost no heat has no layer.
std::optional<std::string> FlowModel::inaccuracy() {
  if (!problem_.conduction || (!is_steady_ && time_ * top_speed_ < problem_.shortest_side()))
    return std::nullopt;
  std::optional<std::string> refusal;
  for (int n = 0; n < std::ssize(problem_.boundaries); ++n) {
    if (mesh_.passes_fluid(n)) continue;
    const auto [weight, differences, falls, widths, cut] = measure_layer(context_, *this, n, time_).value;
    const double cells = differences / falls;
    const double width = widths / weight;
    const double peclet = top_speed_ * width / *problem_.diffusivity;
    if (!(cells < resolved) || peclet < 2 || falls < 1e-3 * weight * scales().temperature) continue;
    const bool is_too_thin =
        cells < (peclet > high_peclet && cut > 0.25 * weight ? thinnest_in_cut_cells : thinnest);
    std::string message = problem_.boundaries[n].location.describe(
        fmt::format("the thermal boundary layer is about {:.1f} cells thick{} 20 %; it needs cells no wider "
                    "than {:.2g} across the wall, where they are {:.2g}; refine or `stretch` the grid",
                    std::max(cells, 0.5),
                    is_too_thin ? " or less, so its heat transfer may be off by over"
                                : ", so its heat transfer may be off by up to",
                    0.5 * width * cells, width));
    const bool is_given = has_given_heat(*this, n, weight * problem_.capacity * *problem_.diffusivity);
    const bool matters = std::ranges::any_of(problem_.results, [&](const ResultRequest& result) {
      return depends_on_layer(result, *this, is_given, temperature_bounds({0, time_}));
    });
    if (is_too_thin && matters && !refusal) {
      refusal = std::move(message);
    } else {
      warn(std::move(message));
    }
  }
  return refusal;
}

}  // namespace heptad::flow

// Whether the grid resolves the thermal boundary layers. A layer's thickness is the difference of temperature
// across it over the gradient at its wall. That difference reaches from the wall to the far end of the range
// of temperature. Both are averaged over a surface, with the heat as the weight.
#include <fmt/format.h>

#include <numbers>

#include "discretization/models/flow/model.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::flow {
namespace {

// Thicknesses in cells. From the first on, the heat is right to about a tenth. Below the second its error
// passes a fifth, and the grid no longer shows how thin the layer is. In cut cells at a high cell Peclet
// number, the limiter's diffusion makes that happen below the third.
constexpr double resolved = 2;
constexpr double thinnest = 0.55;
constexpr double thinnest_in_cut_cells = 1;
constexpr double high_peclet = 100;

// The heat over the conductivity, and that weight times each of: the difference across the layer, the fall of
// temperature across a cell, the cell's width, and whether it is cut.
using LayerSums = Reduction<5>;

struct LayerSampler {
  FlowView flow;
  Interval range;

  HEPTAD_KERNEL double temperature(Index c) const { return flow.q[of_temperature][flow.mesh.at(c)]; }
  HEPTAD_KERNEL bool is_cut(Index c) const { return (flow.mesh.flags[flow.mesh.at(c)] & partly_solid) != 0; }
  HEPTAD_KERNEL double conductivity(Index c) const {
    return flow.fluid.capacity * flow.diffusivity_at(flow.mesh.at(c));
  }

  // The flux is positive into the fluid.
  HEPTAD_KERNEL LayerSums at(Index c, int side, double wall, double flux, double area) const {
    const double gradient = std::fabs(flux) / conductivity(c);
    const double width = flow.mesh.x.width(c, axis_of(side));
    const double weight = gradient * area;
    return {weight, weight * (flux > 0 ? wall - range.from : range.to - wall), weight * gradient * width,
            weight * width, weight * truth(is_cut(c))};
  }
};

HEPTAD_KERNEL LayerSums layer_at_port(Count n, const LayerSampler& layer, int boundary, double t) {
  const FlowView& flow = layer.flow;
  const Port& port = flow.walls.ports[n];
  if (port.boundary != boundary) return {};
  const Index c = port.cell;
  const double flux = flow.fluid.capacity * conducted_flux(flow, c, port.side, boundary, t);
  const double rise = 0.5 * flow.mesh.x.width(c, axis_of(port.side)) * flux / layer.conductivity(c);
  return layer.at(c, port.side, layer.temperature(c) + rise, flux, flow.mesh.x.face_area(c, port.side));
}

// A small facet takes the heat of links that are wider than itself, so it counts as half a face at least.
HEPTAD_KERNEL LayerSums layer_at_wall(Count n, const LayerSampler& layer, conduction::WallList list,
                                      const conduction::SurfaceView& surface) {
  const conduction::Wall& wall = surface.wall(list.walls[n]);
  const conduction::MaterialsView& materials = surface.materials;
  const Label material = wall.cut < 0
                             ? materials.label(wall.cell)
                             : materials.network.resistors[surface.cut(wall).resistors.first].material;
  if (material != label_of(0) || !surface.is_surface(wall)) return {};
  const conduction::Exchange& exchange = surface.exchanges[list.walls[n]];
  const double own = layer.temperature(wall.cell);
  const double area = std::fmax(surface.area(wall), 0.5 * materials.x.face_area(wall.cell, wall.side));
  const double flux = exchange.heat_in(own) / area;
  return layer.at(wall.cell, wall.side,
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
        materials.material_of_node(c) != label_of(0))
      continue;
    const double wall = layer.temperature(c + outward(side));
    const double resistance = std::fmax(materials.face_resistance(c, side, t),
                                        0.5 * materials.x.width(c, axis_of(side)) / layer.conductivity(c));
    const double flux =
        (wall - layer.temperature(c)) / resistance * (layer.is_cut(c) ? std::numbers::sqrt2 : 1);
    sums.add(layer.at(c, side, wall, flux, materials.x.face_area(c, side)));
  }
  return sums;
}

LayerSums measure_layer(Context& context, const FlowModel& model, Interval range, int boundary, double t) {
  const LayerSampler layer{model.in(), range};
  if (model.heat() == nullptr)
    return reduce<layer_at_port>(context, layer.flow.walls.port_count, layer, boundary, t);
  const conduction::State& state = model.heat()->model().state();
  if (const int solid = boundary - static_cast<int>(model.problem().named_boundaries()); solid >= 0)
    return reduce<layer_at_solid>(context, model.mesh().box(), layer, state.materials.in(),
                                  label_of(solid + 1), t);
  const conduction::WallList list = state.walls.walls_of(boundary);
  return reduce<layer_at_wall>(context, list.size, layer, list, state.walls.in(state.walls_now));
}

}  // namespace

// Only advection keeps a layer thin. So none is judged before the fluid has crossed the domain, or where
// conduction prevails within a cell. Inlets are no walls, and a wall that passes almost no heat has no layer.
std::optional<std::string> FlowModel::inaccuracy() {
  if (!problem_.conduction || (!is_steady_ && time_ * top_speed_ < problem_.shortest_side()))
    return std::nullopt;
  const std::vector<conduction::Boundary>& named = problem_.conduction->boundaries;
  std::optional<std::string> refusal;
  for (int n = 0; n < std::ssize(problem_.boundaries); ++n) {
    if (n < std::ssize(named) && named[n].is_on_background) continue;
    const auto [heat, differences, falls, widths, cut] =
        measure_layer(context_, *this, temperatures_, n, time_).value;
    const double cells = differences / falls;
    const double width = widths / heat;
    const double peclet = top_speed_ * width / *problem_.diffusivity;
    if (!(cells < resolved) || peclet < 2 || falls < 0.01 * heat * scales().temperature) continue;
    const bool is_too_thin =
        cells < (peclet > high_peclet && cut > 0.25 * heat ? thinnest_in_cut_cells : thinnest);
    std::string message = problem_.boundaries[n].location.describe(
        fmt::format("the thermal boundary layer is about {:.1f} cells thick{} 20 %; it needs cells no wider "
                    "than {:.2g} across the wall, where they are {:.2g}; refine or `stretch` the grid",
                    cells,
                    is_too_thin ? " or less, so its heat transfer may be off by over"
                                : ", so its heat transfer may be off by up to",
                    width * cells / resolved, width));
    if (is_too_thin && problem_.measures_films && !refusal) {
      refusal = std::move(message);
    } else {
      warn(std::move(message));
    }
  }
  return refusal;
}

}  // namespace heptad::flow

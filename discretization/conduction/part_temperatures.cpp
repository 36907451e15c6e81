#include "discretization/conduction/part_temperatures.hpp"

#include "discretization/geometry/resolution.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

// A point of a surface lies this share of a cell within its material, and so on its own side of a contact.
constexpr double surface_inset = 2e-7;

HEPTAD_KERNEL Sum count_node(Index c, MaterialsView materials, Label material) {
  return {materials.is_solid(c) && materials.material_of_node(c) == material ? 1.0 : 0.0};
}

HEPTAD_KERNEL void sample_fitted_point(Count n, const FittedPoint* points, const FitTerm* terms,
                                       StateView state, double* values) {
  const auto [c, fit] = points[n];
  values[n] = fit.count == 0 ? state.temperature[c] : fitted_temperature(state, c, fit, terms, no_overshoot);
}

// The centroids of the material's slanted surfaces in a cut cell, or else the ends of its pieces along each
// axis.
std::vector<Point> surface_points(const Body& body, Index c, Label material) {
  const bool is_slanted = std::ranges::any_of(body.pieces_of(c), is_slanted_surface);
  const Metric x = body.geometry().on_host();
  std::vector<Point> points;
  for (const CutPiece& piece : body.pieces_of(c)) {
    const bool is_own = body.label_of_owner(piece.labels.owner) == material;
    if (is_slanted && piece.kind == CutPiece::surface &&
        is_own != (body.label_of_owner(piece.labels.beyond) == material)) {
      const double inset = surface_inset * largest_width(body.geometry(), c);
      points.push_back(piece.centroid + (is_own ? -inset : inset) * piece.normal);
    }
    if (is_slanted || piece.kind != CutPiece::body || !is_own) continue;
    const Bounds box = piece.bounds(x.bounds(c));
    for (int side = 0; side < side_count; ++side) {
      const int axis = axis_of(side);
      const double end = is_lower(side) ? box[axis].from : box[axis].to;
      points.emplace_back(piece.centroid)[axis] =
          end - direction_of(side) * surface_inset * x.span(c, axis).length();
    }
  }
  return points;
}

}  // namespace

PartTemperatures::PartTemperatures(Context& context, const State& state, Label material) : state_(&state) {
  const Body& body = state.body();
  if (!body.is_cut_anywhere() || context.is_dry_run()) return;
  const bool holds_no_node =
      reduce<count_node>(context, state.geometry.box(), state.materials.in(), material)[0] == 0;
  const Network& network = state.materials.network();
  if (network.parts.empty()) return;
  const ProbeFit fit(body, state.materials.problem(), network);
  std::vector<FitTerm> terms;
  const auto fitted = [&](Index c, const Point& point) {
    const int first = static_cast<int>(terms.size());
    fit.add_terms(c, point, terms);
    return FittedPoint{c, {first, static_cast<int>(terms.size()) - first}};
  };
  std::vector<FittedPoint> points(network.parts.size());
  for (const auto& [c, position] : network.positions) {
    const CutCell& cell = network.cells[position - 1];
    bool needs_extremes = false;
    for (int n = cell.parts.first; n < cell.parts.end(); ++n) {
      const MaterialPart& part = network.parts[n];
      points[n] = {c, {}};
      if (part.material != material) continue;
      const std::optional<Label> layer = fit.thin_layer_near(c, part.centroid);
      if (layer || cell.is_at_interface || cell.node_material != material)
        points[n] = fitted(c, part.centroid);
      needs_extremes = needs_extremes || holds_no_node || layer == material;
    }
    if (!needs_extremes) continue;
    for (const Point& point : surface_points(body, c, material)) points.push_back(fitted(c, point));
  }
  size_ = std::ssize(points);
  points_ = Buffer<FittedPoint>(context, points);
  if (!terms.empty()) terms_ = Buffer<FitTerm>(context, terms);
  values_ = Buffer<double>(context, size_);
}

const double* PartTemperatures::sample(Context& context) {
  for_each<sample_fitted_point>(context, size_, points_.data(), terms_.data(), StateView(*state_),
                                values_.data());
  return values_.data();
}

}  // namespace heptad::conduction

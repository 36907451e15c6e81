// Probes, statistics and integrals of a flow. Where the conduction model has the temperature, it measures
// that too.
#include <limits>

#include "discretization/model/cell_measures.hpp"
#include "discretization/models/flow/cell_values.hpp"
#include "discretization/models/flow/forces.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::flow {
namespace {

// A probe interpolates a velocity between its own faces and toward walls, and any other quantity from the
// cell's centre toward its neighbours. Inside an obstacle, velocities are 0 and other quantities NaN.
class Probes {
 public:
  struct Site {
    Point point;
    Index cell;
    int wall;  // the boundary of a curved wall on which the point lies, or -1
    bool is_in_fluid;
  };

  Probes(Context& context, const StaggeredGrid& mesh, const std::vector<Point>& points);

  // Writes the values at the points that lie in this rank's cells.
  void sample(Context& context, const FlowView& flow, Quantity quantity, double t, double* values);

 private:
  Buffer<Site> sites_;
  Buffer<double> beside_;  // for each site, the values of its cell's six neighbours
};

// The side of a cell that is nearer to a point along one axis, and the point's offset from the centre.
struct Lean {
  int side;
  double offset;
  bool is_on_face;
};

HEPTAD_KERNEL Lean lean_of(const Cell& cell, const Point& point, int axis) {
  const double offset = point[axis] - cell.flow.mesh.x.centre(cell.c)[axis];
  return {2 * axis + (offset > 0 ? 1 : 0), offset,
          std::fabs(offset) >= (0.5 - 1e-9) * cell.flow.mesh.x.width(cell.c, axis)};
}

// The link from a cell's lower face toward a side, or across the cell to that side.
HEPTAD_KERNEL const Link* link_toward(const Cell& cell, int side) {
  const Link* const across = cell.link(axis_of(side), 1 - end_of(side), side);
  return across != nullptr ? across : cell.link((axis_of(side) + 1) % 3, 0, side);
}

// Returns the condition of a wall on a face of the cell that contains the point, or null.
HEPTAD_KERNEL const Condition* wall_at(const Cell& cell, const Point& point, bool wants_temperature) {
  for (int axis = 0; axis < 3; ++axis) {
    const Lean lean = lean_of(cell, point, axis);
    const Link* const link = lean.is_on_face ? link_toward(cell, lean.side) : nullptr;
    if (link == nullptr ||
        cell.flow.mesh.is_free(cell.n + end_of(lean.side) * cell.flow.mesh.stride(axis), axis))
      continue;
    const Condition& condition = cell.flow.mesh.conditions[link->boundary];
    if (wants_temperature ? condition.holds_temperature : condition.motion == Motion::given)
      return &condition;
  }
  return nullptr;
}

HEPTAD_KERNEL double velocity_at(const Cell& cell, const Point& point, int a) {
  if (const Condition* wall = wall_at(cell, point, false)) return wall->velocity[a](point, cell.t);
  const double upper_share = 0.5 + lean_of(cell, point, a).offset / cell.flow.mesh.x.width(cell.c, a);
  double value = 0;
  for (int end = 0; end < 2; ++end) {
    double on_face = cell.velocity(a, end);
    for (int b = 0; b < 3; ++b) {
      const Lean lean = lean_of(cell, point, b);
      if (b != a) on_face += lean.offset * cell.shear(a, end, lean.side);
    }
    value += (end == 0 ? 1 - upper_share : upper_share) * on_face;
  }
  return value;
}

// Ranks that do not own the neighbour write 0, so that a sum over ranks gives its value.
HEPTAD_KERNEL void look_beside(Count n, const Probes::Site* sites, const FlowView& flow, Quantity quantity,
                               double t, double* values) {
  const StaggeredView& mesh = flow.mesh;
  const Index home = sites[n / side_count].cell;
  const auto side = static_cast<int>(n % side_count);
  const int cells = mesh.cells[axis_of(side)];
  const Index c = home.with(axis_of(side), (home[axis_of(side)] + direction_of(side) + cells) % cells);
  values[n] = mesh.own.contains(c) && mesh.is_fluid(mesh.at(c)) ? Cell{flow, c, t}.value(quantity) : 0;
}

HEPTAD_KERNEL bool is_of_velocity(Quantity quantity) {
  return quantity <= Quantity::velocity_z || quantity == Quantity::speed ||
         quantity == Quantity::kinetic_energy;
}

// The pressure is steep at a curved wall, so a parabola gives it. This returns what that adds to the line
// from the cell through the next one on a side. The third cell is the opposite one, or else the one after the
// next.
HEPTAD_KERNEL double bend_of_pressure(const Cell& cell, int side, double offset) {
  const StaggeredView& mesh = cell.flow.mesh;
  const Count step = mesh.step(side);
  const bool is_centred = mesh.is_fluid(cell.n - step);
  if (mesh.fluid_shares == nullptr || !mesh.is_fluid(cell.n) ||
      !(is_centred || mesh.is_fluid(cell.n + 2 * step)))
    return 0;
  const double* const p = cell.flow.pressure + cell.n;
  const double next = 1 / mesh.inv_center_distance(cell.c, side);
  const double third = is_centred ? -1 / mesh.inv_center_distance(cell.c, side ^ 1)
                                  : next + 1 / mesh.inv_center_distance(cell.c + outward(side), side);
  const double curvature =
      ((p[is_centred ? -step : 2 * step] - p[0]) / third - (p[step] - p[0]) / next) / (third - next);
  return cell.flow.fluid.density * curvature * offset * (offset - next);
}

// The value at a point, by the slope toward it along each axis. At a wall, a temperature follows the heat
// flux, and others use the opposite side. `beside(side)` gives a neighbour's value.
template <class Beside>
HEPTAD_KERNEL double centred_value_at(const Cell& cell, const Point& point, Quantity quantity,
                                      Beside beside) {
  const StaggeredView& mesh = cell.flow.mesh;
  const Condition* const wall = quantity == Quantity::temperature ? wall_at(cell, point, true) : nullptr;
  if (wall != nullptr) return wall->heat(point, cell.t);
  const auto is_fluid = [&](int side) { return mesh.is_fluid(cell.n + mesh.step(side)); };
  const double own = cell.value(quantity);
  double value = own;
  for (int axis = 0; axis < 3; ++axis) {
    const Lean lean = lean_of(cell, point, axis);
    const Link* const link =
        quantity == Quantity::temperature && !is_fluid(lean.side) ? link_toward(cell, lean.side) : nullptr;
    const int side = is_fluid(lean.side) ? lean.side : lean.side ^ 1;
    if (link != nullptr) {
      value += std::fabs(lean.offset) * conducted_flux(cell.flow, cell.c, lean.side, link->boundary, cell.t) /
               cell.flow.diffusivity_at(cell.n);
    } else if (is_fluid(side)) {
      value +=
          lean.offset * direction_of(side) * (beside(side) - own) * mesh.inv_center_distance(cell.c, side);
      if (quantity == Quantity::pressure && mesh.cells[axis] > 1)
        value += bend_of_pressure(cell, side, direction_of(side) * lean.offset);
    }
  }
  return value;
}

HEPTAD_KERNEL double of_velocity(const Point& u, Quantity quantity) {
  if (quantity <= Quantity::velocity_z) return u[static_cast<int>(quantity)];
  return quantity == Quantity::speed ? length_of(u) : 0.5 * dot(u, u);
}

[[gnu::noinline]] HEPTAD_KERNEL Point velocity_on(const Cell& cell, const Point& point, int wall) {
  const bool is_given = wall >= 0 && cell.flow.mesh.conditions[wall].motion == Motion::given;
  Point u{};
  for (int a = 0; a < 3; ++a)
    u[a] =
        is_given ? cell.flow.mesh.conditions[wall].velocity[a](point, cell.t) : velocity_at(cell, point, a);
  return u;
}

HEPTAD_KERNEL void interpolate(Count item, const Probes::Site* sites, const FlowView& flow, Quantity quantity,
                               double t, const double* beside, double* values) {
  const auto& [point, c, wall, is_in_fluid] = sites[item];
  if (!flow.mesh.own.contains(c)) return;
  const Cell cell{flow, c, t};
  if (!is_in_fluid) {
    values[item] = is_of_velocity(quantity) ? 0 : std::numeric_limits<double>::quiet_NaN();
  } else if (is_of_velocity(quantity)) {
    values[item] = of_velocity(velocity_on(cell, point, wall), quantity);
  } else {
    values[item] =
        centred_value_at(cell, point, quantity, [&](int side) { return beside[item * side_count + side]; });
  }
}

// Only the pressure and the temperature are carried to the surface. Other fields are those of the cell.
[[gnu::noinline]] HEPTAD_KERNEL double value_on(const Cell& cell, int boundary, const Point& at,
                                                Quantity quantity) {
  const FlowView& flow = cell.flow;
  const Condition& condition = flow.mesh.conditions[boundary];
  if (is_of_velocity(quantity)) return of_velocity(velocity_on(cell, at, boundary), quantity);
  if (quantity == Quantity::pressure && condition.motion == Motion::open)
    return condition.pressure(at, cell.t);
  const double own = cell.value(quantity);
  if (quantity != Quantity::pressure && quantity != Quantity::temperature) return own;
  return centred_value_at(cell, at, quantity, [&](int side) {
    const Count next = cell.n + flow.mesh.step(side);
    return quantity == Quantity::pressure ? flow.fluid.density * (flow.pressure[next] - *flow.level)
                                          : flow.q[of_temperature][next];
  });
}

// Where openings take only a share of a face, the fluid passes them that much faster than the face's mean.
HEPTAD_KERNEL double value_in_share(const Cell& cell, int boundary, const Point& at, int side, double share,
                                    Quantity quantity) {
  if (share > 1 - 1e-6 || !is_of_velocity(quantity) ||
      cell.flow.mesh.conditions[boundary].motion != Motion::open)
    return value_on(cell, boundary, at, quantity);
  Point u{cell.velocity(0), cell.velocity(1), cell.velocity(2)};
  u[axis_of(side)] = cell.velocity(axis_of(side), end_of(side)) / share;
  return of_velocity(u, quantity);
}

HEPTAD_KERNEL detail::Statistics statistics_on_piece(Count n, const FlowView& flow, int boundary,
                                                     Quantity quantity, double t) {
  const SurfacePiece& piece = flow.walls.pieces[n];
  if (piece.boundary != boundary) return detail::Statistics::empty();
  const double value = value_in_share({flow, piece.cell, t}, boundary, piece.centroid,
                                      side_along(piece.normal), piece.open_share, quantity);
  return {piece.area * value, piece.area, -value, value};
}

HEPTAD_KERNEL detail::Statistics statistics_by_flow(Count n, const FlowView& flow, int boundary,
                                                    Quantity quantity, double t) {
  const Port& port = flow.walls.ports[n];
  auto statistics = detail::Statistics::empty();
  for_each_stream(flow, port, t, [&](int own, double inflow, const Point& at) {
    if (own != boundary) return;
    const double value =
        quantity == Quantity::temperature
            ? carried_temperature(flow, port.cell, own, inflow, at, t)
            : value_in_share({flow, port.cell, t}, own, at, port.side, port.open_share, quantity);
    statistics.add({inflow * value, inflow, -value, value});
  });
  return statistics;
}

// The nearest facet of a cut cell says on which side of the surface a point lies. A point may miss a curved
// surface by a small share of the cell, as the facet does.
Probes::Site site_in(const Body& body, Index c, const Point& point) {
  constexpr double tolerance = 0.03;
  std::vector<Facet> facets;
  body.facets_of(c, facets);
  std::erase_if(facets, [](const Facet& facet) { return facet.piece == nullptr || facet.is_on_face; });
  if (facets.empty()) return {point, c, -1, body.is_active(c)};
  const Facet& nearest = *std::ranges::min_element(
      facets, {}, [&](const Facet& facet) { return length_of(point - facet.centroid); });
  const double depth = dot(point - nearest.centroid, nearest.normal) /
                       body.geometry().on_host().width(c, axis_of(nearest.side));
  return {point, c, depth > -1e-3 ? nearest.boundary : -1, depth < tolerance};
}

Probes::Probes(Context& context, const StaggeredGrid& mesh, const std::vector<Point>& points)
    : beside_(context, side_count * std::ssize(points)) {
  std::vector<Site> sites;
  sites.reserve(points.size());
  for (const Point& point : points) {
    const auto reaches = [&](Index c) { return site_in(mesh.body(), c, point).is_in_fluid; };
    std::optional<Index> cell = mesh.geometry().cell_near(
        point, [&](Index c) { return (mesh.flags_of(c) & mostly_solid) == 0 && reaches(c); });
    if (!cell) cell = mesh.geometry().cell_near(point, reaches);
    sites.push_back(cell && mesh.box().contains(*cell)
                        ? site_in(mesh.body(), *cell, point)
                        : Site{point, cell.value_or(mesh.grid().cells_around(point).front()), -1, false});
  }
  sites_ = Buffer<Site>(context, sites);
}

void Probes::sample(Context& context, const FlowView& flow, Quantity quantity, double t, double* values) {
  if (!is_of_velocity(quantity)) {
    for_each<look_beside>(context, beside_.size(), sites_.data(), flow, quantity, t, beside_.data());
    if (context.comm().is_parallel()) {
      std::vector<double> beside = beside_.to_host();
      context.comm().allreduce_sum(beside);
      beside_.upload(beside);
    }
  }
  for_each<interpolate>(context, sites_.size(), sites_.data(), flow, quantity, t, beside_.data(), values);
}

// Samples only the fluid cells with links, or only those without, which are cheaper to evaluate.
template <bool at_walls>
struct SplitSampler {
  FlowView flow;
  Quantity quantity;
  double t;

  HEPTAD_KERNEL double weight(Index c) const {
    const Count n = flow.mesh.at(c);
    return ((flow.mesh.flags[n] & has_links) != 0) == at_walls
               ? flow.mesh.fluid_share(n) * flow.mesh.x.volume(c)
               : 0;
  }
  HEPTAD_KERNEL double value(Index c, int /*n*/) const {
    return CellOf<at_walls>{flow, c, t}.value(quantity);
  }
};

struct FluidSampler {
  FlowView flow;
  std::array<Quantity, max_variables> quantities;
  double t;

  HEPTAD_KERNEL bool is_fluid(Index c) const { return weight(c) > 0; }
  HEPTAD_KERNEL double weight(Index c) const {
    return flow.mesh.fluid_share(flow.mesh.at(c)) * flow.mesh.x.volume(c);
  }
  HEPTAD_KERNEL double value(Index c, int n) const {
    return is_fluid(c) ? Cell{flow, c, t}.value(quantities[n]) : std::numeric_limits<double>::quiet_NaN();
  }
};

class FlowQuantities final : public Quantities {
 public:
  FlowQuantities(Context& context, const FlowModel& model)
      : context_(context),
        model_(model),
        mesh_(model.mesh()),
        of_conduction_(model.heat() != nullptr ? model.heat()->model().quantities() : nullptr) {}

  std::vector<std::string> field_names() const override {
    return {quantity_names.begin(), quantity_names.end()};
  }

  void evaluate(int field, double t, double* values) override {
    if (is_conducted(field)) return of_conduction_->evaluate(in_conduction(field), t, values);
    evaluate_cells(context_, mesh_.box(), FluidSampler{model_.in(), {static_cast<Quantity>(field)}, t},
                   values);
  }

  Measure at_points(int field, const Requests& requests) override {
    if (is_conducted(field)) {
      // On a line, a point within an obstacle has no value, and is no fault.
      ResultRequest line;
      line.points = points_of(requests);
      line.is_line = true;
      return of_conduction_->at_points(in_conduction(field), {&line});
    }
    const auto probes = std::make_shared<Probes>(context_, mesh_, points_of(requests));
    return [this, probes, field](double t, double* record) {
      probes->sample(context_, model_.in(), static_cast<Quantity>(field), t, record);
    };
  }

  Measure statistics(int field, std::optional<int> boundary) override {
    if (is_conducted(field)) return of_conduction_->statistics(in_conduction(field), boundary);
    if (boundary) {
      return [this, boundary, quantity = static_cast<Quantity>(field)](double t, double* record) {
        reduce_then<statistics_on_piece>(context_, mesh_.walls().piece_count,
                                         Collect<detail::Statistics>{record}, model_.in(), *boundary,
                                         quantity, t);
      };
    }
    return [this, quantity = static_cast<Quantity>(field)](double t, double* record) {
      measure_statistics(context_, mesh_.box(), SplitSampler<false>{model_.in(), quantity, t}, record);
      measure_statistics(context_, mesh_.wall_cells(), SplitSampler<true>{model_.in(), quantity, t}, record,
                         false);
    };
  }

  Measure integral(const Formula& integrand) override {
    if (is_of_melt(integrand)) return of_conduction_->integral(in_conduction(integrand));
    std::array<Quantity, max_variables> used{};
    std::ranges::transform(integrand.fields(), used.begin(),
                           [](int field) { return static_cast<Quantity>(field); });
    return integral_over(context_, mesh_.geometry(), integrand,
                         [this, used](double t) { return FluidSampler{model_.in(), used, t}; });
  }

  Monitor own_result(const ResultRequest& request) override {
    if (request.is_weighted_by_flow) {
      return {statistic_count, [this, boundary = *request.boundary,
                                quantity = static_cast<Quantity>(request.field)](double t, double* record) {
                reduce_then<statistics_by_flow>(context_, mesh_.walls().port_count,
                                                Collect<detail::Statistics>{record}, model_.in(), boundary,
                                                quantity, t);
              }};
    }
    if (request.material) return material_monitor(request);
    if (request.kind == ResultKind::area) {
      const double area =
          (of_conduction_ ? model_.heat()->model().state().body() : mesh_.body()).area_of(*request.boundary);
      return {.value = [area](std::span<const double> /*record*/, std::size_t /*n*/) { return area; }};
    }
    return request.axes.empty() ? flow_monitor(context_, model_, request)
                                : force_monitor(context_, model_, request);
  }

  // The pressure, and so the forces, are known only after the first step.
  bool is_known_at_start() const override { return false; }

 private:
  bool is_conducted(int field) const { return of_conduction_ && exists_in_solids(field); }

  static bool is_of_melt(const Formula& integrand) {
    return std::ranges::count(integrand.fields(), static_cast<int>(Quantity::liquid_fraction)) > 0;
  }

  // These give the conduction model's numbers of the temperature and the liquid fraction.
  static int in_conduction(int field) { return field == static_cast<int>(Quantity::temperature) ? 0 : 1; }
  static Formula in_conduction(const Formula& integrand) {
    std::vector<int> fields = integrand.fields();
    for (int& field : fields) field = in_conduction(field);
    return integrand.with_fields(fields);
  }

  Monitor material_monitor(ResultRequest request) {
    if (request.kind == ResultKind::integral && request.material == 0 && !is_of_melt(request.integrand))
      return {1, integral(request.integrand)};
    if (request.kind != ResultKind::integral && !is_conducted(request.field))
      return {statistic_count, statistics(request.field, std::nullopt)};
    request.field = in_conduction(request.field);
    request.integrand = in_conduction(request.integrand);
    return of_conduction_->own_result(request);
  }

  Context& context_;
  const FlowModel& model_;
  const StaggeredGrid& mesh_;
  std::unique_ptr<Quantities> of_conduction_;
};

}  // namespace

std::unique_ptr<Quantities> FlowModel::quantities() {
  return std::make_unique<FlowQuantities>(context_, *this);
}

}  // namespace heptad::flow

#include "discretization/conduction/probe_fit.hpp"

#include <numeric>

namespace heptad::conduction {
namespace {

// A flat facet may miss the true surface by this share of a cell.
constexpr double surface_tolerance = 0.08;

// What lies on the far side of the node weighs this little, so that the fit interpolates where it can.
constexpr double far_weight = 1e-3;

// The gradient times `row` should be the term's value times `factor`.
struct Observation {
  Point row;
  double weight;
  std::optional<FitTerm> term;  // none for an insulated face, through which nothing flows
};

// Solves the normal equations, which are regularised for the directions in which nothing is known.
Point solve_normal_equations(std::span<const Observation> observations, const Point& rhs) {
  std::array<Point, 3> m{};
  for (const auto& [row, weight, term] : observations) {
    for (int a = 0; a < 3; ++a) m[a] = m[a] + (weight * row[a]) * row;
  }
  const double trace = m[0][0] + m[1][1] + m[2][2];
  for (int a = 0; a < 3; ++a) m[a][a] += m[a][a] < 1e-9 * trace ? trace : 1e-11 * m[a][a];
  const double determinant = dot(m[0], cross(m[1], m[2]));
  if (!(determinant > 0)) return {};
  return (1 / determinant) *
         Point{dot(rhs, cross(m[1], m[2])), dot(rhs, cross(m[2], m[0])), dot(rhs, cross(m[0], m[1]))};
}

}  // namespace

bool ProbeFit::reaches(Index c, const Point& point) const {
  if (!body_.is_active(c)) return false;
  const Metric x = body_.geometry().on_host();
  const Point offset = nodes_.offset_of(c, point);
  std::vector<Facet> facets;
  body_.facets_of(c, facets);
  const bool is_curved = std::ranges::any_of(facets, [](const Facet& facet) {
    return facet.piece != nullptr && std::fabs(facet.normal[axis_of(facet.side)]) < 1 - 1e-9;
  });
  const double tolerance = is_curved ? surface_tolerance : 1e-4;
  for (int a = 0; a < 3; ++a) {
    if (std::fabs(offset[a]) > (0.5 + tolerance) * x.width(c, a)) return false;
  }
  // The nearest facet says on which side of the surface the point lies.
  const auto distance = [&](const Facet& facet) {
    const Bounds box = facet.piece->bounds(x.bounds(c));
    Point nearest = point;
    for (int a = 0; a < 3; ++a) nearest[a] = std::clamp(point[a], box[a].from, box[a].to);
    return length_of(nodes_.offset_of(c, nearest) - offset);
  };
  const auto height = [&](const Facet& facet) {
    return dot(offset - nodes_.offset_of(c, facet.centroid), facet.normal);
  };
  std::erase_if(facets, [](const Facet& facet) { return facet.piece == nullptr || facet.is_on_face; });
  if (facets.empty()) return true;
  const Facet& nearest = *std::ranges::min_element(
      facets, {}, [&](const Facet& facet) { return std::hypot(distance(facet), height(facet)); });
  return height(nearest) <= tolerance * x.width(c, axis_of(nearest.side));
}

void ProbeFit::add_terms(Index c, const Point& point, std::vector<FitTerm>& terms) const {
  const Metric x = body_.geometry().on_host();
  const Point node = nodes_[c].offset;
  const std::array lines{nodes_.line(c, 0), nodes_.line(c, 1), nodes_.line(c, 2)};
  std::vector<Resistor> resistors;
  const auto resistance = [&](const Line& line, int axis, double from, double to) {
    resistors.clear();
    nodes_.add_resistors(line, from, to, resistors);
    return nodes_.resistance(resistors, normal_of(2 * axis));
  };
  const auto way_to = [&](const Point& offset) {
    return Point{resistance(lines[0], 0, node[0], offset[0]), resistance(lines[1], 1, node[1], offset[1]),
                 resistance(lines[2], 2, node[2], offset[2])};
  };
  const Point offset = nodes_.offset_of(c, point);
  std::vector<Observation> observations;
  const auto observe = [&](const Point& row, const Point& toward, double share,
                           const std::optional<FitTerm>& term) {
    if (dot(row, row) > 0)
      observations.push_back(
          {row, share * (dot(toward, offset - node) >= 0 ? 1 : far_weight) / dot(row, row), term});
  };

  for (int side = 0; side < side_count; ++side) {
    const int axis = axis_of(side);
    const std::vector<Opening> openings = body_.openings(c, side);
    if (openings.empty()) continue;
    const Index beyond = *body_.neighbour(c, side);
    const Line far_line = nodes_.line(beyond, axis);
    const Point& far_node = nodes_[beyond].offset;
    Point on_face = far_node;
    on_face[axis] = 0.5 * direction_of(side) * x.width(c, axis);
    Point row = way_to(on_face);
    row[axis] +=
        resistance(far_line, axis, -0.5 * direction_of(side) * x.width(beyond, axis), far_node[axis]);
    const Segment& near = is_lower(side) ? lines[axis].front() : lines[axis].back();
    const Segment& far = is_lower(side) ? far_line.back() : far_line.front();
    const Resistor contact{x.face_centre(c, side), 1.0 * direction_of(side), nodes_.material_of(near.owner),
                           nodes_.material_of(far.owner)};
    if (nodes_.has_contact(contact.material, contact.other))
      row[axis] += nodes_.resistance({&contact, 1}, {});
    const double area = std::transform_reduce(openings.begin(), openings.end(), 0.0, std::plus{},
                                              [](const Opening& o) { return o.area; });
    observe(row, normal_of(side), area / x.face_area(c, side), FitTerm{beyond, -1, 1});
  }

  // A wall's flux times its own resistance is the rise to the wall.
  std::vector<Facet> facets;
  body_.facets_of(c, facets);
  const auto found =
      std::ranges::lower_bound(network_.wall_cells, problem_.grid.box().number(c), {},
                               [&](const WallCell& cell) { return problem_.grid.box().number(cell.cell); });
  for (int wall = found == network_.wall_cells.end() ? 0 : found->walls.first; const Facet& facet : facets) {
    const int axis = axis_of(facet.side);
    const Point normal = facet.piece != nullptr ? facet.normal : normal_of(facet.side);
    const Point foot =
        facet.piece != nullptr ? nodes_.offset_of(c, nodes_.foot_on(facet)) : 0.5 * x.width(c, axis) * normal;
    Point row = way_to(foot);
    double own = std::fabs(row[axis]);
    if (facet.piece != nullptr) {
      resistors.clear();
      nodes_.add_resistors(facet, resistors);
      own = nodes_.resistance(resistors, normal);
    }
    const bool is_at_node = length_of(foot - node) < 1e-6 * x.width(c, axis);
    const std::optional term =
        is_wall(facet, problem_) ? std::optional(FitTerm{c, wall++, is_at_node ? 1 : own}) : std::nullopt;
    observe(is_at_node ? normal : row, dot(foot - node, normal) < 0 ? -1.0 * normal : normal,
            facet.area / x.volume(c) * x.width(c, axis), term);
  }

  const Point dual = solve_normal_equations(observations, way_to(offset));
  for (const auto& [row, weight, term] : observations) {
    if (term) terms.push_back({term->cell, term->wall, term->weight * weight * dot(row, dual)});
  }
}

}  // namespace heptad::conduction

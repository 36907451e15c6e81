#include "discretization/conduction/nodes.hpp"

#include "discretization/geometry/resolution.hpp"

namespace heptad::conduction {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// A node keeps a share of a cell between itself and a wall of fixed temperature, or less in a thinner solid.
// That depth causes an error of its own order, so the share falls with the cells' width, from this over their
// number.
constexpr double depth_times_cells = 0.04;
constexpr double least_depth = 1e-5;

// Behind a film, a node may lie outside by this share of the length k / h.
constexpr double most_of_film = 0.5;

// An interface this close to a node, as a share of the cell, counts as lying just below it.
constexpr double tie = 1e-7;

// A surface counts as a plane if its mean normal is at least this long.
constexpr double least_flatness = 0.85;

// A node joins a conductor whose share of the cell, times the contrast, exceeds this.
constexpr double least_pull = 0.3;

// A sheet pulls a node halfway if its thickness in cells, times the contrast, equals this.
constexpr double half_pull = 0.5;

}  // namespace

double width_across_surfaces(const Body& body, std::span<const Index> cells) {
  double width = 0;
  for (const Index c : cells) {
    for (const CutPiece& piece : body.pieces_of(c)) {
      for (int axis = 0; axis < 3 && is_slanted_surface(piece); ++axis) {
        if (std::fabs(piece.normal[axis]) > 1e-6 && body.geometry().grid().axes[axis].cells() > 1)
          width = std::max(width, body.geometry().on_host().width(c, axis));
      }
    }
  }
  return width > 0 ? width : largest_width(body.geometry(), cells[0]);
}

double largest_film(const Boundary& boundary, const Point& at) {
  double h = boundary.h(at);
  if (boundary.h.varies_in_time()) {
    const Enclosure range = enclose(boundary.h, bounds_at(at), {0, 1e300});
    const double extreme = boundary.h_is_resistance ? range.lo : range.hi;
    if (extreme >= 0 && extreme < 1e100) h = extreme;
  }
  return boundary.h_is_resistance ? 1 / h : h;
}

Nodes::Nodes(const Body& body, const Problem& problem)
    : body_(body),
      problem_(problem),
      x_(body.geometry().on_host()),
      depth_(
          std::max(depth_times_cells / std::max({problem.grid.axes[0].cells(), problem.grid.axes[1].cells(),
                                                 problem.grid.axes[2].cells()}),
                   least_depth)),
      nodes_(body.cut_cells().size()) {
#pragma omp parallel if (nodes_.size() > 1000)
  {
    std::vector<Facet> facets;
#pragma omp for
    for (std::size_t n = 0; n < nodes_.size(); ++n) {
      const Index c = body.cut_cells()[n];
      body.facets_of(c, facets);
      if (body.is_active(c)) nodes_[n] = place(c, facets);
    }
  }
}

Point Nodes::offset_of(Index c, const Point& point) const {
  Point offset = point - x_.centre(c);
  offset[1] *= x_.scale(x_.span(c, 0).middle(), 1);
  return offset;
}

Point Nodes::point_at(Index c, const Point& offset) const {
  return x_.centre(c) + Point{offset[0], offset[1] / x_.scale(x_.span(c, 0).middle(), 1), offset[2]};
}

Point Nodes::sample_point(Index c, Label owner) const {
  const CutPiece* largest = nullptr;
  for (const CutPiece& piece : body_.pieces_of(c)) {
    if (piece.kind == CutPiece::body && material_of(piece.labels.owner) == material_of(owner) &&
        (largest == nullptr || piece.size > largest->size))
      largest = &piece;
  }
  return largest != nullptr ? largest->centroid : x_.centre(c);
}

double Nodes::conductivity(Label material, const Point& at, const Point& direction) const {
  const Material& own = problem_.materials[material - 1];
  double sum = 0;
  for (int a = 0; a < 3; ++a) {
    if (direction[a] != 0)
      sum += direction[a] * direction[a] * own.conductivity[a](at, 0, &own.typical_temperature);
  }
  return sum;
}

const Contact* Nodes::contact_between(Label a, Label b) const {
  const auto found = std::ranges::find(problem_.contacts, std::array{std::min(a, b) - 1, std::max(a, b) - 1},
                                       &Contact::materials);
  return found == problem_.contacts.end() ? nullptr : &*found;
}

double Nodes::resistance(std::span<const Resistor> resistors, const Point& direction) const {
  double sum = 0;
  for (const auto& [at, length, material, other] : resistors)
    sum += other == no_label
               ? length / conductivity(material, at, direction)
               : length * contact_between(material, other)
                              ->resistance(at, 0, &problem_.materials[material - 1].typical_temperature);
  return sum;
}

double Nodes::depth_below(const Facet& facet, const Point& offset) const {
  return dot(offset_of(facet.cell, facet.centroid) - offset, facet.normal);
}

// Heat that enters normally flows along K n. This vector has the normal component 1.
Point Nodes::conormal(const Facet& facet) const {
  const Material& material = problem_.materials[material_of(facet.owner) - 1];
  Point flow = facet.normal;
  for (int a = 0; a < 3; ++a)
    flow[a] *= material.conductivity[a](facet.centroid, 0, &material.typical_temperature);
  return dot(flow, facet.normal) > 0 ? (1 / dot(flow, facet.normal)) * flow : facet.normal;
}

Point Nodes::foot_on(const Facet& facet) const {
  if (facet.piece == nullptr) return facet.centroid;
  const Point& offset = (*this)[facet.cell].offset;
  return point_at(facet.cell, offset + depth_below(facet, offset) * conormal(facet));
}

// Returns k / h, for the largest h that is known to occur.
double Nodes::film_length(const Facet& facet) const {
  if (facet.boundary == std::ssize(problem_.boundaries)) return infinity;
  const Boundary& boundary = problem_.boundaries[facet.boundary];
  if (boundary.is_nonlinear()) return 0;
  if (boundary.kind != BoundaryKind::convection) return boundary.has_outside() ? 0 : infinity;
  return conductivity(material_of(facet.owner), facet.centroid, facet.normal) /
         largest_film(boundary, facet.centroid);
}

bool Nodes::is_solid_body(const CutPiece& piece) const {
  return piece.kind == CutPiece::body && is_solid(material_of(piece.labels.owner));
}

const CutPiece& Nodes::best_conductor_in(Index c) const {
  return *std::ranges::max_element(body_.pieces_of(c), {}, [&](const CutPiece& piece) {
    return std::pair(
        is_solid_body(piece) ? conductivity(material_of(piece.labels.owner), piece.centroid, {1, 1, 1}) : -1,
        piece.size);
  });
}

// Among several materials, and in a sheet along an axis, a node sinks to the depth of the best conductor's
// centroid.
Node Nodes::place(Index c, std::span<const Facet> facets) const {
  const CutPiece& main = best_conductor_in(c);
  Node node;
  node.is_mixed = std::ranges::any_of(body_.pieces_of(c), [&](const CutPiece& piece) {
    return is_solid_body(piece) && material_of(piece.labels.owner) != material_of(main.labels.owner);
  });
  if (!facets.empty()) node.wall = *std::ranges::max_element(facets, {}, &Facet::area);
  const auto matters = [&](const Facet& facet) { return facet.area > 0.05 * node.wall->area; };
  const auto width_across = [&](const Facet& facet) {
    return length_of({facet.normal[0] * x_.width(c, 0), facet.normal[1] * x_.width(c, 1),
                      facet.normal[2] * x_.width(c, 2)});
  };

  for (int pass = 0; pass < 2; ++pass) {
    for (const Facet& facet : facets) {
      if (!matters(facet)) continue;
      const double width = width_across(facet);
      const double film = film_length(facet);
      const double of_centroid = depth_below(facet, offset_of(c, main.centroid));
      const bool is_slanted = std::fabs(facet.normal[axis_of(facet.side)]) < 1 - 1e-9;
      const bool is_sheet = !is_slanted && std::ranges::any_of(facets, [&](const Facet& far) {
        return matters(far) && dot(far.normal, facet.normal) < -0.7;
      });
      const double depth = depth_below(facet, node.offset);
      double least = std::clamp(of_centroid, least_depth * width, depth_ * width) - most_of_film * film;
      if (node.is_mixed && is_slanted && of_centroid > std::max(least, depth))
        node.sunk_into = material_of(main.labels.owner);
      if (node.is_mixed || (is_sheet && depth < std::max(least, 0.0))) least = std::max(least, of_centroid);
      node.has_stiff_wall = node.has_stiff_wall || most_of_film * film < width;
      if (!(depth < least)) continue;
      node.offset = node.offset - (least - depth) * conormal(facet);
      if (least - depth > node.moved)
        std::tie(node.moved, node.normal, node.boundary) =
            std::tuple(least - depth, facet.normal, facet.boundary);
    }
  }
  for (const Facet& facet : facets) {
    if (facet.normal == node.normal)
      node.foot = point_at(c, node.offset + depth_below(facet, node.offset) * conormal(facet));
    node.is_inside = node.is_inside && !(matters(facet) && depth_below(facet, node.offset) < 0);
  }
  node.interface = find_interface(c, node);
  return node;
}

// The cell must hold two solids and no void. Surfaces that all lie along the axes give no plane, since their
// links are exact.
std::optional<Interface> Nodes::plane_between_materials(Index c, const Point& offset) const {
  Interface plane{best_conductor_in(c).labels.owner, no_label, {}, 0, false};
  const Label conductor = material_of(plane.conductor);
  std::optional<Label> insulator;
  Point centroid{};
  double area = 0;
  bool is_slanted = false;
  for (const CutPiece& piece : body_.pieces_of(c)) {
    const Label material = material_of(piece.labels.owner);
    if (piece.kind == CutPiece::body && material != conductor) {
      if (!is_solid(material) || insulator.value_or(material) != material) return std::nullopt;
      insulator = material;
      plane.insulator = piece.labels.owner;
    }
    if (piece.kind != CutPiece::surface || material == material_of(piece.labels.beyond)) continue;
    is_slanted = is_slanted || is_slanted_surface(piece);
    plane.normal = plane.normal + (material == conductor ? piece.size : -piece.size) * piece.normal;
    centroid = centroid + piece.size * offset_of(c, piece.centroid);
    area += piece.size;
  }
  if (!is_slanted || length_of(plane.normal) < least_flatness * area) return std::nullopt;
  // However small, a second body of the conductor would be shorted to the first.
  const auto faces_it = [&](const CutPiece& piece) {
    const bool is_outward = material_of(piece.labels.owner) == conductor;
    return piece.kind == CutPiece::surface && is_outward != (material_of(piece.labels.beyond) == conductor) &&
           (is_outward ? 1 : -1) * dot(piece.normal, plane.normal) < 0;
  };
  if (std::ranges::any_of(body_.pieces_of(c), faces_it)) return std::nullopt;
  plane.normal = (1 / length_of(plane.normal)) * plane.normal;
  plane.height = dot(offset - (1 / area) * centroid, plane.normal);
  return plane;
}

std::optional<Interface> Nodes::find_interface(Index c, const Node& node) const {
  if (!node.is_mixed || problem_.holds_fluid) return std::nullopt;
  std::optional<Interface> plane = plane_between_materials(c, node.offset);
  if (!plane) return std::nullopt;
  const Label conductor = material_of(plane->conductor);
  const Label insulator = material_of(plane->insulator);
  const double contrast = conductivity(conductor, sample_point(c, plane->conductor), plane->normal) /
                          conductivity(insulator, sample_point(c, plane->insulator), plane->normal);
  const double thinnest =
      std::min(body_.thickness_of(plane->conductor), body_.thickness_of(plane->insulator));
  if (!(contrast > high_contrast) || has_contact(conductor, insulator) ||
      thinnest < too_thin * width_across_surfaces(body_, {&c, 1}))
    return std::nullopt;
  double volume = 0;
  for (const CutPiece& piece : body_.pieces_of(c))
    volume += piece.kind == CutPiece::body && material_of(piece.labels.owner) == conductor ? piece.size : 0;
  plane->joins_conductor = plane->height <= 0 || contrast * volume > least_pull * x_.volume(c);
  return plane;
}

std::optional<Sheet> Nodes::sheet_facing(Index c, Label insulator, const Point& offset) const {
  const CutPiece& best = best_conductor_in(c);
  const Label conductor = material_of(best.labels.owner);
  const double width = width_across_surfaces(body_, {&c, 1});
  if (problem_.holds_fluid || !(body_.thickness_of(best.labels.owner) < cell_diagonal * width) ||
      has_contact(conductor, insulator))
    return std::nullopt;
  Sheet sheet{};
  Point centroid{};
  double volume = 0;
  double area = 0;
  for (const CutPiece& piece : body_.pieces_of(c)) {
    const bool is_outward = material_of(piece.labels.owner) == conductor;
    if (piece.kind == CutPiece::body && is_outward) volume += piece.size;
    const Label near = is_outward ? piece.labels.owner : piece.labels.beyond;
    const Label far = is_outward ? piece.labels.beyond : piece.labels.owner;
    if (!is_slanted_surface(piece) || material_of(near) != conductor || material_of(far) != insulator)
      continue;
    const Point normal = (is_outward ? 1.0 : -1.0) * piece.normal;
    if (dot(offset - offset_of(c, piece.centroid), normal) <= 0) continue;
    sheet.insulator = far;
    sheet.normal = sheet.normal + piece.size * normal;
    centroid = centroid + piece.size * offset_of(c, piece.centroid);
    area += piece.size;
  }
  if (area == 0 || length_of(sheet.normal) < least_flatness * area ||
      body_.thickness_of(sheet.insulator) < cell_diagonal * width)
    return std::nullopt;
  sheet.normal = (1 / length_of(sheet.normal)) * sheet.normal;
  const double contrast = conductivity(conductor, best.centroid, sheet.normal) /
                          conductivity(insulator, sample_point(c, sheet.insulator), sheet.normal);
  const auto height_of = [&](const Point& at) { return dot(at - (1 / area) * centroid, sheet.normal); };
  const auto lies_between = [&](const CutPiece& piece) {
    const Label material = material_of(piece.labels.owner);
    return piece.kind == CutPiece::body && is_solid(material) && material != conductor &&
           material != insulator && height_of(offset_of(c, piece.centroid)) > 0;
  };
  if (!(contrast > high_contrast) || std::ranges::any_of(body_.pieces_of(c), lies_between))
    return std::nullopt;
  sheet.height = height_of((*this)[c].offset);
  sheet.thickness = volume / area;
  sheet.pull = 1 / (1 + half_pull * width / (contrast * sheet.thickness));
  return sheet;
}

Label Nodes::material_at(Index c) const {
  if (const std::optional<Interface>& plane = (*this)[c].interface)
    return material_of(plane->joins_conductor ? plane->conductor : plane->insulator);
  if (const Label sunk_into = (*this)[c].sunk_into; sunk_into != no_label) return sunk_into;
  const Line along = line(c, 0);
  return material_of(
      std::ranges::find_if(along, [](const Segment& segment) { return segment.end > 0; })->owner);
}

// The way crosses the material's largest interface. If the line through the centre misses the material, only
// a contact is known.
Way Nodes::way_to(Index c, Label material) const {
  if (!(*this)[c].is_mixed || (*this)[c].interface || material_at(c) == material) return {};
  const Label own = material_at(c);
  const CutPiece* interface = nullptr;
  Label owner = no_label;
  for (const CutPiece& piece : body_.pieces_of(c)) {
    const auto [near, far] = std::pair(material_of(piece.labels.owner), material_of(piece.labels.beyond));
    if (is_solid_body(piece) && near == material) owner = piece.labels.owner;
    const bool bounds_it = piece.kind == CutPiece::surface && is_solid(near) && is_solid(far) &&
                           (near == material) != (far == material);
    if (bounds_it && (interface == nullptr || piece.size > interface->size)) interface = &piece;
  }
  if (interface == nullptr) return {};
  const int axis = axis_of(interface->side);
  const Point at = sample_point(c, owner);
  const auto [from, to] = std::pair((*this)[c].offset[axis], offset_of(c, at)[axis]);
  Way way{2 * axis + (to > from ? 1 : 0), {}};
  add_resistors(line(c, axis), from, to, way.barrier);
  const auto is_of_it = [&](const Resistor& r) { return r.material == material || r.other == material; };
  if (std::ranges::none_of(way.barrier, is_of_it) && has_contact(own, material))
    way.barrier = {{at, 1, own, material}};
  for (Resistor& resistor : way.barrier) resistor.length = std::fabs(resistor.length);
  way.resistance = resistance(way.barrier, normal_of(way.side));
  std::erase_if(way.barrier, [&](const Resistor& resistor) {
    return resistor.other == no_label && (resistor.material == own || resistor.material == material);
  });
  return way;
}

Line Nodes::line(Index c, int axis) const {
  if (!body_.is_cut(c)) return {{infinity, body_.owner_of_whole(c), x_.centre(c), 1}};
  Line line;
  for (const CutPiece& piece : (*this)[c].is_mixed ? body_.line_of(c, axis) : std::span<const CutPiece>()) {
    const Label owner = piece.labels.owner;
    if (!is_solid(material_of(owner))) continue;
    const double start =
        offset_of(c, piece.centroid)[axis] - 0.5 * piece.size * x_.scale(piece.centroid[0], axis);
    if (!line.empty() && material_of(line.back().owner) == material_of(owner)) continue;
    if (!line.empty()) line.back().end = std::fabs(start) < tie * x_.width(c, axis) ? 0 : start;
    line.push_back({infinity, owner, sample_point(c, owner), 1});
  }
  // The piece that lies nearest to the centre stands for a line that misses the solid.
  const auto distance = [&](const CutPiece& piece) {
    return is_solid_body(piece) ? length_of(offset_of(c, piece.centroid)) : infinity;
  };
  if (line.empty()) {
    const Label owner = std::ranges::min_element(body_.pieces_of(c), {}, distance)->labels.owner;
    line.push_back({infinity, owner, sample_point(c, owner), 1});
  }
  for (std::size_t n = 0; n + 1 < line.size(); ++n) {
    double largest = 0;
    for (const CutPiece& piece : body_.pieces_of(c)) {
      const bool parts_them = std::ranges::is_permutation(
          std::array{material_of(piece.labels.owner), material_of(piece.labels.beyond)},
          std::array{material_of(line[n].owner), material_of(line[n + 1].owner)});
      const double seen = piece.size * std::fabs(piece.normal[axis]);
      if (piece.kind != CutPiece::surface || !parts_them || seen <= largest) continue;
      largest = seen;
      line[n].slant = std::max(std::fabs(piece.normal[axis]), 0.01);
    }
  }
  return line;
}

void Nodes::add_resistors(const Line& line, double from, double to, std::vector<Resistor>& resistors) const {
  const double sign = to < from ? -1 : 1;
  const auto [low, high] = std::minmax(from, to);
  double start = -infinity;
  for (const Segment& segment : line) {
    const Label material = material_of(segment.owner);
    const double length = std::min(segment.end, high) - std::max(std::exchange(start, segment.end), low);
    if (length > 0) resistors.push_back({segment.at, sign * length, material});
    if (!(low < segment.end && segment.end <= high)) continue;
    const Label next = material_of((&segment + 1)->owner);
    if (has_contact(material, next)) resistors.push_back({segment.at, sign / segment.slant, material, next});
  }
}

// The last stretch from a facet to a pulled node ends on the sheet, which it has passed or else must still
// reach.
double Nodes::pulled_length(const Facet& facet, Label owner, double length) const {
  const Node& node = (*this)[facet.cell];
  if (!node.is_mixed) return length;
  const bool has_passed = owner != facet.owner;
  const Point from = has_passed ? node.offset : offset_of(facet.cell, facet.centroid);
  const std::optional<Sheet> sheet = sheet_facing(facet.cell, material_of(owner), from);
  if (!sheet) return length;
  const double to_sheet = sheet->height + dot(from - node.offset, sheet->normal);
  return std::lerp(length, has_passed ? 0 : std::max(length, to_sheet), sheet->pull);
}

// The path passes inward from the facet, through each interface of the cell that lies about parallel to it.
void Nodes::add_resistors(const Facet& facet, std::vector<Resistor>& resistors) const {
  const Index c = facet.cell;
  const Node& node = (*this)[c];
  const double width = x_.width(c, axis_of(facet.side));
  double total = depth_below(facet, node.offset);
  // A facet that was too small to move the node must not conduct without limit.
  if (total + most_of_film * film_length(facet) < 0.99 * least_depth * width)
    total = std::max(-total, 0.01 * width);

  Label owner = facet.owner;
  double depth = 0;
  for (std::size_t layers = 0; node.is_mixed && layers < body_.pieces_of(c).size(); ++layers) {
    double nearest = total - direction_of(facet.side) * tie * width;
    std::optional<Label> inner;
    for (const CutPiece& piece : body_.pieces_of(c)) {
      if (piece.kind != CutPiece::surface || (piece.labels.owner != owner && piece.labels.beyond != owner))
        continue;
      const Label other = piece.labels.owner == owner ? piece.labels.beyond : piece.labels.owner;
      const Point outward = (other == piece.labels.owner ? 1.0 : -1.0) * piece.normal;
      if (!is_solid(material_of(other)) || !(dot(outward, facet.normal) > 0.8)) continue;
      // Along the mean of the two normals, the distance between concentric surfaces is that of any two
      // points.
      const Point across = outward + facet.normal;
      const Point between = offset_of(c, facet.centroid) - offset_of(c, piece.centroid);
      const double at = std::max(depth, dot(between, across) / dot(facet.normal, across));
      if (at < nearest) std::tie(nearest, inner) = std::pair(at, other);
    }
    if (!inner) break;
    resistors.push_back(
        {sample_point(c, owner), nearest - std::exchange(depth, nearest), material_of(owner)});
    if (has_contact(material_of(owner), material_of(*inner)))
      resistors.push_back({facet.centroid, 1, material_of(owner), material_of(*inner)});
    owner = *inner;
  }
  resistors.push_back(
      {sample_point(c, owner), pulled_length(facet, owner, total - depth), material_of(owner)});
}

}  // namespace heptad::conduction

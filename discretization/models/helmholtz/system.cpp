#include "discretization/models/helmholtz/system.hpp"

#include "discretization/acoustics/interpolation.hpp"
#include "discretization/mesh/lagrange.hpp"
#include "discretization/time/load.hpp"

namespace heptad::helmholtz {
namespace {

// The factor at a share of the layer's depth, where a cell of the grid holds `angle` radians of the wave. Its
// constants are fitted for the least echo of waves at any incidence, evanescent ones included.
Number stretch_at(double depth, int cells, double angle) {
  return 1.0 + std::polar(cells / angle * std::pow(depth, 2.6) * std::pow(1 + 0.03 / angle, depth - 1), 1.0);
}

}  // namespace

Planes::Planes(const Box& cells, const std::array<bool, 3>& periodic) : cells_(cells) {
  const auto is_folded = [&](int axis) { return periodic[axis] && cells.extent(axis) > 2; };
  axis_ = std::ranges::min(
      {2, 1, 0}, {}, [&](int axis) { return cells.first_layer(axis).size() * (is_folded(axis) ? 2 : 1); });
  plane_ = static_cast<int>(cells.first_layer(axis_).size());
  is_folded_ = is_folded(axis_);
}

int Planes::number(Index c) const {
  const int along = c[axis_];
  const int place = is_folded_ ? std::min(2 * along, 2 * (cells_.extent(axis_) - along) - 1) : along;
  return place * plane_ + static_cast<int>(cells_.first_layer(axis_).number(c.with(axis_, 0)));
}

Index Planes::cell(int number) const {
  int along = number / plane_;
  if (is_folded_) along = along % 2 == 0 ? along / 2 : cells_.extent(axis_) - 1 - along / 2;
  return cells_.first_layer(axis_).cell(number % plane_).with(axis_, along);
}

System::System(const Problem& problem)
    : problem_(problem),
      medium_(host_, problem.medium),
      planes_(domain_.whole(), problem.grid.periodic()),
      axes_{stretching_along(0), stretching_along(1), stretching_along(2)},
      masses_(domain_.whole().size()),
      scales_(masses_.size()) {
  for (int n = 0; n < rows(); ++n) {
    const Number mass = mass_of(planes_.cell(n));
    if (mass == 0.0) continue;
    masses_[n] = mass / std::abs(mass);
    scales_[n] = 1 / std::sqrt(std::abs(mass));
  }
  if (active_cells() == 0) problem.medium.grid_location.refuse("obstacles fill the whole grid");
}

auto System::stretching_along(int axis) -> Stretching {
  const Axis& given = problem_.grid.axes[axis];
  const int cells = domain_.whole().extent(axis);
  const int first = domain_.inner().lo[axis];
  Stretching along{Vector(cells, 1), Vector(cells + 1, 1), Vector(cells + 1, given.faces.front()),
                   std::vector<double>(cells)};
  for (const int side : {2 * axis, 2 * axis + 1}) {
    const Box layer = domain_.layer(side);
    const int depth = layer.extent(axis);
    const double speed = depth > 0 ? medium_.fastest_speed(host_, layer) : 0;
    const int entrance = is_lower(side) ? layer.hi[axis] : layer.lo[axis];
    for (int n = 0; n < depth && speed > 0; ++n) {
      const double angle = problem_.omega().real() / speed * domain_.width(axis, layer.lo[axis]);
      along.widths[is_lower(side) ? entrance - 1 - n : entrance + n] =
          stretch_at((n + 0.5) / depth, depth, angle);
      along.at_faces[entrance + direction_of(side) * (n + 1)] = stretch_at((n + 1.0) / depth, depth, angle);
    }
  }
  for (int n = 0; n < cells; ++n) {
    along.widths[n] *= domain_.width(axis, n);
    along.faces[n + 1] = along.faces[n] + along.widths[n];
    if (given.periodic)
      along.turns[n] =
          problem_.phases[axis] * (given.centre(n - first) - given.faces.front()) / given.length();
  }
  return along;
}

// On a cylindrical grid, the area of a face across theta is divided by the radius, as distances along theta
// are not multiplied.
Number System::area(Index c, int axis, int face) const {
  const Number plain =
      axes_[(axis + 1) % 3].widths[c[(axis + 1) % 3]] * axes_[(axis + 2) % 3].widths[c[(axis + 2) % 3]];
  if (!problem_.grid.is_cylindrical) return plain;
  const Number radius =
      axis == 0 ? axes_[0].faces[face] : 0.5 * (axes_[0].faces[c.i] + axes_[0].faces[c.i + 1]);
  return axis == 1 ? plain / radius : plain * radius;
}

Number System::volume(Index c) const { return area(c, 2, c.k) * axes_[2].widths[c.k]; }

Number System::conductance(Index c, int side) const {
  const int axis = axis_of(side);
  const int face = c[axis] + end_of(side);
  const View<const float>& inertia = coefficients_[axis].inertia;
  return area(c, axis, face) / (axes_[axis].at_faces[face] * problem_.grid.axes[axis].mean_width() *
                                (inertia.data != nullptr ? inertia[c.with(axis, face)] : 1.0));
}

// The face on a side has the inertia of a whole cell, of which half lies on each side of the seam between two
// periods.
Number System::seam_conductance(Index c) const {
  const int axis = axis_of(problem_.repeated_side.value());
  return 2.0 / (1.0 / conductance(c.with(axis, 0), 2 * axis) +
                1.0 / conductance(c.with(axis, domain_.whole().hi[axis] - 1), 2 * axis + 1));
}

// A quality factor follows Kjartansson's law.
Number System::mass_of(Index c) const {
  const double stiffness = medium_.stiffness().in()[c];
  if (!(stiffness > 0)) return 0;
  const double loss = medium_.loss() ? medium_.loss().in()[c] : 0;
  if (loss == 0) return volume(c) / stiffness;
  const acoustics::Relaxation& law = medium_.relaxation();
  const Number slowness = law.unrelaxed_speed(loss) / law.exact_speed(problem_.omega().real(), loss) *
                          Number(1, std::tan(std::atan(loss) / 2));
  return volume(c) / stiffness * slowness * slowness;
}

double System::turn_at(const Point& point) const {
  double turn = 0;
  for (int a = 0; a < 3; ++a)
    turn += problem_.phases[a] * (point[a] - problem_.grid.axes[a].faces.front()) /
            problem_.grid.axes[a].length();
  return turn;
}

// Adds the entry of the neighbour beyond a side of the cell, and returns what that face adds to the diagonal.
// Along an axis of one cell, the pressure varies by its phase alone.
Number System::add_coupling(Index c, int side, HostRows<Complex>& matrix) const {
  const int axis = axis_of(side);
  const AxisEnds ends = domain_.ends(axis);
  if (ends.cells == 1) {
    const double aperture = medium_.in().share(c) / medium_.in().density(c);
    return 0.5 * std::pow(problem_.phases[axis], 2) * aperture * area(c, axis, 0) / axes_[axis].widths[0];
  }
  const int beyond = c[axis] + direction_of(side);
  const Image image = ends.image(beyond);
  const Number own = conductance(c, side);
  if (image.cell == c[axis]) return (1 - image.sign) * own;
  const Index other = c.with(axis, image.cell);
  const double turn =
      turn_of(other) - turn_of(c) + (beyond == image.cell ? 0 : direction_of(side) * problem_.phases[axis]);
  matrix.add(planes_.number(other), Complex::of(-own * std::polar(scale_of(c) * scale_of(other), turn)));
  return own;
}

HostRows<Complex> System::rows_of(Number omega, const std::vector<int>& seams) const {
  HostRows<Complex> matrix;
  for (int n = 0; n < rows(); ++n) {
    const Index c = planes_.cell(n);
    Number diagonal = 0;
    for (int side = 0; side < side_count && scales_[n] > 0; ++side) {
      const int axis = axis_of(side);

      const bool is_seam =
          std::ranges::count(seams, side) > 0 && c[axis] == end_of(side) * (domain_.whole().hi[axis] - 1);
      diagonal += is_seam ? seam_conductance(c) : add_coupling(c, side, matrix);
    }
    matrix.add(n, scales_[n] > 0
                      ? Complex::of(diagonal * scales_[n] * scales_[n] - omega * omega * masses_[n])
                      : Complex{1});
    matrix.end_row();
  }
  return matrix;
}

HostRows<Complex> System::mass() const {
  HostRows<Complex> matrix = HostRows<Complex>::identity(rows());
  std::ranges::transform(masses_, matrix.values.begin(), Complex::of);
  return matrix;
}

EndlessMatrix<Complex> System::repeated(Number omega) const {
  const int side = problem_.repeated_side.value();
  const int axis = axis_of(side);
  const int last = domain_.whole().hi[axis] - 1;
  HostRows<Complex> upper;
  for (int n = 0; n < rows(); ++n) {
    const Index c = planes_.cell(n);
    const Index other = c.with(axis, last - c[axis]);
    if (c[axis] == end_of(side) * last)
      upper.add(planes_.number(other), Complex::of(-seam_conductance(c) * scale_of(c) * scale_of(other)));
    upper.end_row();
  }
  return {rows_of(omega, {side}), upper.transposed(), rows_of(omega, {side, side ^ 1}), upper};
}

// Beyond a repeated side lies no mirror image, so the nodes there are the nearest within the grid.
std::vector<std::pair<Index, double>> System::weights_at(const Point& point) {
  acoustics::InterpolationStencil stencil =
      acoustics::interpolation_stencils(host_, medium_, {point}).front();
  if (const int axis = axis_of(problem_.repeated_side.value_or(0));
      problem_.repeated_side && !stencil.is_fitted) {
    const Axis& given = problem_.grid.axes[axis];
    const int first = end_of(*problem_.repeated_side) * (given.cells() - 3);
    const int count = std::min(given.cells(), 3);
    if (first >= 0 && std::fabs(point[axis] - problem_.grid.plane_of(*problem_.repeated_side)) <
                          1.5 * given.width(first + 1)) {
      const Point centres{given.centre(first), given.centre(first + 1), given.centre(first + 2)};
      stencil.axes[axis] = {count, {first, first + 1, first + 2}, {}};
      for (int n = 0; n < count; ++n)
        stencil.axes[axis].weights[n] = lagrange_basis(centres.data(), count, n, point[axis])[0];
    }
  }
  std::vector<std::pair<Index, double>> weights;
  weights.reserve(stencil.size());
  for (int n = 0; n < stencil.size(); ++n)
    weights.emplace_back(stencil[n].cell, stencil[n].weight * scale_of(stencil[n].cell));
  return weights;
}

template <class Value>
auto System::on_grid(const Value& value) const {
  std::vector<decltype(value(Index{}))> values;
  values.reserve(problem_.grid.cells());
  visit_cells(domain_.inner(), [&](Index c) { values.push_back(value(c)); });
  return values;
}

// A smooth source is sampled at the centres. One that those would miss, as they do a narrow spot, is averaged
// over the cells.
void System::add_volume_source(const Source& source, Vector& rhs) {
  const Grid& grid = problem_.grid;
  const Metric x = medium_.geometry().on_host();
  ProgramStore store;
  const HeldProgram held =
      Load(source.density, {place_in(grid)})
          .hold_for_integrals(host_, store.add(host_, source.density), Period::at(0), grid);
  double size = 0;
  double missed = 0;
  const auto values = on_grid([&](Index c) {
    const Index own = c - domain_.inner().lo;
    const double sampled = checked_value(grid, source.density, Allowed::finite, x.centre(own), 0);
    const double mean = held.quadrature.axes != 0 ? held.mean(x.bounds(own), 0) : sampled;
    size += std::fabs(mean) * x.volume(own);
    missed += std::fabs(mean - sampled) * x.volume(own);
    return std::pair(sampled, mean);
  });
  auto value = values.begin();
  visit_cells(domain_.inner(), [&](Index c) {
    const double density = missed > 0.02 * size ? value->second : value->first;
    rhs[planes_.number(c)] += source.amplitude * density * volume(c) * medium_.in().share(c) /
                              medium_.in().density(c) * std::polar(scale_of(c), -turn_of(c));
    ++value;
  });
}

Vector System::sources() {
  Vector rhs(rows());
  for (const Source& source : problem_.sources) {
    if (!source.at) {
      add_volume_source(source, rhs);
      continue;
    }
    const double density =
        acoustics::medium_at(problem_.medium, {*source.at}, {}).front().density / medium_.unit_density();
    for (const auto& [c, weight] : weights_at(*source.at))
      rhs[planes_.number(c)] += source.amplitude * weight * std::polar(1 / density, -turn_at(*source.at));
  }
  return rhs;
}

Vector System::pressure(const Vector& unknowns) const {
  return on_grid([&](Index c) { return unknowns[planes_.number(c)] * std::polar(scale_of(c), turn_of(c)); });
}

Number System::pressure_at(const Vector& unknowns, const Point& point) {
  Number sum = 0;
  for (const auto& [c, weight] : weights_at(point)) sum += weight * unknowns[planes_.number(c)];
  return sum * std::polar(1.0, turn_at(point));
}

std::vector<double> System::spectral_density(const std::vector<Complex>& inverse) const {
  return on_grid([&](Index c) {
    const Count n = planes_.number(c);
    return (masses_[n] * inverse[n * (rows() + 1)].standard()).imag() / volume(c).real();
  });
}

std::vector<double> System::dispersion(double omega, const Vector* unknowns) const {
  const auto value = [&](Index c) {
    return (*unknowns)[planes_.number(c)] * std::polar(scale_of(c), turn_of(c));
  };
  Point shares{};
  for (const int axis : domain_.axes()) {
    const Box& inner = domain_.inner();
    visit_cells(
        unknowns != nullptr ? inner.with(axis, inner.lo[axis] + 1, inner.hi[axis]) : Box{}, [&](Index c) {
          shares[axis] += std::abs(conductance(c, 2 * axis)) * std::norm(value(c) - value(c - unit(axis)));
        });
  }
  const Metric x = medium_.geometry().on_host();
  const double total = shares[0] + shares[1] + shares[2];
  std::vector<double> errors(rows());
  visit_cells(domain_.inner(), [&](Index c) {
    double square = 0;
    for (const int axis : domain_.axes()) {
      const double own = std::pow(x.width(c - domain_.inner().lo, axis), 2);
      square = unknowns == nullptr ? std::max(square, own) : square + own * shares[axis] / (total + 1e-300);
    }
    if (scale_of(c) == 0 || omega == 0) return;
    // The part of the wavenumber along an axis of one cell has no error.
    const double whole = std::pow(omega / medium_.in().speed(c), 2);
    double resolved = whole;
    for (int axis = 0; axis < 3; ++axis) {
      if (domain_.whole().extent(axis) == 1)
        resolved -= std::pow(problem_.phases[axis] / x.width(c - domain_.inner().lo, axis), 2);
    }
    errors[planes_.number(c)] = std::max(square / 12 * resolved * resolved / whole, 1e-300);
  });
  return errors;
}

std::vector<double> System::speeds() const {
  return on_grid([&](Index c) { return medium_.in().speed(c); });
}

std::vector<double> System::densities() const {
  return on_grid([&](Index c) { return medium_.unit_density() * medium_.in().density(c); });
}

}  // namespace heptad::helmholtz

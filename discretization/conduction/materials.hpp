// The material of every cell, and its conductances and capacities. Half cells act in series, so a face has
//   G = A / (d1 / k1 + R + d2 / k2),
// where d is the distance from centre to face and R any contact resistance. The arithmetic mean replaces both
// k by (k1 + k2) / 2. A void has no conductance and no capacity. network.hpp treats cut cells.
// A conductivity that depends on the temperature is averaged over the temperatures that the half cell spans,
// which is Kirchhoff's transformation: the flux is then continuous even where k jumps.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "discretization/conduction/network.hpp"
#include "discretization/formula/field_terms.hpp"
#include "discretization/time/load.hpp"
#include "solvers/base/reduction.hpp"
#include "solvers/matrix/stencil.hpp"

namespace heptad::conduction {

struct MaterialPrograms {
  std::array<Program, 3> conductivity;
  Program density;
  Program specific_heat;
  Melting melting;
  double typical_temperature;
  bool conducts_by_temperature;
  bool conducts_by_position;
  bool conducts_as_cubic;  // if so, `cubics` are the conductivities
  std::array<Cubic, 3> cubics;
};

// The sorted temperatures between which every property is smooth.
struct Breaks {
  const double* values;
  int count;

  // Returns the first break beyond `from` on the way to `to`, or else `to`.
  HEPTAD_KERNEL double next(double from, double to) const {
    const bool rises = to > from;
    int below = -1;
    for (int beyond = count; beyond - below > 1;) {
      const int middle = (below + beyond) / 2;
      (values[middle] < from || (rises && values[middle] == from) ? below : beyond) = middle;
    }
    if (rises) return below + 1 < count ? std::min(values[below + 1], to) : to;
    return below >= 0 && from > to ? std::max(values[below], to) : to;
  }

  // Calls use(middle, signed length) for each piece of the way.
  template <class Use>
  HEPTAD_KERNEL void visit_pieces(double from, double to, Use use) const {
    for (bool has_arrived = false; !has_arrived;) {
      const double end = next(from, to);
      use(0.5 * (from + end), end - from);
      has_arrived = end == to || std::isnan(end);
      from = end;
    }
  }
};

// The temperatures at the two ends of a path of heat, and the materials there.
struct PathEnds {
  Interval temperatures{0, 0};
  Label near = no_label;
  Label far = no_label;

  HEPTAD_KERNEL Interval within(Label material) const {
    if (near == far || (material != near && material != far)) return temperatures;
    return {material == near ? temperatures.from : temperatures.to, temperatures.middle()};
  }
};

struct ContactProgram {
  std::array<Label, 2> materials;
  Program resistance;

  HEPTAD_KERNEL bool joins(Label a, Label b) const {
    return (a == materials[0] && b == materials[1]) || (a == materials[1] && b == materials[0]);
  }
};

struct MaterialsView {
  Metric x;
  Index cells;
  Box own;
  Periodicity periodic;
  View<const Label> labels;
  const MaterialPrograms* materials;
  const ContactProgram* contacts;
  int contact_count;
  FaceMean face_mean;
  NetworkView network;
  double least_capacity;
  In temperature;  // without data unless the problem is one of nonlinear heat
  Breaks breaks;
  bool stores_by_temperature;  // whether any density or specific heat depends on it
  Interval melting_range;      // of all materials together; `from` exceeds `to` if none melts

  // Returns the storage index of a cell in or next to this rank's block: a ghost, across a periodic end.
  HEPTAD_KERNEL Index stored(Index c) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (c[axis] < own.lo[axis] - 1) c = c + cells[axis] * unit(axis);
      if (c[axis] > own.hi[axis]) c = c - cells[axis] * unit(axis);
    }
    return c;
  }
  HEPTAD_KERNEL Label label(Index c) const { return without_cut_bit(labels[stored(c)]); }
  HEPTAD_KERNEL const MaterialPrograms& material(Index c) const { return materials[label(c) - 1]; }
  HEPTAD_KERNEL bool is_solid(Index c) const { return heptad::is_solid(labels[c]); }  // takes a storage index

  // Returns the neighbour on that side, or the cell itself at a side of the grid that is not periodic.
  HEPTAD_KERNEL Index beyond(Index c, int side) const {
    const int axis = axis_of(side);
    const int next = c[axis] + direction_of(side);
    if (next >= 0 && next < cells[axis]) return c.with(axis, next);
    return periodic[axis] ? c.with(axis, next < 0 ? cells[axis] - 1 : 0) : c;
  }

  HEPTAD_KERNEL double temperature_at(Index c) const {
    return temperature.data != nullptr ? temperature[stored(c)] : 0;
  }

  HEPTAD_KERNEL PathEnds ends_of(Index c, int side) const {
    if (temperature.data == nullptr) return {};
    const Index other = beyond(c, side);
    return {{temperature_at(c), temperature_at(other)}, label(c), label(other)};
  }

  // The mean over a span of temperatures. It is no number unless the conductivity is positive.
  HEPTAD_KERNEL double conductivity(const MaterialPrograms& of, int axis, const Point& at, double t,
                                    Interval span) const {
    if (!of.conducts_by_temperature) return of.conductivity[axis](at, t);
    if (of.conducts_as_cubic) {
      const double k = of.cubics[axis].mean(span.from, span.to);
      return k > 0 ? k : std::nan("");
    }
    double mean = 0;
    breaks.visit_pieces(span.from, span.to, [&](double middle, double length) {
      const double k = of.conductivity[axis](at, t, &middle);
      mean += (k > 0 ? k : std::nan("")) * (length == span.length() ? 1 : length / span.length());
    });
    return mean;
  }

  HEPTAD_KERNEL double conductivity(Index c, int axis, double t) const {
    const double own = temperature_at(c);
    return material(c).conductivity[axis](x.centre(c), t, &own);
  }

  // Whether the cell's conductivity is positive at that temperature.
  HEPTAD_KERNEL bool conducts_at(Index c, double t, double value) const {
    const MaterialPrograms& own = material(c);
    for (int axis = 0; axis < 3 && own.conducts_by_temperature; ++axis) {
      const bool is_repeated = axis > 0 && own.conductivity[axis].code == own.conductivity[0].code;
      if (is_repeated) continue;
      const double k = own.conducts_as_cubic ? own.cubics[axis].mean(value, value)
                                             : own.conductivity[axis](x.centre(c), t, &value);
      if (!(k > 0)) return false;
    }
    return true;
  }

  // A negative resistance gives no number.
  HEPTAD_KERNEL double contact_resistance(Label near, Label far, const Point& at, double t,
                                          const PathEnds& ends) const {
    for (int n = 0; n < contact_count && far != near; ++n) {
      if (!contacts[n].joins(near, far)) continue;
      const double middle = ends.temperatures.middle();
      const double value = contacts[n].resistance(at, t, &middle);
      return value >= 0 ? value : std::nan("");
    }
    return 0;
  }
  HEPTAD_KERNEL double contact_resistance(Index c, int side, double t) const {
    return contact_count == 0 ? 0
                              : contact_resistance(label(c), label(beyond(c, side)), x.face_centre(c, side),
                                                   t, ends_of(c, side));
  }

  // The resistance per unit area of resistors in series along a unit vector.
  [[gnu::noinline]] HEPTAD_KERNEL double resistance(Subrange resistors, const Point& direction, double t,
                                                    const PathEnds& ends) const {
    double sum = 0;
    for (int n = resistors.first; n < resistors.end(); ++n) {
      const auto& [at, length, material, other] = network.resistors[n];
      double k = 0;
      for (int a = 0; a < 3 && other == no_label; ++a) {
        if (direction[a] != 0)
          k += direction[a] * direction[a] *
               conductivity(materials[material - 1], a, at, t, ends.within(material));
      }
      sum += other == no_label ? length / k : length * contact_resistance(material, other, at, t, ends);
    }
    return sum;
  }

  // The resistance between the nodes of two solid cells, times the whole face's area.
  HEPTAD_KERNEL double face_resistance(Index c, int side, double t) const {
    const CutCell* const cut = network.find(c);
    if (cut == nullptr) return regular_resistance(c, side, t);
    const auto& [area, paths] = cut->faces[side];
    double conductance = area > 0 && paths.count == 0 ? area / regular_resistance(c, side, t) : 0;
    for (int n = paths.first; n < paths.end(); ++n)
      conductance += network.paths[n].area /
                     resistance(network.paths[n].resistors, normal_of(side), t, ends_of(c, side));
    return x.face_area(c, side) / conductance;
  }

  HEPTAD_KERNEL double regular_resistance(Index c, int side, double t) const {
    const int axis = axis_of(side);
    const Index other = beyond(c, side);
    const PathEnds ends = ends_of(c, side);
    const double k = conductivity(material(c), axis, x.centre(c), t, ends.within(ends.near));
    if (material(c).conducts_as_cubic && ends.near == ends.far)
      return 0.5 * (x.width(c, axis) + x.width(other, axis)) / k;
    const double other_k =
        label(other) == label(c) && !material(c).conducts_by_position
            ? k
            : conductivity(material(other), axis, x.centre(other), t, ends.within(ends.far));
    const double halves = face_mean == FaceMean::harmonic
                              ? 0.5 * x.width(c, axis) / k + 0.5 * x.width(other, axis) / other_k
                              : (x.width(c, axis) + x.width(other, axis)) / (k + other_k);
    return halves + contact_resistance(c, side, t);
  }

  HEPTAD_KERNEL bool conducts_through(Index c, int side) const {
    const Index other = beyond(c, side);
    return other[axis_of(side)] != c[axis_of(side)] && is_solid(c) && is_solid(stored(other));
  }

  // The volume of the solid in a cell of this rank.
  HEPTAD_KERNEL double volume(Index c) const {
    if (!is_solid(c)) return 0;
    const CutCell* const cut = network.find(c);
    return cut == nullptr ? x.volume(c) : cut->volume;
  }

  // Whether the cell's unknown is a temperature of the solid, and not one continued beyond it.
  HEPTAD_KERNEL bool holds_node(Index c) const {
    return is_solid(c) && (network.find(c) == nullptr || network.find(c)->holds_node);
  }

  HEPTAD_KERNEL Subrange parts(Index c) const {
    return network.find(c) == nullptr ? Subrange{} : network.find(c)->parts;
  }

  HEPTAD_KERNEL Label material_of_node(Index c) const {
    return network.find(c) == nullptr ? label(c) : network.find(c)->node_material;
  }

  HEPTAD_KERNEL double volume_of(Index c, Label material) const {
    const Subrange own = parts(c);
    double sum = own.count == 0 && label(c) == material ? volume(c) : 0;
    for (int n = own.first; n < own.end(); ++n)
      sum += network.parts[n].material == material ? network.parts[n].volume : 0;
    return sum;
  }

  // Calls use(material, centroid, volume) for each part of a solid cell.
  template <class Use>
  HEPTAD_KERNEL void visit_parts(Index c, Use use) const {
    const Subrange own = parts(c);
    if (own.count == 0) use(materials[without_cut_bit(labels[c]) - 1], x.centre(c), volume(c));
    for (int n = own.first; n < own.end(); ++n)
      use(materials[network.parts[n].material - 1], network.parts[n].centroid, network.parts[n].volume);
  }

  // The heat capacity without any latent heat. It is no number unless the properties are positive.
  HEPTAD_KERNEL double capacity(Index c, double t) const { return capacity(c, t, temperature_at(c)); }
  HEPTAD_KERNEL double capacity(Index c, double t, double value) const {
    if (!is_solid(c)) return 0;
    double sum = 0;
    visit_parts(c, [&](const MaterialPrograms& part, const Point& at, double size) {
      const double density = part.density(at, t, &value);
      const double specific_heat = part.specific_heat(at, t, &value);
      sum += density > 0 && specific_heat > 0 ? density * specific_heat * size : std::nan("");
    });
    return std::max(sum, (labels[c] & cut_bit) != 0 ? least_capacity * x.volume(c) : 0);
  }

  HEPTAD_KERNEL double liquid_fraction(Index c) const {
    Reduction<2> sums{};
    visit_parts(c, [&](const MaterialPrograms& part, const Point& /*at*/, double size) {
      sums.add({size * part.melting.liquid_fraction(temperature_at(c)), size});
    });
    return sums[0] / sums[1];
  }
};

class Materials {
 public:
  // The constructor refuses a cell without a material.
  Materials(Context& context, const Geometry& geometry, const Problem& problem, In temperature);

  const Problem& problem() const { return problem_; }
  const Body& body() const { return body_; }
  const Network& network() const { return network_; }
  Count wall_count() const { return walls_.size(); }
  MaterialsView in() const;
  bool varies_in_time() const { return !varying_.empty(); }
  bool conducts_by_temperature() const { return conducts_by_temperature_; }
  void add_loads(Forcing& forcing);
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Refuses a property that is out of range at that time. One that depends on the temperature is left to the
  // solve.
  void check(Context& context, double t) const;

  void assemble_faces(Context& context, double t, FaceCoefficients& faces) const;

  // Both functions return the total capacity over all ranks.
  double assemble_capacity(Context& context, double t, Field<>& capacity) const;
  double total_capacity(Context& context, double t) const;

 private:
  void require_materials();
  void upload_network(Context& context);
  void place_contacts(Context& context);
  void find_breaks(Context& context);

  const Geometry& geometry_;
  const Problem& problem_;
  std::vector<std::string> warnings_;
  Body body_;
  Network network_;
  Field<int> positions_;
  Buffer<CutCell> cut_cells_;
  Buffer<MaterialPart> parts_;
  Buffer<Path> paths_;
  Buffer<Resistor> resistors_;
  Buffer<WallCell> wall_cells_;
  Buffer<Wall> walls_;
  Buffer<CutWall> cut_walls_;
  ProgramStore store_;
  std::vector<MaterialPrograms> programs_;
  Buffer<MaterialPrograms> table_;
  std::vector<ContactProgram> contacts_;
  Buffer<ContactProgram> contact_table_;
  std::vector<Load> varying_;  // the properties that vary in time
  In temperature_;
  Buffer<double> breaks_;
  Interval melting_range_ = no_range;
  bool conducts_by_temperature_ = false;
  bool stores_by_temperature_ = false;
};

}  // namespace heptad::conduction

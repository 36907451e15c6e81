// The material of every cell, and its conductances and capacities. Half cells act in series, so a face has
//   G = A / (d1 / k1 + R + d2 / k2),
// where d is the distance from centre to face and R any contact resistance. The arithmetic mean replaces both
// k by (k1 + k2) / 2. A void has no conductance and no capacity. network.hpp treats cut cells.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "discretization/conduction/network.hpp"
#include "discretization/time/load.hpp"
#include "solvers/matrix/stencil.hpp"

namespace heptad::conduction {

struct MaterialPrograms {
  std::array<Program, 3> conductivity;
  Program density;
  Program specific_heat;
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

  HEPTAD_KERNEL double conductivity(Index c, int axis, double t) const {
    return material(c).conductivity[axis](x.centre(c), t);
  }

  // The resistance per unit area from the centre to a face.
  HEPTAD_KERNEL double resistance(Index c, int axis, double t) const {
    return 0.5 * x.width(c, axis) / conductivity(c, axis, t);
  }

  HEPTAD_KERNEL double contact_resistance(Label near, Label far, const Point& at, double t) const {
    for (int n = 0; n < contact_count && far != near; ++n) {
      if (contacts[n].joins(near, far)) return contacts[n].resistance(at, t);
    }
    return 0;
  }
  HEPTAD_KERNEL double contact_resistance(Index c, int side, double t) const {
    return contact_count == 0
               ? 0
               : contact_resistance(label(c), label(beyond(c, side)), x.face_centre(c, side), t);
  }

  // The resistance per unit area of resistors in series along a unit vector.
  [[gnu::noinline]] HEPTAD_KERNEL double resistance(Subrange resistors, const Point& direction,
                                                    double t) const {
    double sum = 0;
    for (int n = resistors.first; n < resistors.end(); ++n) {
      const auto& [at, length, material, other] = network.resistors[n];
      double k = 0;
      for (int a = 0; a < 3 && other == no_label; ++a) {
        if (direction[a] != 0)
          k += direction[a] * direction[a] * materials[material - 1].conductivity[a](at, t);
      }
      sum += other == no_label ? length / k : length * contact_resistance(material, other, at, t);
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
      conductance += network.paths[n].area / resistance(network.paths[n].resistors, normal_of(side), t);
    return x.face_area(c, side) / conductance;
  }

  HEPTAD_KERNEL double regular_resistance(Index c, int side, double t) const {
    const int axis = axis_of(side);
    const Index other = beyond(c, side);
    const double k = conductivity(c, axis, t);
    const double other_k = conductivity(other, axis, t);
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

  HEPTAD_KERNEL double capacity(Index c, double t) const {
    if (!is_solid(c)) return 0;
    return std::fmax(true_capacity(c, t), (labels[c] & cut_bit) != 0 ? least_capacity * x.volume(c) : 0);
  }

  HEPTAD_KERNEL double true_capacity(Index c, double t) const {
    const Subrange own = parts(c);
    if (own.count == 0)
      return material(c).density(x.centre(c), t) * material(c).specific_heat(x.centre(c), t) * volume(c);
    double sum = 0;
    for (int n = own.first; n < own.end(); ++n) {
      const MaterialPart& part = network.parts[n];
      sum += materials[part.material - 1].density(part.centroid, t) *
             materials[part.material - 1].specific_heat(part.centroid, t) * part.volume;
    }
    return sum;
  }
};

class Materials {
 public:
  // The constructor refuses a cell without a material.
  Materials(Context& context, const Geometry& geometry, const Problem& problem);

  const Problem& problem() const { return problem_; }
  const Body& body() const { return body_; }
  const Network& network() const { return network_; }
  Count wall_count() const { return walls_.size(); }
  MaterialsView in() const;
  bool varies_in_time() const { return !varying_.empty(); }
  void add_loads(Forcing& forcing);
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Refuses a property that is out of range at that time.
  void check(Context& context, double t) const;

  void assemble_faces(Context& context, double t, FaceCoefficients& faces) const;

  // Both functions return the total capacity over all ranks.
  double assemble_capacity(Context& context, double t, Field<>& capacity) const;
  double total_capacity(Context& context, double t) const;

 private:
  void require_materials();
  void upload_network(Context& context);
  void place_contacts(Context& context);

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
};

}  // namespace heptad::conduction

// Sets of cells or boundary faces that share a label: a material, a heated region, a boundary. Formulas are
// sampled over such sets, and a value out of range is refused with its position. Every rank calls these
// functions, and visits only its own cells of a box.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "discretization/formula/formula.hpp"
#include "discretization/mesh/metric.hpp"
#include "solvers/runtime/field.hpp"

namespace heptad {

// A label is an index plus one, so that a new field is unlabelled. Models may use the two high bits as flags.
using Label = std::uint16_t;

inline constexpr int max_labels = 10000;  // for the materials, regions or boundaries of a case
inline constexpr Label no_label = 0;
inline constexpr int no_side = -1;

inline Label label_of(std::size_t index) { return static_cast<Label>(index + 1); }

// Returns the boundary that an inactive cell's label names. The index one past the last boundary is the
// default wall, which has every face that the case leaves unnamed.
HEPTAD_KERNEL int boundary_of(Label label) { return (label & 0x3fff) - 1; }

// Copies formulas into the memory of a back end, and owns the copies.
class ProgramStore {
 public:
  Program add(Context& context, const Formula& formula);

  // Returns the formula's instructions, which now refer to this store's copies of their tables.
  std::vector<Instruction> relocate(Context& context, const Formula& formula);

 private:
  struct Array {
    Buffer<double> data;
    Buffer<CellArrayView> view;
  };

  std::vector<Buffer<Instruction>> code_;
  std::map<const CellArray*, Array> arrays_;
  std::map<const Table*, Buffer<double>> tables_;
};

struct CellSet {
  Box box;                     // a bounding box of this rank's members
  View<const Label> labels{};  // without data, the set is the whole box
  Label label = no_label;

  int side = no_side;  // if it is given, the set holds the cells' faces on that side

  HEPTAD_KERNEL bool holds(Index c) const { return labels.data == nullptr || labels[c] == label; }
};

enum class Allowed : std::uint8_t { finite, not_negative, positive };

HEPTAD_KERNEL bool is_within(Allowed range, double value) {
  if (!std::isfinite(value)) return false;
  return range == Allowed::finite || value > 0 || (range == Allowed::not_negative && value == 0);
}

// Returns the formula's value on the host, or refuses it with its position.
double checked_value(const Grid& grid, const Formula& formula, Allowed range, const Point& at, double t);

// Returns the volume of a set of cells.
double measure(Context& context, const Geometry& geometry, const CellSet& set);

// Returns the position of the set's first member, as in "x = 0.25, y = 0.5", unless the set is empty.
std::optional<std::string> locate(Context& context, const Geometry& geometry, const CellSet& set);

void require(Context& context, const Geometry& geometry, const CellSet& set, const Formula& formula,
             Program program, Allowed range, double t);

// Checks the formula's range with `require`, then sets the cells of the set to its values at t = 0.
void sample(Context& context, const Geometry& geometry, const CellSet& set, const Formula& formula,
            Allowed range, Out field);

}  // namespace heptad

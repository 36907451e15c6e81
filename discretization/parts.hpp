// A part is a set of cells or boundary faces with one label: a material, a heated region, a boundary.
// Formulas are sampled over parts, and a value out of range is refused with the place where it occurs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "discretization/formula.hpp"
#include "discretization/geometry.hpp"
#include "solvers/runtime/field.hpp"

namespace heptad {

// A part's index plus one, so that a fresh field has no part anywhere.
using Label = std::uint16_t;

inline constexpr Label no_part = 0;
inline constexpr int no_side = -1;

inline Label label_of(std::size_t index) { return static_cast<Label>(index + 1); }

// Keeps formulas in the memory of a back end.
class ProgramStore {
 public:
  Program add(Context& context, const Formula& formula) {
    if (formula.is_constant()) return {.constant = formula()};
    const auto& code = code_.emplace_back(context, formula.code());
    return {code.data(), static_cast<int>(code.size())};
  }

 private:
  std::vector<Buffer<Instruction>> code_;
};

struct Part {
  Box box;  // holds all of it
  View<const Label> labels;
  Label label;
  int side = no_side;  // with one, the part is the cells' faces on that side
};

enum class Range : std::uint8_t { finite, not_negative, positive };

// Labels the cells of the box where the formula is not 0. Returns whether there was one.
bool paint(Context& context, const Geometry& geometry, const Box& box, const Formula& where, Label label,
           Field<Label>& labels);

// Its volume or area.
double measure(Context& context, const Geometry& geometry, const Part& part);

// "x = 0.25, y = 0.5" for the first cell of the part, if it has one.
std::optional<std::string> locate(Context& context, const Geometry& geometry, const Part& part);

void require(Context& context, const Geometry& geometry, const Part& part, const Formula& formula,
             Program program, Range range, double t);

}  // namespace heptad

#include "discretization/geometry/cell_set.hpp"

#include <fmt/format.h>

#include <cmath>

#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

using Earliest = Reduction<0, 1>;

HEPTAD_KERNEL Earliest mark(bool found, Index c, const Box& whole) {
  return found ? Earliest{-static_cast<double>(whole.number(c))} : Earliest::empty();
}

std::optional<Index> marked(Earliest earliest, const Grid& grid) {
  if (std::isinf(earliest[0])) return std::nullopt;
  return grid.box().cell_of_grid(static_cast<Count>(-earliest[0]));
}

HEPTAD_KERNEL Point sampled_at(Index c, const Metric& x, int side) {
  return side == no_side ? x.centre(c) : x.face_centre(c, side);
}

HEPTAD_KERNEL Sum size_in_set(Index c, Metric x, CellSet set) { return {set.holds(c) ? x.volume(c) : 0}; }

HEPTAD_KERNEL Earliest in_set(Index c, Box whole, CellSet set) { return mark(set.holds(c), c, whole); }

HEPTAD_KERNEL Earliest out_of_range(Index c, Metric x, Box whole, CellSet set, Program program, Allowed range,
                                    double t) {
  return mark(set.holds(c) && !is_within(range, program(sampled_at(c, x, set.side), t)), c, whole);
}

HEPTAD_KERNEL void set_to(Index c, Metric x, CellSet set, Program value, Out field) {
  if (set.holds(c)) field[c] = value(x.centre(c), 0);
}

[[noreturn]] void refuse(const Grid& grid, const Formula& formula, Allowed range, double value,
                         const Point& at, double t) {
  constexpr std::array accepted{"a finite number", "a finite number, 0 or above", "a finite number above 0"};
  formula.location().refuse(fmt::format(
      "is {} at {}{}; it must be {}", std::isnan(value) ? "not a number" : fmt::format("{:g}", value),
      grid.describe(at), formula.varies_in_time() ? fmt::format(", t = {:g}", t) : "",
      accepted[static_cast<std::size_t>(range)]));
}

[[noreturn]] void refuse(Context& context, const Geometry& geometry, const Formula& formula, Allowed range,
                         Index cell, int side, double t) {
  const Point point = sampled_at(cell, geometry.on_host(), side);
  // If the formula is an array, only the rank that owns the cell has its value.
  double value = geometry.box().contains(cell) ? formula(point, t) : 0;
  context.comm().allreduce_sum({&value, 1});
  refuse(geometry.grid(), formula, range, value, point, t);
}

}  // namespace

std::vector<Instruction> ProgramStore::relocate(Context& context, const Formula& formula) {
  std::vector<Instruction> code = formula.code();
  for (const auto& table : formula.tables()) {
    const Buffer<double>& copy = tables_.try_emplace(table.get(), context, table->data).first->second;
    for (Instruction& instruction : code) {
      if (instruction.table.data == table->data.data()) instruction.table = {copy.data()};
    }
  }
  return code;
}

Program ProgramStore::add(Context& context, const Formula& formula) {
  if (formula.is_constant()) return {.constant = formula()};
  const auto& code = code_.emplace_back(context, relocate(context, formula));
  Program program{code.data(), static_cast<int>(code.size())};
  if (const CellArray* given = formula.array()) {
    Array& array = arrays_[given];
    if (array.data.size() == 0) {
      array.data = Buffer<double>(context, given->data);
      array.view =
          Buffer<CellArrayView>(context, std::vector{CellArrayView{given->cells, array.data.data()}});
    }
    program.array = array.view.data();
  }
  return program;
}

double checked_value(const Grid& grid, const Formula& formula, Allowed range, const Point& at, double t) {
  const double value = formula(at, t);
  if (!is_within(range, value)) refuse(grid, formula, range, value, at, t);
  return value;
}

double measure(Context& context, const Geometry& geometry, const CellSet& set) {
  return reduce<size_in_set>(context, geometry.clip(set.box), geometry.in(), set)[0];
}

std::optional<std::string> locate(Context& context, const Geometry& geometry, const CellSet& set) {
  const auto cell =
      marked(reduce<in_set>(context, geometry.clip(set.box), geometry.grid().box(), set), geometry.grid());
  if (!cell) return std::nullopt;
  return geometry.grid().describe(sampled_at(*cell, geometry.on_host(), set.side));
}

void require(Context& context, const Geometry& geometry, const CellSet& set, const Formula& formula,
             Program program, Allowed range, double t) {
  if (!formula.varies_in_space() && is_within(range, formula({}, t))) return;
  const Earliest earliest = reduce<out_of_range>(context, geometry.clip(set.box), geometry.in(),
                                                 geometry.grid().box(), set, program, range, t);
  if (const auto cell = marked(earliest, geometry.grid()))
    refuse(context, geometry, formula, range, *cell, set.side, t);
}

void sample(Context& context, const Geometry& geometry, const CellSet& set, const Formula& formula,
            Allowed range, Out field) {
  ProgramStore store;
  const Program program = store.add(context, formula);
  require(context, geometry, set, formula, program, range, 0);
  for_each<set_to>(context, geometry.clip(set.box), geometry.in(), set, program, field);
  context.synchronize();
}

}  // namespace heptad

// A physical value as the user wrote it: a number, a formula of x, y, z, t, constants and tables, or an
// array.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "discretization/formula/program.hpp"
#include "discretization/mesh/subdivision.hpp"
#include "solvers/base/source_location.hpp"

namespace heptad {

using Parameters = std::map<std::string, double, std::less<>>;

inline constexpr std::size_t max_formula_length = 10000;
inline constexpr int max_formula_nesting = 100;

// Whether a formula could refer to a parameter of this name. A parameter `e` hides Euler's number.
bool is_parameter_name(std::string_view name);

// The coordinates that formulas may use on a grid.
inline AxisNames coordinate_names(bool is_cylindrical, bool has_second_axis) {
  return is_cylindrical ? AxisNames{"r", has_second_axis ? "theta" : "", "z"} : axis_names;
}

bool is_function_name(std::string_view name);

// Values at increasing times.
struct Samples {
  std::vector<double> times;
  std::vector<double> values;
};

struct TimeSeries {
  Samples samples;              // two or more
  double seconds_per_unit = 1;  // if a file's heading names minutes, hours or days; the times are not scaled
};

// The storage of a TableView.
struct Table {
  // A table that repeats returns to its first value one median interval after its last point.
  Table(const TimeSeries& series, bool holds, bool repeats);

  std::vector<double> data;
  double seconds_per_unit;

  TableView view() const { return {data.data()}; }
};

using Tables = std::map<std::string, std::shared_ptr<const Table>, std::less<>>;

class Formula {
 public:
  // NOLINTNEXTLINE(*-explicit-constructor): a number is a formula
  Formula(double value = 0, SourceLocation location = {})
      : code_{{Operation::constant, value}}, location_(std::move(location)) {}

  Formula(std::shared_ptr<const CellArray> array, SourceLocation location)
      : code_{{Operation::array}}, location_(std::move(location)), array_(std::move(array)) {}

  // Constant terms are folded. A mistake throws an InputError that names the location. A formula that uses
  // any of the fields gives no number unless it is given their values. A coordinate that
  // formulas may not use has an empty name.
  static Formula parse(std::string_view text, const Parameters& parameters = {}, SourceLocation location = {},
                       const std::vector<std::string>& fields = {}, const Tables& tables = {},
                       const AxisNames& coordinates = axis_names);

  // Applies an operation to formulas that hold no arrays, and number their fields alike. Constants are
  // folded.
  static Formula of(Operation operation, const std::vector<Formula>& operands);

  double operator()(const Point& at = {}, double t = 0, const double* variables = nullptr) const {
    const CellArrayView view = array_ ? array_->view() : CellArrayView{};
    return Program{code_.data(), static_cast<int>(code_.size()), 0, &view}(at, t, variables);
  }

  bool varies_in_time() const { return uses(Operation::t); }
  bool varies_in_space() const {
    return array_ || !fields_.empty() || uses(Operation::x) || uses(Operation::y) || uses(Operation::z);
  }
  bool uses_fields() const { return !fields_.empty(); }
  bool is_constant() const { return !varies_in_time() && !varies_in_space(); }

  bool is(double number) const { return is_constant() && (*this)() == number; }

  // The axes whose coordinates the formula names. An array names none.
  AxisSet axes() const {
    return (uses(Operation::x) ? 1U : 0) | (uses(Operation::y) ? 2U : 0) | (uses(Operation::z) ? 4U : 0);
  }

  // Returns the formula with each axis that the grid leaves out fixed at its middle.
  Formula on_given_axes(const Grid& grid) const;

  // Whether the formula compares, chooses or rounds, and so may be discontinuous.
  bool may_jump() const;

  // Returns the largest terms that depend on t alone. Those of exp(-x) * sin(t) + min(t, 1) are two.
  std::vector<Formula> time_terms() const;

  // Returns the operands of the outermost operation.
  std::vector<Formula> operands() const;

  // The stack that the program needs. A parsed formula never needs more than `max_stack_depth`.
  int stack_depth() const;

  // Returns the argument of each call of the table.
  std::vector<Formula> arguments_of(const Table& table) const;

  // Returns the formula with calls of one table sent to another, which must outlive it.
  Formula redirected(const Table& from, const Table& to) const;

  const std::vector<std::shared_ptr<const Table>>& tables() const { return tables_; }
  const std::vector<Instruction>& code() const { return code_; }
  const CellArray* array() const { return array_.get(); }
  const SourceLocation& location() const { return location_; }

  // The indices of the fields that the formula uses, in the order of its variables.
  const std::vector<int>& fields() const { return fields_; }

  // Returns the formula for a model that numbers those fields otherwise.
  Formula with_fields(std::vector<int> fields) const {
    Formula renumbered = *this;
    renumbered.fields_ = std::move(fields);
    return renumbered;
  }

  // Returns the formula with all its fields fixed at one value.
  Formula with_fields_at(double value) const;

  // Returns the formula with t in place of its one field, and x in place of t.
  Formula with_field_as_time() const;

 private:
  bool uses(Operation operation) const {
    return std::ranges::any_of(code_, [=](const Instruction& i) { return i.operation == operation; });
  }

  // Returns the term whose last instruction stands before `end`.
  Formula term_before(std::size_t end) const;

  std::vector<Instruction> code_;
  std::vector<std::shared_ptr<const Table>> tables_;
  SourceLocation location_;
  std::shared_ptr<const CellArray> array_;
  std::vector<int> fields_;
};

}  // namespace heptad

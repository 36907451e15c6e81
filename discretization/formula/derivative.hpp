// Forward-mode differentiation of a program with respect to one of its variables. A jump has the slope 0, and
// so has a point at which the slope is not finite, such as the origin of a square root.
#pragma once

#include <numbers>

#include "discretization/formula/program.hpp"
#include "discretization/mesh/grid.hpp"

namespace heptad {

struct Dual {
  double value = 0;
  double slope = 0;
};

HEPTAD_KERNEL Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
HEPTAD_KERNEL Dual operator*(Dual a, Dual b) {
  return {a.value * b.value, a.slope * b.value + a.value * b.slope};
}

namespace detail {

// The derivative of a function at `a`, where its value is `f`.
HEPTAD_KERNEL double derivative_of(Operation operation, double a, double f) {
  switch (operation) {
    case Operation::negate:
      return -1;
    case Operation::abs:
      return a < 0 ? -1 : 1;
    case Operation::sqrt:
      return 0.5 / f;
    case Operation::exp:
      return f;
    case Operation::log:
      return 1 / a;
    case Operation::log10:
      return std::numbers::log10e / a;
    case Operation::sin:
      return std::cos(a);
    case Operation::cos:
      return -std::sin(a);
    case Operation::tan:
      return 1 + f * f;
    case Operation::asin:
      return 1 / std::sqrt(1 - a * a);
    case Operation::acos:
      return -1 / std::sqrt(1 - a * a);
    case Operation::atan:
      return 1 / (1 + a * a);
    case Operation::sinh:
      return std::cosh(a);
    case Operation::cosh:
      return std::sinh(a);
    case Operation::tanh:
      return 1 - f * f;
    case Operation::erf:
      return 2 * std::numbers::inv_sqrtpi * std::exp(-a * a);
    case Operation::erfc:
      return -2 * std::numbers::inv_sqrtpi * std::exp(-a * a);
    default:
      return 0;
  }
}

HEPTAD_KERNEL double slope_of(Operation operation, Dual a, Dual b, double f) {
  switch (operation) {
    case Operation::add:
      return a.slope + b.slope;
    case Operation::subtract:
      return a.slope - b.slope;
    case Operation::multiply:
      return (a * b).slope;
    case Operation::divide:
      return (a.slope - f * b.slope) / b.value;
    case Operation::power:
      return (a.slope == 0 ? 0 : a.slope * b.value * operate(operation, a.value, b.value - 1)) +
             (b.slope == 0 ? 0 : b.slope * f * std::log(a.value));
    case Operation::mod:
      return a.slope - b.slope * std::floor(a.value / b.value);
    case Operation::min:
    case Operation::max:
      return f == a.value ? a.slope : b.slope;
    case Operation::atan2:
      return (a.slope * b.value - a.value * b.slope) / (a.value * a.value + b.value * b.value);
    default:
      return 0;
  }
}

HEPTAD_KERNEL Dual chain(const Instruction& instruction, const Dual* operands) {
  const Operation operation = instruction.operation;
  const Dual a = operands[0];
  if (operation == Operation::select) return a.value != 0 ? operands[1] : operands[2];
  if (operation == Operation::look_up)
    return {instruction.table(a.value), a.slope * instruction.table.slope(a.value)};
  if (operand_count(operation) == 1) {
    const double f = operate(operation, a.value);
    return {f, a.slope == 0 ? 0 : a.slope * derivative_of(operation, a.value, f)};
  }
  const double f = operate(operation, a.value, operands[1].value);
  return {f, slope_of(operation, a, operands[1], f)};
}

}  // namespace detail

[[gnu::noinline]] HEPTAD_KERNEL Dual differentiate(const Program& program, const Point& at, double t,
                                                   const double* variables, int with_respect_to = 0) {
  if (program.length == 0 || program.array != nullptr) return {program(at, t)};
  std::array<Dual, max_stack_depth> stack;
  int top = -1;
  for (int n = 0; n < program.length; ++n) {
    const Instruction& instruction = program.code[n];
    const Operation operation = instruction.operation;
    top += 1 - operand_count(operation);
    Dual& result = stack[top];
    if (operand_count(operation) > 0) {
      result = detail::chain(instruction, &result);
      if (!std::isfinite(result.slope)) result.slope = 0;
    } else if (operation == Operation::variable) {
      const auto variable = static_cast<int>(instruction.value);
      result = {variables[variable], truth(variable == with_respect_to)};
    } else if (operation == Operation::constant || operation == Operation::t) {
      result = {operation == Operation::t ? t : instruction.value};
    } else {
      result = {at[static_cast<int>(operation) - static_cast<int>(Operation::x)]};
    }
  }
  return stack[0];
}

}  // namespace heptad

// A formula of x, y, z and t as a postfix program, which kernels evaluate on a small stack.
// Comparisons and logic give 1 or 0, and take anything but 0 as true.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "solvers/base/box.hpp"

namespace heptad {

// An array read from a file: constant within each of its own cells, and extended beyond the outer ones.
// `data` holds the faces along x, y and z, followed by the values in the order [z][y][x].
struct CellArrayView {
  Index cells;
  const double* data = nullptr;

  HEPTAD_KERNEL double operator()(const std::array<double, 3>& at) const {
    const double* faces = data;
    Count position = 0;
    Count stride = 1;
    for (int axis = 0; axis < 3; ++axis) {
      int cell = 0;
      for (int beyond = cells[axis]; beyond - cell > 1;) {
        const int middle = (cell + beyond) / 2;
        (at[axis] < faces[middle] ? beyond : cell) = middle;
      }
      position += cell * stride;
      stride *= cells[axis];
      faces += cells[axis] + 1;
    }
    return faces[position];
  }
};

struct CellArray {
  Index cells;
  std::vector<double> data;

  CellArrayView view() const { return {cells, data.data()}; }
};

// A function given by points, which is linear between them or holds each value until the next. Beyond its
// ends it keeps their values, or repeats. `data` holds three settings, the arguments, and then the values.
struct TableView {
  enum Setting : std::uint8_t { count_setting, hold_setting, repeat_setting, setting_count };

  const double* data = nullptr;

  HEPTAD_KERNEL int count() const { return static_cast<int>(data[count_setting]); }
  HEPTAD_KERNEL const double* arguments() const { return data + setting_count; }
  HEPTAD_KERNEL const double* values() const { return arguments() + count(); }
  HEPTAD_KERNEL double span() const { return arguments()[count() - 1] - arguments()[0]; }

  // The number of whole periods before an argument; 0 unless the table repeats.
  HEPTAD_KERNEL double periods_before(double argument) const {
    return data[repeat_setting] != 0 ? std::floor((argument - arguments()[0]) / span()) : 0;
  }

  // Returns the last point at or before an argument of the first period, or -1.
  HEPTAD_KERNEL int point_before(double argument) const {
    int point = -1;
    for (int beyond = count(); beyond - point > 1;) {
      const int middle = (point + beyond) / 2;
      (argument < arguments()[middle] ? beyond : point) = middle;
    }
    return point;
  }

  HEPTAD_KERNEL double operator()(double argument) const {
    if (std::isnan(argument)) return argument;
    argument -= periods_before(argument) * span();
    const int n = point_before(argument);
    if (n < 0) return values()[0];
    if (n + 1 == count() || data[hold_setting] != 0) return values()[n];
    const double share = (argument - arguments()[n]) / (arguments()[n + 1] - arguments()[n]);
    return values()[n] + share * (values()[n + 1] - values()[n]);
  }

  HEPTAD_KERNEL double slope(double argument) const {
    const int n = point_before(argument - periods_before(argument) * span());
    if (n < 0 || n + 1 == count() || data[hold_setting] != 0) return 0;
    return (values()[n + 1] - values()[n]) / (arguments()[n + 1] - arguments()[n]);
  }
};

// Operations are grouped by their number of operands: none, one, two, three.
enum class Operation : std::uint8_t {
  constant,
  x,
  y,
  z,
  t,
  array,
  variable,  // its index is the instruction's value
  negate,
  look_up,  // in the instruction's table
  logical_not,
  abs,
  sign,
  floor,
  ceil,
  sqrt,
  exp,
  log,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  erf,
  erfc,
  add,
  subtract,
  multiply,
  divide,
  power,
  mod,
  min,
  max,
  atan2,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
  select,
};

HEPTAD_KERNEL int operand_count(Operation operation) {
  if (operation < Operation::negate) return 0;
  if (operation < Operation::add) return 1;
  return operation < Operation::select ? 2 : 3;
}

struct Instruction {
  Operation operation = Operation::constant;
  double value = 0;
  TableView table{};
};

HEPTAD_KERNEL double truth(bool holds) { return holds ? 1 : 0; }

HEPTAD_KERNEL double operate(Operation operation, double a) {
  switch (operation) {
    case Operation::negate:
      return -a;
    case Operation::logical_not:
      return truth(a == 0);
    case Operation::abs:
      return std::fabs(a);
    case Operation::sign:
      return a == 0 ? 0 : a / std::fabs(a);
    case Operation::floor:
      return std::floor(a);
    case Operation::ceil:
      return std::ceil(a);
    case Operation::sqrt:
      return std::sqrt(a);
    case Operation::exp:
      return std::exp(a);
    case Operation::log:
      return std::log(a);
    case Operation::log10:
      return std::log10(a);
    case Operation::sin:
      return std::sin(a);
    case Operation::cos:
      return std::cos(a);
    case Operation::tan:
      return std::tan(a);
    case Operation::asin:
      return std::asin(a);
    case Operation::acos:
      return std::acos(a);
    case Operation::atan:
      return std::atan(a);
    case Operation::sinh:
      return std::sinh(a);
    case Operation::cosh:
      return std::cosh(a);
    case Operation::tanh:
      return std::tanh(a);
    case Operation::erf:
      return std::erf(a);
    default:
      return std::erfc(a);
  }
}

HEPTAD_KERNEL double operate(Operation operation, double a, double b) {
  switch (operation) {
    case Operation::add:
      return a + b;
    case Operation::subtract:
      return a - b;
    case Operation::multiply:
      return a * b;
    case Operation::divide:
      return a / b;
    case Operation::power:
      return b == 2 ? a * a : std::pow(a, b);
    case Operation::mod:
      return a - b * std::floor(a / b);
    case Operation::min:
      return a < b || std::isnan(a) ? a : b;
    case Operation::max:
      return a > b || std::isnan(a) ? a : b;
    case Operation::atan2:
      return std::atan2(a, b);
    case Operation::less:
      return truth(a < b);
    case Operation::less_equal:
      return truth(a <= b);
    case Operation::greater:
      return truth(a > b);
    case Operation::greater_equal:
      return truth(a >= b);
    case Operation::equal:
      return truth(a == b);
    case Operation::not_equal:
      return truth(a != b);
    case Operation::logical_and:
      return truth(a != 0 && b != 0);
    default:
      return truth(a != 0 || b != 0);
  }
}

inline constexpr int max_stack_depth = 32;
inline constexpr int max_variables = 16;

// One copy serves a whole kernel: inlined, the library functions would be repeated for every formula in it.
[[gnu::noinline]] HEPTAD_KERNEL double interpret(const Instruction* code, int length,
                                                 std::array<double, 4> xyzt,
                                                 const CellArrayView* array = nullptr,
                                                 const double* variables = nullptr) {
  std::array<double, max_stack_depth> stack;  // NOLINT(*-member-init): written before it is read
  int top = -1;
  stack[0] = 0;
  for (int n = 0; n < length; ++n) {
    const Operation operation = code[n].operation;
    const int operands = operand_count(operation);
    top += 1 - operands;
    double* const a = &stack[top];
    if (operation == Operation::constant) {
      *a = code[n].value;
    } else if (operation == Operation::array) {
      *a = (*array)({xyzt[0], xyzt[1], xyzt[2]});
    } else if (operation == Operation::variable) {
      *a = variables != nullptr ? variables[static_cast<int>(code[n].value)] : std::nan("");
    } else if (operation == Operation::look_up) {
      *a = code[n].table(a[0]);
    } else if (operands == 0) {
      *a = xyzt[static_cast<int>(operation) - static_cast<int>(Operation::x)];
    } else if (operands == 1) {
      *a = operate(operation, a[0]);
    } else if (operands == 2) {
      *a = operate(operation, a[0], a[1]);
    } else {
      *a = a[0] != 0 ? a[1] : a[2];
    }
  }
  return stack[0];
}

// A view of instructions in the memory of the back end. A program without instructions gives `constant`.
struct Program {
  const Instruction* code = nullptr;
  int length = 0;
  double constant = 0;
  const CellArrayView* array = nullptr;  // needed only by Operation::array

  HEPTAD_KERNEL double operator()(const std::array<double, 3>& at, double t,
                                  const double* variables = nullptr) const {
    return length == 0 ? constant : interpret(code, length, {at[0], at[1], at[2], t}, array, variables);
  }
};

}  // namespace heptad

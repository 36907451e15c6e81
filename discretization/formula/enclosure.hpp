// Interval arithmetic on a formula: bounds on its values over a box in space and time, and whether anything
// sudden may happen there. No sampling is involved, so the narrowest pulse is found. The bounds may be too
// wide where a variable occurs more than once, but they tighten as the box shrinks.
#pragma once

#include <numbers>

#include "discretization/formula/formula.hpp"

namespace heptad {

struct Enclosure {
  double lo = 0;
  double hi = 0;
  std::int16_t switches = 0;     // the number of jumps and kinks that may lie in the box
  std::int16_t comparison = -1;  // the position in the code of the last inequality that may turn in the box
  bool is_rough = false;         // whether a function in it varies too much for one Gauss rule

  HEPTAD_KERNEL double width() const { return lo < hi ? hi - lo : 0; }
  HEPTAD_KERNEL double magnitude() const { return std::fmax(std::fabs(lo), std::fabs(hi)); }
  HEPTAD_KERNEL bool is_smooth() const { return switches == 0 && !is_rough; }
};

namespace interval {

inline constexpr double pi = std::numbers::pi;
inline constexpr double unlimited = std::numeric_limits<double>::infinity();

// The tail of a Gaussian or of tanh counts as flat once it varies less than this.
inline constexpr double flat_tail = 1e-14;

inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

// Without any value that is a number, the hull is unbounded.
template <class... Values>
HEPTAD_KERNEL Enclosure hull(Values... values) {
  Enclosure all{unlimited, -unlimited};
  ((all = {values < all.lo ? values : all.lo, values > all.hi ? values : all.hi}), ...);
  return all.lo <= all.hi ? all : Enclosure{-unlimited, unlimited};
}

// One copy of the library's functions serves all the rules.
[[gnu::noinline]] HEPTAD_KERNEL double value_of(Operation operation, double a, double b = 0) {
  return operand_count(operation) == 1 ? operate(operation, a) : operate(operation, a, b);
}

HEPTAD_KERNEL Enclosure switching(Enclosure e, bool switches = true) {
  e.switches += switches ? 1 : 0;
  return e;
}

HEPTAD_KERNEL Enclosure roughened(Enclosure e, bool is_rough) {
  e.is_rough = e.is_rough || is_rough;
  return e;
}

HEPTAD_KERNEL Enclosure inheriting(Enclosure e, const Enclosure& from) {
  e.switches += from.switches;
  e.comparison = std::max(e.comparison, from.comparison);
  return roughened(e, from.is_rough);
}

HEPTAD_KERNEL bool is_point(const Enclosure& a) { return !(a.lo < a.hi); }
HEPTAD_KERNEL bool spans_zero(const Enclosure& a) { return a.lo <= 0 && a.hi >= 0; }
HEPTAD_KERNEL Enclosure absolute(const Enclosure& a) {
  return {spans_zero(a) ? 0 : std::fmin(std::fabs(a.lo), std::fabs(a.hi)), a.magnitude()};
}

// Roots, logarithms and quotients vary on the scale of their argument's distance from 0.
HEPTAD_KERNEL bool nears_zero(const Enclosure& a, double exponent = 1) {
  return a.width() * std::fmax(1, std::fabs(exponent) / 2) > 0.5 * absolute(a).lo;
}

HEPTAD_KERNEL Enclosure at_ends(Operation operation, const Enclosure& a) {
  return hull(value_of(operation, a.lo), value_of(operation, a.hi));
}

[[gnu::noinline]] HEPTAD_KERNEL Enclosure at_corners(Operation operation, const Enclosure& a,
                                                     const Enclosure& b) {
  return hull(value_of(operation, a.lo, b.lo), value_of(operation, a.lo, b.hi),
              value_of(operation, a.hi, b.lo), value_of(operation, a.hi, b.hi));
}

// For a monotone function that has values only within a domain.
HEPTAD_KERNEL Enclosure on_domain(Operation operation, const Enclosure& a, Interval domain) {
  if (a.hi < domain.from || a.lo > domain.to) return {no_value, no_value};
  return switching(at_ends(operation, {std::max(a.lo, domain.from), std::min(a.hi, domain.to)}),
                   a.lo < domain.from || a.hi > domain.to);
}

HEPTAD_KERNEL bool holds_phase(const Enclosure& a, double phase, double period) {
  return a.width() >= period || std::floor((a.lo - phase) / period) != std::floor((a.hi - phase) / period);
}

HEPTAD_KERNEL Enclosure sinusoid(Operation operation, const Enclosure& a) {
  const double crest = operation == Operation::sin ? pi / 2 : 0;
  Enclosure e = at_ends(operation, a);
  if (holds_phase(a, crest, 2 * pi)) e.hi = 1;
  if (holds_phase(a, crest + pi, 2 * pi)) e.lo = -1;
  return roughened(e, a.width() > 1);
}

HEPTAD_KERNEL Enclosure of_table(TableView table, const Enclosure& a) {
  const double periods = table.periods_before(a.lo);
  const bool wraps = periods != table.periods_before(a.hi) || !std::isfinite(periods);
  const int first = wraps ? -1 : table.point_before(a.lo - periods * table.span());
  const int last = wraps ? table.count() - 1 : table.point_before(a.hi - periods * table.span());
  Enclosure e = hull(table(a.lo), table(a.hi));
  for (int n = first + 1; n <= last; ++n) e = hull(e.lo, e.hi, table.values()[n]);
  return switching(e, first != last);
}

[[gnu::noinline]] HEPTAD_KERNEL Enclosure of_function(const Instruction& instruction, const Enclosure& a) {
  const Operation operation = instruction.operation;
  const Enclosure ends = operation == Operation::look_up ? Enclosure{} : at_ends(operation, a);
  switch (operation) {
    case Operation::look_up:
      return of_table(instruction.table, a);
    case Operation::negate:
      return ends;
    case Operation::logical_not:
      return switching({0, truth(spans_zero(a))}, a.switches == 0);
    case Operation::abs:
      return switching(absolute(a), a.lo < 0 && a.hi > 0);
    case Operation::sign:
      return switching({truth(a.lo > 0) - truth(a.lo < 0), truth(a.hi > 0) - truth(a.hi < 0)});
    case Operation::floor:
    case Operation::ceil:
      return switching(ends);
    case Operation::sqrt:
    case Operation::log:
    case Operation::log10:
      return roughened(on_domain(operation, a, {0, unlimited}), nears_zero(a));
    case Operation::asin:
    case Operation::acos:
      return roughened(on_domain(operation, a, {-1, 1}), a.width() > 0.5);
    case Operation::sin:
    case Operation::cos:
      return sinusoid(operation, a);
    case Operation::tan:
      return holds_phase(a, pi / 2, pi) ? switching(Enclosure{-unlimited, unlimited})
                                        : roughened(ends, a.width() > 0.5);
    case Operation::atan:
      return roughened(ends, a.width() > std::fmax(1, absolute(a).lo));
    case Operation::cosh:
      return roughened(at_ends(operation, absolute(a)), a.width() > 1);
    default:
      return roughened(ends, a.width() > 1 && ends.width() > flat_tail);
  }
}

HEPTAD_KERNEL Enclosure quotient(const Enclosure& a, const Enclosure& b) {
  return roughened(spans_zero(b) ? Enclosure{-unlimited, unlimited} : at_corners(Operation::divide, a, b),
                   nears_zero(b));
}

HEPTAD_KERNEL Enclosure raised(const Enclosure& a, const Enclosure& b) {
  if (!is_point(b)) {
    const Enclosure logarithm = of_function({Operation::log}, a);
    return inheriting(of_function({Operation::exp}, at_corners(Operation::multiply, logarithm, b)),
                      logarithm);
  }
  if (b.lo == 2) return {absolute(a).lo * absolute(a).lo, a.magnitude() * a.magnitude()};
  const bool is_whole = b.lo == std::floor(b.lo);
  if (!is_whole && a.hi < 0) return {no_value, no_value};
  Enclosure base = is_whole ? a : Enclosure{std::max(a.lo, 0.0), a.hi};
  if (is_whole && std::fmod(b.lo, 2) == 0) base = absolute(a);
  const Enclosure e =
      b.lo < 0 && spans_zero(base) ? Enclosure{-unlimited, unlimited} : at_corners(Operation::power, base, b);
  const bool is_flat = b.lo > 4 ? e.width() <= flat_tail : is_whole && b.lo >= 0;
  return roughened(e, !is_flat && nears_zero(a, b.lo));
}

HEPTAD_KERNEL Enclosure remainder_of(const Enclosure& a, const Enclosure& b) {
  const Enclosure turns = at_ends(Operation::floor, quotient(a, b));
  if (!is_point(turns)) return switching(hull(0.0, b.lo, b.hi));
  return at_corners(Operation::subtract, a, at_corners(Operation::multiply, b, turns));
}

// An angle has its extremes at the corners of a box that does not touch the negative half of the x axis.
HEPTAD_KERNEL Enclosure angle(const Enclosure& y, const Enclosure& x) {
  if (x.lo <= 0 && spans_zero(y)) return switching({-pi, pi});
  const Enclosure e = at_corners(Operation::atan2, y, x);
  return roughened(e, e.width() > 0.5);
}

HEPTAD_KERNEL Enclosure truth_of(const Enclosure& a) {
  return {truth(!spans_zero(a)), truth(a.lo != 0 || a.hi != 0)};
}

HEPTAD_KERNEL Enclosure of_operator(Operation operation, const Enclosure& a, const Enclosure& b) {
  switch (operation) {
    case Operation::add:
      return hull(a.lo + b.lo, a.hi + b.hi, a.lo + b.hi, a.hi + b.lo);
    case Operation::subtract:
      return hull(a.lo - b.lo, a.hi - b.hi, a.lo - b.hi, a.hi - b.lo);
    case Operation::multiply:
      return hull(a.lo * b.lo, a.hi * b.hi, a.lo * b.hi, a.hi * b.lo);
    case Operation::divide:
      return quotient(a, b);
    case Operation::power:
      return raised(a, b);
    case Operation::mod:
      return remainder_of(a, b);
    case Operation::atan2:
      return angle(a, b);
    case Operation::equal:
    case Operation::not_equal:
      return switching(a.hi < b.lo || b.hi < a.lo ? at_corners(operation, a, b) : Enclosure{0, 1});
    case Operation::logical_and:
    case Operation::logical_or:
      return switching(at_corners(operation, truth_of(a), truth_of(b)), a.switches + b.switches == 0);
    default:
      return switching(at_corners(operation, a, b));
  }
}

// What `min`, `max` or `if` does not choose cannot disturb its result.
HEPTAD_KERNEL Enclosure apply(const Instruction& instruction, const Enclosure* operands) {
  const Operation operation = instruction.operation;
  const Enclosure& a = operands[0];
  const auto point = [](double value) { return Enclosure{value, value}; };
  if (operand_count(operation) == 1) {
    if (!is_point(a)) return inheriting(of_function(instruction, a), a);
    return point(operation == Operation::look_up ? instruction.table(a.lo) : value_of(operation, a.lo));
  }
  const Enclosure& b = operands[1];
  if (operation == Operation::select) {
    const Enclosure& c = operands[2];
    if (is_point(truth_of(a))) return a.lo != 0 ? b : c;
    return switching(hull(b.lo, b.hi, c.lo, c.hi));
  }
  if ((is_point(a) && is_point(b)) || std::isnan(a.lo) || std::isnan(b.lo))
    return point(value_of(operation, a.lo, b.lo));
  if ((operation == Operation::min || operation == Operation::max) && (a.hi <= b.lo || b.hi <= a.lo))
    return (a.hi <= b.lo) == (operation == Operation::min) ? a : b;
  return inheriting(inheriting(of_operator(operation, a, b), a), b);
}

}  // namespace interval

// Arrays count as unbounded, and so do fields unless their values are given.
[[gnu::noinline]] HEPTAD_KERNEL Enclosure enclose(const Program& program, const Bounds& space, Interval time,
                                                  const double* variables = nullptr) {
  if (program.length == 0) return {program.constant, program.constant};
  std::array<Enclosure, max_stack_depth> stack;
  int top = -1;
  for (int n = 0; n < program.length; ++n) {
    const Instruction& instruction = program.code[n];
    const Operation operation = instruction.operation;
    top += 1 - operand_count(operation);
    Enclosure& e = stack[top];
    if (operand_count(operation) > 0) {
      e = interval::apply(instruction, &e);
      if (operation >= Operation::less && operation <= Operation::greater_equal)
        e.comparison = static_cast<std::int16_t>(n);
      // A constant term neither switches nor varies, whatever its operands do.
      if (interval::is_point(e)) e = {e.lo, e.hi};
    } else if (operation == Operation::constant) {
      e = {instruction.value, instruction.value};
    } else if (operation <= Operation::t) {
      const auto [from, to] = operation == Operation::t
                                  ? time
                                  : space[static_cast<int>(operation) - static_cast<int>(Operation::x)];
      e = {from, to};
    } else if (operation == Operation::variable && variables != nullptr) {
      const double value = variables[static_cast<int>(instruction.value)];
      e = {value, value};
    } else {
      e = {-interval::unlimited, interval::unlimited};
    }
  }
  return stack[0];
}

// This is not inline, so that the linker finds no lightly optimised copy of the rules above to give to
// kernels.
Enclosure enclose(const Formula& formula, const Bounds& space, Interval time);

}  // namespace heptad

// From a desk's dates and zero rates to the years and short rates of the equation.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "discretization/formula/formula.hpp"

namespace heptad::option {

enum class DayCount : std::uint8_t { actual_365_fixed, actual_360, thirty_360 };
inline constexpr std::array day_count_names{"act/365f", "act/360", "30/360"};

struct Calendar {
  std::chrono::sys_days today;
  DayCount day_count = DayCount::actual_365_fixed;

  // Negative for a past date. 30/360 is ISDA's bond basis.
  double years_to(std::chrono::sys_days date) const;
};

enum class CurveInterpolation : std::uint8_t { log_linear_discount, linear_zero };
inline constexpr std::array curve_interpolation_names{"log_linear_discount", "linear_zero"};

// The instantaneous forward rate of zero rates at increasing times above 0. Before the first time and after
// the last, the zero rate is constant.
Formula forward_rate(const Samples& zero, CurveInterpolation interpolation,
                     const SourceLocation& location = {});

}  // namespace heptad::option

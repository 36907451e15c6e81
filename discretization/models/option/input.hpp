// The ranges and readers that case files and books share.
#pragma once

#include "discretization/models/option/calendar.hpp"
#include "discretization/models/option/validation.hpp"
#include "discretization/schema/sections.hpp"
#include "discretization/schema/value.hpp"

namespace heptad::option {

// These ranges are far wider than any market's, yet keep the squares of the prices on a mesh finite.
inline constexpr input::Range price_range{1e-12, 1e16};
inline constexpr input::Range amount_range{0, price_range.to};
inline constexpr input::Range tolerance_range{1e-14, price_range.to};
inline constexpr input::Range relative_tolerance_range{1e-14, 0.1};
inline constexpr input::Range maturity_range{0, max_maturity};
inline constexpr input::Range rate_range{-max_rate, max_rate};
inline constexpr input::Range volatility_range{0, max_volatility};
inline constexpr input::Range variance_range{0, 25};
inline constexpr input::Range kappa_range{0, 1000};
inline constexpr input::Range correlation_range{-1, 1};
inline constexpr input::Range intensity_range{0, 1000};
inline constexpr input::Range log_mean_range{-3, 3};
inline constexpr input::Range log_sd_range{0, 2};

inline input::Type payoff_type() { return input::choice_or_formula(input::words_of(payoff_names)); }

input::Type market_type();

// A volatility that is not given is 0. So is the rate, and there are no assets, if their keys were made
// optional.
Market read_market(const input::Value& value, const input::DataSource& data);
std::optional<Calendar> read_calendar(const input::Value& market);

// The years from today to a value that is a date or a number of years.
double years_of(const input::Value& time, const std::optional<Calendar>& calendar);

void read_payoff(const input::Value& record, int assets, Contract& contract);

// Refuses a key that is missing though needed, or present though not. `when` says when it is needed.
const input::Value* find_if_needed(const input::Value& record, std::string_view key, bool needed,
                                   std::string_view when);

void merge_dates(Problem& problem);

// The absolute tolerance that is this share of the largest spot.
inline double tolerance_for(double share, const Market& market) {
  return share * std::ranges::max(market.assets, {}, &Asset::spot).spot;
}

}  // namespace heptad::option

// The volatility at which a call or put on one asset is worth its quote. Every price is first mapped to the
// volatility that Black's formula implies for it. That is nearly linear in the true volatility, also with
// early exercise and cash dividends, so the secant method needs about three solves.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "discretization/models/option/problem.hpp"

namespace heptad::option {

enum class QuoteStatus : std::uint8_t { ok, below_lower_bound, above_upper_bound, not_converged, searching };
inline constexpr std::array quote_status_names{"ok", "below_lower_bound", "above_upper_bound",
                                               "not_converged"};

// Only these options are sure to rise with the volatility, so that a quote implies no more than one.
bool has_implied_volatility(const Problem& problem);

class VolatilitySearch {
 public:
  // The problem has a quote, and must outlive the search.
  explicit VolatilitySearch(const Problem& problem);

  QuoteStatus status() const { return status_; }

  // The best guess so far, or NaN if the quote implies none.
  double volatility() const;

  // The prices without volatility, and with an infinite one.
  Interval bounds() const { return bounds_; }

  // While the status is `searching`, price this problem and hand its price to `take`.
  Problem trial() const;
  void take(double price);

 private:
  struct Trial {
    double volatility;
    double excess;  // of Black's volatility of the price, over that of the quote
  };

  double black_price(double volatility) const;
  double black_volatility(double price) const;
  double price_tolerance() const;

  const Problem& problem_;
  double discount_ = 1;
  double forward_ = 0;
  Interval bounds_;
  Interval bracket_;
  double target_ = 0;  // Black's volatility of the quote
  double volatility_ = 0;
  double slope_ = 1;  // of the excess
  std::optional<Trial> last_;
  int trials_ = 0;
  QuoteStatus status_ = QuoteStatus::searching;
};

}  // namespace heptad::option

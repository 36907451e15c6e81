// An option as plain data. With tau the time left, its value u(S, tau) solves
//   u_tau = 1/2 sum rho_ab sigma_a sigma_b S_a S_b u_ab + sum (r - q_a - lambda k_a) S_a u_a - r u
//           + lambda (E u(S e^Y) - u),
// and is no less than the payoff wherever it may be exercised. The log jumps Y are normal, and k = E e^Y - 1.
// Under Heston's model sigma^2 is the second axis, v, with dv = kappa (theta - v) dt + xi sqrt(v) dW.
// Times are years from today, and formulas of the market are of that time t. A local volatility is also of x.
#pragma once

#include <array>
#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>
#include <numbers>
#include <optional>
#include <vector>

#include "discretization/formula/formula.hpp"
#include "discretization/mesh/grid.hpp"
#include "discretization/models/option/payoff.hpp"

namespace heptad::option {

inline constexpr int max_assets = 3;
inline constexpr int max_dates = 2000;
inline constexpr double default_tolerance = 1e-3;

// ADI schemes for u' = (A0 + A1 + ... ) u, where A0 holds the mixed derivatives and the jumps, and Aa the
// rest along axis a. With M the product of (I - theta dt Aa), all four are
//   M d = dt A u,
//   M e = dt A u + dt (A0 / 2 + along (A - A0)) d - kept d,
//   u  <- u + kept d + e,
// but Douglas's stops at u + d. See in 't Hout and Welfert (2009), and in 't Hout and Mishra (2013).
enum class Scheme : std::uint8_t { douglas, craig_sneyd, modified_craig_sneyd, hundsdorfer_verwer };
inline constexpr std::array scheme_names{"douglas", "craig_sneyd", "modified_craig_sneyd",
                                         "hundsdorfer_verwer"};

struct Splitting {
  Scheme scheme;
  double theta;

  bool corrects() const { return scheme != Scheme::douglas; }
  double kept() const { return scheme == Scheme::hundsdorfer_verwer ? 1 : 0; }
  double along() const {
    if (scheme == Scheme::craig_sneyd) return 0;
    return scheme == Scheme::modified_craig_sneyd ? 0.5 - theta : 0.5;
  }

  bool is_second_order(bool has_explicit_part) const {
    return scheme >= Scheme::modified_craig_sneyd || (theta == 0.5 && (corrects() || !has_explicit_part));
  }

  auto operator<=>(const Splitting&) const = default;
};

// A damped step is two half steps of this scheme.
inline constexpr Splitting damping{Scheme::douglas, 1};

// From this theta on, a scheme is stable at any step for diffusion with any correlations.
inline double least_theta(Scheme scheme, int axes) {
  if (scheme == Scheme::douglas) return axes == 3 ? 2.0 / 3 : 0.5;
  if (scheme == Scheme::craig_sneyd) return 0.5;
  if (axes == 1) return 0.25;
  if (scheme == Scheme::modified_craig_sneyd) return axes == 3 ? 6.0 / 13 : 1.0 / 3;
  return axes == 3 ? 1.5 * (2 - std::numbers::sqrt3) : 1 - std::sqrt(0.5);
}

// The default theta. For Hundsdorfer and Verwer's scheme, it is also stable where drift dominates.
inline double usual_theta(Scheme scheme, int axes) {
  if (scheme == Scheme::hundsdorfer_verwer) return 0.5 + std::numbers::sqrt3 / 6;
  return least_theta(scheme, axes == 3 ? 3 : 2);
}

struct Stepping {
  Scheme scheme = Scheme::modified_craig_sneyd;
  std::optional<double> theta{};
  int damped_steps = 1;  // after the payoff, and after each date that puts a kink in the value
  bool graded = true;    // whether steps begin short there
  bool averaged = true;  // whether kinks are averaged over their cells

  Splitting splitting(int axes) const { return {scheme, theta.value_or(usual_theta(scheme, axes))}; }
};

// The price falls by the amount, but not below 0.
struct Dividend {
  double time;
  double amount;
};

struct Asset {
  double spot = 0;
  Formula volatility{};
  Formula yield{};
  std::vector<Dividend> dividends{};
};

struct Heston {
  double v0;
  double kappa;
  double theta;
  double vol_of_var;
  double rho;
};

struct Jumps {
  double intensity = 0;
  std::array<double, 2> log_mean{};
  std::array<double, 2> log_sd{};
  double correlation = 0;
};

// The pairs of axes are numbered (0, 1), (0, 2), (1, 2).
constexpr int pair_of(int a, int b) { return a + b - 1; }

struct Market {
  Formula rate{};
  std::vector<Asset> assets{};
  std::array<double, 3> correlation{};  // by pair
  std::optional<Heston> heston{};       // for one asset
  Jumps jumps{};                        // for one or two assets

  int asset_count() const { return static_cast<int>(assets.size()); }
  int axes() const { return heston ? 2 : asset_count(); }

  // The weakest correlation if all reach 0.8 in size, or else 0. Three assets cannot all be so opposed.
  double close_correlation() const {
    const double least = asset_count() == 3 ? std::max(std::ranges::min(correlation), 0.0) : correlation[0];
    return std::abs(least) >= 0.8 ? least : 0;
  }

  bool has_jumps() const { return jumps.intensity > 0; }

  // Only a single asset may have one.
  bool has_local_volatility() const { return assets[0].volatility.varies_in_space(); }

  // Today's place on the axes.
  Point today() const {
    Point point{0, heston ? heston->v0 : 0, 0};
    for (int a = 0; a < asset_count(); ++a) point[a] = assets[a].spot;
    return point;
  }
};

enum class BarrierKind : std::uint8_t {
  up_and_out,
  down_and_out,
  up_and_in,
  down_and_in,
  knock_out,
  knock_in
};
inline constexpr std::array barrier_names{"up_and_out",  "down_and_out", "up_and_in",
                                          "down_and_in", "knock_out",    "knock_in"};

// One or two levels of the first asset. A knock-out pays its rebate when it is hit, and a knock-in at
// maturity if it never was.
struct Barrier {
  bool knocks_in = false;
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
  double rebate = 0;
  std::vector<double> dates{};  // when it is watched; always, if there are none

  // For the kinds that say on which side the level lies.
  static Barrier single(BarrierKind kind, double level, double rebate = 0) {
    Barrier barrier{.knocks_in = kind >= BarrierKind::up_and_in, .rebate = rebate};
    (kind == BarrierKind::up_and_out || kind == BarrierKind::up_and_in ? barrier.upper : barrier.lower) =
        level;
    return barrier;
  }

  bool is_hit_at(double price) const { return price <= lower || price >= upper; }
  bool has_date_at(double t) const { return std::ranges::count(dates, t) > 0; }
  bool is_hit_today(double price) const { return is_hit_at(price) && (dates.empty() || has_date_at(0)); }
};

enum class Exercise : std::uint8_t { european, american, bermudan };
inline constexpr std::array exercise_names{"european", "american", "bermudan"};

struct Contract {
  PayoffKind kind = PayoffKind::formula;
  Formula payoff{};  // of the assets' prices x, y and z
  std::optional<double> strike{};
  double maturity = 0;
  Exercise exercise = Exercise::european;
  double exercise_from = 0;              // if American
  std::vector<double> exercise_dates{};  // if Bermudan; the maturity is always one
  std::optional<Barrier> barrier{};

  // The barrier, if it is watched at all times, and so ends the first axis.
  const Barrier* continuous_barrier() const {
    return barrier && barrier->dates.empty() ? &*barrier : nullptr;
  }

  bool is_american_at(double t) const { return exercise == Exercise::american && t >= exercise_from; }
  bool has_date_at(double t) const { return std::ranges::count(exercise_dates, t) > 0; }
  bool may_exercise_at(double t) const { return t == maturity || is_american_at(t) || has_date_at(t); }
};

struct Problem {
  Market market;
  Contract contract;
  Stepping stepping{};
  double tolerance = default_tolerance;  // the absolute error allowed in the price
  bool vega_and_rho = true;
  bool price_only = false;  // whether to skip all solves that only improve the Greeks

  // A market price. The volatility is then only a first guess of the one that it implies.
  std::optional<double> quote{};

  // Set for a leg: the prices at which an American payoff has a concave kink, and may be exercised at a
  // single node.
  std::vector<double> peaks{};

  // If `steps` is set, nothing is refined, and the grid's faces are the nodes. Fields always use its cells.
  std::optional<int> steps{};
  Grid grid{};

  // A peak is a boundary condition only while it is exercised at every variance. Otherwise the price is a
  // rough function of the market.
  bool has_rough_price() const { return market.heston && !peaks.empty(); }

  // These options are exercised along the ridge where two prices are equal, so the value keeps a kink there.
  bool follows_ridge() const {
    return contract.exercise == Exercise::american && market.asset_count() > 1 &&
           (contract.kind == PayoffKind::call_min || contract.kind == PayoffKind::put_max);
  }

  // The diagonal along which mixed derivatives are taken: 1 rising, -1 falling, or 0 both. A single diagonal
  // does not cross a ridge, nor smear the sharp features of strongly correlated assets.
  int diagonal() const {
    if (follows_ridge() || market.close_correlation() > 0) return 1;
    return market.close_correlation() < 0 ? -1 : 0;
  }
};

}  // namespace heptad::option

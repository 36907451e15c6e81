#include "discretization/models/option/mesh.hpp"

#include <cmath>
#include <numeric>

#include "discretization/models/option/domain_bounds.hpp"

namespace heptad::option {
namespace {

// The cells per axis at a resolution of 1, by number of assets, or for Heston's two axes. These, the widths
// of the clusters and the counts of steps were tuned for error per work on some hundred random options.
constexpr std::array asset_cells{8, 4, 3};
constexpr std::array merton_cells{8, 6};
constexpr std::array heston_cells{6, 2};

// The scale of the payoff within the domain. Linear growth does not count, since the ends are exact for it.
double size_of(const Problem& problem) {
  const Contract& contract = problem.contract;
  const int assets = problem.market.asset_count();
  const Point spots = problem.market.today();
  double size = std::max({*std::max_element(spots.begin(), spots.begin() + assets),
                          contract.strike.value_or(0), contract.barrier ? contract.barrier->rebate : 0});
  if (contract.kind != PayoffKind::formula) return size;

  // A formula may hold a notional.
  const int samples = std::array{401, 41, 15}[assets - 1];
  Box probes = heptad::box_of(1);
  Bounds spans;
  for (int a = 0; a < assets; ++a) {
    probes = probes.with(a, 0, samples);
    spans[a] = bounds_along(problem, a, most_log_tail);
  }
  for (int n = 0; n < probes.size(); ++n) {
    Point prices{};
    double growth = 1;
    for (int a = 0; a < assets; ++a) {
      prices[a] = spans[a].from * std::pow(spans[a].to / spans[a].from, probes.cell(n)[a] / (samples - 1.0));
      growth = std::max(growth, prices[a] / spots[a]);
    }
    size = std::max(size, std::abs(contract.payoff(prices)) / growth);
  }
  return size;
}

// Doob's bound overestimates the truncation error a hundredfold or more.
double log_tail_for(const Problem& problem) {
  return std::clamp(std::log(size_of(problem) / problem.tolerance), 9.0, most_log_tail);
}

// The width of the cluster at today's point: narrower in the money, where the exercise boundary may be near.
double focus_of(const Problem& problem) {
  const Contract& contract = problem.contract;
  return contract.is_american_at(0) && contract.payoff(problem.market.today()) > 0 ? 0.2 : 0.6;
}

bool holds(Interval span, double x) { return span.from < x && x < span.to; }

std::vector<double> kinks_along(const Problem& problem, int asset, Interval span) {
  const Contract& contract = problem.contract;
  const int assets = problem.market.asset_count();
  const Point spots = problem.market.today();
  std::vector<double> kinks;
  if (contract.kind == PayoffKind::formula && assets == 1) kinks = kinks_of(contract.payoff, span, spots[0]);
  if (kinks.empty() && contract.strike)
    kinks = {kink_near(contract.kind, assets, *contract.strike, spots)[asset]};
  std::erase_if(kinks, [&](double kink) { return !holds(span, kink); });
  return kinks;
}

}  // namespace

Mesh::Mesh(const Problem& problem, std::optional<double> zoom) {
  const double log_tail_probability = log_tail_for(problem);
  for (int a = 0; a < problem.market.asset_count(); ++a)
    axes_.push_back(of_asset(problem, a, log_tail_probability, zoom));
  if (problem.market.heston) axes_.push_back(of_variance(problem, log_tail_probability, zoom));
  if (!problem.follows_ridge() || problem.contract.barrier) return;

  // The assets share one axis, so that the ridge passes through nodes.
  Mapping shared = axes_[0];
  for (int a = 1; a < problem.market.asset_count(); ++a) {
    shared.span = {std::min(shared.span.from, axes_[a].span.from),
                   std::max(shared.span.to, axes_[a].span.to)};
    shared.clusters.insert(shared.clusters.end(), axes_[a].clusters.begin(), axes_[a].clusters.end());
  }
  std::fill_n(axes_.begin(), problem.market.asset_count(), shared);
}

Mesh::Mapping Mesh::of_asset(const Problem& problem, int asset, double log_tail_probability,
                             std::optional<double> zoom) {
  const Market& market = problem.market;
  const Contract& contract = problem.contract;
  const Spread spread = spread_of(problem, asset);
  const double spot = market.assets[asset].spot;
  const int asset_count = market.asset_count();
  const int by_assets = market.has_jumps() ? merton_cells[asset_count - 1] : asset_cells[asset_count - 1];
  const int cells = market.heston && !market.has_jumps() ? heston_cells[0] : by_assets;
  Mapping axis{.span = bounds_along(problem, asset, log_tail_probability), .anchor = spot, .cells = cells};

  // Kinks are carried along by the drift, and widened by diffusion, and by jumps on the paths that have any.
  const double unjumped = std::exp(-market.jumps.intensity * contract.maturity);
  const double width =
      std::max({spread.total * std::pow(spread.diffusion / spread.total, std::sqrt(unjumped) / 2),
                spread.total / 4, std::abs(spread.drift) / 2});
  // Against a drift, the value leaves a barrier or the payoff within a thinner layer.
  const double layer =
      std::clamp(std::pow(spread.diffusion, 2) / (std::abs(spread.drift) + 1e-300), width / 100, width);
  axis.clusters.push_back(
      {std::log(spot), zoom ? std::max(*zoom * layer, least_width) : focus_of(problem) * width});
  if (zoom) axis.pinned = spot;

  const Barrier* const barrier = asset == 0 && contract.barrier ? &*contract.barrier : nullptr;
  std::vector<double> levels =
      barrier != nullptr ? std::vector{barrier->lower, barrier->upper} : std::vector<double>();
  std::erase_if(levels, [&](double level) { return !holds(axis.span, level); });
  const bool ends_at_levels = !levels.empty() && barrier->dates.empty();

  std::vector<double> kinks = kinks_along(problem, asset, axis.span);
  const double narrow = contract.exercise == Exercise::american ? layer : width;
  for (const double kink : kinks) {
    axis.clusters.push_back({std::log(kink), (market.heston ? 0.3 : 0.7) * narrow});
    axis.anchor = kink;
  }
  for (const double level : levels) {
    // After a date, the value's jump widens only until the next.
    axis.clusters.push_back(
        {std::log(level), 0.5 * layer / std::sqrt(std::max<double>(barrier->dates.size(), 1))});
    axis.anchor = level;
    if (ends_at_levels) (level == barrier->upper ? axis.span.to : axis.span.from) = level;
  }

  // The strike of a named payoff may do without a node, if the only one that is fixed is needed for a
  // barrier.
  const bool strike_yields = ends_at_levels && levels.size() == 1 && contract.kind != PayoffKind::formula;
  // At a peak that is exercised, the value has a kink even today, across which it cannot be read at
  // the spot.
  const bool pins_spot = !problem.peaks.empty();
  if ((kinks.size() + levels.size() < 2 && !pins_spot) || strike_yields) return axis;
  kinks.insert(kinks.end(), levels.begin(), levels.end());
  if (zoom || pins_spot) kinks.push_back(spot);
  axis.fix_nodes_at(std::move(kinks));
  return axis;
}

Mesh::Mapping Mesh::of_variance(const Problem& problem, double log_tail_probability,
                                std::optional<double> zoom) {
  const Heston& heston = *problem.market.heston;
  const Interval span = bounds_along(problem, 1, log_tail_probability);
  const Spread spread = spread_of(problem, 0);
  const double usual = std::max(
      std::pow(problem.market.has_jumps() ? spread.diffusion : spread.total, 2) / problem.contract.maturity,
      span.to * 1e-5);
  return {.logarithmic = false,
          .span = span,
          .anchor = 0,
          .pinned = zoom ? std::optional(heston.v0) : std::nullopt,
          .clusters = {{0, 0.3 * usual},
                       {heston.v0, (zoom ? 3 * *zoom : focus_of(problem)) * std::max(usual, heston.v0)}},
          .cells = heston_cells[1]};
}

Box Mesh::box(int resolution) const {
  Box box = heptad::box_of(1);
  for (int a = 0; a < std::ssize(axes_); ++a) box = box.with(a, 0, axes_[a].count(resolution));
  return box;
}

Nodes Mesh::nodes(int resolution) const {
  Nodes nodes{{{0}, {0}, {0}}};
  for (std::size_t a = 0; a < axes_.size(); ++a) nodes[a] = axes_[a].nodes(resolution);
  return nodes;
}

Mesh::Place Mesh::Mapping::place_of(double x) const {
  Place place{x};
  for (const auto [centre, width] : clusters) {
    const double distance = x - centre;
    const double root = std::sqrt(width * width + distance * distance);
    place.xi += std::copysign(std::log((std::abs(distance) + root) / width), distance);
    place.slope += 1 / root;
  }
  return place;
}

Mesh::Place Mesh::Mapping::place_at(double value) const {
  return place_of(logarithmic ? std::log(value) : value);
}

// Newton's method, safeguarded by bisection. On a narrow mesh it stops once rounding prevents progress.
Mesh::Place Mesh::Mapping::search(Place place, double xi, double within) const {
  Interval bracket;
  for (int trial = 0; trial < 100 && std::abs(xi - place.xi) > within; ++trial) {
    (place.xi < xi ? bracket.from : bracket.to) = place.x;
    const double x = place.x + (xi - place.xi) / place.slope;
    if (x == bracket.from || x == bracket.to) break;
    place = place_of(holds(bracket, x) ? x : (bracket.from + bracket.to) / 2);
  }
  return place;
}

// Each part between fixed nodes has a whole number of cells at every resolution.
void Mesh::Mapping::fix_nodes_at(std::vector<double> prices) {
  constexpr double apart = 1 + 1e-8;
  std::ranges::sort(prices);
  breaks = {span.from};
  for (const double price : prices) {
    if (price > breaks.back() * apart && price * apart < span.to) breaks.push_back(price);
  }
  breaks.push_back(span.to);
  const double length = place_at(span.to).xi - place_at(span.from).xi;
  for (std::size_t n = 1; n < breaks.size(); ++n) {
    const double share = (place_at(breaks[n]).xi - place_at(breaks[n - 1]).xi) / length;
    cells_between.push_back(std::max(static_cast<int>(std::lround(cells * share)), 1));
  }
  cells = std::reduce(cells_between.begin(), cells_between.end());
}

// xi is a monotone cubic of the node's number, so the spacing does not jump at a break.
std::vector<double> Mesh::Mapping::nodes_through_breaks(int resolution) const {
  const auto parts = static_cast<int>(cells_between.size());
  const auto spacing = [&](int part) {
    part = std::clamp(part, 0, parts - 1);
    return (place_at(breaks[part + 1]).xi - place_at(breaks[part]).xi) / cells_between[part];
  };
  std::vector<double> nodes{breaks[0]};
  for (int part = 0; part < parts; ++part) {
    const double own = spacing(part);
    const double first_slope = 2 / (1 + own / spacing(part - 1));
    const double last_slope = 2 / (1 + own / spacing(part + 1));
    Place place = place_at(breaks[part]);
    const double start = place.xi;
    const int count = cells_between[part] * resolution;
    for (int n = 1; n < count; ++n) {
      const double s = static_cast<double>(n) / count;
      const double share = s + s * (1 - s) * ((first_slope - 1) * (1 - s) - (last_slope - 1) * s);
      place = search(place, start + share * own * cells_between[part], 1e-9 * own / resolution);
      nodes.push_back(std::exp(place.x));
    }
    nodes.push_back(breaks[part + 1]);
  }
  return nodes;
}

// One cell more than the span needs lets the anchor be a node.
std::vector<double> Mesh::Mapping::nodes(int resolution) const {
  if (!breaks.empty()) return nodes_through_breaks(resolution);
  const int count = this->count(resolution);
  const double lowest = place_at(span.from).xi;
  const double spacing = (place_at(span.to).xi - lowest) / (count - 2);
  const Place fixed = place_at(anchor);
  const int anchored =
      anchor == span.to ? count - 1 : static_cast<int>(std::ceil((fixed.xi - lowest) / spacing));

  // The cells from the anchor to the pinned node stretch to a whole number.
  const double to_pin = (place_at(pinned.value_or(anchor)).xi - fixed.xi) / spacing;
  const double pin = std::round(to_pin);
  const auto stretched = [&](int n) {
    return pin == 0 ? n : n + (to_pin - pin) * std::clamp(n / pin, 0.0, 1.0);
  };

  std::vector<double> nodes(count, anchor);
  for (const int way : {-1, 1}) {
    Place place = fixed;
    for (int n = way; anchored + n >= 0 && anchored + n < count; n += way) {
      place = search(place, fixed.xi + stretched(n) * spacing, 1e-9 * spacing);
      const double node = logarithmic ? std::exp(place.x) : place.x;
      nodes[anchored + n] = n == pin ? *pinned : node;
    }
  }
  return nodes;
}

Nodes given_nodes(const Problem& problem, bool coarsened) {
  Nodes nodes{{{0}, {0}, {0}}};
  for (int a = 0; a < problem.market.axes(); ++a) {
    std::vector<double> faces = problem.grid.axes[a].faces;
    if (const Barrier* barrier = problem.contract.continuous_barrier(); barrier != nullptr && a == 0) {
      // A face within half a cell of the barrier is dropped.
      const Axis& axis = problem.grid.axes[0];
      const auto margin = [&](double level) {
        return std::isfinite(level) ? axis.width(axis.cell_at(level)) / 2 : 0;
      };
      if (std::erase_if(faces, [&](double face) { return face - margin(barrier->lower) <= barrier->lower; }) >
          0)
        faces.insert(faces.begin(), barrier->lower);
      if (std::erase_if(faces, [&](double face) { return face + margin(barrier->upper) >= barrier->upper; }) >
          0)
        faces.push_back(barrier->upper);
    }
    nodes[a].clear();
    for (std::size_t n = 0; n + 1 < faces.size(); n += coarsened ? 2 : 1) nodes[a].push_back(faces[n]);
    nodes[a].push_back(faces.back());
  }
  return nodes;
}

Grid display_grid(const Problem& problem) {
  constexpr std::array cells{400, 160, 48};
  const Point today = problem.market.today();
  Grid grid;
  for (int a = 0; a < problem.market.axes(); ++a) {
    Interval span = bounds_along(problem, a, 3);
    if (a < problem.market.asset_count()) {
      span.to = std::min(span.to, 3 * today[a]);
      if (problem.contract.maturity == 0) span = {today[a] / 2, 1.5 * today[a]};
    }
    grid.axes[a] = {.faces = uniform_faces(span, cells[problem.market.axes() - 1]), .given = true};
  }
  return grid;
}

}  // namespace heptad::option

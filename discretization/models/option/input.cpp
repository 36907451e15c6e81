#include <fmt/format.h>

#include <algorithm>

#include "discretization/model/model_type.hpp"
#include "discretization/models/option/input.hpp"
#include "discretization/models/option/model.hpp"

namespace heptad::option {
namespace {

using namespace input;

Type contract_type() {
  const Type barrier = record(
      "barrier", {
                     required("type", choice(words_of(barrier_names)), "A knock-in needs European exercise."),
                     optional("level", number(price_range),
                              "The first asset's price that triggers a type that says `up` or `down`."),
                     optional("lower", number(price_range),
                              "For `knock_out` and `knock_in`: a price at or below this triggers it."),
                     optional("upper", number(price_range), "Likewise at or above. Give either or both."),
                     optional("dates", list(number_or_date(maturity_range), {1, max_dates}),
                              "When the price is watched; by default always. Past dates have no effect."),
                     defaulted("rebate", number(amount_range), "0",
                               "Paid when a knock-out is hit, or at maturity if a knock-in never was."),
                 });
  return record(
      "contract",
      {
          required("payoff", payoff_type(), "What exercise pays."),
          optional("strike", number(price_range),
                   "Needed by all named payoffs but `exchange`. Beside a formula, nodes gather there."),
          required("maturity", number_or_date(maturity_range), "The years to expiry, or its date."),
          optional("quote", number(amount_range),
                   "A market price of a call or put, in place of the volatility. It gives the result "
                   "`implied_volatility`."),
          defaulted("exercise", choice(words_of(exercise_names)), "european", "When it may be exercised."),
          optional("exercise_from", number_or_date(maturity_range),
                   "The earliest time of American exercise; by default today."),
          optional("exercise_dates", list(number_or_date(maturity_range), {1, max_dates}),
                   "The times of Bermudan exercise, in addition to maturity."),
          optional("barrier", barrier, "A knock-out or knock-in barrier."),
      });
}

Type time_type() {
  return record(
      "option-time",
      {
          optional("steps", whole_number({4, 1e6}),
                   "The number of steps; needed with `grid`, and only then."),
          defaulted("scheme", choice(words_of(scheme_names)), "modified_craig_sneyd", "The ADI scheme."),
          optional("theta", number({0, 1}), "The scheme's parameter. An unstable value is refused."),
          defaulted("damped_steps", whole_number({0, 100}), "1",
                    "How many steps after maturity and each date are taken as two implicit halves."),
          defaulted("graded", flag(), "true", "Whether steps begin short after maturity and each date."),
      });
}

Type solver_type() {
  return record(
      "option-solver",
      {
          defaulted("averaging", flag(), "true", "Whether nodes near a kink take the mean over their cells."),
          defaulted("vega_and_rho", flag(), "true", "Whether to find vega and rho, by further solves."),
      });
}

std::vector<Key> keys() {
  return {
      required("market", market_type(), "How the assets move."),
      required("contract", contract_type(), "What is paid, and when."),
      optional("tolerance",
               or_record(number(tolerance_range), "option-tolerance",
                         {required("relative", number(relative_tolerance_range),
                                   "The error allowed in the price, as a share of the largest spot.")}),
               "The error allowed in the price, absolute; by default 1e-3."),
      optional("grid", grid_type(),
               "Instead of a tolerance: its faces are the nodes, along each asset's price or the variance."),
      defaulted("time", time_type(), "{}", "The steps from maturity back to today."),
      defaulted("solver", solver_type(), "{}", "Switches for averaging, and for vega and rho."),
      defaulted("results", table(named_result_record("option-result", words_of(field_names))), "{}",
                "What to expect of `price`, `delta1` and the other results, and further measurements of the "
                "fields."),
  };
}

// The error estimate uses every second node, and that mesh must still give a price.
constexpr int least_cells = 12;

// Times that differ by less than this share of the maturity are one date.
constexpr double same_time = 1e-10;

Barrier read_barrier(const Value& value) {
  const auto kind = value["type"].choice<BarrierKind>();
  const bool is_single = kind < BarrierKind::knock_out;
  if (const Value* level = find_if_needed(value, "level", is_single, "with a type that says up or down")) {
    for (const char* key : {"lower", "upper"})
      find_if_needed(value, key, false, "with knock_out or knock_in");
    return Barrier::single(kind, level->number(), value["rebate"].number());
  }
  Barrier barrier{.knocks_in = kind == BarrierKind::knock_in, .rebate = value["rebate"].number()};
  if (const Value* upper = value.find("upper")) barrier.upper = upper->number();
  if (const Value* lower = value.find("lower")) barrier.lower = lower->number();
  if (std::isinf(barrier.lower) && std::isinf(barrier.upper))
    value.location.refuse("a level is missing; expected lower, upper or both");
  if (barrier.lower >= barrier.upper)
    value["lower"].location.refuse(
        fmt::format("found {}; expected a level below upper, {}", barrier.lower, barrier.upper));
  return barrier;
}

Contract read_contract(const Value& value, int assets, const std::optional<Calendar>& calendar) {
  const Value& maturity = value["maturity"];
  Contract contract{.maturity = years_of(maturity, calendar),
                    .exercise = value["exercise"].choice<Exercise>()};
  if (!maturity_range.holds(contract.maturity))
    maturity.location.refuse(fmt::format("found {}; expected a date from market.date to {} years later",
                                         maturity.text, max_maturity));
  read_payoff(value, assets, contract);
  const auto time_of = [&](const Value& time) {
    const double years = years_of(time, calendar);
    if (years > contract.maturity * (1 + same_time))
      time.location.refuse(
          fmt::format("found {}; expected a time from 0 to the maturity, {}", time.text, maturity.text));
    return years;
  };
  const auto still_to_come = [&](const Value& list) {
    std::vector<double> times;
    std::ranges::transform(list.items, std::back_inserter(times), time_of);
    std::erase_if(times, [](double time) { return time < 0; });
    return times;
  };
  if (value.find("exercise_from") != nullptr) {
    contract.exercise_from =
        std::max(time_of(*find_if_needed(value, "exercise_from", contract.exercise == Exercise::american,
                                         "with exercise: american")),
                 0.0);
  }
  if (const Value* dates = find_if_needed(value, "exercise_dates", contract.exercise == Exercise::bermudan,
                                          "with exercise: bermudan"))
    contract.exercise_dates = still_to_come(*dates);
  if (const Value* barrier = value.find("barrier")) {
    contract.barrier = read_barrier(*barrier);
    require_supported_barrier(contract, (*barrier)["type"].location);
    if (const Value* dates = barrier->find("dates")) {
      contract.barrier->dates = still_to_come(*dates);
      if (contract.barrier->dates.empty())
        dates->location.refuse("all these dates are past; expected one from market.date on, or no barrier");
    }
  }
  return contract;
}

void check_steps(const Value& steps, const Problem& problem) {
  // The longest step of the estimate's solve is three times the mean.
  const double least = std::ceil(3 * problem.market.jumps.intensity * problem.contract.maturity);
  if (steps.number() >= least) return;
  steps.location.refuse(fmt::format(
      "{} steps would be unstable, since jumps are explicit; expected {} or more", steps.number(), least));
}

void require_reach(const Value& value, const Axis& axis, const Barrier& barrier) {
  for (const double level : {barrier.lower, barrier.upper}) {
    if (std::isfinite(level) && (level < axis.faces[0] || level > axis.faces.back()))
      value.location.refuse(fmt::format("the axis must reach the barrier at {}", level));
  }
}

void check_grid(const Value& grid, const Problem& problem) {
  const Market& market = problem.market;
  for (int a = 0; a < 3; ++a) {
    const Value* const value = find_if_needed(grid, axis_names[a], a < market.axes(),
                                              "for each asset in turn, and for Heston's variance");
    if (value == nullptr) continue;
    const Axis& axis = problem.grid.axes[a];
    const double today = market.today()[a];
    if (axis.periodic) value->location.refuse("the axis of an option cannot be periodic");
    if (axis.faces[0] < 0 || axis.faces[0] > today || axis.faces.back() < today) {
      value->location.refuse(
          fmt::format("found {} to {}; expected an axis that begins at 0 or above, and holds today's {}",
                      axis.faces[0], axis.faces.back(), today));
    }
    if (market.heston && a == 1 &&
        (axis.faces[0] > market.heston->theta || axis.faces.back() < market.heston->theta))
      value->location.refuse(fmt::format(
          "the axis must hold heston.theta, {}, toward which the variance drifts", market.heston->theta));
    const Barrier* const barrier = problem.contract.continuous_barrier();
    const bool ends_at_barrier = a == 0 && barrier != nullptr && !barrier->is_hit_at(today);
    if (ends_at_barrier) require_reach(*value, axis, *barrier);
    const auto cells = ends_at_barrier ? std::ssize(given_nodes(problem, false)[0]) - 1 : axis.cells();
    if (cells < least_cells)
      value->location.refuse(fmt::format("found {} cells{}; expected {} or more", cells,
                                         ends_at_barrier ? " up to the barrier" : "", least_cells));
  }
}

void read_quote(const Value& quote, Problem& problem) {
  if (!has_implied_volatility(problem))
    quote.location.refuse(
        "a quote is accepted for a call or put without a barrier, heston or jumps, whose price rises with "
        "the volatility");
  problem.quote = quote.number();
  const VolatilitySearch search(problem);
  if (search.status() != QuoteStatus::searching) {
    quote.location.refuse(
        fmt::format("found {}, which no volatility gives; expected a price above {:.8g} and below {:.8g}, "
                    "the bounds of arbitrage",
                    quote.text, search.bounds().from, search.bounds().to));
  }
  problem.market.assets[0].volatility = search.volatility();
}

Problem read_problem(const Value& root, Grid grid, const DataSource& data) {
  Problem problem{.market = read_market(root["market"], data), .contract = {}};
  problem.contract =
      read_contract(root["contract"], problem.market.asset_count(), read_calendar(root["market"]));
  merge_dates(problem);
  const Value* const quote = root["contract"].find("quote");
  if (quote != nullptr) read_quote(*quote, problem);
  for (const Value& asset : root["market"]["assets"].items)
    find_if_needed(asset, "volatility", !problem.market.heston && quote == nullptr,
                   "without market.heston or contract.quote");
  require_sound_formulas(problem);

  const Value& time = root["time"];
  problem.stepping = {.scheme = time["scheme"].choice<Scheme>(),
                      .damped_steps = time["damped_steps"].whole_number(),
                      .graded = time["graded"].flag(),
                      .averaged = root["solver"]["averaging"].flag()};
  if (const Value* theta = time.find("theta")) {
    problem.stepping.theta = theta->number();
    require_stable_theta(problem, theta->location);
  }
  problem.vega_and_rho = root["solver"]["vega_and_rho"].flag();
  if (const Value* every = root["output"].find("every"))
    every->location.refuse("this key has no use here; an option's fields are those of today");

  const Value* const given = root.find("grid");
  if (root.find("tolerance") != nullptr) {
    const Value& tolerance = *find_if_needed(root, "tolerance", given == nullptr, "without a grid");
    problem.tolerance = tolerance.shape == Shape::map
                            ? tolerance_for(tolerance["relative"].number(), problem.market)
                            : tolerance.number();
  }
  if (const Value* steps = find_if_needed(time, "steps", given != nullptr, "beside a grid"))
    problem.steps = steps->whole_number();
  problem.grid = given != nullptr ? std::move(grid) : display_grid(problem);
  if (given != nullptr) {
    check_grid(*given, problem);
    check_steps(time["steps"], problem);
  }
  return problem;
}

ModelInput read_input(const Value& root, Grid&& grid, const DataSource& data, const Communicator& /*comm*/) {
  Problem problem = read_problem(root, std::move(grid), data);
  Words names;
  for (const int place : Greeks::places(problem.market.asset_count(), problem.vega_and_rho))
    names.emplace_back(Greeks::names[place]);
  if (problem.quote) names.emplace_back(Greeks::names[Greeks::implied_volatility]);
  std::vector<ResultRequest> results = read_results(
      root, problem.grid, {field_names.begin(), field_names.end()}, names, "this option has no such result");
  return {as_any(std::move(problem)), std::move(results)};
}

}  // namespace

const Value* find_if_needed(const Value& record, std::string_view key, bool needed, std::string_view when) {
  const Value* const value = record.find(key);
  if (value == nullptr && needed) {
    SourceLocation{record.location.place, path_to(record.location.key, key)}.refuse(
        fmt::format("the key is missing; it is needed {}", when));
  }
  if (value != nullptr && !needed)
    value->location.refuse(fmt::format("this key has no use here; it is accepted only {}", when));
  return value;
}

// A formula such as 3 * 0.1 misses the date that it means by rounding, and the order of events matters.
void merge_dates(Problem& problem) {
  Contract& contract = problem.contract;
  std::vector<double> dates{contract.maturity};
  const auto merge = [&](double& time) {
    const auto same = std::ranges::find_if(
        dates, [&](double date) { return std::abs(date - time) <= same_time * contract.maturity; });
    time = same == dates.end() ? dates.emplace_back(time) : *same;
  };
  for (Asset& asset : problem.market.assets) {
    for (Dividend& dividend : asset.dividends) merge(dividend.time);
    std::erase_if(asset.dividends,
                  [&](const Dividend& dividend) { return dividend.time > contract.maturity; });
  }
  dates.push_back(0);
  merge(contract.exercise_from);
  std::ranges::for_each(contract.exercise_dates, merge);
  if (contract.barrier) std::ranges::for_each(contract.barrier->dates, merge);
}

void read_payoff(const Value& record, int assets, Contract& contract) {
  const Value& payoff = record["payoff"];
  contract.kind = payoff.kind == Kind::choice ? payoff.choice<PayoffKind>() : PayoffKind::formula;
  const Value* const strike =
      contract.kind == PayoffKind::formula
          ? record.find("strike")
          : find_if_needed(record, "strike", needs_strike(contract.kind), "with a call, a put or a digital");
  if (strike != nullptr) contract.strike = strike->number();
  contract.payoff = contract.kind == PayoffKind::formula
                        ? payoff.formula
                        : named_payoff(contract.kind, assets, contract.strike.value_or(0), payoff.location);
}

// NOLINTNEXTLINE(misc-use-internal-linkage): the registry calls it
ModelType type() {
  return {.name = "option",
          .tables = {{"option-case", "an option", keys}},
          .read = read_input,
          .is_distributed = false};
}

}  // namespace heptad::option

// bench options: the time that `heptad price` takes to reach an error, estimate included, without vega and
// rho. Errors are absolute. The reference prices are rows of the project's reference set, found by Stulz's
// formula and by Fourier methods.
#include <dlfcn.h>
#include <fmt/format.h>

#include <cmath>

#include "discretization/models/option/pricer.hpp"
#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/peers.hpp"
#include "miniapp/bench/quantlib.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/driver/stopwatch.hpp"

namespace heptad {
namespace {

using namespace option;

struct Sample {
  const char* name;
  Problem problem;
  double value;
  double accuracy;  // the accuracy of `value`

  // The cheapest steps and nodes, of those tried, that bring QuantLib within 1e-3.
  std::optional<PeerOption> peer{};
  int peer_steps = 0;
  std::array<int, 2> peer_nodes{};
};

Problem option_on(Market market, PayoffKind kind, Exercise exercise, double strike, double maturity) {
  const Formula payoff = named_payoff(kind, market.asset_count(), strike);
  return {.market = std::move(market),
          .contract = {kind, payoff, strike, maturity, exercise},
          .vega_and_rho = false};
}

Problem heston_put(double strike, double maturity) {
  return option_on({.rate = 0.04, .assets = {{100}}, .heston = Heston{0.0348, 1.15, 0.0348, 0.39, -0.64}},
                   PayoffKind::put, Exercise::american, strike, maturity);
}

Sample heston_sample() {
  return {"heston_american", heston_put(100, 0.25), 3.209117, 4e-4, PeerOption::american_heston_put, 400,
          {200, 100}};
}

Sample merton_sample() {
  const Market market{0.05, {{100, 0.12}, {100, 0.15}}, {0.3}, {}, {0.6, {-0.1, 0.1}, {0.17, 0.13}, -0.2}};
  return {"merton_american", option_on(market, PayoffKind::put_min, Exercise::american, 100, 1), 9.619970,
          3e-4};
}

std::vector<Sample> samples() {
  const Market two{0.05, {{100, 0.2}, {100, 0.3}}, {0.5}};
  return {{"put_min",
           option_on(two, PayoffKind::put_min, Exercise::european, 100, 1),
           11.5003492955,
           0,
           PeerOption::european_put_min,
           100,
           {200, 200}},
          {"put_average_american",
           option_on(two, PayoffKind::put_average, Exercise::american, 100, 1),
           6.758354,
           1e-4,
           PeerOption::american_put_average,
           1600,
           {200, 200}},
          heston_sample(),
          merton_sample()};
}

struct Timed {
  double ms;
  double stepping_ms;  // of the last repeat
  std::vector<Quote> quotes{};

  double greek(int place, std::size_t row = 0) const { return quotes[row].greeks[place]; }
};

// Times by the host's clock, since the host chooses the meshes. Repeats stop once they have taken `seconds`.
Timed time_prices(Context& context, std::vector<Problem> problems, double tolerance, double seconds) {
  for (Problem& problem : problems) problem.tolerance = tolerance;
  Timed timed{};
  std::vector<double> times;
  for (const Stopwatch all; times.size() < 9 && (times.empty() || all.seconds() < seconds);) {
    context.timers().reset();
    const Stopwatch one;
    timed.quotes = price(context, problems);
    times.push_back(1e3 * one.seconds());
  }
  timed.stepping_ms = 1e3 * context.timers().seconds(Phase::solve);
  std::ranges::sort(times);
  timed.ms = times[(times.size() - 1) / 2];
  return timed;
}

struct PeerResult {
  double ms;
  double error;
};

decltype(&heptad_quantlib_price) find_quantlib() {
  const auto module = find_peer("heptad_quantlib.so");
  void* const library = module ? dlopen(module->c_str(), RTLD_LAZY) : nullptr;
  if (library == nullptr) return nullptr;
  return reinterpret_cast<decltype(&heptad_quantlib_price)>(dlsym(library, "heptad_quantlib_price"));
}

std::optional<PeerResult> time_quantlib(const Sample& sample) {
  const auto peer_price = sample.peer ? find_quantlib() : nullptr;
  if (peer_price == nullptr) return std::nullopt;

  const Market& market = sample.problem.market;
  const Contract& contract = sample.problem.contract;
  const auto [v0, kappa, theta, xi, rho] = market.heston.value_or(Heston{});
  const PeerRequest request{*sample.peer,
                            contract.strike.value_or(0),
                            contract.maturity,
                            market.rate(),
                            {market.assets[0].spot, market.assets.back().spot},
                            {market.assets[0].volatility(), market.assets.back().volatility()},
                            market.correlation[0],
                            {v0, kappa, theta, xi, rho},
                            sample.peer_steps,
                            sample.peer_nodes,
                            market.assets[0].dividends.empty() ? 0 : market.assets[0].dividends[0].amount};
  const Stopwatch watch;
  const double error = std::abs(peer_price(&request) - sample.value);
  return PeerResult{1e3 * watch.seconds(), error};
}

// The book has strikes from 80 to 119 and maturities from 0.05 to 1.25. Its first option has a reference
// price, and about every hundredth is checked against a solve that is three times as accurate.
BenchRow time_book(Context& context, int count, double tolerance, double seconds,
                   std::optional<double> peer_ms, BenchTable& table) {
  std::vector<Problem> book;
  book.reserve(count);
  for (int n = 0; n < count; ++n)
    book.push_back(heston_put(80 + (n + 20) % 40, 0.05 * (1 + (n / 40 + 4) % 25)));
  const Timed timed = time_prices(context, book, tolerance, seconds);
  double error = std::abs(timed.greek(Greeks::price) - heston_sample().value);
  for (int n = 103; n < count; n += 103) {
    book[n].tolerance = tolerance / 3;
    error = std::max(error, std::abs(timed.greek(Greeks::price, n) -
                                     price(context, {&book[n], 1})[0].greeks[Greeks::price]));
  }
  for (const Quote& quote : timed.quotes)
    error = quote.failure ? std::numeric_limits<double>::infinity() : error;
  table.rows.push_back({"heston_book", tolerance, error, {}, {}, timed.ms, timed.stepping_ms});
  if (peer_ms) *peer_ms *= count;
  return {"options.heston_book",
          timed.ms,
          peer_ms ? fmt::format("{} times QuantLib on one CPU thread", count) : "",
          peer_ms,
          {},
          error};
}

// Each option gets the cheapest of a ladder of grids that brings QuantLib within the tolerance, and only that
// grid is timed.
std::optional<PeerResult> time_quantlib_to(double tolerance, const Problem& problem, double value) {
  const PeerOption option =
      problem.contract.kind == PayoffKind::call ? PeerOption::american_call : PeerOption::american_put;
  std::optional<PeerResult> result;
  for (int nodes = 50; nodes < 3000; nodes += nodes / 3) {
    for (const int steps : {nodes / 2, 2 * nodes}) {
      result = time_quantlib({"", problem, value, 0, option, steps, {nodes}});
      if (!result || result->error <= tolerance) return result;
    }
  }
  return result;
}

// The chain has calls and puts with strikes from 80 to 120, and four maturities up to two years. Its
// references are solves that are 30 times as accurate, which QuantLib's prices confirm.
BenchRow time_chain(Context& context, double tolerance, double seconds, bool with_peer, BenchTable& table) {
  std::vector<Problem> chain;
  for (const double maturity : {0.25, 0.5, 1.0, 2.0}) {
    Market market{0.045, {{100, 0.25}}};
    for (int quarter = 0; quarter < 4 * maturity; ++quarter)
      market.assets[0].dividends.push_back({(quarter + 0.5) / 4, 0.8});
    for (int strike = 80; strike <= 120; strike += 5) {
      for (const PayoffKind kind : {PayoffKind::call, PayoffKind::put})
        chain.push_back(option_on(market, kind, Exercise::american, strike, maturity));
    }
  }
  const Timed exact = time_prices(context, chain, tolerance / 30, 0);
  const Timed timed = time_prices(context, chain, tolerance, seconds);
  Context cpu(Backend::cpu);
  const ThreadLimit one_thread(1);
  const Timed alone = time_prices(cpu, chain, tolerance, seconds);
  double error = 0;
  std::optional<PeerResult> peer;
  for (std::size_t n = 0; n < chain.size(); ++n) {
    const double value = exact.greek(Greeks::price, n);
    error = std::max({error, std::abs(timed.greek(Greeks::price, n) - value),
                      std::abs(alone.greek(Greeks::price, n) - value)});
    const std::optional<PeerResult> own =
        with_peer ? time_quantlib_to(tolerance, chain[n], value) : std::nullopt;
    if (own)
      peer = {peer.value_or(PeerResult{}).ms + own->ms,
              std::max(peer.value_or(PeerResult{}).error, own->error)};
  }
  table.rows.push_back({"dividend_chain", tolerance, error, {}, alone.ms, timed.ms, timed.stepping_ms});
  if (peer) table.rows.back().insert(table.rows.back().end(), {peer->ms, peer->error});
  return {"options.dividend_chain.one_thread",           alone.ms, peer ? "QuantLib" : "",
          peer ? std::optional(peer->ms) : std::nullopt, {},       error};
}

}  // namespace

void bench_options(Context& context, const BenchRequest& request, BenchReport& report) {
  const double headline = request.grid ? 1e-2 : 1e-3;
  const double seconds = request.grid ? 0 : 2;
  BenchTable table{"options",
                   "Time to a given error: the scheme on one CPU thread, and then the back end",
                   {{"name", "option"},
                    {"tolerance", "tolerance", "{:.0e}"},
                    {"error", "error", "{:.1e}"},
                    {"error_estimate", "estimate", "{:.1e}"},
                    {"one_thread_ms", "one thread", "{:.1f}"},
                    {"ms", "back end", "{:.1f}"},
                    {"stepping_ms", "its steps", "{:.1f}"},
                    {"peer_ms", "QuantLib", "{:.0f}"},
                    {"peer_error", "its error", "{:.1e}"}}};
  Context cpu(Backend::cpu);
  std::optional<double> heston_peer_ms;
  for (const Sample& sample : samples()) {
    for (const double tolerance : {10 * headline, headline}) {
      const Timed timed = time_prices(context, {sample.problem}, tolerance, seconds);
      const ThreadLimit one_thread(1);
      const Timed alone = time_prices(cpu, {sample.problem}, tolerance, seconds);
      const auto error_of = [&](const Timed& found) {
        return std::abs(found.greek(Greeks::price) - sample.value);
      };
      table.rows.push_back({sample.name, tolerance, error_of(timed), timed.greek(Greeks::error_estimate),
                            alone.ms, timed.ms, timed.stepping_ms});
      if (tolerance != headline) continue;

      const std::string name = fmt::format("options.{}", sample.name);
      BenchRow row{sample.peer ? name + ".one_thread" : name, (sample.peer ? alone : timed).ms, "", {}, {},
                   std::max(error_of(timed), error_of(alone))};
      if (const std::optional<PeerResult> peer = request.grid ? std::nullopt : time_quantlib(sample)) {
        table.rows.back().insert(table.rows.back().end(), {peer->ms, peer->error});
        row.peer = "QuantLib";
        row.peer_ms = peer->ms;
      }
      if (sample.problem.market.heston) heston_peer_ms = row.peer_ms;
      report.add(row, tolerance + sample.accuracy);
    }
  }
  report.add(time_book(context, request.grid.value_or(1000), headline, seconds, heston_peer_ms, table),
             headline + heston_sample().accuracy);
  report.add(time_chain(context, headline, seconds, !request.grid, table), headline);
  if (!heston_peer_ms && !request.grid)
    table.notes.emplace_back("No QuantLib: install heptad-peers, or libquantlib0-dev and then build again.");
  report.tables.push_back(table);
}

}  // namespace heptad

#include "miniapp/price/price.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <numeric>

#include "discretization/models/option/pricer.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/input/yaml.hpp"
#include "postprocess/files/escape.hpp"
#include "postprocess/files/files.hpp"
#include "postprocess/graphics/plot.hpp"
#include "solvers/base/phrases.hpp"
#include "solvers/io/cell_numbers.hpp"

namespace heptad {
namespace {

using option::Greeks;

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

// The problems go to the ranks round-robin, since neighbours in a book tend to be equally hard.
std::vector<option::Quote> price_on(const Communicator& comm, Context& context,
                                    const std::vector<option::Problem>& problems,
                                    const option::Progress& progress) {
  if (!comm.is_parallel()) return option::price(context, problems, false, progress);
  std::vector<option::Problem> own;
  for (std::size_t n = comm.number(); n < problems.size(); n += comm.count()) own.push_back(problems[n]);
  std::vector<Greeks> greeks;
  std::vector<option::QuoteStatus> statuses;
  std::string remarks;
  for (const option::Quote& quote :
       option::price(context, own, false, [&](std::size_t done) { progress(done * comm.count()); })) {
    greeks.push_back(quote.greeks);
    statuses.push_back(quote.status);
    remarks += quote.failure.value_or("") + '\0' + quote.note.value_or("") + '\0';
  }

  greeks = comm.allgatherv(greeks);
  statuses = comm.allgatherv(statuses);
  const std::vector<char> all_remarks = comm.allgatherv(std::vector(remarks.begin(), remarks.end()));
  const char* remark = all_remarks.data();
  const auto next_remark = [&] {
    const std::string text = remark;
    remark += text.size() + 1;
    return text.empty() ? std::nullopt : std::optional(text);
  };
  std::vector<option::Quote> quotes(problems.size());
  std::size_t next = 0;
  for (int rank = 0; rank < comm.count(); ++rank) {
    for (std::size_t n = rank; n < quotes.size(); n += comm.count(), ++next)
      quotes[n] = {greeks[next], next_remark(), next_remark(), statuses[next]};
  }
  return quotes;
}

// Where the problems of one row stand among all.
struct RowProblems {
  std::optional<std::size_t> priced{};
  std::optional<std::size_t> bid{};
  std::optional<std::size_t> ask{};
  std::optional<std::size_t> quote{};
};

RowProblems add_problems(const input::BookRow& row, const PriceOptions& options,
                         std::vector<option::Problem>& problems) {
  const auto add = [&](std::optional<double> quote, bool price_only) {
    option::Problem& problem = problems.emplace_back(*row.problem);
    problem.tolerance = options.relative_tolerance
                            ? option::tolerance_for(*options.relative_tolerance, problem.market)
                            : options.tolerance;
    problem.vega_and_rho = !options.skip_vega_and_rho;
    problem.price_only = price_only;
    problem.quote = quote;
    if (quote) problem.market.assets[0].volatility = 0;
    return problems.size() - 1;
  };
  RowProblems own;
  if (row.has_volatility) own.priced = add({}, false);
  if (!option::has_implied_volatility(*row.problem)) return own;
  auto [bid, ask, quote] = row.quotes;
  if (!quote && bid && ask && *bid <= *ask) quote = std::midpoint(*bid, *ask);
  if (bid) own.bid = add(bid, true);
  if (ask) own.ask = add(ask, true);
  if (quote) own.quote = add(quote, row.has_volatility);
  if (!own.priced) own.priced = own.quote;
  return own;
}

std::string status_of(const input::BookRow& row, const RowProblems& own,
                      const std::vector<option::Quote>& quotes) {
  const auto& [bid, ask, quote] = row.quotes;
  if (!row.problem) return "invalid";
  if (!bid && !ask && !quote) return "no_quote";
  if (!option::has_implied_volatility(*row.problem)) return "not_implied";
  std::vector<std::string> faults;
  for (const auto& [prefix, place] :
       {std::pair("", own.quote), std::pair("bid_", own.bid), std::pair("ask_", own.ask)}) {
    if (place && quotes[*place].status != option::QuoteStatus::ok)
      faults.push_back(fmt::format(
          "{}{}", prefix, option::quote_status_names[static_cast<std::size_t>(quotes[*place].status)]));
  }
  if (bid && ask && *bid > *ask) faults.emplace_back("crossed");
  return faults.empty() ? "ok" : fmt::format("{}", fmt::join(faults, " "));
}

void add_greeks(const input::BookRow& row, const option::Quote* quote, const std::vector<int>& columns,
                std::vector<double>& values) {
  const bool is_priced = quote != nullptr && std::isfinite(quote->greeks[Greeks::price]);
  const std::vector<int> own =
      is_priced ? Greeks::places(row.problem->market.asset_count(), true) : std::vector<int>();
  for (const int place : columns)
    values.push_back(std::ranges::count(own, place) > 0 ? quote->greeks[place] : unknown);
}

// Numbers are repeated as they are, since a leading minus makes no formula of them.
std::string repeated_cell(const std::string& cell) {
  return io::is_number(cell) && cell.find_first_of(",;") == std::string::npos ? cell : csv_text(cell);
}

// Adding zero turns -0 into 0.
std::string csv_of(const input::Book& book, const BookPrices& prices) {
  std::vector<std::string> names{"id"};
  names.insert(names.end(), prices.columns.begin(), prices.columns.end());
  if (!prices.statuses.empty()) names.emplace_back("status");
  const auto results = static_cast<std::ptrdiff_t>(names.size());
  for (const std::string& heading : book.headings) {
    const bool is_taken = std::count(names.begin(), names.begin() + results, io::lower_case(heading)) > 0;
    names.push_back(csv_text(is_taken ? "input_" + heading : heading));
  }
  std::vector<std::string> lines(book.rows.size());
#pragma omp parallel for if (lines.size() > 256)
  for (std::size_t row = 0; row < lines.size(); ++row) {
    std::string& line = lines[row] = csv_text(prices.ids[row]);
    for (std::size_t n = 0; n < prices.columns.size(); ++n) {
      const double value = prices.values[row * prices.columns.size() + n];
      line += std::isfinite(value) ? fmt::format(",{:.{}g}", value + 0.0, n == 0 ? 12 : 8) : ",";
    }
    if (!prices.statuses.empty()) line += ',' + prices.statuses[row];
    for (const std::string& cell : book.rows[row].cells) line += ',' + repeated_cell(cell);
    line += '\n';
  }
  return fmt::format("{}\n{}", fmt::join(names, ","), fmt::join(lines, ""));
}

// Each strike shows its option that is out of the money, if it has one, since that is the more precise.
Plot smile_of(const input::Book& book, const BookPrices& prices) {
  constexpr std::size_t most_curves = 6;
  const std::size_t column = std::ranges::find(prices.columns, "implied_volatility") - prices.columns.begin();
  std::map<double, std::map<double, double>> smiles;
  for (std::size_t n = 0; n < book.rows.size(); ++n) {
    const double volatility = prices.values[n * prices.columns.size() + column];
    if (!std::isfinite(volatility)) continue;
    const option::Contract& contract = book.rows[n].problem->contract;
    const bool is_out = contract.payoff(book.rows[n].problem->market.today()) == 0;
    std::map<double, double>& smile = smiles[contract.maturity];
    if (is_out || !smile.contains(*contract.strike)) smile[*contract.strike] = 100 * volatility;
  }
  Plot plot{{"strike"}, {"implied volatility (%)"}, {}, "", 640};
  const std::size_t curves = std::min(smiles.size(), most_curves);
  for (std::size_t n = 0; n < curves; ++n) {
    const auto& [maturity, smile] = *std::next(
        smiles.begin(),
        static_cast<std::ptrdiff_t>(n * (smiles.size() - 1) / std::max<std::size_t>(curves - 1, 1)));
    plot.curves.push_back({fmt::format("{:.3g} years", maturity), {}, Curve::Style::dotted_line});
    for (const auto& [strike, volatility] : smile) plot.curves.back().samples.push_back({strike, volatility});
  }
  return plot;
}

}  // namespace

BookPrices price_book(const input::Book& book, const PriceOptions& options, Console& console,
                      const Communicator& comm, std::function<void()> poll) {
  for (const std::string& warning : book.warnings) console.warn(warning);
  for (const std::string& note : book.notes) console.note(note);
  BookPrices prices;
  std::vector<option::Problem> problems;
  problems.reserve(book.rows.size());
  std::vector<RowProblems> places;
  for (const input::BookRow& row : book.rows) {
    places.push_back(row.problem ? add_problems(row, options, problems) : RowProblems{});
    if (row.problem) continue;
    console.error(row.fault);
    prices.status = ExitStatus::bad_input;
  }

  Context context(choose_backend(options.backend, console, comm), comm.apart());
  context.set_poll(std::move(poll));
  const std::string what = "pricing " + count_text(std::ssize(book.rows), "option");
  console.show_status(what);
  const std::vector<option::Quote> quotes = price_on(comm, context, problems, [&](std::size_t done) {
    console.show_progress(std::min(static_cast<double>(done) / static_cast<double>(problems.size()), 1.0),
                          what);
  });
  console.clear_status();

  const std::vector<int> columns = Greeks::places(option::max_assets, !options.skip_vega_and_rho);
  for (const int place : columns) prices.columns.emplace_back(Greeks::names[place]);
  std::vector<std::optional<std::size_t> RowProblems::*> implied;
  for (const auto& [is_there, name, place] :
       {std::tuple(book.has_bid, "iv_bid", &RowProblems::bid),
        std::tuple(book.has_ask, "iv_ask", &RowProblems::ask),
        std::tuple(book.has_middle(), "implied_volatility", &RowProblems::quote)}) {
    if (!is_there) continue;
    prices.columns.emplace_back(name);
    implied.push_back(place);
  }
  for (std::size_t n = 0; n < book.rows.size(); ++n) {
    const input::BookRow& row = book.rows[n];
    const RowProblems& own = places[n];
    const option::Quote* const quote = own.priced ? &quotes[*own.priced] : nullptr;
    prices.ids.push_back(row.id);
    add_greeks(row, quote, columns, prices.values);
    for (const auto place : implied)
      prices.values.push_back(own.*place ? quotes[*(own.*place)].greeks[Greeks::implied_volatility]
                                         : unknown);
    if (!implied.empty()) prices.statuses.push_back(status_of(row, own, quotes));
    if (quote != nullptr && quote->note) console.warn(row.place + ": " + *quote->note);
    if (quote == nullptr || !quote->failure) continue;
    console.error(row.place + ": " + *quote->failure);
    if (prices.status == ExitStatus::done) prices.status = ExitStatus::numerics_failed;
  }
  return prices;
}

ExitStatus price_command(const PriceOptions& options, Console& console, const Communicator& comm) {
  input::BookDefaults defaults = options.market.empty()
                                     ? input::BookDefaults{}
                                     : input::parse_market(input::read_bytes(options.market), options.market);
  defaults.exercise = options.exercise;
  const input::Book book = input::read_book(options.book, defaults);
  if (!options.smile.empty() && (!book.has_middle() || options.smile.extension() != ".svg"))
    throw InputError(
        "--smile: expected a file name that ends in .svg, and a book with a column quote, or with bid and "
        "ask");
  const BookPrices prices = price_book(book, options, console, comm);
  console.print(csv_of(book, prices));
  if (!options.smile.empty() && comm.number() == 0) write_text(options.smile, svg_of(smile_of(book, prices)));
  return prices.status;
}

}  // namespace heptad

#include "miniapp/price/price.hpp"

#include <fmt/format.h>

#include <cmath>

#include "discretization/models/option/pricer.hpp"
#include "miniapp/commands/machine.hpp"
#include "postprocess/files/escape.hpp"
#include "solvers/base/phrases.hpp"

namespace heptad {
namespace {

using option::Greeks;

// The problems go to the ranks round-robin, since neighbours in a book tend to be equally hard.
std::vector<option::Quote> price_on(const Communicator& comm, Context& context,
                                    const std::vector<option::Problem>& problems) {
  if (!comm.is_parallel()) return option::price(context, problems);
  std::vector<option::Problem> own;
  for (std::size_t n = comm.number(); n < problems.size(); n += comm.count()) own.push_back(problems[n]);
  std::vector<Greeks> greeks;
  std::string remarks;
  for (const option::Quote& quote : option::price(context, own)) {
    greeks.push_back(quote.greeks);
    remarks += quote.failure.value_or("") + '\0' + quote.note.value_or("") + '\0';
  }

  greeks = comm.allgatherv(greeks);
  const std::vector<char> all_remarks = comm.allgatherv(std::vector(remarks.begin(), remarks.end()));
  const char* remark = all_remarks.data();
  const auto next_remark = [&] {
    const std::string text = remark;
    remark += text.size() + 1;
    return text.empty() ? std::nullopt : std::optional(text);
  };
  std::vector<option::Quote> quotes(problems.size());
  auto next_greeks = greeks.begin();
  for (int rank = 0; rank < comm.count(); ++rank) {
    for (std::size_t n = rank; n < quotes.size(); n += comm.count())
      quotes[n] = {*next_greeks++, next_remark(), next_remark()};
  }
  return quotes;
}

}  // namespace

BookPrices price_book(input::Book book, const PriceOptions& options, Console& console,
                      const Communicator& comm, std::function<void()> poll) {
  for (const std::string& warning : book.warnings) console.warn(warning);
  for (const std::string& note : book.notes) console.note(note);
  BookPrices prices;
  std::vector<option::Problem> problems;
  for (input::BookRow& row : book.rows) {
    if (row.problem) {
      problems.push_back(std::move(*row.problem));
      problems.back().tolerance = options.tolerance;
      problems.back().vega_and_rho = !options.skip_vega_and_rho;
    } else {
      console.error(row.fault);
      prices.status = ExitStatus::bad_input;
    }
  }

  Context context(choose_backend(options.backend, console, comm), comm.apart());
  context.set_poll(std::move(poll));
  console.show_status("pricing " + count_text(std::ssize(problems), "option"));
  const std::vector<option::Quote> quotes = price_on(comm, context, problems);
  console.clear_status();

  const std::vector<int> columns = Greeks::places(option::max_assets, !options.skip_vega_and_rho);
  for (const int place : columns) prices.columns.emplace_back(Greeks::names[place]);
  std::size_t next = 0;
  for (const input::BookRow& row : book.rows) {
    prices.ids.push_back(row.id);
    if (!row.problem) {
      prices.values.insert(prices.values.end(), columns.size(), std::nan(""));
      continue;
    }
    const option::Quote& quote = quotes[next];
    const std::vector<int> own = Greeks::places(problems[next++].market.asset_count(), true);
    for (const int place : columns) {
      const bool is_known = std::ranges::count(own, place) > 0 && std::isfinite(quote.greeks[Greeks::price]);
      prices.values.push_back(is_known ? quote.greeks[place] : std::nan(""));
    }
    if (quote.note) console.warn(row.place + ": " + *quote.note);
    if (quote.failure) console.error(row.place + ": " + *quote.failure);
    if (quote.failure && prices.status == ExitStatus::done) prices.status = ExitStatus::numerics_failed;
  }
  return prices;
}

// Adding zero turns -0 into 0.
ExitStatus price_command(const PriceOptions& options, Console& console, const Communicator& comm) {
  const BookPrices prices = price_book(input::read_book(options.book), options, console, comm);
  std::string text = "id";
  for (const std::string& column : prices.columns) text += ',' + column;
  auto value = prices.values.begin();
  for (const std::string& id : prices.ids) {
    text += '\n' + csv_text(id);
    for (std::size_t n = 0; n < prices.columns.size(); ++n, ++value)
      text += std::isfinite(*value) ? fmt::format(",{:.{}g}", *value + 0.0, n == 0 ? 12 : 8) : ",";
  }
  console.print(text + '\n');
  return prices.status;
}

}  // namespace heptad

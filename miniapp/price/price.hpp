// heptad price: values a book of options, and prints CSV.
#pragma once

#include "discretization/models/option/input.hpp"
#include "miniapp/commands/commands.hpp"
#include "miniapp/price/book.hpp"

namespace heptad {

struct PriceOptions {
  static constexpr input::Range tolerances = option::tolerance_range;

  std::filesystem::path book;
  std::optional<Backend> backend;
  double tolerance = option::default_tolerance;
  bool skip_vega_and_rho = false;
  std::optional<double> relative_tolerance{};
  std::filesystem::path market{};
  std::optional<option::Exercise> exercise{};
  std::filesystem::path smile{};
};

struct BookPrices {
  std::vector<std::string> columns;
  std::vector<std::string> ids;
  std::vector<double> values;  // [row][column]; NaN where a row is at fault, or its option lacks the column
  std::vector<std::string> statuses;  // of each row's quotes; none if the book has no quotes
  ExitStatus status = ExitStatus::done;
};

// A row that is invalid or cannot be priced is an error on the console, and does not stop the others. `poll`
// may throw to cancel the work.
BookPrices price_book(const input::Book& book, const PriceOptions& options, Console& console,
                      const Communicator& comm, std::function<void()> poll = {});

ExitStatus price_command(const PriceOptions& options, Console& console, const Communicator& comm);

}  // namespace heptad

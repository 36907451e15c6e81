// Prices options by refining them together, level by level, until each meets its own tolerance.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "discretization/models/option/greeks.hpp"
#include "discretization/models/option/implied.hpp"
#include "discretization/models/option/mesh.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad::option {

// One weighted term of today's value, as a function of the prices.
struct Surface {
  double weight;
  Nodes nodes;
  std::vector<double> values;  // [z][y][x]
  std::optional<Barrier> barrier;
};

struct Quote {
  Greeks greeks;
  std::optional<std::string> failure{};  // if set, `greeks` is the best that was found, and may be NaN
  std::optional<std::string> note{};
  QuoteStatus status = QuoteStatus::ok;  // of the search for an implied volatility

  // The size of the finest solve; empty if none was needed.
  Box nodes{};
  Count steps = 0;
  std::vector<Surface> surfaces{};  // the finest first
};

// Is told now and then how many options are complete.
using Progress = std::function<void(std::size_t)>;

// The problems must pass the checks of validation.hpp. One with a quote is priced at its implied volatility,
// unless it is `price_only`.
std::vector<Quote> price(Context& context, std::span<const Problem> problems, bool keep_surfaces = false,
                         const Progress& progress = {});

}  // namespace heptad::option

#include <fmt/format.h>

#include <set>

#include "discretization/models/option/implied.hpp"
#include "discretization/models/option/input.hpp"
#include "discretization/schema/table_section.hpp"
#include "miniapp/input/arrays.hpp"
#include "miniapp/input/yaml.hpp"
#include "miniapp/price/book.hpp"

namespace heptad::input {
namespace {

using namespace option;

constexpr std::array model_names{
    "black_scholes_1", "black_scholes_2", "black_scholes_3", "merton_1", "merton_2", "heston", "bates"};

// Remembers which cells were asked for, so that none is silently ignored.
class RowCells {
 public:
  explicit RowCells(const Value& row) : row_(row) {}

  const Value* find(const std::string& column) {
    used_.insert(column);
    return row_.find(column);
  }

  const Value& need(const std::string& column, std::string_view by) {
    if (const Value* value = find(column)) return *value;
    location(column).refuse(fmt::format("the cell is blank or its column is missing; {} needs it", by));
  }

  std::optional<double> number(const std::string& column) {
    const Value* const value = find(column);
    return value != nullptr ? std::optional(value->number()) : std::nullopt;
  }

  SourceLocation location(const std::string& column) const { return {row_.location.place, column}; }

  // A sheet may hold 0 where it means nothing.
  void refuse_unused(std::string_view model) const {
    for (const Value& cell : row_.items) {
      if (cell.kind == Kind::number && cell.number() != 0 && !used_.contains(cell.name))
        cell.location.refuse(fmt::format("found {}, which has no use in this {} option; leave the cell blank",
                                         cell.text, model));
    }
  }

 private:
  const Value& row_;
  std::set<std::string> used_{"strike", "maturity_years"};
};

std::string model_of(const Value& row, const Market& shared) {
  if (const Value* model = row.find("model")) return model->text;
  const auto has = [&](std::string_view column) {
    return row.find(column) != nullptr && row[column].number() != 0;
  };
  const bool jumps = has("jump_intensity") || shared.has_jumps();
  if (has("heston_v0") || has("heston_theta") || shared.heston) return jumps ? "bates" : "heston";
  const int assets = std::max(1 + (has("spot2") ? 1 : 0) + (has("spot3") ? 1 : 0), shared.asset_count());
  return fmt::format("{}_{}", jumps && assets < 3 ? "merton" : "black_scholes", assets);
}

// Puts the row's own cells over the shared market. The first asset's volatility is left to the caller.
Market market_of_row(RowCells& cells, const std::string& model, const BookDefaults& defaults) {
  Market market = defaults.market.value_or(Market{});
  const auto take = [&](const std::string& column, auto& target, bool is_shared) {
    if (!is_shared || cells.find(column) != nullptr) target = cells.need(column, model).number();
  };
  take("rate", market.rate, defaults.has_rate);
  const bool shares_heston = market.heston.has_value();
  Heston heston = std::exchange(market.heston, std::nullopt).value_or(Heston{});
  if (model == "heston" || model == "bates") {
    take("heston_v0", heston.v0, shares_heston);
    take("heston_kappa", heston.kappa, shares_heston);
    take("heston_theta", heston.theta, shares_heston);
    take("heston_vol_of_var", heston.vol_of_var, shares_heston);
    take("heston_rho", heston.rho, shares_heston);
    market.heston = heston;
  }
  const bool jumps = model.starts_with("merton") || model == "bates";
  const int shared_assets = market.asset_count();
  const int shared_jumps = market.has_jumps() ? std::max(shared_assets, 1) : 0;
  const int assets = market.heston ? 1 : model.back() - '0';
  market.assets.resize(assets);
  if (!jumps) market.jumps = {};
  for (int a = 0; a < assets; ++a) {
    const std::string n = std::to_string(a + 1);
    take("spot" + n, market.assets[a].spot, a < shared_assets);
    if (a > 0) take("vol" + n, market.assets[a].volatility, defaults.has_volatility[a]);
    take("dividend_yield" + n, market.assets[a].yield, true);
    for (int b = 0; b < a; ++b)
      take(fmt::format("corr{}{}", b + 1, n), market.correlation[pair_of(b, a)], a < shared_assets);
    if (!jumps) continue;
    take("jump_log_mean" + n, market.jumps.log_mean[a], a < shared_jumps);
    take("jump_log_sd" + n, market.jumps.log_sd[a], a < shared_jumps);
  }
  if (jumps) take("jump_intensity", market.jumps.intensity, shared_jumps > 0);
  if (jumps && assets == 2) take("jump_corr", market.jumps.correlation, shared_jumps == 2);
  if (assets == 3) require_possible_correlations(market, cells.location("corr23"));
  return market;
}

Barrier read_barrier(const Value& type, RowCells& cells) {
  const auto kind = type.choice<BarrierKind>();
  const double rebate = cells.number("barrier_rebate").value_or(0);
  if (kind < BarrierKind::knock_out)
    return Barrier::single(kind, cells.need("barrier_level", "a barrier").number(), rebate);
  Barrier barrier{.knocks_in = kind == BarrierKind::knock_in, .rebate = rebate};
  barrier.upper = cells.number("barrier_upper").value_or(barrier.upper);
  if (std::isinf(barrier.upper) || cells.find("barrier_lower") != nullptr)
    barrier.lower = cells.need("barrier_lower", "a barrier without barrier_upper").number();
  if (barrier.lower >= barrier.upper)
    cells.location("barrier_lower").refuse("expected a level below barrier_upper");
  return barrier;
}

Contract read_contract(const Value& row, RowCells& cells, int assets, Exercise usual) {
  Contract contract{.maturity = row["maturity_years"].number(), .exercise = usual};
  if (const Value* exercise = row.find("exercise")) contract.exercise = exercise->choice<Exercise>();
  read_payoff(row, assets, contract);
  if (contract.payoff.is_constant())
    row["payoff"].location.refuse(
        fmt::format("found {}; expected {} of the prices", row["payoff"].text, describe(payoff_type())));
  for (const char* level : {"barrier_level", "barrier_lower", "barrier_upper"}) {
    if (row.find(level) != nullptr) cells.need("barrier_type", level);
  }
  if (const Value* type = row.find("barrier_type")) {
    contract.barrier = read_barrier(*type, cells);
    require_supported_barrier(contract, type->location);
  }
  return contract;
}

// Some vendors give strikes in thousandths, and a quote would then imply a volatility of several hundred per
// cent.
void require_likely_strike(const Problem& problem, const RowCells& cells) {
  const double ratio = problem.contract.strike.value_or(0) / problem.market.assets[0].spot;
  if (ratio > 50)
    cells.location("strike").refuse(fmt::format(
        "the strike is {:.3g} times the spot; is it in thousandths? Give both in one unit", ratio));
}

}  // namespace

Type book_row_type(const BookDefaults& defaults) {
  const auto unless = [](bool is_shared) { return is_shared ? optional : required; };
  const auto column = [](std::string_view name, Range range, std::string_view help) {
    return optional(name, number(range), help);
  };
  return record(
      "book",
      {
          optional("model", choice(words_of(model_names)),
                   "By default, that which the row's cells describe."),
          optional("exercise", choice({exercise_names[0], exercise_names[1]}),
                   "By default that of `--exercise`, or European."),
          required("payoff", payoff_type(), "What exercise pays."),
          column("strike", price_range, "Blank for `exchange`."),
          required("maturity_years", number(maturity_range),
                   "From today. With `--market`, a column `expiry` of dates may stand for it."),
          unless(defaults.has_rate)("rate", number(rate_range),
                                    "Continuously compounded, per year. Not needed with `--market`."),
          optional("barrier_type", choice(words_of(barrier_names)),
                   "A [barrier](#barrier) on the first asset."),
          column("barrier_level", price_range, "Its level."),
          column("barrier_lower", price_range, "The lower level of `knock_out` or `knock_in`."),
          column("barrier_upper", price_range, "The upper level."),
          column("barrier_rebate", amount_range, "By default 0."),
          unless(defaults.market && !defaults.market->assets.empty())(
              "spot1", number(price_range), "Today's price of the first asset. Not needed with `--market`."),
          column("bid", amount_range, "A market price, which gives `iv_bid`."),
          column("ask", amount_range, "Likewise `iv_ask`."),
          column("quote", amount_range,
                 "Likewise `implied_volatility`; by default the middle of bid and ask."),
          column("spot2", price_range, "Of the second."),
          column("spot3", price_range, "Of the third."),
          column("vol1", volatility_range, "The volatility of the first asset, as a fraction."),
          column("vol2", volatility_range, "Of the second."),
          column("vol3", volatility_range, "Of the third."),
          column("dividend_yield1", rate_range, "The yield of the first asset; by default 0."),
          column("dividend_yield2", rate_range, "Of the second."),
          column("dividend_yield3", rate_range, "Of the third."),
          column("corr12", correlation_range, "The correlation of the first and the second asset."),
          column("corr13", correlation_range, "Of the first and the third."),
          column("corr23", correlation_range, "Of the second and the third."),
          column("heston_v0", variance_range, "This and the next four are the [heston](#heston) keys."),
          column("heston_kappa", kappa_range, "The rate of reversion."),
          column("heston_theta", variance_range, "The long-run variance."),
          column("heston_vol_of_var", volatility_range, "The volatility of the variance."),
          column("heston_rho", correlation_range, "Its correlation with the asset."),
          column("jump_intensity", intensity_range, "This and the next five are the [jumps](#jumps) keys."),
          column("jump_log_mean1", log_mean_range, "The mean log jump of the first asset."),
          column("jump_log_mean2", log_mean_range, "Of the second."),
          column("jump_log_sd1", log_sd_range, "The standard deviation for the first asset."),
          column("jump_log_sd2", log_sd_range, "For the second."),
          column("jump_corr", correlation_range, "The correlation of the two jumps."),
      });
}

void read_book_row(const Value& values, const BookDefaults& defaults, bool is_chain, BookRow& row) {
  RowCells cells(values);
  const std::string model = defaults.market ? model_of(values, *defaults.market) : model_of(values, {});
  Problem problem{.market = market_of_row(cells, model, defaults), .contract = {}};
  problem.contract = read_contract(values, cells, problem.market.asset_count(),
                                   defaults.exercise.value_or(Exercise::european));
  row.quotes = {cells.number("bid"), cells.number("ask"), cells.number("quote")};
  if (!problem.market.heston) {
    const bool is_quoted = row.quotes.bid || row.quotes.ask || row.quotes.quote;
    const bool may_imply =
        has_implied_volatility(problem) && (is_quoted || (is_chain && !defaults.has_volatility[0]));
    if (is_quoted && cells.find("vol1") == nullptr) require_likely_strike(problem, cells);
    row.has_volatility = cells.find("vol1") != nullptr || !may_imply;
    if (cells.find("vol1") != nullptr || !(may_imply || defaults.has_volatility[0]))
      problem.market.assets[0].volatility = cells.need("vol1", model).number();
  }
  cells.refuse_unused(model);
  merge_dates(problem);
  require_sound_formulas(problem);
  row.problem = std::move(problem);
}

BookDefaults parse_market(const std::string& bytes, const std::filesystem::path& file) {
  Node root = read_document(plain_text(bytes, file.string()), file.string());
  if (root.find("market") == nullptr) {
    root.name = "market";
    root = {Shape::map, root.place, "", "", {root}};
  }
  // A whole case may serve too, so the keys that concern one contract are passed over.
  const Words of_one_contract{"format", "model",  "contract", "tolerance", "grid",
                              "time",   "solver", "results",  "output"};
  std::erase_if(root.items,
                [&](const Node& entry) { return std::ranges::count(of_one_contract, entry.name) > 0; });
  Type type = market_type();
  for (Key& key : type.keys) {
    if (key.presence == Presence::required) key.presence = Presence::optional;
  }
  const FileSource data(file.parent_path());
  const Value values =
      check(root,
            record("market file", {optional("parameters", constants(), ""),
                                   optional("tables", tables_type(), ""), required("market", type, "")}),
            "", [&](const Value& entry) { return data.table(entry); });
  const Value& market = values["market"];
  BookDefaults defaults{read_market(market, data), read_calendar(market), market.find("rate") != nullptr};
  for (int a = 0; a < defaults.market->asset_count(); ++a)
    defaults.has_volatility[a] = market["assets"].items[a].find("volatility") != nullptr;
  return defaults;
}

}  // namespace heptad::input

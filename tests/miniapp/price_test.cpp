// heptad price, and the reference prices. HEPTAD_ALL_OPTIONS=1 takes all of those, instead of a quick few.
#include <fmt/format.h>

#include <map>

#include "solvers/io/delimited_text.hpp"
#include "solvers/io/file_text.hpp"
#include "tests/discretization/models/option/closed_forms.hpp"
#include "tests/miniapp/invoke.hpp"
#include "tests/reference.hpp"

namespace heptad {
namespace {

using Record = std::map<std::string, std::string>;

std::vector<Record> records_of(const std::string& text) {
  io::Rows row({io::Lines("", text)});
  row.next();
  const std::vector<std::string> columns(row.cells().begin(), row.cells().end());
  std::vector<Record> records;
  while (row.next()) {
    Record& record = records.emplace_back();
    for (std::size_t n = 0; n < columns.size(); ++n) record[columns[n]] = row.cell(n);
  }
  return records;
}

double number(const Record& record, const std::string& column) { return std::stod(record.at(column)); }

class PriceCommand : public CommandTest {
 protected:
  static bool takes_all() { return std::getenv("HEPTAD_ALL_OPTIONS") != nullptr; }

  static std::vector<Record> reference(const char* name) {
    const std::filesystem::path file = reference_folder() / "options" / name;
    return exists(file) ? records_of(io::read_file_text(file, 1 << 20).text) : std::vector<Record>();
  }

  // Returns the number of rows whose error exceeds its estimate.
  int expect_values(const std::vector<Record>& rows) {
    std::string book;
    for (const auto& [column, cell] : rows[0]) book += column + ',';
    for (const Record& row : rows) {
      book += '\n';
      for (const auto& [column, cell] : row) book += cell + ',';
    }
    const Reply reply =
        heptad({"price", scratch.write("book.csv", book), "--tolerance", "1e-3", "--skip-vega-and-rho"});
    EXPECT_THAT(reply, exits(0));
    const std::vector<Record> found = records_of(reply.out);
    int exceeded = 0;
    for (std::size_t n = 0; n < rows.size(); ++n) {
      SCOPED_TRACE(rows[n].at("id"));
      const double error = std::abs(number(found.at(n), "price") - number(rows[n], "value"));
      EXPECT_LE(error, 1e-3 + number(rows[n], "value_abs_accuracy"));
      exceeded += error > number(found[n], "error_estimate") ? 1 : 0;
      for (const char* delta : {"delta1", "delta2"}) {
        if (rows[n].at(delta).empty()) continue;
        EXPECT_NEAR(number(found[n], delta), number(rows[n], delta), 2e-3);
      }
    }
    return exceeded;
  }
};
INSTANTIATE_TEST_SUITE_P(On, PriceCommand, each_backend(), backend_label);

TEST_P(PriceCommand, MatchesTheReferencePrices) {
  std::vector<Record> rows = reference("options.csv");
  if (rows.empty()) GTEST_SKIP() << "no reference prices; set HEPTAD_REFERENCE";
  const Arguments slow{"P26", "P27", "P29", "P31", "P51", "P53", "P54",
                       "P55", "P56", "P57", "P58", "P59", "P60"};
  if (!takes_all())
    std::erase_if(rows, [&](const Record& row) { return std::ranges::count(slow, row.at("id")) > 0; });
  EXPECT_LE(expect_values(rows), 3);
}

TEST_P(PriceCommand, MatchesTheTablesOfAmericanOptionsWithJumps) {
  const std::vector<Record> sets = reference("options.csv");
  std::vector<Record> rows = reference("merton-american-tables.csv");
  if (rows.empty()) GTEST_SKIP() << "no reference prices; set HEPTAD_REFERENCE";
  if (!takes_all()) rows = {rows[8]};
  for (Record& row : rows) {
    row["id"] = fmt::format("set {} {} {} {}", row["set"], row["payoff"], row["spot1"], row["spot2"]);
    const std::string with_its_market = std::array{"P50", "P53", "P57"}[std::stoi(row["set"]) - 1];
    row.merge(Record(
        *std::ranges::find_if(sets, [&](const Record& set) { return set.at("id") == with_its_market; })));
  }
  // The estimate is to hold for about 49 options in 50.
  EXPECT_LE(expect_values(rows), takes_all() ? 3 : 0);
}

TEST_P(PriceCommand, PricesTheGoodRowsAndReportsTheBad) {
  const Reply reply = heptad({"price", scratch.write("book.csv",
                                                     "id,payoff,strike,maturity_years,rate,spot1,vol1\n"
                                                     "bad,put,100,1,0.05,100,twenty\n"
                                                     "\"=1+1, \"\"x\"\"\",put,100,1,0.05,100,0.2\n")});
  EXPECT_THAT(reply, exits(2, "book.csv:2: vol1: found 'twenty'"));
  const std::vector<Record> found = records_of(reply.out);
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].at("price"), "");
  EXPECT_EQ(found[1].at("id"), "'=1+1, \"x\"");
  EXPECT_EQ(found[1].at("delta2"), "");
  const option::Plain plain{100, 100, 1, 0.05, 0, 0.2};
  EXPECT_NEAR(number(found[1], "price"), plain.put(), 1e-3);
  EXPECT_NEAR(number(found[1], "vega1"), plain.slope(&option::Plain::sigma), 1e-2);
}

TEST_P(PriceCommand, ReadsADesksOwnHeadingsAndNamesTheUnusedOnce) {
  const Reply reply =
      heptad({"price", scratch.write("book.csv",
                                     "Desk;Type;Strike;Maturity;Rate;Spot;Vol;q\n"
                                     "A;P;1.250,00;0,5;4%;1.300;25%;2%\nB;C;1;1;0;1;20%;-\n")});
  const std::string note = "these columns are not used: 'Desk'\n";
  ASSERT_THAT(reply, exits(0, note));
  EXPECT_EQ(reply.err.find(note), reply.err.rfind(note));
  EXPECT_NEAR(number(records_of(reply.out).at(0), "price"),
              (option::Plain{1300, 1250, 0.5, 0.04, 0.02, 0.25}.put()), 1e-3);
}

TEST_P(PriceCommand, PricesTheShippedBookAndRefusesABadTolerance) {
  const Reply reply = heptad({"price", "cases/option/book.csv", "--tolerance", "1e-2"});
  ASSERT_THAT(reply, exits(0));
  for (const Record& row : records_of(reply.out)) EXPECT_LE(number(row, "error_estimate"), 1e-2);
  EXPECT_THAT(heptad({"price", "cases/option/book.csv", "--tolerance", "0"}), exits(2, "--tolerance"));
}

// Writes a row of desk.csv as a case.
std::string case_of(const Record& row) {
  const auto key = [&](const char* name, const char* column) {
    return row.at(column).empty() ? "" : fmt::format("{}: {}, ", name, row.at(column));
  };
  const auto spelt = [&](const char* column, const std::map<char, std::string>& marks) {
    std::string text;
    for (const char letter : row.at(column))
      text += marks.contains(letter) ? marks.at(letter) : std::string(1, letter);
    return text;
  };
  const auto list = [&](const char* column) {
    return '[' + spelt(column, {{' ', ", "}, {'|', "], ["}}) + ']';
  };
  const auto has = [&](const char* column) { return !row.at(column).empty(); };
  std::string asset = key("spot", "spot") + key("volatility", "vol") + key("volatility", "local_vol") +
                      key("dividend_yield", "dividend_yield");
  if (has("dividends"))
    asset += "dividends: [{date: " + spelt("dividends", {{':', ", amount: "}, {' ', "}, {date: "}}) + "}]";
  if (has("local_vol_table"))
    asset += fmt::format("volatility: {{times: {}, spots: {}, values: [{}]}}", list("local_vol_times"),
                         list("local_vol_spots"), list("local_vol_table"));
  std::string market = key("date", "valuation_date") + key("day_count", "day_count") + key("rate", "rate") +
                       "assets: [{" + asset + "}], ";
  if (has("zero_curve"))
    market += "rate: {" + key("interpolation", "curve_interpolation") + "zero: {" +
              spelt("zero_curve", {{':', ": "}, {' ', ", "}}) + "}}";
  if (has("heston_v0")) {
    market += "heston: {" + key("v0", "heston_v0") + key("kappa", "heston_kappa") +
              key("theta", "heston_theta") + key("vol_of_var", "heston_vol_of_var") +
              key("rho", "heston_rho") + "}, jumps: {" + key("intensity", "jump_intensity") +
              key("log_mean", "jump_log_mean") + key("log_sd", "jump_log_sd") + "}";
  }
  std::string contract = key("payoff", "payoff") + key("strike", "strike") + key("maturity", "expiry_date") +
                         key("exercise", "exercise") + key("quote", "market_price");
  if (has("barrier_type")) {
    contract += "barrier: {" + key("type", "barrier_type") + key("lower", "barrier_lower") +
                key("upper", "barrier_upper") +
                (has("fixing_dates") ? "dates: " + list("fixing_dates") : "") + "}";
  }
  const std::string result =
      has("market_price") ? "implied_volatility: {within: 1e-4" : "price: {within: 1e-3";
  return fmt::format("model: option\nmarket: {{{}}}\ncontract: {{{}}}\nresults: {{{}, expect: {}}}}}\n",
                     market, contract, result, row.at("value"));
}

TEST_P(PriceCommand, MatchesTheProblemsOfADesk) {
  const std::vector<Record> rows = reference("desk.csv");
  if (rows.empty()) GTEST_SKIP() << "no reference prices; set HEPTAD_REFERENCE";
  for (const Record& row : rows) {
    if (row.at("kind") == "asian") continue;
    EXPECT_THAT(heptad({"verify", scratch.write("desk.yaml", case_of(row))}), exits(0)) << row.at("id");
  }
}

TEST_P(PriceCommand, TheShippedChainGoesFromQuotesToVolatilitiesAndBack) {
  const Reply reply = heptad({"price", "cases/option/chain.csv", "--market", "cases/option/quoted.yaml",
                              "--smile", scratch.path("smile.svg")});
  ASSERT_THAT(reply, exits(0));
  EXPECT_THAT(scratch.read("smile.svg"), testing::HasSubstr("0.452 years"));
  std::string book = "expiry,type,strike,vol,was\n";
  for (const Record& row : records_of(reply.out)) {
    for (const std::string side : {"bid", "ask"}) {
      EXPECT_EQ(row.at("iv_" + side).empty(), row.at("status").find(side + "_below") != std::string::npos);
      if (row.at("iv_" + side).empty()) continue;
      book += fmt::format("{},{},{},{},{}\n", row.at("expiry"), row.at("type"), row.at("strike"),
                          row.at("iv_" + side), row.at(side));
    }
  }
  const std::vector<Record> back =
      records_of(heptad({"price", scratch.write("back.csv", book), "--market", "cases/option/quoted.yaml",
                         "--exercise", "american", "--relative-tolerance", "2e-6", "--skip-vega-and-rho"})
                     .out);
  EXPECT_EQ(back.size(), 82);
  for (const Record& row : back) EXPECT_NEAR(number(row, "price"), number(row, "was"), 1e-3);
}

class Chains : public CommandTest {
 protected:
  static std::string market(const std::string& rate) {
    return fmt::format("date: 2027-01-04\nrate: {}\nassets: [{{spot: 100}}]\n", rate);
  }

  Reply price(const std::string& chain, const std::string& rate = "0.05") {
    return heptad(
        {"price", scratch.write("chain.csv", chain), "--market", scratch.write("market.yaml", market(rate))});
  }

  // To 13 April, at a volatility of 0.3.
  const option::Plain plain{100, 105, 99.0 / 365, 0.05, 0, 0.3};
  const std::string call = fmt::format("{:.6f}", plain.call());
  const std::string put = fmt::format("{:.6f}", plain.put());
};
INSTANTIATE_TEST_SUITE_P(On, Chains, each_backend(), backend_label);

TEST_P(Chains, VendorsLayoutsGiveTheSameVolatilities) {
  for (const char* layout :
       {"Expiration,Type,Strike,Bid,Ask,IV,Last\n04/13/2027,C,105,{0},{0},950,1\n04/13/"
        "2027,P,105,{1},{1},0,1\n",
        "underlying;expiry;right;strike;mid\nXYZ;13-Apr-27;call;105;{0}\nXYZ;13-Apr-27;put;105;{1}\n",
        "contractSymbol,lastTradeDate,bid,ask\nXYZ270413C00105000,2027-01-04,{0},{0}\nXYZ270413P00105000,"
        "2027-01-04,{1},{1}\n",
        "XYZ Inc.\n\nExpiration Date,Calls,Bid,Ask,Strike,Puts,Bid,Ask\nTue Apr 13 "
        "2027,XYZ270413C00105000,{0},{0},105,XYZ270413P00105000,{1},{1}\n",
        "expiry,Puts,Bid,Ask,Vol,Strike,Calls,Bid,Ask,Vol\n2027-04-13,,{1},{1},3,105,,{0},{0},2\n",
        "[EXPIRE_DATE],[C_BID_PRICE],[C_ASK],[STRIKE],[P_BID_PRICE],[P_ASK]\n2027-04-13,{0},{0},105,{1},{1}"
        "\n",
        "exdate,strike,c_bid,c_ask,p_bid,p_ask\n20270413,105,{0},{0},{1},{1}\n"}) {
    const std::string chain = fmt::format(fmt::runtime(layout), call, put);
    if (!chain.starts_with("underlying")) {
      EXPECT_THAT(price(chain), exits(2, "does not say how they are exercised; give --exercise")) << layout;
    }
    const Reply reply = heptad({"price", scratch.write("chain.csv", chain), "--market",
                                scratch.write("market.yaml", market("0.05")), "--exercise", "european"});
    ASSERT_THAT(reply, exits(0)) << layout;
    const std::vector<Record> rows = records_of(reply.out);
    ASSERT_EQ(rows.size(), 2);
    for (const Record& row : rows) EXPECT_NEAR(number(row, "implied_volatility"), 0.3, 1e-4) << layout;
    EXPECT_NEAR(number(rows[1], "price"), plain.put(), 1e-3);
  }
}

TEST_P(Chains, EachRowGetsAStatusAndKeepsItsCells) {
  const Reply reply = price(
      "expiry,type,strike,bid,ask,Status,net\n2027-04-13,C,105,0,5,=1,-0.5\n2027-04-13,C,105,5,4\n2027-04-13,"
      "C,105,N/A,--\n2027-04-13,C,105,4,101\n2026-12-18,C,105,4,5\n");
  EXPECT_THAT(reply, exits(2, "chain.csv:6: expiry: found '2026-12-18'"));
  std::vector<std::string> statuses;
  const std::vector<Record> rows = records_of(reply.out);
  std::ranges::transform(rows, std::back_inserter(statuses),
                         [](const Record& row) { return row.at("status"); });
  EXPECT_THAT(statuses, testing::ElementsAre("bid_below_lower_bound", "crossed", "no_quote",
                                             "ask_above_upper_bound", "invalid"));
  EXPECT_EQ(rows.at(0).at("iv_bid"), "");
  EXPECT_EQ(rows[0].at("input_Status"), "'=1");
  EXPECT_EQ(rows[0].at("net"), "-0.5");
}

TEST_P(Chains, AnAmbiguousDateIsRefusedWithBothReadings) {
  const std::string rows = ",type,strike,quote\n03/09/2027,C,105,5\n";
  EXPECT_THAT(price("expiry" + rows), exits(2, "3 September 2027 or 9 March 2027"));
  EXPECT_EQ(records_of(price("expiry (DD/MM/YYYY)" + rows).out).at(0).at("price"),
            records_of(price("expiry,type,strike,quote\n2027-09-03,C,105,5\n").out).at(0).at("price"));
  EXPECT_THAT(heptad({"price", scratch.write("alone.csv",
                                             "expiry,type,strike,spot,rate,vol\n2027-09-03,C,1,1,0,0.2\n")}),
              exits(2, "give --market"));
}

TEST_P(Chains, RowsOfAnotherMarketAreRefused) {
  EXPECT_THAT(price("expiry,type,strike,quote\n2027-09-03,C,105000,5\n"), exits(2, "in thousandths"));
  EXPECT_THAT(price("quote_date,expiry,type,strike,quote\n2027-01-05,2027-09-03,C,105,5\n"),
              exits(2, "not the market's date"));
  EXPECT_THAT(price("ticker,expiry,type,strike,quote\nA,2027-09-03,C,105,5\nB,2027-09-03,C,105,5\n"),
              exits(2, "its own market"));
}

TEST_P(Chains, CurvesComeFromFiles) {
  const std::string chain = fmt::format("expiry,type,strike,quote\n2027-04-13,C,105,{}\n", call);
  for (const std::string& curve : {std::string("Date;Zero rate (%)\n13.04.2027;5,0\n13.04.2028;3,0\n"),
                                   std::string("0.5,0.05\n1,0.02\n"),
                                   fmt::format("tenor,date,discount\n3M,2027-04-13,{}\n1Y,2028-01-04,0.97\n",
                                               std::exp(-0.05 * plain.years))}) {
    scratch.write("curve.csv", curve);
    const Reply reply = price(chain, "{file: curve.csv}");
    ASSERT_THAT(reply, exits(0)) << curve;
    EXPECT_NEAR(number(records_of(reply.out).at(0), "implied_volatility"), 0.3, 1e-4) << curve;
  }
  scratch.write("curve.csv", "date,rate\n2027-04-13,5.1\n2028-01-04,4\n");
  EXPECT_THAT(price(chain, "{file: curve.csv}"), exits(2, "curve.csv:2"));
}

}  // namespace
}  // namespace heptad

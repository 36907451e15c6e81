#include "miniapp/price/book_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "discretization/models/option/payoff.hpp"
#include "miniapp/input/yaml.hpp"
#include "miniapp/price/chain.hpp"
#include "solvers/io/cell_numbers.hpp"
#include "solvers/io/dates.hpp"

namespace heptad::input {
namespace {

using io::Heading;
using io::Rows;

bool contains(const Words& words, std::string_view word) { return std::ranges::count(words, word) > 0; }

// Where several headings could mean one key, the column of the lowest rank is used.
enum class Rank : std::uint8_t { own, usual, possible, type };

struct Meaning {
  const Key* key;
  Rank rank;
};

using Meanings = std::map<std::string, Meaning, std::less<>>;

// The names are in the normalised spelling of `Heading::name`.
Meanings meanings_of_headings(const Type& row_type) {
  struct OtherNames {
    std::string_view key;
    Words usual;
    Words possible{};
    Words type{};
  };
  const std::vector<OtherNames> others{
      {"payoff", {"callput", "putcall", "cpflag"}, {"cp", "pc", "right"}, {"type", "optiontype"}},
      {"exercise", {"exercisestyle"}, {"exercisetype"}, {"style", "optionstyle"}},
      {"strike", {"strikeprice", "exerciseprice"}, {"k"}},
      {"maturity_years",
       {"maturity", "maturityinyears", "timetomaturity", "timetoexpiry", "yearstomaturity", "yearstoexpiry",
        "expiryyears", "t", "ttm", "years"},
       {"expiry", "expirydate", "expiration", "expirationdate", "expiredate", "expdate", "exdate",
        "maturitydate"}},
      {"bid", {"bidprice", "bestbid"}},
      {"ask", {"askprice", "bestask", "offer", "bestoffer"}},
      {"quote",
       {"mid", "midprice", "marketprice", "optionprice", "premium"},
       {"mark", "last", "lastprice", "lastsale", "price"}},
      {"rate", {"interestrate", "riskfreerate"}, {"r"}},
      {"spot1",
       {"spot", "spotprice", "underlyingprice", "stockprice", "underlyinglast", "s", "s0"},
       {"underlying"}},
      {"vol1", {"volatility", "volatility1"}, {"vol", "sigma", "impliedvol", "impliedvolatility", "iv"}},
      {"vol2", {"volatility2"}},
      {"vol3", {"volatility3"}},
      {"dividend_yield1", {"dividendyield", "divyield", "divyld"}, {"q"}},
  };
  Meanings meanings;
  for (const Key& key : row_type.keys) meanings[Heading(key.name).name] = {&key, Rank::own};
  for (const auto& [name, usual, possible, type] : others) {
    const Key* const key = meanings.at(Heading(name).name).key;
    for (const std::string_view other : usual) meanings[std::string(other)] = {key, Rank::usual};
    for (const std::string_view other : possible) meanings[std::string(other)] = {key, Rank::possible};
    for (const std::string_view other : type) meanings[std::string(other)] = {key, Rank::type};
  }
  return meanings;
}

// The headings are the row, among the first, that names the most required columns under any separator.
std::optional<io::DelimitedText> find_headings(const io::Lines& lines, std::string_view separators,
                                               const Meanings& meanings) {
  std::optional<io::DelimitedText> found;
  std::array<std::size_t, 3> best{};
  for (const char separator : separators) {
    Rows row({lines, separator});
    for (int n = 0; n <= io::max_title_rows && row.next(); ++n) {
      std::set<const Key*> keys;
      for (const std::string_view cell : row.cells().first(std::min(row.width(), max_book_columns))) {
        const auto meaning =
            cell.size() <= max_name_bytes ? meanings.find(Heading(unbracketed(cell)).name) : meanings.end();
        if (meaning != meanings.end()) keys.insert(meaning->second.key);
      }
      const std::size_t required = std::ranges::count(keys, Presence::required, &Key::presence);
      const std::array<std::size_t, 3> score{required, row.cell(0).starts_with('#') ? 0U : 1U, keys.size()};
      if (found && score <= best) continue;
      best = score;
      found = row.onward();
    }
  }
  return found;
}

// The first cell of a column that is not blank, among the first rows.
std::string first_cell(const BookLayout& layout, std::size_t column) {
  Rows row(layout.rows);
  for (int n = 0; n < 20 && row.next(); ++n) {
    if (!row.cell(0).starts_with("# ") &&
        row.cell(column).find_first_of("0123456789") != std::string_view::npos)
      return std::string(row.cell(column));
  }
  return "";
}

// Finds the headings that name a key, but do not mean it in this book.
class Homonyms {
 public:
  Homonyms(const BookLayout& layout, const Meanings& meanings, bool has_market) : has_market_(has_market) {
    for (std::size_t n = 0; n < layout.columns.size(); ++n) {
      const BookColumn& column = layout.columns[n];
      const std::string name = Heading(column.heading).name;
      const auto found = meanings.find(name);
      if (found == meanings.end() || column.holds_dates) continue;
      const bool may_be_volume =
          io::lower_case(column.heading) == "vol" &&
          first_cell(layout, n).find_first_of(".%") == std::string::npos &&
          (layout.rows.separator == ',' || first_cell(layout, n).find(',') == std::string::npos);
      if (may_be_volume || (has_market && (name == "iv" || name.starts_with("implied")))) {
        vendors_own_.insert(name);
      } else {
        keys_.insert(found->second.key->name);
      }
    }
  }

  bool holds(const std::string& name, const Meaning& meaning, const std::string& first_cell) const {
    const std::string_view key = meaning.key->name;
    const bool has_spread = keys_.contains("bid") || keys_.contains("ask");
    // Beside Heston's parameters, sigma is the volatility of the variance.
    if (name == "sigma") return keys_.contains("heston_v0");
    if (key == "vol1") return vendors_own_.contains(name) && (has_spread || keys_.contains("quote"));
    if (name == "underlying") return has_market_ && !io::is_number(first_cell);
    if (key == "maturity_years" && meaning.rank == Rank::possible && name != "expiry")
      return !io::is_timestamp(first_cell);
    if (key == "bid" || key == "ask")
      return meaning.rank != Rank::own && !has_market_ && keys_.contains("vol1");
    if (key != "quote" || meaning.rank == Rank::own) return false;
    return keys_.contains("vol1") || keys_.contains("heston_v0") ||
           (has_spread && meaning.rank == Rank::possible);
  }

  bool has_years() const { return keys_.contains("maturity_years"); }

 private:
  bool has_market_;
  std::set<std::string_view> keys_;
  std::set<std::string> vendors_own_;  // a volume or an implied volatility, if there are quotes
};

// Gives each key the column of the lowest rank. A heading with a unit ranks after the same without one.
void assign_keys(BookLayout& layout, const Meanings& meanings, bool has_market,
                 const SourceLocation& location) {
  for (std::size_t n = 0; n < layout.columns.size(); ++n) {
    const std::string name = Heading(layout.columns[n].heading).name;
    const auto found = meanings.find(name);
    layout.columns[n].holds_dates = found != meanings.end() && found->second.key->name == "maturity_years" &&
                                    name.find("years") == std::string::npos &&
                                    io::is_timestamp(first_cell(layout, n));
  }
  const Homonyms homonyms(layout, meanings, has_market);
  std::multimap<std::pair<Rank, bool>, std::pair<BookColumn*, const Key*>> candidates;
  for (BookColumn& column : layout.columns) {
    const Heading heading(column.heading);
    if (heading.name == "id") layout.id_column = &column - layout.columns.data();
    const auto found = meanings.find(heading.name);
    if (found == meanings.end() || (column.holds_dates && homonyms.has_years()) ||
        homonyms.holds(heading.name, found->second, first_cell(layout, &column - layout.columns.data())))
      continue;
    candidates.insert({{found->second.rank, !heading.unit.empty()}, {&column, found->second.key}});
  }
  std::map<const Key*, std::pair<std::pair<Rank, bool>, const BookColumn*>> taken;
  for (const auto& [rank, candidate] : candidates) {
    const auto [column, key] = candidate;
    const auto [first, is_new] = taken.insert({key, {rank, column}});
    column->is_type = rank.first == Rank::type;
    if (is_new || column->is_type) {
      column->key = key;
    } else if (first->second.first == rank) {
      location.refuse(fmt::format("the column {} is there twice, as {} and {}; remove or rename one",
                                  key->name, excerpt(first->second.second->heading),
                                  excerpt(column->heading)));
    }
  }
}

// Below the headings, a row without a digit or a payoff may give the units of the numbers.
std::vector<std::string> take_row_of_units(BookLayout& layout) {
  Rows row(layout.rows);
  if (!row.next() || row.line().rest().find_first_of("#0123456789") != std::string_view::npos) return {};
  bool has_unit = false;
  for (std::size_t n = 0; n < std::min(row.width(), layout.columns.size()); ++n) {
    const Key* const key = layout.columns[n].key;
    if (key == nullptr || io::is_blank_cell(row.cell(n))) continue;
    if (key->type.kind != Kind::number) return {};
    has_unit = true;
  }
  if (!has_unit) return {};
  layout.rows = row.rest();
  return {row.cells().begin(), row.cells().begin() + std::min(row.width(), layout.columns.size())};
}

void heed_unit(BookColumn& column, const std::string& unit, const SourceLocation& location) {
  const std::string name = Heading(column.heading).name;
  const auto has = [&](const Words& parts) {
    return std::ranges::any_of(parts,
                               [&](std::string_view part) { return unit.find(part) != std::string::npos; });
  };
  const bool is_maturity = column.key->name == "maturity_years";
  column.is_percentage = has({"%", "pct", "percent"});
  column.says_years = unit.starts_with('y') || unit == "inyears" || name.find("years") != std::string::npos;
  const bool is_plain = unit.empty() || column.is_percentage || has({"decimal", "fraction"}) ||
                        contains({"pa", "ann", "annual", "annualised", "annualized", "continuous"}, unit);
  const bool is_money = column.key->type.range.to > 1e6 && !has({"0", "cent", "pence"});
  if (is_maturity ? unit.empty() || column.says_years : is_plain || is_money) return;
  location.refuse(fmt::format("the column {} has the unit {}; expected {}", excerpt(column.heading),
                              excerpt(unit), is_maturity ? "years" : "plain numbers or per cent"));
}

std::string remedy_for_unused(const BookColumn& column, const BookLayout& layout) {
  const std::string name = Heading(column.heading).name;
  if (name == "dividends") return "list them in the file of --market";
  if (contains({"exercisedates", "exercisefrom", "barrierdates", "fixingdates"}, name))
    return "such an option needs a case";
  if (name.find("date") != std::string::npos) return "";
  const std::vector<std::string> words = io::words_in(column.heading);
  const std::array<std::pair<std::string_view, Words>, 5> hints{{
      {"dividend_yield1", {"dividend", "div", "yield", "yld"}},
      {"barrier_level", {"barrier", "knock", "knockout", "knockin"}},
      {"barrier_rebate", {"rebate"}},
      {"jump_intensity", {"jump"}},
      {"heston_v0", {"heston"}},
  }};
  for (const auto& [key, keywords] : hints) {
    const bool is_misspelt = name.size() > 6 && !suggestion(name, {key}).empty();
    if (!layout.has_own_column(key) &&
        (is_misspelt || std::ranges::find_first_of(words, keywords) != words.end()))
      return fmt::format("name it {} if that is what it holds", key);
  }
  return "";
}

void find_symbol_column(BookLayout& layout) {
  const auto has = [&](std::string_view key) {
    return std::ranges::any_of(layout.columns,
                               [&](const BookColumn& c) { return c.key != nullptr && c.key->name == key; });
  };
  if (has("payoff") && has("maturity_years")) return;
  for (std::size_t n = std::min<std::size_t>(layout.columns.size(), 64); n-- > 0;) {
    if (option_symbol(first_cell(layout, n))) layout.symbol_column = n;
  }
}

bool has_unused_expiry(const BookLayout& layout) {
  return std::ranges::any_of(layout.columns, [](const BookColumn& column) {
    return Heading(column.heading).name.starts_with("exp");
  });
}

void require_columns(const BookLayout& layout, const Type& row_type, const Rows& headings,
                     const SourceLocation& location) {
  for (const Key& key : row_type.keys) {
    if (layout.symbol_column != std::string::npos && (key.name == "payoff" || key.name == "maturity_years"))
      continue;
    if (key.presence != Presence::required || std::ranges::count(layout.columns, &key, &BookColumn::key) > 0)
      continue;
    location.refuse(fmt::format(
        "the column {} is missing{}; a line must name the columns as docs/text-files.md lists them", key.name,
        key.name == "maturity_years" && has_unused_expiry(layout)
            ? ", and the expiries are no dates with a year"
            : hidden_character_advice(headings.line().rest())));
  }
}

// A single letter counts only alone, since "a put" is not an American one. AM may be the time of settlement.
std::string_view exercise_named(std::string_view word, bool is_alone) {
  if (word == "american" || word == "amer" || (is_alone && word == "a")) return "american";
  if (word == "european" || word == "euro" || (is_alone && (word == "e" || word == "eu"))) return "european";
  return word == "bermudan" || word == "bermuda" ? "bermudan" : "";
}

bool is_neutral(std::string_view word) {
  return contains({"option", "options", "vanilla", "plain", "style", "exercise"}, word);
}

}  // namespace

bool BookLayout::has_own_column(std::string_view key) const {
  return std::ranges::any_of(
      columns, [&](const BookColumn& c) { return c.key != nullptr && !c.is_type && c.key->name == key; });
}

io::DelimitedText find_book_headings(io::Lines lines, const Type& row_type) {
  const std::string separators = io::possible_separators(lines);
  const bool is_empty = lines.unread().find_first_not_of(",;\t \"\n") == std::string_view::npos;
  const auto found =
      is_empty ? std::nullopt : find_headings(lines, separators, meanings_of_headings(row_type));
  if (!found)
    SourceLocation{std::string(lines.file()), ""}.refuse(
        "the file is empty; a book starts with a line of column names");
  return *found;
}

BookLayout read_book_layout(io::Lines lines, const io::DelimitedText& from_headings, const Type& row_type,
                            bool has_market) {
  io::possible_separators(lines);  // passes over Excel's line `sep=;`
  Rows headings(from_headings);
  headings.next();
  const SourceLocation location{fmt::format("{}:{}", lines.file(), headings.line().number()), ""};
  if (headings.cells().size() > max_book_columns) {
    location.refuse(
        fmt::format("found {} columns; at most {} are accepted", headings.cells().size(), max_book_columns));
  }

  BookLayout layout{headings.rest(), headings.line().number()};
  for (Rows above({lines, from_headings.separator});
       above.next() && above.line().number() < layout.heading_line;)
    layout.has_title = layout.has_title || !above.cell(0).starts_with('#');
  const bool is_comment = from_headings.separator == io::blanks && headings.cell(0) == "#";
  for (const std::string_view cell : headings.cells().subspan(is_comment ? 1 : 0))
    layout.columns.push_back({std::string(unbracketed(cell).substr(0, max_name_bytes))});
  assign_keys(layout, meanings_of_headings(row_type), has_market, location);
  find_symbol_column(layout);
  require_columns(layout, row_type, headings, location);

  const std::vector<std::string> units = take_row_of_units(layout);
  for (std::size_t n = 0; n < layout.columns.size(); ++n) {
    BookColumn& column = layout.columns[n];
    if (column.key == nullptr) column.remedy = remedy_for_unused(column, layout);
    if (column.key == nullptr || column.key->type.kind != Kind::number || column.holds_dates) continue;
    heed_unit(column, Heading(column.heading).unit + (n < units.size() ? Heading("(" + units[n]).unit : ""),
              location);
  }
  return layout;
}

OptionWords option_words(std::string_view cell) {
  OptionWords result;
  if (cell.size() > max_name_bytes || cell.starts_with('-')) return {.is_understood = false};
  const std::vector<std::string> words = io::words_in(cell);
  std::vector<std::string> others;
  for (const std::string& word : words) {
    const std::string_view exercise = exercise_named(word, words.size() == 1);
    if (result.exercise.empty() && !exercise.empty()) {
      result.exercise = exercise;
    } else if (!is_neutral(word)) {
      others.push_back(word);
    }
  }
  result.payoff = fmt::format("{}", fmt::join(others, "_"));
  if (result.payoff == "c" || result.payoff == "calls") result.payoff = "call";
  if (result.payoff == "p" || result.payoff == "puts") result.payoff = "put";
  if (others.empty() || contains(words_of(option::payoff_names), result.payoff)) return result;
  return {.is_understood = false};
}

bool suggests_early_exercise(const BookColumn& column, std::string_view cell) {
  if (cell.size() > max_name_bytes) return false;
  const std::vector<std::string> words =
      io::words_in(cell.ends_with(".0") ? cell.substr(0, cell.size() - 2) : cell);
  const auto says = [&](const Words& any) { return std::ranges::find_first_of(words, any) != words.end(); };
  // A company may be called American, and a region AMER, so these count only alone or with an option word.
  const bool is_about_options = says({"put", "call", "p", "c"}) || std::ranges::any_of(words, is_neutral);
  if (says({"american", "amer", "bermudan"}) && is_about_options) return true;
  if (words.size() != 1) return false;
  const std::string name = Heading(column.heading).name;
  const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  const bool heads_exercise = has("ex") || has("style") || name == "ae";
  const bool heads_flag = has("amer") || has("early");
  return says({"american", "bermudan"}) || (says({"amer"}) && !has("region") && !has("desk")) ||
         (says({"a", "am"}) && (heads_exercise || heads_flag)) ||
         (says({"true", "yes", "y", "1"}) && heads_flag) ||
         (says({"false", "no", "n", "0"}) && has("european"));
}

}  // namespace heptad::input

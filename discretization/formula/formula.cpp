// Recursive descent from a formula's text to postfix code. From the loosest binding to the tightest:
// or, and, not, comparisons, + and -, * and /, signs, powers.
#include "discretization/formula/formula.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <optional>
#include <span>

#include "discretization/formula/enclosure.hpp"
#include "discretization/formula/tokens.hpp"
#include "solvers/base/spelling.hpp"

namespace heptad {
namespace {

using Code = std::vector<Instruction>;

struct Spelling {
  std::string_view text;
  Operation operation;
};

using Spellings = std::span<const Spelling>;
using enum Operation;

// clang-format off
constexpr auto variables = std::to_array<Spelling>({{"x", x}, {"y", y}, {"z", z}, {"t", t}});
constexpr auto disjunctions = std::to_array<Spelling>({{"or", logical_or}, {"||", logical_or}});
constexpr auto conjunctions = std::to_array<Spelling>({{"and", logical_and}, {"&&", logical_and}});
constexpr auto comparisons = std::to_array<Spelling>({
    {"<", less}, {"<=", less_equal}, {">", greater}, {">=", greater_equal}, {"==", equal}, {"!=", not_equal}});
constexpr auto sums = std::to_array<Spelling>({{"+", add}, {"-", subtract}});
constexpr auto products = std::to_array<Spelling>({{"*", multiply}, {"/", divide}});
constexpr auto functions = std::to_array<Spelling>({
    {"abs", abs}, {"sign", sign}, {"floor", floor}, {"ceil", ceil}, {"sqrt", sqrt}, {"exp", exp}, {"log", log},
    {"ln", log}, {"log10", log10}, {"sin", sin}, {"cos", cos}, {"tan", tan}, {"asin", asin}, {"acos", acos},
    {"atan", atan}, {"sinh", sinh}, {"cosh", cosh}, {"tanh", tanh}, {"erf", erf}, {"erfc", erfc},
    {"pow", power}, {"mod", mod}, {"min", min}, {"max", max}, {"atan2", atan2}, {"if", select}});
// clang-format on

std::optional<Operation> operation_for(Spellings spellings, std::string_view text) {
  const auto found = std::ranges::find(spellings, text, &Spelling::text);
  return found == spellings.end() ? std::nullopt : std::optional(found->operation);
}

Words words_of(Spellings spellings) {
  Words words;
  for (const Spelling& spelling : spellings) words.push_back(spelling.text);
  return words;
}

Code number(double value) { return {{constant, value}}; }

bool is_finite_number(const Code& code) {
  return code.size() == 1 && code[0].operation == constant && std::isfinite(code[0].value);
}

// A constant that is not finite is never folded further, so it is refused unless a constant `if` drops it.
template <class... Others>
Code combine(Operation operation, Code first, const Others&... others) {
  const bool folds = (is_finite_number(first) && ... && is_finite_number(others));
  (first.insert(first.end(), others.begin(), others.end()), ...);
  first.push_back({operation});
  return folds ? number(interpret(first.data(), static_cast<int>(first.size()), {})) : first;
}

int depth_of_stack(const Code& code) {
  int depth = 0;
  int deepest = 0;
  for (const Instruction& instruction : code) {
    depth += 1 - operand_count(instruction.operation);
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

class Parser {
 public:
  Parser(std::string_view text, const Parameters& parameters, const SourceLocation& location,
         const std::vector<std::string>& fields, const Tables& tables, const AxisNames& coordinates)
      : tokens_(text, location),
        coordinates_(coordinates),
        parameters_(&parameters),
        tables_(&tables),
        fields_(fields.begin(), fields.end()) {}

  const std::vector<int>& fields_used() const { return fields_used_; }

  Code formula() {
    Code code = disjunction();
    if (tokens_.next().kind != Token::Kind::end) refuse_next("an operator");
    if (!std::ranges::all_of(code, [](const Instruction& i) { return std::isfinite(i.value); })) {
      tokens_.refuse("a value is not finite; look for a division by zero, an overflow or a negative root");
    }
    if (depth_of_stack(code) > max_stack_depth) refuse_nesting(max_stack_depth);
    return code;
  }

 private:
  using Rule = Code (Parser::*)();

  Code disjunction() { return left_to_right(disjunctions, &Parser::conjunction); }
  Code conjunction() { return left_to_right(conjunctions, &Parser::negation); }
  Code sum() { return left_to_right(sums, &Parser::product); }
  Code product() { return left_to_right(products, &Parser::factor); }

  Code negation() {
    if (!tokens_.take_if("not") && !tokens_.take_if("!")) return comparison();
    return combine(logical_not, nested(&Parser::negation));
  }

  // a < b < c is a < b and b < c.
  Code comparison() {
    Code left = sum();
    Code chained;
    while (const auto operation = take_one_of(comparisons)) {
      Code right = sum();
      Code link = combine(*operation, std::move(left), right);
      if (!chained.empty()) link = combine(logical_and, std::move(chained), link);
      chained = std::move(link);
      left = std::move(right);
      // A chained comparison repeats its middle terms, so nesting them doubles the code at every level.
      if (chained.size() > 2 * max_formula_length)
        tokens_.refuse("too many comparisons are chained; use 'and'");
    }
    return chained.empty() ? left : chained;
  }

  Code factor() {
    if (tokens_.take_if("-")) return combine(negate, nested(&Parser::factor));
    if (tokens_.take_if("+")) return nested(&Parser::factor);
    Code base = operand();
    if (!tokens_.take_if("^") && !tokens_.take_if("**")) return base;
    return combine(power, std::move(base), nested(&Parser::factor));
  }

  Code operand() {
    if (tokens_.next().kind == Token::Kind::number) return number(tokens_.take().value);
    if (tokens_.next().kind == Token::Kind::name) {
      const std::string_view name = tokens_.take().text;
      return tokens_.next().text == "(" ? call(name) : named_value(name);
    }
    if (!tokens_.take_if("(")) refuse_next("a number, a name or '('");
    Code inner = nested(&Parser::disjunction);
    if (!tokens_.take_if(")")) refuse_next("')'");
    return inner;
  }

  Code call(std::string_view name) {
    const auto table = tables_->find(name);
    const auto operation = table != tables_->end() ? Operation::look_up : operation_for(functions, name);
    if (!operation && value_of(name)) refuse_next("an operator");
    if (!operation) {
      Words known = words_of(functions);
      for (const auto& entry : *tables_) known.push_back(entry.first);
      tokens_.refuse(fmt::format(
          "{} is an unknown function{}; docs/cases.md lists the functions, and `tables` declares others",
          excerpt(name), suggestion(name, known)));
    }
    std::vector<Code> a = arguments();
    const int count = static_cast<int>(a.size());
    const int needed = operand_count(*operation);
    const bool takes_more = operation == min || operation == max;
    if (count < needed || (count > needed && !takes_more)) {
      tokens_.refuse(fmt::format("{} is given {} argument{}; it takes {}{}{}", name, count,
                                 count == 1 ? "" : "s", needed, takes_more ? " or more" : "",
                                 tokens_.saw_comma_in_number() ? " (write a decimal comma as a point)" : ""));
    }
    if (operation == look_up) {
      a[0].push_back({look_up, 0, table->second->view()});
      return a[0];
    }
    if (needed == 1) return combine(*operation, a[0]);
    if (needed == 3 && is_finite_number(a[0])) return a[0][0].value != 0 ? a[1] : a[2];
    if (needed == 3) return combine(select, a[0], a[1], a[2]);
    for (int n = 1; n < count; ++n) a[0] = combine(*operation, std::move(a[0]), a[n]);
    return a[0];
  }

  std::vector<Code> arguments() {
    std::vector<Code> list;
    tokens_.take();
    list.push_back(nested(&Parser::disjunction));
    while (tokens_.take_if(",")) list.push_back(nested(&Parser::disjunction));
    if (!tokens_.take_if(")")) refuse_next("',' or ')'");
    return list;
  }

  std::optional<Code> value_of(std::string_view name) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (name == coordinates_[axis]) return Code{{variables[axis].operation}};
    }
    if (name == "t") return Code{{t}};
    if (const auto found = parameters_->find(name); found != parameters_->end()) return number(found->second);
    if (name == "pi") return number(std::numbers::pi);
    if (name == "e") return number(std::numbers::e);
    return std::nullopt;
  }

  Code variable_for(int field) {
    const auto slot = std::ranges::find(fields_used_, field) - fields_used_.begin();
    if (slot == max_variables)
      tokens_.refuse(fmt::format("at most {} fields are accepted in one formula", slot));
    if (slot == std::ssize(fields_used_)) fields_used_.push_back(field);
    return {{variable, static_cast<double>(slot)}};
  }

  Code named_value(std::string_view name) {
    if (const auto field = std::ranges::find(fields_, name); field != fields_.end())
      return variable_for(static_cast<int>(field - fields_.begin()));
    if (const auto value = value_of(name)) return *value;
    if (operation_for(variables, name) || (name == "theta" && *coordinates_[1] == 0)) {
      tokens_.refuse(fmt::format("the grid has no axis {}; expected its coordinates r, {}z", name,
                                 *coordinates_[1] == 0 ? "" : "theta, "));
    }
    if (operation_for(functions, name) || tables_->contains(name))
      tokens_.refuse(fmt::format("{0} has no argument; write {0}(...)", name));
    if (std::ranges::count(Words{"nan", "NaN", "inf", "Inf", "infinity", "Infinity"}, name) > 0) {
      tokens_.refuse("the value is not finite; write a finite number");
    }
    if (name == "T" && std::ranges::count(fields_, "temperature") > 0)
      tokens_.refuse("'T' is an unknown name; write `temperature`");
    if (fields_.empty() && (name == "T" || name == "temperature"))
      tokens_.refuse(
          excerpt(name) +
          " is an unknown name; this value may depend on position and on the time t, but not on temperature");
    Words known{"x", "y", "z", "t", "pi", "e"};
    known.insert(known.begin(), fields_.begin(), fields_.end());
    for (const auto& parameter : *parameters_) known.push_back(parameter.first);
    tokens_.refuse(fmt::format("{} is an unknown name{}; a formula may use {}", excerpt(name),
                               suggestion(name, known), listing(known, "and")));
  }

  std::optional<Operation> take_one_of(Spellings spellings) {
    const auto operation = operation_for(spellings, tokens_.next().text);
    if (operation) tokens_.take();
    return operation;
  }

  Code left_to_right(Spellings spellings, Rule term) {
    Code code = (this->*term)();
    while (const auto operation = take_one_of(spellings))
      code = combine(*operation, std::move(code), (this->*term)());
    return code;
  }

  Code nested(Rule rule) {
    if (++nesting_ > max_formula_nesting) refuse_nesting(max_formula_nesting);
    Code code = (this->*rule)();
    --nesting_;
    return code;
  }

  [[noreturn]] void refuse_nesting(int limit) const {
    tokens_.refuse(fmt::format("the terms are nested too deeply; at most {} levels are accepted", limit));
  }

  // Reports an unexpected token, and names the likeliest mistake behind it.
  [[noreturn]] void refuse_next(std::string_view wanted) const {
    const Token& last = tokens_.previous();
    const Token& next = tokens_.next();
    const bool after_number = last.kind == Token::Kind::number;
    if (next.kind == Token::Kind::end)
      tokens_.refuse(fmt::format("the formula ends where {} is needed", wanted));
    if (next.text == "," && after_number) {
      tokens_.refuse("a number has a decimal comma; write a point, as in 0.5, and no thousands separator");
    }
    if (next.kind == Token::Kind::number && after_number) {
      tokens_.refuse("two numbers stand together; write one, without thousands separators");
    }
    if (next.kind == Token::Kind::name && after_number && !value_of(next.text) &&
        !operation_for(functions, next.text)) {
      tokens_.refuse(fmt::format("{} looks like a unit; write plain numbers, in one consistent set of units",
                                 excerpt(next.text)));
    }
    if (next.kind != Token::Kind::symbol || next.text == "(") {
      tokens_.refuse(fmt::format("an operator is missing before {}; to multiply, write {}*{}",
                                 excerpt(next.text), last.text, next.text));
    }
    tokens_.refuse(fmt::format("{} stands where {} is needed", excerpt(next.text), wanted));
  }

  Tokens tokens_;
  AxisNames coordinates_;
  const Parameters* parameters_;
  const Tables* tables_;
  Words fields_;
  std::vector<int> fields_used_;
  int nesting_ = 0;
};

}  // namespace

bool is_parameter_name(std::string_view name) {
  return is_name(name) && !operation_for(variables, name) &&
         std::ranges::count(Words{"pi", "and", "or", "not"}, name) == 0;
}

bool is_function_name(std::string_view name) { return operation_for(functions, name).has_value(); }

Table::Table(const TimeSeries& series, bool holds, bool repeats) : seconds_per_unit(series.seconds_per_unit) {
  const Samples& samples = series.samples;
  const std::vector<double>& times = samples.times;
  data = {static_cast<double>(times.size()) + truth(repeats), truth(holds), truth(repeats)};
  data.insert(data.end(), times.begin(), times.end());
  if (repeats) {
    std::vector<double> intervals(times.size() - 1);
    std::transform(times.begin() + 1, times.end(), times.begin(), intervals.begin(), std::minus{});
    const auto median = intervals.begin() + std::ssize(intervals) / 2;
    std::ranges::nth_element(intervals, median);
    data.push_back(times.back() + *median);
  }
  data.insert(data.end(), samples.values.begin(), samples.values.end());
  if (repeats) data.push_back(samples.values.front());
}

Formula Formula::parse(std::string_view text, const Parameters& parameters, SourceLocation location,
                       const std::vector<std::string>& fields, const Tables& tables,
                       const AxisNames& coordinates) {
  if (text.size() > max_formula_length) {
    location.refuse(fmt::format("the formula is {} bytes long; at most {} are accepted", text.size(),
                                max_formula_length));
  }
  if (const std::string_view date = date_in(text); !date.empty()) {
    location.refuse(fmt::format(
        "{} is a date; expected a number, such as the time from now to that day. For arithmetic, use "
        "parentheses, as in (1/24)/365",
        excerpt(date)));
  }
  Formula formula(0, std::move(location));
  Parser parser(text, parameters, formula.location_, fields, tables, coordinates);
  formula.code_ = parser.formula();
  formula.fields_ = parser.fields_used();
  for (const auto& [name, table] : tables) {
    if (!formula.arguments_of(*table).empty()) formula.tables_.push_back(table);
  }
  return formula;
}

Formula Formula::of(Operation operation, const std::vector<Formula>& operands) {
  Formula whole(0, operands.front().location_);
  whole.code_.clear();
  for (const Formula& operand : operands) {
    whole.code_.insert(whole.code_.end(), operand.code_.begin(), operand.code_.end());
    if (operand.uses_fields()) whole.fields_ = operand.fields_;
    for (const auto& table : operand.tables_) {
      if (std::ranges::count(whole.tables_, table) == 0) whole.tables_.push_back(table);
    }
  }
  whole.code_.push_back({operation});
  return whole.is_constant() ? Formula(whole(), whole.location_) : whole;
}

int Formula::stack_depth() const { return depth_of_stack(code_); }

Formula Formula::on_given_axes(const Grid& grid) const {
  Formula fixed = *this;
  for (Instruction& instruction : fixed.code_) {
    for (int axis = 0; axis < 3; ++axis) {
      if (instruction.operation == variables[axis].operation && !grid.axes[axis].given)
        instruction = {constant, grid.axes[axis].centre(0)};
    }
  }
  return fixed;
}

Formula Formula::with_fields_at(double value) const {
  Formula fixed = with_fields({});
  for (Instruction& instruction : fixed.code_) {
    if (instruction.operation == variable) instruction = {constant, value};
  }
  return fixed;
}

Formula Formula::with_field_as_time() const {
  Formula changed = with_fields({});
  for (Instruction& instruction : changed.code_) {
    if (instruction.operation == t || instruction.operation == variable)
      instruction = {instruction.operation == t ? x : t};
  }
  return changed;
}

Formula Formula::term_before(std::size_t end) const {
  std::size_t first = end;
  for (int missing = 1; missing > 0;) missing += operand_count(code_[--first].operation) - 1;
  Formula term(0, location_);
  term.code_.assign(&code_[first], code_.data() + end);
  term.tables_ = tables_;
  if (term.uses(Operation::variable)) term.fields_ = fields_;
  return term;
}

std::vector<Formula> Formula::operands() const {
  std::vector<Formula> terms;
  for (std::size_t end = code_.size() - 1; end > 0; end -= terms.front().code_.size())
    terms.insert(terms.begin(), term_before(end));
  return terms;
}

std::vector<Formula> Formula::time_terms() const {
  std::vector<Formula> terms;
  for (std::size_t end = varies_in_time() ? code_.size() : 0; end > 0;) {
    Formula term = term_before(end);
    const bool is_mixed = term.varies_in_time() && term.varies_in_space();
    end -= is_mixed ? 1 : term.code_.size();
    if (!is_mixed && term.varies_in_time()) terms.push_back(std::move(term));
  }
  return terms;
}

std::vector<Formula> Formula::arguments_of(const Table& table) const {
  std::vector<Formula> arguments;
  for (std::size_t n = 0; n < code_.size(); ++n) {
    if (code_[n].table.data == table.data.data()) arguments.push_back(term_before(n));
  }
  return arguments;
}

Formula Formula::redirected(const Table& from, const Table& to) const {
  Formula formula = *this;
  for (Instruction& instruction : formula.code_) {
    if (instruction.table.data == from.data.data()) instruction.table = to.view();
  }
  return formula;
}

bool Formula::may_jump() const {
  return std::ranges::any_of(code_, [](const Instruction& i) {
    return i.operation >= less || (i.operation == look_up && i.table.data[TableView::hold_setting] != 0) ||
           std::ranges::count(std::array{logical_not, sign, Operation::floor, Operation::ceil, mod},
                              i.operation) > 0;
  });
}

Enclosure enclose(const Formula& formula, const Bounds& space, Interval time) {
  return enclose(Program{formula.code().data(), static_cast<int>(formula.code().size())}, space, time);
}

}  // namespace heptad

// heptad inspect: the size, levels and triangles of a matrix or graph, and the format that suits it.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "miniapp/commands/commands.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/commands/matrix_input.hpp"
#include "solvers/base/phrases.hpp"
#include "solvers/graph/triangles.hpp"
#include "solvers/matrix/structure.hpp"
#include "solvers/sparse/levels.hpp"
#include "solvers/spmv/format_selector.hpp"

namespace heptad {
namespace {

using Json = nlohmann::ordered_json;

// The sum is a long double, whose range holds the square of any double.
double frobenius(const MatrixFile& file) {
  long double squares = 0;
  for (const auto* values : {&file.matrix.values, &file.imaginary}) {
    for (const long double value : *values) squares += value * value;
  }
  return static_cast<double>(std::sqrt(squares));
}

Count stored_zeros(const MatrixFile& file) {
  Count zeros = 0;
  for (int n = 0; n < file.matrix.entries(); ++n)
    zeros += file.matrix.values[n] == 0 && (!file.is_complex || file.imaginary[n] == 0) ? 1 : 0;
  return zeros;
}

void add_structure(Context& context, const MatrixFile& file, Json& facts) {
  const HostCsr& matrix = file.matrix;
  int missing = 0;
  for (int row = 0; row < matrix.rows(); ++row) missing += entry(matrix, row, row) ? 0 : 1;
  const Csr stored(context, matrix);
  TriangleCounter counter(context, matrix);
  if (!file.is_complex) facts["symmetric"] = is_symmetric(matrix);
  facts["missing_diagonals"] = missing;
  facts["lower_levels"] = count_levels(context, stored, Triangle::lower);
  facts["upper_levels"] = count_levels(context, stored, Triangle::upper);
  facts["graph_edges"] = counter.edges();
  facts["triangles"] = counter.count(context);
  if (const auto structure = file.is_complex ? std::nullopt : structure_of(matrix)) {
    facts["structure"] = structure->name;
    facts["solve_with"] = structure->options;
  }
}

Json facts_of(Context& context, const MatrixInput& input) {
  const MatrixFile& file = input.file;
  Json facts{{"file_format", file.format},
             {"megabytes_per_second", input.megabytes_per_second()},
             {"rows", file.matrix.rows()},
             {"cols", file.matrix.cols},
             {"entries", file.matrix.entries()},
             {"stored_zeros", stored_zeros(file)},
             {"complex", file.is_complex},
             {"sum", sum_of(file.matrix.values)},
             {"sum_imag", file.is_complex ? Json(sum_of(file.imaginary)) : Json()},
             {"frobenius", frobenius(file)}};
  for (const char* key : {"symmetric", "missing_diagonals", "lower_levels", "upper_levels", "graph_edges",
                          "triangles", "structure", "solve_with"})
    facts[key] = nullptr;
  if (input.is_square()) add_structure(context, file, facts);
  const FormatChoice choice = FormatSelector(file.matrix).choose(context.backend());
  facts["recommended_format"] = name_of(choice.format);
  facts["reason"] = choice.reason;
  return facts;
}

std::string as_text(const MatrixInput& input, const Json& facts) {
  const auto count = [&](const char* key) { return facts[key].get<Count>(); };
  const char* kind = facts["symmetric"] == true ? "symmetric" : "not symmetric";
  std::vector<TableRow> rows{
      {"file", input.reading_phrase()},
      {"matrix", fmt::format("{}, {}", input.size_phrase(), input.file.is_complex ? "complex" : kind)},
      {"stored zeros", fmt::format("{}", fmt::group_digits(count("stored_zeros")))},
      {"Frobenius norm", fmt::format("{:.10g}", facts["frobenius"].get<double>())}};
  if (input.is_square()) {
    const auto levels = [&](const char* key) {
      return fmt::format("{}, of {:.1f} rows on average", fmt::group_digits(count(key)),
                         static_cast<double>(count("rows")) / static_cast<double>(count(key)));
    };
    rows.insert(
        rows.end(),
        {{"diagonal", fmt::format("missing in {}", count_text(count("missing_diagonals"), "row"))},
         {"lower levels", levels("lower_levels")},
         {"upper levels", levels("upper_levels")},
         {"graph", fmt::format("{}, {}{}", count_text(count("graph_edges"), "edge"),
                               count_text(count("triangles"), "triangle"),
                               count("triangles") == 0 ? ", so ILU0 changes only the diagonal" : "")}});
  }
  if (!facts["structure"].is_null())
    rows.push_back(
        {"structure", fmt::format("{}, which solve takes with {}", facts["structure"].get<std::string>(),
                                  facts["solve_with"].get<std::string>())});
  rows.push_back({"format", fmt::format("{}, since {}", facts["recommended_format"].get<std::string>(),
                                        facts["reason"].get<std::string>())});
  return input.path.string() + '\n' + table_text(rows, "<<");
}

}  // namespace

ExitStatus inspect_command(const InspectOptions& options, Console& console) {
  const MatrixInput input(options.matrix);
  Context context(choose_backend(options.backend, console));
  const Json facts = facts_of(context, input);
  console.print(options.json ? facts.dump(2) + '\n' : as_text(input, facts));
  return ExitStatus::done;
}

}  // namespace heptad

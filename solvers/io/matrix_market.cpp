// The Matrix Market exchange format:
//   %%MatrixMarket matrix coordinate real general     %%MatrixMarket matrix array real general
//   rows columns entries                              rows columns
//   i j value                                         value          (column by column)
#include <algorithm>
#include <initializer_list>

#include "solvers/io/stored_matrix.hpp"

namespace heptad::io {
namespace {

constexpr std::string_view market_comments = "%#";
constexpr std::string_view expected_banner =
    "a banner such as '%%MatrixMarket matrix coordinate real general'";

// Whether the line is a banner, ignoring any blanks, commas or marks between its words.
bool resembles_banner(std::string_view line) {
  std::string letters = lower_case(line);
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  return letters.starts_with("matrixmarketmatrixcoordinate") ||
         letters.starts_with("matrixmarketmatrixarray");
}

// Leaves the cursor after the banner's first word. A banner that lost a % or follows other comments still
// counts, and one that is damaged further is refused, since the file would otherwise pass for an edge list.
bool find_banner(Lines& lines) {
  while (lines.next_data("")) {
    const std::string_view line = lines.rest();
    const bool is_comment = lines.is_comment(market_comments);
    const std::string word = is_comment ? lower_case(lines.word()) : "";
    if (word == "%%matrixmarket" || word == "%matrixmarket") return true;
    if (resembles_banner(line)) lines.refuse_field(line, expected_banner);
    if (!is_comment) break;
  }
  return false;
}

std::string keyword(Lines& lines, std::initializer_list<std::string_view> accepted) {
  const std::string_view word = lines.word();
  std::string lower = lower_case(word);
  if (std::ranges::find(accepted, lower) != accepted.end()) return lower;
  std::string choices;
  for (const std::string_view choice : accepted) choices.append(choices.empty() ? "" : " or ").append(choice);
  lines.refuse_field(word, choices + " in the banner");
}

Symmetry read_symmetry(Lines& lines) {
  const std::string word = keyword(lines, {"general", "symmetric", "skew-symmetric", "hermitian"});
  if (word == "symmetric") return Symmetry::symmetric;
  if (word == "skew-symmetric") return Symmetry::skew;
  return word == "hermitian" ? Symmetry::hermitian : Symmetry::general;
}

void read_value(Lines& lines, Position at, StoredMatrix& matrix) {
  const double real = matrix.is_pattern ? 1 : lines.real("a value");
  const double imaginary = matrix.is_complex ? lines.real("an imaginary part") : 0;
  lines.expect_end(matrix.is_pattern ? "the column, as the banner says pattern" : "the value");
  matrix.add(lines, at, real, imaginary);
}

void read_coordinates(Lines& lines, StoredMatrix& matrix) {
  const int declared = lines.integer("the number of entries", 0, max_count);
  lines.expect_end("the number of entries");
  matrix.reserve(lines, declared, 4);
  for (int n = 0; n < declared; ++n) {
    if (!lines.next_data(market_comments)) lines.refuse_too_few("entries", n, declared);
    const int row = lines.integer("a row", 1, matrix.rows);
    const int column = lines.integer("a column", 1, matrix.cols);
    read_value(lines, {row - 1, column - 1}, matrix);
  }
}

// An array with a symmetry holds its lower triangle, and a skew one omits the diagonal.
void read_array(Lines& lines, StoredMatrix& matrix) {
  lines.expect_end("the number of columns, as the banner says array");
  const bool is_whole = matrix.symmetry == Symmetry::general;
  const int below = matrix.symmetry == Symmetry::skew ? 1 : 0;
  const std::int64_t height = matrix.rows - below;
  const std::int64_t declared = is_whole ? height * matrix.cols : height * (height + 1) / 2;
  matrix.reserve(lines, declared, 2);
  for (int j = 0; j < matrix.cols; ++j) {
    for (int i = is_whole ? 0 : j + below; i < matrix.rows; ++i) {
      if (!lines.next_data(market_comments)) lines.refuse_too_few("entries", matrix.real.size(), declared);
      read_value(lines, {i, j}, matrix);
    }
  }
}

}  // namespace

bool is_matrix_market(Lines lines) { return find_banner(lines); }

StoredMatrix read_matrix_market_entries(Lines lines) {
  if (!find_banner(lines)) lines.refuse_field(lines.rest(), expected_banner);
  keyword(lines, {"matrix"});
  const bool is_array = keyword(lines, {"coordinate", "array"}) == "array";
  const std::string field =
      keyword(lines, {"real", "double", "integer", "unsigned-integer", "complex", "pattern"});
  StoredMatrix matrix;
  matrix.is_complex = field == "complex";
  matrix.is_array = is_array;
  matrix.is_pattern = field == "pattern";
  matrix.symmetry = read_symmetry(lines);
  lines.expect_end("the symmetry");
  if (is_array && matrix.is_pattern) lines.refuse("found an array without values; a pattern has coordinates");

  lines.next_data(market_comments);
  matrix.read_size(lines);
  is_array ? read_array(lines, matrix) : read_coordinates(lines, matrix);
  if (lines.next_data(market_comments)) lines.refuse_too_many("entries", matrix.real.size());
  return matrix;
}

MatrixFile read_matrix_market(Lines lines) {
  return assemble(read_matrix_market_entries(lines), lines.file());
}

}  // namespace heptad::io

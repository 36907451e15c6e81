#include "solvers/io/matrix_file.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <system_error>
#include <utility>

#include "heptad/errors.hpp"
#include "solvers/io/file_text.hpp"
#include "solvers/io/numeric_table.hpp"
#include "solvers/io/stored_matrix.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad::io {
namespace {

std::int64_t count_rows(const DelimitedText& text) {
  std::int64_t count = 0;
  for (Rows rows(text); rows.next();) ++count;
  return count;
}

// Whether a comma stands between two digits with no blank, as a decimal one does.
bool has_tight_comma(const Rows& row) {
  const std::string_view line = row.line().rest();
  const std::size_t comma = line.find(',');
  return row.width() == 2 && comma != std::string_view::npos && comma > 0 && comma + 1 < line.size() &&
         is_digit(line[comma - 1]) && is_digit(line[comma + 1]) && line.find('.') == std::string_view::npos;
}

// A row such as `1,5` holds one number or two. It holds one if the file has a single heading, a row without a
// comma, or a cell such as `-0` or `05`, which is not how a whole number is written.
bool has_decimal_commas(const NumericTable& table) {
  const bool has_heading = !table.headings.empty() && !table.headings[0].is_comment;
  if (table.data.separator != ',' || (has_heading && table.headings[0].cells.size() > 1)) return false;
  bool is_shown = has_heading;
  std::optional<Lines> doubtful;
  for (Rows rows(table.data); rows.next();) {
    if (rows.width() > 1 && !has_tight_comma(rows)) return false;
    if (rows.width() > 1 && !doubtful) doubtful = rows.line();
    const std::string_view decimals = rows.cell(1);
    is_shown =
        is_shown || rows.width() == 1 || rows.cell(0) == "-0" || (decimals.size() > 1 && decimals[0] == '0');
  }
  if (doubtful && !is_shown && count_rows(table.data) > 1) {
    doubtful->refuse(
        fmt::format("found {}, which may be two columns or have a decimal comma; put a line that names the "
                    "columns on top",
                    in_quotes(doubtful->rest())));
  }
  return doubtful && is_shown;
}

std::size_t column_of_values(const NumericTable& table) {
  std::vector<std::size_t> columns;
  for (std::size_t n = 0; n < std::min(table.width, sampled_columns); ++n) {
    if (table.holds_numbers(n)) columns.push_back(n);
  }
  if (columns.size() == 1 || (columns.size() == 2 && table.counts_rows(columns[0]))) return columns.back();
  refuse_at(table.data.lines.file(), table.data.lines.number() + 1,
            "found several columns of numbers; expected one, perhaps after a column of row numbers");
}

std::string wrong_length(std::int64_t found, int rows) {
  return fmt::format("found a vector of length {}; expected {}, the rows of the matrix", found, rows);
}

// Reads plain numbers: in a column, in a row, several to a line, or as the value column of a table.
std::vector<double> read_plain_vector(Lines lines, int length) {
  NumericTable table = find_numeric_table(lines, 1, lines.unread().size());
  if (has_decimal_commas(table)) {
    table.data.separator = blanks;
    table.width = 1;
  }
  const bool is_table = table.width > 1 && length > 1 && count_rows(table.data) == length;
  const std::size_t first = is_table ? column_of_values(table) : 0;
  NumberReader numbers = table.number_reader({first, is_table ? first : 1});
  std::vector<double> values;
  std::int64_t found = 0;
  Rows rows(table.data);
  while (rows.next()) {
    for (std::size_t n = first; n < (is_table ? first + 1 : rows.width()); ++n) {
      const std::optional<CellNumber> number = numbers.read(rows.cell(n));
      if (!number) refuse_cell(rows, n, "a value, a finite number such as -1.5e3");
      if (++found <= length) values.push_back(number->value);
    }
  }
  if (found + 1 == length && !table.headings.empty() && !table.headings[0].is_comment) {
    const Lines& above = table.headings[0].line;
    above.refuse(fmt::format("below {}, which is no number, {}", in_quotes(above.rest()),
                             wrong_length(found, length)));
  }
  if (found != length) rows.line().refuse(wrong_length(found, length));
  return values;
}

}  // namespace
}  // namespace heptad::io

namespace heptad {
namespace {

using io::Lines;

struct Format {
  std::string_view name;
  MatrixFile (*read)(Lines);
};

constexpr Format matrix_market{"Matrix Market", io::read_matrix_market};
constexpr Format harwell_boeing{"Harwell-Boeing", io::read_harwell_boeing};
constexpr Format dimacs{"DIMACS", io::read_dimacs};
constexpr Format metis{"METIS", io::read_metis};
constexpr Format edge_list{"edge list", io::read_edge_list};

std::string extension_of(const std::filesystem::path& path) {
  const std::filesystem::path name = io::lower_case(path.filename().string());
  return (name.extension() == ".gz" ? name.stem() : name).extension().string();
}

// The contents decide first. The extension sends a file with a damaged header to a reader that can say why.
Format format_of(const Lines& lines, const std::filesystem::path& path) {
  if (io::is_harwell_boeing(lines)) return harwell_boeing;
  if (io::is_matrix_market(lines)) return matrix_market;
  if (io::is_dimacs(lines)) return dimacs;
  const std::string extension = extension_of(path);
  if (extension == ".graph" || extension == ".metis") return metis;
  if (extension == ".mtx" || extension == ".mm") return matrix_market;
  if (extension == ".gr" || extension == ".col" || extension == ".clq") return dimacs;
  for (const std::string_view known : {".hb", ".rb", ".rua", ".rsa", ".rra", ".cua", ".psa", ".pua"}) {
    if (extension == known) return harwell_boeing;
  }
  return edge_list;
}

// The text may take a quarter of the memory; the parsed entries need several times as much.
io::FileText text_of(const std::filesystem::path& path) {
  const std::size_t max_bytes = available_host_bytes() / 4;
  try {
    return io::read_file_text(path, max_bytes);
  } catch (const io::FileTooLarge&) {
    throw MachineError(fmt::format("{}: found more than {} MiB of text, which is all that memory allows",
                                   path.string(), max_bytes >> 20U));
  }
}

std::vector<double> matrix_market_vector(const Lines& lines, int rows) {
  const io::StoredMatrix stored = io::read_matrix_market_entries(lines);
  const auto refuse = [&](std::string_view fault) { io::refuse_at(lines.file(), stored.size_line, fault); };
  if (stored.is_complex) refuse("found a complex vector; expected a real one");
  if (stored.rows != 1 && stored.cols != 1) {
    refuse(fmt::format("found {} rows and {} columns; expected a single column or row of length {}",
                       stored.rows, stored.cols, rows));
  }
  if (stored.rows * stored.cols != rows) refuse(io::wrong_length(stored.rows * stored.cols, rows));

  std::vector<double> values(rows);
  for (std::size_t n = 0; n < stored.real.size(); ++n) {
    double& sum = values[stored.positions[n].row + stored.positions[n].column];
    sum += stored.real[n];
    if (!std::isfinite(sum)) refuse("duplicate entries overflow; their sum must be finite");
  }
  return values;
}

namespace fs = std::filesystem;

// Renaming would put a file in place of a device or a link. /dev/stdout is a link, and may lead to a file.
bool is_replaceable(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  return !fs::exists(status) || fs::is_regular_file(status);
}

// An output file that is written under a temporary name, which `finish` replaces by the final one.
class Output {
 public:
  explicit Output(const fs::path& path) : path_(path) {
    if (is_replaceable(path)) temporary_ = path.string() + ".part";
    // To zlib, 1 is the fastest compression and T is none.
    file_ =
        gzopen((temporary_.empty() ? path_ : temporary_).c_str(), path.extension() == ".gz" ? "wb1" : "wbT");
    if (!file_) fail();
  }
  ~Output() {
    if (file_) gzclose(file_);
    if (!temporary_.empty()) std::remove(temporary_.c_str());
  }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  template <class Format, class... Values>
  void print(const Format& format, const Values&... values) {
    fmt::format_to(fmt::appender(pending_), format, values...);
    if (pending_.size() >= piece) flush();
  }

  void finish() {
    flush();
    if (gzclose(std::exchange(file_, nullptr)) != Z_OK) fail();
    if (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
    temporary_.clear();
  }

 private:
  static constexpr std::size_t piece = 1 << 16;

  void flush() {
    if (gzwrite(file_, pending_.data(), pending_.size()) != static_cast<int>(pending_.size())) fail();
    pending_.clear();
  }

  [[noreturn]] void fail() const {
    const std::string reason = std::generic_category().message(errno);
    throw MachineError(fmt::format("cannot write {}: {}", path_.string(), reason));
  }

  fs::path path_;
  fs::path temporary_;  // empty where the path is written directly
  gzFile file_ = nullptr;
  fmt::memory_buffer pending_;
};

}  // namespace

MatrixFile read_matrix_file(const std::filesystem::path& path) {
  const auto [text, bytes] = text_of(path);
  const Lines lines(path.native(), text);
  const Format format = format_of(lines, path);
  MatrixFile file = format.read(lines);
  file.format = format.name;
  file.bytes = bytes;
  return file;
}

std::vector<double> read_vector_file(const std::filesystem::path& path, int rows) {
  const std::string text = text_of(path).text;
  const Lines lines(path.native(), text);
  return io::is_matrix_market(lines) ? matrix_market_vector(lines, rows) : io::read_plain_vector(lines, rows);
}

// fmt prints a double with the fewest digits that read back as the same number.
void write_matrix_market(const fs::path& path, const HostCsr& matrix) {
  const bool is_symmetric = matrix.rows() == matrix.cols && !io::find_asymmetry(matrix);
  const auto for_each_stored = [&](const auto& visit) {
    for (int i = 0; i < matrix.rows(); ++i) {
      for (int n = matrix.starts[i]; n < matrix.starts[i + 1]; ++n) {
        if (!is_symmetric || matrix.columns[n] <= i) visit(i, matrix.columns[n], matrix.values[n]);
      }
    }
  };
  int stored = 0;
  for_each_stored([&](int, int, double) { ++stored; });

  Output output(path);
  output.print(FMT_COMPILE("%%MatrixMarket matrix coordinate real {}\n{} {} {}\n"),
               is_symmetric ? "symmetric" : "general", matrix.rows(), matrix.cols, stored);
  for_each_stored(
      [&](int i, int j, double value) { output.print(FMT_COMPILE("{} {} {}\n"), i + 1, j + 1, value); });
  output.finish();
}

void write_vector_file(const fs::path& path, std::span<const double> values) {
  Output output(path);
  output.print(FMT_COMPILE("%%MatrixMarket matrix array real general\n{} 1\n"), values.size());
  for (const double value : values) output.print(FMT_COMPILE("{}\n"), value);
  output.finish();
}

void write_lines(const fs::path& path, int count, const std::function<std::string(int)>& line) {
  Output output(path);
  for (int n = 0; n < count; ++n) output.print(FMT_COMPILE("{}"), line(n));
  output.finish();
}

}  // namespace heptad
